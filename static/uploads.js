/** The part of a form that takes files, and the fields that settle how they are read. */
import { call, resolved, session } from "./api.js";
import { element } from "./dom.js";
import { field, folded, grid, valuesOf } from "./forms.js";

/** @type {[string, string][]} */
export const MODALITIES = [["spectrum", "Spectrum"], ["eem", "Fluorescence EEM"], ["panel", "Peptide panel"], ["expression", "Gene expression"],
  ["image", "Spectral image"]];

export const modalityName = (/** @type {string} */ modality) => Object.fromEntries(MODALITIES)[modality];

const SIDE_FILES = {
  samples: ["Sample sheet", "With the columns sample, subject and label, where the files do not have them."],
  blank: ["Blanks", "For EEMs."],
  absorbance: ["Absorbance spectra", "For EEMs."],
  annotation: ["Annotation", "For expression: ids with their symbols."],
};

/** @param {string[]} shown The names of fields that the form has elsewhere. */
function otherFields(shown) {
  const { content } = resolved(session.specification.paths["/v1/spectra"].post.requestBody);
  return Object.entries(resolved(content["multipart/form-data"].schema).properties)
    .filter(([name]) => !["data", "model", "modality", "prevalence", ...shown, ...Object.keys(SIDE_FILES)].includes(name))
    .map(([name, schema]) => field({ name, help: resolved(schema).description, choices: resolved(schema).enum }));
}

/**
 * @param {string[]} shown The names of fields that the form has elsewhere.
 * @param {boolean} withSheet Whether the sample sheet is in plain view.
 */
export function uploader(shown, withSheet) {
  const data = field({ name: "data", label: "Drop files here, or choose them", type: "files", required: true,
    help: "Instruments' own files, tables, workbooks, images, or a zip of them." });
  const sides = Object.entries(SIDE_FILES).map(([name, [label, help]]) => field({ name, label, help, type: "files" }));
  const others = otherFields(shown);
  const progress = Object.assign(element("progress", ""), { hidden: true });
  progress.setAttribute("aria-label", "Upload");
  data.node.classList.add("drop");
  data.node.addEventListener("dragover", (event) => event.preventDefault());
  data.node.addEventListener("drop", (event) => {
    event.preventDefault();
    choose(event.dataTransfer?.files ?? []);
  });

  function choose(/** @type {Iterable<File>} */ files) {
    const transfer = new DataTransfer();
    [...files].forEach((file) => transfer.items.add(file));
    Object.assign(data.input, { files: transfer.files }).dispatchEvent(new Event("change", { bubbles: true }));
  }

  /**
   * @param {string} path
   * @param {import("./records.js").Loose} values
   */
  async function send(path, values) {
    const body = new FormData();
    for (const [name, value] of Object.entries({ ...values, ...valuesOf([...others, data, ...sides]) })) {
      [value].flat().forEach((item) => body.append(name, item));
    }
    Object.assign(progress, { hidden: false, value: 0 });
    try {
      return await call("POST", path, { body, progress: (share) => (share < 1 ? Object.assign(progress, { value: share }) : progress.removeAttribute("value")) });
    } finally {
      progress.hidden = true;
    }
  }

  const node = element("div", "", data.node, withSheet && sides[0].node, folded("More files and fields", grid([...sides.slice(Number(withSheet)), ...others])), progress);
  return { node, choose, send, size: () => data.read().reduce((/** @type {number} */ sum, /** @type {File} */ file) => sum + file.size, 0) };
}
