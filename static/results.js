/** Results as elements. */
import { brief, element, facts, minute, note, percent, rounded, withInterval } from "./dom.js";
import { FIGURES } from "./merit.js";
import { plotBars, plotted } from "./plot.js";

/** @param {import("./api.js").Reason} reason */
function reasonLabel({ feature, symbol, value, band, excitation, emission, excitation_peak, emission_peak, z }) {
  const range = (/** @type {number[]} */ ends) => ends.map(Math.round).join(" to ");
  const place = band ? range(band) : excitation && emission ? `Ex ${range(excitation)}, Em ${range(emission)} nm` : symbol || feature;
  const peak = excitation_peak ? ` (Ex ${excitation_peak}, Em ${emission_peak} nm)` : "";
  return `${place}${peak}: ${feature ? `${brief(value)}, ` : ""}${(z ?? 0) > 0 ? "+" : ""}${z?.toFixed(1)} SD`;
}

/** @param {import("./api.js").Result} result */
function explanationPlot({ details: { explanation = [] } }) {
  const bars = explanation.map((reason) => ({ label: reasonLabel(reason), value: reason.contribution }));
  return bars.length > 0 && plotted("What moved the score most, with its distance from the training mean",
    (canvas) => plotBars(canvas, "Change in the score", bars));
}

/** @param {import("./api.js").Result} result */
function probabilityText({ probability, threshold, prevalence, probabilities }) {
  if (probabilities) {
    return Object.entries(probabilities).map(([name, chance]) => `${name} ${rounded(chance)}`).join(", ");
  }
  const assumed = prevalence ? `, at a prevalence of ${percent(prevalence)}` : "";
  return probability !== null && `${rounded(probability)} for the class that the model detects${assumed}; it is called from ${rounded(threshold)}`;
}

/** @param {import("./api.js").Result} result */
function plausibleText({ conformal }) {
  return conformal && `${conformal.set.join(" or ") || "Typical of no class"}. The true class is in this set for ${percent(conformal.coverage)} of subjects.`;
}

/** @param {import("./api.js").Result} result */
export function describeResult(result) {
  const { merit, model, interval, details, prediction = null } = result;
  const validated = merit.n_subjects ? `validated on ${merit.n_subjects} subjects` : "not validated";
  const spread = details.replicate_spread ? `, which differ by ${brief(details.replicate_spread)} (SD)` : "";
  return element(
    "article",
    "",
    element("h2", "", `Subject ${result.subject}`),
    element("p", "call", result.call ?? rounded(prediction)),
    ...result.flags.map((flag) => note(flag.detail)),
    facts([
      ["Prediction", interval && withInterval({ value: prediction, ...interval })],
      ["Probability", probabilityText(result)],
      ["Plausible", plausibleText(result)],
      ["Samples", result.samples.join(", ") + spread],
      ["Visit", result.visit],
      ["Collected", result.collected_at],
      ["Batch", result.batch],
      ["Model", `${model.name}, version ${model.version}, ${validated}`],
      ...FIGURES.map(([key, name]) => {
        const estimate = merit[key];
        return /** @type {[string, string | undefined]} */ ([name, estimate && withInterval(estimate)]);
      }),
      ["Stored as", `${result.id}, ${minute(result.created_at)}`],
    ]),
    explanationPlot(result),
  );
}

/** @param {import("./api.js").Scored} scored */
export function describeScored({ results, controls, skipped, warnings }) {
  return [
    ...warnings.map(note),
    ...controls.map(({ samples, reason }) => note(`The control ${samples.join(", ")} ${reason ? `failed: ${reason}` : "passed"}.`)),
    ...results.map(describeResult),
    ...skipped.map(({ model, detail }) => note(`The model ${model.name} was skipped: ${detail}`)),
  ];
}
