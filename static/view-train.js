/** Training, with a form made from the recipe and GET /v1/steps; and a job while it runs. */
import { call, get, getAll, may } from "./api.js";
import { element, link, minute, paragraph, percent, section } from "./dom.js";
import { button, field, folded, form, go, grid, problem, titled, valuesOf } from "./forms.js";
import { pagedListing } from "./lists.js";
import { cohortName } from "./view-cohorts.js";

/**
 * @typedef {import("./records.js").Loose} Loose
 * @typedef {import("./records.js").Dataset} Dataset
 */

/**
 * A step or a learner of a recipe, with its values filled in.
 * @param {Loose} method
 * @param {import("./records.js").Described[]} described
 */
function methodEditor(method, described) {
  const kind = "step" in method ? "step" : "learner";
  const own = described.find((item) => item.kind === kind && item.name === method[kind]);
  const fields = (own?.parameters ?? [{ name: "search", type: "list", help: "The learners to compare, as JSON." }])
    .map((parameter) => field({ ...parameter, value: method[parameter.name] }));
  return { node: folded(`${titled(kind)}: ${own?.name ?? "the best of several"}`, own && paragraph(own.summary), grid(fields)),
    read: () => ({ [kind]: method[kind], ...valuesOf(fields) }) };
}

/**
 * @param {Dataset} dataset
 * @param {Loose} recipe
 */
function outcomeFields({ labels, covariates }, recipe) {
  const names = Object.keys(labels);
  if (["pls", "svr"].includes(recipe.learner.learner)) {
    return [field({ name: "target", label: "Predict", choices: covariates, required: true, help: "A numeric covariate." })];
  }
  const negative = names.find((name) => /^(control|healthy|normal|negative|hc)s?$/i.test(name)) ?? names[0];
  return [
    field({ name: "positive", label: "Detect", choices: names, required: true, value: names.find((name) => name !== negative) }),
    field({ name: "negative", label: "Against", choices: names, required: true, value: negative }),
    ...(names.length > 2 ? [field({ name: "classes", type: "checkbox", label: `Tell all ${names.length} labels apart instead` })] : []),
  ];
}

/**
 * @param {Dataset} dataset
 * @param {Loose} recipe
 * @param {Loose} catalogue
 */
function recipeEditor(dataset, recipe, catalogue) {
  const outcome = outcomeFields(dataset, recipe);
  const methods = [...recipe.steps, recipe.learner].map((method) => methodEditor(method, catalogue.items));
  const validation = catalogue.validation.map((/** @type {import("./records.js").Parameter} */ parameter) => field(
    { ...parameter, default: recipe.validation?.[parameter.name] ?? parameter.default, ...(parameter.name === "group_by" ? { choices: dataset.covariates } : {}) }));
  const decision = [
    field({ name: "rule", label: "Threshold", choices: [["youden", "Youden's index"], ["sensitivity", "A required sensitivity"],
      ["specificity", "A required specificity"], ["probability", "A probability"]], help: "Without one, the recipe's own." }),
    field({ name: "threshold", label: "Its value", type: "number", default: 0.9 }),
    field({ name: "coverage", type: "number", default: 0.9, help: "Of the conformal sets." }),
    field({ name: "exclude", type: "texts", help: "Samples or subjects to leave out, with commas between them." }),
    field({ name: "seed", type: "integer", default: 1 }),
  ];
  const read = () => {
    const { classes, ...labels } = valuesOf(outcome);
    const { rule, threshold = 0.9, ...rest } = valuesOf(decision);
    const steps = methods.map((method) => method.read());
    return { ...(classes ? { classes: Object.keys(dataset.labels) } : labels), ...rest, validation: valuesOf(validation),
      threshold: rule === "probability" ? threshold : rule && rule !== "youden" ? { [rule]: threshold } : rule,
      recipe: { ...recipe, learner: steps.pop(), steps } };
  };
  return { read, nodes: [paragraph(recipe.summary), grid(outcome), folded("Steps and learner", ...methods.map(({ node }) => node)),
    folded("Validation", grid(validation)), folded("Threshold and more", grid(decision))] };
}

const jobsListing = () => pagedListing([
  ["Job", ({ kind }) => kind, ({ id, kind }) => link(`jobs/${id}`, titled(kind))],
  ["State", ({ state, progress }) => (state === "running" ? `running, ${percent(progress)}` : state)],
  ["Submitted", ({ created_at }) => minute(created_at)],
], "/v1/jobs", {}, "None yet.");

/** @type {import("./page.js").View} */
export async function trainView(id) {
  const [datasets, { items: recipes }, catalogue, jobs] = await Promise.all([getAll("/v1/datasets"), get("/v1/recipes"), get("/v1/steps"), jobsListing()]);
  const dataset = datasets.find((own) => own.id === id) ?? datasets[0];
  if (!dataset) {
    return ["Train a model", element("p", "empty", "There is no cohort to train on. ", link("cohorts", "Upload one"), ".")];
  }
  /** @type {Loose[]} */
  const fitting = recipes.filter((/** @type {Loose} */ own) => own.modality === dataset.modality && !own.published);
  const usual = fitting.find(({ name }) => ["spectra-pls-da", "eem-parafac-qda", "panel-rfe", "expression-svm", "wavelet-kernel-scan"].includes(name));
  const cohort = field({ name: "dataset", label: "Cohort", choices: datasets.map((own) => [own.id, cohortName(own)]), required: true, value: dataset.id });
  const chosen = field({ name: "recipe", choices: fitting.map(({ name }) => name), required: true, value: usual?.name });
  const place = element("div", "");
  /** @type {ReturnType<typeof recipeEditor>} */
  let editor;
  const showRecipe = () => {
    editor = recipeEditor(dataset, fitting.find(({ name }) => name === chosen.read()) ?? {}, catalogue);
    place.replaceChildren(...editor.nodes);
  };
  cohort.input.addEventListener("change", () => go(`train/${cohort.read()}`));
  chosen.input.addEventListener("change", showRecipe);
  showRecipe();
  const name = field({ name: "name", label: "Name of the model", required: true, value: dataset.name, help: "The same name again makes its next version." });
  return ["Train a model", form([cohort, chosen, name, place], "Train", async (values) => {
    go(`jobs/${(await call("POST", "/v1/models", { body: { ...values, ...editor.read() } })).id}`);
  }), section("Jobs", jobs)];
}

/** @type {import("./page.js").View} */
export async function jobView(id) {
  let job = await get(`/v1/jobs/${id}`);
  const progress = element("progress", "");
  const state = paragraph();
  const cancel = may("DELETE /v1/jobs/{id}") && button("Cancel", () => call("DELETE", `/v1/jobs/${id}`));
  const card = element("div", "card", state, progress, element("p", "buttons", cancel));
  state.setAttribute("role", "status");
  progress.setAttribute("aria-label", "Progress");
  const here = location.hash;
  async function follow() {
    while (["queued", "running"].includes(job.state) && location.hash === here) {
      state.textContent = job.state === "queued" ? "Waiting for a worker." : `Running: ${Math.floor(100 * job.progress)}%. You can leave this page.`;
      progress.value = job.progress;
      job = await call("GET", `/v1/jobs/${id}`, { wait: 1 });
    }
    const [, , collection, made] = job.result?.split("/") ?? [];
    const model = collection === "evaluations" && (await get(job.result)).model.id;
    if (job.result && location.hash === here) {
      location.replace(model ? `#/models/${model}?evaluation=${made}` : `#/${collection}/${made}`);
    } else {
      card.replaceChildren(job.state === "failed" ? problem(job.error) : paragraph(`The job was ${job.state}.`));
    }
  }
  follow().catch((error) => card.append(problem(error)));
  return [titled(job.kind), card];
}
