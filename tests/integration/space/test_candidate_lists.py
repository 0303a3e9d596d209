"""`candidates` through the CLI."""

import random
import unittest

from support.cli import for_each_strategy, format_csv, parse_csv
from support.lab import METAL, YIELD, LabTest

SIZE = {"name": "size", "type": "real", "min": 0, "max": 10}
LEVEL = {"name": "level", "type": "ordinal", "values": [0, 1], "role": "fidelity",
         "target_value": 1}


def make_rows(count, seed=1):
    rng = random.Random(seed)
    return [{"id": f"{seed}{index:03}", "metal": rng.choice(METAL["values"]),
             "size": repr(rng.uniform(0, 10))} for index in range(count)]


def get_keys(rows):
    return [(row["id"], row["metal"], float(row["size"])) for row in rows]


def add_results(rows):
    return [{**row, "yield": 30 - (float(row["size"]) - 7) ** 2 + 3 * (row["metal"] == "Ni")}
            for row in rows]


class CandidatesTest(LabTest):
    def write_config(self, **keys):
        super().write_config(**{"variables": [METAL, SIZE], "candidates": "list.csv", **keys})

    def write_list(self, rows):
        self.write_file("list.csv", format_csv(rows))
        return rows

    def assert_distinct_rows(self, trials, rows):
        self.assertEqual(len(set(get_keys(trials))), len(trials))
        self.assertLessEqual(set(get_keys(trials)), set(get_keys(rows)))

    @for_each_strategy
    def test_run_evaluates_each_valid_row_once(self, strategy):
        rows = self.write_list(make_rows(45))
        self.write_config(strategy=strategy, budget=100, batch=3, constraints=["size <= 9"],
                          objective=self.write_worker("-(p['size'] - 7) ** 2"))
        self.assertEqual(self.run_cli_json("run", "--budget", 10)["stopped"], "budget")
        self.assertEqual(self.run_cli_json("run")["stopped"], "exhausted")
        self.assertCountEqual(get_keys(self.export_rows()),
                              get_keys(row for row in rows if float(row["size"]) <= 9))

    def test_campaign_finds_best_row_and_names_it(self):
        rows = self.write_list(make_rows(150))
        self.write_config(strategy="auto", noise="none")
        for _ in range(5):
            told = self.run_tell(add_results(self.ask(5)))
            self.assertNotIn("Unread", told.stdout)
        expected = max(add_results(rows), key=lambda row: row["yield"])["id"]
        status = self.run_cli_json("status")
        self.assertEqual(status["best"]["candidate"], {"id": expected})
        self.assertEqual(status["recommended"]["candidate"], {"id": expected})
        self.assertLess(status["forecast"]["improvement_probability"], 0.2)
        self.assertRegex(self.run_cli("status").stdout, rf"id +{expected}")
        self.write_file("points.csv", "metal,size\nNi,6.5\n")
        predicted = parse_csv(self.run_cli("predict", "points.csv").stdout)
        self.assertAlmostEqual(float(predicted[0]["yield_mean"]), 32.75, delta=0.5)
        self.run_cli("report")

    def test_changed_list_keeps_results_and_pending_trials(self):
        self.write_list(make_rows(20))
        self.write_config(strategy="auto")
        first = add_results(self.ask(12))
        self.tell(first[:10])
        rows = self.write_list(make_rows(6, seed=2))
        self.assertCountEqual(get_keys(self.ask(9)), get_keys(rows))
        self.tell(first[10:])
        best = max(first, key=lambda row: row["yield"])
        self.assertEqual(self.run_cli_json("status")["best"]["trial"], best["trial"])

    def test_run_reloads_list_and_survives_invalid_file(self):
        first, second = self.write_list(make_rows(9)), make_rows(9, seed=2)
        self.write_file("second.csv", format_csv(second))
        self.write_script("swap.sh", """#!/bin/sh
cd "${0%/*}"
echo "$2" >>ids
case $1 in *1) cp second.csv list.csv;; *3) echo broken >list.csv;; esac
echo 1
""")
        self.write_config(objective={"command": "./swap.sh {trial} {id}"}, budget=6)
        self.assertEqual(self.run_cli("run").stderr.count("keeps its previous candidates"), 1)
        ids = self.read_log("ids")
        self.assertIn(ids[0], [row["id"] for row in first])
        self.assertEqual(len(set(ids[1:]) & {row["id"] for row in second}), 5)

    def test_batch_shares_per_batch_value(self):
        rows = self.write_list(make_rows(60))
        self.write_config(strategy="auto", variables=[{**METAL, "per_batch": True}, SIZE])
        for _ in range(4):
            batch = self.ask(4)
            self.assertEqual((len(batch), len({row["metal"] for row in batch})), (4, 1))
            self.tell(add_results(batch))
        self.assert_distinct_rows(self.export_rows(), rows)

    def test_noisy_replicates_with_two_objectives_and_output_constraint(self):
        rows = self.write_list(make_rows(80))
        outputs = [YIELD, {"name": "waste", "goal": "minimize"}, {"name": "heat", "max": 8}]
        worker = self.write_worker("*(p['size'] + random.gauss(0, 0.1) for _ in range(3))")
        self.write_config(strategy="auto", outputs=outputs, objective=worker, replicates=2,
                          budget=24, batch=4)
        self.assertLessEqual(self.run_cli_json("run")["recommended"]["x"]["size"], 8)
        trials = self.export_rows()
        self.assertEqual(get_keys(trials[::2]), get_keys(trials[1::2]))
        self.assert_distinct_rows(trials[::2], rows)

    def test_fidelity_needs_no_column(self):
        rows = self.write_list(make_rows(60))
        self.write_config(strategy="auto", variables=[METAL, SIZE, LEVEL], cost="0.1 + 0.9 * level",
                          cost_budget=6,
                          objective=self.write_worker("p['level'] - (p['size'] - 7) ** 2"))
        self.assertAlmostEqual(self.run_cli_json("run")["best"]["x"]["size"], 7, delta=0.3)
        for level in "01":
            trials = [row for row in self.export_rows() if row["level"] == level]
            self.assertTrue(trials)
            self.assert_distinct_rows(trials, rows)

    def test_limit_of_exact_formula_filters_list(self):
        rows = self.write_list(make_rows(30))
        prices = {"Co": 1, "Ni": 2, "Pd": 50}
        self.write_config(variables=[{**METAL, "properties": {"price": prices}}, SIZE], outputs=[
            YIELD, {"name": "expense", "formula": "metal.price * size", "max": 9}])
        self.assertCountEqual(get_keys(self.ask(30)), get_keys(
            row for row in rows if prices[row["metal"]] * float(row["size"]) <= 9))

    def test_inactive_values_and_permutations(self):
        order = {"name": "order", "type": "permutation", "values": ["a", "b", "c"]}
        points = [{"metal": "Co", "order": ["c", "a", "b"]},
                  {"metal": "Ni", "order": ["b", "a", "c"], "size": 2.5}]
        self.write_config(variables=[METAL, order, {**SIZE, "when": {"metal": "Ni"}}],
                          candidates=points)
        trials = self.run_cli_json("ask", "-n", 5)["trials"]
        self.assertCountEqual([{name: value for name, value in trial["x"].items() if value}
                               for trial in trials], points)

    def test_other_columns_are_never_read_as_results(self):
        other = {"Yield": "99", "status": "failed", "yield_sd": "50", "notes": "=1+1"}
        self.write_list([{**row, **other} for row in make_rows(5)])
        batch = self.ask(1)
        self.assertEqual((batch[0]["candidate Yield"], batch[0]["notes"]), ("99", "'=1+1"))
        self.tell([{**batch[0], "yield": 3}])
        self.run_cli("export", "--sheet", "all.xlsx")
        self.run_cli("tell", "all.xlsx")
        self.assertEqual((self.export_column("yield"), self.export_column("status")),
                         (["3"], ["done"]))
        self.assertNotIn("yield sd", self.export_rows()[0])

    def test_skipped_rows_are_reported(self):
        self.write_file("list.csv", "Stock list\n\nID;Metal;Size\na;Co;1,5\nb;Co;1,50\nc;Pt;2\n"
                        "d;Ni;11\ne;Pd;3\n")
        self.write_config(start=[{"metal": "Pd", "size": 4}])
        result = self.run_cli("ask", "-n", 9)
        self.assertCountEqual([row["ID"] for row in parse_csv(result.stdout)], "ae")
        for warning in ['metal "Pt"', 'row 7, "size" is never 11', "repeat an earlier one",
                        "start point 1 is not in the candidate list"]:
            self.assertIn(warning, result.stderr)

    def test_invalid_list_names_line(self):
        for text, cause in [
                ("metal,size\n", "list.csv:1: row 1: the candidate list has 0 rows"),
                ("metal,size\nCo,11\nNi,12\n", "list.csv:2: row 2: none of the 2 candidates"),
                ("metal,size\nPt,1\n", "skipped row 2: a label that the config lacks"),
                ("metal,size\nCo,1\nNi,big\n", "list.csv:3: cell B3: expected a number"),
                ("metal,width\nCo,1\n", '"size"')]:
            with self.subTest(text):
                self.write_file("list.csv", text)
                message = self.run_cli("check", status=2).stderr
                self.assertIn("s.yaml:1: ", message)
                self.assertIn(cause, message)

    def test_comparison_reuses_runs_only_for_same_list(self):
        self.write_config(objective=self.write_worker("p['size']"), budget=3,
                          compare={"strategies": ["random"], "repeats": 2})
        for size in ["1", "2"]:
            self.write_list([{"metal": metal, "size": size} for metal in METAL["values"]])
            self.run_cli("compare")
            curves = parse_csv((self.directory / "s.study" / "curves.csv").read_text())
            self.assertEqual({row["best"] for row in curves}, {size})


if __name__ == "__main__":
    unittest.main()
