// The open recording's tiers, for the window and some way to each side of it.
//
// What the server sends replaces the intervals piece by piece: new guesses wait wherever the user
// is at work, and arrive when the user moves on.

import { get } from "./api.js";
import { announce, on, oneAtATime } from "./events.js";
import {
  extent,
  isGap,
  isTrusted,
  overlaid,
  overlap,
  pairedRuns,
  sameIntervals,
  sameTier,
} from "./intervals.js";
import { outbox, unsavedPatches } from "./outbox.js";
import { showWindow, viewport } from "./viewport.js";

/** @import { Annotation, Change, Patch, Recording, Span, Tier, TierKey } from "./types.js" */

const MARGIN_S = 10;
const FIRST_WINDOW_S = 4;

/** @type {Annotation} */
const EMPTY = { revision: -1, levels: [], tiers: [], others: [], overview: [] };

export const annotation = {
  recording: "",
  ...EMPTY,
  /** @type {Patch[]} What has changed by other hands than the user's, since the user's last edit. */
  revised: [],
  /** Whether the files hold new guesses that wait to be shown. */
  isHolding: false,
};

/** @type {Tier[]} The server's tiers, with the unsaved edits laid over them. */
let latest = [];
/** @type {Span} */
let loaded = { start: 0, end: 0 };
/** @type {Map<"pointer" | "selection" | "stretch" | "drag", Span | null>} */
const holds = new Map();

/** @type {(key: TierKey, tiers?: Tier[]) => Tier["intervals"]} */
export const intervalsOf = (key, tiers = annotation.tiers) =>
  tiers.find((tier) => sameTier(tier, key))?.intervals ?? [];

export const speakers = () => [...new Set(annotation.tiers.map(({ speaker }) => speaker))];

const isWindowLoaded = () => viewport.start >= loaded.start && viewport.end <= loaded.end;

/**
 * Open a recording, if it is not open, and load the tiers around `span`.
 * @param {Recording} recording
 * @param {Span} [span] What the window is to show.
 */
export async function openRecording(recording, span = { start: 0, end: FIRST_WINDOW_S }) {
  if (recording.name !== annotation.recording) {
    Object.assign(annotation, { recording: recording.name, revised: [], ...EMPTY });
    viewport.recordingEnd = recording.duration;
    latest = [];
    loaded = { start: 0, end: 0 };
    holds.clear();
    announce("recording");
  }
  showWindow(span.start, span.end - span.start);
  await loading;
}

let loading = Promise.resolve();

export const reloadAnnotation = oneAtATime(async () => {
  const { recording } = annotation;
  const span = { start: viewport.start - MARGIN_S, end: viewport.end + MARGIN_S };
  /** @type {Annotation} */
  const { tiers, ...rest } = await get("annotation", { recording, ...span });
  if (recording !== annotation.recording) return;
  if (rest.revision < outbox.savedRevision) return void reloadAnnotation();
  Object.assign(annotation, rest);
  loaded = span;
  latest = withPatches(tiers, unsavedPatches(recording));
  settle();
  announce("intervals");
});

/** @type {(tiers: Tier[], patches: Patch[]) => Tier[]} */
export const withPatches = (tiers, patches) =>
  tiers.map((tier) => ({
    ...tier,
    intervals: patches
      .filter((patch) => sameTier(patch, tier))
      .reduce((sofar, { after }) => overlaid(sofar, after), tier.intervals),
  }));

/**
 * Show the user's own edit at once.
 * @param {Patch[]} patches
 */
export function showEdit(patches) {
  latest = withPatches(latest, patches);
  annotation.tiers = withPatches(annotation.tiers, patches);
  annotation.revised = [];
  announce("intervals");
}

/**
 * Keep the guesses in `span` as they are, for as long as `holder` holds it.
 * @param {Parameters<typeof holds.get>[0]} holder
 * @param {Span | null} span
 */
export function hold(holder, span) {
  holds.set(holder, span);
  if (annotation.isHolding) {
    settle();
    announce("intervals");
  }
}

/** Take over whatever is not held. */
function settle() {
  annotation.isHolding = false;
  annotation.tiers = latest.map(({ intervals, ...key }) => ({
    ...key,
    intervals: pairedRuns(intervalsOf(key), intervals).flatMap((run) => settled(key, run)),
  }));
}

/**
 * @param {TierKey} key
 * @param {Change} run
 */
function settled(key, run) {
  if (!run.before.length || sameIntervals(run.before, run.after)) return run.after;
  if (isHeld(run)) {
    annotation.isHolding = true;
    return run.before;
  }
  const span = extent(run.after);
  const elsewhere = annotation.revised.filter(
    (patch) => !(sameTier(patch, key) && overlap(extent(patch.after), span)),
  );
  annotation.revised = [...elsewhere, { ...key, ...run }];
  return run.after;
}

/**
 * Only a draft's guesses wait for the user. A correction from Praat or another tab, and the
 * alignment of a corrected text, wait only for a drag, since the user must see them.
 * @param {Change} run
 */
function isHeld({ before, after }) {
  const isUrgent =
    before.every(isGap) ||
    after.some(({ source }) => source === "aligned") ||
    !sameIntervals(before.filter(isTrusted), after.filter(isTrusted));
  const mayWait = !isUrgent && !annotation.levels.includes("utterances");
  const { start, end } = extent(before);
  return [...holds].some(
    ([holder, span]) =>
      span && (holder === "drag" || mayWait) && span.start <= end && span.end >= start,
  );
}

on(["window"], () => {
  if (annotation.recording && !isWindowLoaded()) loading = reloadAnnotation();
});
on(["outdated"], reloadAnnotation);
