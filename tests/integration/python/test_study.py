"""Points, answers, failures and directories, as Python sees them."""

import copy
import os
import unittest
from collections import namedtuple
from dataclasses import make_dataclass
from decimal import Decimal
from pathlib import Path

import numpy

import gasurr
from gasurr import results
from support.configs import LOSS, make_config
from support.python_api import PythonApiTest, get_points, get_states, sphere

TWO_OUTPUTS = [LOSS, {"name": "z"}]


class ValueTest(PythonApiTest):
    def test_optimize_finds_known_minimum(self):
        result = gasurr.optimize(sphere, make_config(strategy="auto", budget=20))
        self.assertAlmostEqual(result["best"]["x"]["x"], 0.3, delta=0.01)
        self.assertEqual((result["evaluations"], result["stopped"]), (20, "budget"))

    def test_point_values_have_variable_types(self):
        labels = ["007", "1.0", "NO", 'a"b,c', "Temp (°C) 🔥", "a\u2028 b"]
        variables = [
            {"name": "real", "type": "real", "min": 0, "max": 2, "step": 1},
            {"name": "huge", "type": "integer", "min": 10**14, "max": 10**15 - 1},
            {"name": "whole", "type": "ordinal", "values": (90, 120)},
            {"name": "mixed", "type": "ordinal", "values": numpy.array([0.5, 1])},
            {"name": "label", "type": "categorical", "values": labels},
            {"name": "dose", "type": "integer", "min": 1, "max": 3, "when": {"label": ["NO"]}}]
        kinds = {"real": float, "huge": int, "whole": int, "mixed": float, "label": str}
        seen = []
        study = gasurr.Study(make_config(variables=variables, budget=50), in_memory=True)
        study.run(lambda point: seen.append(point) or 1)
        for point in seen + get_points(study):
            self.assertEqual({name: type(value) for name, value in point.items()},
                             kinds | ({"dose": int} if point["label"] == "NO" else {}))
        self.assertEqual({point["label"] for point in seen}, set(labels))
        self.assertEqual(seen, get_points(study))

    def test_stored_points_decode_equally_in_any_variable_order(self):
        labels = ["007",  'a"b', "a\\b", "x, y}", "é", "L" * 255, "L" * 256]
        variables = [{"name": "x", "type": "real", "min": 1e-300, "max": 1e300, "scale": "log"},
                     {"name": "x2", "type": "integer", "min": -10**14, "max": 10**14},
                     {"name": "c (°)", "type": "categorical", "values": labels}]
        study = gasurr.Study(make_config(variables=variables, budget=60), folder="s")
        expected = []
        study.run(lambda point: expected.append(point) or 1)
        self.assertEqual(len({point["c (°)"] for point in expected}), 7)
        for order in variables, variables[::-1]:
            self.assertEqual(get_points(gasurr.Study(make_config(variables=order), folder="s")),
                             expected)

    def test_tell_accepts_each_answer_type(self):
        for answer in ([2, 0.5], (2.0, Decimal("0.5")), {"z": 0.5, "y": 2, "model": object()},
                       numpy.array([2, 0.5]), [numpy.int64(2), numpy.float32(0.5)],
                       {"y": numpy.array(2.0), "z": numpy.longdouble(0.5)},
                       {"y": numpy.array([2]), "z": numpy.array([[0.5]]), (1, 2): "no name"},
                       namedtuple("Answer", "z y")(0.5, 2), make_dataclass("Answer", "zy")(0.5, 2)):
            study = gasurr.Study(make_config(outputs=TWO_OUTPUTS, budget=2), in_memory=True)
            study.tell(study.ask(), answer)
            study.run(lambda _: answer)
            self.assertEqual([repr(trial["outputs"]) for trial in study.trials()],
                             ["{'y': 2.0, 'z': 0.5}"] * 2, answer)

    def test_recorded_output_converts_bool_and_none(self):
        for answer, expected in [((1, None), None), ([1, numpy.bool_(True)], 1),
                                 ({"y": 1, "z": False}, 0)]:
            best = gasurr.optimize(lambda _: answer, make_config(outputs=TWO_OUTPUTS),
                                   in_memory=True)["best"]
            self.assertEqual(best["outputs"], {"y": 1, "z": expected})

    def test_config_rejects_non_string_label(self):
        for label in (False, None, 3):
            variables = [{"name": "k", "type": "categorical", "values": ["a", label]}]
            message = f"'k' has the label {label}; expected a str"
            with self.assertRaisesRegex(gasurr.InvalidError, message):
                gasurr.Study(make_config(variables=variables))
            with self.assertRaisesRegex(gasurr.InvalidError, message):
                gasurr.Study(make_config(), overrides={"variables": variables})

    def test_outputs_round_trip_exactly(self):
        best = gasurr.optimize(lambda _: {"y": 0.1 + 0.2, "z": "grün"},
                               make_config(outputs=TWO_OUTPUTS))["best"]
        self.assertEqual(best["outputs"], {"y": 0.30000000000000004, "z": "grün"})

    def test_invalid_answer_leaves_trial_open(self):
        study = gasurr.Study(make_config(), in_memory=True)
        trial = study.ask()
        for answer in (None, [1, 2], {"Y": 1}, "high", 1j, b"1"):
            self.assertRaisesRegex(gasurr.InvalidError, "the response", study.tell, trial, answer)
        study.tell(trial["trial"], 1)
        self.assertRaisesRegex(ValueError, "already done", study.tell, trial, 2)

    def test_typed_dicts_match_json_keys(self):
        def assert_keys(kind, value, *optional):
            self.assertEqual(set(value), kind.__required_keys__ | set(optional))
            self.assertLessEqual(set(optional), kind.__optional_keys__)

        study = gasurr.Study(make_config(outputs=[LOSS,
                                                  {"name": "z", "goal": "maximize", "max": 5}],
                                         compare={"strategies": ["random", "ga"], "repeats": 2}))
        study.tell(study.ask(), [1, 9])
        assert_keys(results.Trial, study.ask())
        assert_keys(results.Result, study.result(), "front", "nearest_miss")
        result = study.run(lambda point: [point["x"], point["x"]])
        assert_keys(results.Measurement, result["best"])
        assert_keys(results.Recommendation, result["recommended"])
        assert_keys(results.OpenTrial, result["open"][0])
        comparison = study.compare(lambda point: [point["x"], point["x"]])
        assert_keys(results.Comparison, comparison, "reference", "target", "strategies",
                    "pairwise_tests", "ecdf_targets", "warnings")
        assert_keys(results.Standing, comparison["strategies"][0])
        assert_keys(results.EcdfPoint, comparison["strategies"][0]["runtime_ecdf"][0])
        assert_keys(results.PairwiseTest, comparison["pairwise_tests"][0])
        study = gasurr.Study({"budget": 5, "compare": {
            "strategies": ["random"], "problems": [{"builtin": "wavy"}]}}, in_memory=True)
        assert_keys(results.Comparison, study.compare(), "problems", "mean_ranks", "warnings")
        self.assertRaisesRegex(gasurr.InvalidError, "compare.problems", study.compare, len)

    def test_permutation_is_a_list_of_labels(self):
        config = {"variables": [{"name": "order", "type": "permutation", "values": list("abc")}],
                  "outputs": [{"name": "y", "goal": "minimize"}], "budget": 6,
                  "start": [{"order": ["c", "a", "b"]}]}
        study = gasurr.Study(config, in_memory=True)
        result = study.run(lambda point: 0 if point["order"] == ["b", "c", "a"] else 1)
        self.assertEqual(study.trials()[0]["x"], {"order": ["c", "a", "b"]})
        self.assertEqual(result["best"]["x"], {"order": ["b", "c", "a"]})


class FailureTest(PythonApiTest):
    def test_failed_trials_record_reason(self):
        loop = []
        loop.append(loop)
        answers = iter([1, RuntimeError("100% %s\0\udc80"), float("nan"), None, loop, 2])

        def function(_):
            if isinstance(answer := next(answers), Exception):
                raise answer
            return answer

        gasurr.optimize(function, make_config(budget=6), folder="s")
        reasons = [trial["reason"] for trial in gasurr.Study(make_config(), folder="s").trials()]
        self.assertEqual(reasons[:3], [None, "RuntimeError: 100% %s ?", "y is nan"])
        self.assertIn("expected a JSON object or 1 number", reasons[3])
        self.assertEqual(reasons[4:], ["ValueError: Circular reference detected", None])

    def test_failed_trial_keeps_finite_outputs(self):
        self.write_config(outputs=[LOSS, {"name": "p", "max": 4}, {"name": "z"}], budget=3)
        answer = {"y": 0.125, "p": float("inf"), "z": "red"}
        kept = [("failed", {"y": 0.125, "p": None, "z": "red"})] * 2
        study = gasurr.Study("s.yaml")
        study.tell(study.ask(), [1, 1, 1])
        study.tell(study.ask(), answer)
        self.assertEqual(study.run(lambda _: answer)["best"]["outputs"]["y"], 1)
        for trials in (study.trials(), gasurr.Study("s.yaml").trials()):
            self.assertEqual([(trial["state"], trial["outputs"]) for trial in trials[1:]], kept)
        self.assertEqual([(trial["status"], trial["outputs"])
                          for trial in self.run_cli_json("export")["trials"][1:]], kept)

    def test_failure_log_has_full_answer(self):
        answers = [1, {"log": "x" * 999, "Y": 0.125}, 2]
        with self.assertLogs("gasurr") as logs:
            gasurr.optimize(lambda _: answers.pop(0), make_config(budget=4))
        misnamed, raised = logs.output
        self.assertIn("'Y': 0.125", misnamed)
        self.assertRegex(raised, r"(?s)Traceback.*answers\.pop.*IndexError")

    def test_failing_function_raises_cause_and_resumes_when_fixed(self):
        self.write_config()
        with self.assertRaisesRegex(gasurr.Error, "KeyError: 'typo'") as caught:
            gasurr.optimize(lambda point: point["typo"], "s.yaml")
        self.assertIsInstance(caught.exception.__cause__, KeyError)
        result = gasurr.optimize(sphere, "s.yaml")
        self.assertEqual((result["evaluations"], result["failed"]), (10, 0))

    def test_exceptions_have_library_message(self):
        self.assertRaisesRegex(gasurr.InvalidError, 'did you mean "budget"',
                               gasurr.Study, make_config(bugdet=3))
        self.assertRaisesRegex(gasurr.InvalidError, "none.yaml", gasurr.Study, "none.yaml")
        self.assertRaisesRegex(TypeError, "a function", gasurr.optimize, make_config(),
                               make_config())
        study = gasurr.Study(make_config(budget=1))
        self.assertRaisesRegex(gasurr.InvalidError, "no objective", study.run)
        study.ask()
        self.assertRaisesRegex(gasurr.ExhaustedError, "budget of 1", study.ask)

    def test_errors_name_python_options_not_cli_flags(self):
        self.write_config()
        gasurr.optimize(sphere, "s.yaml")
        gasurr.optimize(sphere, "s.yaml", folder=".")
        os.mkdir("damaged")
        Path("damaged/study.db").write_text("not a database " * 99)
        for options, expected in [({"overrides": {"outputs.y.goal": "maximize"}}, "`keep`"),
                                  ({"folder": ".", "fresh": True}, "`fresh`"),
                                  ({"folder": "damaged"}, "`folder`"),
                                  ({"overrides": {"budget": "many"}}, "overrides")]:
            with self.subTest(options), self.assertRaises(gasurr.InvalidError) as caught:
                gasurr.Study("s.yaml", **options).ask()
            self.assertRegex(str(caught.exception), expected)
            self.assertNotIn("--", str(caught.exception))

    def test_closed_study_rejects_calls(self):
        with gasurr.Study(make_config()) as study:
            self.assertRaises(TypeError, copy.copy, study)
        study.close()
        for method in (study.ask, study.result, study.trials, study.run, study.report):
            self.assertRaisesRegex(gasurr.InvalidError, "closed", method)

    def test_running_study_is_readable_only_by_second_handle(self):
        study = gasurr.Study(make_config(budget=3))
        seen = []

        def function(_):
            self.assertRaisesRegex(gasurr.Error, "running", study.close)
            self.assertRaisesRegex(gasurr.Error, "running", study.result)
            seen.append(gasurr.Study(make_config(), folder=study.folder).result()["live"])
            return 1

        study.run(function)
        self.assertEqual(seen, [True] * 3)


class DirectoryTest(PythonApiTest):
    def test_python_and_cli_share_study(self):
        self.write_config(objective={"worker": "sed -u s/x/y/"}, strategy="ga")
        self.run_cli_json("run", "--budget=4")
        with gasurr.Study("s.yaml", overrides={"budget": 8}) as study:
            trial = study.ask()
            study.tell(trial, trial["x"]["x"])
            self.assertEqual(study.run(),
                             self.run_cli_json("status") | {"folder": str(study.folder)})
        self.assertEqual(self.run_cli_json("run")["evaluations"], 10)

    def test_dict_config_gets_new_directory(self):
        first, second = (gasurr.optimize(sphere, make_config()) for _ in range(2))
        self.assertEqual(len(os.listdir()), 2)
        self.assertNotEqual(first["folder"], second["folder"])
        self.assertEqual(gasurr.Study(make_config(), folder=first["folder"]).result(), first)

    def test_in_memory_writes_nothing(self):
        self.assertIsNone(gasurr.optimize(sphere, make_config(), in_memory=True)["folder"])
        self.assertEqual(os.listdir(), [])

    def test_fresh_rotates_directory(self):
        self.write_config()
        gasurr.optimize(sphere, "s.yaml")
        self.assertEqual(gasurr.optimize(lambda _: 7, "s.yaml", fresh=True)["best"]["outputs"],
                         {"y": 7})
        self.assertEqual(get_states(gasurr.Study("s.yaml", folder="s.study.1")), ["done"] * 10)

    def test_rejected_tell_changes_no_directory(self):
        self.write_config()
        self.assertRaises(gasurr.InvalidError, gasurr.Study("s.yaml").tell, "kqzx-0001", 1)
        self.assertEqual(os.listdir(), ["s.yaml"])
        trial = gasurr.Study("s.yaml").ask()
        self.assertRaises(gasurr.InvalidError, gasurr.Study("s.yaml", fresh=True).tell, trial, 1)
        gasurr.Study("s.yaml").tell(trial, 1)
        self.assertEqual(self.run_cli_json("status")["evaluations"], 1)

    def test_finished_study_warns_of_uncalled_function(self):
        self.write_config()
        first = gasurr.optimize(sphere, "s.yaml")
        with self.assertWarnsRegex(UserWarning, "not called.*s.study.*fresh=True"):
            self.assertEqual(gasurr.optimize(lambda _: -1, "s.yaml"), first)

    def test_function_may_change_working_directory(self):
        self.write_config()
        home = Path.cwd()
        os.mkdir("other")
        study = gasurr.Study("s.yaml")
        study.run(lambda _: os.chdir(home / "other") or 1)
        self.assertEqual(study.report(), home / "s.study/report.html")
        self.assertEqual(os.listdir(), [])

    def test_result_names_a_mistyped_value(self):
        self.write_config(budget=None, strategy="random")
        study = gasurr.Study("s.yaml")
        trials = [study.ask() for _ in range(20)]
        for index, trial in enumerate(trials):
            study.tell(trial, 473 if index == 7 else 40.3 + index)
        self.assertEqual(study.result()["suspected_outliers"], [trials[7]["trial"]])


if __name__ == "__main__":
    unittest.main()
