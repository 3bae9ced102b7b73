/** Each study's own figures, from the findings of a model or an analysis. A function draws nothing without its findings. */
import { brief, element } from "./dom.js";
import { plotBoxes, plotMap, plotVenn } from "./maps.js";
import { binned, plotBars, plotColumns, plotSeries, plotted, zipped } from "./plot.js";
import { axisScale, eemPlot } from "./samples.js";

/**
 * @typedef {import("./records.js").Loose} Loose
 * @typedef {(findings: Loose, parameters: Loose) => import("./dom.js").Child | import("./dom.js").Child[]} Figure
 */

const MOST_BOXES = 6;
const MOST_BARS = 15;

/**
 * @param {HTMLElement} figure
 * @param {number} rows That each need their name beside them.
 */
function tall(figure, rows) {
  /** @type {HTMLElement} */ (figure.lastChild).style.height = `${Math.max(18, 5 + 0.75 * rows)}rem`;
  return figure;
}

/**
 * @param {string} caption
 * @param {string[]} titles
 * @param {Loose[]} samples
 * @param {(sample: Loose) => number[]} place
 */
function scatter(caption, [x, y], samples, place) {
  const groupOf = (/** @type {Loose} */ own) => own.class ?? own.label ?? "Specimens";
  return plotted(caption, (canvas) => plotSeries(canvas, { title: x }, { title: y }, [...new Set(samples.map(groupOf))].sort().map((label) => (
    { label, kind: "dots", points: samples.filter((own) => groupOf(own) === label).map(place).flatMap((at) => (at ? { x: at[0], y: at[1] } : [])) }))));
}

/** @type {Figure} */
function classMeans({ class_means: own }) {
  const means = Object.entries(own?.means ?? {}).sort();
  if (own?.emission) {
    const highest = means.flatMap(([, values]) => values.flat()).reduce((most, value) => Math.max(most, value), 0);
    return means.map(([name, values]) => eemPlot(`Mean EEM: ${name}`, own, values, [0, highest]));
  }
  const x = own?.wavelengths ? { title: "Wavelength (nm)" } : own && axisScale(own.axis);
  return own && plotted("Mean spectra, as prepared", (canvas) =>
    plotSeries(canvas, x, { title: "Mean value" }, means.map(([label, values]) => ({ label, points: zipped(own.axis ?? own.wavelengths, values) }))));
}

/** @type {Figure} */
function boxes({ group_means = [], table = [] }) {
  const rows = [...group_means, ...table].filter(({ groups }) => groups && Object.values(groups).every((/** @type {any} */ own) => own.n > 0));
  const p = (/** @type {Loose} */ row) => (row.mann_whitney ?? row.kruskal_wallis)?.p ?? 1;
  return rows.length > 0 && element("div", "boxes", ...rows.sort((a, b) => p(a) - p(b)).slice(0, MOST_BOXES).map((row) => (
    plotted(`${row.feature ?? row.variable}, p = ${brief(p(row))}`, (canvas) => plotBoxes(canvas, row.feature ? "As the learner gets it" : row.variable, row.groups)))));
}

/** @type {Figure} */
function factors(findings) {
  const { components, ...axes } = findings.parafac ?? findings.tucker3 ?? findings;
  const scored = (findings.samples ?? []).filter((/** @type {Loose} */ own) => own.component_scores?.length > 1);
  return [
    ...(components?.[0]?.emission ? ["excitation", "emission"] : []).map((mode) => plotted(`Loadings of the ${mode}`, (canvas) =>
      plotSeries(canvas, { title: `${mode === "emission" ? "Emission" : "Excitation"} (nm)` }, { title: "Loading" },
        components.map((/** @type {Loose} */ own, /** @type {number} */ k) => ({ label: String(k + 1), points: zipped(axes[mode], own[mode]) }))))),
    scored.length > 0 && scatter("Component scores", ["Component 1", "Component 2"], scored, (own) => own.component_scores),
  ];
}

/** @type {Figure} */
function places({ samples = [], axes = ["Map 1", "Map 2"] }) {
  return samples[0]?.map?.length > 1 && scatter("Map of the specimens", axes, samples, ({ map }) => map);
}

/** @type {Figure} */
function stages(findings) {
  const { positional_variance: variance, order } = findings["event-model"] ?? findings;
  const names = variance ? order.flat() : [];
  const counts = Object.entries(findings.stages?.counts ?? {}).sort();
  return [
    variance && tall(plotted("Positional variance", (canvas) => plotMap(canvas, { x: { title: "Place in the order of events" }, y: { title: "", names },
      values: names.map((/** @type {string} */ name) => variance[name]), unit: "Probability", range: [0, 1] })), names.length),
    counts.length > 0 && plotted("Stages", (canvas) => plotColumns(canvas, "Stage", "Subjects", Object.keys(counts[0][1]), counts)),
  ];
}

/** Points that would be drawn on top of each other are drawn once. */
function thinned(/** @type {{x: number, y: number}[]} */ points) {
  const [wide, high] = [points.reduce((most, { x }) => Math.max(most, Math.abs(x)), 0), points.reduce((most, { y }) => Math.max(most, y), 0)];
  return [...new Map(points.map((point) => [1000 * Math.round(120 * point.x / wide) + Math.round(150 * point.y / high), point])).values()];
}

/** @type {Figure} */
function volcano({ table = [], scale }, { fdr = 0.05, covariate, positive }) {
  const size = table[0]?.tau === undefined ? "effect" : "tau";
  const pointsOf = (/** @type {(row: Loose) => boolean} */ wanted) => thinned(table.filter((/** @type {Loose} */ row) => row.p !== null && wanted(row))
    .map((/** @type {Loose} */ row) => ({ x: row[size], y: -Math.log10(Math.max(row.p, 1e-300)), name: row.symbol ?? row.feature })));
  const title = size === "tau" ? `Kendall's tau with ${covariate}` : scale === "log" ? "log2 fold change" : "Difference";
  return table[0]?.[size] !== undefined && plotted("Volcano plot", (canvas) => plotSeries(canvas, { title }, { title: "-log10 p", min: 0 }, [
    { label: positive ? `Lower in ${positive}` : "Falls", kind: "dots", points: pointsOf((row) => row.q < fdr && row[size] < 0) },
    { label: positive ? `Higher in ${positive}` : "Rises", kind: "dots", points: pointsOf((row) => row.q < fdr && row[size] > 0) },
    { label: `q of ${fdr} or more`, kind: "specks", points: pointsOf((row) => row.q >= fdr) },
  ]));
}

/** @type {Figure} */
function heatMap({ heat_map: features = [], samples = [] }) {
  /** @type {Loose[]} */
  const sorted = samples.filter((/** @type {Loose} */ own) => own.heat_map).sort((/** @type {Loose} */ a, /** @type {Loose} */ b) => a.class.localeCompare(b.class));
  const names = sorted.map((own, k) => (own.class === sorted[k - 1]?.class ? "" : `${own.class} \u2192`));
  return features.length > 0 && tall(plotted("The best features in each specimen", (canvas) => plotMap(canvas, {
    x: { title: "Specimens, by class", names, reverse: false }, y: { title: "", names: features.map((/** @type {Loose} */ own) => own.symbol ?? own.feature) },
    values: features.map((/** @type {unknown} */ _, /** @type {number} */ j) => sorted.map((own) => own.heat_map[j])), unit: "z-score", parting: true,
  })), features.length);
}

/** @type {Figure} */
function enrichment({ venn, table = [] }) {
  return [
    table[0]?.fold_enrichment !== undefined && plotted("The most enriched sets", (canvas) => plotBars(canvas, "-log10 q", table.slice(0, MOST_BARS).map(
      (/** @type {Loose} */ { set, q, n_genes, size }) => ({ label: `${set.slice(0, 32)} (${n_genes}/${size})`, value: -Math.log10(Math.max(q, 1e-300)) })))),
    venn && plotted(`Genes: ${venn.both} in both`, (canvas) => plotVenn(canvas, ["In the model", "Differential"], [venn.model_only, venn.both, venn.differential_only])),
  ];
}

/** @type {Figure} */
function scalograms(findings) {
  const { mean_scalograms = {}, difference_scalogram, stride } = findings["top-differences"] ?? {};
  const plot = (/** @type {string} */ caption, /** @type {number[][]} */ values, parting = false) => plotted(caption, (canvas) => plotMap(canvas,
    { x: { title: "Point of the spectrum", at: values[0].map((_, k) => 1 + k * stride) }, y: { title: "Scale, by its number" }, values, unit: "Coefficient", parting }));
  return [...Object.entries(mean_scalograms).map(([name, values]) => plot(`Mean scalogram: ${name}`, values)),
    difference_scalogram && plot("Difference scalogram", difference_scalogram, true)];
}

/** @type {Figure} */
function surfaces(findings) {
  const { surface } = findings["kernel-map"] ?? findings;
  const { region, p_surface: scan } = findings["region-scan"] ?? {};
  /** @type {(caption: string, grid: Loose, values: (?number)[][], unit: string) => HTMLElement} */
  const plot = (caption, { x, y }, values, unit) => plotted(`${caption}${region ? ", with the region" : ""}`, (canvas) =>
    plotMap(canvas, { x: { title: "UMAP 1", at: x }, y: { title: "UMAP 2", at: y }, values, unit, frame: region }));
  return [
    ...Object.entries(surface?.classes ?? (surface ? { "all images": surface } : {})).map(([name, own]) => (
      plot(`Kernels of ${name}`, surface, own.frequency.map((/** @type {number[]} */ row) => row.map((share) => share || null)), "Share of the kernels"))),
    surface && plot("Mean intensity of the kernels", surface, surface.intensity, "Intensity"),
    scan && plot("The scan", scan, scan.p.map((/** @type {(?number)[]} */ row) => row.map((p) => (p === null ? p : -Math.log10(Math.max(p, 1e-300))))), "-log10 p"),
  ];
}

/** @type {Figure} */
function distributions({ histogram, cutoff, samples = [], balance }, { variable }) {
  const values = cutoff === undefined ? [] : samples.flatMap((/** @type {Loose} */ own) => own.value ?? []);
  return [
    histogram && plotted("Random panels, on the held-out subjects", (canvas) => plotColumns(canvas, "AUC", "Panels",
      histogram.map((/** @type {number} */ _, /** @type {number} */ k) => brief((k + 0.5) / histogram.length)), [["Panels", histogram]])),
    values.length > 0 && plotted(`The cut-off, ${brief(cutoff)}`, (canvas) => plotSeries(canvas, { title: variable }, { title: "Subjects", min: 0 }, binned("Subjects", values, "Cut-off", cutoff))),
    balance && plotted("Balance", (canvas) => plotColumns(canvas, "", "Standardised difference", balance.map((/** @type {Loose} */ own) => `${own.covariate} (${own.group})`),
      ["before", "after"].map((when) => [`${when} matching`, balance.map((/** @type {Loose} */ own) => own[when])]))),
  ];
}

/**
 * @param {Loose} findings
 * @param {Loose} parameters Of an analysis.
 */
export function findingPlots(findings, parameters = {}) {
  const plots = [classMeans, factors, places, stages, volcano, heatMap, enrichment, scalograms, surfaces, distributions, boxes]
    .flatMap((figure) => figure(findings, parameters)).filter(Boolean);
  return plots.length > 0 && element("div", "card pair", ...plots);
}
