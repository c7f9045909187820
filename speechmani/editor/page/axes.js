// The scales of time, frequency and pitch around the spectrogram.

import { element, find } from "./dom.js";
import { drawOn } from "./events.js";
import { duration } from "./intervals.js";
import { shareOfWindow, viewport } from "./viewport.js";
import { clock } from "./wording.js";

const PIXELS_PER_TICK = 80;
const CLOCK_STEPS_S = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600];
const [LOWEST_PITCH_HZ, HIGHEST_PITCH_HZ] = [50, 600];

/**
 * Round numbers from `low` to `high`, at most about `count` of them, each with its text.
 * @param {number} low
 * @param {number} high
 * @param {number} count
 */
export function ticks(low, high, count) {
  const least = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const digits = Math.max(0, -Math.floor(Math.log10(step)));
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, n) => {
    const value = (first + n) * step;
    return { value, digits, text: value.toFixed(digits) };
  });
}

/** @type {(share: number, text: string) => HTMLElement} */
const tick = (share, text) => element("span", { "--at": share }, text);

/**
 * How high a pitch is drawn, from 0 to 1. The scale is logarithmic, as semitones are.
 * @param {number} hz
 */
export function pitchHeight(hz) {
  return Math.log(hz / LOWEST_PITCH_HZ) / Math.log(HIGHEST_PITCH_HZ / LOWEST_PITCH_HZ);
}

/** @param {number} topHz */
export function drawHertzAxis(topHz) {
  const marks = ticks(1, topHz, find("#spectrum").clientHeight / 26);
  find("#hertz").replaceChildren(...marks.map(({ value }) => tick(value / topHz, `${value} Hz`)));
}

/** @param {boolean} isShown */
export function drawPitchAxis(isShown) {
  const marks = isShown ? [70, 100, 150, 200, 300, 500] : [];
  find("#pitch-axis").replaceChildren(...marks.map((hz) => tick(pitchHeight(hz), `${hz} Hz`)));
}

drawOn(["window"], () => {
  const [axis, end] = [find("#minutes"), viewport.recordingEnd];
  const least = (end * PIXELS_PER_TICK) / axis.clientWidth;
  const step = CLOCK_STEPS_S.find((seconds) => seconds >= least) ?? end;
  const times = Array.from({ length: Math.floor(end / step) + 1 }, (_, n) => n * step);
  axis.replaceChildren(...times.map((time) => tick(time / end, clock(time))));
});

drawOn(["window"], () => {
  const axis = find("#seconds");
  if (!axis.clientWidth || !duration(viewport)) return;
  const marks = ticks(viewport.start, viewport.end, axis.clientWidth / PIXELS_PER_TICK + 1);
  const worded = marks.map(({ value, text, digits }) =>
    tick(shareOfWindow(value), viewport.end > 60 ? clock(value, digits) : `${text} s`),
  );
  axis.replaceChildren(...worded);
});
