const ARROWS = { ArrowRight: [1, 0], ArrowLeft: [-1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** The nearest of `places` that lies in a direction from place `from`; `from` if there is none. */
function nearestTowards(places, from, [right, down]) {
  const costs = places.map(([x, y]) => {
    const [dx, dy] = [x - places[from][0], y - places[from][1]];
    const [ahead, aside] = [dx * right + dy * down, Math.abs(dx * down - dy * right)];
    return ahead > 0 ? ahead + 2 * aside + (aside * aside) / ahead / 4 : Infinity;
  });
  const least = Math.min(...costs);
  return least === Infinity ? from : costs.indexOf(least);
}

function addElement(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function moveRing(ring, [x, y]) {
  ring.setAttribute("cx", x);
  ring.setAttribute("cy", y);
  ring.setAttribute("visibility", "visible");
}

/** Size the picture, draw its axes, and return the function from a position to a place in it. */
function drawFrame(svg, map) {
  // Drawn at the size at which it is shown, so that text stays legible on a narrow screen.
  const width = Math.max(svg.parentElement.clientWidth, 300);
  const height = Math.min(Math.max(0.7 * width, 340), 540);
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  const hasAxes = map.axes.some(Boolean);
  const [left, bottom, margin] = hasAxes ? [72, 58, 24] : [24, 24, 24];
  let size = [width - left - margin, height - bottom - margin];
  const centre = [left + size[0] / 2, margin + size[1] / 2];
  if (hasAxes) {
    addElement(svg, "text", { x: centre[0], y: height - 12 }, map.axes[0]);
    addElement(svg, "text", { transform: `translate(12 ${centre[1]}) rotate(-90)` }, map.axes[1]);
  } else if (map.extent.some(Boolean)) {
    const scale = Math.min(size[0] / map.extent[0], size[1] / map.extent[1]);
    size = map.extent.map((extent) => extent * scale);
  }
  const place = ([x, y]) => [centre[0] + (x - 0.5) * size[0], centre[1] - (y - 0.5) * size[1]];
  for (const [text, share] of map.ticks[0]) {
    const [x] = place([share, 0]);
    addElement(svg, "path", { class: "grid", d: `M${x} 0V${height - 44}` });
    addElement(svg, "text", { x, y: height - 34 }, text);
  }
  for (const [text, share] of map.ticks[1]) {
    const [, y] = place([0, share]);
    addElement(svg, "path", { class: "grid", d: `M58 ${y}H${width}` });
    addElement(svg, "text", { x: 40, y }, text);
  }
  return place;
}

function colourMap(colouring, points, legend) {
  const single = (group) => {
    for (const [index, point] of points.entries()) {
      point.classList.toggle("dim", group !== null && colouring.groups[index] !== group);
    }
  };
  for (const [index, point] of points.entries()) {
    point.setAttribute("fill", colouring.colours[index]);
  }
  legend.replaceChildren();
  for (const [name, shade] of colouring.legend) {
    const entry = addElement(legend, "span", { style: `--shade: ${shade}` }, name);
    if (!colouring.groups) continue;
    entry.addEventListener("pointerenter", () => single(name));
    entry.addEventListener("pointerleave", () => single(null));
  }
}

/** Call `draw` now, and whenever the element's width changes, so that no text has to shrink. */
function drawToFit(element, draw) {
  let width = element.clientWidth;
  draw();
  addEventListener("resize", () => {
    if (element.clientWidth === width) return;
    width = element.clientWidth;
    draw();
  });
}

/** An arrow key picks the nearest place in its direction. Space and Enter pick the same again. */
function pickByKey(event, places, picked, pick) {
  const isAgain = event.key === " " || event.key === "Enter";
  if (!(isAgain || event.key in ARROWS) || !places.length) return;
  event.preventDefault();
  if (picked === null) pick(0);
  else pick(isAgain ? picked : nearestTowards(places, picked, ARROWS[event.key]));
}

/** Draw the map afresh, and return its points, their places and the ring that marks one. */
function drawPoints(svg, map, pick) {
  svg.replaceChildren();
  const place = drawFrame(svg, map);
  for (const [fill, positions] of map.backdrop) {
    const group = addElement(svg, "g", { class: "backdrop", fill });
    for (const [cx, cy] of positions.map(place)) addElement(group, "circle", { cx, cy, r: 4 });
  }
  const places = map.positions.map(place);
  const r = map.backdrop.length || svg.viewBox.baseVal.width < 500 ? 3.5 : 5;
  const points = places.map(([cx, cy], index) => {
    const point = addElement(svg, "circle", { cx, cy, r, class: "point" });
    addElement(point, "title", {}, map.titles[index]);
    point.addEventListener("click", () => pick(index));
    return point;
  });
  for (const [name, position] of map.landmarks) {
    const [x, y] = place(position);
    addElement(svg, "text", { x, y, class: "landmark" }, name);
  }
  const ring = addElement(svg, "circle", { r: 9, class: "ring", visibility: "hidden" });
  return { points, places, ring };
}

function drawMap(root) {
  const map = JSON.parse(root.querySelector("script").textContent);
  const parts = ["svg", "select", ".picked", ".legend"];
  const [svg, select, caption, legend] = parts.map((selector) => root.querySelector(selector));
  const pick = (index) =>
    root.dispatchEvent(new CustomEvent("soundpick", { bubbles: true, detail: { index } }));
  let drawn;
  let picked = null;
  const colour = () => {
    if (map.colourings.length)
      colourMap(map.colourings[select.selectedIndex], drawn.points, legend);
  };
  drawToFit(svg.parentElement, () => {
    drawn = drawPoints(svg, map, pick);
    colour();
    if (picked !== null) moveRing(drawn.ring, drawn.places[picked]);
  });

  document.addEventListener("soundpick", ({ target, detail: { index } }) => {
    const { family } = root.dataset;
    if (target !== root && !(family && family === target.dataset.family)) return;
    picked = index;
    moveRing(drawn.ring, drawn.places[index]);
    caption.textContent = map.titles[index];
    if (map.clips) play(map.clips[index]);
  });
  svg.addEventListener("keydown", (event) => pickByKey(event, drawn.places, picked, pick));
  select.addEventListener("change", colour);
  const isHeard = map.clips || root.dataset.family;
  caption.textContent = `Click a point to ${isHeard ? "hear" : "identify"} it.`;
}

document.querySelectorAll(".map[data-family]").forEach(drawMap);
