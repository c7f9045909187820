// "Next": going from one stretch that is worth checking to another.

import { annotation, hold, intervalsOf } from "./annotation.js";
import { post } from "./api.js";
import { find, set } from "./dom.js";
import { accept } from "./editing.js";
import { announce, drawOn, on } from "./events.js";
import { extent, isTrusted, middle, overlap } from "./intervals.js";
import { tell } from "./notice.js";
import { outbox } from "./outbox.js";
import { goTo } from "./recordings.js";
import { select, selectedTier } from "./selection.js";
import { playSpan } from "./timeline.js";
import { placement, viewport } from "./viewport.js";
import { currentView } from "./views.js";
import { LEVEL_NAMES } from "./wording.js";

/** @import { Place, TierKey } from "./types.js" */

const MOST_SKIPPED = 500;

/** @type {(Place & TierKey) | null} */
let stretch = null;
/** @type {(Place & TierKey)[]} */
const skipped = [];
let isFetching = false;

/** The whole intervals of the stretch, as they are after the user's edits. */
function intervalsOfStretch() {
  if (!stretch) return [];
  const { start, end } = stretch;
  return intervalsOf(stretch).filter((each) => middle(each) >= start && middle(each) < end);
}

/** Whether a stretch is on the screen. No key accepts one that is not. */
export function isReviewing() {
  const shown = intervalsOfStretch().some((each) => overlap(each, viewport));
  return currentView === "recording" && shown;
}

export function acceptAndNext() {
  if (stretch && isReviewing()) {
    accept({ speaker: stretch.speaker, level: stretch.level }, extent(intervalsOfStretch()));
  }
  return next();
}

export function skip() {
  if (stretch) skipped.push(stretch);
  return next();
}

export function playStretch() {
  if (isReviewing()) return playSpan(extent(intervalsOfStretch()));
}

/** @param {typeof stretch} place */
function setStretch(place) {
  stretch = place;
  hold("stretch", place);
  announce("stretch");
}

/** The next stretch is at the level of the selected tier. */
async function next() {
  if (isFetching) return;
  isFetching = true;
  setStretch(null);
  try {
    const { level } = selectedTier();
    const unsaved = outbox.edits.flatMap(({ recording, patches }) =>
      patches.map(({ after, speaker, level }) => ({ recording, speaker, level, ...extent(after) })),
    );
    const avoided = [...skipped.slice(-MOST_SKIPPED), ...unsaved].filter(
      (each) => each.level === level,
    );
    /** @type {Required<Place> | null} */
    const place = await post("next", { level, avoided });
    if (!place) {
      skipped.length = 0;
      return tell(
        `No guess is left among the ${LEVEL_NAMES[level]}, apart from any that you skipped.`,
      );
    }
    await goTo(place, level);
    if (place.recording === annotation.recording) setStretch({ ...place, level });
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
