"""The main flows of the pages, in Chromium."""

import unittest

from page_fixture import PageTest
from server_fixture import MARKUP, make_mixture_rows
from support.cli import CliTest, format_csv
from support.lab import fill_results

FAILING_SIMULATOR = """#!/bin/sh
cat "${0%/*}/message" >&2
while [ -e "${0%/*}/hold" ]; do sleep 0.02; done
case $1 in *-0001) exit 3;; esac
echo "$2"
"""


class BrowserTest(PageTest):
    def test_monitor_follows_a_run_and_shows_stderr_as_text(self):
        CliTest.write_config(self, budget=6)
        self.write_script("sim.sh", FAILING_SIMULATOR)
        self.write_file("message", MARKUP)
        self.block_simulator()
        self.start_server()
        self.open_page("")
        self.wait_for_text("There are no results yet")
        self.start_cli("run")
        self.wait_for_text("running")
        self.activate_control(self.list_trials()[0]["trial"])
        self.wait_for_text(MARKUP)
        self.check_page("running-trial")
        self.press_key("Escape")
        self.unblock_simulator()
        for text in "6 of 6", "Stopped", "exit status 3", "best so far", "recommended":
            self.wait_for_text(text)
        self.check_page("monitor")
        self.server.process.terminate()
        self.wait_for_text("The server does not respond")

    def test_monitor_shows_a_comparison_once_it_is_stored(self):
        CliTest.write_config(self, objective={"builtin": "wavy"}, strategy=None,
                             compare={"repeats": 2, "strategies": ["random", "ga"]})
        self.start_server()
        self.open_page("")
        self.wait_for_text("has stored all its runs")
        self.run_cli("compare")
        self.wait_for_text("Which strategy wins?")
        self.check_page("comparison")

    def test_trial_table_sorts_and_follows_the_plots_filter(self):
        self.create_mixture_study()
        rows = make_mixture_rows(20)
        yields = sorted(row["yield"] for row in rows)
        self.start_server()
        self.open_page("s.yaml/trials")

        def list_yields():
            return [float(text) for text in self.list_texts(".trial-list td:nth-child(3)")]

        self.activate_control("yield")
        self.assertEqual(list_yields(), yields)
        self.press_key("Enter")
        self.assertEqual(list_yields(), yields[::-1])
        box = self.browser.evaluate(
            "document.querySelector('.axis').getBoundingClientRect().toJSON()")
        for kind, y in ("mousePressed", box["y"] - 5), *(
                (kind, box["y"] + box["height"] / 2) for kind in ("mouseMoved", "mouseReleased")):
            self.browser.call("Input.dispatchMouseEvent", type=kind, x=box["x"], y=y, button="left")
        midpoint = (yields[0] + yields[-1]) / 2
        self.assertEqual(list_yields(), [y for y in yields[::-1] if y >= midpoint])
        self.check_page("trials")
        self.activate_control("Clear filters")
        self.type_text("Search", "<IMG")
        self.type_text("to", "30")
        self.assertCountEqual(list_yields(), [row["yield"] for row in rows
                                              if row["metal"] == MARKUP and row["yield"] <= 30])

    def test_profiler_keeps_the_mixture_and_queues_its_point(self):
        self.create_mixture_study()
        self.start_server()
        self.open_page("s.yaml/explore", 820, "dark")
        self.type_text("value of a", "20")
        self.focus_control("a")
        self.wait_until(lambda: self.browser.evaluate("document.activeElement.value") == "20")
        self.press_key("ArrowRight")
        self.wait_until(lambda: self.get_value("value of a") == "21")
        self.select_option("metal", MARKUP)
        self.focus_control("temp")
        self.press_key("End")
        self.wait_for_text("Probability of meeting all limits\n< 1%")
        self.activate_control("Queue this point as a trial")
        self.wait_for_text("Queued as trial")
        queued = self.export_rows()[-1]
        self.assertEqual([queued[key] for key in ("a", "temp", "metal", "status")],
                         ["21", "120", MARKUP, "pending"])
        self.assertEqual(int(queued["b"]) + int(queued["c"]), 79)
        self.check_page("explore")
        self.activate_control("report")
        self.check_page("report")

    def test_lab_loop_by_keyboard(self):
        self.write_config(batch=4)
        self.start_server()
        self.browser.call("Browser.setDownloadBehavior", behavior="allow",
                          downloadPath=str(self.directory))
        self.open_page("s.yaml/lab")
        self.activate_control("Ask for a batch")
        self.wait_for_text("Opened 4 trials")
        ids = self.export_column("trial")
        self.activate_control("Download the workbook")
        self.wait_until((self.directory / "s-batch.xlsx").exists)
        self.paste_text(f"yield of {ids[2]}", "1\n2\n3\n")
        self.wait_for_text("Nothing was pasted")
        self.paste_text(f"yield of {ids[0]}", "10,5\r\n2O\r\n30\r\n")
        self.select_option(f"status of {ids[3]}", "abandoned")
        self.type_text(f"new note on {ids[3]}", MARKUP)
        self.activate_control("Save")
        self.wait_for_text("Nothing was saved")
        self.assertEqual(self.browser.evaluate("document.activeElement.ariaLabel"),
                         f"yield of {ids[1]}")
        self.assertEqual(self.export_column("status"), ["pending"] * 4)
        self.check_page("lab")
        self.type_text(f"yield of {ids[1]}", "20")
        for _ in range(4):  # down to Save, and then on it
            self.press_key("Enter")
        self.wait_for_text("Saved (new result: 3, abandoned: 1)")
        self.assertEqual([(row["yield"], row["note"]) for row in self.export_rows()],
                         [("10.5", ""), ("20", ""), ("30", ""), ("", MARKUP)])
        self.activate_control("Repeat the top three")
        self.wait_for_text("3 open trials")
        self.assertEqual(self.export_column("temp")[4:], self.export_column("temp")[2::-1])

    def test_concurrent_correction_is_a_conflict(self):
        rows = fill_results(self.ask(1), 10)
        self.tell(rows)
        self.start_server()
        self.open_page("s.yaml/trials")
        self.activate_control(rows[0]["trial"])
        self.type_text(f"yield of {rows[0]['trial']}", "11")
        self.tell(fill_results(rows, 12), "--correct")
        self.activate_control("Save")
        self.wait_for_text("nothing was stored")
        self.wait_for_text("is now done, yield 12")
        self.assertEqual(self.export_column("yield"), ["12"])
        self.check_page("conflict")
        self.activate_control("Keep my edits")
        self.activate_control("Save")
        self.wait_for_text("Saved (corrected: 1)")
        self.assertEqual(self.export_column("yield"), ["11"])

    def test_upload_is_previewed_and_then_confirmed(self):
        [row] = fill_results(self.ask(1), 10)
        self.tell([row])
        self.start_server()
        self.open_page("s.yaml/lab")
        sheet = "trial,temp,catalyst,yield\n{trial},{temp},{metal},15\n,50,Ni,%s\n".format(**row)
        self.upload_file("plate.csv", sheet % "7o")
        self.select_option("Read the column catalyst", "metal")
        self.wait_for_text("plate.csv:3: cell D3")
        self.assertRegex(self.list_texts("td.invalid")[0], "^7o")
        self.check_page("upload-errors")
        self.upload_file("plate.csv", sheet % "7")
        self.wait_for_text("corrected: yield 10 -> 15")
        self.activate_control("Confirm and save")
        self.wait_for_text("This sheet changes stored results")
        self.assertEqual(self.export_column("yield"), ["10"])
        self.check_page("upload")
        self.browser.evaluate(f"{self.find_control('Change 1 stored result')}.click()")
        self.activate_control("Confirm and save")
        self.wait_for_text("Saved (new result: 1, corrected: 1)")
        self.assertEqual(self.export_column("yield"), ["15", "7"])

    def test_new_study_from_a_form(self):
        (self.directory / "s.yaml").unlink()
        self.start_server(".")
        self.open_page("")
        self.activate_control("From a form")
        self.activate_control("Add a variable")
        self.select_option("type of variable 2", "categories")
        for name, text in [("name of variable 1", "Temp: °C"), ("min of variable 1", "20"),
                           ("name of variable 2", "null"), ("name of output 1", "yield"),
                           ("categories of variable 2", f"1,4-dioxane; {MARKUP[:8]}"),
                           ("Name", "s")]:
            self.type_text(name, text)
        self.activate_control("Create the study")
        self.wait_for_text("config:2")
        self.type_text("max of variable 1", "80")
        self.check_page("new-form")
        self.activate_control("Create the study")
        self.wait_for_text("Next experiments")
        rows = self.ask(8)
        self.assertEqual({row["null"] for row in rows}, {"1,4-dioxane", MARKUP[:8]})
        self.assertTrue(all(20 <= float(row["Temp: °C"]) <= 80 for row in rows))

    def test_new_study_from_a_sheet_to_the_next_batch(self):
        (self.directory / "s.yaml").unlink()
        self.start_server(".")
        self.open_page("")
        self.activate_control("From a spreadsheet")
        self.upload_file("s.csv", format_csv(make_mixture_rows(20)))
        self.assertEqual(self.get_value("goal of yield"), "maximize")
        self.select_option("goal of impurity", "minimise")
        self.wait_until(lambda: "minimize" in self.get_value("Config, which you may edit"))
        self.check_page("new-sheet")
        self.activate_control("Create the study")
        self.activate_control("Confirm and save")
        self.wait_for_text("Saved (new result: 20)")
        self.type_text("Trials", "2")
        self.press_key("Enter")
        self.wait_for_text("Opened 2 trials")
        self.assertIn("front", self.run_cli_json("status"))
        self.assertEqual(self.export_column("status"), ["done"] * 20 + ["pending"] * 2)


if __name__ == "__main__":
    unittest.main()
