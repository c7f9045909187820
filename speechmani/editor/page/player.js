// Playing exactly the samples of a place, one sound at a time.

import { address, pause, request } from "./api.js";

/** @import { Place } from "./types.js" */

/**
 * @typedef {object} Manner
 * @property {number} [speed] A slower sound keeps its pitch, so that its tones can still be heard.
 * @property {boolean} [loops]
 * @property {() => Animation} [animate] Called when the sound starts. Its animation ends with it.
 */

/** @typedef {{ stop: () => void, ended: Promise<unknown> }} Playing */

const BETWEEN_LOOPS_MS = 500;

/** @type {AudioContext | undefined} */
let output;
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
 * @param {Manner} [manner]
 */
export async function play({ recording, start, end }, { speed = 1, loops, animate } = {}) {
  stop();
  if (end <= start) return;
  const sound = { stop: () => {} };
  current = sound;
  try {
    const file = await (await request(address("sound", { recording, start, end }))).blob();
    const begin = speed === 1 ? await asRecorded(file) : slowed(file, speed);
    while (current === sound) {
      const playing = begin();
      const animation = animate?.();
      sound.stop = playing.stop;
      await playing.ended;
      animation?.cancel();
      if (!loops) break;
      await pause(BETWEEN_LOOPS_MS);
    }
  } finally {
    if (current === sound) current = null;
  }
}

/** @type {(target: EventTarget, type: string) => Promise<unknown>} */
const next = (target, type) => new Promise((happen) => target.addEventListener(type, happen));

/**
 * @param {Blob} file
 * @returns {Promise<() => Playing>}
 */
async function asRecorded(file) {
  output ??= new AudioContext();
  const context = output;
  const buffer = await context.decodeAudioData(await file.arrayBuffer());
  return () => {
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(context.destination);
    source.start();
    return { stop: () => source.stop(), ended: next(source, "ended") };
  };
}

/**
 * @param {Blob} file
 * @param {number} speed
 * @returns {() => Playing}
 */
function slowed(file, speed) {
  return () => {
    const audio = new Audio(URL.createObjectURL(file));
    audio.playbackRate = speed;
    // Playing is refused only if the sound is stopped before it has begun.
    const paused = audio.play().then(
      () => next(audio, "pause"),
      () => {},
    );
    return { stop: () => audio.pause(), ended: paused.then(() => URL.revokeObjectURL(audio.src)) };
  };
}
