// A click on a token in a vowel chart shows its spectrogram beside the chart, and plays it.
for (const dot of document.querySelectorAll(".vowels .token")) {
  const show = () => {
    const card = document.getElementById(dot.dataset.token);
    for (const other of card.parentElement.children) other.hidden = other !== card;
    card.querySelector(".tier button").click();
  };
  dot.addEventListener("click", show);
  dot.addEventListener("keydown", (event) => event.key === "Enter" && show());
}
