// The vowel chart and the map of the sounds, on which every point is a token.

import { get } from "./api.js";
import { ticks } from "./axes.js";
import { nearestTowards } from "./directions.js";
import { element, find, svgElement } from "./dom.js";
import { announce } from "./events.js";
import { showTokens } from "./gallery.js";
import { patchedToken } from "./intervals.js";
import { play } from "./player.js";
import { goTo } from "./recordings.js";
import { placeOf, thumbnail } from "./thumbnail.js";
import { addView, currentView, showView } from "./views.js";

/** @import { Point } from "./directions.js" */
/** @import { Patch, Token } from "./types.js" */

/**
 * @typedef {object} Scatter
 * @property {Token[]} tokens
 * @property {Point[]} positions
 * @property {Record<string, string>} colours By label.
 * @property {string} caption
 */

const MARGIN_PX = 18;

class Chart {
  /** @type {Scatter} */
  scatter = { tokens: [], positions: [], colours: {}, caption: "" };
  /** @type {Point[]} */
  places = [];
  current = -1;

  /**
   * @param {string} name Both the element's id and what to ask the server for.
   * @param {[string, string] | null} axes The names of axes that run leftwards and downwards.
   */
  constructor(name, axes) {
    this.name = name;
    this.axes = axes;
    this.svg = find(`#${name}`, SVGSVGElement);
    this.svg.addEventListener("focus", () => activate(this));
    new ResizeObserver(() => this.draw()).observe(this.svg);
  }

  async load() {
    const caption = find(`#${this.name} + figcaption`);
    caption.textContent = "Measuring the tokens…";
    this.scatter = await get(this.name);
    this.current = -1;
    caption.textContent = this.scatter.caption;
    this.draw();
    activate(active);
  }

  draw() {
    const { tokens, positions, colours } = this.scatter;
    this.svg.replaceChildren();
    if (!tokens.length || !this.svg.clientWidth) return;
    this.places = positions.map(this.#drawFrame());
    for (const [index, [cx, cy]] of this.places.entries()) {
      const { label } = tokens[index].interval;
      const fill = Object.hasOwn(colours, label) ? colours[label] : "black";
      const kind = index === this.current ? "point current" : "point";
      const point = svgElement("circle", { class: kind, cx, cy, r: 4, fill });
      point.append(svgElement("title", {}, `${label} in ${tokens[index].recording}`));
      point.addEventListener("click", () => this.pick(index));
      point.addEventListener("dblclick", () => goTo(placeOf(tokens[index])));
      this.svg.append(point);
    }
    for (const [label, shade] of Object.entries(colours)) {
      const own = this.places.filter((_, index) => tokens[index].interval.label === label);
      if (!own.length) continue;
      const [x, y] = [0, 1].map((axis) => median(own.map((place) => place[axis])));
      const symbol = svgElement("text", { class: "symbol", x, y, "--colour": shade }, label);
      symbol.addEventListener("click", () => showTokens(label));
      this.svg.append(symbol);
    }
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

  /**
   * @param {string} recording
   * @param {Patch[]} patches
   */
  showEdit(recording, patches) {
    this.scatter.tokens = this.scatter.tokens.map((token) =>
      token.recording === recording ? patchedToken(token, patches) : token,
    );
    this.draw();
  }
}

/** @param {number[]} values */
const median = (values) => values.toSorted((one, other) => one - other)[values.length >> 1];

const charts = [new Chart("vowel-chart", ["F2 (Hz)", "F1 (Hz)"]), new Chart("sound-map", null)];
let active = charts[0];

/** @returns {Token | undefined} */
export const currentInCharts = () => active.scatter.tokens[active.current];

/** @param {Chart} chart */
function activate(chart) {
  active = chart;
  const token = currentInCharts();
  const advice = "Click a point to hear it, or a symbol to see all the tokens of that phone.";
  const words = element("p", { class: "note" }, token?.recording ?? advice);
  find("#picked div").replaceChildren(...(token ? [thumbnail(token)] : []), words);
  announce("tokens");
}

/** Show the charts or, if they are shown, move the focus to the other one. */
export function showCharts() {
  if (currentView === "charts") return charts.find((chart) => chart !== active)?.svg.focus();
  showView("charts");
  return Promise.all(charts.map((chart) => chart.load()));
}

/** @param {Point} direction */
export function moveInCharts(direction) {
  const { places, current } = active;
  if (!active.scatter.tokens.length) return;
  return active.pick(current < 0 ? 0 : nearestTowards(places, current, direction));
}

addView("charts", {
  chosen: () => [currentInCharts() ?? []].flat(),
  showEdit(recording, patches) {
    for (const chart of charts) chart.showEdit(recording, patches);
    activate(active);
  },
  focus: () => active.svg.focus({ preventScroll: true }),
});
