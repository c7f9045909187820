// What the server and the page say to each other. Times are in seconds.

/**
 * @typedef {{ start: number, end: number }} Span
 * @typedef {Span & { recording: string, speaker?: string }} Place
 * @typedef {Span & { label: string }} Segment
 * @typedef {"given" | "checked" | "predicted" | "aligned"} Source
 * @typedef {Segment & { source: Source, confidence: number | null, runner_up: string | null }} Interval
 * @typedef {"turns" | "utterances" | "words" | "phones" | "vot"} Level
 * @typedef {{ name: string, duration: number, checked: number, speakers: string[] }} Recording
 */

/**
 * A speaker's items of one level make one tier. The empty name is the recording's own speaker.
 * @typedef {{ speaker: string, level: Level }} TierKey
 * @typedef {TierKey & { intervals: Interval[] }} Tier
 * @typedef {TierKey & { recording: string, interval: Interval }} Token
 */

/**
 * Intervals, and those that replace them over the same span.
 * @typedef {{ before: Interval[], after: Interval[] }} Change
 */

/**
 * With `label_only`, a token that the model has moved in the meantime keeps its new times.
 * @typedef {Change & TierKey & { label_only?: boolean }} Patch
 */

/**
 * With `overwrite`, an edit also replaces what someone else has checked in the meantime.
 * @typedef {{ id: string, recording: string, patches: Patch[], overwrite?: boolean }} Edit
 */

/**
 * Why an edit was not saved. In a conflict, its patch `mine` met the correction `theirs`.
 * @typedef {{ id: string, message: string, mine: Patch | null, theirs: Interval | null }} Refusal
 */

/**
 * A text for a word, or for that word and the one before. A new one is in no transcript or text.
 * @typedef {{ text: string, replaces_previous: boolean, is_new: boolean }} Offer
 */

/**
 * A recording's annotation around the window.
 * @typedef {object} Annotation
 * @property {number} revision
 * @property {Level[]} levels Those that have any item in the recording.
 * @property {Tier[]} tiers
 * @property {{ name: string, segments: Segment[] }[]} others The tiers that are not ours.
 * @property {([number, number] | null)[]} overview For each piece of the whole recording, the share
 *   that is checked and the doubt about the rest, or null for silence.
 */

/**
 * @typedef {object} Progress
 * @property {"words" | "phones" | "turns"} unit
 * @property {number} checked
 * @property {number} left
 * @property {number} error The estimated share of those left that are wrong.
 * @property {number} reviewed How many checked guesses that estimate rests on.
 * @property {boolean[]} recent Whether each recently checked guess was right, oldest first.
 */

/**
 * @typedef {object} Status
 * @property {number} revision Rises whenever anything changes.
 * @property {number} recording_revision The revision at which the open recording last changed.
 * @property {number} latest_change The revision at which any recording last changed.
 * @property {number} latest_correction The revision at which a person last changed one.
 * @property {number} fits How many times a model has been fitted.
 * @property {boolean} busy
 * @property {string} activity
 * @property {string[]} phones
 * @property {Progress} progress
 * @property {{ was: string, now: string, count: number, place: Place }[]} revisions
 * @property {string | null} problem What is wrong with the open recording's files.
 */

export {};
