"""Formula outputs and properties, through the program."""

import json
import math
import unittest

from support.cli import CliTest, for_each_strategy, format_csv, parse_csv
from support.configs import REAL

PRICES = {"XPhos": 41, "dppf": 9, "PPh3": 0.4}
LOADING = {"name": "loading", "type": "real", "min": 0.1, "max": 2}
PRICE = {"name": "price", "formula": "ligand.price * loading", "max": 15}
MARGIN = {"name": "margin", "formula": "3 * y - price", "goal": "maximize"}


def make_ligand(prices=None):
    return {"name": "ligand", "type": "categorical", "values": list(PRICES),
            "properties": prices if isinstance(prices, str) else {"price": prices or PRICES}}


class FormulaTest(CliTest):
    def write_lab_config(self, prices=None, **keys):
        self.write_config(**{"variables": [make_ligand(prices), LOADING], "objective": None,
                             "outputs": [PRICE, {"name": "y"}, MARGIN], "budget": None, **keys})

    def tell_rows(self, rows):
        self.write_file("told.csv", format_csv(rows))
        return self.run_cli_json("tell", "told.csv")

    def tell_batch(self, count):
        rows = parse_csv(self.run_cli("ask", "-n", count).stdout)
        for row in rows:
            row["y"] = 10 * math.sqrt(float(row["loading"]))
        self.tell_rows(rows)
        return rows

    @for_each_strategy
    def test_no_proposal_exceeds_an_exact_limit(self, strategy):
        self.write_lab_config(strategy=strategy, budget=14, batch=7,
                              objective=self.write_worker("p['loading'] * len(p['ligand'])"))
        self.assertEqual(self.run_cli_json("run")["failed"], 0)
        for row in self.export_rows():
            price = PRICES[row["ligand"]] * float(row["loading"])
            self.assertLessEqual(float(row["price"]), 15)
            self.assertAlmostEqual(float(row["price"]), price)
            self.assertAlmostEqual(float(row["margin"]), 3 * float(row["y"]) - price)

    def test_new_price_changes_stored_trials(self):
        self.write_lab_config()
        rows = [{"ligand": "dppf", "loading": 1, "y": 9}, {"ligand": "PPh3", "loading": 1, "y": 5}]
        self.assertEqual(self.tell_rows(rows)["best"]["outputs"],
                         {"price": 9, "y": 9, "margin": 18})
        self.write_file("prices.csv", "Price list\n\nligand;Price;mass\n"
                                      "XPhos;41;\ndppf;14,5;554\nPPh3;0,4;262\n")
        self.write_lab_config("prices.csv")
        self.assertEqual(self.run_cli_json("status")["best"]["x"]["ligand"], "PPh3")
        self.assertEqual(self.export_column("margin"), ["12.5", "14.6"])
        self.assertEqual(self.tell_rows(rows)["skipped"], 2)

    def test_sheet_shows_formulas_and_does_not_read_them(self):
        self.write_lab_config()
        rows = parse_csv(self.run_cli("ask", "-n", 2).stdout)
        self.assertTrue(all(row["price"] and not row["margin"] for row in rows))
        self.tell_rows([row | {"y": 4, "price": 0, "margin": "n/a"} for row in rows])
        for asked, told in zip(rows, self.export_rows()):
            self.assertEqual((told["status"], told["price"]), ("done", asked["price"]))
            self.assertAlmostEqual(float(told["margin"]), 12 - float(asked["price"]))

    def test_prediction_applies_the_formula_to_its_operands(self):
        self.write_lab_config()
        self.tell_batch(8)
        self.write_file("points.csv", "ligand,loading\nXPhos,1.5\n")
        point, = self.run_cli_json("predict", "points.csv")["points"]
        self.assertEqual((point["mean"]["price"], point["sd"]["price"]), (61.5, 0))
        self.assertAlmostEqual(point["mean"]["margin"], 3 * point["mean"]["y"] - 61.5)
        self.assertAlmostEqual(point["sd"]["margin"], 3 * point["sd"]["y"])
        recommended = self.run_cli_json("status")["recommended"]["mean"]
        self.assertAlmostEqual(recommended["margin"], 3 * recommended["y"] - recommended["price"])
        self.run_cli("report")

    def test_search_resolves_a_formula_that_no_model_could_learn(self):
        outputs = [{"name": "y"},
                   {"name": "loss", "formula": "(y - 0.25)^2 + sin(300 * x)^2", "goal": "minimize"}]
        self.write_config(outputs=outputs, strategy="auto", budget=10,
                          objective=self.write_worker("p['x'] ** 2"))
        self.assertLess(self.run_cli_json("run")["best"]["outputs"]["loss"], 1e-3)

    def test_exact_objective_meets_a_limit_on_a_formula(self):
        outputs = [{"name": "y"}, {"name": "double", "formula": "2 * y", "min": 0.72},
                   {"name": "amount", "formula": "10 * x", "goal": "minimize"}]
        self.write_config(outputs=outputs, strategy="auto", budget=14,
                          objective=self.write_worker("p['x'] ** 2"))
        best = self.run_cli_json("run")["best"]
        self.assertAlmostEqual(best["outputs"]["amount"], 6.03, delta=0.03)

    def test_front_trades_margin_for_price(self):
        self.write_lab_config(outputs=[PRICE | {"goal": "minimize"}, {"name": "y"}, MARGIN],
                              strategy="auto")
        self.tell_batch(8)
        self.tell_batch(4)
        self.assertGreaterEqual(len(self.run_cli_json("status")["front"]), 3)

    def test_undefined_formula_keeps_the_measurements(self):
        outputs = [{"name": "y"}, {"name": "root", "formula": "sqrt(y)", "goal": "minimize"}]
        self.write_config(outputs=outputs, strategy="auto", budget=14,
                          objective=self.write_worker("p['x'] - 0.6"))
        result = self.run_cli_json("run")
        self.assertEqual(result["failed"], 0)
        self.assertTrue(0.6 <= result["best"]["x"]["x"] < 0.63, result["best"])
        undefined = [row for row in self.export_rows() if not row["root"]]
        self.assertIn(f"root, has no value: {len(undefined)}.", self.run_cli("status").stdout)
        for row in undefined:
            self.assertAlmostEqual(float(row["y"]), float(row["x"]) - 0.6)
        self.assertNotRegex((self.directory / "s.study/report.html").read_text(), r"[ >\"]-?nan")

    def test_no_proposal_leaves_the_domain_of_an_exact_formula(self):
        self.write_config(objective=None, outputs=[{"name": "y", "goal": "minimize"},
                                                   {"name": "root", "formula": "sqrt(x - 0.8)"}])
        rows = parse_csv(self.run_cli("ask", "-n", 10).stdout)
        self.assertGreaterEqual(min(float(row["x"]) for row in rows), 0.8)

    def test_constraint_reads_properties_and_exact_formulas(self):
        self.write_lab_config(constraints=["price + {ligand}.price <= 12"])
        for row in parse_csv(self.run_cli("ask", "-n", 12).stdout):
            self.assertLessEqual(PRICES[row["ligand"]] * (1 + float(row["loading"])), 12 + 1e-9)

    def test_invalid_entry_is_named_with_its_line(self):
        doubling = [{"name": f"f{i}", "formula": f"f{i + 1} + f{i + 1}"} for i in range(60)]
        cases = [
            ([{"name": "a", "formula": "b"}, {"name": "b", "formula": "a + y"}], 6, "b -> a -> b"),
            ([{"name": "a", "formula": "b"}, {"name": "b", "formula": "2 * yy"}], 7, '"yy"'),
            ([{"name": "a", "formula": "ligand.prize"}], 6, 'did you mean "price"'),
            ([{"name": "a", "formula": "x.price"}], 6, "has no `properties`"),
            ([{"name": "a", "formula": "ligand"}], 6, "has labels"),
            ([{"name": "a", "formula": "y < 1"}], 6, "needs parentheses"),
            ([{"name": "a", "formula": "y) + (x"}], 6, 'unexpected ")"'),
            ([{"name": "a", "formula": "ligand.price", "max": 0.1}], 6, "a <= 0.1"),
            (doubling + [{"name": "f60"}], 6, "too many terms"),
        ]
        for outputs, line, message in cases:
            with self.subTest(message):
                entries = ["variables:", make_ligand(), REAL, "outputs:",
                           {"name": "y", "goal": "minimize"}, *outputs]
                self.write_file("s.yaml", "".join(
                    f"{entry}\n" if isinstance(entry, str) else f"- {json.dumps(entry)}\n"
                    for entry in entries))
                error = self.run_cli("check", status=2).stderr
                self.assertIn(f"s.yaml:{line}:", error)
                self.assertIn(message, error)

    def test_invalid_problem_is_refused(self):
        self.write_file("prices.csv", "ligand,price\nXPhos,41\ndppf,\nPPh3,1\n")
        for keys, message in [({"prices": {"XPhos": 1, "PPh3": 2}}, 'no value for "dppf"'),
                              ({"prices": "prices.csv"}, '"dppf" has no value'),
                              ({"constraints": ["margin >= 0"]}, '"y" is a measured output'),
                              ({"outputs": [PRICE, {"name": "y"}]}, "depends on a measured")]:
            with self.subTest(message):
                self.write_lab_config(**keys)
                self.assertIn(message, self.run_cli("check", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
