// The bar that shows the whole recording: what is checked, what is doubtful, and the window.

import { colour, find, followPointer, freshContext, set } from "./dom.js";
import { drawOn } from "./events.js";
import { sheet } from "./sheet.js";
import { centreOn, viewport } from "./viewport.js";

const bar = find("#overview");

function draw() {
  const { start, end, recordingEnd } = viewport;
  set(find("#overview div"), { "--from": start / recordingEnd, "--to": end / recordingEnd });
  const context = freshContext(find("#overview canvas", HTMLCanvasElement));
  const { width, height } = context.canvas;
  const [green, orange] = [colour("--checked"), colour("--doubt-shade")];
  const edge = (/** @type {number} */ n) => Math.round((n * width) / sheet.overview.length);
  for (const [n, [checked, doubt]] of sheet.overview.entries()) {
    context.fillStyle = checked > 0.5 ? green : orange;
    context.globalAlpha = checked > 0.5 ? 0.45 : 0.1 + 0.9 * doubt;
    context.fillRect(edge(n), 0, edge(n + 1) - edge(n), height);
  }
}

/** @param {PointerEvent} event */
function jump(event) {
  const { left, width } = bar.getBoundingClientRect();
  centreOn(((event.clientX - left) / width) * viewport.recordingEnd);
}

bar.addEventListener("pointerdown", (press) => {
  jump(press);
  followPointer(jump);
});

drawOn(["window", "intervals"], draw);
