// All the tokens of one phone side by side, the least typical first.
//
// The tokens keep their places when they are relabelled, until the phone is chosen again.

import { get } from "./api.js";
import { nearestTowards } from "./directions.js";
import { button, element, find, set } from "./dom.js";
import { announce } from "./events.js";
import { patchedToken } from "./intervals.js";
import { play } from "./player.js";
import { goTo } from "./recordings.js";
import { placeOf, thumbnail } from "./thumbnail.js";
import { addView, showView } from "./views.js";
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
let requests = 0;

const cards = () => /** @type {HTMLElement[]} */ ([...gallery.children]);

/** @param {string} [wanted] By default, or if it has no token, the commonest phone is shown. */
export async function showTokens(wanted) {
  const request = ++requests;
  tokens = [];
  marked.clear();
  current = 0;
  gallery.replaceChildren();
  find("#token-count").textContent = "Comparing the tokens…";
  showView("tokens");
  /** @type {{ phone: string, counts: [string, number][], tokens: Token[] }} */
  const found = await get("tokens", wanted ? { phone: wanted } : {});
  if (request !== requests) return;
  tokens = found.tokens;
  const chips = found.counts.map(([label, count]) =>
    button(
      () => showTokens(label),
      { "aria-current": label === found.phone },
      phoneName(label),
      element("small", {}, String(count)),
    ),
  );
  find("#token-phones").replaceChildren(...chips);
  find("#token-count").textContent = tokens.length
    ? `${counted(tokens.length, "token")}, the least typical first. Click tokens to hear and mark them, then give them a label. A double click shows one in its recording.`
    : "There is no token yet.";
  showMore();
}

function showMore() {
  const shown = gallery.children.length;
  gallery.append(...tokens.slice(shown, shown + PAGE).map(thumbnail));
  find("#more-tokens").hidden = gallery.children.length === tokens.length;
  drawMarks();
}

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
  if (!event.shiftKey) toggleMark(index);
  moveTo(index, event.shiftKey);
});

gallery.addEventListener("dblclick", (event) => {
  if (cardUnder(event) >= 0) goTo(placeOf(tokens[cardUnder(event)]));
});

find("#more-tokens").addEventListener("click", showMore);

addView("tokens", {
  chosen: () => tokens.filter((_, index) => (marked.size ? marked.has(index) : index === current)),
  showEdit(recording, patches) {
    for (const [index, token] of tokens.entries()) {
      const patched = token.recording === recording ? patchedToken(token, patches) : token;
      if (patched === token) continue;
      tokens[index] = patched;
      gallery.children[index]?.replaceWith(thumbnail(patched));
    }
    marked.clear();
    drawMarks();
  },
  focus: () => gallery.focus({ preventScroll: true }),
});
