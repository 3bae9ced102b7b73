/** Results as elements. Whatever users or the server wrote goes in as text, never as markup. */

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {?number} figure */
const rounded = (figure) => (figure === null ? "undefined" : figure.toFixed(2));

/** @param {import("./api.js").Estimate} estimate */
const withInterval = ({ value, low, high }) => `${rounded(value)} (95% interval ${rounded(low)} to ${rounded(high)})`;

/** @param {string} text */
const note = (text) => element("p", "flag", text);

/** @type {[import("./api.js").Figure, string][]} */
const FIGURES = [
  ["auc", "AUC"],
  ["sensitivity", "Sensitivity"],
  ["specificity", "Specificity"],
  ["r_squared", "R squared"],
  ["rmse", "RMSE"],
];

/** @param {import("./api.js").Result} result */
function describe(result) {
  const { merit, model, interval, prediction = null } = result;
  const validated = merit.n_subjects ? `validated on ${merit.n_subjects} subjects` : "not validated";
  const facts = [
    interval
      ? ["Prediction", withInterval({ value: prediction, ...interval })]
      : ["Probability", `${rounded(result.probability)} for the class that the model detects`],
    ["Samples", result.samples.join(", ")],
    ["Model", `${model.name}, version ${model.version}, ${validated}`],
    ...FIGURES.flatMap(([key, name]) => {
      const estimate = merit[key];
      return estimate ? [[name, withInterval(estimate)]] : [];
    }),
    ["Stored as", result.id],
  ];
  return element(
    "article",
    "",
    element("h2", "", `Subject ${result.subject}`),
    element("p", "call", result.call ?? rounded(prediction)),
    ...result.flags.map((flag) => note(flag.detail)),
    element("dl", "", ...facts.flatMap(([name, text]) => [element("dt", "", name), element("dd", "", text)])),
  );
}

/** @param {import("./api.js").Scored} scored */
export function describeScored({ results, skipped, warnings }) {
  return [
    ...warnings.map(note),
    ...results.map(describe),
    ...skipped.map(({ model, detail }) => note(`The model ${model.name} was skipped: ${detail}`)),
  ];
}
