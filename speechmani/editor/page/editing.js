// The edits that the user can make.

import { perform } from "./history.js";
import {
  boundaryMoved,
  checked,
  duration,
  extent,
  isTrusted,
  merged,
  overlap,
  splitAt,
} from "./intervals.js";
import { neighbour, select, selectedIntervals, selection } from "./selection.js";
import { sheet } from "./sheet.js";
import { chosenTokens } from "./views.js";

/** @import { Interval, Patch, Span } from "./types.js" */

/** @param {Patch[]} patches */
export function editOpenRecording(patches) {
  perform(patches.map((patch) => ({ ...patch, recording: sheet.recording })));
}

/** @param {(interval: Interval) => Interval} change */
function changeChosen(change) {
  perform(
    chosenTokens().map(({ recording, interval }) => ({
      recording,
      before: [interval],
      after: [change(interval)],
    })),
  );
}

/** @param {Interval} interval */
const confirmed = (interval) => (isTrusted(interval) ? interval : checked(interval));

/** @param {string} label */
export function relabel(label) {
  changeChosen((each) => (each.label === label ? confirmed(each) : checked(each, { label })));
}

export function areChosenChecked() {
  const tokens = chosenTokens();
  return tokens.length > 0 && tokens.every(({ interval }) => isTrusted(interval));
}

/** Mark the chosen tokens as checked or, if they all are, hand them back to the model. */
export function toggleChecked() {
  /** @type {(interval: Interval) => Interval} */
  const released = (each) => (each.source === "checked" ? { ...each, source: "predicted" } : each);
  changeChosen(areChosenChecked() ? released : confirmed);
}

/** @param {Span} span */
export function accept(span) {
  const before = sheet.intervals.filter((each) => overlap(each, span));
  editOpenRecording(before.map((each) => ({ before: [each], after: [confirmed(each)] })));
}

/** Add a boundary at the cursor, or at each end of the selection, and select what it cut off. */
export function split() {
  const patches = sheet.intervals
    .map((each) => splitAt(each, [selection.start, selection.end]))
    .filter(({ after }) => after.length > 1);
  editOpenRecording(patches);
  if (patches.length && !duration(selection)) select(patches[0].after[1]);
}

/**
 * Join the selected intervals or, if there is only one, join it to its neighbour.
 * @param {-1 | 1} side
 */
export function merge(side) {
  const neighbours = selectedIntervals();
  const other = neighbours.length === 1 && neighbour(side);
  if (other) neighbours.splice(side < 0 ? 0 : 1, 0, other);
  if (neighbours.length < 2) return;
  editOpenRecording([merged(neighbours)]);
  select(extent(neighbours));
}

/**
 * Move the start (-1) or the end (1) of the selected intervals.
 * @param {-1 | 1} side
 * @param {number} seconds
 */
export function nudgeBoundary(side, seconds) {
  const [selected, outer] = [selectedIntervals(), neighbour(side)];
  if (!outer) return;
  const [left, right] = side < 0 ? [outer, selected[0]] : [selected[selected.length - 1], outer];
  const patch = boundaryMoved(left, right, left.end + seconds);
  editOpenRecording([patch]);
  select({ ...extent(selected), [side < 0 ? "start" : "end"]: patch.after[0].end });
}
