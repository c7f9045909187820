// The waveform, and the spectrogram with the formants and the pitch on it.

import { annotation } from "./annotation.js";
import { drawHertzAxis, drawPitchAxis, pitchHeight } from "./axes.js";
import { colour, find, freshContext } from "./dom.js";
import { announce, drawOn } from "./events.js";
import { duration } from "./intervals.js";
import { Tiles } from "./tiles.js";
import { shareOfWindow, viewport } from "./viewport.js";

/**
 * @typedef {{ formants: [number, number][], pitch: [number, number | null][] }} Tracks
 * Both are pairs of a time and a frequency. The pitch is null where there is no voicing.
 */

const TILE_COLUMNS = 512;
const PICTURE_TOP_HZ = 8000;
const FINEST_SPECTROGRAM_TILE_S = 0.25;
const TRACK_TILE_S = 4;
const LONGEST_WITH_TRACKS_S = 10;

const waveforms = new Tiles(
  "waveform",
  async (response) => new Float32Array(await response.arrayBuffer()),
);
const spectrograms = new Tiles("spectrogram", async (response) =>
  createImageBitmap(await response.blob()),
);
/** @type {Tiles<Tracks>} */
const tracks = new Tiles("tracks", (response) => response.json());

const showFormants = find("#show-formants", HTMLInputElement);
const showPitch = find("#show-pitch", HTMLInputElement);
const topChoice = find("#top-hz", HTMLSelectElement);

export const topHz = () => Number(topChoice.value);

/**
 * The length of tile, a power of two, that has a column or more for each pixel.
 * @param {CanvasRenderingContext2D} context
 */
function tileSeconds({ canvas }) {
  return 2 ** Math.floor(Math.log2((duration(viewport) / canvas.width) * TILE_COLUMNS));
}

/** @param {CanvasRenderingContext2D} context */
const pictureSeconds = (context) => Math.max(tileSeconds(context), FINEST_SPECTROGRAM_TILE_S);

/** @param {CanvasRenderingContext2D} context */
function drawWaveform(context) {
  const { width, height } = context.canvas;
  context.beginPath();
  for (const { start, end, content: lowsAndHighs } of waveforms.visible(tileSeconds(context))) {
    for (const [n, sample] of lowsAndHighs.entries()) {
      const x = width * shareOfWindow(start + ((end - start) * (n + 0.5)) / lowsAndHighs.length);
      context[n ? "lineTo" : "moveTo"](x, (height / 2) * (1 - 0.92 * sample));
    }
  }
  context.strokeStyle = colour("--ink");
  context.lineJoin = "bevel";
  context.stroke();
}

/** @param {CanvasRenderingContext2D} context */
function drawSpectrogram(context) {
  const { width, height } = context.canvas;
  const seconds = pictureSeconds(context);
  // After a zoom, the tiles of the neighbouring scales stand in until the right ones arrive.
  const standIns = [4, 2, 0.5].flatMap((factor) => spectrograms.kept(factor * seconds));
  const fullHeight = (height * PICTURE_TOP_HZ) / topHz();
  for (const { start, end, content } of [...standIns, ...spectrograms.visible(seconds)]) {
    const [left, right] = [start, end].map((time) => Math.round(width * shareOfWindow(time)));
    context.drawImage(content, left, height - fullHeight, right - left, fullHeight);
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Tracks["formants"]} formants
 */
function drawFormants(context, formants) {
  const { width, height } = context.canvas;
  const radius = (duration(viewport) < 3 ? 1.7 : 1.1) * devicePixelRatio;
  context.fillStyle = colour("--formant");
  for (const [time, hz] of formants) {
    context.beginPath();
    context.arc(width * shareOfWindow(time), height * (1 - hz / topHz()), radius, 0, 2 * Math.PI);
    context.fill();
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Tracks["pitch"]} pitch
 */
function drawPitch(context, pitch) {
  const { width, height } = context.canvas;
  context.beginPath();
  for (const [n, [time, hz]] of pitch.entries()) {
    if (hz === null) continue;
    const step = pitch[n - 1]?.[1] ? "lineTo" : "moveTo";
    context[step](width * shareOfWindow(time), height * (1 - pitchHeight(hz)));
  }
  context.lineJoin = context.lineCap = "round";
  context.strokeStyle = "#fff";
  context.lineWidth = 4 * devicePixelRatio;
  context.stroke();
  context.strokeStyle = colour("--pitch");
  context.lineWidth = 2 * devicePixelRatio;
  context.stroke();
}

function draw() {
  const context = freshContext(find("#spectrogram", HTMLCanvasElement));
  if (!annotation.recording || !context.canvas.width) return;
  drawWaveform(freshContext(find("#waveform", HTMLCanvasElement)));
  drawSpectrogram(context);
  const isDrawn =
    waveforms.isComplete(tileSeconds(context)) && spectrograms.isComplete(pictureSeconds(context));
  find("#signal").ariaBusy = String(!isDrawn);
  drawHertzAxis(topHz());
  const isNear = duration(viewport) <= LONGEST_WITH_TRACKS_S;
  drawPitchAxis(isNear && showPitch.checked);
  if (!isNear || !(showFormants.checked || showPitch.checked)) return;
  // Tracks take longest to compute, so they wait for the picture.
  const found = tracks[isDrawn ? "visible" : "kept"](TRACK_TILE_S).map(({ content }) => content);
  const formants = found.flatMap((each) => each.formants);
  const pitch = found.flatMap((each) => each.pitch);
  if (showFormants.checked) drawFormants(context, formants);
  if (showPitch.checked) drawPitch(context, pitch);
}

find(".layers").addEventListener("change", () => announce("signal"));
new ResizeObserver(() => announce("window")).observe(find("#signal"));
drawOn(["window", "signal"], draw);
