"""Opens every kind of report in Chromium."""

import os
import tempfile
import unittest
from pathlib import Path

from benchmarks.common.browser import Browser
from samples import MARKUP_LABEL, ReportFactory


class BrowserTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.factory = ReportFactory(os.environ["GASURR"], Path(scratch.name))
        cls.pages = {
            sample.__name__.removeprefix("create_"): sample()
            for sample in cls.factory.list_samples()}
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def read_column(self, index):
        rows = "[...document.querySelectorAll('#trials tbody:not([hidden]) tr')]"
        return self.browser.evaluate(f"{rows}.map(row => row.cells[{index}].textContent.trim())")

    def click(self, selector, index=0):
        self.browser.evaluate(f"document.querySelectorAll({selector!r})[{index}].click()")

    def test_page_has_no_layout_errors_console_messages_or_requests(self):
        for name, page in self.pages.items():
            for width, scheme in (1100, "light"), (360, "dark"):
                with self.subTest(name, width=width):
                    self.browser.open(page, width, scheme)
                    self.assertEqual(self.browser.layout_faults(), [])
                    self.assertEqual(self.browser.complaints(), [])
                    self.assertEqual(self.browser.requests(), [page.resolve().as_uri()])

    def test_plot_is_visible_once_and_saved(self):
        expected = {"long_labels": 17, "thirty_variables": 34, "three_trials": 1, "wavy": 14,
                    "comparison": 3, "fit": 6, "empty": 0}
        for name, count in expected.items():
            for width in 1100, 360:
                with self.subTest(name, width=width):
                    self.browser.open(self.pages[name], width)
                    self.browser.evaluate("dispatchEvent(new Event('beforeprint'))")
                    self.assertEqual(count, self.browser.evaluate(
                        "[...document.querySelectorAll('.plot')].filter(plot =>"
                        " plot.checkVisibility() && plot.clientHeight > 100).length"))
                    self.assertEqual(count, len(list(self.pages[name].parent.glob("plots/*"))))

    def test_table_sorts_numbers_with_blanks_last(self):
        self.browser.open(self.pages["long_labels"])
        cells = self.read_column(2)
        numbers = sorted((cell for cell in cells if cell), key=float)
        blanks = [""] * cells.count("")
        self.assertTrue(numbers and blanks)
        self.click("#trials th button", 2)
        self.assertEqual(self.read_column(2), numbers + blanks)
        self.click("#trials th button", 2)
        self.assertEqual(self.read_column(2), numbers[::-1] + blanks)
        self.click("#trials th button", 1)
        self.assertEqual(self.read_column(1), ["done"] * len(numbers) + ["failed"] * len(blanks))
        self.assertEqual(self.browser.complaints(), [])

    def test_table_sort_includes_hidden_rows(self):
        self.browser.open(self.pages["thirty_variables"])
        self.click("#trials th button", 2)
        first = self.read_column(2)
        self.click("#trials > button")
        all_rows = self.read_column(2)
        self.assertEqual((len(first), len(all_rows)), (200, 240))
        self.assertEqual(first, sorted(all_rows, key=float)[:200])

    def test_label_is_escaped(self):
        for name, cell_selector in ("long_labels", "#trials td"), ("comparison", "tbody th"):
            self.browser.open(self.pages[name])
            for selector in cell_selector, "svg text":
                self.assertIn(MARKUP_LABEL, self.browser.evaluate(
                    f"[...document.querySelectorAll({selector!r})].map(e => e.textContent.trim())"))
            self.assertEqual(self.browser.evaluate(
                "[...document.querySelectorAll('b, i, script')].map(e => e.tagName)"), ["SCRIPT"])

    def test_dark_scheme_inverts_foreground_and_background(self):
        def read_lightness(scheme):
            self.browser.open(self.pages["three_trials"], scheme=scheme)
            return self.browser.evaluate(
                "[getComputedStyle(document.body).backgroundColor,"
                " getComputedStyle(document.querySelector('text.axis-title')).color]"
                ".map(colour => colour.match(/\\d+/)[0] > 128)")

        self.assertEqual(read_lightness("light"), [True, False])
        self.assertEqual(read_lightness("dark"), [False, True])


if __name__ == "__main__":
    unittest.main()
