// The list of recordings, and going to a place in one of them.

import { get } from "./api.js";
import { button, element, find } from "./dom.js";
import { announce, on } from "./events.js";
import { duration, middle } from "./intervals.js";
import { select } from "./selection.js";
import { openRecording, sheet } from "./sheet.js";
import { showView } from "./views.js";
import { counted, percent } from "./wording.js";

/** @import { Place, Recording } from "./types.js" */

const MOST_LISTED = 200;
const CONTEXT_S = 0.4;
const SHORTEST_WINDOW_S = 1.8;

const filter = find("#recordings input", HTMLInputElement);

/** @type {Recording[]} */
let recordings = [];

export async function loadRecordings() {
  recordings = await get("recordings");
  announce("recordings");
}

/**
 * Open the recording of this name, or else the first.
 * @param {string} name
 */
export function openByName(name) {
  showView("recording");
  return openRecording(named(name));
}

/** @param {-1 | 1} side */
export function openNeighbour(side) {
  const next = recordings[recordings.indexOf(named(sheet.recording)) + side];
  if (next) return openByName(next.name);
}

/**
 * Show a place with some context, and select it.
 * @param {Place} place
 */
export async function goTo(place) {
  const half = Math.max(duration(place) + 2 * CONTEXT_S, SHORTEST_WINDOW_S) / 2;
  showView("recording");
  await openRecording(named(place.recording), {
    start: middle(place) - half,
    end: middle(place) + half,
  });
  select(place);
}

/** @param {string} name */
function named(name) {
  return recordings.find((recording) => recording.name === name) ?? recordings[0];
}

function drawList() {
  const wanted = filter.value.normalize().toLowerCase();
  const matches = recordings.filter(({ name }) => name.normalize().toLowerCase().includes(wanted));
  const open = matches.findIndex(({ name }) => name === sheet.recording);
  const first = Math.max(0, Math.min(open - MOST_LISTED / 2, matches.length - MOST_LISTED));
  const listed = matches.slice(first, first + MOST_LISTED);
  find("#recordings ul").replaceChildren(...listed.map(entry));
  const total = counted(recordings.length, "recording");
  find("#recordings .note").textContent =
    listed.length < recordings.length ? `${listed.length} of ${total}` : total;
}

/** @param {Recording} recording */
function entry({ name, checked }) {
  const title = `${name}: ${percent(checked)} checked or given`;
  const opener = button(
    () => openByName(name),
    { title, "aria-current": name === sheet.recording },
    element("span", { class: "name" }, element("bdi", {}, name)),
    element("span", { class: "meter" }, element("span", { "--share": checked })),
  );
  return element("li", {}, opener);
}

function showOpenRecording() {
  find("#recording-name").textContent = sheet.recording;
  document.title = `${sheet.recording} · speechmani`;
  history.replaceState(null, "", `#${new URLSearchParams({ recording: sheet.recording })}`);
  const list = find("#recordings ul");
  const row = list.querySelector("[aria-current=true]")?.getBoundingClientRect();
  const { top, bottom, height } = list.getBoundingClientRect();
  // Not scrollIntoView, which would also scroll a narrow page down to the list.
  if (row && (row.top < top || row.bottom > bottom)) list.scrollBy(0, row.top - top - height / 2);
}

filter.addEventListener("input", drawList);
on(["recordings", "recording"], drawList);
on(["recording"], showOpenRecording);
