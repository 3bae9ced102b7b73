/** Tables that sort, and that grow on request. */
import { get } from "./api.js";
import { element } from "./dom.js";
import { button } from "./forms.js";

/**
 * A column has a heading, what it sorts by, and perhaps something else to show.
 * @typedef {[string, (item: any) => string | number | null | undefined, ((item: any) => import("./dom.js").Child)?]} Column
 */

const AT_ONCE = 25;
const collator = new Intl.Collator("en", { numeric: true });

/** @type {(a: any, b: any) => number} */
const compare = (a, b) => (typeof a === "number" && typeof b === "number" ? a - b : collator.compare(String(a), String(b)));

/**
 * @param {Column[]} columns
 * @param {any[]} items
 * @param {string} empty What to say where there are none.
 * @param {() => Promise<any[]>} [further] Gives the next items, or none after the last.
 */
export function listing(columns, items, empty, further) {
  if (items.length === 0) {
    return element("p", "empty", empty);
  }
  let all = [...items];
  let shown = further ? all.length : AT_ONCE;
  let ask = further;
  const body = element("tbody", "");
  const count = element("span", "quiet");
  const more = button("Show more", async () => {
    const added = ask ? await ask() : [];
    all.push(...added);
    ask = added.length > 0 ? ask : undefined;
    shown = further ? all.length : 4 * shown;
    fill();
  });
  const foot = element("p", "buttons", more, count);
  function fill() {
    body.replaceChildren(...all.slice(0, shown).map((item) => element("tr", "", ...columns.map(([, key, show]) => (
      element("td", "", show ? show(item) : String(key(item) ?? "")))))));
    foot.hidden = !ask && shown >= all.length;
    count.textContent = ask ? `The latest ${all.length}` : `${shown} of ${all.length}`;
  }
  const headings = columns.map(([title, key]) => {
    const heading = element("th", "", title && Object.assign(element("button", "", title), { type: "button" }));
    heading.firstChild?.addEventListener("click", () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const absent = (/** @type {any} */ item) => (key(item) ?? null) === null;
      all = [...all.filter((item) => !absent(item)).sort((a, b) => sign * compare(key(a), key(b))), ...all.filter(absent)];
      fill();
    });
    return heading;
  });
  fill();
  return element("div", "", element("div", "scroll", element("table", "list", element("thead", "", element("tr", "", ...headings)), body)), foot);
}

/**
 * One of the API's lists, the newest first, a page at a time.
 * @param {Column[]} columns
 * @param {string} path
 * @param {object} query
 * @param {string} empty
 */
export async function pagedListing(columns, path, query, empty) {
  let cursor = "";
  const next = async () => {
    const page = cursor === null ? { items: [], next: null } : await get(path, { ...query, sort: "newest", limit: AT_ONCE, cursor });
    cursor = page.next;
    return page.items;
  };
  const first = await next();
  return listing(columns, first, empty, cursor === null ? undefined : next);
}
