// The edits that the user can make.

import { annotation, intervalsOf } from "./annotation.js";
import { boundaryMoved } from "./boundaries.js";
import { perform } from "./history.js";
import {
  checked,
  duration,
  extent,
  isGap,
  isTrusted,
  merged,
  overlap,
  splitAt,
} from "./intervals.js";
import { neighbour, select, selectedIntervals, selectedTier, selection } from "./selection.js";
import { textsFollowing, withTextDivided } from "./texts.js";
import { chosenTokens, currentView } from "./views.js";

/** @import { Change, Interval, Level, Patch, Span, TierKey, Token } from "./types.js" */

/** @type {Partial<Record<Level, string>>} What stands between two texts that are merged. */
const SEPARATORS = { utterances: " ", words: "" };

/** @param {Patch[]} patches */
export function editOpenRecording(patches) {
  const { recording } = annotation;
  perform([...patches.map((patch) => ({ ...patch, recording })), ...textsFollowing(patches)]);
}

/** @param {Change[]} changes */
function editSelectedTier(changes) {
  editOpenRecording(changes.map((change) => ({ ...selectedTier(), ...change })));
}

/**
 * @param {Token[]} tokens
 * @param {(interval: Interval) => Interval} change
 */
function changeTokens(tokens, change) {
  /** @type {(token: Token) => Patch & { recording: string }} */
  const patch = ({ interval, ...place }) => ({
    ...place,
    before: [interval],
    after: [change(interval)],
  });
  const patches = tokens.map(patch);
  if (currentView === "recording") perform([...patches, ...textsFollowing(patches)]);
  else perform(patches.map((each) => ({ ...each, label_only: true })));
}

/** @param {Interval} interval */
const confirmed = (interval) =>
  isTrusted(interval) || isGap(interval) ? interval : checked(interval);

/** @type {(interval: Interval, label: string) => Interval} */
export const relabelled = (interval, label) =>
  interval.label === label ? confirmed(interval) : checked(interval, { label });

/** @type {(label: string, tokens?: Token[]) => void} */
export const relabel = (label, tokens = chosenTokens()) =>
  changeTokens(tokens, (each) => relabelled(each, label));

/** What the corpus gave can be changed, but there is nothing to confirm or to hand back. */
export const canToggleChecked = () =>
  chosenTokens().some(({ interval }) => interval.source !== "given" && !isGap(interval));

export function areChosenChecked() {
  const intervals = chosenTokens().map(({ interval }) => interval);
  return canToggleChecked() && intervals.every((each) => isTrusted(each) || isGap(each));
}

/** Mark the chosen tokens as checked or, if they all are, hand them back to the model. */
export function toggleChecked() {
  /** @type {(interval: Interval) => Interval} */
  const released = (each) => (each.source === "checked" ? { ...each, source: "predicted" } : each);
  changeTokens(chosenTokens(), areChosenChecked() ? released : confirmed);
}

/**
 * @param {TierKey} key
 * @param {Span} span
 */
export function accept(key, span) {
  const before = intervalsOf(key).filter((each) => overlap(each, span));
  editOpenRecording(before.map((each) => ({ ...key, before: [each], after: [confirmed(each)] })));
}

/** Add a boundary at the cursor, or at each end of the selection, and select what it cut off. */
export function split() {
  if (!selectedIntervals().length) return;
  const changes = intervalsOf(selectedTier())
    .map((each) => splitAt(each, [selection.start, selection.end]))
    .filter(({ after }) => after.length > 1)
    .map((change) =>
      selectedTier().level === "utterances"
        ? withTextDivided(selectedTier().speaker, change)
        : change,
    );
  editSelectedTier(changes);
  if (changes.length && !duration(selection)) select(changes[0].after[1]);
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
  editSelectedTier([merged(neighbours, SEPARATORS[selectedTier().level])]);
  select(extent(neighbours));
}

/**
 * Move the start (-1) or the end (1) of the selected intervals.
 * @param {-1 | 1} side
 * @param {number} seconds
 */
export function nudgeBoundary(side, seconds) {
  if (!neighbour(side)) return;
  const span = extent(selectedIntervals());
  const edge = side < 0 ? "start" : "end";
  const patches = boundaryMoved(selectedTier(), span[edge], span[edge] + seconds);
  if (!patches.length) return;
  editOpenRecording(patches);
  select({ ...span, [edge]: patches[0].after[0].end });
}
