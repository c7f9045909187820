// How the work stands: what is saved, how good the predictions are, and what the model changed.

import { button, element, find } from "./dom.js";
import { on } from "./events.js";
import { outbox } from "./outbox.js";
import { goTo } from "./recordings.js";
import { status } from "./status.js";
import { counted, phoneName } from "./wording.js";

function drawSaving() {
  const { edits, hasFailed } = outbox;
  const trouble = `${counted(edits.length, "edit")} not saved`;
  find("#saving").textContent = hasFailed ? trouble : edits.length ? "Saving…" : "Saved";
  find("#saving").classList.toggle("unsaved", edits.length > 0);
}

function drawRecent() {
  const { recent } = status;
  const tally = element("b", {}, `${recent.filter(Boolean).length} of the last ${recent.length}`);
  find("#recent-words").replaceChildren(
    ...(recent.length
      ? [tally, " predictions needed no correction."]
      : ["Next leads to the stretch that will teach the model most."]),
  );
  find("#recent").replaceChildren(
    ...recent.map((wasRight) => element("i", { class: wasRight ? "right" : "wrong" })),
  );
}

function drawModel() {
  find("#model").textContent = status.activity;
  find("#model").classList.toggle("busy", status.busy);
  const examples = status.revisions.map(({ was, now, count, place }) =>
    button(
      () => goTo(place),
      { title: `Go to one of them, in ${place.recording}` },
      `${phoneName(was)} → ${phoneName(now)}`,
      element("small", {}, String(count)),
    ),
  );
  find("#revisions").replaceChildren(...examples);
}

on(["outbox"], drawSaving);
on(["status"], drawRecent);
on(["status"], drawModel);
