// Moving a boundary. The speaker's other tiers that share it move with it.

import { annotation, intervalsOf } from "./annotation.js";
import { checked, retimed, rounded, SHORTEST_S, sameTier, sameTime } from "./intervals.js";

/** @import { Interval, Patch, Span, TierKey } from "./types.js" */

/**
 * The patches that move the boundary at `from` as near to `to` as leaves every interval some length.
 * @param {TierKey} key
 * @param {number} from
 * @param {number} to
 * @returns {Patch[]} The tier's own comes first.
 */
export function boundaryMoved(key, from, to) {
  const others = annotation.tiers.filter(
    (tier) =>
      tier.speaker === key.speaker && !sameTier(tier, key) && isNested(tier) && isNested(key),
  );
  const pairs = [key, ...others].flatMap(({ speaker, level }) => {
    const tier = intervalsOf({ speaker, level });
    const index = tier.findIndex(({ start }) => sameTime(start, from));
    return index > 0 ? [{ speaker, level, left: tier[index - 1], right: tier[index] }] : [];
  });
  if (!pairs.length || !sameTier(pairs[0], key)) return [];
  const earliest = Math.max(...pairs.map(({ left }) => left.start)) + SHORTEST_S;
  const latest = Math.min(...pairs.map(({ right }) => right.end)) - SHORTEST_S;
  const at = rounded(Math.min(Math.max(to, earliest), latest));
  if (earliest > latest || sameTime(at, from)) return [];
  return pairs.map(({ left, right, ...tier }, index) => {
    const move = index ? following : retimed;
    const after = [move(left, { end: at }), move(right, { start: at })];
    return { ...tier, before: [left, right], after };
  });
}

/** @param {TierKey} key */
const isNested = ({ level }) => level !== "vot";

/**
 * A guess stays a guess. The corpus would give its own times again, so that becomes a correction.
 * @param {Interval} interval
 * @param {Partial<Span>} times
 */
function following(interval, times) {
  return interval.source === "given" ? checked(interval, times) : { ...interval, ...times };
}
