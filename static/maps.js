/** Heat maps, box plots and a Venn diagram, as layers under Chart.js's axes. */
import { brief } from "./dom.js";
import { COLOURS, axisOf, draw } from "./plot.js";

/** Both rise in lightness or part by blue and orange, so that colour-blind readers see the same order. */
const RISING = [[0, 32, 77], [65, 77, 107], [124, 123, 120], [188, 175, 111], [255, 234, 70]];
const PARTING = [[0, 80, 140], [120, 180, 220], [250, 250, 250], [240, 170, 110], [170, 60, 0]];

/**
 * @param {number[][]} ramp
 * @param {number} share
 */
function colourAt(ramp, share) {
  const place = Math.min(Math.max(share || 0, 0), 0.9999) * (ramp.length - 1);
  const [low, high] = ramp.slice(Math.floor(place));
  return `rgb(${low.map((part, channel) => Math.round(part + (high[channel] - part) * (place % 1)))})`;
}

/** Where the cells around those centres meet. */
const edgesOf = (/** @type {number[]} */ at) => (at.length < 2 ? [at[0] - 0.5, at[0] + 0.5]
  : [1.5 * at[0] - at[1] / 2, ...at.slice(1).map((centre, k) => (centre + at[k]) / 2), 1.5 * at[at.length - 1] - at[at.length - 2] / 2]);

/**
 * An axis has positions, or names; with neither, its cells are counted from 1.
 * @typedef {{title: string, at?: number[], names?: string[], reverse?: boolean}} Side
 * @param {Side} side
 * @param {number} n
 */
function sideOf({ title, at, names, reverse = Boolean(names) }, n) {
  const edges = edgesOf(at ?? Array.from({ length: n }, (_, k) => k + 1));
  const named = names && {
    afterBuildTicks: (/** @type {any} */ axis) => Object.assign(axis, { ticks: names.flatMap((name, k) => (name ? { value: k + 1 } : [])) }),
    ticks: { autoSkip: false, font: { size: names.length > 25 ? 9 : 12 }, callback: (/** @type {number} */ k) => names[k - 1] },
  };
  const scale = { ...axisOf({ title, min: edges[0], max: edges[n] }), reverse, grid: { drawOnChartArea: false },
    ticks: { includeBounds: false, precision: at ? undefined : 0 }, ...named };
  return { edges, scale };
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {{x: Side, y: Side, values: (?number)[][], unit: string, parting?: boolean, range?: number[], frame?: {x: number[], y: number[]}}} map
 *   `values` has a row for each y. The colours span all but the extreme hundredth, unless there is a `range`.
 */
export function plotMap(canvas, { x, y, values, unit, parting = false, range, frame }) {
  const present = Float64Array.from(values.flat().flatMap((value) => value ?? [])).sort();
  const [least, most] = [0.005, 0.995].map((share) => present[Math.round(share * (present.length - 1))]);
  const [low, high] = range ?? (parting ? [-1, 1].map((sign) => sign * Math.max(-least, most)) : [least, most]);
  const ramp = parting ? PARTING : RISING;
  const [across, down] = [sideOf(x, values[0].length), sideOf(y, values.length)];
  const beforeDatasetsDraw = (/** @type {any} */ { ctx, scales, chartArea: { top, right, height } }) => {
    const xs = across.edges.map((edge) => scales.x.getPixelForValue(edge));
    const ys = down.edges.map((edge) => scales.y.getPixelForValue(edge));
    ctx.save();
    values.forEach((row, j) => row.forEach((value, k) => {
      ctx.fillStyle = value === null ? "#eef1f4" : colourAt(ramp, (value - low) / (high - low));
      ctx.fillRect(Math.min(xs[k], xs[k + 1]), Math.min(ys[j], ys[j + 1]), Math.abs(xs[k + 1] - xs[k]) + 0.5, Math.abs(ys[j + 1] - ys[j]) + 0.5);
    }));
    if (frame) {
      const [[x0, x1], [y0, y1]] = [frame.x.map((at) => scales.x.getPixelForValue(at)), frame.y.map((at) => scales.y.getPixelForValue(at))];
      Object.assign(ctx, { strokeStyle: COLOURS[1], lineWidth: 2 }).strokeRect(x0, y0, x1 - x0, y1 - y0);
    }
    for (let step = 0; step < height - 1; step++) {
      Object.assign(ctx, { fillStyle: colourAt(ramp, 1 - step / height) }).fillRect(right + 8, top + step, 10, 2);
    }
    Object.assign(ctx, { fillStyle: "#666", font: "11px sans-serif" }).fillText(brief(high), right + 22, top + 9, 42);
    ctx.fillText(brief(low), right + 22, top + height, 42);
    ctx.translate(right + 34, top + height / 2);
    ctx.rotate(-Math.PI / 2);
    Object.assign(ctx, { textAlign: "center" }).fillText(unit, 0, 0);
    ctx.restore();
  };
  return draw(canvas, "scatter", { datasets: [] },
    { events: [], layout: { padding: { right: 66 } }, scales: { x: across.scale, y: down.scale }, plugins: { legend: { display: false } } },
    [{ beforeDatasetsDraw }]);
}

/**
 * Quartiles, with whiskers to the extremes.
 * @param {HTMLCanvasElement} canvas
 * @param {string} title
 * @param {Record<string, {minimum: number, maximum: number, quartiles: number[]}>} groups
 */
export function plotBoxes(canvas, title, groups) {
  const names = Object.keys(groups).sort();
  const datasets = names.flatMap((name, index) => {
    const { minimum, maximum, quartiles: [lower, median, upper] } = groups[name];
    const [middle, left, right] = [index + 1, index + 0.75, index + 1.25];
    const strokes = [[[middle, minimum], [middle, lower]], [[middle, upper], [middle, maximum]], [[left, median], [right, median]],
      [[left, lower], [left, upper], [right, upper], [right, lower], [left, lower]]];
    return strokes.map((points, stroke) => ({ data: points.map(([x, y]) => ({ x, y })), showLine: true, pointRadius: 0,
      borderColor: COLOURS[index % COLOURS.length], borderWidth: stroke === 2 ? 3 : 1.5 }));
  });
  return draw(canvas, "scatter", { datasets },
    { events: [], scales: { x: sideOf({ title: "", names, reverse: false }, names.length).scale, y: axisOf({ title }) }, plugins: { legend: { display: false } } });
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {string[]} names Of the two sets.
 * @param {number[]} counts In the first alone, in both, and in the second alone.
 */
export function plotVenn(canvas, names, counts) {
  const afterDraw = (/** @type {any} */ { ctx, width, height }) => {
    const radius = Math.min(width / 3.4, height / 2.6);
    Object.assign(ctx, { textAlign: "center", font: "14px sans-serif", lineWidth: 2 });
    [-1, 1].forEach((side, index) => {
      ctx.beginPath();
      ctx.arc(width / 2 + 0.6 * side * radius, height / 2, radius, 0, 2 * Math.PI);
      Object.assign(ctx, { fillStyle: `${COLOURS[index]}22`, strokeStyle: COLOURS[index] }).fill();
      ctx.stroke();
      Object.assign(ctx, { fillStyle: "#333" }).fillText(names[index], width / 2 + side * radius, height / 2 - radius - 8);
    });
    counts.forEach((count, index) => ctx.fillText(count, width / 2 + (index - 1) * radius, height / 2 + 5));
  };
  return draw(canvas, "scatter", { datasets: [] }, { events: [], scales: { x: { display: false }, y: { display: false } } }, [{ afterDraw }]);
}
