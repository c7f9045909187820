// Which levels of the annotation are shown. Showing one that a recording lacks lets the user add it.

import { annotation } from "./annotation.js";
import { element, find, set } from "./dom.js";
import { announce, on } from "./events.js";
import { LEVEL_NAMES } from "./wording.js";

/** @import { Level } from "./types.js" */

const LEVELS = /** @type {Level[]} */ (Object.keys(LEVEL_NAMES));

/** @type {Map<Level, boolean>} */
const chosen = new Map();

/** @param {Level} level */
function isShown(level) {
  const { levels } = annotation;
  return chosen.get(level) ?? (levels.length ? levels.includes(level) : level === "phones");
}

export const shownTiers = () => annotation.tiers.filter(({ level }) => isShown(level));

/** @param {Level} level */
export function showLevel(level, isWanted = true) {
  if (isShown(level) === isWanted) return;
  chosen.set(level, isWanted);
  announce("intervals");
}

for (const level of LEVELS) {
  const title = "Show this tier, or hide it";
  const toggle = element("button", { title }, LEVEL_NAMES[level]);
  toggle.addEventListener("click", () => showLevel(level, !isShown(level)));
  on(["intervals"], () => {
    set(toggle, { "aria-pressed": isShown(level) });
    toggle.hidden = !annotation.tiers.some((tier) => tier.level === level);
  });
  find("#levels").append(toggle);
}
