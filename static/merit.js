/** A merit as tables and plots. */
import { brief, element, rounded, table } from "./dom.js";
import { plotSeries, plotted, zipped } from "./plot.js";

/** @typedef {import("./records.js").Merit} Merit */

/** @type {[import("./records.js").Figure, string][]} */
export const FIGURES = [
  ["auc", "AUC"],
  ["sensitivity", "Sensitivity"],
  ["specificity", "Specificity"],
  ["ppv", "Positive predictive value"],
  ["npv", "Negative predictive value"],
  ["accuracy", "Accuracy"],
  ["brier", "Brier score"],
  ["r", "R"],
  ["r_squared", "R squared"],
  ["rmse", "RMSE"],
  ["mae", "MAE"],
];

/** @param {import("./records.js").Estimate} [estimate] */
export const bracketed = (estimate) => (!estimate ? "" : estimate.value === null ? "undefined"
  : `${rounded(estimate.value)} (${rounded(estimate.low)} to ${rounded(estimate.high)})`);

/** @param {Merit} merit */
function figuresTable(merit) {
  const rows = [
    ...FIGURES.map(([key, name]) => [name, bracketed(merit[key])]),
    ["Calibration slope (ideally 1)", bracketed(merit.calibration?.slope)],
    ["Calibration intercept (ideally 0)", bracketed(merit.calibration?.intercept)],
    ["Average precision", merit.precision_recall ? rounded(merit.precision_recall.average_precision) : ""],
    ["Permutation p", merit.permutation_p ? brief(merit.permutation_p) : ""],
  ];
  return table(["Figure", "Value (95% interval)"], rows.filter(([, text]) => text));
}

/**
 * @param {Merit} merit
 * @param {string[]} classes
 */
function confusionTable({ confusion, per_class }, classes) {
  if (!confusion) {
    return null;
  }
  const names = per_class ? Object.keys(confusion) : [classes[1], classes[0]];
  const counts = per_class ? names.map((name) => names.map((called) => /** @type {import("./records.js").Counts} */ (confusion[name])[called])) : [[confusion.tp, confusion.fn], [confusion.fp, confusion.tn]];
  return table(["Truly", ...names.map((name) => `Called ${name}`)], counts.map((row, index) => [names[index], ...row.map(String)]));
}

const unit = (/** @type {string} */ title) => ({ title, min: 0, max: 1 });

/**
 * @param {string} label
 * @returns {import("./plot.js").Series}
 */
export const diagonal = (label, from = 0, to = 1) => ({ label, kind: "guide", points: zipped([from, to], [from, to]) });

/** @param {Merit} merit */
function decisionPlot({ decision_curve: curve }) {
  if (!curve) {
    return null;
  }
  const top = Math.ceil(10 * Math.max(curve.net_benefit[0], curve.treat_all[0])) / 10;
  return plotted("Decision curve", (canvas) => plotSeries(canvas, unit("Threshold probability"), { title: "Net benefit", min: -0.1, max: top }, [
    { label: "Model", points: zipped(curve.threshold, curve.net_benefit) },
    { label: "Act on all", kind: "guide", points: zipped(curve.threshold, curve.treat_all) },
    { label: "Act on none", kind: "guide", points: zipped([0, 1], [0, 0]) },
  ]));
}

/**
 * @param {Merit} merit
 * @param {string[]} classes
 */
export function meritPlots(merit, classes) {
  const each = Object.entries(merit.per_class ?? { [classes[1]]: merit });
  /**
   * @param {string} caption
   * @param {string[]} titles
   * @param {(own: Merit) => import("./plot.js").Point[] | undefined} pointsOf
   * @param {"line" | "both"} kind
   * @param {import("./plot.js").Series[]} guides
   */
  const curves = (caption, [x, y], pointsOf, kind, ...guides) => pointsOf(each[0][1]) && plotted(caption, (canvas) =>
    plotSeries(canvas, unit(x), unit(y), [...each.map(([label, own]) => ({ label, kind, points: pointsOf(own) ?? [] })), ...guides]));
  return [
    curves("ROC curve", ["1 - specificity", "Sensitivity"], ({ roc }) => roc && zipped(roc.false_positive_rate, roc.sensitivity), "line", diagonal("Chance")),
    curves("Calibration", ["Predicted probability", "Observed share"],
      ({ calibration }) => calibration?.curve.map(({ predicted, observed }) => ({ x: predicted, y: observed.value })), "both", diagonal("Ideal")),
    curves("Precision and recall", ["Recall", "Precision"], ({ precision_recall: own }) => own && zipped(own.recall, own.precision), "line"),
    decisionPlot(merit),
  ];
}

/**
 * @param {Merit} merit
 * @param {string[]} classes
 */
export function meritTables(merit, classes) {
  const byClass = Object.entries(merit.per_class ?? {}).map(([name, own]) => [name, ...[own.auc, own.sensitivity, own.specificity].map(bracketed)]);
  return element("div", "pair", figuresTable(merit), element("div", "", confusionTable(merit, classes),
    byClass.length > 0 && table(["Against the rest", "AUC", "Sensitivity", "Specificity"], byClass)));
}
