"""The page in Chromium."""

import base64
import os
import re
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

import cohorts
from harness import Client, Server, eventually


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("page") / "data", "--demo") as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
                 "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--window-size=900,1300",
                 *["--no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(flag)
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


def submit(browser, server, key, file, subject=""):
    browser.get(server.url)
    for name, text in ("key", key), ("files", str(file)), ("subject", subject):
        browser.find_element(By.ID, name).clear()
        browser.find_element(By.ID, name).send_keys(text)
    browser.find_element(By.ID, "submit").click()
    eventually(lambda: any(browser.find_element(By.ID, name).is_displayed() for name in ("figure", "problem")))
    return browser.find_element(By.TAG_NAME, "main").text


def test_a_spectrum_is_scored_shown_and_stored(browser, demo):
    shown = submit(browser, demo, demo.key("demo"), demo.folder / "examples/spectrum-case.csv")
    result = Client(demo, demo.key("demo")).get("/v1/results", sort="newest")["items"][0]
    assert browser.find_element(By.CLASS_NAME, "call").text == result["call"] == "case"
    assert result["id"] in shown and f"{result['probability']:.2f}" in shown and f"{result['merit']['auc']['low']:.2f}" in shown
    assert browser.execute_script("return Chart.getChart('plot').data.datasets[0].data.length") == 701
    assert browser.get_log("browser") == [] and demo.key("demo") not in browser.current_url


def test_a_regression_shows_its_prediction(browser, demo):
    client = Client(demo, demo.create_key("regression"))
    dataset = client.dataset((demo.folder / "examples/spectrum-cohort.csv").read_bytes())
    model = client.train(dataset, "spectra-pls", positive=None, target="age", validation={"repeats": 1, "permutations": 0})
    client.activate(model, override=True, reason="the spectra do not tell the age")
    shown = submit(browser, demo, client.key, demo.folder / "examples/spectrum-case.csv")
    [result] = client.items("/v1/results")
    assert f"{result['prediction']:.2f} (95% interval {result['interval']['low']:.2f}" in shown and "RMSE" in shown


def test_markup_stays_text(browser, demo, tmp_path):
    header, row = (line.split(",")[2:] for line in (demo.folder / "examples/spectrum-control.csv").read_text().split())
    file = tmp_path / "<img src=x>.csv"
    file.write_text("".join(f"{x},{y}\n" for x, y in zip(header, row)))
    shown = submit(browser, demo, demo.key("demo"), file, "<b>P-1</b>")
    assert "Subject <b>P-1</b>" in shown and "<img src=x>" in shown
    assert browser.find_elements(By.CSS_SELECTOR, "main b, main img") == []


def test_refusals_are_shown_in_the_servers_words(browser, demo, tmp_path):
    (tmp_path / "bad.csv").write_text("900,1\n902,oops\n")
    assert 'bad.csv: line 2, column 2 holds "oops"' in submit(browser, demo, demo.key("demo"), tmp_path / "bad.csv")
    assert "this key is not known" in submit(browser, demo, "wrong", tmp_path / "bad.csv")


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
