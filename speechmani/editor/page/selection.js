// The selected time and tier. As in Praat, a selection of no length is the cursor.

import { annotation, hold, intervalsOf } from "./annotation.js";
import { announce, on } from "./events.js";
import { duration, extent, middle, overlap, sameTier } from "./intervals.js";
import { shownTiers } from "./levels.js";
import { bringIntoView, viewport } from "./viewport.js";

/** @import { Interval, Span, TierKey, Token } from "./types.js" */

export const selection = { start: 0, end: 0 };
/** @type {TierKey} */
let wantedTier = { speaker: "", level: "phones" };

/**
 * The tier that was last chosen or, where that is not shown, the one most like it.
 * @returns {TierKey}
 */
export function selectedTier() {
  const tiers = shownTiers();
  const { speaker, level } =
    tiers.find((tier) => sameTier(tier, wantedTier)) ??
    tiers.find((tier) => tier.level === wantedTier.level) ??
    tiers[0] ??
    wantedTier;
  return { speaker, level };
}

/**
 * @param {Span} span
 * @param {TierKey} [tier]
 */
export function select({ start, end }, tier = wantedTier) {
  const inside = (/** @type {number} */ time) => Math.min(Math.max(time, 0), viewport.recordingEnd);
  selection.start = inside(Math.min(start, end));
  selection.end = inside(Math.max(start, end));
  wantedTier = { speaker: tier.speaker, level: tier.level };
  hold("selection", selection);
  announce("selection");
}

/**
 * The intervals that lie mostly in the selection, or else the one under its middle. None is
 * selected while it is off the screen, so that no key changes what the user cannot see.
 */
export function selectedIntervals() {
  if (selection.end < viewport.start || selection.start > viewport.end) return [];
  const tier = intervalsOf(selectedTier());
  const inside = tier.filter(
    (each) => middle(each) >= selection.start && middle(each) <= selection.end,
  );
  const under = tier.findLast(({ start }) => start <= middle(selection));
  const found = inside.length || !under || under.end < middle(selection) ? inside : [under];
  return found.some((each) => overlap(each, viewport)) ? found : [];
}

/** @returns {Token[]} */
export function selectedTokens() {
  const { recording } = annotation;
  return selectedIntervals().map((interval) => ({ recording, ...selectedTier(), interval }));
}

/**
 * The interval before (-1) or after (1) those that are selected.
 * @param {-1 | 1} side
 * @returns {Interval | undefined}
 */
export function neighbour(side) {
  const [tier, edge] = [intervalsOf(selectedTier()), selectedIntervals().at(side < 0 ? 0 : -1)];
  return edge && tier[tier.indexOf(edge) + side];
}

/** @param {-1 | 1} side */
export function selectNeighbour(side) {
  const next = selectedIntervals().length
    ? neighbour(side)
    : intervalsOf(selectedTier()).find((each) => overlap(each, viewport));
  if (!next) return;
  bringIntoView(next);
  select(next);
}

/**
 * Go to the tier above (-1) or below (1), and select its interval at the same time.
 * @param {-1 | 1} side
 */
export function selectOtherTier(side) {
  const [tiers, from] = [shownTiers(), selectedTier()];
  const tier = tiers[tiers.findIndex((each) => sameTier(each, from)) + side];
  if (!tier) return;
  const under = tier.intervals.findLast(({ start }) => start <= middle(selection));
  select(under?.label ? under : selection, tier);
}

/** @param {-1 | 1} side */
export function extendSelection(side) {
  const next = neighbour(side);
  if (!next) return;
  const span = extent(side < 0 ? [next, ...selectedIntervals()] : [...selectedIntervals(), next]);
  bringIntoView(next);
  select(span);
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
