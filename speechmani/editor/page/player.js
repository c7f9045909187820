// Playing exactly the samples of a place, one sound at a time.

import { address, request } from "./api.js";

/** @import { Place } from "./types.js" */

/** @type {AudioContext | undefined} */
let speaker;
/** @type {{ stop: () => void } | null} The sound that is playing or being fetched. */
let current = null;

/** Stop the sound, and say whether there was one. */
export function stop() {
  const stopped = current;
  current = null;
  stopped?.stop();
  return stopped !== null;
}

/**
 * @param {Place} place
 * @param {() => Animation} [animate] Called when the sound starts. Its animation ends with it.
 */
export async function play({ recording, start, end }, animate) {
  stop();
  if (end <= start) return;
  const sound = { stop: () => {} };
  current = sound;
  speaker ??= new AudioContext();
  try {
    const file = await request(address("sound", { recording, start, end }));
    const buffer = await speaker.decodeAudioData(await file.arrayBuffer());
    if (current !== sound) return;
    const source = new AudioBufferSourceNode(speaker, { buffer });
    source.connect(speaker.destination);
    source.start();
    const animation = animate?.();
    sound.stop = () => source.stop();
    await new Promise((ended) => source.addEventListener("ended", ended));
    animation?.cancel();
  } finally {
    if (current === sound) current = null;
  }
}
