/** Elements and figures as text. Whatever users or the server wrote goes in as text, never as markup. */

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...Child} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children.flatMap((child) => child || []));
  return made;
}

/** The server puts the names of fields between backticks. */
export const inCode = (/** @type {string} */ text) => text.split("`").map((piece, k) => (k % 2 ? element("code", "", piece) : piece));

/** @param {string} text */
export const note = (text) => element("p", "flag", ...inCode(text));

/** @type {(view: string, text: Child) => HTMLAnchorElement} */
export const link = (view, text) => Object.assign(element("a", "", text), { href: `#/${view}` });

/** @param {...Child} children */
export const paragraph = (...children) => element("p", "", ...children);

/**
 * @param {string} title
 * @param {...Child} children
 */
export const section = (title, ...children) => element("section", "part", element("h2", "", title), ...children);

/**
 * Leaves out the names that have no text.
 * @param {[string, Child][]} pairs
 */
export function facts(pairs) {
  return element("dl", "", ...pairs.flatMap(([name, text]) => (text ? [element("dt", "", name), element("dd", "", text)] : [])));
}

/**
 * @param {Child[]} headings
 * @param {Child[][]} rows
 */
export function table(headings, rows) {
  const line = (/** @type {"th" | "td"} */ tag, /** @type {Child[]} */ cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
  return element("div", "scroll", element("table", "", element("thead", "", line("th", headings)), element("tbody", "", ...rows.map((cells) => line("td", cells)))));
}

/** @param {?number} [figure] */
export const rounded = (figure) => (typeof figure === "number" ? figure.toFixed(2) : "undefined");

/**
 * Three significant digits.
 * @param {?number} [figure]
 */
export function brief(figure) {
  if (typeof figure !== "number") {
    return "missing";
  }
  return figure !== 0 && (Math.abs(figure) < 1e-4 || Math.abs(figure) >= 1e7) ? figure.toExponential(1).replace(/-/g, "\u2212") : String(Number(figure.toPrecision(3)));
}

/** @param {number} share */
export const percent = (share) => `${brief(100 * share)}%`;

/** @param {import("./records.js").Estimate} estimate */
export const withInterval = ({ value, low, high }) => `${rounded(value)} (95% interval ${rounded(low)} to ${rounded(high)})`;

/** @param {?string} time */
export const minute = (time) => (time ? `${time.slice(0, 10)} ${time.slice(11, 16)} UTC` : "now");
