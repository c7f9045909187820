// The banner that says what went wrong, and offers what can be done about it.

import { button, find } from "./dom.js";

/** @typedef {"saving" | "connection" | "file" | "request"} Kind */
/** @typedef {{ message: string, actions: Record<string, () => unknown> }} Notice */

/** @type {Kind[]} */
const MOST_URGENT_FIRST = ["saving", "connection", "file", "request"];
/** @type {Map<Kind, Notice>} */
const notices = new Map();

/**
 * @param {Kind} kind
 * @param {string} message
 * @param {Notice["actions"]} [actions]
 */
export function showNotice(kind, message, actions = {}) {
  if (notices.get(kind)?.message === message) return;
  notices.set(kind, { message, actions });
  draw();
}

/** @param {Kind} kind */
export function clearNotice(kind) {
  if (notices.delete(kind)) draw();
}

/**
 * Show a message until the user closes it.
 * @param {string} message
 */
export function tell(message) {
  showNotice("request", message, { Close: () => clearNotice("request") });
}

function draw() {
  const notice = MOST_URGENT_FIRST.map((kind) => notices.get(kind)).find(Boolean);
  find("#notice").hidden = !notice;
  if (!notice) return;
  find("#notice p").textContent = notice.message;
  const buttons = Object.entries(notice.actions).map(([text, action]) => button(action, {}, text));
  find("#notice span").replaceChildren(...buttons);
}
