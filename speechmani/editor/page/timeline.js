// The recording's view as a whole: selecting time, the wheel, and playing under a moving line.

import { annotation, hold, showEdit } from "./annotation.js";
import { find, followPointer, set } from "./dom.js";
import { drawOn } from "./events.js";
import { duration } from "./intervals.js";
import { play, stop } from "./player.js";
import { select, selectedTokens, selection } from "./selection.js";
import { topHz } from "./signal.js";
import { placement, scrollBy, shareOfWindow, timeUnder, viewport, zoomAround } from "./viewport.js";
import { addView } from "./views.js";

/** @import { Span } from "./types.js" */

const LEAST_DRAG_PX = 3;
const WHEEL_PX_TO_DOUBLE = 200;

const [timeline, lanes, signal] = ["#timeline", "#lanes", "#signal"].map((id) => find(id));

/**
 * @param {Span} span
 * @param {{ speed?: number, loops?: boolean }} [manner]
 */
export function playSpan({ start, end }, { speed = 1, loops = false } = {}) {
  const animate = () => {
    const shares = [start, end].map(shareOfWindow);
    // The line shows only while it is inside the window.
    const [from, to] = shares.map((share) => Math.min(Math.max(share, 0), 1));
    const timing = {
      delay: (1000 * duration(viewport) * Math.max(0, from - shares[0])) / speed,
      duration: (1000 * duration(viewport) * (to - from)) / speed,
    };
    const left = [`${100 * from}%`, `${100 * to}%`];
    return find("#playhead").animate({ left, opacity: [1, 1] }, timing);
  };
  return play({ recording: annotation.recording, start, end }, { speed, loops, animate });
}

/** As Praat's Tab: stop the sound, or play the selection, or play on from the cursor. */
export function playSelection() {
  if (stop()) return;
  const onwards = { start: Math.max(selection.start, viewport.start), end: viewport.end };
  return playSpan(duration(selection) ? selection : onwards);
}

signal.addEventListener("pointerdown", (press) => {
  if (press.button) return;
  const time = timeUnder(press, signal);
  const farEnd = time > selection.start ? selection.start : selection.end;
  const anchor = press.shiftKey ? farEnd : time;
  select({ start: anchor, end: time });
  followPointer((move) => {
    const hasMoved = Math.abs(move.clientX - press.clientX) >= LEAST_DRAG_PX;
    select({ start: anchor, end: hasMoved ? timeUnder(move, signal) : time });
  });
});

lanes.addEventListener("pointermove", (event) => {
  if (event.target instanceof Element && event.target.closest("#overview, #minutes")) return;
  const time = timeUnder(event, lanes);
  hold("pointer", { start: time, end: time });
  const { top, height } = find("#spectrum").getBoundingClientRect();
  const share = 1 - (event.clientY - top) / height;
  const hertz = share >= 0 && share <= 1 ? `, ${Math.round(share * topHz())} Hz` : "";
  find("#pointer").textContent = `${time.toFixed(3)} s${hertz}`;
});

lanes.addEventListener("pointerleave", () => {
  hold("pointer", null);
  find("#pointer").textContent = "";
});

// A pinch on a touchpad arrives as a turn of the wheel with Ctrl.
lanes.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    const factor = 2 ** (event.deltaY / WHEEL_PX_TO_DOUBLE);
    if (event.ctrlKey || event.metaKey) zoomAround(factor, timeUnder(event, lanes));
    else scrollBy((event.deltaX + event.deltaY) / lanes.clientWidth);
  },
  { passive: false },
);

drawOn(["selection", "window"], () => {
  const band = set(find("#selection"), placement(selection));
  band.classList.toggle("cursor", !duration(selection));
  band.hidden = selection.end < viewport.start || selection.start > viewport.end;
});

addView("recording", {
  chosen: selectedTokens,
  showEdit: (recording, patches) => recording === annotation.recording && showEdit(patches),
  focus: () => timeline.focus({ preventScroll: true }),
});
