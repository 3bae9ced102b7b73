/** One model: what can be done with it, its merit, its own figures, and how it fares in use. */
import { call, download, get, getAll, may } from "./api.js";
import { brief, element, link, note, paragraph, percent, section, table } from "./dom.js";
import { findingPlots } from "./figures.js";
import { findingTables } from "./findings.js";
import { button, field, folded, form, go, refresh } from "./forms.js";
import { cohortSection, controlsPlot, describeModel, evaluationSection, meritSection, provenanceSection, recipeSection, summarySection } from "./model.js";
import { cohortName } from "./view-cohorts.js";
import { versioned } from "./view-models.js";

/** @typedef {import("./records.js").Model} Model */

/** @param {Model} model */
function stateForm({ id, state }) {
  const verb = state === "active" ? "Retire" : "Activate";
  const override = field({ name: "override", type: "checkbox", label: "Even if it is no better than chance" });
  return form([field({ name: "reason", help: "It is kept in the model's history." }), ...(state === "active" ? [] : [override])], verb, async (body) => {
    await call("POST", `/v1/models/${id}/${verb.toLowerCase()}`, { body });
    refresh();
  });
}

/** @param {Model} model */
async function evaluationForm(model) {
  const fits = (/** @type {{modality: string, id: string}} */ { modality, id }) => modality === model.modality && id !== model.id && id !== model.dataset;
  const [datasets, models] = (await Promise.all([getAll("/v1/datasets"), getAll("/v1/models")])).map((items) => items.filter(fits));
  return folded("Evaluate on another cohort", datasets.length === 0 ? paragraph(link("cohorts", "Upload a cohort"), " of other subjects first.") : form([
    field({ name: "dataset", label: "Cohort", choices: datasets.map((own) => [own.id, cohortName(own)]), required: true }),
    field({ name: "compare", label: "Compare with", choices: models.map((own) => [own.id, versioned(own)]) }),
    field({ name: "exclude", type: "texts", help: "Subjects to leave out, with commas between them." }),
  ], "Evaluate", async (body) => go(`jobs/${(await call("POST", `/v1/models/${model.id}/evaluations`, { body })).id}`)));
}

/** @param {Model} model */
async function useSection({ id }) {
  const [drift, controls] = await Promise.all([get(`/v1/models/${id}/drift`), getAll(`/v1/models/${id}/controls`)]);
  const drifted = drift.measures.filter((/** @type {{drifted: boolean}} */ own) => own.drifted);
  return section("In use", paragraph(drift.n_results === 0 ? "It has scored no new subject yet."
    : `Of its latest ${drift.n_results} results, ${drift.n_indeterminate} were indeterminate.${drift.drifted ? "" : " They show no drift from the training data."}`),
  drift.drifted && note("These samples have drifted from the training data."),
  drift.drifted && table(["Measure", "Beyond a decile of training", "p"],
    drifted.map((/** @type {any} */ own) => [own.measure, `${percent(own.share_beyond)}, on the ${own.side} side`, brief(own.p)])),
  controlsPlot(controls.reverse()));
}

const reportButton = (/** @type {Model} */ model) => button("Download the report", () => download(`/v1/models/${model.id}/report`, `${versioned(model)}.html`));

/** @type {import("./page.js").View} */
export async function modelView(id, query) {
  const reads = may("GET /v1/models/{id}/report");
  /** @type {[Model, any[]]} */
  const [found, evaluations] = await Promise.all([get(`/v1/models/${id}`), reads ? getAll(`/v1/models/${id}/evaluations`) : []]);
  const model = { ...found, findings: Object.assign({ samples: [] }, found.findings) };
  const [evaluate, use] = await Promise.all([may("POST /v1/models/{id}/evaluations") && evaluationForm(model), reads && useSection(model)]);
  const plots = findingPlots(model.findings);
  const external = evaluations.map((evaluation) => evaluationSection(evaluation, model.classes ?? []));
  const card = (/** @type {import("./dom.js").Child} */ content) => content && element("div", "card", content);
  requestAnimationFrame(() => external[evaluations.findIndex((own) => own.id === query.get("evaluation"))]?.scrollIntoView());
  return [versioned(model), element("p", "buttons", reads && Object.assign(link(`reports/${id}`, "Open the report"), { className: "button plain" }),
    may("GET /v1/models/{id}/artifact") && button("Export", () => download(`/v1/models/${id}/artifact`, `${versioned(model)}.safetensors`)),
    link(`results?model=${id}`, "Its results"), reads && model.dataset && link(`cohorts/${model.dataset}`, "Its cohort")),
  card(summarySection(model)), may("POST /v1/models/{id}/activate") && stateForm(model), evaluate, card(meritSection(model)), ...external.map(card),
  plots && section("Findings", plots), ...findingTables(model.findings, `/v1/models/${id}/csv`),
  ...[use, cohortSection(model), recipeSection(model), provenanceSection(model)].map(card)];
}

/** @type {import("./page.js").View} */
export async function reportView(id) {
  const [model, evaluations] = await Promise.all([get(`/v1/models/${id}`), getAll(`/v1/models/${id}/evaluations`)]);
  const findings = { samples: [], ...model.findings, n_outliers: model.findings.outliers?.length };
  return [`Model report: ${versioned(model)}`, element("p", "buttons", button("Print", () => window.print()), reportButton(model), link(`models/${id}`, "Back to the model")),
    element("div", "card report", describeModel({ ...model, findings }, evaluations))];
}
