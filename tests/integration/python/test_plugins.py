"""Python objects as strategies and surrogates."""

import math
import runpy
import unittest

import gasurr
from support.configs import make_config
from support.paths import ROOT
from support.python_api import PythonApiTest, get_points, get_states, sphere

EXAMPLES = ROOT / "examples/plugins"
EvolutionStrategy = runpy.run_path(EXAMPLES / "evolution_strategy.py")["EvolutionStrategy"]
InverseDistance = runpy.run_path(EXAMPLES / "inverse_distance.py")["InverseDistance"]
SCREENING = {"name": "individual", "surrogate": "mine", "initial": 6, "offspring": 30,
             "evaluated": 3}


class CountingModel(InverseDistance):
    fit_count = predict_count = 0

    def fit(self, x, y):
        self.fit_count += 1
        super().fit(x, y)

    def predict(self, x):
        self.predict_count += 1
        return super().predict(x)


class FunctionStrategy:
    def __init__(self, function):
        self.propose = function


def open_study(strategy, plugin, in_memory=True, folder=None, **keys):
    kind = "strategies" if hasattr(plugin, "propose") else "surrogates"
    config = make_config(**{"strategy": strategy, "budget": 18, "seed": 1, **keys})
    return gasurr.Study(config, in_memory=in_memory and not folder, folder=folder,
                        **{kind: {"mine": plugin}})


class PluginTest(PythonApiTest):
    def test_optimize_calls_users_object(self):
        model = CountingModel()
        result = gasurr.optimize(
            sphere, make_config(strategy={**SCREENING, "surrogate": "mine"}, budget=18, seed=1),
            surrogates={"mine": model}, strategies={"unused": EvolutionStrategy()})
        self.assertAlmostEqual(result["best"]["x"]["x"], 0.3, delta=0.05)
        self.assertGreaterEqual(model.fit_count, 4)
        self.assertGreater(model.predict_count, model.fit_count)

    def test_each_output_has_its_own_model(self):
        outputs = [{"name": "y", "goal": "maximize"}, {"name": "load", "max": 0.6}]
        study = open_study(SCREENING, InverseDistance(), outputs=outputs, budget=24)
        best = study.run(lambda point: [point["x"], point["x"] ** 2])["best"]
        self.assertAlmostEqual(best["x"]["x"], math.sqrt(0.6), delta=0.03)

    def test_strategy_resumes_with_same_points(self):
        strategy = {"name": "mine", "options": {"step_size": 0.05}}
        whole = open_study(strategy, EvolutionStrategy())
        whole.run(sphere)
        for budget in (12, 15, 18):
            resumed = open_study(strategy, EvolutionStrategy(), folder="resumed", budget=budget)
            resumed.run(sphere)
        self.assertEqual(get_points(resumed), get_points(whole))
        self.assertEqual([trial["proposer"] for trial in whole.trials()[10:]], ["mine"] * 8)

    def test_search_exposes_trials_options_and_operators(self):
        def propose(search):
            best = search.get_trial(search.population[0])
            self.assertEqual(search.options, {"count": 4, "mode": "fast", "elitist": False})
            self.assertEqual((search.types, search.budget, best.state), (["real"], 12, "done"))
            self.assertEqual(best.fitness, [-sphere({"x": search.decode_point(best.x)[0]})])
            self.assertEqual(search.score_points([best.x]), [-math.inf])
            self.assertAlmostEqual(search.predict([best.x])[0][0], best.fitness[0], delta=0.01)
            self.assertEqual(search.state.get("ids", []), list(range(10, search.trial_count)))
            search.state.setdefault("ids", []).append(search.trial_count)
            self.assertFalse(search.add_point(best.x))
            self.assertTrue(search.add_point(
                search.create_offspring([search.sample_point(), [search.draw_uniform()]])))

        strategy = FunctionStrategy(propose)
        strategy.uses_surrogate = True
        strategy.default_options = {"count": 2, "mode": "fast", "elitist": True}
        study = open_study({"name": "mine", "options": {"count": 4, "elitist": False}}, strategy,
                           budget=12)
        self.assertEqual(study.run(sphere)["evaluations"], 12)

    def test_comparison_is_deterministic_and_detects_changed_parameters(self):
        def compare_models(model, folder):
            study = open_study("auto", model, folder=folder, budget=12, variables=None,
                               outputs=None, objective={"builtin": "goldstein"},
                               compare={"repeats": 4, "strategies": [SCREENING]})
            return study.compare()["strategies"]

        model = CountingModel()
        first = compare_models(model, "first")
        self.assertEqual(compare_models(CountingModel(), "second"), first)
        for power, is_reused in [(3, True), (1, False)]:
            model = CountingModel(power)
            compare_models(model, "first")
            self.assertEqual(model.fit_count == 0, is_reused)

    def test_faults_name_plugin_and_call_and_keep_results(self):
        def make_model(**methods):
            return type("Model", (InverseDistance,), methods)()

        cases = [
            (make_model(fit=lambda *_: 1 / 0), "fit: ZeroDivisionError"),
            (make_model(predict=lambda _, x: ([math.nan] * len(x), [1] * len(x))), "predict.*nan"),
            (make_model(predict=lambda _, x: ([0] * len(x), [-1] * len(x))), "predict.*sd -1"),
            (make_model(predict=lambda _, x: [0.0] * len(x)), r"predict.*expected \(mean, sd\)"),
            (make_model(predict=lambda _, x: ([0], [1])), r"predict.*expected \(mean, sd\)"),
            (FunctionStrategy(lambda search: search.state["key"]), "propose: KeyError"),
            (FunctionStrategy(lambda search: search.add_point([2]) or None), "propose.*is 2"),
            (FunctionStrategy(lambda search: search.add_point([0, 0])), "propose.*2 coordinates"),
            (FunctionStrategy(lambda search: [[0.5]]), "propose.*expected None"),
            (FunctionStrategy(lambda search: search.state.update(a={1})), "propose.*holds a set")]
        for index, (plugin, message) in enumerate(cases):
            with self.subTest(message):
                strategy = {"name": "mine", "initial": 6} if "propose" in message else SCREENING
                study = open_study(strategy, plugin, folder=f"study-{index}")
                with self.assertRaisesRegex(gasurr.Error, f'plugin "mine" failed in {message}'):
                    study.run(sphere)
                self.assertEqual(get_states(study), ["done"] * 6)

    def test_exception_is_chained_and_interrupt_propagates(self):
        def raise_exception(_):
            raise exception

        study = open_study({"name": "mine", "initial": 1}, FunctionStrategy(raise_exception))
        study.tell(study.ask(), 1)
        exception = ValueError("bad")
        with self.assertRaises(gasurr.Error) as caught:
            study.ask()
        self.assertIs(caught.exception.__cause__, exception)
        exception = KeyboardInterrupt()
        self.assertRaises(KeyboardInterrupt, study.ask)
        self.assertEqual(get_states(study), ["done"])

    def test_object_without_methods_is_refused(self):
        with self.assertRaisesRegex(TypeError, "the surrogate 'mine' has no method fit"):
            open_study(SCREENING, object())
        with self.assertRaisesRegex(TypeError, "expected an instance"):
            open_study("mine", EvolutionStrategy)

    def test_check_runs_conformance_checks(self):
        self.assertIn("conformance checks\n  mine", open_study("mine", EvolutionStrategy()).check())
        self.assertIn("surrogate=mine", open_study(SCREENING, InverseDistance()).check())
        with self.assertRaisesRegex(gasurr.Error, '"new points": it proposed no new point'):
            open_study("mine", FunctionStrategy(lambda search: None)).check()


if __name__ == "__main__":
    unittest.main()
