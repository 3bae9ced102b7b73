/** The API's reference, from the OpenAPI file. */
import { resolved, session } from "./api.js";
import { element, inCode, paragraph, section, table } from "./dom.js";
import { folded } from "./forms.js";

/** @typedef {import("./records.js").Loose} Loose */

/** @type {(node: Loose) => string} */
function typeOf(node) {
  const { type = "any", enum: choices, oneOf, items, const: only } = resolved(node);
  const named = node.$ref?.split("/").pop();
  const own = type === "array" ? `list of ${typeOf(items ?? {})}` : type === "object" && named ? named : [type].flat().join(" or ");
  return only ?? choices?.join(", ") ?? oneOf?.map(typeOf).join(", or ") ?? own;
}

/** @type {(name: string, node: Loose, required: boolean, description?: string) => import("./dom.js").Child[]} */
function row(name, node, required, description = resolved(node).description ?? "") {
  const { default: fallback } = resolved(node);
  return [element("code", "", name), `${typeOf(node)}${required ? "; required" : ""}`,
    element("span", "", ...inCode(description), fallback !== undefined && ` By default ${JSON.stringify(fallback)}.`)];
}

/** @type {(title: string, node: Loose) => import("./dom.js").Child} */
function membersTable(title, node) {
  const { properties, required = [] } = resolved(node);
  const rows = Object.entries(properties).map(([name, member]) => row(name, member, required.includes(name)));
  return rows.length > 0 && table([title, "Type", "Meaning"], rows);
}

/** @type {(method: string, path: string, operation: Loose) => HTMLElement} */
function operationPart(method, path, { summary, description, parameters = [], requestBody, responses, "x-roles": roles }) {
  const own = parameters.map(resolved).filter((/** @type {Loose} */ { name }) => name !== "id");
  const [[kind, body] = []] = Object.entries(requestBody ? resolved(requestBody).content : {});
  const replies = Object.entries(responses).filter(([status]) => status !== "default").map(([status, reply]) => {
    const [[media, { schema }]] = Object.entries(resolved(reply).content);
    return paragraph(element("strong", "", `${status} `), ...inCode(resolved(reply).description), ` (${media.includes("json") ? typeOf(schema) : media})`);
  });
  const fold = folded("", description && paragraph(...inCode(description)), element("p", "quiet", roles ? `Roles: ${roles.join(", ")}` : "It needs no key."),
    own.length > 0 && table(["Parameter", "Type", "Meaning"],
      own.map((/** @type {Loose} */ parameter) => row(parameter.name, parameter.schema ?? {}, parameter.required, parameter.description))),
    body && membersTable(`Body, as ${kind}`, body.schema), ...replies);
  fold.firstElementChild?.append(element("code", "route", `${method.toUpperCase()} ${path}`), " ", element("span", "quiet", summary));
  return fold;
}

/** @type {import("./page.js").View} */
export async function referenceView() {
  const { info, paths, components } = session.specification;
  const operations = Object.entries(paths).flatMap(([path, item]) => Object.entries(item).map(([method, operation]) => ({ path, method, operation })));
  const tags = [...new Set(operations.map(({ operation }) => operation.tags[0]))];
  const records = Object.entries(components.schemas).flatMap(([name, schema]) => {
    const members = membersTable("Member", schema);
    return members ? folded(name, schema.description && paragraph(...inCode(schema.description)), members) : [];
  });
  return ["API reference", paragraph(...inCode(info.description), " ", Object.assign(element("a", "", "The OpenAPI file"), { href: "openapi.yaml" }), "."),
    ...tags.map((tag) => section(tag, ...operations.filter(({ operation }) => operation.tags[0] === tag)
      .map(({ method, path, operation }) => operationPart(method, path, operation)))), section("Records", ...records)];
}
