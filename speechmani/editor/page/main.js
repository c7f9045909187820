// Starting the page. The modules that are imported for no name attach themselves to it.

import "./controls.js";
import "./lanes.js";
import "./overview.js";
import "./progress.js";
import "./refusals.js";
import { FORBIDDEN, get, NO_ANSWER, RequestError } from "./api.js";
import { find } from "./dom.js";
import { tell } from "./notice.js";
import { openOutbox } from "./outbox.js";
import { loadRecordings, openAddress } from "./recordings.js";
import { watchServer } from "./status.js";
import { showTranscription } from "./transcription.js";

// A refused request is shown, whichever part made it. `watchServer` reports a lost connection.
addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof RequestError)) return;
  event.preventDefault();
  if (![NO_ANSWER, FORBIDDEN].includes(event.reason.status)) tell(event.reason.message);
});

const startsInRecording = location.hash.includes("view=recording");
const [corpus] = await Promise.all([get("corpus"), loadRecordings()]);
find("#corpus-name").textContent = corpus.name;
openOutbox(corpus.folder_key);
watchServer();
await openAddress();
if (corpus.unit === "words" && !startsInRecording) showTranscription();
