/** Samples as the server read them. */
import { element, note, paragraph } from "./dom.js";
import { plotMap } from "./maps.js";
import { plotBars, plotSeries, plotted, zipped } from "./plot.js";

/** @typedef {import("./records.js").Loose} Loose */

const MOST_MAPS = 2;
const MOST_BARS = 20;

/** Most files do not give their axis's unit, so both are named. */
export const axisScale = (/** @type {number[]} */ axis) => (
  { title: "Wavenumber (cm\u207B\u00B9) or wavelength (nm)", min: axis[0], max: axis[axis.length - 1] });

/**
 * @param {string} caption
 * @param {Loose} axes
 * @param {(?number)[][]} values A row for each emission.
 * @param {number[]} [range] Of the colours.
 */
export function eemPlot(caption, { emission, excitation }, values, range) {
  const y = excitation.length > 0 ? { title: "Excitation (nm)", at: excitation } : { title: "Scan" };
  return plotted(caption, (canvas) => plotMap(canvas,
    { x: { title: "Emission (nm)", at: emission }, y, values: values[0].map((_, k) => values.map((row) => row[k])), unit: "Intensity", range }));
}

/** @param {Loose[]} samples */
function featurePlot(samples) {
  const [{ sample, features, values }] = samples;
  if (samples.length === 1 && features.length <= MOST_BARS) {
    return plotted(sample, (canvas) => plotBars(canvas, "Value in the file",
      features.map((/** @type {string} */ label, /** @type {number} */ j) => ({ label, value: values[j] }))));
  }
  if (features.length <= 5 * MOST_BARS) {
    return plotted(`${features.length} features, from ${features[0]} to ${features[features.length - 1]}`, (canvas) =>
      plotSeries(canvas, { title: "Feature, in the order of the file" }, { title: "Value in the file" }, samples.map((own) => (
        { label: own.sample, kind: "dots", points: own.values.map((/** @type {number} */ y, /** @type {number} */ j) => ({ x: j + 1, y })) }))));
  }
  return plotted(`The values of ${features.length} features`, (canvas) =>
    plotSeries(canvas, { title: "Share of the features below", min: 0, max: 1 }, { title: "Value in the file" }, samples.map((own) => {
      const sorted = Float64Array.from(own.values.filter((/** @type {?number} */ value) => value !== null)).sort();
      return { label: own.sample, points: Array.from({ length: 201 }, (_, k) => ({ x: k / 200, y: sorted[Math.round(k / 200 * (sorted.length - 1))] })) };
    })));
}

/** @param {Loose[]} samples */
function imagePlots(samples) {
  const known = samples[0].wavelengths.length > 0;
  return [
    plotted(`${samples[0].sample}, ${samples[0].shape[1]} by ${samples[0].shape[0]} pixels`, (canvas) => plotMap(canvas,
      { x: { title: "Column of the thumbnail" }, y: { title: "Row", reverse: true }, values: samples[0].thumbnail, unit: "Sum of the channels" })),
    plotted("Mean spectrum", (canvas) => plotSeries(canvas, { title: known ? "Wavelength (nm)" : "Channel" }, { title: "Intensity" }, samples.map((own) => (
      { label: own.sample, points: zipped(known ? own.wavelengths : own.mean_spectrum.map((/** @type {number} */ _, /** @type {number} */ c) => c + 1), own.mean_spectrum) })))),
  ];
}

/** @param {Loose[]} samples */
function samplePlots(samples) {
  const [first] = samples;
  if (first.thumbnail) {
    return imagePlots(samples);
  }
  if (first.emission) {
    return samples.slice(0, MOST_MAPS).map((own) => eemPlot(own.sample, own, own.values));
  }
  return [first.features ? featurePlot(samples) : plotted(samples.length > 1 ? `The first ${samples.length} spectra` : first.sample, (canvas) =>
    plotSeries(canvas, axisScale(first.axis), { title: first.unit ?? "Value in the file" }, samples.map((own) => ({ label: own.sample, points: zipped(own.axis, own.values) }))))];
}

/**
 * @param {Loose} inspection With `preview`.
 * @param {string[]} said Warnings that are on the page already.
 */
export function describeInspection({ format, n_samples, samples, warnings }, said = []) {
  const count = (/** @type {string} */ name) => new Set(samples.flatMap((/** @type {Loose} */ own) => own[name] ?? [])).size;
  const counts = [["sample", n_samples], ["subject", count("subject")], ["label", count("label")]].filter(([, n]) => n > 0);
  return element("section", "card", element("h2", "", "As it was read"),
    paragraph(`${counts.map(([noun, n]) => `${n} ${noun}${n > 1 ? "s" : ""}`).join(", ")}; format: ${format}.`),
    ...warnings.filter((/** @type {string} */ text) => !said.includes(text)).map(note),
    element("div", "pair", ...samplePlots(samples.filter((/** @type {Loose} */ own) => own.values || own.thumbnail))));
}
