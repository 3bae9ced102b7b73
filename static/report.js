/** Shows the record that a report holds. */
import { element } from "./dom.js";
import { describeModel } from "./model.js";
import { describeResult } from "./results.js";

/** @type {{result: import("./records.js").Result} | {model: import("./records.js").Model, evaluations: import("./records.js").Evaluation[]}} */
const record = JSON.parse(document.getElementById("record")?.textContent ?? "");
document.title = "result" in record ? "Result report" : `Model report: ${record.model.name}, version ${record.model.version}`;
document.querySelector("header")?.prepend(element("h1", "", document.title));
document.querySelector("main")?.append("result" in record ? describeResult(record.result) : describeModel(record.model, record.evaluations));
