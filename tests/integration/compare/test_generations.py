"""generations.csv and its plots, against the predictions in the store."""

import math
import shutil
import sqlite3
import statistics
import unittest
from contextlib import closing

from support.cli import CliTest, parse_csv

VARIABLES = [{"name": name, "type": "real", "min": 0, "max": 1} for name in "ab"]
INDIVIDUAL = {"name": "individual", "surrogate": "gp", "initial": 10, "evaluated": 5}


def compute_ranks(values):
    return [sorted(values).index(value) for value in values]


class GenerationsTest(CliTest):
    def write_bowl(self, goal="minimize", **keys):
        sign = 1 if goal == "minimize" else -1
        worker = self.write_worker(
            f"5000 + {sign} * 1000 * ((p['a'] - 0.3) ** 2 + (p['b'] - 0.6) ** 2)")
        self.write_config(variables=VARIABLES, outputs=[{"name": "y", "goal": goal}],
                          objective=worker, seed=1, **keys)

    def read_generations(self):
        return parse_csv((self.directory / "s.study" / "generations.csv").read_text())

    def assert_plots_exist(self, suffix=""):
        for name in ["rank-correlation", "rmse", "control-fraction"]:
            self.assertTrue(
                (self.directory / "s.study" / "plots" / f"generation-{name}{suffix}.svg").exists())

    def test_run_scores_stored_predictions_in_units_of_objective(self):
        for goal, local_search in [("minimize", "none"), ("maximize", "adaptive")]:
            shutil.rmtree(self.directory / "s.study", ignore_errors=True)
            self.write_bowl(goal, budget=30, batch=3,
                            strategy={**INDIVIDUAL, "local_search": local_search})
            self.run_cli("run")
            rows = self.read_generations()
            self.assertEqual([row["evaluations"] for row in rows], ["15", "20", "25", "30"])
            with closing(sqlite3.connect(self.database)) as database:
                predictions = [value for value, in database.execute(
                    "SELECT predicted FROM trials ORDER BY number")]
            values = [float(value) for value in self.export_column("y")]
            for row in rows:
                end = int(row["evaluations"])
                observed, predicted = values[end - 5:end], predictions[end - 5:end]
                self.assertAlmostEqual(float(row["rmse"]), math.dist(observed, predicted) / 5**0.5)
                self.assertAlmostEqual(float(row["rank_correlation"]), statistics.correlation(
                    compute_ranks(observed), compute_ranks(predicted)))
                self.assertEqual(row["control_fraction"], "0.01")
            self.assertLess(float(rows[-1]["rmse"]), 5)  # the objective spans 850
            self.assert_plots_exist("-run")

    def test_resumed_run_writes_same_rows(self):
        self.write_bowl(budget=30, strategy=INDIVIDUAL)
        self.run_cli("run")
        expected = self.read_generations()
        shutil.rmtree(self.directory / "s.study")
        self.run_cli("run", "--set", "budget=17")
        self.run_cli("run")
        self.assertEqual(self.read_generations(), expected)

    def check_comparison(self, write_config):
        generation = {"name": "generation", "initial": 10, "population": 5}
        write_config(budget=25, compare={"repeats": 2, "strategies": [
            {**generation, "surrogate": "none", "label": "control"},
            {**generation, "label": "assisted"}]})
        self.run_cli("compare")
        rows = self.read_generations()
        self.assertEqual([(row["strategy"], row["repeat"], row["generation"]) for row in rows],
                         [("assisted", r, g) for r in "12" for g in "123"])
        self.assertAlmostEqual(float(rows[0]["control_fraction"]), 0.2)
        self.assertTrue(all(0.04 <= float(row["control_fraction"]) < 0.2001 for row in rows))
        (self.directory / "s.study" / "generations.csv").unlink()
        self.assertEqual(self.run_cli_json("compare")["reused"], 4)
        self.assertEqual(self.read_generations(), rows)
        shutil.rmtree(self.directory / "s.study" / "plots")
        self.run_cli("report")
        self.assert_plots_exist()

    def test_comparison_reuses_stored_trials(self):
        self.check_comparison(self.write_bowl)

    def test_comparison_reuses_stored_curves(self):
        self.check_comparison(lambda **keys: self.write_config(
            variables=None, outputs=None, objective={"builtin": "goldstein"}, **keys))

    def test_matched_control_has_default_model_and_no_rows(self):
        self.write_bowl(budget=20, strategy={**INDIVIDUAL, "surrogate": "none"})
        self.run_cli("run")
        self.assertFalse((self.directory / "s.study" / "generations.csv").exists())
        self.assertIn("mean", self.run_cli_json("status")["recommended"])
        self.write_file("points.csv", "a,b\n0.3,0.6\n")
        row, = parse_csv(self.run_cli("predict", "points.csv").stdout)
        self.assertAlmostEqual(float(list(row.values())[2]), 5000, delta=20)


if __name__ == "__main__":
    unittest.main()
