// The list of recordings, going to a place in one of them, and keeping that place in the address.

import { annotation, openRecording } from "./annotation.js";
import { get } from "./api.js";
import { button, element, find } from "./dom.js";
import { announce, on } from "./events.js";
import { duration, middle } from "./intervals.js";
import { showLevel } from "./levels.js";
import { select } from "./selection.js";
import { viewport } from "./viewport.js";
import { currentView, showView } from "./views.js";
import { counted, percent } from "./wording.js";

/** @import { Level, Place, Recording } from "./types.js" */

const PAGE = 200;
const CONTEXT_S = 0.4;
const SHORTEST_WINDOW_S = 1.8;
/** Browsers refuse to change the address many times a second. */
const ADDRESS_DELAY_MS = 300;

const filter = find("#recordings input", HTMLInputElement);

/** @type {Recording[]} */
export let recordings = [];
let mostListed = PAGE;
let addressTimer = 0;

export async function loadRecordings() {
  recordings = await get("recordings");
  announce("recordings");
}

/** Open the place that the address names, or else the first recording. */
export function openAddress() {
  const named = new URLSearchParams(location.hash.slice(1));
  const [start, end] = ["start", "end"].map((name) => Number(named.get(name)));
  showView("recording");
  const span = end > start ? { start, end } : undefined;
  return openRecording(recordingNamed(named.get("recording") ?? ""), span);
}

function keepAddress() {
  if (!annotation.recording) return;
  const [start, end] = [viewport.start, viewport.end].map((time) => time.toFixed(3));
  const place = { recording: annotation.recording, start, end, view: currentView };
  history.replaceState(null, "", `#${new URLSearchParams(place)}`);
}

/** @param {string} name */
async function openByName(name) {
  if (currentView !== "transcription") showView("recording");
  await openRecording(recordingNamed(name));
  announce("moved");
}

/** @param {-1 | 1} side */
export function openNeighbour(side) {
  const next = recordings[recordings.indexOf(recordingNamed(annotation.recording)) + side];
  if (next) return openByName(next.name);
}

/**
 * Show a place in the view of its recording.
 * @param {Place} place
 * @param {Level} level
 */
export function goTo(place, level) {
  showView("recording");
  return showPlace(place, level);
}

/**
 * Bring a place into the window with some context, and select it.
 * @param {Place} place
 * @param {Level} level
 */
export async function showPlace(place, level) {
  const half = Math.max(duration(place) + 2 * CONTEXT_S, SHORTEST_WINDOW_S) / 2;
  const span = { start: middle(place) - half, end: middle(place) + half };
  await openRecording(recordingNamed(place.recording), span);
  if (place.recording !== annotation.recording) return;
  showLevel(level);
  select(place, { speaker: place.speaker ?? "", level });
}

/** @param {string} name */
function recordingNamed(name) {
  return recordings.find((recording) => recording.name === name) ?? recordings[0];
}

function drawList() {
  const wanted = filter.value.normalize().toLowerCase();
  const matches = recordings.filter(({ name }) => name.normalize().toLowerCase().includes(wanted));
  const open = matches.findIndex(({ name }) => name === annotation.recording);
  const first = Math.max(0, Math.min(open - mostListed / 2, matches.length - mostListed));
  const listed = matches.slice(first, first + mostListed);
  find("#recordings ul").replaceChildren(...listed.map(entry));
  const total = counted(recordings.length, "recording");
  find("#recordings .note").textContent =
    listed.length < recordings.length ? `Showing ${listed.length} of ${total}` : total;
  find("#more-recordings").hidden = listed.length === matches.length;
}

/** @param {Recording} recording */
function entry({ name, checked }) {
  const title = `${name}: ${percent(checked)} checked or given`;
  const opener = button(
    () => openByName(name),
    { title, "aria-current": name === annotation.recording },
    element("span", { class: "name" }, element("bdi", {}, name)),
    element("span", { class: "meter" }, element("span", { "--share": checked })),
  );
  return element("li", {}, opener);
}

function showOpenRecording() {
  find("#recording-name").textContent = annotation.recording;
  document.title = `${annotation.recording} · speechmani`;
  const list = find("#recordings ul");
  const row = list.querySelector("[aria-current=true]")?.getBoundingClientRect();
  const { top, bottom, height } = list.getBoundingClientRect();
  // Not scrollIntoView, which would also scroll a narrow page down to the list.
  if (row && (row.top < top || row.bottom > bottom)) list.scrollBy(0, row.top - top - height / 2);
}

filter.addEventListener("input", drawList);
find("#more-recordings").addEventListener("click", () => {
  mostListed *= 2;
  drawList();
});
addEventListener("hashchange", openAddress);
on(["recordings", "recording"], drawList);
on(["recording"], showOpenRecording);
on(["window", "view"], () => {
  clearTimeout(addressTimer);
  addressTimer = setTimeout(keepAddress, ADDRESS_DELAY_MS);
});
