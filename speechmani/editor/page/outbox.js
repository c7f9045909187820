// Edits on their way to the disk. All that wait are sent together, so that each file is written once.
//
// Each also lies in the browser's storage until the server has saved it, so that it outlives the
// tab and the server. The server recognises an edit that it gets twice.

import { pause, post, RequestError } from "./api.js";
import { announce, oneAtATime } from "./events.js";

/** @import { Edit, Patch, Refusal } from "./types.js" */

const RETRY_MS = 2000;
/** Keys that follow each other faster than this are saved together. */
const BURST_MS = 150;
const LONGEST_BURST_MS = 2000;
const LARGEST_BATCH = 10_000_000;

export const outbox = {
  /** @type {Edit[]} */
  edits: [],
  /** @type {Set<string>} The ids of those for which the browser's storage had no room. */
  unstored: new Set(),
  /** The server's revision after the last edit that it saved. Anything older lacks that edit. */
  savedRevision: 0,
  /** @type {Refusal[]} */
  refusals: [],
  /** @type {RequestError | null} Why the server was not reached. */
  failure: null,
};

let storagePrefix = "";
let made = 0;
let retry = 0;

/** @param {string} name */
export const unsavedPatches = (name) =>
  outbox.edits.filter(({ recording }) => recording === name).flatMap(({ patches }) => patches);

/**
 * Take up the edits that an earlier page left unsaved.
 * @param {string} folderKey Tells this results folder from others that were served at this port.
 */
export function openOutbox(folderKey) {
  storagePrefix = `speechmani/${folderKey}/`;
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(storagePrefix));
  outbox.edits = keys.sort().map((key) => JSON.parse(localStorage[key]));
  addEventListener("beforeunload", (event) => outbox.edits.length && event.preventDefault());
  // A tab that was opened after a restart saves the edits of this one.
  addEventListener("storage", ({ key, newValue }) => {
    if (newValue !== null || !outbox.failure) return;
    outbox.edits = outbox.edits.filter(({ id }) => storagePrefix + id !== key);
    announce("outbox");
  });
  announce("outbox");
  send();
}

/**
 * @param {string} recording
 * @param {Patch[]} patches
 */
export function submit(recording, patches) {
  const id = `${Date.now()}-${String(made++).padStart(6, "0")}-${crypto.randomUUID()}`;
  const edit = { id, recording, patches };
  outbox.edits.push(edit);
  announce("outbox");
  send();
  try {
    localStorage.setItem(storagePrefix + id, JSON.stringify(edit));
  } catch {
    // Renaming an hour's speaker can fill the storage. The edit is then only in this tab.
    outbox.unstored.add(id);
  }
}

/** The first edits, as many as make a request of a modest size. */
function nextBatch() {
  let size = 0;
  return outbox.edits.filter((edit, index) => {
    size += JSON.stringify(edit).length;
    return !index || size < LARGEST_BATCH;
  });
}

/** Ends when the server has answered. */
export const send = oneAtATime(async () => {
  clearTimeout(retry);
  if (!outbox.edits.length) return;
  await endOfBurst();
  try {
    const { revision, saved, refusals } = await post("edits", nextBatch());
    Object.assign(outbox, { savedRevision: revision, refusals, failure: null });
    forget(saved);
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    outbox.failure = error;
  }
  if (outbox.edits.length) retry = setTimeout(send, RETRY_MS);
  announce("outbox");
});

async function endOfBurst() {
  for (let waited = 0, seen = -1; seen < made && waited < LONGEST_BURST_MS; waited += BURST_MS) {
    seen = made;
    await pause(BURST_MS);
  }
}

/** @param {string[]} ids */
function forget(ids) {
  for (const id of ids) localStorage.removeItem(storagePrefix + id);
  outbox.edits = outbox.edits.filter(({ id }) => !ids.includes(id));
  outbox.refusals = outbox.refusals.filter((refusal) =>
    outbox.edits.some(({ id }) => id === refusal.id),
  );
}

/** @param {Edit} edit */
export function discard(edit) {
  forget([edit.id]);
  announce("outbox");
  announce("outdated");
  send();
}

/** @param {Edit} edit */
export function overwrite(edit) {
  edit.overwrite = true;
  send();
}
