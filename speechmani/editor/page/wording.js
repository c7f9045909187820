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
export function standing({ source, confidence }) {
  if (confidence !== null) return `${source}, ${percent(confidence)} sure`;
  return source === "predicted" ? "not checked" : source;
}
