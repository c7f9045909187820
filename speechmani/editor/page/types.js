// What the server and the page say to each other. Times are in seconds.

/**
 * @typedef {{ start: number, end: number }} Span
 * @typedef {Span & { recording: string }} Place
 * @typedef {Span & { label: string }} Segment
 * @typedef {"given" | "checked" | "predicted" | "aligned"} Source
 * @typedef {Segment & { source: Source, confidence: number | null, runner_up: string | null }} Interval
 * @typedef {{ recording: string, interval: Interval }} Token
 * @typedef {{ name: string, duration: number, checked: number }} Recording
 * @typedef {{ name: string, segments: Segment[] }} Tier
 */

/**
 * Intervals, and those that replace them over the same span.
 * @typedef {{ before: Interval[], after: Interval[] }} Patch
 */

/**
 * With `overwrite`, an edit also replaces what someone else has checked in the meantime.
 * @typedef {{ id: string, recording: string, patches: Patch[], overwrite?: boolean }} Edit
 */

/**
 * A part of a recording's tiers. `overview` divides the whole recording evenly, and gives for each
 * piece the share that is checked and the doubt about the rest.
 * @typedef {object} Excerpt
 * @property {number} revision
 * @property {string} tier
 * @property {Interval[]} intervals
 * @property {Tier[]} others
 * @property {[number, number][]} overview
 */

/**
 * @typedef {object} Status
 * @property {number} revision Rises whenever anything changes.
 * @property {number} recording_revision The revision at which the open recording last changed.
 * @property {number} checking_revision The revision at which the checked intervals last changed.
 * @property {number} fits How many times the model has been fitted.
 * @property {boolean} busy
 * @property {string} activity
 * @property {string[]} phones
 * @property {boolean[]} recent Whether each recently checked prediction was right, oldest first.
 * @property {{ was: string, now: string, count: number, place: Place }[]} revisions
 * @property {string | null} problem What is wrong with the open recording's TextGrid.
 */

export {};
