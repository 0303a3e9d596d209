"""`gasurr compare`: its figures, its curves, and how it resumes."""

import csv
import math
import os
import signal
import statistics
import unittest

from support.cli import CliTest

STRATEGIES = ["random", {"name": "ga", "population": 10, "label": "small", "budget": 40}]


class Compare(CliTest):
    def write_builtin(self, name="valero", noise=None, strategies=STRATEGIES, **keys):
        objective = {"builtin": name, **({"noise": noise} if noise else {})}
        self.write_config(variables=None, outputs=None, strategy=None, objective=objective,
                          compare={"strategies": strategies, "repeats": 5},
                          **{"budget": 60, **keys})

    def read_curves(self, label):
        """For each run's seed, its (evaluations, best) pairs."""
        runs = {}
        with (self.directory / "s.study" / "curves.csv").open() as file:
            for row in csv.DictReader(file):
                if row["strategy"] == label:
                    runs.setdefault(row["seed"], []).append(
                        (int(row["evaluations"]), float(row["best"])))
        return runs

    def test_compare_statistics_match_curves(self):
        self.write_builtin()
        result = self.run_cli_json("")
        baseline = result["strategies"][0]
        self.assertEqual(result["target"], baseline["best"])
        self.assertEqual((baseline["saved"], baseline["saved_interval"]), (0, [0, 0]))
        self.assertEqual([(s["name"], s["label"]) for s in result["strategies"]],
                         [("random", "random"), ("ga", "small")])
        for strategy, budget in zip(result["strategies"], [60, 40]):
            runs = self.read_curves(strategy["label"]).values()
            self.assertEqual([run[-1][0] for run in runs], [budget] * 5)
            self.assertEqual(strategy["best"], statistics.median(run[-1][1] for run in runs))
            arrivals = sorted(min((n for n, best in run if best >= result["target"]),
                                  default=math.inf) for run in runs)
            self.assertEqual(strategy["evaluations"] or math.inf, arrivals[2])
            self.assertEqual(strategy["reached"], sum(map(math.isfinite, arrivals)) / 5)
        self.assertIn("baseline", self.run_cli("compare").stdout)

    def test_compare_target_does_not_stop_runs(self):
        self.write_builtin()
        free = self.run_cli_json("compare")
        given = self.run_cli_json("compare", "--fresh", "--set", "target=-1e9")
        self.assertEqual([s["evaluations"] for s in given["strategies"]], [1, 1])
        self.assertEqual([s["best"] for s in given["strategies"]],
                         [s["best"] for s in free["strategies"]])

    def test_compare_is_independent_of_thread_count(self):
        self.write_builtin(strategies=["ga", {"name": "bayes", "budget": 15}])
        one, three = [self.run_cli_json("compare", "--fresh", "--jobs", count,
                                        env={**os.environ, "OMP_NUM_THREADS": count})
                      for count in "13"]
        self.assertEqual(one, three)

    def test_compare_reuses_only_unchanged_runs(self):
        self.write_builtin(seed=None)
        first = self.run_cli_json("compare")
        self.assertEqual(self.run_cli_json("compare"), {**first, "reused": 10})
        for setting, reused in [("compare.repeats=6", 10), ("budget=61", 5), ("noise=none", 0),
                                ("compare.strategies=[random, {name: ga, budget: 40}]", 5),
                                ("objective.noise=1", 0), ("seed=1000001", 0)]:
            with self.subTest(setting=setting):
                self.assertEqual(self.run_cli_json("compare", "--set", setting)["reused"], reused)

    def test_compare_scores_noiseless_value_of_recommendation(self):
        self.write_builtin("wavy", noise=0.5, strategies=["random"], budget=25)
        self.assertIn("true value", self.run_cli("compare").stdout)
        for seed, curve in self.read_curves("random").items():
            run = ["run", "--set", "strategy=random", "--seed", seed, "--out", seed]
            chosen = self.run_cli_json(*run)["recommended"]["trial"]
            self.run_cli_json(*run, "--fresh", "--set",
                              "objective={builtin: wavy}")  # the same points
            truths = [float(row[-3]) for row in self.export_points("--out", seed)]
            self.assertEqual(curve[-1][1], truths[int(chosen[5:]) - 1])

    def test_compare_resumes_without_repeating_evaluations(self):
        self.write_config(compare={"strategies": ["random", "ga"], "repeats": 2}, strategy=None,
                          budget=4, jobs=2)
        self.block_simulator("hold-0003")
        for count, number in [(6, signal.SIGKILL), (6, signal.SIGINT)]:
            process = self.start_cli("compare")
            self.wait_for_log("started", count)
            self.wait_until(lambda: self.run_cli_json("status")["live"])
            process.send_signal(number)
            if number == signal.SIGINT:
                self.unblock_simulator("hold-0003")
            self.assertEqual((process.communicate()[0], process.returncode),
                             ("", 130 if number == signal.SIGINT else -9))
        resumed = self.run_cli_json("compare")
        self.assertEqual(len(self.read_log("started")), 16)
        self.run_cli("compare", "--budget", 5)
        self.assertEqual(len(self.read_log("started")), 20)
        sheets = [path.read_text() for path in self.database.parent.glob("compare/*/seed-*.csv")]
        self.assertEqual([sheet.count(",done,") for sheet in sheets], [5] * 4)
        unbroken = self.run_cli_json("compare", "--fresh", "--jobs", 1)
        self.assertEqual(resumed["strategies"], unbroken["strategies"])

    def test_compare_handles_exhausted_space(self):
        self.write_config(variables=[{"name": "x", "type": "integer", "min": 1, "max": 3}],
                          strategy=None,
                          objective=self.write_worker("p['x']"),
                          compare={"strategies": ["ga"], "repeats": 2})
        result = self.run_cli_json("compare")
        self.assertEqual((result["target"], result["strategies"][0]["reached"]), (1, 1))

    def test_compare_stops_when_all_evaluations_fail(self):
        self.write_config(objective={"command": "false"}, strategy=None, budget=50,
                          compare={"strategies": ["ga"], "repeats": 9})
        self.assertIn("8 in all", self.run_cli("compare", status=1).stderr)


if __name__ == "__main__":
    unittest.main()
