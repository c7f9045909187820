// Edits on their way to the disk, sent one at a time and in order.
//
// Each also lies in the browser's storage until the server has saved it, so that it outlives the
// tab. The server recognises an edit that it gets twice.

import { CONFLICT, FORBIDDEN, NO_ANSWER, post, RequestError } from "./api.js";
import { announce } from "./events.js";
import { clearNotice, showNotice } from "./notice.js";

/** @import { Edit, Patch } from "./types.js" */

const RETRY_MS = 2000;

export const outbox = {
  /** @type {Edit[]} */
  edits: [],
  /** The server's revision after the last edit that it saved. Anything older lacks that edit. */
  savedRevision: 0,
  hasFailed: false,
};

let storagePrefix = "";
let isSending = false;
let made = 0;
let retry = 0;

/**
 * Take up the edits that an earlier page left unsaved.
 * @param {string} folderKey Tells this results folder from others that were served at this address.
 */
export function openOutbox(folderKey) {
  storagePrefix = `speechmani/${folderKey}/`;
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(storagePrefix));
  outbox.edits = keys.sort().map((key) => JSON.parse(localStorage[key]));
  addEventListener("beforeunload", (event) => outbox.edits.length && event.preventDefault());
  sendAll();
}

/**
 * @param {string} recording
 * @param {Patch[]} patches
 */
export function submit(recording, patches) {
  const id = `${Date.now()}-${String(made++).padStart(6, "0")}-${crypto.randomUUID()}`;
  const edit = { id, recording, patches };
  outbox.edits.push(edit);
  sendAll();
  localStorage.setItem(storagePrefix + id, JSON.stringify(edit));
}

async function sendAll() {
  announce("outbox");
  if (isSending) return;
  isSending = true;
  clearTimeout(retry);
  try {
    while (outbox.edits.length) {
      outbox.savedRevision = (await post("edits", outbox.edits[0])).revision;
      dropFirst();
    }
  } catch (error) {
    outbox.hasFailed = true;
    explain(error instanceof RequestError ? error : new RequestError(NO_ANSWER, String(error)));
  }
  isSending = false;
  announce("outbox");
}

function dropFirst() {
  localStorage.removeItem(storagePrefix + outbox.edits.shift()?.id);
  outbox.hasFailed = false;
  clearNotice("saving");
  announce("outbox");
}

function giveUp() {
  if (isSending) return;
  dropFirst();
  sendAll();
}

function overwrite() {
  if (isSending) return;
  outbox.edits[0].overwrite = true;
  sendAll();
}

/** @param {RequestError} error */
function explain({ status, message }) {
  if (status === CONFLICT) {
    showNotice("saving", message, { "Keep theirs": giveUp, "Use mine": overwrite });
  } else if (status === FORBIDDEN) {
    const advice = "Open the address that it printed, and your unsaved edits are saved there.";
    showNotice("saving", `speechmani has been started again. ${advice}`);
  } else {
    const actions = { "Try now": sendAll, "Discard the edit": giveUp };
    showNotice("saving", `${message} Your edit is kept, and will be tried again.`, actions);
    retry = setTimeout(sendAll, RETRY_MS);
  }
}
