"""A mistyped result is named by every front end, until it is corrected or confirmed."""

import json
import unittest

from support.lab import TEMP, LabTest

ROWS = [{"temp": 20 + 4 * i, "yield": round(80 - (i - 19) ** 2 / 7.1, 1)} for i in range(30)]
MISTYPED_ROWS = [{**row, "yield": 439} if row["yield"] == 43.9 else row for row in ROWS]


class TypingErrorsTest(LabTest):
    def setUp(self):
        super().setUp()
        self.write_config(variables=[TEMP])

    def get_suspected(self):
        return self.run_cli_json("status")["suspected_outliers"]

    def test_every_front_end_names_the_trial(self):
        told = self.run_tell(MISTYPED_ROWS).stdout
        trial = self.export_column("trial")[3]
        for text in (told, self.run_cli("status").stdout):
            self.assertIn(f"trial {trial}: yield is 439, possibly a typing error for 43.9", text)
            self.assertIn("replicate", text)
        summary = json.loads(self.run_tell(MISTYPED_ROWS, "--json").stdout)
        self.assertEqual(summary["suspected_outliers"], [trial])
        status = self.run_cli_json("status")
        self.assertEqual((status["best"]["trial"], status["suspected_outliers"]), (trial, [trial]))
        self.assertAlmostEqual(status["recommended"]["x"]["temp"], 96, delta=4)
        self.run_cli("report")
        report = (self.database.parent / "report.html").read_text()
        self.assertIn(f"Trial {trial} is a suspected outlier", report)

    def test_correction_clears_the_trial(self):
        self.tell(MISTYPED_ROWS)
        [trial] = self.get_suspected()
        self.tell([{"trial": trial, **ROWS[3]}], "--correct")
        self.assertEqual(self.get_suspected(), [])

    def test_replicate_clears_the_trial_only_if_it_agrees(self):
        self.tell(MISTYPED_ROWS)
        suspected = self.get_suspected()
        self.tell([{"temp": 32, "yield": 44.2}], "--replicate")
        self.assertEqual(self.get_suspected(), suspected)
        self.tell([MISTYPED_ROWS[3]], "--replicate")
        self.assertEqual(self.get_suspected(), [])

    def test_result_of_a_run_is_never_suspected(self):
        (self.directory / "run.sh").write_text("case $1 in 32) echo 439;; *) echo $1;; esac")
        self.write_config(variables=[TEMP], objective={"command": "sh run.sh {temp}"}, budget=20,
                          start=[{"temp": row["temp"]} for row in ROWS[:20]])
        result = self.run_cli_json("run")
        self.assertEqual(result["best"]["outputs"], {"yield": 439})
        self.assertEqual(result["suspected_outliers"], [])

    def test_mistyped_historical_row_does_not_reach_the_target_of_a_run(self):
        self.write_config(variables=[TEMP], objective={"command": "echo 70"}, budget=32, target=90)
        self.tell(MISTYPED_ROWS)
        result = self.run_cli_json("run")
        self.assertEqual((result["stopped"], len(result["suspected_outliers"])), ("budget", 1))

    def test_mistyped_historical_row_does_not_hide_improvements_from_patience(self):
        self.write_config(variables=[TEMP], objective={"command": "echo 70"}, budget=50,
                          patience=15)
        self.tell(MISTYPED_ROWS)
        result = self.run_cli_json("run")
        self.assertEqual((result["stopped"], result["evaluations"]), ("patience", 20 + 15))


if __name__ == "__main__":
    unittest.main()
