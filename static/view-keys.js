/** The study's keys. */
import { call, getAll, may, session } from "./api.js";
import { element, minute, note, section } from "./dom.js";
import { button, field, form, refresh } from "./forms.js";
import { listing } from "./lists.js";
import { stateBadge } from "./view-models.js";

/** @type {[string, string][]} */
const ROLES = [["submitter", "Submitter: scores samples"], ["analyst", "Analyst: also uploads and trains"], ["auditor", "Auditor: reads everything"],
  ["admin", "Admin: does everything"]];

const stateOf = (/** @type {any} */ { revoked_at, expires_at }) => (revoked_at ? "revoked" : Date.parse(expires_at) < Date.now() ? "expired" : "active");

async function keysListing() {
  const revoke = (/** @type {any} */ key) => may("DELETE /v1/keys/{id}") && stateOf(key) === "active" && button("Revoke", async () => {
    if (window.confirm(`Revoke ${key.name ?? "this key"}? That cannot be undone.`)) {
      await call("DELETE", `/v1/keys/${key.id}`);
      refresh();
    }
  });
  return listing([
    ["Name", ({ id, name }) => `${name ?? `\u2026${id.slice(-6)}`}${id === session.study?.key.id ? " (yours)" : ""}`],
    ["Role", ({ role }) => role],
    ["State", stateOf, (key) => stateBadge({ state: stateOf(key) })],
    ["Made", ({ created_at }) => minute(created_at)],
    ["Expires", ({ expires_at }) => expires_at && minute(expires_at)],
    ["", () => "", revoke],
  ], await getAll("/v1/keys"), "No keys.");
}

/** @type {import("./page.js").View} */
export async function keysView() {
  const list = element("div", "", await keysListing());
  const secret = element("div", "");
  secret.setAttribute("role", "status");
  return ["Keys", list, may("POST /v1/keys") && section("Make a key", form([field({ name: "name", help: "Who or what holds it." }),
    field({ name: "role", choices: ROLES, required: true }), field({ name: "expires_at", help: "Such as 2030-01-01T00:00:00Z." })], "Make the key", async (body) => {
    const { key } = await call("POST", "/v1/keys", { body });
    secret.replaceChildren(note(`Copy it now, since it is never shown again: \`${key}\``));
    list.replaceChildren(await keysListing());
  }), secret)];
}
