// Help with typing a text: likely words for the one at the caret, and the language's letters.

import { get } from "./api.js";
import { button, element, find, set } from "./dom.js";
import { on, oneAtATime } from "./events.js";
import { couldMean } from "./lookalikes.js";
import { status } from "./status.js";
import { currentPlace } from "./transcription.js";
import { currentView } from "./views.js";

const TONE_MARKS = [..."\u0301\u0300\u0304\u0302\u030c"];
const WORD = /[^\s.,;?"“”«»()[\]…]+/g;

const field = find("#writing textarea", HTMLTextAreaElement);

/** @type {{ letters: string[], has_digits: boolean }} */
let spelling = { letters: [], has_digits: false };
let spellingRevision = -1;
/** @type {import("./types.js").Offer[]} */
let offers = [];
let offeredFor = "";
/** Where the word starts in which the user last typed. */
let typedAt = -1;

/** The word that the caret is in or just after, its place, and the word before it. */
function wordAtCaret() {
  const caret = field.selectionStart;
  const words = [...field.value.matchAll(WORD)].filter(({ index }) => index <= caret);
  const last = words.at(-1);
  const found = last && caret <= last.index + last[0].length ? words.pop() : undefined;
  return {
    word: found?.[0] ?? "",
    at: found?.index ?? caret,
    previous: words.at(-1)?.[0] ?? "",
    previousAt: words.at(-1)?.index ?? 0,
  };
}

/** What the offers depend on. */
function question() {
  const { word, previous } = wordAtCaret();
  return { word: word.normalize(), previous: previous.normalize(), ...currentPlace() };
}

const areOffersCurrent = () => offeredFor === JSON.stringify(question());

const offer = oneAtATime(async () => {
  if (currentView !== "transcription" || areOffersCurrent()) return;
  const asked = question();
  find("#offers").ariaBusy = "true";
  offers = asked.word ? await get("words", asked) : [];
  offeredFor = JSON.stringify(asked);
  const buttons = offers.map(({ text, replaces_previous, is_new }, rank) =>
    button(
      () => chooseOffer(rank),
      is_new ? { class: "new", title: "No transcript or text has this word yet" } : {},
      element("kbd", {}, String(rank + 1)),
      replaces_previous ? `←${text}` : text,
    ),
  );
  set(find("#offers"), { "aria-busy": false }).replaceChildren(...buttons);
});

/**
 * Replace part of the text as typing would, so that the field's own Undo knows of it.
 * @param {number} from
 * @param {number} to
 * @param {string} text
 */
function write(from, to, text) {
  field.focus({ preventScroll: true });
  field.setSelectionRange(from, to);
  document.execCommand("insertText", false, text);
}

/** A digit on its own is a number, and in some spellings it is a tone. */
export const digitsChoose = () => !spelling.has_digits && /\D/.test(wordAtCaret().word);

/** @param {number} rank From 0. */
export async function chooseOffer(rank) {
  const asked = JSON.stringify(question());
  await offer();
  // If the user has gone on meanwhile, the offer would replace another word.
  if (asked !== offeredFor || !areOffersCurrent() || !offers[rank]) return;
  const [{ word, at, previousAt }, { text, replaces_previous }] = [wordAtCaret(), offers[rank]];
  const wasTyped = typedAt === at;
  write(replaces_previous ? previousAt : at, at + word.length, text);
  typedAt = -1;
  // Someone who is mending a draft goes on to its next word. Someone who is typing stays.
  const [next] = field.value.slice(field.selectionStart).matchAll(WORD);
  if (wasTyped || !next) return;
  const caret = field.selectionStart + next.index + next[0].length;
  field.setSelectionRange(caret, caret);
  offer();
}

/** Turn the letter before the caret into its next form in this language: e, é, ɛ, ɛ́, and e again. */
export function cycleLetter() {
  const caret = field.selectionStart;
  const [letter] = field.value.slice(0, caret).match(/\p{Letter}\p{Mark}*$/u) ?? [];
  if (!letter) return;
  const small = letter.normalize().toLowerCase();
  const key =
    [..."aeiouybcdfghjklmnpqrstvwxz"].find((plain) => couldMean(small, plain)) ??
    small.normalize("NFD")[0];
  const forms = [...new Set([key, ...spelling.letters.filter((each) => couldMean(each, key))])];
  const next = forms[(forms.indexOf(small) + 1) % forms.length];
  write(caret - letter.length, caret, small === letter.normalize() ? next : next.toUpperCase());
}

async function loadLetters() {
  if (currentView !== "transcription" || spellingRevision === status.latest_correction) return;
  spellingRevision = status.latest_correction;
  spelling = await get("letters");
  const letters = [
    ...spelling.letters.filter((letter) => letter > "z" || letter.length > 1),
    ...TONE_MARKS,
  ];
  const buttons = letters.map((letter) =>
    button(
      () => write(field.selectionStart, field.selectionEnd, letter),
      {},
      TONE_MARKS.includes(letter) ? `◌${letter}` : letter,
    ),
  );
  find("#letters").replaceChildren(...buttons);
}

for (const type of ["keyup", "click"]) field.addEventListener(type, offer);
field.addEventListener("input", () => {
  typedAt = wordAtCaret().at;
});
field.addEventListener("keydown", ({ key }) => {
  if (key === "Enter" || key.startsWith("Arrow")) typedAt = -1;
});
on(["text"], offer);
on(["view", "status"], loadLetters);
