/** The list of models, and several side by side. */
import { call, get, getAll, may } from "./api.js";
import { element, link, minute, paragraph, table } from "./dom.js";
import { button, field, folded, form, go } from "./forms.js";
import { listing } from "./lists.js";
import { FIGURES, bracketed, diagonal } from "./merit.js";
import { plotSeries, plotted, zipped } from "./plot.js";
import { modalityName } from "./uploads.js";

/** @typedef {import("./records.js").Model} Model */

export const versioned = (/** @type {import("./records.js").ModelIdentity} */ { name, version }) => `${name} v${version}`;

export const stateBadge = (/** @type {{state: string}} */ { state }) => element("span", `badge ${state}`, state);

function importForm() {
  return folded("Import a model", form([field({ name: "data", label: "Artifact", type: "files", required: true }), field({ name: "name" })], "Import",
    async ({ data: [file], name = "" }) => {
      const body = new FormData();
      Object.entries({ name, data: file }).forEach(([part, value]) => body.append(part, value));
      go(`models/${(await call("POST", "/v1/models/import", { body })).id}`);
    }));
}

/** @type {import("./page.js").View} */
export async function modelsView() {
  const models = await getAll("/v1/models");
  const ticked = new Set();
  const tick = (/** @type {Model} */ model) => {
    const box = Object.assign(element("input", ""), { type: "checkbox", checked: ticked.has(model.id) });
    box.setAttribute("aria-label", `Compare ${versioned(model)}`);
    box.addEventListener("change", () => (box.checked ? ticked.add(model.id) : ticked.delete(model.id)));
    return box;
  };
  return ["Models", listing([
    ["", () => "", tick],
    ["Model", versioned, (model) => link(`models/${model.id}`, versioned(model))],
    ["State", ({ state }) => state, stateBadge],
    ["Kind", ({ modality }) => modalityName(modality)],
    ["AUC (95% interval)", ({ merit }) => merit.auc?.value, ({ merit }) => (merit.r ? `R ${bracketed(merit.r)}` : bracketed(merit.auc))],
    ["Subjects", ({ merit }) => merit.n_subjects],
    ["Made", ({ created_at }) => minute(created_at)],
  ], models, "No models yet."), models.length > 1 && element("p", "buttons", button("Compare those ticked", () => {
    if (ticked.size < 2) {
      throw new Error("Tick two or more models first.");
    }
    go(`compare/${[...ticked].join(",")}`);
  })), may("POST /v1/models/import") && importForm()];
}

/** @type {import("./page.js").View} */
export async function compareView(ids) {
  /** @type {Model[]} */
  const models = await Promise.all(ids.split(",").map((id) => get(`/v1/models/${id}`)));
  const rows = [["Recipe", ...models.map(({ recipe }) => recipe.name ?? "its own")], ["Subjects", ...models.map(({ merit }) => String(merit.n_subjects ?? ""))],
    ...FIGURES.map(([key, name]) => [name, ...models.map(({ merit }) => bracketed(merit[key]))])];
  const curves = models.flatMap(({ merit: { roc }, ...model }) => (roc ? { label: versioned(model), points: zipped(roc.false_positive_rate, roc.sensitivity) } : []));
  return ["Compare models", element("div", "card",
    table(["With 95% intervals", ...models.map((model) => link(`models/${model.id}`, versioned(model)))], rows.filter((row) => row.slice(1).some(Boolean))),
    curves.length > 0 && element("div", "narrow", plotted("ROC curves, out of fold", (canvas) =>
      plotSeries(canvas, { title: "1 - specificity", min: 0, max: 1 }, { title: "Sensitivity", min: 0, max: 1 }, [...curves, diagonal("Chance")]))),
    paragraph("Each figure is from the model's own validation. To test a difference, evaluate one on another cohort, and compare it with the other there."))];
}
