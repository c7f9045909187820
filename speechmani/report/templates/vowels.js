// The vowel charts. Picking a dot shows its token beside the chart, and plays it.
// The groups have the same shapes and dashes as in the figures for a paper.
const GROUP_SHAPES = [
  "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0",
  "M-.9-.9H.9V.9H-.9Z",
  "M0-1.3L1.3 0L0 1.3L-1.3 0Z",
  "M0-1.3L1.2 1H-1.2Z",
  "M0 1.3L1.2-1H-1.2Z",
  "M-.4-1.2H.4V-.4H1.2V.4H.4V1.2H-.4V.4H-1.2V-.4H-.4Z",
];
const GROUP_DASHES = ["none", "6 2", "1.5 2", "7 2 1.5 2", "13 3", "3 4.5"];
const REACH_PX = 14;

function addMark(parent, group, [x, y], radius, attributes) {
  const transform = `translate(${x} ${y}) scale(${radius})`;
  return addElement(parent, "path", { d: GROUP_SHAPES[group], transform, ...attributes });
}

/** Size the picture and draw its axes. Returns the function from shares to pixels, and its height. */
function drawVowelFrame(svg, chart) {
  const width = svg.parentElement.clientWidth;
  const [left, top, right] = [1, 42, 58];
  const [across, down] = [width - left - right, Math.min(0.95 * (width - right), 460)];
  svg.setAttribute("viewBox", `0 0 ${width} ${top + down + 8}`);
  const place = ([x, y]) => [left + x * across, top + y * down];
  addElement(svg, "rect", { class: "frame", x: left, y: top, width: across, height: down });
  for (const [text, share] of chart.ticks[0]) {
    const [x] = place([share, 0]);
    addElement(svg, "path", { class: "grid", d: `M${x} ${top}v${down}` });
    if (x > 14) addElement(svg, "text", { x, y: top - 10 }, text);
  }
  for (const [text, share] of chart.ticks[1]) {
    const [, y] = place([0, share]);
    addElement(svg, "path", { class: "grid", d: `M${left} ${y}h${across}` });
    addElement(svg, "text", { x: width - right + 20, y }, text);
  }
  addElement(svg, "text", { x: left + across / 2, y: 10 }, chart.axes[0]);
  const transform = `translate(${width - 9} ${top + down / 2}) rotate(-90)`;
  addElement(svg, "text", { transform }, chart.axes[1]);
  return [place, Math.min(down, across / 1.1)];
}

function drawClouds(layer, vowel, place, isGrouped) {
  const line = (shares, attributes) =>
    addElement(layer, "polyline", { points: shares.map(place).join(" "), ...attributes });
  const stroke = vowel.colour;
  for (const leader of vowel.leaders) line(leader, { class: "leader", stroke: vowel.ink });
  for (const { group, centre, ellipse, trajectory } of vowel.clouds) {
    line(ellipse, { stroke, "stroke-dasharray": GROUP_DASHES[group] });
    if (trajectory.length) {
      line(trajectory, { stroke });
      const [[x0, y0], [x, y]] = trajectory.slice(-2).map(place);
      const degrees = (180 * Math.atan2(y - y0, x - x0)) / Math.PI;
      const transform = `translate(${x} ${y}) rotate(${degrees})`;
      addElement(layer, "path", { d: "M0 0l-7-3v6z", fill: stroke, transform });
    }
    if (isGrouped) addMark(layer, group, place(centre), 5, { class: "mean", fill: stroke });
  }
}

/** Draw the chart afresh, and return the dots' places and the ring that marks one. */
function drawVowels(svg, chart) {
  svg.replaceChildren();
  const [place, side] = drawVowelFrame(svg, chart);
  const places = chart.dots.map((dot) => place(dot.at));
  const radius = side / (chart.dots.length > 500 ? 170 : 115);
  for (const [index, { row, label, group, colour, isLeftOut }] of chart.dots.entries()) {
    const style = { class: isLeftOut ? "token left-out" : "token", color: colour };
    addMark(svg, group, places[index], radius, { ...style, "data-row": row, "data-label": label });
  }
  for (const vowel of chart.vowels) {
    const layer = addElement(svg, "g", { class: "clouds", "data-label": vowel.label });
    drawClouds(layer, vowel, place, chart.groups.length > 0);
  }
  for (const { at, symbol, ink } of chart.vowels) {
    const [x, y] = place(at);
    const style = `font-size: ${side * chart.symbolHeight}px; fill: ${ink}`;
    addElement(svg, "text", { x, y, style, class: "symbol" }, symbol);
  }
  return { places, ring: addElement(svg, "circle", { r: 9, class: "ring", visibility: "hidden" }) };
}

function drawVowelLegend(legend, svg, chart) {
  const single = (label) => {
    for (const each of svg.querySelectorAll("[data-label]")) {
      each.classList.toggle("dim", label !== null && each.dataset.label !== label);
    }
  };
  legend.replaceChildren();
  for (const { label, colour } of chart.vowels) {
    const entry = addElement(legend, "span", { style: `--shade: ${colour}` }, label);
    entry.addEventListener("pointerenter", () => single(label));
    entry.addEventListener("pointerleave", () => single(null));
  }
  for (const [group, name] of chart.groups) {
    const entry = addElement(legend, "span", { class: "group" }, name);
    const key = document.createElementNS(svg.namespaceURI, "svg");
    key.setAttribute("viewBox", "0 0 44 12");
    addElement(key, "path", { d: "M0 6h44", "stroke-dasharray": GROUP_DASHES[group] });
    addMark(key, group, [22, 6], 4, {});
    entry.prepend(key);
  }
}

function describeChart({ dots, total, omitted, file }) {
  const count = (number) => number.toLocaleString("en");
  return [
    dots.length < total &&
      `${count(dots.length)} of the ${count(total)} tokens have a dot. The means are of them all.`,
    omitted && `The ${count(omitted)} rarest vowels did not fit.`,
    `For a paper: figures/${file}.pdf`,
  ]
    .filter(Boolean)
    .join(" ");
}

function exploreVowels(root) {
  const charts = JSON.parse(root.querySelector("script").textContent);
  const parts = [".chart > svg", "aside", ".legend", ".about"];
  const [svg, aside, legend, about] = parts.map((selector) => root.querySelector(selector));
  const invitation = [...aside.children];
  let [chart, picked, drawn] = [charts[0], null, null];
  const draw = () => {
    drawn = drawVowels(svg, chart);
    if (picked !== null) moveRing(drawn.ring, drawn.places[picked]);
    drawVowelLegend(legend, svg, chart);
    about.textContent = describeChart(chart);
  };
  const pick = (index) => {
    picked = index;
    moveRing(drawn.ring, drawn.places[index]);
    const card = document.getElementById(`token-${chart.dots[index].row}`);
    aside.replaceChildren(card.content.cloneNode(true));
    aside.querySelector(".tier button").click();
  };
  // The nearest dot wins, so that one which lies partly under another can still be picked.
  svg.addEventListener("pointerup", ({ clientX, clientY }) => {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
    const distances = drawn.places.map((place) => Math.hypot(place[0] - x, place[1] - y));
    const least = Math.min(...distances);
    if (least <= REACH_PX) pick(distances.indexOf(least));
  });
  svg.addEventListener("keydown", (event) => pickByKey(event, drawn.places, picked, pick));
  root.addEventListener("change", ({ target }) => {
    [chart, picked] = [charts[target.value], null];
    aside.replaceChildren(...invitation);
    draw();
  });
  drawToFit(svg.parentElement, draw);
}

document.querySelectorAll(".vowels").forEach(exploreVowels);
