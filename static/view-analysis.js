/** One analysis: its plots, its figures and its tables. */
import { download, get } from "./api.js";
import { element, facts, link, minute, note } from "./dom.js";
import { findingPlots } from "./figures.js";
import { findingFacts, findingTables } from "./findings.js";
import { button, titled } from "./forms.js";
import { characteristicsTable } from "./model.js";

/** @type {import("./page.js").View} */
export async function analysisView(id) {
  const { analysis, dataset, parameters, findings, warnings, created_at } = await get(`/v1/analyses/${id}`);
  const settings = Object.entries(parameters).filter(([name, value]) => !["dataset", "analysis"].includes(name) && String(value))
    .map(([name, value]) => `${name} ${typeof value === "object" ? JSON.stringify(value) : value}`);
  return [`Analysis: ${titled(analysis).toLowerCase()}`,
    element("div", "card", facts([["Run", element("span", "", `${minute(created_at)}, on `, link(`cohorts/${dataset}`, "this cohort"))],
      ["Settings", settings.join(", ")], ...findingFacts(findings)]), ...warnings.map(note),
    findings.non_negative !== undefined && button("Download for OpenFluor", () => download(`/v1/analyses/${id}/openfluor`))),
    analysis === "describe" && element("div", "card", characteristicsTable(findings.table, Object.keys(findings.groups))),
    findingPlots(findings, parameters), ...findingTables(findings, `/v1/analyses/${id}/csv`)];
}
