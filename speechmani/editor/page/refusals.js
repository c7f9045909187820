// Saying why an edit is not saved, and what the user can do about it.

import { FORBIDDEN, NO_ANSWER } from "./api.js";
import { on } from "./events.js";
import { forgetStep } from "./history.js";
import { extent } from "./intervals.js";
import { clearNotice, showNotice } from "./notice.js";
import { discard, outbox, overwrite, send } from "./outbox.js";
import { goTo } from "./recordings.js";
import { counted, phoneName, times } from "./wording.js";

/** @import { Edit, Refusal } from "./types.js" */

/** @param {Edit} edit */
function giveUp(edit) {
  forgetStep(edit.patches);
  discard(edit);
}

/**
 * @param {Edit} edit
 * @param {Refusal} refusal
 */
function explain(edit, { message, mine, theirs }) {
  if (!mine || !theirs) {
    const actions = { "Try now": send, "Discard the edit": () => giveUp(edit) };
    return showNotice("saving", `${message} Your edit is kept, and will be tried again.`, actions);
  }
  const { recording } = edit;
  const labels = mine.after.map(({ label }) => `“${phoneName(label)}”`).join(" ");
  showNotice(
    "saving",
    `In Praat or in another tab, ${times(theirs)} of ${recording} has meanwhile been checked as ` +
      `“${phoneName(theirs.label)}”. Yours is ${labels}, from ${times(extent(mine.after))}.`,
    {
      "Show it": () =>
        goTo({ recording, speaker: mine.speaker, ...extent(mine.after) }, mine.level),
      "Keep theirs": () => giveUp(edit),
      "Use mine": () => overwrite(edit),
    },
  );
}

on(["outbox"], () => {
  const { edits, failure, refusals } = outbox;
  const refused = edits.find(({ id }) => id === refusals[0]?.id);
  const kept = edits.some(({ id }) => outbox.unstored.has(id))
    ? "One edit was too large for this browser to keep, so you will have to make it again."
    : `This browser keeps ${counted(edits.length, "unsaved edit")}.`;
  if (!edits.length || !(failure || refused)) {
    clearNotice("saving");
  } else if (failure?.status === FORBIDDEN) {
    const advice = "Open the address that it printed in this browser, and they are saved.";
    showNotice("saving", `speechmani has been started again. ${kept} ${advice}`);
  } else if (failure?.status === NO_ANSWER) {
    const advice = `Start it again, with --port ${location.port} if it names another, and open its address.`;
    showNotice("saving", `${failure.message} ${kept} ${advice}`);
  } else {
    const message = failure?.message ?? "";
    explain(refused ?? edits[0], refusals[0] ?? { message });
  }
});
