"""Operates the server's pages in Chromium, through real input events."""

import json
import os
from pathlib import Path

from benchmarks.common.browser import Browser
from server_fixture import ServerTest

# The first visible control with this text or label. A modal dialog hides the others.
FIND_CONTROL = """[...(document.querySelector("dialog") ?? document)
    .querySelectorAll("a, button, input, select, textarea")].find(control =>
    control.checkVisibility() && !control.closest("[inert]") && [
        control.ariaLabel, control.textContent, control.labels?.[0]?.textContent.trim(),
        control.labels?.[0]?.querySelector("span")?.textContent].includes(%s))"""
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "End": 35, "ArrowRight": 39}


class PageTest(ServerTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def open_page(self, route, width=1280, scheme="light"):
        self.browser.open(f"{self.server.url}#/{route}", width, scheme)
        self.addCleanup(self.close_page)

    def close_page(self):
        self.browser.evaluate("document.body.replaceChildren()")  # so that no edit blocks it
        self.browser.open("about:blank")

    def find_control(self, name):
        """Waits for the control, and returns an expression for it."""
        expression = FIND_CONTROL % json.dumps(name)
        self.browser.wait_until(f"Boolean({expression})")
        return expression

    def press_key(self, key):
        for kind in "keyDown", "keyUp":
            self.browser.call("Input.dispatchKeyEvent", type=kind, key=key,
                              windowsVirtualKeyCode=KEY_CODES[key], text="\r" * (key == "Enter"))

    def focus_control(self, name):
        self.browser.evaluate(f"{self.find_control(name)}.focus()")

    def activate_control(self, name):
        self.focus_control(name)
        self.press_key("Enter")

    def type_text(self, name, text):
        self.focus_control(name)
        self.browser.evaluate("document.activeElement.select()")
        self.browser.call("Input.insertText", text=text)

    def paste_text(self, name, text):
        self.browser.evaluate(f"""{{
            const clipboardData = new DataTransfer();
            clipboardData.setData("text/plain", {json.dumps(text)});
            {self.find_control(name)}.dispatchEvent(
                new ClipboardEvent("paste", {{clipboardData, bubbles: true}}));
        }}""")

    def select_option(self, name, text):
        self.browser.evaluate(f"""{{
            const select = {self.find_control(name)};
            [...select.options].find(option => option.text === {json.dumps(text)}).selected = true;
            select.dispatchEvent(new Event("change", {{bubbles: true}}));
        }}""")

    def get_value(self, name):
        return self.browser.evaluate(f"{self.find_control(name)}.value")

    def upload_file(self, name, text):
        self.write_file(name, text)
        control = self.browser.call("Runtime.evaluate",
                                    expression=self.find_control("CSV or xlsx file"))
        self.browser.call("DOM.setFileInputFiles", files=[str(self.directory / name)],
                          objectId=control["result"]["objectId"])

    def list_texts(self, selector):
        return self.browser.evaluate(f"""[...document.querySelectorAll({json.dumps(selector)})]
            .filter(element => element.checkVisibility()).map(element => element.textContent)""")

    def wait_for_text(self, text):
        self.browser.wait_until(f"document.body.innerText.includes({json.dumps(text)})")

    def check_page(self, name):
        """Asserts a sound layout and no script error. With $SCREENSHOTS, saves NAME.png there."""
        self.wait_until(lambda: not self.list_texts(".loading"))
        if directory := os.environ.get("SCREENSHOTS"):
            Path(directory, f"{name}.png").write_bytes(self.browser.screenshot())
        self.assertEqual(self.browser.layout_faults(), [])
        self.assertEqual([complaint for complaint in self.browser.complaints()
                          if complaint.get("entry", {}).get("source") != "network"], [])
        self.assertEqual(self.browser.evaluate("document.images.length"), 0)
        origin = f"http://127.0.0.1:{self.server.port}/"
        self.assertEqual([url for url in self.browser.requests() if origin not in url], [])
