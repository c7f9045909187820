// The bar that shows the whole recording: what is checked, what is doubtful, and the window.

import { annotation } from "./annotation.js";
import { colour, find, followPointer, freshContext, set } from "./dom.js";
import { drawOn } from "./events.js";
import { centreOn, viewport } from "./viewport.js";
import { clock } from "./wording.js";

const bar = find("#overview");

function draw() {
  const { start, end, recordingEnd } = viewport;
  set(find("#overview div"), { "--from": start / recordingEnd, "--to": end / recordingEnd });
  const context = freshContext(find("#overview canvas", HTMLCanvasElement));
  const { width, height } = context.canvas;
  const [green, orange] = [colour("--checked"), colour("--doubt-shade")];
  const edge = (/** @type {number} */ n) => Math.round((n * width) / annotation.overview.length);
  for (const [n, piece] of annotation.overview.entries()) {
    if (!piece) continue;
    const [checked, doubt] = piece;
    context.fillStyle = checked > 0.5 ? green : orange;
    context.globalAlpha = checked > 0.5 ? 0.45 : 0.2 + 0.8 * doubt;
    context.fillRect(edge(n), 0, edge(n + 1) - edge(n), height);
  }
}

/** @param {PointerEvent} event */
function timeUnder(event) {
  const { left, width } = bar.getBoundingClientRect();
  return Math.min(Math.max((event.clientX - left) / width, 0), 1) * viewport.recordingEnd;
}

/** @param {PointerEvent} event */
const jump = (event) => centreOn(timeUnder(event));

bar.addEventListener("pointermove", (event) => {
  find("#pointer").textContent = clock(timeUnder(event), 1);
});

bar.addEventListener("pointerdown", (press) => {
  jump(press);
  followPointer(jump);
});

drawOn(["window", "intervals"], draw);
