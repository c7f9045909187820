// A click on a spectrogram or an interval plays it, and sweeps a cursor across it.
document.addEventListener("click", ({ target }) => {
  const button = target.closest(".strip button");
  if (!button) return;
  const strip = button.closest(".strip");
  const [from, to] = ["--from", "--to"].map((end) => Number(button.style.getPropertyValue(end)));
  const whole = Number(strip.dataset.seconds);
  const seconds = (to - from) * whole;
  const onStart = () => {
    const frames = { left: [`${100 * from}%`, `${100 * to}%`], opacity: [1, 1] };
    const sweep = strip.querySelector(".cursor").animate(frames, 1000 * seconds);
    return () => sweep.cancel();
  };
  strip.querySelector(".readout").textContent = button.title;
  play(strip.dataset.audio, { from: from * whole, seconds, onStart });
});
