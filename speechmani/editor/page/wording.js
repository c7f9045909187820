// Labels and numbers as the page words them.

/** @param {string} label */
export const phoneName = (label) => label || "(pause)";

/** @param {number} share */
export const percent = (share) => `${Math.round(100 * share)}%`;

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {import("./types.js").Span} span */
export const milliseconds = ({ start, end }) => `${Math.round(1000 * (end - start))} ms`;

/** @param {import("./types.js").Span} span */
export const times = ({ start, end }) => `${start.toFixed(3)} to ${end.toFixed(3)} s`;

/** @param {import("./types.js").Interval} interval */
export function sourceOf({ source, confidence }) {
  if (confidence !== null) return `${source}, ${percent(confidence)} sure`;
  return source === "predicted" ? "not checked" : source;
}

/**
 * A time as hours, minutes and seconds, such as 1:02:03.5.
 * @param {number} time
 * @param {number} digits After the point.
 */
export function clock(time, digits = 0) {
  const whole = Number(time.toFixed(digits));
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const seconds = (whole % 60).toFixed(digits).padStart(digits ? digits + 3 : 2, "0");
  return `${hours ? `${hours}:${String(minutes).padStart(2, "0")}` : minutes}:${seconds}`;
}

/** @type {Record<import("./types.js").Level, string>} */
export const LEVEL_NAMES = {
  turns: "turns",
  utterances: "text",
  words: "words",
  phones: "phones",
  vot: "vot",
};
