// Operations on a tier: intervals in order, each starting where the last one ends.

/** @import { Change, Interval, Patch, Span, TierKey, Token } from "./types.js" */

export const SHORTEST_S = 0.002;
const SAME_TIME_S = 2e-5;

/** @param {number} time */
export const rounded = (time) => Math.round(time * 1e5) / 1e5;

/** @param {Span} span */
export const middle = ({ start, end }) => (start + end) / 2;

/** @param {Span} span */
export const duration = ({ start, end }) => end - start;

/**
 * @param {Span[]} spans
 * @returns {Span}
 */
export const extent = (spans) => ({ start: spans[0].start, end: spans[spans.length - 1].end });

/** @type {(one: Span, other: Span) => boolean} */
export const overlap = (one, other) =>
  one.end > other.start + SAME_TIME_S && one.start < other.end - SAME_TIME_S;

/** @type {(one: Span, other: Span) => boolean} */
export const sameSpan = (one, other) =>
  sameTime(one.start, other.start) && sameTime(one.end, other.end);

/** @type {(one: Interval[], other: Interval[]) => boolean} */
export const sameIntervals = (one, other) =>
  one.length === other.length &&
  one.every(
    (mine, n) =>
      sameSpan(mine, other[n]) && mine.label === other[n].label && mine.source === other[n].source,
  );

/**
 * Whether a person stands behind the interval.
 * @param {Interval} interval
 */
export const isTrusted = ({ source }) => source === "checked" || source === "given";

/**
 * Whether the interval only stands where its tier has no item.
 * @param {Interval} interval
 */
export const isGap = ({ label, source, confidence }) =>
  !label && source === "predicted" && confidence === null;

/** @type {(one: TierKey, other: TierKey) => boolean} */
export const sameTier = (one, other) => one.speaker === other.speaker && one.level === other.level;

/** @type {(one: number, other: number) => boolean} */
export const sameTime = (one, other) => Math.abs(one - other) < SAME_TIME_S;

/**
 * @param {Interval} interval
 * @param {Partial<Interval>} [changes]
 * @returns {Interval}
 */
export function checked(interval, changes = {}) {
  return { ...interval, ...changes, source: "checked", confidence: null, runner_up: null };
}

/**
 * The interval with new times from the user. A gap stays one, since nobody has heard all of it.
 * @param {Interval} interval
 * @param {Partial<Span>} times
 */
export const retimed = (interval, times) =>
  isGap(interval) ? { ...interval, ...times } : checked(interval, times);

/**
 * The tier with `replacement` laid over it.
 * @param {Interval[]} tier
 * @param {Interval[]} replacement
 */
export function overlaid(tier, replacement) {
  const span = extent(replacement);
  if (!tier.length || !overlap(extent(tier), span)) return tier;
  const earlier = tier.filter(({ start }) => start < span.start - SAME_TIME_S);
  const later = tier.filter(({ end }) => end > span.end + SAME_TIME_S);
  return [
    ...earlier.map((each) => (each.end > span.start ? { ...each, end: span.start } : each)),
    ...replacement,
    ...later.map((each) => (each.start < span.end ? { ...each, start: span.end } : each)),
  ];
}

/**
 * Cut `newer` wherever `older` has a boundary too, and pair each piece with the older intervals
 * under it. Those are missing where `older` does not reach.
 * @param {Interval[]} older
 * @param {Interval[]} newer
 * @returns {Change[]}
 */
export function pairedRuns(older, newer) {
  const startAt = new Map(older.map(({ start }, index) => [rounded(start), index]));
  const stopAt = new Map(older.map(({ end }, index) => [rounded(end), index + 1]));
  const runs = [];
  let first = 0;
  for (const [index, { end }] of newer.entries()) {
    const [from, to] = [startAt.get(rounded(newer[first].start)), stopAt.get(rounded(end))];
    if (from !== undefined && to === undefined && index < newer.length - 1) continue;
    const before = from === undefined || to === undefined ? [] : older.slice(from, to);
    runs.push({ before, after: newer.slice(first, index + 1) });
    first = index + 1;
  }
  return runs;
}

/**
 * Cut an interval at each of the `times` that lies inside it.
 * @param {Interval} interval
 * @param {number[]} times
 * @returns {Change}
 */
export function splitAt(interval, times) {
  const edges = [interval.start];
  for (const time of times.map(rounded)) {
    const room = Math.min(time - edges[edges.length - 1], interval.end - time);
    if (room >= SHORTEST_S) edges.push(time);
  }
  const parts = edges.map((start, n) =>
    retimed(interval, { start, end: edges[n + 1] ?? interval.end }),
  );
  return { before: [interval], after: parts.length > 1 ? parts : [interval] };
}

/**
 * Join neighbours, under the label of the longest or with all of their texts.
 * @param {Interval[]} neighbours
 * @param {string} [separator] What to put between the texts.
 * @returns {Change}
 */
export function merged(neighbours, separator) {
  const labelled = neighbours.filter((each) => !isGap(each));
  const [longest = neighbours[0]] = labelled.sort((one, other) => duration(other) - duration(one));
  const texts = neighbours.map(({ label }) => label).filter(Boolean);
  const label = separator === undefined ? longest.label : texts.join(separator);
  return { before: neighbours, after: [{ ...retimed(longest, extent(neighbours)), label }] };
}

/**
 * The token as it is after `patches` to its recording.
 * @param {Token} token
 * @param {Patch[]} patches
 * @returns {Token}
 */
export function patchedToken(token, patches) {
  const laid = patches.filter((patch) => sameTier(patch, token)).flatMap(({ after }) => after);
  const time = middle(token.interval);
  const interval = laid.findLast(({ start, end }) => start <= time && time < end);
  return interval ? { ...token, interval } : token;
}

/**
 * @param {Token} token
 * @returns {import("./types.js").Place}
 */
export function placeOf({ recording, speaker, interval }) {
  return { recording, speaker, start: interval.start, end: interval.end };
}
