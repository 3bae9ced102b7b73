"""The reports in Chromium."""

import base64
import re

from selenium.webdriver.common.by import By

import cohorts
from harness import Client


def open_report(browser, client, path, folder):
    """From a file, as it is after it was saved and sent on."""
    (folder / "report.html").write_bytes(client.send("GET", f"{path}/report").content)
    browser.get_log("browser")
    browser.get((folder / "report.html").as_uri())
    assert browser.get_log("browser") == [] and browser.execute_script("return performance.getEntriesByType('resource')") == []
    return browser.find_element(By.TAG_NAME, "body").text


def test_reports_stand_alone_and_keep_markup_as_text(browser, demo, tmp_path):
    client, name = Client(demo, demo.create_key("reports")), "</script><b>x</b>"
    model = client.train(client.dataset(cohorts.spectra(effect=1).csv()), "spectra-pls-da", name=name, validation={"permutations": 9})
    new = cohorts.spectra(2, effect=1, prefix="N")
    evaluation = client.evaluate(model, client.dataset(new.csv()))
    shown = open_report(browser, client, f"/v1/models/{model['id']}", tmp_path)
    assert all(text in shown for text in [name, model["digests"]["cohort"], model["digests"]["artifact"], "Methods",
                                          *(f"{own['merit']['auc']['low']:.2f}" for own in (model, evaluation))])
    assert browser.execute_script("return Object.keys(Chart.instances).length") >= 5
    [result] = client.post(f"/v1/spectra?model={model['id']}", new.json(0, subject=name))["results"]
    shown = open_report(browser, client, f"/v1/results/{result['id']}", tmp_path)
    assert result["id"] in shown and f"Subject {name}" in shown and browser.find_elements(By.TAG_NAME, "b") == []
    assert len(re.findall(rb"/Type /Page\b", base64.b64decode(browser.print_page()))) == 1
