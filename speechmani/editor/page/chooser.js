// Choosing a label: from the model's guesses, from the inventory, or by typing.

import { get } from "./api.js";
import { button, element, find } from "./dom.js";
import { relabel } from "./editing.js";
import { on } from "./events.js";
import { couldMean, variants } from "./lookalikes.js";
import { status } from "./status.js";
import { chosenTokens, focusView } from "./views.js";
import { counted, milliseconds, percent, phoneName, standing, times } from "./wording.js";

const WAIT_BEFORE_GUESSING_MS = 60;

const typed = find("#typed", HTMLInputElement);

/** @type {{ label: string, probability: number }[]} */
let guesses = [];
/** The token that the guesses are for. They stay as they are while it stays chosen. */
let guessedFor = "";
let guessing = 0;
let highlighted = 0;
let drawnInventory = "";

export function startTyping() {
  if (chosenTokens().length) typed.focus();
}

/** @param {number} rank From 0. */
export function chooseGuess(rank) {
  if (guesses[rank]) choose(guesses[rank].label);
}

/** @param {string} label */
function choose(label) {
  relabel(label);
  stopTyping();
}

function stopTyping() {
  typed.value = "";
  drawInventory();
  focusView();
}

/** The labels on offer: all the phones or, once something is typed, what that could mean. */
function offers() {
  const text = typed.value.trim().normalize();
  if (!text) return status.phones;
  const known = status.phones.filter((label) => couldMean(label, text));
  const exact = known.filter((label) => label === text);
  return [...new Set([...exact, ...known, text, ...variants(text)])];
}

function drawInventory() {
  const labels = offers();
  const current = typed.value || highlighted ? labels[highlighted] : null;
  // Buttons that are replaced between a press and its release would lose the click.
  const content = JSON.stringify([labels, current]);
  if (content === drawnInventory) return;
  drawnInventory = content;
  const buttons = labels.map((label) => {
    const isKnown = status.phones.includes(label);
    const attributes = { class: isKnown ? "" : "new", "aria-current": label === current };
    const remark = isKnown ? [] : [element("small", {}, "new")];
    return button(() => choose(label), attributes, phoneName(label), ...remark);
  });
  find("#inventory").replaceChildren(...buttons);
}

function drawGuesses() {
  const buttons = guesses.map(({ label, probability }, rank) =>
    button(
      () => choose(label),
      { "--share": probability },
      element("kbd", {}, String(rank + 1)),
      phoneName(label),
      element("small", {}, percent(probability)),
    ),
  );
  find("#guesses").replaceChildren(...buttons);
}

function describeChosen() {
  const tokens = chosenTokens();
  typed.disabled = !tokens.length;
  if (tokens.length !== 1) {
    const words = tokens.length ? `${counted(tokens.length, "token")} selected` : "Select a token.";
    return find("#chosen").replaceChildren(element("b"), words);
  }
  const [{ interval }] = tokens;
  find("#chosen").replaceChildren(
    element("b", {}, element("bdi", {}, phoneName(interval.label))),
    `${times(interval)} · ${milliseconds(interval)} · ${standing(interval)}`,
  );
}

function guessForChosen() {
  const [token, another] = chosenTokens();
  const place = token &&
    !another && {
      recording: token.recording,
      start: token.interval.start,
      end: token.interval.end,
    };
  const key = JSON.stringify([place, status.fits > 0]);
  if (key === guessedFor) return;
  guessedFor = key;
  guesses = [];
  drawGuesses();
  clearTimeout(guessing);
  if (!place) return;
  guessing = setTimeout(async () => {
    const found = await get("guesses", place);
    if (key !== guessedFor) return;
    guesses = found;
    drawGuesses();
  }, WAIT_BEFORE_GUESSING_MS);
}

typed.addEventListener("input", () => {
  highlighted = 0;
  drawInventory();
});

typed.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  const labels = offers();
  const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
  if (step) {
    highlighted = (highlighted + step + labels.length) % labels.length;
    drawInventory();
  } else if (event.key === "Tab" && typed.value) {
    typed.value = labels[highlighted];
    typed.dispatchEvent(new Event("input"));
  } else if (event.key === "Enter" && (typed.value.trim() || highlighted)) {
    choose(labels[highlighted]);
  } else if (event.key === "Enter" || event.key === "Escape") {
    stopTyping();
  } else {
    return;
  }
  event.preventDefault();
  event.stopPropagation();
});

typed.addEventListener("blur", () => {
  highlighted = 0;
  typed.value = "";
  drawInventory();
});

on(["selection", "intervals", "tokens", "view"], describeChosen);
on(["selection", "intervals", "tokens", "view", "status"], guessForChosen);
on(["status"], drawInventory);
