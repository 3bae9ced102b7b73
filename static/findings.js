/** Any findings as text: the single figures, and the tables. */
import { download, may, withQuery } from "./api.js";
import { brief, element } from "./dom.js";
import { button, field, folded, titled } from "./forms.js";
import { listing } from "./lists.js";

/** @typedef {import("./records.js").Loose} Loose */

const MOST_ITEMS = 14;
const SAMPLED_ROWS = 50;

const isRecord = (/** @type {unknown} */ value) => Boolean(value) && typeof value === "object" && !Array.isArray(value);

/** @type {(value: any) => string} */
const shortly = (value) => (Array.isArray(value) ? value.map(shortly).join(", ")
  : typeof value === "number" && !Number.isInteger(value) ? brief(value) : typeof value === "boolean" ? ["no", "yes"][Number(value)] : String(value ?? ""));

/**
 * The ways to what is short enough to be read.
 * @param {Loose} record
 * @returns {string[][]}
 */
function pathsIn(record) {
  return Object.entries(record).flatMap(([name, value]) => {
    const unreadable = Array.isArray(value) && (value.some((item) => typeof item === "object") || (value.length > MOST_ITEMS && typeof value[0] === "number"));
    return isRecord(value) ? pathsIn(value).map((path) => [name, ...path]) : unreadable ? [] : [[name]];
  });
}

/** @type {(record: Loose, path: string[]) => any} */
const at = (record, path) => path.reduce((inner, name) => inner?.[name], record);

const heading = (/** @type {string[]} */ path) => {
  const words = path.filter((name, k) => k === path.length - 1 || !["groups", "counts"].includes(name)).join(" ");
  return words.length > 1 ? titled(words).replace(/\bauc/gi, "AUC") : words;
};

/**
 * @param {Loose} findings
 * @returns {[string, string][]}
 */
export function findingFacts(findings) {
  const plotted = ["positional_variance", "surface", "stages", "cohort", "emission", "excitation", "axis", "axes", "scales", "prior"];
  return pathsIn(findings).filter(([name]) => !plotted.includes(name)).map((path) => [heading(path), shortly(at(findings, path))]);
}

/** @param {Loose[]} rows */
function searchable(rows) {
  const paths = new Map(rows.slice(0, SAMPLED_ROWS).flatMap(pathsIn).map((path) => [path.join("."), path]));
  /** @type {import("./lists.js").Column[]} */
  const columns = [...paths.values()].map((path) => [heading(path), (row) => at(row, path), (row) => shortly(at(row, path))]);
  const place = element("div", "", listing(columns, rows, ""));
  const search = field({ name: "search", label: "Find" });
  search.input.addEventListener("input", () => {
    const wanted = search.input.value.trim().toLowerCase();
    const holds = (/** @type {unknown} */ value) => typeof [value].flat()[0] === "string" && String(value).toLowerCase().includes(wanted);
    place.replaceChildren(listing(columns, rows.filter((row) => Object.values(row).some(holds)), "Nothing matches."));
  });
  return [rows.length > SAMPLED_ROWS && element("div", "fields", search.node), place];
}

/**
 * @param {Loose} findings
 * @param {string} path Where they download.
 */
export function findingTables(findings, path) {
  return Object.entries(findings).filter(([name, rows]) => isRecord(rows?.[0]) && name !== "heat_map").map(([name, rows]) => {
    const fold = folded(`${titled(name)} (${rows.length})`);
    const fill = () => fold.append(element("div", "", ...searchable(rows),
      may("GET /v1/analyses/{id}/csv") && element("p", "buttons", button("Download CSV", () => download(withQuery(path, { table: name }), `${name}.csv`)))));
    if (["table", "best", "balance", "comparison"].includes(name) && !rows[0].variable) {
      fold.open = true;
      fill();
    } else {
      fold.addEventListener("toggle", fill, { once: true });
    }
    return fold;
  });
}
