"""The demo, and Chromium with the page in it."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from harness import Server
from visitor import Visitor


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("page") / "data", "--demo") as server:
        yield server


@pytest.fixture(scope="session")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
                 "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--window-size=1150,1000",
                 *["--no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(flag)
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


@pytest.fixture
def page(browser, demo, tmp_path):
    """A test fails if a script threw, or if the Content-Security-Policy stopped anything."""
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    yield Visitor(browser, demo, tmp_path)
    assert [entry for entry in browser.get_log("browser") if entry["source"] != "network"] == []
