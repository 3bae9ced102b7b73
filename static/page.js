/** The frame of the page: signing in, the menu, and the view that the address names. */
import { may, session, signIn, signOut, start } from "./api.js";
import { element, link, paragraph } from "./dom.js";
import { button, field, form, problem } from "./forms.js";
import { analysisView } from "./view-analysis.js";
import { auditView } from "./view-audit.js";
import { cohortView, cohortsView } from "./view-cohorts.js";
import { keysView } from "./view-keys.js";
import { modelView, reportView } from "./view-model.js";
import { compareView, modelsView } from "./view-models.js";
import { referenceView } from "./view-reference.js";
import { resultView, resultsView, scoreView } from "./view-score.js";
import { subjectView, subjectsView } from "./view-subjects.js";
import { jobView, trainView } from "./view-train.js";

/**
 * A view gets what follows its name in the address, and returns its heading and its content.
 * @typedef {(id: string, query: URLSearchParams) => Promise<[string, ...import("./dom.js").Child[]]>} View
 */

/** @type {{name: string, title?: string, needs?: string, under?: string, all?: View, one?: View}[]} */
const VIEWS = [
  { name: "", title: "Score", needs: "POST /v1/spectra", all: scoreView },
  { name: "results", title: "Results", needs: "GET /v1/results", all: resultsView, one: resultView },
  { name: "cohorts", title: "Cohorts", needs: "GET /v1/datasets", all: cohortsView, one: cohortView },
  { name: "analyses", needs: "GET /v1/analyses", under: "cohorts", one: analysisView },
  { name: "train", title: "Train", needs: "POST /v1/models", all: trainView, one: trainView },
  { name: "jobs", needs: "GET /v1/jobs", under: "train", one: jobView },
  { name: "models", title: "Models", needs: "GET /v1/models", all: modelsView, one: modelView },
  { name: "reports", needs: "GET /v1/models/{id}/report", under: "models", one: reportView },
  { name: "compare", needs: "GET /v1/models", under: "models", one: compareView },
  { name: "subjects", title: "Subjects", needs: "GET /v1/subjects", all: subjectsView, one: subjectView },
  { name: "audit", title: "Audit", needs: "GET /v1/audit", all: auditView },
  { name: "keys", title: "Keys", needs: "GET /v1/keys", all: keysView },
  { name: "reference", title: "API", all: referenceView },
];

const part = (/** @type {string} */ selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const allowed = (/** @type {typeof VIEWS[number]} */ { needs }) => !needs || may(needs);

/** @type {View} */
async function signInView() {
  const key = field({ name: "key", label: "API key", type: "password", required: true,
    help: "It is kept for this tab only. The server writes its first keys to admin.key and demo.key in its data folder." });
  return ["Sign in", element("div", "narrow", form([key], "Sign in", async (values) => {
    await signIn(values.key);
    await show();
  }))];
}

function showFrame(/** @type {string} */ current) {
  part("nav").replaceChildren(...VIEWS.filter((view) => view.title && allowed(view)).map(({ name, title }) => {
    const made = link(name, title);
    made.setAttribute("aria-current", name === current ? "page" : "false");
    return made;
  }));
  const { study } = session;
  part("#account").replaceChildren(...(study ? [`${study.name}, ${study.key.role} `, button("Sign out", () => {
    signOut();
    return show();
  })] : []));
  part("#synthetic").hidden = study?.name !== "demo";
}

/** @returns {View} */
function chooseView(/** @type {typeof VIEWS[number] | undefined} */ entry, /** @type {string} */ id) {
  const view = id ? entry?.one : entry?.all;
  if (!entry || !view) {
    return async () => ["Not found", paragraph("There is no such view.")];
  }
  if (allowed(entry)) {
    return view;
  }
  if (!session.study) {
    return signInView;
  }
  return entry.name ? async () => ["Not for this key", paragraph(`The role ${session.study?.key.role} may not see this.`)] : resultsView;
}

let latest = 0;

async function show() {
  const turn = ++latest;
  const [path, query] = location.hash.replace(/^#\/?/, "").split("?");
  const [name, id = ""] = path.split("/");
  const entry = VIEWS.find((view) => view.name === name);
  const main = part("main");
  showFrame(entry?.under ?? name);
  Object.values(Chart.instances).forEach((chart) => chart.destroy());
  main.setAttribute("aria-busy", "true");
  main.replaceChildren(element("p", "quiet", "Loading\u2026"));
  const [title, ...content] = await chooseView(entry, id)(id, new URLSearchParams(query))
    .catch((error) => /** @type {[string, Node]} */ (["That did not work", problem(error)]));
  if (turn === latest) {
    document.title = `${title} - assayd`;
    main.replaceChildren(element("h1", "", title), ...content.flatMap((child) => child || []));
    main.setAttribute("aria-busy", "false");
    if (turn > 1) {
      main.focus({ preventScroll: true });
      window.scrollTo(0, 0);
    }
  }
}

start().then(() => {
  window.addEventListener("hashchange", show);
  return show();
}, (error) => part("main").replaceChildren(problem(error)));
