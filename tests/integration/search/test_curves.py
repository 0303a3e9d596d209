"""The goal least_squares, through the program."""

import json
import math
import unittest

from support.cli import CliTest, for_each_strategy, format_csv, parse_csv
from support.configs import REAL, make_categorical, make_integer

VARIABLES = [REAL, REAL | {"name": "k"}]
DECAY = "[p['x'] * 2.718281828459045 ** (-p['k'] * t) for t in range(5)]"
DATA = [0.7 * math.exp(-0.4 * t) for t in range(5)]


def make_curve(data=DATA, **keys):
    return {"name": "y", "goal": {"least_squares": data, **keys}}


class CurveTest(CliTest):
    def write_decay_config(self, response=DECAY, **keys):
        self.write_config(**{"variables": VARIABLES, "outputs": [make_curve()], "strategy": "auto",
                             "objective": self.write_worker(response), **keys})

    def tell_cells(self, *cells, status=0):
        rows = [{"x": i / 10, "y": cell} for i, cell in enumerate(cells)]
        self.write_file("told.csv", format_csv(rows))
        return self.run_cli("tell", "told.csv", status=status)

    def test_search_recovers_parameters_across_a_resume(self):
        self.write_decay_config(f"json.dumps({{'y': {DECAY}}})", target=1e-12)
        self.run_cli("run", "--budget=9")
        result = self.run_cli_json("run", "--budget=20")
        self.assertEqual(result["stopped"], "target")
        self.assertAlmostEqual(result["best"]["x"]["k"], 0.4, places=4)
        for value, expected in zip(result["best"]["curves"]["y"], DATA, strict=True):
            self.assertAlmostEqual(value, expected, places=5)

    @for_each_strategy
    def test_value_is_the_weighted_sum_of_squares(self, strategy):
        self.write_config(outputs=[make_curve([0.5, 1], weights=[4, 0.25])], strategy=strategy,
                          objective=self.write_worker("p['x'], 3"), batch=5)
        best = self.run_cli_json("run")["best"]
        self.assertAlmostEqual(best["outputs"]["y"], 4 * (best["x"]["x"] - 0.5) ** 2 + 1)

    def test_search_takes_a_mixed_space_with_constraints(self):
        response = ("json.dumps({'y': [p['x'] * t + p['n'] + (p['c'] == 'a') * t * t"
                    " for t in range(4)], 'load': p['x']})")
        self.write_decay_config(
            response, variables=[REAL, make_integer("n", 0, 5), make_categorical("a", "b")],
            outputs=[make_curve([2, 2.7, 3.4, 4.1]), {"name": "load", "max": 0.6}],
            constraints=["x + n <= 4"], budget=24, batch=2)
        best = self.run_cli_json("run")["best"]["x"]
        self.assertEqual((best["n"], best["c"]), (2, "b"))
        self.assertAlmostEqual(best["x"], 0.59, delta=0.01)

    def test_curve_is_an_operand_and_one_of_several_objectives(self):
        penalized = {"name": "penalized", "formula": "y + k", "goal": "minimize"}
        self.write_decay_config(outputs=[make_curve() | {"max": 0.2}, penalized], budget=16)
        result = self.run_cli_json("run")
        self.assertGreaterEqual(len(result["front"]), 4)
        self.assertNotIn("fallbacks", result)

    def test_report_plots_the_fit_and_names_undetermined_parameters(self):
        variables = [*VARIABLES, REAL | {"name": "gain", "min": 0.8, "max": 2},
                     REAL | {"name": "unused"}]
        self.write_decay_config(DECAY.replace("p['x']", "p['x'] * p['gain']"),
                                variables=variables, budget=25)
        self.run_cli("run")
        report = (self.directory / "s.study/report.html").read_text()
        self.assertIn("The data does not pin down x, gain, unused.", report)
        self.assertIn("gain can compensate for it", report)
        self.assertIn("The best curve of y over the data", report)

    def test_prediction_comes_from_the_residuals(self):
        self.write_decay_config(budget=12)
        self.run_cli("run")
        self.write_file("points.csv", "x,k\n0.71,0.4\n")
        point, = self.run_cli_json("predict", "points.csv")["points"]
        expected = sum((value / 70) ** 2 for value in DATA)
        self.assertAlmostEqual(point["mean"]["y"] / expected, 1, delta=0.05)

    def test_noisy_curves_are_recognised(self):
        self.write_decay_config(f"[value + random.gauss(0, 0.02) for value in {DECAY}]",
                                budget=24, replicates=2)
        recommended = self.run_cli_json("run")["recommended"]
        self.assertEqual(recommended["noise"], "noisy")
        self.assertAlmostEqual(recommended["x"]["k"], 0.4, delta=0.08)

    def test_wrong_length_fails_the_trial(self):
        for response, reason in [(f"json.dumps({{'y': {DECAY}[:4]}})", "has 4 values; expected 5"),
                                 (f"{DECAY} * 3", "has 15 values; expected 5"),
                                 ("json.dumps({'y': 1})", "has 1 value; expected 5"),
                                 ("json.dumps({'y': [1, None, 3, 4, 5]})", "value 2 of the curve")]:
            with self.subTest(reason):
                self.setUp()
                self.write_decay_config(f"({response}) if p['x'] < 0.5 else {DECAY}", budget=6)
                self.run_cli("run")
                for row in self.export_rows():
                    is_wrong = float(row["x"]) < 0.5
                    self.assertEqual(row["status"], "failed" if is_wrong else "done")
                    self.assertEqual(reason in row["note"], is_wrong)

    def test_command_writes_a_column_to_a_file(self):
        self.write_script("column.sh", "#!/bin/sh\nprintf '%s\\n' 1.5D0 2 >trace.txt\necho 7\n")
        self.write_config(outputs=[make_curve([1, 1]) | {"file": "trace.txt"}, {"name": "z"}],
                          objective={"command": "./column.sh"}, budget=1)
        self.assertEqual(self.run_cli_json("run")["best"]["outputs"], {"y": 1.25, "z": 7})

    def test_sheet_holds_a_curve_in_a_cell(self):
        self.write_config(outputs=[make_curve([1, 2])], objective=None)
        self.tell_cells("1.5 2", "[1, 4]", "1,5; 2,5", "3,2")
        self.assertEqual([json.loads(cell) for cell in self.export_column("y")],
                         [[1.5, 2], [1, 4], [1.5, 2.5], [3, 2]])
        self.assertEqual(self.run_cli_json("export")["trials"][1]["outputs"],
                         {"y": [1, 4], "y sum of squares": 4})
        self.write_file("export.csv", self.run_cli("export").stdout)
        self.assertEqual(self.run_cli_json("tell", "export.csv")["known"], 4)
        self.assertIn("has 3 values; expected 2", self.tell_cells("1 2 3", status=2).stderr)
        self.assertEqual(len(parse_csv(self.run_cli("ask", "-n", 3).stdout)), 3)

    def test_new_data_rescores_stored_curves(self):
        self.write_config(outputs=[make_curve([1, 2])], objective=None)
        self.tell_cells("1 2", "3 4")
        self.write_config(outputs=[make_curve("data.csv")], objective=None)
        for text in ["3\n4.5\n", "\ufeffsignal\r\n3\r\n\r\n4,5\r\n",
                     "Run 7\ntime;Y;weight\n0;3;2\n1;5;0,25\n"]:
            with self.subTest(text):
                self.write_file("data.csv", text)
                self.assertEqual(self.run_cli_json("status")["best"]["outputs"], {"y": 0.25})

    def test_invalid_goal_is_refused(self):
        self.write_file("two.csv", "t,v\n0,12\n1,15\n")
        self.write_file("gap.csv", "t,y\n0,12\n1,\n")
        for output, message in [(make_curve([]), "expected 1 to 10000"),
                                (make_curve([0] * 10_001), "at most 10000"),
                                (make_curve([1, 2], weights=[1]), "1 weights; expected 2"),
                                (make_curve([1, 2], weights=[1, -1]), "a weight of 0 or more"),
                                (make_curve([1], weights=[0]), "every weight is 0"),
                                (make_curve([1], match=1), "not both"),
                                (make_curve([1]) | {"formula": "x"}, "neither a formula"),
                                (make_curve("two.csv"), "two.csv:2"),
                                (make_curve("gap.csv"), "gap.csv:3")]:
            with self.subTest(message):
                self.write_config(outputs=[output])
                self.assertIn(message, self.run_cli("check", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
