"""Uses the page as a person does: by the words on its buttons and links."""

import os
import shutil
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from harness import Client, eventually


def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
                 "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--window-size=1150,1000",
                 *["--no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(flag)
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


class Visitor:
    def __init__(self, browser, server, downloads):
        self.browser, self.server, self.downloads = browser, server, downloads

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.browser.execute_script("return [...document.querySelectorAll(arguments[0])].map((own) => own.innerText)", selector)

    def wait_for(self, words, selector="main"):
        """Returns the text that has them, and fails at once on any other problem."""
        def found():
            assert selector == ".problem" or not self.texts(".problem"), self.texts(".problem")
            return not self.all('main[aria-busy="true"]') and next((text for text in self.texts(selector) if words in text), None)
        return eventually(found)

    def sign_in(self, key):
        self.browser.get(self.server.url + "/healthz")
        self.browser.execute_script("sessionStorage.clear()")
        self.browser.get(self.server.url)
        self.wait_for("Sign in", "h1")
        self.fill(key=key + "\n")
        eventually(lambda: "Sign out" in self.texts("#account")[0] or self.texts(".problem"))
        return Client(self.server, key)

    def open(self, view, heading):
        self.browser.get(f"{self.server.url}/#/{view}")
        return self.wait_for(heading, "h1") and self.texts("main")[0]

    def fill(self, **values):
        for name, value in values.items():
            field = self.all(f'[name="{name}"]')[-1]
            self.browser.execute_script("for (let at = arguments[0]; (at = at.parentElement.closest('details'));) at.open = true",
                                        field)
            if field.tag_name == "select":
                Select(field).select_by_visible_text(value)
                continue
            if field.get_attribute("type") != "checkbox":
                field.clear()
            field.send_keys("\n".join(map(str, value)) if isinstance(value, list) else " " if value is True else str(value))

    def press(self, words):
        self.browser.find_element(By.XPATH,
                                  f'//main//*[self::button or self::a or self::summary][normalize-space()="{words}"]').click()

    def download(self, words):
        before = set(self.downloads.iterdir())
        self.press(words)
        return eventually(lambda: [path for path in set(self.downloads.iterdir()) - before
                                   if path.suffix != ".crdownload" and path.name[0] != "." and path.stat().st_size])[0]

    def figures(self):
        """The captions of the plots, each of which has to have been drawn."""
        eventually(lambda: self.browser.execute_script(
            "return [...document.querySelectorAll('canvas')].every((own) => Chart.getChart(own)?.width > 100)"), 10)
        return " | ".join(self.texts("figcaption"))

    def picture(self, name):
        """Saves the whole view, where SCREENSHOTS names a folder."""
        if folder := os.environ.get("SCREENSHOTS"):
            size = self.browser.get_window_size()
            self.browser.set_window_size(size["width"],
                                         min(self.browser.execute_script("return document.body.scrollHeight") + 180, 5000))
            self.browser.save_screenshot(str(Path(folder) / f"{name}.png"))
            self.browser.set_window_size(size["width"], size["height"])
