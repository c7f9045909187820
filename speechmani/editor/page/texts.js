// Keeping an utterance's text in step with its words.

import { annotation, intervalsOf } from "./annotation.js";
import { checked, middle, overlap } from "./intervals.js";

/** @import { Change, Interval, Patch } from "./types.js" */

/**
 * When words change, so does the text of the utterance that holds them.
 * @param {Patch[]} patches
 * @returns {import("./history.js").Step}
 */
export function textsFollowing(patches) {
  const changes = patches.filter(({ level }) => level === "words");
  if (!changes.length) return [];
  const { speaker } = changes[0];
  const words = intervalsOf({ speaker, level: "words" });
  return intervalsOf({ speaker, level: "utterances" }).flatMap((utterance) => {
    const own = words.filter((word) => overlap(word, utterance));
    const label = respelled(utterance.label, own, changes);
    if (label === utterance.label) return [];
    const after =
      utterance.source === "given" ? checked(utterance, { label }) : { ...utterance, label };
    return [
      {
        recording: annotation.recording,
        speaker,
        level: "utterances",
        before: [utterance],
        after: [after],
      },
    ];
  });
}

/**
 * The text with new words in place of those that changed. Its punctuation stays.
 * @param {string} text
 * @param {Interval[]} words
 * @param {Change[]} changes
 */
function respelled(text, words, changes) {
  const spelled = (/** @type {Interval[]} */ run) =>
    run
      .map(({ label }) => label)
      .filter(Boolean)
      .join(" ");
  let [done, rest] = ["", text];
  for (const word of words) {
    const change = changes.find(
      ({ before, after }) => before.includes(word) && spelled(before) !== spelled(after),
    );
    const at = rest.toLowerCase().indexOf(word.label.toLowerCase());
    if (at < 0 || !text) continue;
    const was = rest.slice(at, at + word.label.length);
    const now = !change ? was : change.before[0] === word ? spelled(change.after) : "";
    done += rest.slice(0, at) + (was || !now ? now : ` ${now} `);
    rest = rest.slice(at + was.length);
  }
  return done + rest === text ? text : (done + rest).replace(/\s+/g, " ").trim();
}

/**
 * Each part of an utterance gets the words that are said in it. Untimed words stay in the first.
 * @param {string} speaker
 * @param {Change} change
 */
export function withTextDivided(speaker, { before, after }) {
  const tier = intervalsOf({ speaker, level: "words" });
  const words = tier.filter((word) => word.label && overlap(word, before[0]));
  const texts = before[0].label.split(" ");
  const timeOf = (/** @type {number} */ n) =>
    words.length ? middle(words[Math.min(n, words.length - 1)]) : before[0].start;
  /** @type {(part: Interval) => string} */
  const textOf = ({ start, end }) =>
    texts.filter((_, n) => start <= timeOf(n) && timeOf(n) < end).join(" ");
  return { before, after: after.map((part) => ({ ...part, label: textOf(part) })) };
}
