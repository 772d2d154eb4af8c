"""Opens a page in headless Chromium, and keeps what it logged and what it asked for."""

import json
import shutil

import pytest

DESKTOP = 1280
PHONE = 375


class Browser:
    def __init__(self):
        reason = "needs the packages chromium, chromium-driver and python3-selenium"
        webdriver = pytest.importorskip("selenium.webdriver", reason=reason)
        chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
        if not (chromium and driver):
            pytest.skip(reason)
        options = webdriver.ChromeOptions()
        options.binary_location = chromium
        # Containers have no room for the sandbox, and only the tests' own files are opened.
        for flag in ("--headless=new", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage"):
            options.add_argument(flag)
        options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
        options.add_argument("--no-proxy-server")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        service = webdriver.chrome.service.Service(driver)
        self.driver = webdriver.Chrome(service=service, options=options)

    def open(self, path, width=DESKTOP, scheme="light", scripts=True):
        command = self.driver.execute_cdp_cmd
        screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        command("Emulation.setDeviceMetricsOverride", screen)
        colours = {"name": "prefers-color-scheme", "value": scheme}
        command("Emulation.setEmulatedMedia", {"features": [colours]})
        command("Emulation.setScriptExecutionDisabled", {"value": not scripts})
        self.driver.get("about:blank")
        self.console()
        self.requests()
        self.driver.get(path.as_uri())

    def console(self):
        """The messages since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def requests(self):
        """The addresses asked for since the last call."""
        log = self.driver.get_log("performance")
        messages = [json.loads(entry["message"])["message"] for entry in log]
        sent = [m["params"] for m in messages if m["method"] == "Network.requestWillBeSent"]
        return [one["request"]["url"] for one in sent]

    def one(self, selector):
        return self.driver.find_element("css selector", selector)

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def texts(self, selector):
        """Of the elements that can be seen, each as one line."""
        return self.driver.execute_script(
            """return [...document.querySelectorAll(arguments[0])]
                .filter((element) => element.checkVisibility())
                .map((element) => element.innerText.replace(/\\s+/g, " ").trim())""",
            selector,
        )

    def value(self, expression):
        return self.driver.execute_script(f"return {expression}")
