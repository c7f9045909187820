// The tiers under the spectrogram: drawing them, selecting in them, and dragging a boundary.

import { element, find, followPointer } from "./dom.js";
import { editOpenRecording } from "./editing.js";
import { drawOn } from "./events.js";
import {
  boundaryMoved,
  duration,
  extent,
  middle,
  overlaid,
  overlap,
  sameSpan,
} from "./intervals.js";
import { select, selectedIntervals, selection } from "./selection.js";
import { hold, sheet } from "./sheet.js";
import { playSpan } from "./timeline.js";
import { placement, shareOfWindow, timeUnder, viewport } from "./viewport.js";
import { phoneName, standing, times } from "./wording.js";

/** @import { Interval, Patch, Segment, Tier } from "./types.js" */

const NARROW_PX = 22;
const NARROWEST_WITH_HANDLES_PX = 9;
const LEAST_DRAG_PX = 3;

const phones = find("#phones");

/** @type {Patch | null} What the drag under way would do. */
let dragged = null;

function draw() {
  const tier = dragged ? overlaid(sheet.intervals, dragged.after) : sheet.intervals;
  const visible = tier.filter((each) => overlap(each, viewport));
  const selected = new Set(selectedIntervals());
  const pixelsPerS = phones.clientWidth / duration(viewport);
  const isRoomy = phones.clientWidth / visible.length >= NARROWEST_WITH_HANDLES_PX;
  const boundaries = isRoomy ? visible.slice(1).map(({ start }) => start) : [];
  find("#tier-name").textContent = sheet.tier;
  phones.replaceChildren(
    ...visible.map((each) => phone(each, selected.has(each), duration(each) * pixelsPerS)),
    ...boundaries.map((time) =>
      element("div", { class: "handle", "data-time": time, "--at": shareOfWindow(time) }),
    ),
  );
  find("#boundary-lines").replaceChildren(
    ...boundaries.map((time) => element("i", { "--at": shareOfWindow(time) })),
  );
  find("#other-tiers").replaceChildren(...sheet.others.map(lane));
}

/**
 * @param {Interval} interval
 * @param {boolean} isSelected
 * @param {number} widthPx
 */
function phone(interval, isSelected, widthPx) {
  const attributes = {
    class: `interval ${interval.source}${widthPx < NARROW_PX ? " narrow" : ""}`,
    title: `${phoneName(interval.label)}, ${times(interval)}, ${standing(interval)}`,
    "aria-selected": isSelected,
    "--doubt": 1 - (interval.confidence ?? 1),
    ...placement(interval),
  };
  const made = element("div", attributes, element("bdi", {}, interval.label));
  const was = formerLabel(interval);
  if (was !== null)
    made.append(element("small", {}, was === interval.label ? "" : `was ${was || "–"}`));
  return made;
}

/**
 * The label that stood at the interval's middle before it was revised, or null if it was not.
 * @param {Interval} interval
 */
function formerLabel(interval) {
  const run = sheet.revised.find(({ after }) => after.some((each) => sameSpan(each, interval)));
  const former = run?.before.findLast(({ start }) => start <= middle(interval));
  if (!former || (former.source === "predicted" && former.confidence === null)) return null;
  const shift = Math.max(
    Math.abs(former.start - interval.start),
    Math.abs(former.end - interval.end),
  );
  return former.label !== interval.label || shift > 0.02 ? former.label : null;
}

/** @param {Tier} tier */
function lane({ name, segments }) {
  const boxes = segments.filter((each) => overlap(each, viewport)).map(word);
  const title = element("span", { class: "tier-name", title: name }, name);
  return element("div", { class: "lane" }, title, element("div", { class: "tier" }, ...boxes));
}

/** @param {Segment} segment */
function word(segment) {
  const attributes = { class: "interval", title: segment.label, ...placement(segment) };
  const made = element("div", attributes, element("bdi", {}, segment.label));
  made.addEventListener("pointerdown", () => selectOrPlay(segment));
  return made;
}

/**
 * A click selects, and a click on what is selected plays it.
 * @param {Segment} segment
 */
function selectOrPlay(segment) {
  if (sameSpan(segment, selection)) playSpan(segment);
  else select(segment);
}

/**
 * @param {PointerEvent} press
 * @param {number} time
 */
function dragBoundary(press, time) {
  const index = sheet.intervals.findIndex(({ start }) => start === time);
  if (index < 1) return;
  const [left, right] = sheet.intervals.slice(index - 1);
  const grip = timeUnder(press, phones) - time;
  hold("drag", extent([left, right]));
  select({ start: time, end: time });
  followPointer(
    (move) => {
      if (!dragged && Math.abs(move.clientX - press.clientX) < LEAST_DRAG_PX) return;
      dragged = boundaryMoved(left, right, timeUnder(move, phones) - grip);
      select({ start: dragged.after[0].end, end: dragged.after[0].end });
    },
    () => {
      if (dragged) editOpenRecording([dragged]);
      dragged = null;
      hold("drag", null);
    },
  );
}

phones.addEventListener("pointerdown", (event) => {
  if (event.button) return;
  const boundary = event.target instanceof HTMLElement && event.target.dataset.time;
  if (boundary) return dragBoundary(event, Number(boundary));
  const time = timeUnder(event, phones);
  const interval = sheet.intervals.findLast(({ start }) => start <= time);
  if (!interval) return;
  if (!event.shiftKey) return selectOrPlay(interval);
  select({
    start: Math.min(selection.start, interval.start),
    end: Math.max(selection.end, interval.end),
  });
});

drawOn(["window", "intervals", "selection", "recording"], draw);
