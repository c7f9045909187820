// "Next": going from one stretch that is worth checking to another.

import { post } from "./api.js";
import { find, set } from "./dom.js";
import { accept } from "./editing.js";
import { announce, drawOn, on } from "./events.js";
import { extent, isTrusted, middle, overlap } from "./intervals.js";
import { tell } from "./notice.js";
import { outbox } from "./outbox.js";
import { goTo } from "./recordings.js";
import { select } from "./selection.js";
import { hold, sheet } from "./sheet.js";
import { playSpan } from "./timeline.js";
import { placement, viewport } from "./viewport.js";
import { currentView } from "./views.js";

/** @import { Place } from "./types.js" */

const MOST_SKIPPED = 500;

/** @type {Place | null} */
let stretch = null;
/** @type {Place[]} */
const skipped = [];
let isFetching = false;

/** The whole intervals of the stretch, as they are after the user's edits. */
function intervalsOfStretch() {
  const { start = 0, end = 0 } = stretch ?? {};
  return sheet.intervals.filter((each) => middle(each) >= start && middle(each) < end);
}

/** Whether a stretch is on the screen. No key accepts one that is not. */
export function isReviewing() {
  const shown = intervalsOfStretch().some((each) => overlap(each, viewport));
  return currentView === "recording" && shown;
}

export function acceptAndNext() {
  if (isReviewing()) accept(extent(intervalsOfStretch()));
  return next();
}

export function skip() {
  if (stretch) skipped.push(stretch);
  return next();
}

export function playStretch() {
  if (isReviewing()) return playSpan(extent(intervalsOfStretch()));
}

/** @param {Place | null} place */
function setStretch(place) {
  stretch = place;
  hold("stretch", place);
  announce("stretch");
}

async function next() {
  if (isFetching) return;
  isFetching = true;
  setStretch(null);
  try {
    const unsaved = outbox.edits.flatMap(({ recording, patches }) =>
      patches.map(({ after }) => ({ recording, ...extent(after) })),
    );
    /** @type {Place | null} */
    const place = await post("next", [...skipped.slice(-MOST_SKIPPED), ...unsaved]);
    if (!place) {
      skipped.length = 0;
      return tell("There is no prediction left to check, apart from any that you skipped.");
    }
    await goTo(place);
    setStretch(place);
  } finally {
    isFetching = false;
  }
  const [mostDoubtful] = intervalsOfStretch()
    .filter((each) => !isTrusted(each))
    .sort((one, other) => (one.confidence ?? 1) - (other.confidence ?? 1));
  if (mostDoubtful) select(mostDoubtful);
  return playStretch();
}

on(["recording"], () => setStretch(null));

drawOn(["stretch", "window", "intervals", "view"], () => {
  find("#stretch").hidden = !isReviewing();
  if (isReviewing()) set(find("#stretch"), placement(extent(intervalsOfStretch())));
  find("#progress .primary span").textContent = isReviewing() ? "Accept and next" : "Next";
});
