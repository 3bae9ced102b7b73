/** Calls to the public API. */

/**
 * @typedef {{value: ?number, low: ?number, high: ?number}} Estimate
 * @typedef {"auc" | "sensitivity" | "specificity" | "r_squared" | "rmse"} Figure
 * @typedef {{name: string, version: number}} ModelIdentity
 * @typedef {object} Result
 * @property {string} id
 * @property {string} subject
 * @property {string[]} samples
 * @property {ModelIdentity} model
 * @property {?number} probability
 * @property {?string} call
 * @property {?number} [prediction]
 * @property {{low: ?number, high: ?number}} [interval]
 * @property {{code: string, detail: string}[]} flags
 * @property {{n_subjects?: number} & Partial<Record<Figure, Estimate>>} merit
 * @typedef {{results: Result[], skipped: {model: ModelIdentity, detail: string}[], warnings: string[]}} Scored
 * @typedef {{sample: string, axis: number[], values: number[]}} Spectrum
 */

/**
 * Throws the server's own words where it refuses.
 * @param {string} path
 * @param {string} key
 * @param {FormData} form
 */
async function post(path, key, form) {
  const reply = await fetch(path, { method: "POST", headers: { Authorization: `Bearer ${key}` }, body: form });
  const body = await reply.json();
  if (!reply.ok) {
    throw new Error(body.detail);
  }
  return body;
}

/**
 * @param {string} key
 * @param {FormData} form
 * @returns {Promise<Scored>}
 */
export function scoreSpectra(key, form) {
  return post("v1/spectra", key, form);
}

/**
 * @param {string} key
 * @param {FormData} form
 * @returns {Promise<Spectrum[]>}
 */
export async function readSpectra(key, form) {
  return (await post("v1/inspect?modality=spectrum&values=true", key, form)).samples;
}
