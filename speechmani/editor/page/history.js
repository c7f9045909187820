// Making an edit, and undoing it. To undo is to make the opposite edit.

import { annotation } from "./annotation.js";
import { extent, sameIntervals } from "./intervals.js";
import { submit } from "./outbox.js";
import { goTo } from "./recordings.js";
import { select } from "./selection.js";
import { bringIntoView } from "./viewport.js";
import { currentView, showEditEverywhere } from "./views.js";

/** @import { Patch } from "./types.js" */

/** @typedef {(Patch & { recording: string })[]} Step What one key or click did. */

/** @type {Step[]} */
const done = [];
/** @type {Step[]} */
const undone = [];

export const canUndo = () => done.length > 0;
export const canRedo = () => undone.length > 0;

/** @param {Step} step */
export function perform(step) {
  const changes = step.filter(({ before, after }) => !sameIntervals(before, after));
  if (!changes.length) return;
  done.push(changes);
  undone.length = 0;
  apply(changes);
}

export const undo = () => reverseLast(done, undone);
export const redo = () => reverseLast(undone, done);

/**
 * Patches that were never saved cannot be undone.
 * @param {Patch[]} patches
 */
export function forgetStep(patches) {
  for (const steps of [done, undone]) {
    const rest = steps.map((step) => step.filter((patch) => !patches.includes(patch)));
    steps.splice(0, steps.length, ...rest.filter((step) => step.length));
  }
}

/**
 * @param {Step[]} from
 * @param {Step[]} to
 */
async function reverseLast(from, to) {
  const step = from.pop()?.map((patch) => ({ ...patch, before: patch.after, after: patch.before }));
  if (!step) return;
  to.push(step);
  apply(step);
  if (currentView !== "recording") return;
  const [{ recording, speaker, level, after }] = step;
  if (recording !== annotation.recording)
    return goTo({ recording, speaker, ...extent(after) }, level);
  bringIntoView(extent(after));
  select(extent(after), { speaker, level });
}

/** @param {Step} step */
function apply(step) {
  for (const name of new Set(step.map(({ recording }) => recording))) {
    const patches = step.filter(({ recording }) => recording === name);
    showEditEverywhere(name, patches);
    submit(name, patches);
  }
}
