/** Every plot, on the page and in the reports. */
import { element } from "./dom.js";

/** The palette of Okabe and Ito, which colour-blind readers can tell apart. Each colour has a marker of its own. */
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];
const MARKERS = ["circle", "triangle", "rect", "rectRot", "crossRot", "star"];
const GUIDE_COLOUR = "#7b8791";

export const MOST_LINES = COLOURS.length;

/**
 * @typedef {{x: ?number, y: ?number}} Point
 * @typedef {{label: string, points: Point[], kind?: "line" | "dots" | "both" | "guide"}} Series
 * @typedef {{title: string, min?: number, max?: number}} Scale
 */

/**
 * @param {(?number)[]} xs
 * @param {(?number)[]} ys
 */
export const zipped = (xs, ys) => xs.map((x, index) => ({ x, y: ys[index] }));

/** @param {Scale} scale */
const axisOf = ({ title, min, max }) => ({ type: "linear", min, max, title: { display: true, text: title } });

/**
 * @param {HTMLCanvasElement} canvas
 * @param {string} type
 * @param {object} data
 * @param {object} options
 */
function draw(canvas, type, data, options) {
  Chart.getChart(canvas)?.destroy();
  return new Chart(canvas, { type, data, options: { animation: false, maintainAspectRatio: false, devicePixelRatio: 2, ...options } });
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Scale} x
 * @param {Scale} y
 * @param {Series[]} series
 */
export function plotSeries(canvas, x, y, series) {
  const datasets = series.map(({ label, points, kind = "line" }, index) => {
    const colour = kind === "guide" ? GUIDE_COLOUR : COLOURS[index % MOST_LINES];
    return {
      label,
      data: points,
      borderColor: colour,
      backgroundColor: colour,
      borderWidth: kind === "line" || kind === "both" ? 1.75 : 1,
      borderDash: kind === "guide" ? [2 + 2 * index, 3] : [],
      showLine: kind !== "dots",
      pointRadius: kind === "dots" || kind === "both" ? 3 : 0,
      pointStyle: kind === "guide" ? "line" : MARKERS[index % MOST_LINES],
    };
  });
  const legend = { display: series.length > 1, labels: { usePointStyle: true, boxWidth: 8 } };
  return draw(canvas, "scatter", { datasets }, { scales: { x: axisOf(x), y: axisOf(y) }, plugins: { legend } });
}

/**
 * Bars to either side of zero.
 * @param {HTMLCanvasElement} canvas
 * @param {string} title
 * @param {{label: string, value: number}[]} bars
 */
export function plotBars(canvas, title, bars) {
  const dataset = { data: bars.map(({ value }) => value), backgroundColor: bars.map(({ value }) => COLOURS[Number(value > 0)]) };
  const options = { indexAxis: "y", scales: { x: axisOf({ title }), y: { ticks: { autoSkip: false } } }, plugins: { legend: { display: false } } };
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
  queueMicrotask(() => plot(canvas));
  return element("figure", "", element("figcaption", "", caption), element("div", "plot", canvas));
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {import("./api.js").Spectrum[]} spectra
 */
export function plotSpectra(canvas, spectra) {
  const series = spectra.slice(0, MOST_LINES).map(({ sample, axis, values }) => ({ label: sample, points: zipped(axis, values) }));
  const { axis } = spectra[0];
  return plotSeries(canvas, { title: "Wavenumber or wavelength", min: axis[0], max: axis[axis.length - 1] }, { title: "Value in the file" }, series);
}
