/** A model's methods, as a paragraph for a paper. */
import { brief, percent, rounded } from "./dom.js";

/** @typedef {import("./records.js").Model} Model */

/** @param {import("./records.js").Method} method */
export const methodName = ({ step, learner }) => step ?? learner ?? "";

/** @param {Model} model */
export function thresholdText({ threshold }) {
  const rules = {
    probability: "fixed beforehand",
    boundary: "the learner's own boundary",
    youden: "the maximum of Youden's index",
    sensitivity: `for a sensitivity of ${threshold?.required}`,
    specificity: `for a specificity of ${threshold?.required}`,
  };
  return threshold && `a probability of ${rounded(threshold.probability)} (${rules[threshold.rule ?? "probability"]})`;
}

/** @param {Model} model */
export function validationText({ recipe: { validation } }) {
  const { method, folds, repeats, test_fraction, group_by } = validation;
  const scheme = { "k-fold": `${folds}-fold cross-validation`, "hold-out": `holding out ${percent(test_fraction)}`, "leave-one-out": "leave-one-out cross-validation" };
  return `${scheme[method]}${repeats > 1 ? `, repeated ${repeats} times` : ""}, with ${group_by ? `each ${group_by}` : "each subject"} kept whole`;
}

/** @param {Model} model */
function decisionSentences(model) {
  if (model.target) {
    return ["Intervals of the figures come from a bootstrap of subjects, widened by 1.3 because folds share training subjects."];
  }
  const nested = model.recipe.validation.calibration === "nested";
  return [
    "Probabilities were calibrated on the out-of-fold scores by Platt's method.",
    model.threshold && `The positive class is called from ${thresholdText(model)}; in validation, ${
      nested ? "calibration and threshold were chosen within each training fold" : "each fold was calibrated on the others' scores"}.`,
    model.conformal && `Class-conditional conformal sets have a coverage of ${percent(model.conformal.coverage)}.`,
    "The AUC's interval is DeLong's, widened by 1.3 because folds share training subjects, and those of proportions are Wilson's.",
  ];
}

/** @param {Model} model */
export function methodsParagraph(model) {
  const { recipe, cohort, merit } = model;
  const chain = `${recipe.steps.map(methodName).join(", ") || "no steps"}, and then the learner ${methodName(recipe.learner)}`;
  if (!cohort) {
    return `The model applies ${chain}, with coefficients that were declared rather than fitted.`;
  }
  const classes = Object.entries(cohort.classes).map(([name, n]) => `${n} ${name}`).join(", ");
  return [
    `A model was trained with ${model.software ?? "assayd"} on ${cohort.n_subjects} subjects ${model.target ? `to predict ${model.target}` : `(${classes})`}.`,
    `Replicates were ${recipe.replicates === "keep" ? "scored apart" : "averaged"}, and went through ${chain}.`,
    `Performance was estimated by ${validationText(model)}.`,
    `Every step that learns${model.searched ? ", and the search for its settings," : ""} was refitted within each training fold, and no correction was made for unequal classes beyond the learner's own settings.`,
    ...decisionSentences(model),
    merit.permutation_p && `The whole validation was repeated on ${recipe.validation.permutations} permutations of the outcome (p = ${brief(merit.permutation_p)}).`,
    "The final model was fitted on all subjects by the same procedure.",
    model.limits && "New samples beyond out-of-fold limits on their residual and Hotelling distances, or that lack more than a fifth of the values, are reported as indeterminate.",
  ].filter(Boolean).join(" ");
}
