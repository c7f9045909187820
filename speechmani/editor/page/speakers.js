// Giving a turn to another speaker, and renaming or merging speakers.
//
// The server works out the patches, so that all of a turn's words and phones go along with it.

import { annotation, speakers } from "./annotation.js";
import { post } from "./api.js";
import { element, find } from "./dom.js";
import { perform } from "./history.js";
import { extent } from "./intervals.js";
import { tell } from "./notice.js";
import { outbox, send } from "./outbox.js";
import { recordings } from "./recordings.js";
import { select, selectedIntervals, selectedTier, selection } from "./selection.js";

/** @import { Patch, Span, Token } from "./types.js" */

const dialog = find("#renaming", HTMLDialogElement);
const field = find("#renaming input", HTMLInputElement);
const everywhere = find("#everywhere", HTMLInputElement);

/** The open recording's speakers, and then those of the others. */
export const knownSpeakers = () =>
  [...new Set([...speakers(), ...recordings.flatMap((each) => each.speakers)])].filter(Boolean);

/** @param {{ speaker: string, new: string, turns: Span[], scope: "turns" | "recording" | "corpus" }} change */
async function changeSpeaker(change) {
  const { recording } = annotation;
  await send();
  if (outbox.edits.some((edit) => change.scope === "corpus" || edit.recording === recording)) {
    return tell("Speakers can be changed once your earlier edits are saved.");
  }
  /** @type {Record<string, Patch[]>} */
  const found = await post("speaker-patches", { recording, ...change });
  perform(
    Object.entries(found).flatMap(([recording, own]) =>
      own.map((each) => ({ ...each, recording })),
    ),
  );
}

/**
 * @param {Token[]} turns On one tier.
 * @param {string} speaker
 */
export async function giveTurns(turns, speaker) {
  const spans = turns.map(({ interval }) => interval).filter(({ label }) => label);
  await changeSpeaker({ speaker: turns[0].speaker, new: speaker, turns: spans, scope: "turns" });
  select(extent(spans), { speaker, level: "turns" });
}

export const canRename = () => Boolean(selectedTier().speaker);

export function startRenaming() {
  const { speaker } = selectedTier();
  const others = knownSpeakers().filter((name) => name !== speaker);
  const count = recordings.filter((each) => each.speakers.includes(speaker)).length;
  everywhere.checked = count > 1;
  find("#renaming label").hidden = count < 2;
  find("#renaming label span").textContent =
    `In all ${count} recordings in which ${speaker} speaks`;
  find("#renaming h2").textContent = `Rename ${speaker}`;
  find("#renaming datalist").replaceChildren(
    ...others.map((value) => element("option", { value })),
  );
  field.value = speaker;
  dialog.showModal();
  field.select();
}

find("#renaming form").addEventListener("submit", async () => {
  const [{ speaker, level }, name] = [selectedTier(), field.value.trim().normalize()];
  if (!name || name === speaker) return;
  const heard = level === "turns" ? selectedIntervals().filter(({ label }) => label) : [];
  const scope = everywhere.checked ? "corpus" : "recording";
  await changeSpeaker({ speaker, new: name, turns: heard.slice(0, 1), scope });
  select(selection, { speaker: name, level });
});
find("#renaming [type=button]").addEventListener("click", () => dialog.close());
