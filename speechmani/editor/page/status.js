// Asking the server what has changed, and bringing the page up to date.

import { FORBIDDEN, get, pause, RequestError } from "./api.js";
import { announce, on } from "./events.js";
import { clearNotice, showNotice } from "./notice.js";
import { outbox } from "./outbox.js";
import { loadRecordings } from "./recordings.js";
import { reloadSheet, sheet } from "./sheet.js";
import { viewport } from "./viewport.js";

const BETWEEN_REQUESTS_MS = 60;
const RETRY_MS = 1500;

/** @type {import("./types.js").Status} */
export let status = {
  revision: -1,
  recording_revision: 0,
  checking_revision: 0,
  fits: 0,
  busy: true,
  activity: "",
  phones: [],
  recent: [],
  revisions: [],
  problem: null,
};

/** The server answers when something changes, or after a second. It relabels our window first. */
export async function watchServer() {
  for (;;) {
    try {
      await catchUp();
      clearNotice("connection");
      await pause(BETWEEN_REQUESTS_MS);
    } catch (error) {
      if (error instanceof RequestError && error.status === FORBIDDEN) {
        return showNotice("connection", "speechmani has been started again. Open its new address.");
      }
      showNotice("connection", "The connection to speechmani is lost. Is it still running?");
      await pause(RETRY_MS);
    }
  }
}

async function catchUp() {
  const last = status;
  const { start, end } = viewport;
  status = await get("status", { after: last.revision, recording: sheet.recording, start, end });
  if (status.problem) showNotice("file", status.problem);
  else clearNotice("file");
  if (status.revision !== last.revision) announce("status");
  if (status.recording_revision > sheet.revision) await reloadSheet();
  if (status.checking_revision !== last.checking_revision) await loadRecordings();
}

// An edit that the user has given up must leave the page.
let hadFailed = false;
on(["outbox"], () => {
  if (hadFailed && !outbox.hasFailed) reloadSheet();
  hadFailed = outbox.hasFailed;
});
