"""Strategies and surrogates from shared libraries, through the CLI."""

import subprocess
import unittest

from support.cli import CliTest, parse_csv
from support.paths import ROOT

STRATEGY = {"plugin": "es.so", "options": {"step_size": 0.3}}
SURROGATE = {"name": "individual", "initial": 10, "offspring": 40,
             "surrogate": {"plugin": "idw.so"}}
SOURCES = {"es.so": "evolution_strategy.c", "idw.so": "inverse_distance.c"}
GOLDSTEIN = {"variables": None, "outputs": None, "objective": {"builtin": "goldstein"}, "seed": 1}


class LibraryTest(CliTest):
    def build_plugin(self, name, old="", new=""):
        """Compiles an example, with `old` replaced by `new`."""
        source = (ROOT / "examples/plugins" / SOURCES[name]).read_text()
        self.assertIn(old, source)
        subprocess.run(["cc", "-std=c2x", "-shared", "-fPIC", "-I", ROOT / "include", "-xc", "-",
                        "-lm", "-o", self.directory / name], input=source.replace(old, new),
                       text=True, check=True)

    def test_strategy_resumes_with_same_points(self):
        self.build_plugin("es.so")
        self.write_config(**GOLDSTEIN, strategy=STRATEGY, budget=30)
        self.run_cli("run", "--out", "whole")
        for budget in (14, 21, 30):
            self.run_cli("run", "--budget", budget)
        self.assertEqual(self.export_points(), self.export_points("--out", "whole"))
        self.run_cli("run", "--out", "other", "--set", "strategy.options.step_size=0.05")
        self.assertNotEqual(self.export_points(), self.export_points("--out", "other"))

    def test_ask_uses_both_plugins(self):
        self.build_plugin("es.so")
        self.build_plugin("idw.so")
        self.write_config(**GOLDSTEIN, strategy={**STRATEGY, "surrogate": {"plugin": "idw.so"}},
                          budget=12)
        self.run_cli("run")
        self.assertEqual(len(parse_csv(self.run_cli("ask", "--budget", 20, "-n", 4).stdout)), 4)
        self.assertIn("conformance checks\n  es.so", self.run_cli("check").stdout)

    def test_fit_and_predict_use_surrogate(self):
        self.build_plugin("idw.so")
        self.write_config(objective=None, strategy=SURROGATE)
        self.write_file("data.csv", "x,y\n" + "".join(f"{i / 10},{i * i}\n" for i in range(11)))
        self.assertIn("idw.so", self.run_cli("fit", "--data", "data.csv").stdout)
        self.write_file("points.csv", "x\n0.25\n")
        [row] = parse_csv(self.run_program("predict", "s.yaml", "points.csv", "--data",
                                           "data.csv").stdout)
        weights = [abs(0.25 - i / 10) ** -3 for i in range(11)]
        expected = sum(weight * i * i for i, weight in enumerate(weights)) / sum(weights)
        self.assertAlmostEqual(float(row["y_mean"]), expected, delta=0.01)

    def test_comparison_reruns_only_edited_plugin(self):
        self.build_plugin("es.so")
        self.build_plugin("idw.so")
        self.write_config(**GOLDSTEIN, budget=18, compare={
            "repeats": 3, "strategies": [{**STRATEGY, "surrogate": "none"}, SURROGATE]})
        first = self.run_cli_json("compare")
        self.assertIn("Reused 6 of 6", self.run_cli("compare").stderr)
        self.build_plugin("es.so", "1.5", "3.0")
        self.assertIn("Reused 3 of 6", self.run_cli("compare").stderr)
        self.build_plugin("idw.so", '"3"', '"4"')
        self.assertIn("Reused 3 of 6", self.run_cli("compare").stderr)
        self.assertEqual(first["strategies"][0]["name"], "es.so")

    def test_sweep_sets_option_over_several_problems(self):
        self.build_plugin("es.so")
        self.write_config(variables=None, outputs=None, objective=None, budget=16, compare={
            "repeats": 2, "problems": [{"builtin": "goldstein"}, {"builtin": "valero"}],
            "strategies": [{**STRATEGY, "surrogate": "none",
                            "sweep": {"options.step_size": [0.01, 0.5]}}]})
        self.assertEqual(set(self.run_cli_json("compare")["mean_ranks"]),
                         {"es.so options.step_size=0.01", "es.so options.step_size=0.5"})

    def test_invalid_library_or_option_is_refused(self):
        self.build_plugin("es.so")
        self.build_plugin("idw.so", ".abi = GASURR_SEARCH_ABI", ".abi = 99")
        for strategy, message in [
                (SURROGATE, 'the surrogate plugin "idw.so" has ABI version 99; expected 1'),
                ({"plugin": "idw.so"}, "idw.so exports no gasurr_plugin_strategy"),
                ({"plugin": "missing.so"}, "cannot load the plugin: .*missing.so"),
                ({"plugin": "es.so", "name": "ga"}, 'either a "name" or a "plugin"'),
                ({"plugin": "es.so", "options": {"step_sise": 1}}, 'mean "options.step_size"'),
                ({"plugin": "es.so", "options": {"step_size": "big"}}, "expected a number"),
                ({"plugin": "es.so", "options": 3}, "expected a mapping")]:
            with self.subTest(message):
                self.write_config(strategy=strategy)
                self.assertRegex(self.run_cli("run", status=2).stderr, "s.yaml:1: .*" + message)

    def test_strategy_fault_keeps_finished_and_running_results(self):
        for objective, jobs in [({"builtin": "goldstein"}, 1), (None, 3)]:
            with self.subTest(jobs=jobs):
                self.setUp()
                self.build_plugin("es.so", "    adapt_step_size(search);", """
                    adapt_step_size(search);
                    if (search->trial_count == 14) return 3;""")
                self.write_config(**GOLDSTEIN if objective else {}, strategy=STRATEGY, jobs=jobs,
                                  budget=20)
                self.assertIn('the strategy plugin "es.so" failed in propose: it returned 3',
                              self.run_cli("run", status=1).stderr)
                # A point that was proposed but not started stays pending.
                started_count = 14 if objective else len(self.read_log("started"))
                self.assertEqual(self.export_column("status"),
                                 ["done"] * started_count + ["pending"] * (14 - started_count))
                self.build_plugin("es.so")
                self.assertEqual(self.run_cli_json("run")["evaluations"], 20)
                if objective:
                    self.run_cli("run", "--out", "whole")
                    self.assertEqual(self.export_points(), self.export_points("--out", "whole"))

    def test_surrogate_fault_stops_without_fallback(self):
        for old, new, message in [
                ("mean[i] = sum / weight_sum", "mean[i] = sd[i] ? NAN : 0", "predict: .* mean nan"),
                ("if (!model)", "if (free(model), true)", "fit: it returned 1")]:
            with self.subTest(message):
                self.setUp()
                self.build_plugin("idw.so", old, new)
                self.write_config(**GOLDSTEIN, strategy=SURROGATE, budget=20)
                for command in ("run", "ask", "fit", "check"):
                    self.assertRegex(self.run_cli(command, status=1).stderr,
                                     'the surrogate plugin "idw.so" failed in ' + message)
                self.assertEqual(self.export_column("status"), ["done"] * 10)
                self.assertEqual(self.run_cli_json("status")["evaluations"], 10)

    def test_check_detects_hidden_state(self):
        self.build_plugin("es.so", "search->draw_normal(search)", "(rand() % 9 - 4) / 4.0")
        self.build_plugin("idw.so", "data->options.numbers[0]", "2 + rand() % 1000 / 1e3")
        for strategy, check in [(STRATEGY, "resumption"), (SURROGATE, "deterministic")]:
            self.write_config(strategy=strategy)
            self.assertIn(f'.so" fails the conformance check "{check}',
                          self.run_cli("check", status=1).stderr)


if __name__ == "__main__":
    unittest.main()
