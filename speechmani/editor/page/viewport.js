// The window: the part of the recording that is on the screen.

import { announce } from "./events.js";
import { duration, middle } from "./intervals.js";

/** @import { Span } from "./types.js" */

const SHORTEST_S = 0.02;
const LONGEST_S = 60;

export const viewport = { start: 0, end: 1, recordingEnd: 1 };

/** @type {Span} */
let lastZoom = { start: 0, end: 1 };

/**
 * Show `seconds` from `start`, or the nearest window that lies inside the recording.
 * @param {number} start
 * @param {number} seconds
 */
export function showWindow(start, seconds) {
  const length = allowed(seconds);
  viewport.start = Math.max(0, Math.min(start, viewport.recordingEnd - length));
  viewport.end = viewport.start + length;
  announce("window");
}

/** @param {number} seconds */
function allowed(seconds) {
  return Math.min(Math.max(seconds, SHORTEST_S), LONGEST_S, viewport.recordingEnd);
}

/**
 * @param {number} time
 * @param {number} seconds
 */
export function centreOn(time, seconds = duration(viewport)) {
  showWindow(time - allowed(seconds) / 2, seconds);
}

/**
 * Make the window `factor` times as long, while `time` stays where it is on the screen.
 * @param {number} factor
 * @param {number} time
 */
export function zoomAround(factor, time) {
  lastZoom = { ...viewport };
  const seconds = allowed(factor * duration(viewport));
  showWindow(time - shareOfWindow(time) * seconds, seconds);
}

/** @param {Span} span */
export function zoomTo(span) {
  lastZoom = { ...viewport };
  centreOn(middle(span), duration(span));
}

export function zoomBack() {
  zoomTo(lastZoom);
}

/** @param {number} windows */
export function scrollBy(windows) {
  showWindow(viewport.start + windows * duration(viewport), duration(viewport));
}

/** @param {Span} span */
export function bringIntoView(span) {
  const fits = duration(span) < duration(viewport);
  const isSeen = fits
    ? span.start >= viewport.start && span.end <= viewport.end
    : span.end > viewport.start && span.start < viewport.end;
  if (!isSeen) centreOn(fits ? middle(span) : span.start);
}

/** @param {number} time */
export function shareOfWindow(time) {
  return (time - viewport.start) / duration(viewport);
}

/**
 * The CSS variables that place an element over the visible part of `span`.
 * @param {Span} span
 */
export function placement({ start, end }) {
  const visible = (/** @type {number} */ time) => Math.min(Math.max(shareOfWindow(time), 0), 1);
  return { "--from": visible(start), "--to": visible(end) };
}

/**
 * @param {MouseEvent} event
 * @param {Element} lane An element as wide as the window.
 */
export function timeUnder(event, lane) {
  const { left, width } = lane.getBoundingClientRect();
  const time = viewport.start + ((event.clientX - left) / width) * duration(viewport);
  return Math.min(Math.max(time, viewport.start), viewport.end);
}
