// Asking the server what has changed, and bringing the page up to date.

import { annotation, reloadAnnotation } from "./annotation.js";
import { FORBIDDEN, get, pause, RequestError } from "./api.js";
import { announce } from "./events.js";
import { clearNotice, showNotice } from "./notice.js";
import { loadRecordings } from "./recordings.js";
import { viewport } from "./viewport.js";

const BETWEEN_REQUESTS_MS = 100;
const RETRY_MS = 1500;

/** @type {import("./types.js").Status} */
export let status = {
  revision: -1,
  recording_revision: 0,
  latest_change: 0,
  latest_correction: 0,
  fits: 0,
  busy: true,
  activity: "",
  phones: [],
  progress: { unit: "phones", checked: 0, left: 0, error: 0, reviewed: 0, recent: [] },
  revisions: [],
  problem: null,
};

export const isModelReady = () => status.phones.length > 0;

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
  const [{ recording }, { start, end }] = [annotation, viewport];
  status = await get("status", { after: last.revision, recording, start, end });
  if (status.problem) showNotice("file", status.problem);
  else clearNotice("file");
  if (status.recording_revision > annotation.revision && recording) await reloadAnnotation();
  if (status.revision !== last.revision) announce("status");
  if (status.latest_correction !== last.latest_correction) await loadRecordings();
}
