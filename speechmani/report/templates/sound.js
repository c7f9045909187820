// One player for the whole page, so that two sounds never overlap. It uses Web Audio, because
// an <audio> element cannot stop within a phone's length.
let speaker;
let stopSound = () => {};

/** Play `uri` or a part of it. `onStart` may return a function to call when the sound ends. */
async function play(uri, { from = 0, seconds, onStart } = {}) {
  stopSound();
  let wanted = true;
  stopSound = () => {
    wanted = false;
  };
  speaker ??= new AudioContext();
  const bytes = Uint8Array.from(atob(uri.split(",")[1]), (byte) => byte.charCodeAt(0));
  const buffer = await speaker.decodeAudioData(bytes.buffer);
  if (!wanted) return;
  const source = new AudioBufferSourceNode(speaker, { buffer });
  source.connect(speaker.destination);
  source.start(0, from, seconds);
  source.onended = onStart?.();
  stopSound = () => source.stop();
}

for (const button of document.querySelectorAll("button[data-sound]")) {
  const onStart = () => {
    button.classList.add("playing");
    return () => button.classList.remove("playing");
  };
  button.addEventListener("click", () => {
    if (button.classList.contains("playing")) stopSound();
    else play(button.dataset.sound, { onStart });
  });
}
