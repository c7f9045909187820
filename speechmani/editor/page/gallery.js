// All the tokens of one phone side by side, the least typical first.
//
// The tokens keep their places when they are relabelled, until the phone is chosen again. A card
// always shows what now stands at its token's place.

import { get } from "./api.js";
import { nearestTowards } from "./directions.js";
import { button, element, find, set } from "./dom.js";
import { announce, on } from "./events.js";
import { patchedToken, placeOf, sameIntervals } from "./intervals.js";
import { play } from "./player.js";
import { goTo } from "./recordings.js";
import { isModelReady } from "./status.js";
import { thumbnail } from "./thumbnail.js";
import { keepCurrent } from "./tokens.js";
import { addView, currentView, showView } from "./views.js";
import { counted, phoneName } from "./wording.js";

/** @import { Point } from "./directions.js" */
/** @import { Token } from "./types.js" */

const PAGE = 60;

const gallery = find("#gallery");

/** @type {Token[]} */
let tokens = [];
/** @type {Set<number>} */
const marked = new Set();
let current = 0;
let phone = "";
let requests = 0;
let awaitsSorting = false;

const cards = () => /** @type {HTMLElement[]} */ ([...gallery.children]);

/**
 * Come back to the tokens as they were left, unless another phone is wanted.
 * @param {string} [wanted]
 */
export function showTokens(wanted) {
  if (!tokens.length || (wanted && wanted !== phone && !isOfCurrent(wanted))) return load(wanted);
  showView("tokens");
  cards()[current].scrollIntoView({ block: "nearest" });
}

/** @param {string} label */
const isOfCurrent = (label) => tokens[current]?.interval.label === label;

/** @param {string} [wanted] By default, or if it has no token, the commonest phone is shown. */
async function load(wanted) {
  const request = ++requests;
  tokens = [];
  marked.clear();
  current = 0;
  awaitsSorting = false;
  gallery.replaceChildren();
  find("#token-count").textContent = "Comparing the tokens…";
  showView("tokens");
  /** @type {{ phone: string, counts: [string, number][], tokens: Token[], sorted: boolean }} */
  const found = await get("tokens", wanted ? { phone: wanted } : {});
  if (request !== requests) return;
  ({ tokens, phone } = found);
  const chips = found.counts.map(([label, count]) =>
    button(
      () => load(label),
      { "aria-current": label === found.phone },
      phoneName(label),
      element("small", {}, String(count)),
    ),
  );
  find("#token-phones").replaceChildren(...chips);
  awaitsSorting = !found.sorted && !isModelReady();
  const order = found.sorted ? "the least typical first" : "in the order of the recordings";
  find("#token-count").textContent = tokens.length
    ? `${counted(tokens.length, "token")}, ${order}. Click one to hear it. Tick several to give them one label. A double click shows one in its recording.`
    : "There is no token yet.";
  showMore();
}

function showMore() {
  const shown = gallery.children.length;
  gallery.append(...tokens.slice(shown, shown + PAGE).map(card));
  const rest = tokens.length - gallery.children.length;
  find("#more-tokens").hidden = !rest;
  find("#more-tokens").textContent = `Show more (${rest.toLocaleString("en")} are not shown)`;
  refresh();
  drawMarks();
}

/** @param {Token} token */
function card(token) {
  const made = thumbnail(token);
  made.append(element("span", { class: "tick", title: "Mark it, or unmark it" }));
  return made;
}

/** @param {Token[]} newer For the first cards. */
function update(newer) {
  for (const [index, token] of newer.entries()) {
    const isSame = sameIntervals([token.interval], [tokens[index].interval]);
    tokens[index] = token;
    if (!isSame) gallery.children[index]?.replaceWith(card(token));
  }
  drawMarks();
}

const refresh = keepCurrent("tokens", () => tokens.slice(0, gallery.children.length), update);

function drawMarks() {
  for (const [index, card] of cards().entries()) {
    set(card, { "aria-selected": marked.has(index) });
    card.classList.toggle("current", index === current);
  }
  announce("tokens");
}

/**
 * @param {number} index
 * @param {boolean} isMarking Whether to mark every token on the way.
 */
function moveTo(index, isMarking) {
  if (isMarking) {
    for (let n = Math.min(index, current); n <= Math.max(index, current); n++) marked.add(n);
  }
  current = index;
  cards()[index].scrollIntoView({ block: "nearest" });
  if (index >= gallery.children.length - 1) showMore();
  drawMarks();
  return play(placeOf(tokens[index]));
}

/**
 * @param {Point} direction
 * @param {boolean} isMarking
 */
export function moveInGallery(direction, isMarking) {
  if (!tokens.length) return;
  /** @type {Point[]} */
  const corners = cards().map((card) => [card.offsetLeft, card.offsetTop]);
  const inLine = Math.min(Math.max(current + direction[0], 0), corners.length - 1);
  return moveTo(direction[0] ? inLine : nearestTowards(corners, current, direction), isMarking);
}

export function toggleMark(index = current) {
  if (tokens[index] && !marked.delete(index)) marked.add(index);
  drawMarks();
}

/** @returns {Token | undefined} */
export const currentInGallery = () => tokens[current];

/** @param {Event} event */
const cardUnder = ({ target }) =>
  cards().findIndex((card) => target instanceof Node && card.contains(target));

gallery.addEventListener("click", (event) => {
  const index = cardUnder(event);
  if (index < 0) return;
  const isTick = event.target instanceof Element && event.target.matches(".tick");
  if (isTick || event.ctrlKey || event.metaKey) toggleMark(index);
  moveTo(index, event.shiftKey);
});

gallery.addEventListener("dblclick", (event) => {
  if (cardUnder(event) >= 0) goTo(placeOf(tokens[cardUnder(event)]), "phones");
});

find("#more-tokens").addEventListener("click", showMore);

// The cards must not change places once the user has begun on them.
on(["status", "view"], () => {
  const isUntouched = !current && !marked.size && isOfCurrent(phone);
  if (awaitsSorting && isModelReady() && currentView === "tokens" && isUntouched) load(phone);
});

addView("tokens", {
  chosen: () => tokens.filter((_, index) => (marked.size ? marked.has(index) : index === current)),
  showEdit(recording, patches) {
    if (currentView === "tokens") marked.clear();
    update(
      tokens.map((each) => (each.recording === recording ? patchedToken(each, patches) : each)),
    );
  },
  focus: () => gallery.focus({ preventScroll: true }),
});
