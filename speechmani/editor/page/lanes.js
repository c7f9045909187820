// The tiers under the spectrogram: drawing them, selecting in them, and dragging a boundary.

import { annotation, hold, intervalsOf, withPatches } from "./annotation.js";
import { boundaryMoved } from "./boundaries.js";
import { element, find, followPointer } from "./dom.js";
import { editOpenRecording } from "./editing.js";
import { drawOn } from "./events.js";
import { duration, isGap, middle, overlap, sameSpan, sameTier } from "./intervals.js";
import { shownTiers } from "./levels.js";
import { select, selectedIntervals, selectedTier, selection } from "./selection.js";
import { playSpan } from "./timeline.js";
import { placement, shareOfWindow, timeUnder, viewport } from "./viewport.js";
import { LEVEL_NAMES, phoneName, sourceOf, times } from "./wording.js";

/** @import { Annotation, Interval, Patch, Tier, TierKey } from "./types.js" */

const PX_PER_LETTER = 10;
const NARROWEST_WITH_HANDLES_PX = 9;
const LEAST_DRAG_PX = 3;

const lanes = find("#tiers");

/** @type {Patch[]} What the drag under way would do. */
let dragged = [];

function draw() {
  const tiers = withPatches(shownTiers(), dragged);
  const others = annotation.others.map(otherLane);
  const lines = boundariesIn(intervalsOf(selectedTier(), tiers));
  lanes.replaceChildren(...tiers.map(lane), ...others);
  find("#boundary-lines").replaceChildren(
    ...lines.map((time) => element("i", { "--at": shareOfWindow(time) })),
  );
}

/** @param {Interval[]} intervals */
function boundariesIn(intervals) {
  const visible = intervals.filter((each) => overlap(each, viewport));
  const isRoomy = lanes.clientWidth / visible.length >= NARROWEST_WITH_HANDLES_PX;
  return isRoomy ? visible.slice(1).map(({ start }) => start) : [];
}

/** @param {Tier} tier */
function lane(tier) {
  const { speaker, level, intervals } = tier;
  const isSelected = sameTier(tier, selectedTier());
  const selected = isSelected ? selectedIntervals() : [];
  const boxes = intervals
    .filter((each) => overlap(each, viewport))
    .map((each) => box(tier, each, selected.includes(each)));
  const handles = boundariesIn(intervals).map((time) => {
    const index = intervals.findIndex(({ start }) => start === time);
    const room = Math.min(duration(intervals[index - 1]), duration(intervals[index]));
    const place = { "--at": shareOfWindow(time), "--room": room / duration(viewport) };
    return element("div", { class: "handle", "data-time": time, ...place });
  });
  const name = level === "turns" ? speaker : LEVEL_NAMES[level];
  const title = `${speaker} ${LEVEL_NAMES[level]}`.trim();
  const made = element(
    "div",
    { class: `lane ${level}`, "data-speaker": speaker, "aria-current": isSelected },
    element("span", { class: "tier-name", title }, name),
    element("div", { class: "tier" }, ...boxes, ...handles),
  );
  made.addEventListener("pointerdown", (event) => press(event, tier));
  return made;
}

/**
 * @param {TierKey} key
 * @param {Interval} interval
 * @param {boolean} isSelected
 */
function box(key, interval, isSelected) {
  const widthPx = (duration(interval) / duration(viewport)) * lanes.clientWidth;
  const isNarrow = widthPx < PX_PER_LETTER * (interval.label.length + 1);
  const isBlank = key.level === "phones" ? isGap(interval) : !interval.label;
  const attributes = {
    class: `interval ${isBlank ? "gap" : interval.source}${isNarrow ? " narrow" : ""}`,
    title: `${phoneName(interval.label)}, ${times(interval)}, ${sourceOf(interval)}`,
    "aria-selected": isSelected,
    "--doubt": 1 - (interval.confidence ?? 1),
    ...placement(interval),
  };
  const made = element("div", attributes, element("bdi", {}, interval.label));
  const was = formerLabel(key, interval);
  if (was !== null) {
    const isTold = was !== interval.label && key.level === "phones";
    made.append(element("small", {}, isTold ? `was ${was || "–"}` : ""));
  }
  return made;
}

/**
 * The label that stood at the interval's middle before it was revised, or null if it was not.
 * @param {TierKey} key
 * @param {Interval} interval
 */
function formerLabel(key, interval) {
  const run = annotation.revised.find(
    (patch) => sameTier(patch, key) && patch.after.some((each) => sameSpan(each, interval)),
  );
  const former = run?.before.findLast(({ start }) => start <= middle(interval));
  if (!former || isGap(former) || isGap(interval)) return null;
  const shift = Math.max(
    Math.abs(former.start - interval.start),
    Math.abs(former.end - interval.end),
  );
  return former.label !== interval.label || shift > 0.02 ? former.label : null;
}

/**
 * A tier that is not ours can be heard, but not changed.
 * @param {Annotation["others"][number]} tier
 */
function otherLane({ name, segments }) {
  const boxes = segments
    .filter((each) => overlap(each, viewport))
    .map((segment) => {
      const attributes = { class: "interval", title: segment.label, ...placement(segment) };
      const made = element("div", attributes, element("bdi", {}, segment.label));
      made.addEventListener("pointerdown", () => playSpan(segment));
      return made;
    });
  const title = element("span", { class: "tier-name", title: name }, name);
  return element(
    "div",
    { class: "lane other" },
    title,
    element("div", { class: "tier" }, ...boxes),
  );
}

/**
 * A click selects, and a click on what is selected plays it.
 * @param {PointerEvent} event
 * @param {TierKey} key
 */
function press(event, key) {
  if (event.button) return;
  const { dataset, classList } = /** @type {HTMLElement} */ (event.target);
  if (dataset.time) return dragBoundary(event, key, Number(dataset.time));
  const time = timeUnder(event, lanes);
  const interval = intervalsOf(key).findLast(({ start }) => start <= time);
  if (!interval || classList.contains("tier-name")) return select(selection, key);
  const start = Math.min(selection.start, interval.start);
  const end = Math.max(selection.end, interval.end);
  if (event.shiftKey) select({ start, end }, key);
  else if (sameSpan(interval, selection) && sameTier(key, selectedTier())) playSpan(interval);
  else select(interval, key);
}

/**
 * @param {PointerEvent} pressed
 * @param {TierKey} key
 * @param {number} time
 */
function dragBoundary(pressed, key, time) {
  const grip = timeUnder(pressed, lanes) - time;
  hold("drag", { start: time, end: time });
  select({ start: time, end: time }, key);
  followPointer(
    (move) => {
      if (!dragged.length && Math.abs(move.clientX - pressed.clientX) < LEAST_DRAG_PX) return;
      dragged = boundaryMoved(key, time, timeUnder(move, lanes) - grip);
      const at = dragged[0]?.after[0].end ?? time;
      select({ start: at, end: at });
    },
    () => {
      editOpenRecording(dragged);
      dragged = [];
      hold("drag", null);
    },
  );
}

drawOn(["window", "intervals", "selection", "recording"], draw);
