// Everything that a key or a button does. The keys are Praat's or ELAN's wherever those have one.
//
// Browsers keep Ctrl+N, T, W, Q, Tab, PageUp and PageDown for themselves, and a Mac also keeps ⌘ with
// Space, H and M, so no command depends on those.

import { currentInCharts, moveInCharts, showCharts } from "./charts.js";
import { chooseGuess, startTyping } from "./chooser.js";
import { chooseOffer, cycleLetter, digitsChoose } from "./completion.js";
import { find } from "./dom.js";
import {
  canToggleChecked,
  merge,
  nudgeBoundary,
  relabel,
  split,
  toggleChecked,
} from "./editing.js";
import { currentInGallery, moveInGallery, showTokens, toggleMark } from "./gallery.js";
import { canRedo, canUndo, redo, undo } from "./history.js";
import { duration, middle, placeOf } from "./intervals.js";
import { play, stop } from "./player.js";
import { goTo, openNeighbour } from "./recordings.js";
import { acceptAndNext, isReviewing, playStretch, skip } from "./review.js";
import { search, startSearching } from "./search.js";
import {
  extendSelection,
  moveCursor,
  selection,
  selectNeighbour,
  selectOtherTier,
} from "./selection.js";
import { canRename, startRenaming } from "./speakers.js";
import { playSelection, playSpan } from "./timeline.js";
import {
  changeSpeed,
  isTextChanged,
  moveInList,
  playUtterance,
  saveAndNext,
  showTranscription,
  toggleLoop,
} from "./transcription.js";
import { centreOn, scrollBy, viewport, zoomAround, zoomBack, zoomTo } from "./viewport.js";
import { chosenTokens, currentView, showView } from "./views.js";

/** @import { Point } from "./directions.js" */
/** @import { ViewName } from "./views.js" */

/**
 * @typedef {object} Command
 * @property {string} words What the list of keys says.
 * @property {string[]} keys
 * @property {(key: number) => unknown} run Is told which of the keys was pressed, from 0.
 * @property {ViewName[]} [views] Where the keys work, if not everywhere.
 * @property {() => boolean} [isPossible]
 * @property {boolean} [repeats] Whether a key that is held down runs it again and again.
 */

const STEP_S = 0.005;
/** @type {Point[]} */
const DIRECTIONS = [
  [-1, 0],
  [1, 0],
  [0, -1],
  [0, 1],
];
const DIGITS = [..."123456789"];
/** @type {ViewName[]} */
const WITH_TOKENS = ["recording", "tokens", "charts"];
const ARROWS = ["←", "→", "↑", "↓"];

/** Of a pair of keys, the first goes earlier and the second later. */
const side = (/** @type {number} */ key) => (key % 2 ? 1 : -1);
const currentToken = () => (currentView === "tokens" ? currentInGallery() : currentInCharts());

/** @param {number} factor */
function zoom(factor) {
  const time = middle(selection);
  zoomAround(factor, time > viewport.start && time < viewport.end ? time : middle(viewport));
}

/** @type {(views: ViewName[], commands: Record<string, Command>) => Record<string, Command>} */
const within = (views, commands) =>
  Object.fromEntries(Object.entries(commands).map(([name, each]) => [name, { views, ...each }]));

/** @type {Record<string, Record<string, Command>>} */
// biome-ignore format: a table reads best with one command to a line
export const COMMAND_GROUPS = {
  Checking: {
    acceptAndNext: { words: "Accept the stretch and go to the next", keys: ["Space"], views: ["recording"], run: acceptAndNext },
    skip: { words: "Skip the stretch", keys: ["Shift+Space"], views: ["recording"], run: skip, isPossible: isReviewing },
    toggleChecked: { words: "Mark as checked, or unmark", keys: ["Ctrl+Enter"], views: WITH_TOKENS, run: toggleChecked, isPossible: canToggleChecked },
    undo: { words: "Undo", keys: ["Ctrl+Z"], run: undo, isPossible: () => canUndo() && !isTextChanged() },
    redo: { words: "Redo", keys: ["Ctrl+Y", "Ctrl+Shift+Z"], run: redo, isPossible: () => canRedo() && !isTextChanged() },
  },
  Labels: within(WITH_TOKENS, {
    guess: { words: "Take a guess, or give the turn to that speaker", keys: DIGITS, run: chooseGuess },
    type: { words: "Change a word or text, or type a label that starts with a digit", keys: ["F2"], run: () => startTyping(true) },
    pause: { words: "Make it a pause", keys: ["Delete", "Backspace"], run: () => relabel("") },
    rename: { words: "Rename the speaker, or merge two", keys: ["Shift+F2"], views: ["recording"], run: startRenaming, isPossible: canRename },
  }),
  Transcribing: within(["transcription"], {
    saveAndNext: { words: "Save, go on and play the next", keys: ["Enter"], run: saveAndNext },
    moveInList: { words: "Previous or next utterance, without confirming", keys: ["↑", "↓"], run: (key) => moveInList(side(key)), repeats: true },
    playUtterance: { words: "Play the utterance, or stop", keys: ["Tab"], run: () => stop() || playUtterance() },
    loop: { words: "Loop, or play once", keys: ["Ctrl+L"], run: toggleLoop },
    speed: { words: "Faster or slower", keys: ["Alt+↑", "Alt+↓"], run: (key) => changeSpeed(-side(key)) },
    offer: { words: "Take an offered word", keys: DIGITS, run: chooseOffer, isPossible: digitsChoose },
    offerWithAlt: { words: "The same, if the spelling has digits", keys: DIGITS.map((digit) => `Alt+${digit}`), run: chooseOffer },
    cycleLetter: { words: "Next tone or form of the letter before the caret", keys: ["F2", "Ctrl+D"], run: cycleLetter },
  }),
  Boundaries: within(["recording"], {
    split: { words: "Split at the cursor or the selection's ends", keys: ["Enter"], run: split },
    merge: { words: "Merge with the previous or next interval", keys: ["Alt+Backspace", "Alt+Delete"], run: (key) => merge(side(key)) },
    moveStart: { words: "Move the start by 5 ms", keys: ["Shift+↑", "Shift+↓"], run: (key) => nudgeBoundary(-1, side(key) * STEP_S), repeats: true },
    moveEnd: { words: "Move the end by 5 ms", keys: ["Ctrl+↑", "Ctrl+↓"], run: (key) => nudgeBoundary(1, side(key) * STEP_S), repeats: true },
  }),
  Listening: within(["recording"], {
    playSelection: { words: "Play the selection, or stop", keys: ["Tab"], run: playSelection },
    playWindow: { words: "Play the window", keys: ["Shift+Tab"], run: () => playSpan(viewport) },
    playStretch: { words: "Play the stretch again", keys: ["Ctrl+P"], run: playStretch, isPossible: isReviewing },
  }),
  Selecting: within(["recording"], {
    step: { words: "Previous or next interval", keys: ["←", "→", "Alt+←", "Alt+→"], run: (key) => selectNeighbour(side(key)), repeats: true },
    tier: { words: "The tier above or below", keys: ["Alt+↑", "Alt+↓"], run: (key) => selectOtherTier(side(key)), repeats: true },
    extend: { words: "Select one more interval", keys: ["Shift+←", "Shift+→"], run: (key) => extendSelection(side(key)), repeats: true },
    cursor: { words: "Move the cursor by 5 ms", keys: ["↑", "↓"], run: (key) => moveCursor(side(key) * STEP_S), repeats: true },
  }),
  "The window": within(["recording"], {
    zoomIn: { words: "Zoom in", keys: ["Ctrl+I"], run: () => zoom(0.5) },
    zoomOut: { words: "Zoom out", keys: ["Ctrl+O"], run: () => zoom(2) },
    zoomToSelection: { words: "Zoom to the selection", keys: ["Ctrl+E", "Alt+N"], run: () => zoomTo(selection), isPossible: () => duration(selection) > 0 },
    zoomBack: { words: "Zoom back", keys: ["Ctrl+B"], run: zoomBack },
    showAll: { words: "Show all, up to a minute", keys: ["Ctrl+A"], run: () => zoom(Infinity) },
    scroll: { words: "Scroll", keys: ["PageUp", "PageDown"], run: (key) => scrollBy(0.8 * side(key)), repeats: true },
    ends: { words: "Go to the start or the end", keys: ["Home", "End"], run: (key) => centreOn(key * viewport.recordingEnd) },
  }),
  Finding: {
    find: { words: "Go to a time, a word or a phone", keys: ["Ctrl+F"], run: startSearching },
    findAgain: { words: "Its previous or next token", keys: ["Shift+F3", "F3"], run: (key) => search(side(key)) },
    recordings: { words: "Previous or next recording", keys: ["Shift+PageUp", "Shift+PageDown"], run: (key) => openNeighbour(side(key)) },
  },
  "Tokens and charts": within(["tokens", "charts"], {
    move: { words: "Go to a token and play it", keys: ARROWS, run: (key) => currentView === "tokens" ? moveInGallery(DIRECTIONS[key], false) : moveInCharts(DIRECTIONS[key]), repeats: true },
    mark: { words: "Mark the token, or unmark it", keys: ["Space"], views: ["tokens"], run: () => toggleMark() },
    markMore: { words: "Mark tokens on the way", keys: ARROWS.map((arrow) => `Shift+${arrow}`), views: ["tokens"], run: (key) => moveInGallery(DIRECTIONS[key], true), repeats: true },
    playToken: { words: "Play the token", keys: ["Tab"], run: () => atCurrentToken(play) },
    openToken: { words: "Show the token in its recording", keys: ["Enter"], run: () => atCurrentToken((place) => goTo(place, "phones")), isPossible: () => Boolean(currentToken()) },
  }),
  Views: {
    showRecording: { words: "The recording", keys: ["Ctrl+1"], run: () => showView("recording") },
    showTranscription: { words: "The transcription", keys: ["Ctrl+2"], run: showTranscription },
    showTokens: { words: "All tokens of the selected phone", keys: ["Ctrl+3"], run: () => showTokens(chosenTokens().find(({ level }) => level === "phones")?.interval.label) },
    showCharts: { words: "The charts, then the other chart", keys: ["Ctrl+4"], run: showCharts },
    leave: { words: "Stop the sound, or go to the buttons", keys: ["Escape"], run: () => stop() || find("nav [aria-current=true]").focus() },
    help: { words: "This list", keys: ["F1"], run: () => find("#help", HTMLDialogElement).showModal() },
  },
};

/** @param {(place: import("./types.js").Place) => unknown} action */
function atCurrentToken(action) {
  const token = currentToken();
  return token && action(placeOf(token));
}

/** @type {Record<string, Command>} */
export const COMMANDS = Object.assign({}, ...Object.values(COMMAND_GROUPS));
