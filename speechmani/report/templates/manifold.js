// Every point is drawn to the same scales, so that a change of tube or spectrum can be seen.
const sum = (values) => values.reduce((total, value) => total + value, 0);
const largest = (rows) => Math.max(...rows.map((row) => Math.max(...row)));
const pixelsPerCm = Math.min(
  280 / Math.max(...details.lengths.map(sum)),
  60 / largest(details.radii),
);
const loudest = largest(details.levels);
const topHz = details.f0 * (details.levels[0].length + 1);
const rangeDb = 80;

const text = (x, y, anchor, words) =>
  `<text x="${x}" y="${y}" text-anchor="${anchor}">${words}</text>`;

function tubeOutline(lengths, radii) {
  let x = 10;
  const corners = lengths.flatMap((length, section) => {
    const radius = radii[section] * pixelsPerCm;
    const start = x;
    x += length * pixelsPerCm;
    return [
      [start, radius],
      [x, radius],
    ];
  });
  const upper = corners.map(([across, radius]) => `${across},${65 - radius}`);
  const lower = corners.map(([across, radius]) => `${across},${65 + radius}`);
  return (
    `<polyline class="tube" points="${[...upper.reverse(), ...lower].join(" ")}"/>` +
    text(10, 143, "start", "glottis") +
    text(x, 143, "end", `lips, ${sum(lengths).toFixed(1)} cm`)
  );
}

function spectrumBars(levels, formants) {
  const x = (hz) => 40 + (245 * hz) / topHz;
  const y = (db) => 18 + (160 * Math.min(loudest - db, rangeDb)) / rangeDb;
  const parts = [];
  for (let db = 0; db <= rangeDb; db += 20) {
    parts.push(`<path class="axis" d="M40 ${y(loudest - db)}H285"/>`);
    parts.push(text(35, y(loudest - db) + 4, "end", db ? `−${db}` : "0 dB"));
  }
  for (let hz = 0; hz <= topHz; hz += 1000)
    parts.push(text(x(hz), 193, "middle", hz ? `${hz / 1000} kHz` : 0));
  for (const [n, hz] of formants.filter((each) => each < topHz).entries()) {
    parts.push(`<path class="formant" d="M${x(hz)} 14V178"/>`);
    parts.push(text(x(hz), 10, "middle", `F${n + 1}`));
  }
  const bars = levels.map((db, n) => `M${x((n + 1) * details.f0)} 178V${y(db)}`);
  return `${parts.join("")}<path class="bars" d="${bars.join("")}"/>`;
}

function showPoint(index) {
  const formants = details.formants[index];
  document.getElementById("tube").innerHTML = tubeOutline(
    details.lengths[index],
    details.radii[index],
  );
  document.getElementById("spectrum").innerHTML = spectrumBars(details.levels[index], formants);
  document.getElementById("formants").textContent =
    `${formants.map((hz, n) => `F${n + 1} ${hz}`).join(", ")} Hz`;
}

document.addEventListener("soundpick", (event) => showPoint(event.detail.index));
showPoint(0);
