// How the work stands: what is saved, how much is left, and what the model changed.

import { annotation } from "./annotation.js";
import { button, element, find, set } from "./dom.js";
import { on } from "./events.js";
import { outbox } from "./outbox.js";
import { goTo } from "./recordings.js";
import { status } from "./status.js";
import { isTextUnsaved } from "./transcription.js";
import { counted, percent, phoneName } from "./wording.js";

/** @import { Progress } from "./types.js" */

const FEWEST_FOR_ESTIMATE = 30;
/** From fewer checks than this, the estimate rests mostly on what the model thinks of itself. */
const FEWEST_FOR_ADVICE = 200;
const GOOD_ENOUGH_ERROR = 0.05;

function drawSaving() {
  const { edits, failure, refusals } = outbox;
  const trouble = `${counted(edits.length, "edit")} not saved`;
  const unsaved = failure || refusals.length ? trouble : "Saving…";
  const words = edits.length ? unsaved : isTextUnsaved() ? "Enter saves" : "Saved";
  find("#saving").textContent = words;
  find("#saving").classList.toggle("unsaved", words !== "Saved");
}

/** @param {Progress} progress */
function advice({ unit, left, error, reviewed }) {
  if (!left) return ["Nothing is left to check."];
  if (reviewed < FEWEST_FOR_ESTIMATE) {
    const more = FEWEST_FOR_ESTIMATE - reviewed;
    return more < left ? [`Check ${more} more for an estimate of the errors that remain.`] : [];
  }
  const errors = Math.max(Math.round(error * left), 1).toLocaleString("en");
  return [
    element("b", {}, `About ${percent(error)}`),
    ` of the rest (${errors} ${unit}) are wrong. ${verdict(error, reviewed)}`,
  ];
}

/** @type {(error: number, reviewed: number) => string} */
function verdict(error, reviewed) {
  if (reviewed < FEWEST_FOR_ADVICE)
    return `This is rough until you have checked ${FEWEST_FOR_ADVICE - reviewed} more.`;
  if (error <= GOOD_ENOUGH_ERROR) return "For most purposes you can stop.";
  return `Go on if that is too many: ${percent(GOOD_ENOUGH_ERROR)} is a usual goal.`;
}

function drawProgress() {
  const { unit, checked, left, recent } = status.progress;
  const [done, rest] = [checked, left].map((count) => count.toLocaleString("en"));
  find("#amount span").textContent = `${done} ${unit} done, ${rest} left`;
  set(find("#amount .meter span"), { "--share": checked / Math.max(checked + left, 1) });
  find("#advice").replaceChildren(...advice(status.progress));
  const right = recent.filter(Boolean).length;
  find("#recent").hidden = !recent.length;
  find("#recent p").textContent = `${right} of the last ${recent.length} were right`;
  find("#recent div").replaceChildren(
    ...recent.map((wasRight) => element("i", { class: wasRight ? "right" : "wrong" })),
  );
}

function drawModel() {
  find("#model").textContent = status.activity;
  find("#model").classList.toggle("busy", status.busy);
  const examples = status.revisions.map(({ was, now, count, place }) =>
    button(
      () => goTo(place, "phones"),
      { title: `Go to one of them, in ${place.recording}` },
      `${phoneName(was)} → ${phoneName(now)}`,
      element("small", {}, String(count)),
    ),
  );
  find("#revisions").replaceChildren(...examples);
}

on(["outbox", "text", "view"], drawSaving);
on(["intervals"], () => find("#held").toggleAttribute("hidden", !annotation.isHolding));
on(["status"], drawProgress);
on(["status"], drawModel);
