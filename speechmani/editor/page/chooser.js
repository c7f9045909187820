// Choosing a label: from the model's guesses, from the inventory, or by typing.
//
// A turn's label is its speaker, so on a tier of turns the guesses are the speakers.

import { get, pause } from "./api.js";
import { button, element, find } from "./dom.js";
import { relabel } from "./editing.js";
import { on } from "./events.js";
import { placeOf } from "./intervals.js";
import { couldMean, variants } from "./lookalikes.js";
import { giveTurns, knownSpeakers } from "./speakers.js";
import { isModelReady, status } from "./status.js";
import { chosenTokens, focusView } from "./views.js";
import { counted, milliseconds, percent, phoneName, sourceOf, times } from "./wording.js";

/** @import { Level, Offer, Token } from "./types.js" */
/** @typedef {{ label: string, probability?: number }} Guess */

const WAIT_BEFORE_GUESSING_MS = 60;
const DIGIT_KEYS = 9;
const MOST_WORDS = 6;
/** @type {Record<Level, string>} */
const PROMPTS = {
  turns: "Type a speaker",
  utterances: "Type the text",
  words: "Type a word",
  phones: "Type a label",
  vot: "Type a label",
};

const typed = find("#typed", HTMLInputElement);

/** @type {Promise<Guess[]>} */
let guesses = Promise.resolve([]);
/** The token that the guesses are for. They stay as they are while it stays chosen. */
let guessedFor = "";
let keysWaiting = 0;
let highlighted = 0;
let drawnInventory = "";

const chosenLevel = () => chosenTokens()[0]?.level ?? "phones";
const likelySpeakers = () => knownSpeakers().slice(0, DIGIT_KEYS);

/** @param {boolean} [keepsText] Whether to start from the present label. */
export function startTyping(keepsText) {
  const [token] = chosenTokens();
  if (!token) return;
  // A stray key must not replace a whole sentence.
  if (token.level === "utterances" || (keepsText && token.level === "words")) {
    typed.value = token.interval.label;
  }
  typed.focus({ preventScroll: true });
}

/**
 * A key that comes before the guesses do is not lost: it waits for them.
 * @param {number} rank From 0.
 */
export async function chooseGuess(rank) {
  const tokens = chosenTokens();
  keysWaiting++;
  const guess = (await guesses.finally(() => keysWaiting--))[rank];
  if (guess) label(tokens, guess.label);
}

/**
 * @param {Token[]} tokens
 * @param {string} text
 */
function label(tokens, text) {
  const [{ level, speaker }] = tokens;
  if (level !== "turns" || !text || text === speaker) return relabel(text, tokens);
  if (tokens.some(({ interval }) => interval.label)) return giveTurns(tokens, text);
  relabel(speaker, tokens);
}

/** @param {string} text */
function choose(text) {
  if (chosenTokens().length) label(chosenTokens(), text);
  stopTyping();
}

function stopTyping() {
  typed.value = "";
  drawInventory();
  focusView();
}

/** The labels on offer: all the phones or, once something is typed, what that could mean. */
function offers() {
  const [text, level] = [typed.value.trim().normalize(), chosenLevel()];
  if (level !== "phones" && !text) return [""];
  if (level === "words") return [text, ...variants(text)];
  if (level === "turns")
    return [...new Set([text, ...knownSpeakers().filter((each) => couldMean(each, text))])];
  if (level !== "phones") return [text];
  if (!text) return [...status.phones, ""];
  const known = status.phones.filter((each) => couldMean(each, text));
  const exact = known.filter((each) => each === text);
  return [...new Set([...exact, ...known, text, ...variants(text)])];
}

function drawInventory() {
  const [labels, level] = [offers(), chosenLevel()];
  const current = typed.value || highlighted ? labels[highlighted] : null;
  // Buttons that are replaced between a press and its release would lose the click.
  const content = JSON.stringify([labels, current, level]);
  if (content === drawnInventory) return;
  drawnInventory = content;
  const buttons = labels.map((text) => {
    const isNew = level === "phones" && text && !status.phones.includes(text);
    const attributes = { class: isNew ? "new" : "", "aria-current": text === current };
    const remark = isNew ? [element("small", {}, "new")] : [];
    const name = text || (level === "phones" ? phoneName(text) : "(remove)");
    return button(() => choose(text), attributes, name, ...remark);
  });
  find("#inventory").replaceChildren(...(level === "utterances" && typed.value ? [] : buttons));
}

/** @param {Guess[]} found */
function drawGuesses(found) {
  const buttons = found.map(({ label, probability }, rank) =>
    button(
      () => choose(label),
      { "--share": probability ?? 0 },
      element("kbd", {}, String(rank + 1)),
      phoneName(label),
      element("small", {}, probability === undefined ? "" : percent(probability)),
    ),
  );
  find("#guesses").replaceChildren(...buttons);
}

function describeChosen() {
  const tokens = chosenTokens();
  typed.disabled = !tokens.length;
  typed.placeholder = PROMPTS[chosenLevel()];
  find("#chooser").dataset.level = chosenLevel();
  drawInventory();
  if (tokens.length !== 1) {
    const words = tokens.length ? `${counted(tokens.length, "token")} selected` : "Select a token.";
    return find("#chosen").replaceChildren(element("b"), words);
  }
  const [{ interval, level }] = tokens;
  const name = level === "phones" ? phoneName(interval.label) : interval.label || "(empty)";
  find("#chosen").replaceChildren(
    element("b", {}, element("bdi", {}, name)),
    element("span", {}, `${times(interval)} · ${milliseconds(interval)} · ${sourceOf(interval)}`),
  );
}

/**
 * @param {Token[]} tokens
 * @param {() => boolean} isWanted
 * @returns {Promise<Guess[]>}
 */
async function guessesFor([token, another], isWanted) {
  if (token?.level === "turns") return likelySpeakers().map((label) => ({ label }));
  if (token?.level === "vot") return [{ label: "vot" }];
  if (!token || another || token.level === "utterances") return [];
  await pause(WAIT_BEFORE_GUESSING_MS);
  if (!isWanted()) return [];
  if (token.level === "phones") return get("guesses", placeOf(token));
  /** @type {Offer[]} */
  const words = await get("words", { word: token.interval.label, ...placeOf(token) });
  const labels = words.map(({ text }) => text).filter((text) => !text.includes(" "));
  return labels.slice(0, MOST_WORDS).map((label) => ({ label }));
}

async function guessForChosen() {
  const tokens = chosenTokens();
  const places = tokens.slice(0, 2).map((token) => [token.level, placeOf(token)]);
  const key = JSON.stringify([places, isModelReady(), likelySpeakers()]);
  if (key === guessedFor) return;
  guessedFor = key;
  drawGuesses([]);
  guesses = guessesFor(tokens, () => key === guessedFor || keysWaiting > 0);
  const found = await guesses;
  if (key === guessedFor) drawGuesses(found);
}

typed.addEventListener("input", () => {
  highlighted = 0;
  drawInventory();
});

typed.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  const [labels, isText] = [offers(), ["utterances", "turns"].includes(chosenLevel())];
  const sideways = chosenLevel() === "phones" ? 1 : 0; // In a word, those keys move the caret.
  const step = { ArrowDown: 1, ArrowUp: -1, ArrowRight: sideways, ArrowLeft: -sideways }[event.key];
  // No phone or word holds a space, so there the space bar ends the label.
  const isEnd = event.key === "Enter" || (event.key === " " && !isText);
  if (step) {
    highlighted = (highlighted + step + labels.length) % labels.length;
    drawInventory();
  } else if (event.key === "Tab" && typed.value) {
    typed.value = labels[highlighted];
    typed.dispatchEvent(new Event("input"));
  } else if (isEnd && (typed.value.trim() || highlighted)) {
    choose(labels[highlighted]);
  } else if (isEnd || event.key === "Escape") {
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

on(["selection", "intervals", "tokens", "view", "window"], describeChosen);
on(["selection", "intervals", "tokens", "view", "window", "status"], guessForChosen);
on(["status"], drawInventory);
