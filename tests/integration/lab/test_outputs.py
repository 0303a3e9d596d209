"""Partial results, ranges and stated standard deviations in sheets."""

import unittest

from support.cli import parse_csv
from support.configs import SMALL_STRATEGIES
from support.lab import LabTest

X = {"name": "x", "type": "real", "min": 0, "max": 1}
GOALS = [{"name": "a", "goal": "maximize"}, {"name": "b", "goal": "maximize"}]
YIELD = {"name": "yield", "goal": "maximize", "range": [0, 100]}


def compute_peak(x):
    return round(1 - (x - 0.7) ** 2, 6)


def make_disjoint_rows(**cells):
    """Both goals peak at 0.7, and each row has one of them."""
    return [{"x": i / 19, "a": "", "b": "", "ab"[i % 2]: compute_peak(i / 19), **cells}
            for i in range(20)]


class PartialResultTest(LabTest):
    def setUp(self):
        super().setUp()
        self.write_config(variables=[X], outputs=GOALS, seed=1)

    def predict(self, name, x):
        self.write_file("points.csv", f"x\n{x}\n")
        rows = parse_csv(self.run_cli("predict", self.directory / "points.csv").stdout)
        return float(rows[0][f"{name}_mean"])

    def test_search_needs_no_complete_row(self):
        self.tell(make_disjoint_rows())
        status = self.run_cli_json("status")
        self.assertEqual([status[key] for key in ("best", "front", "unused", "failed")],
                         [None, [], 0, 0])
        self.assertAlmostEqual(float(self.ask(1)[0]["x"]), 0.7, delta=0.05)
        self.assertAlmostEqual(self.predict("b", 0.2), 0.75, delta=0.01)
        self.run_cli("report")

    def test_every_strategy_accepts_an_output_without_values(self):
        self.tell([row for row in make_disjoint_rows() if row["a"]])
        for strategy in SMALL_STRATEGIES:
            self.write_config(variables=[X], outputs=[*GOALS, {"name": "c", "max": 1}],
                              strategy=strategy)
            self.assertEqual(len(self.ask(2)), 2)

    def test_failed_and_abandoned_rows_train_nothing(self):
        self.tell(make_disjoint_rows())
        self.tell([{"x": 0.2, "a": 0.1, "b": "", "status": state}
                   for state in ("failed", "abandoned")])
        self.assertAlmostEqual(self.predict("a", 0.2), 0.75, delta=0.01)

    def test_open_trials_train_and_are_completed_later(self):
        rows = self.ask(12)
        self.tell([{**row, "a": compute_peak(float(row["x"]))} for row in rows])
        self.assertEqual(self.run_cli_json("status")["pending"], 12)
        self.assertEqual(self.tell([{**rows[0], "b": 1}]), {"results": 1})
        self.assertEqual(self.tell([{**rows[1], "status": "done"}]), {"results": 1})
        self.assertEqual(self.run_cli_json("status")["best"]["trial"], rows[0]["trial"])
        self.assertAlmostEqual(self.predict("a", 0.5), 0.96, delta=0.01)

    def test_row_without_id_is_completed_not_duplicated(self):
        self.tell("x,a,b\n0.5,1,\n")
        self.assertEqual(self.tell("x,a,b\n0.5,1,2\n"), {"amended": 1})
        self.assertEqual(self.tell("x,a,b\n0.5,1,\n"), {"skipped": 1})
        self.assertEqual(self.run_cli_json("status")["best"]["outputs"], {"a": 1, "b": 2})


class RangeTest(LabTest):
    def setUp(self):
        super().setUp()
        self.write_config(variables=[X], outputs=[YIELD])

    def test_tell_refuses_a_value_beyond_the_tolerance(self):
        self.assert_rejected("x,yield\n0.1,50\n0.2,850\n", "B3", "850", "[0, 100]")
        self.assertEqual(self.tell("x,yield\n0.1,101.2\n0.2,-0.4\n")["results"], 2)
        self.assertIn("range [0, 100]", self.run_cli("check").stdout)

    def test_data_table_is_checked(self):
        self.write_file("data.csv", "x,yield\n0.1,50\n0.2,850\n")
        result = self.run_cli("fit", "--data", self.directory / "data.csv", status=2)
        self.assertIn("yield is 850", result.stderr)

    def test_new_range_excludes_and_names_a_stored_value(self):
        self.write_config(variables=[X])
        self.tell("x,yield\n0.1,50\n0.2,850\n")
        self.write_config(variables=[X], outputs=[YIELD])
        self.assertRegex(self.run_cli("ask").stderr, "-0002: yield is 850")
        self.assertEqual(self.run_cli_json("status")["best"]["outputs"], {"yield": 50})

    def test_invalid_definitions(self):
        for keys in ({"range": [1, 0]}, {"range": [0]}, {"range": 5}, {"range": [0, "x"]},
                     {"range": [[0], 1]}, {"min": 200}):
            self.write_config(variables=[X], outputs=[YIELD | keys])
            self.assertIn("range", self.run_cli("check", status=2).stderr)
        self.write_config(variables=[X], outputs=[YIELD | {"range": ["-.inf", 5]}])
        self.assertIn("[-inf, 5]", self.run_cli("check").stdout)


class StatedNoiseTest(LabTest):
    def setUp(self):
        super().setUp()
        self.write_config(variables=[X])

    def test_spellings(self):
        names = ["yield sd", "yield_sd", "SD of yield", "yield ±"]
        for i, name in enumerate(names):
            self.tell([{"x": i / 10, "yield": 50, name: i + 0.5}])
        self.tell([{"x": 1, "yield": 50, "error": 9}], "--map", "error=yield sd")
        self.assertEqual(self.export_column("yield sd"), ["0.5", "1.5", "2.5", "3.5", "9"])

    def test_predictions_are_not_read(self):
        self.tell([{"x": 0, "yield": 5, "yield_mean": 4, "yield_sd": 1}])
        self.tell([{"x": 1, "yield": 5, "predicted yield": 4, "± sd of yield": 1}])
        self.assertNotIn("yield sd", self.export_rows()[0])

    def test_corrections(self):
        self.assert_rejected("x,yield,yield sd\n0,5,-1\n", "C2", "-1")
        self.tell("x,yield\n0,5\n")
        self.assertEqual(self.tell("x,yield,yield sd\n0,5,2\n"), {"amended": 1})
        row = self.export_rows()[0]
        self.assertEqual(self.tell([row]), {"known": 1})
        self.assert_rejected([row | {"yield sd": 3}], "--correct")
        self.tell([row | {"yield": 6, "yield sd": ""}], "--correct")
        self.assertEqual(self.export_rows()[0], row | {"yield": "6"})


if __name__ == "__main__":
    unittest.main()
