/** Training, with a form made from the recipe and GET /v1/steps; and a job while it runs. */
import { call, get, getAll, may } from "./api.js";
import { element, link, minute, paragraph, percent, section } from "./dom.js";
import { button, field, folded, form, go, grid, problem, titled, valuesOf } from "./forms.js";
import { pagedListing } from "./lists.js";
import { cohortName, likelyClasses } from "./view-cohorts.js";

/**
 * @typedef {import("./records.js").Loose} Loose
 * @typedef {import("./records.js").Dataset} Dataset
 */

const USUAL_RECIPES = ["spectra-pls-da", "eem-parafac-qda", "panel-rfe", "expression-svm", "wavelet-kernel-scan"];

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
function outcomeFields(dataset, recipe) {
  const { labels, covariates } = dataset;
  const names = Object.keys(labels);
  if (["pls", "svr"].includes(recipe.learner.learner)) {
    return [field({ name: "target", label: "Predict", choices: covariates, required: true, help: "A numeric covariate." })];
  }
  const { positive, negative } = likelyClasses(dataset);
  const pair = [field({ name: "positive", label: "Detect", choices: names, required: true, value: positive }),
    field({ name: "negative", label: "Against", choices: names, required: true, value: negative })];
  const all = field({ name: "classes", type: "checkbox", label: `Tell all ${names.length} labels apart instead` });
  all.input.addEventListener("change", () => pair.forEach(({ input }) => Object.assign(input, { disabled: Boolean(all.read()) })));
  return names.length > 2 ? [...pair, all] : pair;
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
    field({ name: "threshold", label: "Threshold", type: "any", suggestions: ["0.5", "youden", "sensitivity 0.9", "specificity 0.9"],
      help: "A probability, `youden`, or what is required, as in `sensitivity 0.9`." }),
    field({ name: "coverage", type: "number", default: 0.9, help: "Of the conformal sets." }),
    field({ name: "exclude", type: "texts", help: "Samples or subjects to leave out, with commas between them." }),
    field({ name: "seed", type: "integer", default: 1 }),
  ];
  const read = () => {
    const { classes, ...labels } = valuesOf(outcome);
    const { threshold, ...rest } = valuesOf(decision);
    const [, figure, required] = /^([a-z]+) +(.+)$/.exec(threshold) ?? [];
    const steps = methods.map((method) => method.read());
    return { ...(classes ? { classes: Object.keys(dataset.labels) } : labels), ...rest, validation: valuesOf(validation),
      threshold: figure ? { [figure]: Number(required) } : threshold,
      recipe: { ...recipe, learner: steps.pop(), steps } };
  };
  return { read, general: [...validation, ...decision], outcome, nodes: [paragraph(recipe.summary), grid(outcome), folded("Steps and learner", ...methods.map(({ node }) => node)),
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
  if (datasets.length === 0 || (id && !datasets.some((own) => own.id === id))) {
    return ["Train a model", element("p", "empty", `There is no ${id ? "such " : ""}cohort to train on. `, link("cohorts", "Upload one"), ".")];
  }
  const cohort = field({ name: "dataset", label: "Cohort", choices: datasets.map((own) => [own.id, cohortName(own)]), required: true, value: id });
  const chosen = field({ name: "recipe", choices: [], required: true });
  const dataset = () => datasets.find((own) => own.id === cohort.read());
  const name = field({ name: "name", label: "Name of the model", required: true, value: dataset().name, help: "The same name again makes its next version." });
  const place = element("div", "");
  /** @type {ReturnType<typeof recipeEditor>} */
  let editor;
  /** What was entered stays, where the new form has a place for it. */
  const showRecipe = () => {
    const before = editor ? [...editor.general, ...editor.outcome] : [];
    editor = recipeEditor(dataset(), recipes.find((/** @type {Loose} */ own) => own.name === chosen.read()), catalogue);
    for (const { name: own, input } of [...editor.general, ...editor.outcome]) {
      const value = before.find((old) => old.name === own)?.input.value;
      if (value && (input instanceof HTMLInputElement || [...input.options].some((option) => option.value === value))) {
        input.value = value;
      }
    }
    place.replaceChildren(...editor.nodes);
  };
  const showCohort = () => {
    const wanted = [chosen.read(), ...USUAL_RECIPES];
    /** @type {string[]} */
    const fitting = recipes.flatMap((/** @type {Loose} */ own) => (own.modality === dataset().modality && !own.published ? own.name : []));
    chosen.input.replaceChildren(...fitting.map((own) => new Option(own, own, false, own === wanted.find((usual) => fitting.includes(usual)))));
    showRecipe();
  };
  cohort.input.addEventListener("change", () => {
    history.replaceState(null, "", `#/train/${cohort.read()}`);
    showCohort();
  });
  chosen.input.addEventListener("change", showRecipe);
  showCohort();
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
