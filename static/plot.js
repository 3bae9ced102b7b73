/** Lines, points and bars, on the page and in the reports. */
import { element } from "./dom.js";

/** The palette of Okabe and Ito, which colour-blind readers can tell apart. Each colour has a marker and a dash of its own. */
export const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];
const MARKERS = ["circle", "triangle", "rect", "rectRot", "crossRot", "star"];
const DASHES = [[], [7, 2], [2, 2], [9, 2, 2, 2], [4, 4], [12, 3]];
const GUIDE_COLOUR = "#7b8791";

/**
 * @typedef {{x: ?number, y: ?number, name?: string}} Point
 * @typedef {{label: string, points: Point[], kind?: "line" | "dots" | "both" | "guide" | "specks" | "steps"}} Series
 * @typedef {{title: string, min?: number, max?: number}} Scale
 */

/**
 * @param {(?number)[]} xs
 * @param {(?number)[]} ys
 */
export const zipped = (xs, ys) => xs.map((x, index) => ({ x, y: ys[index] }));

/** @param {Scale} scale */
export const axisOf = ({ title, min, max }) => ({ type: "linear", min, max, title: { display: Boolean(title), text: title }, ticks: { includeBounds: false } });

/**
 * @param {HTMLCanvasElement} canvas
 * @param {string} type
 * @param {object} data
 * @param {object} options
 * @param {object[]} plugins
 */
export function draw(canvas, type, data, options, plugins = []) {
  return new Chart(canvas, { type, data, plugins, options: { animation: false, maintainAspectRatio: false, devicePixelRatio: 2, ...options } });
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Scale} x
 * @param {Scale} y
 * @param {Series[]} series
 */
export function plotSeries(canvas, x, y, series) {
  const datasets = series.map(({ label, points, kind = "line" }, index) => {
    const colour = kind === "guide" || kind === "specks" ? GUIDE_COLOUR : COLOURS[index % COLOURS.length];
    return {
      label,
      data: points,
      borderColor: colour,
      backgroundColor: kind === "steps" ? `${colour}44` : colour,
      borderWidth: { line: 1.75, both: 1.75, specks: 0, dots: 1, guide: 1.25, steps: 1 }[kind],
      borderDash: kind === "guide" ? [2 + 2 * index, 3] : kind === "line" ? DASHES[index % DASHES.length] : [],
      showLine: kind !== "dots" && kind !== "specks",
      fill: kind === "steps",
      pointRadius: { line: 0, both: 3, specks: 1.5, dots: 3, guide: 0, steps: 0 }[kind],
      pointStyle: kind === "guide" ? "line" : kind === "specks" ? "circle" : MARKERS[index % MARKERS.length],
    };
  });
  const legend = { display: series.length > 1, labels: { usePointStyle: series.some(({ kind = "line" }) => kind !== "line"), boxWidth: 18, boxHeight: 6 } };
  const tooltip = { callbacks: { title: (/** @type {{raw: Point}[]} */ [first]) => first?.raw.name ?? "" } };
  return draw(canvas, "scatter", { datasets }, { scales: { x: axisOf(x), y: axisOf(y) }, plugins: { legend, tooltip } });
}

/**
 * A histogram with one value marked.
 * @type {(label: string, values: number[], markLabel: string, mark: number) => Series[]}
 */
export function binned(label, values, markLabel, mark) {
  const sorted = Float64Array.from(values).sort();
  const bins = Math.ceil(Math.sqrt(2 * values.length));
  const width = (sorted[sorted.length - 1] - sorted[0]) / bins || 1;
  const counts = Array(bins).fill(0);
  sorted.forEach((value) => counts[Math.min(Math.floor((value - sorted[0]) / width), bins - 1)]++);
  return [{ label, kind: "steps", points: counts.flatMap((y, k) => [k, k + 1].map((edge) => ({ x: sorted[0] + edge * width, y }))) },
    { label: markLabel, kind: "line", points: zipped([mark, mark], [0, Math.max(...counts)]) }];
}

/**
 * Upright bars, side by side for each series.
 * @type {(canvas: HTMLCanvasElement, x: string, y: string, labels: string[], series: [string, number[]][]) => Chart}
 */
export function plotColumns(canvas, x, y, labels, series) {
  const datasets = series.map(([label, data], index) => {
    const colour = COLOURS[index % COLOURS.length];
    return { label, data, borderColor: colour, borderWidth: 1.5, maxBarThickness: 60, backgroundColor: index % 2 ? `${colour}22` : colour };
  });
  return draw(canvas, "bar", { labels, datasets },
    { scales: { x: { ...axisOf({ title: x }), type: "category" }, y: axisOf({ title: y }) }, plugins: { legend: { display: series.length > 1 } } });
}

/**
 * Bars to either side of zero.
 * @param {HTMLCanvasElement} canvas
 * @param {string} title
 * @param {{label: string | string[], value: number}[]} bars A label may have several lines.
 */
export function plotBars(canvas, title, bars) {
  const dataset = { data: bars.map(({ value }) => value), maxBarThickness: 24, backgroundColor: bars.map(({ value }) => COLOURS[Number(value > 0)]) };
  const options = { indexAxis: "y", scales: { x: axisOf({ title }), y: { ticks: { autoSkip: false, font: { size: 11, lineHeight: 1.1 } } } }, plugins: { legend: { display: false } } };
  return draw(canvas, "bar", { labels: bars.map(({ label }) => label), datasets: [dataset] }, options);
}

/**
 * A figure that is drawn once the code that made it has put it on the page.
 * @param {string} caption
 * @param {(canvas: HTMLCanvasElement) => unknown} plot
 */
export function plotted(caption, plot) {
  const canvas = document.createElement("canvas");
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", caption);
  queueMicrotask(() => (canvas.isConnected ? plot(canvas) : setTimeout(() => plot(canvas))));
  return element("figure", "", element("figcaption", "", caption), element("div", "plot", canvas));
}
