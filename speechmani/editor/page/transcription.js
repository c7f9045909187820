// The list of utterances, in which the user listens to one after another and corrects its text.

import { annotation } from "./annotation.js";
import { get } from "./api.js";
import { element, find, set } from "./dom.js";
import { relabelled } from "./editing.js";
import { announce, on, oneAtATime } from "./events.js";
import { perform } from "./history.js";
import { isTrusted, middle, patchedToken, placeOf } from "./intervals.js";
import { outbox, unsavedPatches } from "./outbox.js";
import { stop } from "./player.js";
import { showPlace } from "./recordings.js";
import { selectedTier, selection } from "./selection.js";
import { status } from "./status.js";
import { playSpan } from "./timeline.js";
import { addView, currentView, showView } from "./views.js";
import { clock, counted } from "./wording.js";

/** @import { Interval, Place, Token } from "./types.js" */
/** @typedef {{ token: Token, words: Interval[] }} Row */

/** A word is marked if the model is less sure of it than this. */
const SURE = 0.75;
const FEWEST_ROWS_AHEAD = 10;

const list = find("#utterances");
const writing = find("#writing");
const field = find("#writing textarea", HTMLTextAreaElement);
const loop = find("#loop", HTMLInputElement);
const speed = find("#speed", HTMLSelectElement);
const onlyUnchecked = find("#only-unchecked", HTMLInputElement);

/** The part of the list that is loaded, from number `first` of `count`. */
let page = { first: 0, count: 0, revision: -1, rows: /** @type {Row[]} */ ([]) };
/** @type {Row | undefined} It stays as the user found it, whatever the model makes of it since. */
let current;
/** @type {Place} */
let centre = { recording: "", start: 0, end: 0 };

/** @type {(one: Token, other: Token) => boolean} */
const isSame = (one, { recording, speaker, interval }) =>
  one.recording === recording &&
  one.speaker === speaker &&
  interval.start <= middle(one.interval) &&
  middle(one.interval) < interval.end;

const currentIndex = () =>
  page.rows.findIndex(({ token }) => current && isSame(current.token, token));
const typedText = () => field.value.normalize().replace(/\s+/g, " ").trim();

export const isTextChanged = () =>
  currentView === "transcription" &&
  Boolean(current) &&
  typedText() !== current?.token.interval.label;

/** Whether the files hold another text than the field does, such as a newer guess. */
export const isTextUnsaved = () =>
  currentView === "transcription" &&
  Boolean(current) &&
  typedText() !== (page.rows[currentIndex()] ?? current)?.token.interval.label;

export const currentPlace = () => current && placeOf(current.token);

const reload = oneAtATime(async () => {
  if (currentView !== "transcription") return;
  const found = await get("utterances", {
    ...centre,
    ...(onlyUnchecked.checked && { unchecked: 1 }),
  });
  if (found.revision < outbox.savedRevision) return void reload();
  page = found;
  for (const row of page.rows)
    row.token = patchedToken(row.token, unsavedPatches(row.token.recording));
  const now = page.rows[currentIndex()];
  if (now && isTrusted(now.token.interval) && !isTextChanged()) edit(now);
  draw();
  announce("text");
});

export function showTranscription() {
  showView("transcription");
  return openAtSelection();
}

async function openAtSelection() {
  saveChanges();
  const { recording } = annotation;
  centre = { recording, speaker: selectedTier().speaker, ...selection };
  await reload();
  const time = middle(selection);
  const later = page.rows.filter(({ token }) =>
    token.recording === recording ? token.interval.end > time : token.recording > recording,
  );
  const own = later.find(
    ({ token }) => token.speaker === centre.speaker && token.interval.start <= time,
  );
  const row = (own?.token.recording === recording && own) || later[0] || page.rows.at(-1);
  if (row) return open(row);
}

/** @param {Row} row */
function edit(row) {
  current = row;
  if (typedText() !== row.token.interval.label) field.value = row.token.interval.label;
  announce("text");
}

/** @param {Row} row */
async function open(row) {
  edit(row);
  draw();
  const [doubtful] = doubtfulWords(field.value, row);
  const caret = doubtful ? doubtful.at + doubtful.word.label.length : field.value.length;
  field.focus({ preventScroll: true });
  field.setSelectionRange(caret, caret);
  announce("text");
  const item = list.children[currentIndex()];
  if (item instanceof HTMLElement) list.scrollTop = item.offsetTop - list.clientHeight / 3;
  centre = placeOf(row.token);
  const fromEdge = Math.min(currentIndex(), page.rows.length - currentIndex());
  if (fromEdge < FEWEST_ROWS_AHEAD && page.rows.length < page.count) reload();
  await showPlace(centre, "utterances");
  // Working out what else an utterance could be takes a moment, so the server starts on the next.
  const following = page.rows[currentIndex() + 1];
  if (following) get("words", placeOf(following.token));
}

/** @param {Row} row */
async function openAndPlay(row) {
  await open(row);
  if (current && isSame(row.token, current.token)) return playUtterance();
}

/** The current utterance gets the text in the field, and counts as checked. */
function save() {
  if (!current) return;
  const { interval, ...place } = current.token;
  perform([{ ...place, before: [interval], after: [relabelled(interval, typedText())] }]);
}

function saveChanges() {
  if (current && typedText() !== current.token.interval.label) save();
}

export function saveAndNext() {
  save();
  return moveInList(1);
}

/** @param {-1 | 1} side */
export function moveInList(side) {
  saveChanges();
  // An utterance that has just been checked may have left the list.
  const index = currentIndex();
  const later = page.rows.findIndex(({ token }) => current && isLater(token, current.token));
  const row = page.rows[index >= 0 ? index + side : later + Math.min(side, 0)];
  return row ? openAndPlay(row) : stop();
}

/** @type {(one: Token, other: Token) => boolean} */
const isLater = (one, other) =>
  one.recording === other.recording
    ? one.interval.start > other.interval.start
    : one.recording > other.recording;

export function playUtterance() {
  if (current)
    return playSpan(current.token.interval, { speed: Number(speed.value), loops: loop.checked });
}

export function toggleLoop() {
  loop.checked = !loop.checked;
  return playUtterance();
}

/** @param {number} steps */
export function changeSpeed(steps) {
  speed.selectedIndex = Math.min(Math.max(speed.selectedIndex + steps, 0), speed.length - 1);
  return playUtterance();
}

/**
 * The row's doubtful words that still stand in the text, each with its place there.
 * @param {string} text
 * @param {Row} row
 */
function doubtfulWords(text, { token, words }) {
  if (token.interval.source === "checked") return [];
  const rest = [...text.matchAll(/\S+/g)];
  return words.flatMap((word) => {
    const index = rest.findIndex(([written]) => written === word.label);
    const found = index < 0 ? undefined : rest.splice(0, index + 1).at(-1);
    return found && (word.confidence ?? 1) < SURE ? [{ word, at: found.index }] : [];
  });
}

/**
 * @param {string} text
 * @param {Row} row
 */
function marked(text, row) {
  let reached = 0;
  const parts = doubtfulWords(text, row).flatMap(({ word, at }) => {
    const plain = text.slice(reached, at);
    reached = at + word.label.length;
    return [plain, element("mark", { "--doubt": 1 - (word.confidence ?? 1) }, word.label)];
  });
  return [...parts, text.slice(reached)];
}

function drawMarks() {
  if (current)
    set(find("#writing p"), { dir: "auto" }).replaceChildren(...marked(field.value, current), " ");
}

/** @type {(row: Row, index: number) => HTMLElement[]} */
function cells({ token }, index) {
  const { recording, speaker, interval } = token;
  const where = speaker ? `${speaker} ${clock(interval.start)}` : `${recording.split("/").at(-1)}`;
  return [
    element("small", {}, String(page.first + index + 1)),
    element("small", { title: `${recording} at ${clock(interval.start, 1)}` }, where),
  ];
}

/** The field is never taken out of the page while it stays in one row, since it would lose the caret. */
function draw() {
  const index = currentIndex();
  const items = page.rows.map((row, n) => {
    const text = element("p", { dir: "auto" }, ...marked(row.token.interval.label, row));
    return element("li", { class: row.token.interval.source }, ...cells(row, n), text);
  });
  const held =
    writing.closest("li") ??
    element("li", { "aria-current": true }, element("small"), element("small"), writing);
  if (!held.parentNode) list.append(held);
  for (const item of [...list.children]) if (item !== held) item.remove();
  held.hidden = index < 0;
  if (index >= 0) {
    held.className = page.rows[index].token.interval.source;
    for (const [n, cell] of cells(page.rows[index], index).entries())
      held.children[n].replaceWith(cell);
  }
  held.before(...items.slice(0, index < 0 ? undefined : index));
  held.after(...(index < 0 ? [] : items.slice(index + 1)));
  const total = counted(page.count, "utterance");
  find("#utterance-count").textContent =
    index < 0 ? total : `${page.first + index + 1} of ${total}`;
  drawMarks();
}

list.addEventListener("click", ({ target }) => {
  const item = target instanceof Element && target.closest("li");
  if (!item || item.contains(field)) return;
  const row = page.rows[[...list.children].indexOf(item)];
  saveChanges();
  openAndPlay(row);
});

field.addEventListener("input", () => announce("text"));
onlyUnchecked.addEventListener("change", openAtSelection);
addEventListener("beforeunload", saveChanges, { capture: true });
on(["text"], drawMarks);
on(["view"], () => currentView !== "transcription" && saveChanges());
on(["moved"], () => currentView === "transcription" && openAtSelection());
on(["outdated"], reload);
on(["status"], () => status.latest_change > page.revision && reload());

addView("transcription", {
  chosen: () => [],
  showEdit(recording, patches) {
    const texts = patches.filter(({ level }) => level === "utterances");
    const changed = page.rows.filter(
      (row) => row.token.recording === recording && patchedToken(row.token, texts) !== row.token,
    );
    for (const row of changed) row.token = patchedToken(row.token, texts);
    const now = page.rows[currentIndex()];
    if (changed.includes(now)) edit(now);
    else if (changed.length && currentView === "transcription") open(changed[0]);
    draw();
  },
  focus: () => field.focus({ preventScroll: true }),
});
