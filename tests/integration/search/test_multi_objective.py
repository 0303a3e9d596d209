"""Multi-objective studies and match objectives, through the CLI."""

import csv
import unittest

from support.cli import CliTest
from support.configs import REAL

STRATEGIES = ["random", "ga", "individual", "generation", "bayes", "auto"]
VARIABLES = [REAL, {**REAL, "name": "z"}]
GAIN = {"name": "gain", "goal": "maximize"}
COST = {"name": "cost", "goal": "minimize"}
MATCH = {"name": "y", "goal": {"match": 7.4}}

# The front is cost = gain^2, at z = 0.3. From gain 0 and cost 1 its hypervolume is 2/3.
TRADE_OFF = "p['x'], p['x'] ** 2 + 4 * (p['z'] - 0.3) ** 2"


def compute_hypervolume(points, gain=0, cost=1):
    total = 0
    for point_gain, point_cost in sorted(points, reverse=True):
        if point_gain > gain and point_cost < cost:
            total += (point_gain - gain) * (cost - point_cost)
            cost = point_cost
    return total


def get_front(result):
    return [(trial["outputs"]["gain"], trial["outputs"]["cost"]) for trial in result["front"]]


class MultiObjectiveTest(CliTest):
    def write_problem(self, expression=TRADE_OFF, **keys):
        self.write_config(**{"variables": VARIABLES, "outputs": [GAIN, COST], "strategy": "auto",
                             "objective": self.write_worker(expression), **keys})

    def test_front_is_feasible_non_dominated_set(self):
        self.write_problem(f"*(({TRADE_OFF}, p['x'] + p['z']) if p['x'] > 0.1 else ['nan'] * 3)",
                           budget=40,
                           outputs=[GAIN, COST, {"name": "heat", "max": 1.1}], batch=8)
        for strategy in STRATEGIES:
            with self.subTest(strategy):
                result = self.run_cli_json("run", "--fresh", "--set", f"strategy={strategy}")
                rows = self.export_rows()
                self.assertEqual(len({(row["x"], row["z"]) for row in rows}), 40)
                feasible = [(float(row["gain"]), float(row["cost"])) for row in rows
                            if row["status"] == "done" and float(row["heat"]) <= 1.1]
                front = [a for a in feasible
                         if not any(b != a and b[0] >= a[0] and b[1] <= a[1] for b in feasible)]
                self.assertEqual(get_front(result), sorted(front, reverse=True))
                (min_gain, min_cost), (max_gain, max_cost) = min(front), max(front)
                chebyshev_scores = [min((g - min_gain) / (max_gain - min_gain),
                                        (max_cost - c) / (max_cost - min_cost))
                                    for g, c in get_front(result)]
                self.assertEqual(result["best"],
                                 result["front"][chebyshev_scores.index(max(chebyshev_scores))])

    def test_each_strategy_converges_to_true_front(self):
        self.write_problem()
        for strategy, budget, min_hypervolume in [("auto", 20, 0.62), ("bayes", 25, 0.61),
                                                  ("ga", 400, 0.65),
                                                  ("individual", 90, 0.64),
                                                  ("generation", 90, 0.64)]:
            with self.subTest(strategy):
                result = self.run_cli_json("run", "--fresh", "--set", f"strategy={strategy}",
                                           "--budget", budget)
                self.assertTrue(min_hypervolume < compute_hypervolume(get_front(result)) < 2 / 3,
                                compute_hypervolume(get_front(result)))

    def test_auto_avoids_weakly_dominated_boundary_points(self):
        # The objectives sum to a total that is 1 on the front. None can fall below 0.
        total = "(1 + 4 * (p['u'] - 0.3) ** 2 + 4 * (p['v'] - 0.6) ** 2)"
        fractions = "p['x'] * p['z'], p['x'] * (1 - p['z']), 1 - p['x']"
        self.write_problem(f"*({total} * f for f in ({fractions}))", budget=45,
                           variables=[{**REAL, "name": name} for name in "xzuv"],
                           outputs=[{**COST, "name": name} for name in "abc"])
        self.run_cli("run")
        totals = [sum(float(row[name]) for name in "abc") for row in self.export_rows()[20:]]
        self.assertLessEqual(sum(total > 1.3 for total in totals), 5, totals)

    def test_resumed_run_proposes_same_points(self):
        self.write_problem(budget=14)
        self.run_cli("run", "--out", "uninterrupted")
        self.run_cli("run", "--budget", 10)
        self.assertIn("Pareto front", self.run_cli("run").stdout)
        self.assertEqual(self.export_points(), self.export_points("--out", "uninterrupted"))

    def test_four_objectives_with_constant_and_match(self):
        self.write_problem(f"2, {TRADE_OFF}, 7 + p['z']", budget=16, batch=4,
                           outputs=[{"name": "flat", "goal": "minimize"}, GAIN, COST, MATCH])
        result = self.run_cli_json("run")
        self.assertGreater(len(result["front"]), 5)
        self.assertFalse(result["flat"])

    def test_recommendation_estimates_each_noisy_objective(self):
        self.write_problem("p['x'] + random.gauss(0, 0.1), p['x'] ** 2 + random.gauss(0, 0.1)",
                           strategy="random", budget=100, replicates=2)
        recommendation = self.run_cli_json("run")["recommended"]
        self.assertTrue(recommendation["modelled"])
        x = recommendation["x"]["x"]
        self.assertAlmostEqual(x, 0.618, delta=0.1)  # where gain = 1 - cost
        self.assertAlmostEqual(recommendation["mean"]["gain"], x, delta=0.05)
        self.assertAlmostEqual(recommendation["mean"]["cost"], x * x, delta=0.05)

    def test_target_is_hypervolume_within_output_constraints(self):
        self.write_problem(outputs=[{**GAIN, "min": 0}, {**COST, "max": 1}], target=0.55, budget=50)
        result = self.run_cli_json("run")
        self.assertEqual(result["stopped"], "target")
        self.assertGreaterEqual(compute_hypervolume(get_front(result)), 0.55)
        earlier_points = [(float(row["gain"]), float(row["cost"]))
                          for row in self.export_rows()[:-1]]
        self.assertLess(compute_hypervolume(earlier_points), 0.55)

    def test_patience_resets_when_front_improves(self):
        self.write_problem("p['x'], p['x']", strategy="random", patience=3, budget=30)
        self.assertEqual(self.run_cli_json("run")["stopped"], "budget")
        self.write_problem("1, 1", strategy="random", patience=3, budget=30)
        self.assertEqual(self.run_cli_json("run", "--fresh")["evaluations"], 4)

    def test_compare_measures_hypervolume(self):
        self.write_problem(budget=16, compare={"strategies": ["random", "auto"], "repeats": 3})
        result = self.run_cli_json("compare")
        random, auto = result["strategies"]
        self.assertGreater(auto["best"], random["best"])
        hypervolumes = []
        for path in self.directory.glob("s.study/compare/auto-*/*.csv"):
            rows = csv.DictReader(path.read_text("utf-8-sig").splitlines())
            points = [(float(row["gain"]), float(row["cost"])) for row in rows]
            hypervolumes.append(compute_hypervolume(points, **result["reference"]))
        self.assertAlmostEqual(auto["best"], sorted(hypervolumes)[1])
        self.assertIn("Target: hypervolume of", self.run_cli("compare").stdout)

    def test_compare_stores_runs_of_builtin_match_objective(self):
        self.write_config(variables=None, objective={"builtin": "goldstein", "noise": 0.1},
                          budget=30,
                          outputs=[{"name": "y", "goal": {"match": 52}}],
                          compare={"strategies": ["random", "ga"], "repeats": 3})
        first = self.run_cli_json("compare")
        self.assertTrue(0 <= first["target"] < 5, first)
        self.assertEqual(self.run_cli_json("compare"), {**first, "reused": 6})

    def test_fit_ranks_models_per_objective(self):
        self.write_problem(strategy="random", budget=15)
        self.run_cli("run")
        objectives = self.run_cli_json("fit", "--model", "gp")["goals"]
        self.assertEqual([objective["output"] for objective in objectives], ["gain", "cost"])
        self.assertNotEqual(objectives[0]["models"][0]["cv_rmse"],
                            objectives[1]["models"][0]["cv_rmse"])

    def test_match_objective_reaches_target(self):
        self.write_problem("3 + 9 * p['x'] ** 2 + p['z']", outputs=[MATCH])
        for strategy, budget in [("auto", 16), ("bayes", 20), ("individual", 100)]:
            with self.subTest(strategy):
                result = self.run_cli_json("run", "--fresh", "--set", f"strategy={strategy}",
                                           "--set", "target=0.002", "--budget", budget)
                self.assertEqual(result["stopped"], "target")
                self.assertAlmostEqual(result["best"]["outputs"]["y"], 7.4, delta=0.002)
                self.assertNotIn("front", result)

    def test_match_objective_approaches_unreachable_value(self):
        self.write_problem("p['x'] + p['z']", outputs=[MATCH], budget=14)
        self.assertAlmostEqual(self.run_cli_json("run")["best"]["outputs"]["y"], 2, delta=0.02)

    def test_resume_rejects_changed_objective_but_accepts_reordering(self):
        by_name = f"json.dumps(dict(zip(['gain', 'y'], [{TRADE_OFF}])))"
        self.write_problem(by_name, strategy="random", outputs=[GAIN, MATCH])
        self.run_cli("run")
        result = self.run_cli("run", "--set", "outputs.y.goal={match: 7}", status=2)
        self.assertIn("match y to 7.4", result.stderr)
        self.write_problem(by_name, strategy="random", outputs=[MATCH, GAIN])
        self.run_cli("ask", "--budget", 11)

    def test_invalid_objectives_name_their_cause(self):
        for keys, cause in [
            ({"outputs": [{**GAIN, "name": name} for name in "abcde"]}, '"e" is a fifth objective'),
            ({"outputs": [{**GAIN, "goal": "match"}]}, "{match: 7.4}"),
            ({"outputs": [{**GAIN, "goal": {"match": "high"}}]}, "high"),
            ({"outputs": [{**GAIN, "goal": {"mach": 1}}]}, '"match"'),
            ({"outputs": [MATCH], "target": -1}, "a distance"),
            ({"target": 1}, 'give "gain" a min'),
        ]:
            with self.subTest(cause):
                self.write_problem(**keys)
                self.assertIn(cause, self.run_cli("check", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
