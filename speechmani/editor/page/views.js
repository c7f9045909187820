// The views, of which one is shown, and the tokens that are chosen in it.

import { find, set } from "./dom.js";
import { announce } from "./events.js";

/** @import { Patch, Token } from "./types.js" */

/** @typedef {"recording" | "transcription" | "tokens" | "charts"} ViewName */

/**
 * @typedef {object} View
 * @property {() => Token[]} chosen The tokens that a relabelling would change.
 * @property {(recording: string, patches: Patch[]) => void} showEdit
 * @property {() => void} focus
 */

/** @type {Map<ViewName, View>} */
const views = new Map();

/** @type {ViewName} */
export let currentView = "recording";

/**
 * @param {ViewName} name
 * @param {View} view
 */
export function addView(name, view) {
  views.set(name, view);
}

/** @param {ViewName} shown */
export function showView(shown) {
  currentView = shown;
  document.body.className = `showing-${shown}`;
  for (const name of views.keys()) {
    set(find(`[data-view=${name}]`), { "aria-current": name === shown });
  }
  focusView();
  announce("view");
}

export const focusView = () => views.get(currentView)?.focus();

export const chosenTokens = () => views.get(currentView)?.chosen() ?? [];

/** @type {View["showEdit"]} */
export function showEditEverywhere(recording, patches) {
  for (const view of views.values()) view.showEdit(recording, patches);
}
