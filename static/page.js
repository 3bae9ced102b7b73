/** The form: sends the files, and shows the results with the spectra as they were read. */

import { readSpectra, scoreSpectra } from "./api.js";
import { MOST_LINES, plotSpectra } from "./plot.js";
import { describeScored } from "./results.js";

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) {
    throw new Error(`the page has no ${id}`);
  }
  return found;
}

const key = byId("key", HTMLInputElement);
const submit = byId("submit", HTMLButtonElement);
const problem = byId("problem", HTMLElement);
const results = byId("results", HTMLElement);
const figure = byId("figure", HTMLElement);

function gatherForm() {
  const form = new FormData();
  for (const file of byId("files", HTMLInputElement).files || []) {
    form.append("data", file);
  }
  form.append("subject", byId("subject", HTMLInputElement).value.trim());
  return form;
}

/** @param {import("./api.js").Spectrum[]} spectra */
function showSpectra(spectra) {
  const shown = spectra.length > MOST_LINES ? `The first ${MOST_LINES} of ${spectra.length} spectra` : "The spectra";
  byId("caption", HTMLElement).textContent = `${shown}, as they were read`;
  figure.hidden = false;
  plotSpectra(byId("plot", HTMLCanvasElement), spectra);
}

async function score() {
  const form = gatherForm();
  const bearer = key.value.trim();
  results.replaceChildren(...describeScored(await scoreSpectra(bearer, form)));
  sessionStorage.setItem("key", bearer);
  showSpectra(await readSpectra(bearer, form));
}

key.value = sessionStorage.getItem("key") || "";
byId("form", HTMLFormElement).addEventListener("submit", async (event) => {
  event.preventDefault();
  results.replaceChildren();
  problem.hidden = figure.hidden = submit.disabled = true;
  try {
    await score();
  } catch (error) {
    problem.textContent = error instanceof Error ? error.message : String(error);
    problem.hidden = false;
  }
  submit.disabled = false;
});
