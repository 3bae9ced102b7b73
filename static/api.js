/** Calls to the public API, and whose key makes them. */

/** @typedef {import("./records.js").Loose} Loose */

/** @type {{key: string, study: ?{name: string, signer: string, key: {id: string, role: string}}, specification: Loose}} */
export const session = { key: "", study: null, specification: {} };

/**
 * @param {string} method
 * @param {string} path
 * @param {{body?: object, wait?: number, progress?: (share: number) => void}} options
 * @returns {Promise<XMLHttpRequest>} A refusal is thrown in the server's own words.
 */
function send(method, path, { body, wait, progress } = {}) {
  const request = new XMLHttpRequest(); // fetch tells nothing of an upload's progress
  request.open(method, path.slice(1));
  request.responseType = "blob";
  const json = body && !(body instanceof FormData);
  Object.entries({ Authorization: session.key && `Bearer ${session.key}`, "Content-Type": json && "application/json", Prefer: wait && `wait=${wait}` })
    .forEach(([name, value]) => value && request.setRequestHeader(name, value));
  if (progress) {
    request.upload.onprogress = ({ loaded, total }) => progress(loaded / total);
  }
  return new Promise((resolve, reject) => {
    request.onerror = () => reject(new Error("The server could not be reached, or a file could not be read."));
    request.onload = async () => {
      if (request.status < 400) {
        resolve(request);
      } else {
        if (request.status === 401 && session.study) {
          signOut();
          window.dispatchEvent(new Event("hashchange"));
        }
        const explained = request.getResponseHeader("Content-Type")?.includes("json");
        reject(new Error(explained ? JSON.parse(await request.response.text()).detail : `The server answered ${request.status}.`));
      }
    };
    request.send(json ? JSON.stringify(body) : /** @type {FormData | undefined} */ (body));
  });
}

/** @type {(...request: Parameters<typeof send>) => Promise<any>} */
export const call = async (...request) => JSON.parse(await (await send(...request)).response.text());

/**
 * Leaves out what is empty.
 * @param {string} path
 * @param {Loose} query
 */
export const withQuery = (path, query) => `${path}?${new URLSearchParams(Object.entries(query).filter(([, value]) => value))}`;

export const get = (/** @type {string} */ path, query = {}) => call("GET", withQuery(path, query));

/**
 * Every item of a list, the newest first.
 * @param {string} path
 * @returns {Promise<any[]>}
 */
export async function getAll(path, query = {}) {
  /** @type {any[]} */
  const items = [];
  for (let page = { items: [], next: "" }; page.next !== null;) {
    page = await get(path, { ...query, sort: "newest", limit: 1000, cursor: page.next });
    items.push(...page.items);
  }
  return items;
}

/** What a route sends, under the name that it gives it or under another. */
export async function getFile(/** @type {string} */ path, name = "") {
  const request = await send("GET", path);
  const [, plain = "download", escaped = ""] = /filename="(.*?)"(?:.*''(.*))?/.exec(request.getResponseHeader("Content-Disposition") ?? "") ?? [];
  return new File([request.response], name || decodeURIComponent(escaped) || plain);
}

/** @type {(...file: Parameters<typeof getFile>) => Promise<void>} */
export async function download(...request) {
  const file = await getFile(...request);
  const address = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href: address, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60000);
}

/** Whether the key's role reaches a route, such as "GET /v1/keys". */
export function may(/** @type {string} */ route) {
  const [method, path] = route.split(" ");
  return Boolean(session.specification.paths[path][method.toLowerCase()]["x-roles"].includes(session.study?.key.role));
}

/**
 * A node of the OpenAPI file with what it refers to, and the properties of all its parts.
 * @param {Loose} node
 * @returns {Loose}
 */
export function resolved({ $ref, allOf = [], ...own }) {
  const referred = $ref && $ref.split("/").slice(1).reduce((/** @type {Loose} */ at, /** @type {string} */ name) => at[name], session.specification);
  const parts = [...[referred ?? [], allOf].flat().map(resolved), own];
  return Object.assign({}, ...parts, { properties: Object.assign({}, ...parts.map(({ properties }) => properties)) });
}

export function signOut() {
  Object.assign(session, { key: "", study: null });
  sessionStorage.removeItem("key");
}

export async function signIn(/** @type {string} */ key) {
  session.key = encodeURIComponent(key);
  session.study = await get("/v1/study");
  sessionStorage.setItem("key", key);
}

export async function start() {
  const key = sessionStorage.getItem("key");
  [session.specification] = await Promise.all([get("/openapi.json"), key && signIn(key).catch(signOut)]);
}
