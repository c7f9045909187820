// The selected time. As in Praat, a selection of no length is the cursor.

import { announce, on } from "./events.js";
import { duration, extent, middle, overlap } from "./intervals.js";
import { hold, sheet } from "./sheet.js";
import { bringIntoView, viewport } from "./viewport.js";

/** @import { Span } from "./types.js" */

export const selection = { start: 0, end: 0 };

/** @param {Span} span */
export function select({ start, end }) {
  const inside = (/** @type {number} */ time) => Math.min(Math.max(time, 0), viewport.recordingEnd);
  selection.start = inside(Math.min(start, end));
  selection.end = inside(Math.max(start, end));
  hold("selection", selection);
  announce("selection");
}

/** The intervals that lie mostly in the selection, or else the one under its middle. */
export function selectedIntervals() {
  const inside = sheet.intervals.filter(
    (each) => middle(each) >= selection.start && middle(each) <= selection.end,
  );
  const under = sheet.intervals.findLast(({ start }) => start <= middle(selection));
  if (inside.length || !under) return inside;
  return under.end >= middle(selection) ? [under] : [];
}

/**
 * The interval before (-1) or after (1) those that are selected.
 * @param {-1 | 1} side
 * @returns {import("./types.js").Interval | undefined}
 */
export function neighbour(side) {
  const edge = selectedIntervals().at(side < 0 ? 0 : -1);
  return edge && sheet.intervals[sheet.intervals.indexOf(edge) + side];
}

/** @param {-1 | 1} side */
export function selectNeighbour(side) {
  const next = selectedIntervals().length
    ? neighbour(side)
    : sheet.intervals.find((each) => overlap(each, viewport));
  if (!next) return;
  select(next);
  bringIntoView(next);
}

/** @param {-1 | 1} side */
export function extendSelection(side) {
  const next = neighbour(side);
  if (!next) return;
  select(extent(side < 0 ? [next, ...selectedIntervals()] : [...selectedIntervals(), next]));
  bringIntoView(next);
}

/**
 * Move the cursor. A selection first shrinks to a cursor at its middle.
 * @param {number} seconds
 */
export function moveCursor(seconds) {
  const time = middle(selection) + (duration(selection) ? 0 : seconds);
  select({ start: time, end: time });
  bringIntoView(selection);
}

on(["recording"], () => select({ start: 0, end: 0 }));
