"""fit and predict, through the CLI."""

import csv
import io
import json
import math
import os
import random
import unittest

from support.cli import CliTest

MODELS = ["rbf-glm", "rbf-dscl", "gp", "forest", "gp-mcmc", "auto"]
CONFIG = """\
variables:
  - {name: x, type: real, min: 0, max: 1}
  - {name: rate, type: real, min: 0.01, max: 1, scale: log}
  - {name: metal, type: categorical, values: [Co, "=1+1", Pd]}
outputs:
  - {name: y, goal: maximize}
  - {name: cost, max: 5}
  - {name: colour}
"""
HEADER = "x,rate,metal,y,cost\n"


def compute_true_value(x, metal):
    return 10 * x + 3 * (metal == "Co")


def generate_csv(count, seed, noise=0.1):
    rng = random.Random(seed)
    rows = []
    for _ in range(count):
        x, metal = rng.random(), rng.choice(["Co", "=1+1"])
        y = compute_true_value(x, metal) + rng.gauss(0, noise)
        rows.append(f"{x},{10 ** rng.uniform(-2, 0)},{metal},{y},{2 * x}\n")
    return HEADER + "".join(rows)


class CommandTest(CliTest):
    def setUp(self):
        super().setUp()
        self.write_file("c.yaml", CONFIG)
        self.write_file("data.csv", generate_csv(60, seed=1))

    def assert_rejected(self, arguments, message):
        result = self.run_program(*arguments.split(), status=2)
        self.assertIn(message, result.stderr)
        self.assertEqual(result.stdout, "")


class FitTest(CommandTest):
    def run_fit(self, *arguments, **environment):
        result = self.run_program("fit", "c.yaml", "--data", "data.csv", "--json", *arguments,
                                  env=os.environ | environment)
        return json.loads(result.stdout)

    def test_fit_ranks_every_model(self):
        self.write_file("test.csv", generate_csv(40, seed=2))
        models = self.run_fit("--test", "test.csv")["models"]
        self.assertCountEqual([model["name"] for model in models], MODELS)
        self.assertEqual(models, sorted(models, key=lambda model: model["cv_rmse"]))
        best = models[0]
        self.assertTrue(0.06 < best["cv_rmse"] < 0.2 and 0.06 < best["test_rmse"] < 0.2, best)
        self.assertTrue(best["r2"] > 0.99 and best["rank_correlation"] > 0.99, best)
        self.assertGreater(best["coverage"], 0.8)

    def test_fit_is_independent_of_thread_count(self):
        one, three = (self.run_fit(OMP_NUM_THREADS=n)["models"] for n in "13")
        for model in one + three:
            del model["seconds"]
        self.assertEqual(one, three)

    def test_fit_keeps_replicates_in_one_fold(self):
        noise = generate_csv(30, seed=3, noise=1000)
        self.write_file("data.csv", noise + 3 * noise.removeprefix(HEADER))
        self.assertLess(self.run_fit("--model", "forest")["models"][0]["r2"], 0.3)

    def test_fit_skips_and_counts_blank_results(self):
        self.write_file("data.csv", generate_csv(10, seed=1) + "0.5,0.1,Co,,\n")
        result = self.run_fit("--model", "gp", "--model", "gp")
        self.assertEqual((result["rows"], result["skipped"], len(result["models"])), (10, 1, 1))

    def test_fit_skips_and_names_unencodable_rows(self):
        expected = self.run_fit("--model", "gp")["models"][0]["cv_rmse"]
        self.write_file("data.csv", generate_csv(60, seed=1) + "0.5,0,Co,999,1\n99,0.1,Co,999,1\n")
        result = self.run_fit("--model", "gp")
        self.assertEqual((result["rows"], result["skipped"]), (60, 2))
        self.assertEqual(result["models"][0]["cv_rmse"], expected)
        self.assertIn("data.csv: skipped rows 62-63",
                      self.run_program("fit", "c.yaml", "--data", "data.csv").stderr)

    def test_fit_warns_of_constant_response(self):
        self.write_file("data.csv", HEADER + "".join(f"0.{i},0.1,Co,0.1,1\n" for i in range(7)))
        result = self.run_program("fit", "c.yaml", "--data", "data.csv")
        self.assertIn("constant", result.stderr)
        self.assertNotIn("nan", result.stdout)

    def test_fit_trains_on_study_by_default(self):
        self.write_file("w.yaml", "objective: {builtin: wavy}\nstrategy: random\nbudget: 25\n")
        self.assert_rejected("fit w.yaml", "--data")
        self.run_program("run", "w.yaml")
        self.assertEqual(json.loads(self.run_program("fit", "w.yaml", "--json").stdout)["rows"], 25)

    def test_invalid_input_error_names_cause(self):
        self.assert_rejected("fit c.yaml --data data.csv --model gpp", 'did you mean "gp"')
        self.assert_rejected("fit c.yaml --data data.csv --test none.csv", "none.csv")
        for rows, message in [
            ("0.5,0.1,Co,1,1\n", "data.csv has 1 row with a value for y; expected at least 2"),
            ("0.5,0.1,Co,1,1\n0.5,0.1,Co,2,1\n", "two different points"),
        ]:
            self.write_file("data.csv", HEADER + rows)
            self.assert_rejected("fit c.yaml --data data.csv", message)


class PredictTest(CommandTest):
    def run_predict(self, points, *arguments):
        self.write_file("points.csv", points)
        result = self.run_program(
            "predict", "c.yaml", "points.csv", "--data", "data.csv", *arguments)
        return list(csv.DictReader(io.StringIO(result.stdout)))

    def test_predict_appends_columns(self):
        (row,) = self.run_predict("id;Metal;x;rate;shift;y_mean\n007;=1+1;0,5;0,1;-2;99\n")
        self.assertEqual(list(row.items())[:5], [
            ("id", "007"), ("metal", "'=1+1"), ("x", "0.5"), ("rate", "0.1"), ("shift", "-2")])
        self.assertEqual(list(row)[5:], ["y_mean", "y_sd", "cost_mean", "cost_sd"])
        self.assertAlmostEqual(float(row["y_mean"]), 5, delta=0.15)
        self.assertAlmostEqual(float(row["y_sd"]), 0.12, delta=0.06)
        self.assertAlmostEqual(float(row["cost_mean"]), 1, delta=0.01)

    def test_predict_ignores_unencodable_trials_and_rejects_such_points(self):
        self.write_file("points.csv", "x,rate,metal\n0.5,0.01,Co\n")
        self.run_program("tell", "c.yaml", "data.csv")
        expected = self.run_program("predict", "c.yaml", "points.csv").stdout
        self.write_file("zero.csv", HEADER + "0.5,0,Co,-50,1\n")
        self.run_program("tell", "c.yaml", "zero.csv")
        self.assertEqual(self.run_program("predict", "c.yaml", "points.csv").stdout, expected)
        self.run_program("report", "c.yaml")
        self.assertIn("on 60 points.", (self.directory / "c.study/report.html").read_text())
        self.assert_rejected("predict c.yaml zero.csv", 'zero.csv:2: row 2: "rate" is 0, below')

    def test_unseen_category_has_larger_sd(self):
        for model in MODELS:
            with self.subTest(model):
                seen, new = self.run_predict(
                    "x,rate,metal\n0.5,0.1,Co\n0.5,0.1,Pd\n", "--model", model)
                self.assertTrue(math.isfinite(float(new["y_mean"])))
                self.assertGreater(float(new["y_sd"]), float(seen["y_sd"]))

    def test_predict_is_finite_for_degenerate_data(self):
        constant_column = "".join(f"0.{i},0.1,Co,{i},1\n" for i in range(8))
        constant_output = "".join(f"0.{i},0.1,Co,2,1\n" for i in range(8))
        duplicates = "".join(f"0.{i % 2},0.1,Co,{i},1\n" for i in range(8))
        for model in MODELS:
            for rows, min_sd in [(constant_column, 0), (constant_output, 0), (duplicates, 1)]:
                with self.subTest(model=model, rows=rows):
                    self.write_file("data.csv", HEADER + rows)
                    (row,) = self.run_predict("x,rate,metal\n0.1,0.1,Co\n", "--model", model)
                    self.assertTrue(0 <= float(row["y_mean"]) <= 7, row)
                    self.assertTrue(min_sd <= float(row["y_sd"]) < 20, row)

    def test_invalid_input_error_names_cause(self):
        self.write_file("points.csv", "x,rate,metal\n0.5,0.1,Pt\n")
        arguments = "predict c.yaml points.csv --data data.csv"
        self.assert_rejected(arguments, 'points.csv:2: cell C2: unknown label "Pt"')
        self.assert_rejected(arguments + " --model gp --model forest", "one --model")
        self.write_file("data.csv", HEADER + "0.5,0.1,Co,1,1\n")
        self.assert_rejected(arguments, "expected at least 2")


if __name__ == "__main__":
    unittest.main()
