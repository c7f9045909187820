// The open recording's tiers, for the window and some way to each side of it.
//
// The page shows `sheet.intervals`. What the server sends replaces them piece by piece: new
// predictions wait wherever the user is at work, and arrive when the user moves on.

import { get } from "./api.js";
import { announce, on } from "./events.js";
import { extent, isTrusted, overlaid, overlap, pairedRuns, sameIntervals } from "./intervals.js";
import { outbox } from "./outbox.js";
import { showWindow, viewport } from "./viewport.js";

/** @import { Excerpt, Interval, Patch, Recording, Span, Tier } from "./types.js" */

const MARGIN_S = 30;
const FIRST_WINDOW_S = 4;

export const sheet = {
  recording: "",
  revision: -1,
  tier: "",
  /** @type {Interval[]} */
  intervals: [],
  /** @type {Tier[]} */
  others: [],
  /** @type {Excerpt["overview"]} */
  overview: [],
  /** @type {Patch[]} What has changed by other hands than the user's, since the user's last edit. */
  revised: [],
};

/** @type {Interval[]} The server's intervals, with the unsaved edits laid over them. */
let latest = [];
/** @type {Span} */
let requested = { start: 0, end: 0 };
let requests = 0;
let loading = Promise.resolve();
/** @type {Map<"pointer" | "selection" | "stretch" | "drag", Span | null>} */
const holds = new Map();

/**
 * Open a recording, if it is not open, and load the tiers around `span`.
 * @param {Recording} recording
 * @param {Span} [span] What the window is to show.
 */
export async function openRecording(recording, span = { start: 0, end: FIRST_WINDOW_S }) {
  if (recording.name !== sheet.recording) {
    const empty = { intervals: [], others: [], overview: [], revised: [] };
    Object.assign(sheet, { recording: recording.name, revision: -1, ...empty });
    viewport.recordingEnd = recording.duration;
    latest = [];
    requested = { start: 0, end: 0 };
    holds.clear();
    announce("recording");
  }
  showWindow(span.start, span.end - span.start);
  await loading;
}

export function reloadSheet() {
  requested = { start: viewport.start - MARGIN_S, end: viewport.end + MARGIN_S };
  loading = load(++requests);
  return loading;
}

/**
 * @param {number} number
 * @returns {Promise<void>}
 */
async function load(number) {
  /** @type {Excerpt} */
  const excerpt = await get("excerpt", { recording: sheet.recording, ...requested });
  if (number !== requests) return loading;
  if (excerpt.revision < outbox.savedRevision) return reloadSheet();
  const { intervals, ...rest } = excerpt;
  Object.assign(sheet, rest);
  const unsaved = outbox.edits.filter(({ recording }) => recording === sheet.recording);
  latest = withPatches(
    intervals,
    unsaved.flatMap(({ patches }) => patches),
  );
  settle();
  announce("intervals");
}

/** @type {(tier: Interval[], patches: Patch[]) => Interval[]} */
const withPatches = (tier, patches) =>
  patches.reduce((sofar, { after }) => overlaid(sofar, after), tier);

/**
 * Show the user's own edit at once.
 * @param {Patch[]} patches
 */
export function showEdit(patches) {
  latest = withPatches(latest, patches);
  sheet.intervals = withPatches(sheet.intervals, patches);
  sheet.revised = [];
  announce("intervals");
}

/**
 * Keep the predictions in `span` as they are, for as long as `holder` holds it.
 * @param {Parameters<typeof holds.get>[0]} holder
 * @param {Span | null} span
 */
export function hold(holder, span) {
  holds.set(holder, span);
  if (settle()) announce("intervals");
}

/** Take over whatever is not held, and say whether that changed anything. */
function settle() {
  const shown = sheet.intervals;
  sheet.intervals = pairedRuns(shown, latest).flatMap((run) => {
    if (!run.before.length || sameIntervals(run.before, run.after)) return run.after;
    if (isHeld(run)) return run.before;
    const span = extent(run.after);
    const elsewhere = sheet.revised.filter(({ after }) => !overlap(extent(after), span));
    sheet.revised = [...elsewhere, run];
    return run.after;
  });
  return !sameIntervals(shown, sheet.intervals);
}

/**
 * A correction from Praat or another tab waits only for a drag, since the user must see it.
 * @param {Patch} run
 */
function isHeld({ before, after }) {
  const isBlank = before.every((each) => each.confidence === null && !isTrusted(each));
  const isUrgent = isBlank || !sameIntervals(before.filter(isTrusted), after.filter(isTrusted));
  const { start, end } = extent(before);
  return [...holds].some(
    ([holder, span]) =>
      span && (holder === "drag" || !isUrgent) && span.start <= end && span.end >= start,
  );
}

on(["window"], () => {
  if (!sheet.recording) return;
  if (viewport.start < requested.start || viewport.end > requested.end) reloadSheet();
});
