// Joining the keyboard, the buttons and the list of keys to the commands.

import { startTyping } from "./chooser.js";
import { COMMAND_GROUPS, COMMANDS } from "./commands.js";
import { element, find } from "./dom.js";
import { areChosenChecked } from "./editing.js";
import { drawOn } from "./events.js";
import { currentView, focusView } from "./views.js";

/** @type {Record<string, string>} */
const KEY_NAMES = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };
/** On a button, these keys do what they do on any page. */
const BUTTON_KEYS = ["Tab", "Shift+Tab", "Space", "Enter"];

/**
 * A key as the commands name it, such as "Ctrl+Z".
 * @param {KeyboardEvent} event
 */
function keyName({ key, code, ctrlKey, metaKey, altKey, shiftKey }) {
  const hasCtrl = ctrlKey || metaKey;
  // On a Greek or Cyrillic keyboard, Ctrl+Z is the key in Z's place.
  const isForeign = hasCtrl && /^\p{Letter}$/u.test(key) && key > "z";
  // On a Mac, Option turns a digit or N into another sign. A French keyboard's digits need Shift.
  const isByPlace = isForeign || (hasCtrl !== altKey && /^(Digit\d|KeyN)$/.test(code));
  const latin = isByPlace ? code.replace(/^(Key|Digit)/, "") : key;
  const name = KEY_NAMES[key] ?? (latin.length === 1 ? latin.toUpperCase() : latin);
  const hasShift = shiftKey && !/^\d$/.test(key);
  return [hasCtrl && "Ctrl", altKey && "Alt", hasShift && "Shift", name].filter(Boolean).join("+");
}

/** @param {KeyboardEvent} event */
function writesText(event) {
  if (event.key === "Dead" || event.key === "Process") return true;
  const isShortcut = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  return [...event.key].length === 1 && event.key !== " " && !isShortcut;
}

addEventListener("keydown", (event) => {
  const target = /** @type {Element} */ (event.target);
  if (event.isComposing || target.closest("input:not([type=checkbox]), select, dialog")) return;
  const key = keyName(event);
  if (target.closest("button, input")) {
    if (BUTTON_KEYS.includes(key)) return;
    if (key === "Escape") return focusView();
  }
  const command = Object.values(COMMANDS).find(
    ({ keys, views }) => keys.includes(key) && (views?.includes(currentView) ?? true),
  );
  const isPossible = command?.isPossible?.() ?? true;
  if (target.closest("textarea") && !(command && isPossible)) return;
  if (!command) return writesText(event) && startTyping();
  event.preventDefault();
  if (isPossible && (command.repeats || !event.repeat)) command.run(command.keys.indexOf(key));
});

// A click on a button leaves the keyboard where it was, so that Space and Tab keep their meaning.
addEventListener("mousedown", (event) => {
  const pressed = /** @type {Element} */ (event.target).closest("button");
  if (pressed && !pressed.closest("dialog")) event.preventDefault();
});
for (const choices of document.querySelectorAll(".layers"))
  choices.addEventListener("change", focusView);

const buttons = [...document.querySelectorAll("button")].flatMap((button) =>
  button.dataset.command ? [{ button, command: COMMANDS[button.dataset.command] }] : [],
);
for (const { button, command } of buttons) {
  button.title = `${command.words} (${command.keys[0]})`;
  button.addEventListener("click", () => command.run(0));
}

drawOn(["selection", "intervals", "tokens", "view", "stretch", "outbox", "window"], () => {
  for (const { button, command } of buttons) button.disabled = !(command.isPossible?.() ?? true);
  const words = areChosenChecked() ? "Unmark" : "Mark as checked";
  find("[data-command=toggleChecked]").textContent = words;
});

/** @param {string[]} keys */
const briefly = (keys) => (keys.length > 4 ? [`${keys[0]} to ${keys.length}`] : keys);

for (const [heading, commands] of Object.entries(COMMAND_GROUPS)) {
  const rows = Object.values(commands).map(({ words, keys }) =>
    element(
      "p",
      {},
      words,
      element("span", {}, ...briefly(keys).map((key) => element("kbd", {}, key))),
    ),
  );
  find("#help > div").append(element("section", {}, element("h3", {}, heading), ...rows));
}
