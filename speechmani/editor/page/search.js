// Going to a time, or to the next token of a word or phone.

import { annotation } from "./annotation.js";
import { get } from "./api.js";
import { find } from "./dom.js";
import { announce } from "./events.js";
import { placeOf } from "./intervals.js";
import { showPlace } from "./recordings.js";
import { select, selectedTier, selection } from "./selection.js";
import { centreOn } from "./viewport.js";
import { currentView, focusView, showView } from "./views.js";

/** @import { Token } from "./types.js" */

const field = find("#search input", HTMLInputElement);
const outcome = find("#search output");

export function startSearching() {
  field.focus();
  field.select();
}

/**
 * The seconds in "75.5", "1:15.5" or "0:01:15,5", or null for any other text.
 * @param {string} text
 */
function timeIn(text) {
  if (!/^(\d+:){0,2}\d+([.,]\d*)?$/.test(text)) return null;
  const parts = text.replace(",", ".").split(":");
  return parts.reduce((seconds, part) => 60 * seconds + Number(part), 0);
}

/** @param {-1 | 1} side */
export async function search(side) {
  const text = field.value.trim();
  if (!text) return startSearching();
  if (currentView !== "transcription") showView("recording");
  const time = timeIn(text);
  outcome.textContent = "";
  if (time === null) {
    const from = { recording: annotation.recording, speaker: selectedTier().speaker, ...selection };
    /** @type {{ token: Token, number: number, count: number } | null} */
    const found = await get("search", { text, ...from, ...(side < 0 && { backwards: 1 }) });
    outcome.textContent = found ? `${found.number} of ${found.count}` : "Not found";
    if (!found) return startSearching();
    await showPlace(placeOf(found.token), found.token.level);
  } else {
    centreOn(time);
    select({ start: time, end: time });
  }
  focusView();
  announce("moved");
}

field.addEventListener("input", () => outcome.replaceChildren());
field.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.key === "Enter") search(event.shiftKey ? -1 : 1);
  else if (event.key === "Escape") focusView();
  else return;
  event.preventDefault();
  event.stopPropagation();
});
