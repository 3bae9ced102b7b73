/** The audit log, and its verification. */
import { download, get, getAll, withQuery } from "./api.js";
import { element, minute } from "./dom.js";
import { button, field, form, go } from "./forms.js";
import { pagedListing } from "./lists.js";

const ACTIONS = ["result.create", "dataset.create", "model.create", "model.activate", "model.retire", "key.create", "key.revoke", "key.refuse"];

/** @type {import("./page.js").View} */
export async function auditView(_, query) {
  const filters = Object.fromEntries(query);
  const keys = new Map((await getAll("/v1/keys")).map(({ id, name, role }) => [id, name ?? `${role} \u2026${id.slice(-6)}`]));
  const verdict = element("span", "");
  verdict.setAttribute("role", "status");
  const verify = button("Verify the log", async () => {
    const { intact, entries, entry, problem } = await get("/v1/audit/verify", { chain: filters.chain });
    Object.assign(verdict, intact ? { className: "badge active", textContent: `Intact: ${entries} entries` }
      : { className: "problem", textContent: `Broken at entry ${entry}: ${problem}` });
  });
  return ["Audit log", element("p", "buttons", verify, button("Download CSV", () => download(withQuery("/v1/audit/csv", filters))), verdict),
    form([{ name: "action", suggestions: ACTIONS }, { name: "actor", label: "Key", choices: [...keys] }, { name: "target" },
      { name: "chain", choices: ["study", "unknown-keys"], required: true }].map((parameter) => field({ ...parameter, value: filters[parameter.name] })),
    "Filter", (values) => go(withQuery("audit", values))),
    await pagedListing([
      ["Entry", ({ entry }) => entry],
      ["Time", ({ at }) => at, ({ at }) => minute(at)],
      ["Key", ({ actor }) => keys.get(actor) ?? actor],
      ["Action", ({ action }) => action],
      ["Target or note", ({ target, note }) => target ?? note, ({ target, note }) => element("small", "", [target, note].filter(Boolean).join(": "))],
    ], "/v1/audit", filters, "No entry matches.")];
}
