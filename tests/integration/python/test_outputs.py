"""Partial results, ranges, stated noise, and problems with limits but no goal."""

import itertools
import math
import unittest

import gasurr
from support.configs import SMALL_STRATEGIES
from support.python_api import PythonApiTest, get_points, get_states

X, Y = ({"name": name, "type": "real", "min": 0, "max": 1} for name in "xy")
YIELD = {"name": "yield", "goal": "maximize", "range": [0, 100]}
LIMITS = [{"name": "sum", "min": 0.9, "max": 1.1}, {"name": "distance", "max": 0.15}]


def open_study(outputs, variables=(X,), **keys):
    return gasurr.Study({"variables": variables, "outputs": outputs, "seed": 1, **keys},
                        in_memory=True)


def measure_limits(point):
    """The middle of the feasible region is (0.3, 0.7)."""
    return point["x"] + point["y"], math.hypot(point["x"] - 0.3, point["y"] - 0.7)


class OutputTest(PythonApiTest):
    def test_partial_answers_guide_the_search(self):
        study = open_study([{"name": name, "goal": "minimize"} for name in "ab"])
        for i in range(16):
            trial = study.ask()
            study.tell(trial, {"a": None, "b": None, "ab"[i % 2]: (trial["x"]["x"] - 0.7) ** 2})
        self.assertIsNone(study.result()["best"])
        self.assertLess(min(abs(point["x"] - 0.7) for point in get_points(study)), 0.01)

    def test_failed_trial_is_completed_by_a_sheet(self):
        self.write_config(variables=[X], outputs=[YIELD, {"name": "cost", "max": 5}])
        with gasurr.Study("s.yaml") as study:
            trial = study.ask()
            study.tell(trial, [50, None])
            self.run_cli("tell", "-", input=f"trial,yield,cost\n{trial['trial']},,3\n")
            self.assertEqual(study.result()["best"]["outputs"], {"yield": 50, "cost": 3})

    def test_range(self):
        study = open_study([YIELD], budget=3)
        trial = study.ask()
        with self.assertRaisesRegex(gasurr.InvalidError, "yield is 850"):
            study.tell(trial, 850)
        study.tell(trial, 101.2)
        answers = iter([850, 50])
        study.run(lambda _: next(answers))
        self.assertEqual(get_states(study), ["done", "failed", "done"])
        self.assertIn("yield is 850", study.trials()[1]["reason"])

    def test_sd_is_stored(self):
        self.write_config(variables=[X], outputs=[YIELD])
        with gasurr.Study("s.yaml") as study:
            trial = study.ask()
            for sd in (-1, math.inf, {"yeild": 1}, [1, 2], "high"):
                with self.assertRaisesRegex(gasurr.InvalidError, "sd"):
                    study.tell(trial, 50, sd=sd)
            study.tell(trial, 50, sd={"yield": 2})
            study.tell(study.ask(), 60, sd=0.5)
        self.assertEqual(gasurr.Study("s.yaml").trials()[0]["sd"], {"yield": 2})
        self.assertEqual(self.export_column("yield sd"), ["2", "0.5"])

    def test_search_without_goal_moves_to_the_middle(self):
        study = open_study(LIMITS, [X, Y], budget=25)
        best = study.run(measure_limits)["best"]
        self.assertLess(math.dist(best["x"].values(), (0.3, 0.7)), 0.04)
        points = [trial["x"] for trial in study.trials() if trial["proposer"] != "noise_probe"]
        pairs = itertools.combinations(points, 2)
        self.assertGreater(min(math.dist(a.values(), b.values()) for a, b in pairs), 0.005)

    def test_best_has_the_largest_normalized_margin(self):
        study = open_study([{"name": "a", "min": 0}, {"name": "b", "max": 1000}])
        for answer in ([0.1, 0], [0.5, 600], [1, 900], [0.6, 1000]):
            study.tell(study.ask(), answer)
        self.assertEqual(study.result()["best"]["outputs"], {"a": 0.5, "b": 600})

    def test_every_strategy_runs_without_goal(self):
        for strategy in SMALL_STRATEGIES:
            result = open_study(LIMITS, [X, Y], budget=16, strategy=strategy).run(measure_limits)
            self.assertEqual((result["evaluations"], result["failed"]), (16, 0))

    def test_commands_without_goal(self):
        self.write_config(variables=[X, Y], outputs=LIMITS, budget=16, seed=1)
        gasurr.optimize(measure_limits, "s.yaml")
        self.write_file("points.csv", "x,y\n0.3,0.7\n")
        for command, expected in ((["status"], "distance"), (["export"], "sum"),
                                  (["check"], "at most 0.15"), (["fit"], "distance"),
                                  (["predict", "points.csv"], "sum_mean"), (["report"], "html")):
            self.assertIn(expected, self.run_cli(*command).stdout)
        self.assertIn("no output has one", self.run_cli("compare", status=2).stderr)
        self.assertIn("goal", self.run_cli("check", "--set", "target=1", status=2).stderr)
        with self.assertRaisesRegex(gasurr.InvalidError, "goal or a limit"):
            open_study([{"name": "color"}])


class SideInformationTest(PythonApiTest):
    CURVE = {"name": "response", "goal": {"least_squares": [0.3, 0.09, 0.027]}}

    def test_function_returns_a_curve_and_omits_formulas(self):
        outputs = [{"name": "double", "formula": "2 * x", "max": 1.6}, self.CURVE, {"name": "z"}]
        result = gasurr.optimize(lambda p: ([p["x"] ** n for n in (1, 2, 3)], 7),
                                 {"variables": [X], "outputs": outputs, "budget": 10, "seed": 1})
        self.assertAlmostEqual(result["best"]["outputs"]["double"], 0.6, places=4)
        self.assertAlmostEqual(result["best"]["curves"]["response"][1], 0.09, places=4)

    def test_told_curve_of_wrong_length_fails_its_trial(self):
        study = open_study([self.CURVE])
        study.tell(study.ask(), {"response": [1, 2]})
        trial, = study.trials()
        self.assertEqual((trial["state"], trial["reason"]),
                         ("failed", "the curve response has 2 values; expected 3"))


class FidelityTest(PythonApiTest):
    def test_run_stops_at_cost_budget_with_a_best_at_the_target(self):
        mesh = {"name": "mesh", "type": "ordinal", "values": [1, 8], "role": "fidelity",
                "target_value": 8}
        study = open_study([YIELD], [X, mesh], cost="mesh", cost_budget=30)
        result = study.run(lambda x: 90 - 80 * (x["x"] - 0.7) ** 2 + 8 / x["mesh"])
        self.assertEqual((result["stopped"], result["best"]["x"]["mesh"]), ("cost_budget", 8))
        self.assertAlmostEqual(result["best"]["x"]["x"], 0.7, delta=0.03)
        self.assertEqual(result["cost"], sum(trial["cost"] for trial in study.trials()))
        self.assertTrue(all(trial["duration"] > 0 for trial in study.trials()))


if __name__ == "__main__":
    unittest.main()
