/** Cohorts: the list, an upload, and one cohort with its analyses. */
import { call, download, get, getAll, may } from "./api.js";
import { element, facts, link, minute, note, paragraph, section } from "./dom.js";
import { attempt, button, field, folded, form, go, grid, refresh, titled, valuesOf } from "./forms.js";
import { listing, pagedListing } from "./lists.js";
import { describeInspection } from "./samples.js";
import { MODALITIES, modalityName, uploader } from "./uploads.js";

/**
 * @typedef {import("./records.js").Dataset} Dataset
 * @typedef {import("./records.js").Parameter} Parameter
 */

/** A preview sends the files too, so beyond this it waits to be asked for. */
const MOST_PREVIEWED_BYTES = 64e6;

/** @type {Record<string, string[]>} */
const ONLY_FOR = { decompose: ["eem"], "kernel-map": ["image"], enrichment: ["expression", "panel"], "random-panels": ["panel", "expression"],
  staging: ["panel", "expression"] };

export const cohortName = (/** @type {Dataset} */ { name, modality, created_at }) => name ?? `${modalityName(modality)}, ${minute(created_at)}`;

/** What a form starts with. */
export function likelyClasses(/** @type {Dataset} */ { labels }) {
  const names = Object.keys(labels);
  const negative = names.find((name) => /^(control|healthy|normal|negative|hc)s?$/i.test(name)) ?? names[0];
  return { positive: names.find((name) => name !== negative), negative };
}

const labelsText = (/** @type {Dataset} */ { labels }) => Object.entries(labels).map(([label, n]) => `${label}: ${n}`).join(", ");

function uploadForm() {
  const fields = [field({ name: "name" }), field({ name: "modality", label: "Kind of measurement", choices: MODALITIES, required: true }),
    field({ name: "independent", type: "checkbox", label: "Without a subject, each sample is another person" })];
  const files = uploader([], true);
  const preview = element("div", "");
  let latest = 0;
  const showPreview = async () => {
    const turn = ++latest;
    preview.replaceChildren();
    const [read] = await Promise.allSettled([files.send("/v1/inspect?preview=true", valuesOf(fields))]);
    if (turn === latest && read.status === "rejected") {
      throw read.reason;
    }
    if (turn === latest && read.status === "fulfilled") {
      preview.append(describeInspection(read.value));
    }
  };
  const whole = form([...fields, files.node], "Upload", async (values) => go(`cohorts/${(await files.send("/v1/datasets", values)).id}`));
  const buttons = /** @type {HTMLElement} */ (whole.lastElementChild);
  buttons.append(button("Preview", showPreview));
  whole.addEventListener("change", ({ target }) => {
    if (target !== fields[0].input && files.size() > 0 && files.size() < MOST_PREVIEWED_BYTES) {
      attempt(whole, buttons, showPreview, false);
    }
  });
  return section("Upload a cohort", whole, preview);
}

/** @type {import("./page.js").View} */
export async function cohortsView() {
  return ["Cohorts", await pagedListing([
    ["Name", cohortName, (dataset) => link(`cohorts/${dataset.id}`, cohortName(dataset))],
    ["Kind", ({ modality }) => modalityName(modality)],
    ["Subjects", ({ n_subjects }) => n_subjects],
    ["Labels", labelsText],
    ["Warnings", ({ warnings }) => warnings.length || null],
    ["Uploaded", ({ created_at }) => minute(created_at)],
  ], "/v1/datasets", {}, "No cohorts yet."), may("POST /v1/datasets") && uploadForm()];
}

/**
 * What the study has that a parameter can name.
 * @param {Dataset} dataset
 * @param {import("./records.js").Loose[]} analyses
 * @returns {Promise<Record<string, Partial<Parameter>>>}
 */
async function offers(dataset, analyses) {
  const [models, sets] = await Promise.all([getAll("/v1/models"), getAll("/v1/gene-sets")]);
  const labels = { choices: Object.keys(dataset.labels) };
  const covariates = { suggestions: dataset.covariates };
  return {
    positive: labels, negative: labels, covariate: covariates, covariates, variable: covariates, by: covariates,
    model: { choices: models.filter(({ modality }) => modality === dataset.modality).map(({ id, name, version }) => [id, `${name} v${version}`]) },
    gene_sets: { choices: sets.map(({ id, name, n_sets }) => [id, `${name ?? id} (${n_sets} sets)`]) },
    differential: { choices: analyses.filter(({ analysis }) => analysis === "differential").map(({ id, created_at }) => [id, minute(created_at)]) },
  };
}

/**
 * @param {Dataset} dataset
 * @param {import("./records.js").Loose[]} analyses
 */
async function analysisForm(dataset, analyses) {
  const [{ items }, offered] = await Promise.all([get("/v1/steps"), offers(dataset, analyses)]);
  /** @type {import("./records.js").Described[]} */
  const kinds = items.filter((/** @type {any} */ { kind, name }) => kind === "analysis" && (ONLY_FOR[name]?.includes(dataset.modality) ?? true));
  const chosen = field({ name: "analysis", choices: kinds.map(({ name }) => [name, titled(name)]), required: true, value: "describe" });
  const place = element("div", "");
  /** @type {import("./forms.js").Field[]} */
  let fields = [];
  const showFields = () => {
    const { summary, parameters } = kinds.find(({ name }) => name === chosen.read()) ?? kinds[0];
    const own = parameters.filter(({ name }) => !["dataset", "analysis"].includes(name));
    /** @type {import("./records.js").Loose} */
    const values = chosen.read() === "cutoff" ? {} : likelyClasses(dataset); // without classes, a cut-off is a mixture's
    fields = own.map((parameter) => field({ ...parameter, ...offered[parameter.name], value: values[parameter.name] }));
    const isMain = (/** @type {unknown} */ _, /** @type {number} */ k) => own[k].required || own[k].name in offered;
    place.replaceChildren(paragraph(summary), grid(fields.filter(isMain)), folded("More settings", grid(fields.filter((made, k) => !isMain(made, k)))));
  };
  chosen.input.addEventListener("change", showFields);
  showFields();
  const sets = ONLY_FOR.enrichment.includes(dataset.modality) && folded("Add gene sets, for enrichment",
    form([field({ name: "data", label: "GMT file", type: "files", required: true })], "Add", async ({ data: [file] }) => {
      const body = new FormData();
      Object.entries({ name: file.name, data: file }).forEach(([name, value]) => body.append(name, value));
      await call("POST", "/v1/gene-sets", { body });
      refresh();
    }));
  return section("Run an analysis", form([chosen, place], "Run", async (values) => {
    go(`jobs/${(await call("POST", "/v1/analyses", { body: { dataset: dataset.id, ...values, ...valuesOf(fields) } })).id}`);
  }), sets);
}

/** @param {Dataset} dataset */
function appendForm({ id }) {
  const files = uploader([], true);
  return folded("Add samples", form([files.node], "Add samples", async () => {
    await files.send(`/v1/datasets/${id}/samples`, {});
    refresh();
  }));
}

/** @type {import("./page.js").View} */
export async function cohortView(id) {
  /** @type {[Dataset, any[]]} */
  const [dataset, analyses] = await Promise.all([get(`/v1/datasets/${id}`), getAll("/v1/analyses", { dataset: id })]);
  const { covers: { shape, ...axes }, lineage } = dataset;
  const ranges = Object.entries(axes).map(([name, parts]) => `; ${name} ${parts.map((/** @type {number[]} */ ends) => [ends].flat().map(Math.round).join(" to ")).join(", ")}`);
  return [cohortName(dataset), element("div", "card", facts([
    ["Kind", `${modalityName(dataset.modality)}, from the format ${dataset.format}`],
    ["Size", `${dataset.n_samples} samples of ${dataset.n_subjects} subjects`],
    ["Labels", labelsText(dataset) || "None"],
    ["Values", `${shape.join(" by ")}${ranges.join("")}`],
    ["Covariates", dataset.covariates.join(", ")],
    ["Declared", Object.entries(dataset.declared).map((pair) => pair.join(" ")).join(", ")],
    ["Checks", dataset.warnings.length === 0 && "Nothing to report"],
  ]), ...dataset.warnings.map(note), element("p", "buttons",
    may("POST /v1/models") && Object.assign(link(`train/${id}`, "Train a model"), { className: "button" }),
    button("Download CSV", () => download(`/v1/datasets/${id}/csv`)), !lineage && button("Download the original", () => download(`/v1/datasets/${id}/original`)))),
  !lineage && may("POST /v1/datasets") && appendForm(dataset),
  section("Analyses", listing([
    ["Analysis", ({ analysis }) => analysis, (own) => link(`analyses/${own.id}`, titled(own.analysis))],
    ["When", ({ created_at }) => minute(created_at)],
  ], analyses, "None yet.")), may("POST /v1/analyses") && await analysisForm(dataset, analyses)];
}
