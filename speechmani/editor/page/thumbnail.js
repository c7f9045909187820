// One token as a small spectrogram, with a little of its neighbours.

import { address } from "./api.js";
import { element } from "./dom.js";
import { duration, middle } from "./intervals.js";
import { milliseconds, phoneName, sourceOf, times } from "./wording.js";

/** @import { Token } from "./types.js" */

/** Tokens share one time scale, so that their lengths can be compared. Longer ones are squeezed. */
const SHOWN_S = 0.3;
const LONGEST_SHOWN_S = 5;

/** @param {Token} token */
export function thumbnail({ recording, interval }) {
  const seconds = Math.min(Math.max(SHOWN_S, 1.2 * duration(interval)), LONGEST_SHOWN_S);
  const start = middle(interval) - seconds / 2;
  const src = address("spectrogram", { recording, start, end: start + seconds, columns: 160 });
  const frame = element("i", {
    "--from": (interval.start - start) / seconds,
    "--to": (interval.end - start) / seconds,
  });
  const attributes = {
    class: `token ${interval.source}`,
    role: "option",
    title: `${recording}, ${times(interval)}, ${sourceOf(interval)}`,
    "--doubt": 1 - (interval.confidence ?? 1),
  };
  const picture = element("img", { loading: "lazy", alt: "", draggable: false, src });
  const label = element("b", {}, phoneName(interval.label));
  return element(
    "div",
    attributes,
    element("div", { class: "picture" }, picture, frame),
    element("p", {}, label, element("small", {}, milliseconds(interval))),
  );
}
