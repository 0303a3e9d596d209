"""Permutation variables, through the program."""

import itertools
import math
import unittest

from support.cli import CliTest, for_each_strategy, format_csv, parse_csv
from support.configs import REAL, make_categorical

STEPS = ["wash", "etch", "coat", "bake"]


def make_permutation(labels, **keys):
    return {"name": "order", "type": "permutation", "values": labels, **keys}


class PermutationTest(CliTest):
    def export_orders(self):
        return [trial["x"]["order"] for trial in self.run_cli_json("export")["trials"]]

    @for_each_strategy
    def test_small_space_is_exhausted_without_repeats(self, strategy):
        self.write_config(variables=[make_permutation(STEPS)], strategy=strategy, budget=30,
                          objective=self.write_worker("p['order'].index('coat')"))
        self.run_cli("run")
        self.assertCountEqual(map(tuple, self.export_orders()), itertools.permutations(STEPS))

    def test_every_surrogate_takes_a_mixed_space(self):
        labels = [f"job {i}" for i in range(17)]
        variables = [make_permutation(labels), REAL, make_categorical("a", "b"),
                     make_permutation(STEPS, name="steps", when={"c": "a"})]
        for surrogate in ["gp", "gp-mcmc", "forest", "rbf-glm", "rbf-dscl", "auto"]:
            with self.subTest(surrogate=surrogate):
                self.setUp()
                self.write_config(
                    variables=variables, budget=9,
                    strategy={"name": "bayes", "initial": 7, "surrogate": surrogate},
                    objective=self.write_worker("p['order'].index('job 3') + p['x']"))
                self.assertFalse(self.run_cli_json("run").get("fallbacks"))
                for trial in self.run_cli_json("export")["trials"]:
                    point = trial["x"]
                    self.assertCountEqual(point["order"], labels)
                    self.assertEqual("steps" in point, point["c"] == "a")
                    self.assertEqual(trial["outputs"]["y"],
                                     point["order"].index("job 3") + point["x"])

    def test_default_strategy_finds_shortest_tour(self):
        self.write_config(variables=None, outputs=None, strategy=None, budget=60,
                          objective={"builtin": "tour", "dimension": 8})
        best = self.run_cli_json("run")["best"]
        self.assertAlmostEqual(best["outputs"]["length"], 16 * math.sin(math.pi / 8))

    def test_builtin_maps_labels_by_name(self):
        labels = ["city2", "city4", "city1", "city3"]
        self.write_config(variables=[make_permutation(labels)], budget=1,
                          start=[{"order": sorted(labels)}],
                          objective={"builtin": "tour", "dimension": 4})
        self.assertAlmostEqual(self.run_cli_json("run")["best"]["outputs"]["y"], 4 * math.sqrt(2))

    def test_placeholder_is_one_word(self):
        self.write_script("log.sh", '#!/bin/sh\necho "$1" >"${0%/*}/argument"\necho $#\n')
        self.write_config(variables=[make_permutation(STEPS)], budget=1,
                          start=[{"order": "bake, wash, coat, etch"}],
                          objective={"command": "./log.sh {order}"})
        self.assertEqual(self.run_cli_json("run")["best"]["outputs"]["y"], 1)
        self.assertEqual(self.read_log("argument"), ["bake", "wash", "coat", "etch"])

    def test_sheet_round_trip_and_edited_labels(self):
        labels = [f"s{i}" for i in range(50)]
        self.write_config(variables=[make_permutation(labels)], objective=None, batch=3)
        rows = parse_csv(self.run_cli("ask").stdout)
        orders = [row["order"].split() for row in rows]
        self.write_file("told.csv", format_csv([row | {"y": 1} for row in rows]))
        self.run_cli("tell", "told.csv")
        for edited, has_best in [(labels[::-1], True), (labels[1:] + ["new"], False),
                                 (labels[1:], False), (labels, True)]:
            self.write_config(variables=[make_permutation(edited)], objective=None)
            self.assertEqual(self.export_orders(), orders)
            self.assertEqual(self.export_column("order"), [row["order"] for row in rows])
            best = self.run_cli_json("status").get("best")
            self.assertEqual(best and best["x"]["order"], orders[0] if has_best else None)

    def test_invalid_cell_names_the_label(self):
        self.write_config(variables=[make_permutation(STEPS)], objective=None)
        for cell, message in [("wash etch coat", '"bake" is missing'),
                              ("wash etch coat bake etch", '"etch" is repeated'),
                              ("wash etch coat dry", '"dry"')]:
            self.write_file("told.csv", f"order,y\n{cell},1\n")
            self.assertIn(message, self.run_cli("tell", "told.csv", status=2).stderr)

    def test_invalid_config_names_the_variable(self):
        order = make_permutation(STEPS)
        for keys, message in [
                ({"variables": [make_permutation([f"s{i}" for i in range(101)])]}, "at most 100"),
                ({"variables": [order, REAL | {"when": {"order": "wash"}}]}, "is a permutation"),
                ({"constraints": ["order + x <= 1"]}, "is a permutation"),
                ({"constraints": [{"forbid": {"order": "wash"}}]}, "is a permutation"),
                ({"constraints": [{"mixture": {"of": ["order", "x"], "total": 1}}]},
                 "in a mixture")]:
            self.write_config(**{"variables": [order, REAL], "objective": None, **keys})
            stderr = self.run_cli("check", status=2).stderr
            self.assertIn(message, stderr)
            self.assertIn('"order"', stderr)


if __name__ == "__main__":
    unittest.main()
