// The vowel chart and the map of the sounds, on which every point is a token.

import { get } from "./api.js";
import { ticks } from "./axes.js";
import { nearestTowards } from "./directions.js";
import { element, find, svgElement } from "./dom.js";
import { announce, on } from "./events.js";
import { patchedToken, placeOf } from "./intervals.js";
import { play } from "./player.js";
import { goTo, recordings } from "./recordings.js";
import { isModelReady } from "./status.js";
import { thumbnail } from "./thumbnail.js";
import { keepCurrent } from "./tokens.js";
import { addView, currentView, showView } from "./views.js";

/** @import { Point } from "./directions.js" */
/** @import { Token } from "./types.js" */

/**
 * @typedef {object} Scatter
 * @property {Token[]} tokens
 * @property {Point[]} positions
 * @property {string[]} doubts Why each measurement is doubtful, or nothing.
 * @property {string} caption
 */

const MARGIN_PX = 18;
const REACH_PX = 14;
const SYMBOL_PX = 16;
const GOLDEN_ANGLE = 137.5;

const speaker = find("#chart-speaker", HTMLSelectElement);

/** @type {Map<string, string>} One for each label, in both charts. */
const colours = new Map();

/**
 * Each new hue lies in the widest space between those that are taken.
 * @param {string} label
 */
function colourOf(label) {
  const { size } = colours;
  const next = `oklch(${[0.52, 0.68, 0.4][size % 3]} 0.16 ${(240 + size * GOLDEN_ANGLE) % 360})`;
  if (!colours.has(label)) colours.set(label, next);
  return colours.get(label) ?? next;
}

class Chart {
  /** @type {Scatter} */
  scatter = { tokens: [], positions: [], doubts: [], caption: "" };
  /** @type {Point[]} */
  places = [];
  current = -1;
  #requests = 0;

  /**
   * @param {string} name Both the element's id and what to ask the server for.
   * @param {[string, string] | null} axes The names of axes that run leftwards and downwards.
   */
  constructor(name, axes) {
    this.name = name;
    this.axes = axes;
    this.svg = find(`#${name}`, SVGSVGElement);
    this.svg.addEventListener("focus", () => activate(this));
    this.svg.addEventListener("click", (event) => this.#atPointer(event, (n) => this.pick(n)));
    this.svg.addEventListener("dblclick", (event) =>
      this.#atPointer(event, (n) => goTo(placeOf(this.scatter.tokens[n]), "phones")),
    );
    new ResizeObserver(() => this.draw()).observe(this.svg);
    keepCurrent(
      "charts",
      () => this.scatter.tokens,
      (tokens) => this.update(tokens),
    );
  }

  async load() {
    const caption = find(`#${this.name} + figcaption`);
    caption.textContent = "Measuring the tokens…";
    const request = ++this.#requests;
    const found = await get(this.name, { speaker: speaker.value });
    if (request !== this.#requests) return;
    this.scatter = found;
    this.current = -1;
    caption.textContent = this.scatter.caption;
    this.draw();
    activate(active);
  }

  draw() {
    const { tokens, positions, doubts } = this.scatter;
    this.svg.replaceChildren();
    if (!tokens.length || !this.svg.clientWidth) return;
    this.places = positions.map(this.#drawFrame());
    for (const [index, [cx, cy]] of this.places.entries()) {
      const { label } = tokens[index].interval;
      const kind = `point${doubts[index] ? " doubtful" : ""}${index === this.current ? " current" : ""}`;
      const point = svgElement("circle", {
        class: kind,
        cx,
        cy,
        r: 4,
        "--colour": colourOf(label),
      });
      point.append(svgElement("title", {}, `${label} in ${tokens[index].recording}`));
      this.svg.append(point);
    }
    /** @type {Point[]} */
    const taken = [];
    for (const label of new Set(tokens.map(({ interval }) => interval.label))) {
      const own = this.places.filter((_, index) => tokens[index].interval.label === label);
      const [x, usual] = [0, 1].map((axis) => median(own.map((place) => place[axis])));
      const y = freeHeight([x, usual], taken);
      taken.push([x, y]);
      this.svg.append(
        svgElement("text", { class: "symbol", x, y, "--colour": colourOf(label) }, label),
      );
    }
  }

  /**
   * Act on the point that is nearest to the pointer, even if a symbol or another point covers it.
   * @param {MouseEvent} event
   * @param {(index: number) => unknown} action
   */
  #atPointer({ clientX, clientY }, action) {
    const { left, top } = this.svg.getBoundingClientRect();
    const distances = this.places.map(([x, y]) =>
      Math.hypot(left + x - clientX, top + y - clientY),
    );
    const least = Math.min(...distances);
    if (least <= REACH_PX) action(distances.indexOf(least));
  }

  /** What is known of the current token's measurement. */
  describe() {
    const { positions, doubts, tokens } = this.scatter;
    const [f2, f1] = positions[this.current].map(Math.round);
    const doubt = doubts[this.current];
    return [
      this.axes ? `F1 ${f1} Hz, F2 ${f2} Hz` : "",
      doubt ? `The measurement is doubtful (${doubt}), so trust your ear.` : "",
      tokens[this.current].recording,
    ].filter(Boolean);
  }

  /**
   * Draw the axes, if there are any, and return the function from a position to a place.
   * @returns {(position: Point) => Point}
   */
  #drawFrame() {
    const { clientWidth: width, clientHeight: height } = this.svg;
    const [left, bottom] = this.axes ? [66, 54] : [MARGIN_PX, MARGIN_PX];
    const [xs, ys] = [0, 1].map((axis) => {
      const values = this.scatter.positions.map((position) => position[axis]);
      const low = Math.min(...values);
      return { low, range: Math.max(...values) - low || 1 };
    });
    /** @type {(position: Point) => Point} */
    const place = ([x, y]) => [
      width - MARGIN_PX - ((x - xs.low) / xs.range) * (width - left - MARGIN_PX),
      MARGIN_PX + ((y - ys.low) / ys.range) * (height - bottom - MARGIN_PX),
    ];
    if (!this.axes) return place;
    for (const { value, text } of ticks(xs.low, xs.low + xs.range, width / 70)) {
      const [x] = place([value, 0]);
      const line = svgElement("path", { class: "grid", d: `M${x} 0V${height - 40}` });
      this.svg.append(line, svgElement("text", { x, y: height - 31 }, text));
    }
    for (const { value, text } of ticks(ys.low, ys.low + ys.range, height / 50)) {
      const [, y] = place([0, value]);
      const line = svgElement("path", { class: "grid", d: `M54 ${y}H${width}` });
      this.svg.append(line, svgElement("text", { x: 38, y }, text));
    }
    this.svg.append(
      svgElement("text", { x: width / 2, y: height - 12 }, this.axes[0]),
      svgElement("text", { transform: `translate(12 ${height / 2}) rotate(-90)` }, this.axes[1]),
    );
    return place;
  }

  /** @param {number} index */
  pick(index) {
    this.current = index;
    for (const [n, point] of this.svg.querySelectorAll(".point").entries()) {
      point.classList.toggle("current", n === index);
    }
    activate(this);
    return play(placeOf(this.scatter.tokens[index]));
  }

  /** @param {Token[]} tokens */
  update(tokens) {
    this.scatter.tokens = tokens;
    this.draw();
    activate(active);
  }
}

/** @param {number[]} values */
const median = (values) => values.toSorted((one, other) => one - other)[values.length >> 1];

/**
 * The height near a place at which a symbol hides none of those that are `taken`, if there is one.
 * @type {(place: Point, taken: Point[]) => number}
 */
function freeHeight([x, y], taken) {
  const near = taken.filter(([other]) => Math.abs(other - x) < 1.5 * SYMBOL_PX);
  const heights = [0, -0.5, 0.5, -1, 1, -1.5, 1.5].map((steps) => y + steps * SYMBOL_PX);
  return heights.find((each) => near.every(([, at]) => Math.abs(at - each) >= SYMBOL_PX)) ?? y;
}

const soundMap = new Chart("sound-map", null);
const charts = [new Chart("vowel-chart", ["F2 (Hz)", "F1 (Hz)"]), soundMap];
let active = charts[0];
let mapAwaitsModel = false;

/** @returns {Token | undefined} */
export const currentInCharts = () => active.scatter.tokens[active.current];

/** @param {Chart} chart */
function activate(chart) {
  active = chart;
  const token = currentInCharts();
  const lines = token ? chart.describe() : ["Click a point to hear it."];
  const words = lines.map((line) => element("p", { class: "note" }, line));
  find("#picked div").replaceChildren(...(token ? [thumbnail(token)] : []), ...words);
  announce("tokens");
}

/** Show the charts or, if they are shown, move the focus to the other one. */
export function showCharts() {
  if (currentView === "charts") return charts.find((chart) => chart !== active)?.svg.focus();
  showView("charts");
  if (!currentInCharts()) return loadCharts();
}

function loadCharts() {
  mapAwaitsModel = !isModelReady();
  return Promise.all(charts.map((chart) => chart.load()));
}

on(["status"], () => {
  if (!mapAwaitsModel || !isModelReady()) return;
  mapAwaitsModel = false;
  soundMap.load();
});

speaker.addEventListener("change", loadCharts);
find("#measure-again").addEventListener("click", loadCharts);

on(["recordings"], () => {
  const names = [...new Set(recordings.flatMap((each) => each.speakers))].sort();
  const options = names.map((name) => new Option(name, name, false, name === speaker.value));
  speaker.replaceChildren(new Option("All speakers", ""), ...options);
  speaker.hidden = names.length < 2;
});

/** @param {Point} direction */
export function moveInCharts(direction) {
  const { places, current } = active;
  if (!active.scatter.tokens.length) return;
  return active.pick(current < 0 ? 0 : nearestTowards(places, current, direction));
}

addView("charts", {
  chosen: () => [currentInCharts() ?? []].flat(),
  showEdit(recording, patches) {
    /** @param {Token} token */
    const patched = (token) =>
      token.recording === recording ? patchedToken(token, patches) : token;
    for (const chart of charts) chart.update(chart.scatter.tokens.map(patched));
  },
  focus: () => active.svg.focus({ preventScroll: true }),
});
