/** Forms, from parameters as the API describes them. An error appears beside the field that it names. */
import { element, inCode } from "./dom.js";

/**
 * @typedef {import("./records.js").Parameter} Parameter
 * @typedef {import("./records.js").Loose} Loose
 * @typedef {{name: string, node: HTMLElement, input: HTMLInputElement | HTMLSelectElement, read: () => any}} Field
 */

let made = 0;

export const titled = (/** @type {string} */ name) => name[0].toUpperCase() + name.slice(1).replace(/_/g, " ");

/** @param {unknown} error */
export function problem(error) {
  const shown = element("p", "problem", ...inCode(error instanceof Error ? error.message : String(error)));
  shown.setAttribute("role", "alert");
  return shown;
}

/** @param {unknown} value */
function textOf(value) {
  if (Array.isArray(value) && value.every((item) => typeof item !== "object")) {
    return value.join(", ");
  }
  return typeof value === "object" && value ? JSON.stringify(value) : String(value ?? "");
}

/**
 * Lists have commas between their items, and anything deeper is JSON. What fits no type goes to the server as text, to be explained.
 * @param {string} text
 * @param {Parameter} parameter
 */
function valueOf(text, { name, type = "text" }) {
  const plain = ["text", "password"].includes(type);
  if (/^[[{]/.test(text) && (!plain || text.startsWith('{"search"'))) {
    try {
      return JSON.parse(text);
    } catch (error) {
      throw new Error(`\`${name}\` is not valid JSON: ${error}`);
    }
  }
  const scalar = (/** @type {string} */ word) => (/^(true|false)$/.test(word) ? word === "true" : word && isFinite(Number(word)) ? Number(word) : word);
  const items = text.split(",").map((word) => word.trim());
  return plain ? text : type === "texts" ? items : ["numbers", "range", "list"].includes(type) ? items.map(scalar) : scalar(text);
}

/** @param {Parameter} parameter */
function inputFor({ type, required, default: fallback, value, choices }) {
  const options = choices ?? (type === "boolean" ? [["true", "Yes"], ["false", "No"]] : null);
  if (!options || (value && typeof value === "object")) {
    const kind = type === "password" || type === "checkbox" ? type : type === "files" ? "file" : "text";
    return Object.assign(element("input", ""), { type: kind, multiple: type === "files", autocomplete: "off", placeholder: textOf(fallback) },
      value === undefined ? {} : { value: textOf(value) });
  }
  const pairs = options.map((choice) => (typeof choice === "string" ? [choice, choice] : choice));
  const usual = pairs.find(([own]) => own === textOf(fallback))?.[1];
  return element("select", "", ...(required ? pairs : [["", usual ? `Default: ${usual}` : ""], ...pairs]).map(([own, text]) => (
    new Option(text, own, own === textOf(value), own === textOf(value)))));
}

/**
 * @param {Parameter} parameter Beside the API's types, it may be `password`, `checkbox` or `files`.
 * @returns {Field}
 */
export function field(parameter) {
  const { name, label = titled(name), type, help, required = false, choices, suggestions } = parameter;
  const input = Object.assign(inputFor(parameter), { name, required, id: `field-${++made}` });
  const hint = help && Object.assign(element("small", "", ...inCode(help)), { id: `hint-${made}` });
  const list = suggestions && Object.assign(element("datalist", "", ...suggestions.map((text) => new Option(text))), { id: `list-${made}` });
  Object.entries({ "aria-describedby": hint, list }).forEach(([attribute, other]) => other && input.setAttribute(attribute, other.id));
  const node = element("div", `field ${type}`, Object.assign(element("label", "", label), { htmlFor: input.id }), input, hint, list);
  const read = () => {
    if (input instanceof HTMLInputElement && (type === "files" || type === "checkbox")) {
      return type === "files" ? [...input.files ?? []] : input.checked || undefined;
    }
    const text = input.value.trim();
    return !text ? undefined : choices && type === "texts" ? [text] : valueOf(text, parameter);
  };
  return { name, node, input, read };
}

/** @param {Field[]} fields */
export const valuesOf = (fields) => Object.fromEntries(fields.map(({ name, read }) => [name, read()]).filter(([, value]) => value !== undefined));

/** @param {Field[]} fields */
export const grid = (fields) => element("div", "fields", ...fields.map(({ node }) => node));

/**
 * @param {string} title
 * @param {...import("./dom.js").Child} children
 */
export const folded = (title, ...children) => element("details", "", element("summary", "", title), ...children);

/**
 * Runs an action, and shows its failure beside the field that the message names, or else after `place`.
 * @param {HTMLElement} scope
 * @param {HTMLElement} place
 * @param {() => unknown} action
 * @param {boolean} blocks Whether other actions in the scope are ignored until it ends.
 */
export async function attempt(scope, place, action, blocks = true) {
  if (scope.getAttribute("aria-busy") === "true") {
    return;
  }
  scope.querySelectorAll(".problem").forEach((old) => old.remove());
  scope.querySelectorAll("[aria-invalid]").forEach((input) => input.removeAttribute("aria-invalid"));
  scope.setAttribute("aria-busy", String(blocks));
  try {
    await action();
  } catch (error) {
    const shown = problem(error);
    const [name] = [...shown.querySelectorAll("code")].map(({ textContent }) => textContent).filter((text) => scope.querySelector(`[name="${CSS.escape(text ?? "")}"]`));
    const named = name ? [...scope.querySelectorAll(`[name="${CSS.escape(name)}"]`)] : [];
    const input = named.length === 1 ? named[0] : null;
    input?.setAttribute("aria-invalid", "true");
    for (let fold = input?.closest("details"); fold; fold = fold.parentElement?.closest("details")) {
      fold.open = true;
    }
    (input?.closest(".field") ?? place).after(shown);
    shown.scrollIntoView({ block: "nearest" });
  }
  if (blocks) {
    scope.setAttribute("aria-busy", "false");
  }
}

/**
 * @param {string} text
 * @param {() => unknown} action
 */
export function button(text, action) {
  const pressed = Object.assign(element("button", "plain", text), { type: "button" });
  const scope = element("span", "action", pressed);
  pressed.addEventListener("click", () => attempt(scope, pressed, action));
  return scope;
}

/**
 * @param {(Field | HTMLElement)[]} parts The values of the fields among them go to the action.
 * @param {string} text
 * @param {(values: Loose) => unknown} action
 */
export function form(parts, text, action) {
  const fields = /** @type {Field[]} */ (parts.filter((own) => "read" in own));
  const buttons = element("p", "buttons", element("button", "", text));
  const whole = element("form", "card", fields.length > 0 && grid(fields), ...parts.flatMap((own) => ("read" in own ? [] : own)), buttons);
  whole.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(whole, buttons, () => action(valuesOf(fields)));
  });
  return whole;
}

/** Draws the present view again, after a change. */
export const refresh = () => window.dispatchEvent(new Event("hashchange"));

export function go(/** @type {string} */ view) {
  if (location.hash === `#/${view}`) {
    refresh();
  }
  location.hash = `#/${view}`;
}
