"""`gasurr compare` with problems, sweeps, matched controls and imported curves."""

import json
import math
import signal
import unittest

from support.cli import CliTest, format_csv, parse_csv

SPHERE = {"builtin": "sphere", "dimension": 2, "instance": 1}
SPHERE_NAME = "sphere dimension=2 instance=1"
HEADER = "strategy,repeat,seed,evaluations,best\n"


def format_runs(counts, budget=20):
    """Runs that go from 9 to 1 after these evaluation counts; None for a run that stays at 9."""
    return HEADER + "".join(
        f"other,{repeat},,1,9\n" + (f"other,{repeat},,{count},1\n" if count else "") +
        f"other,{repeat},,{budget},{1 if count else 9}\n" for repeat, count in enumerate(counts, 1))


class ComparisonTest(CliTest):
    def write_comparison(self, strategies, problems=None, repeats=3, **keys):
        self.write_file("s.yaml", json.dumps({
            "budget": 20, "seed": 1, "objective": None if problems else SPHERE, **keys,
            "compare": {"strategies": strategies, "problems": problems, "repeats": repeats}}))

    def read_output(self, name):
        return (self.directory / "s.study" / name).read_text()

    def get_labels(self, result):
        return [standing["label"] for standing in result["strategies"]]

    def assert_refused(self, pattern):
        for command in "check", "compare":
            self.assertRegex(self.run_cli(command, status=2).stderr, pattern)
        self.assertFalse(self.database.exists())


class Problems(ComparisonTest):
    def test_each_problem_matches_its_own_comparison(self):
        self.write_comparison(["random", "ga"])
        alone = self.run_cli_json("compare")
        del alone["warnings"]
        self.write_file("other.yaml", "{objective: {builtin: wavy}, budget: 9, target: 1, seed: 5}")
        self.write_comparison(["random", "ga"], ["other.yaml", SPHERE])
        result = self.run_cli_json("compare")
        other, sphere = result["problems"]
        self.assertEqual(sphere, {**alone, "name": SPHERE_NAME, "reused": 6})
        self.assertEqual((other["name"], other["target"], other["seed"]), ("other", 1, 1))
        self.assertEqual([standing["budget"] for standing in other["strategies"]], [20, 20])
        self.assertEqual({row["problem"] for row in parse_csv(self.read_output("curves.csv"))},
                         {"other", SPHERE_NAME})
        self.assertIn("mean rank", self.run_cli("compare").stdout)
        self.assertIn(f"Which strategy wins on {SPHERE_NAME}?", self.read_output("report.html"))
        self.assertIn("use compare", self.run_cli("run", status=2).stderr)

    def test_instances_do_not_share_runs(self):
        self.write_comparison(["random"], [SPHERE, {**SPHERE, "instance": 2}])
        result = self.run_cli_json("compare")
        self.assertEqual(result["reused"], 0)
        self.assertNotEqual(*(problem["target"] for problem in result["problems"]))

    def test_interrupted_commands_resume_across_problems(self):
        for name, offset in ("a", 0), ("b", 10):
            (self.directory / name).mkdir()
            self.write_config(strategy=None, budget=None)
            (self.directory / "s.yaml").rename(self.directory / name / f"{name}.yaml")
            self.write_script(f"{name}/sim.sh", (self.directory / "sim.sh").read_text().replace(
                'echo "$2"', f"echo {offset}"))
        self.write_comparison(["random"], ["a/a.yaml", "b/b.yaml"], repeats=1, budget=3)
        self.block_simulator("b/hold-0002")
        process = self.start_cli("compare")
        self.wait_for_log("b/started", 2)
        process.send_signal(signal.SIGINT)
        self.unblock_simulator("b/hold-0002")
        process.communicate()
        result = self.run_cli_json("compare")
        self.assertEqual([problem["target"] for problem in result["problems"]], [0, 10])
        self.assertEqual([len(self.read_log(f"{name}/started")) for name in "ab"], [3, 3])

    def test_invalid_problems_are_refused(self):
        for problems, pattern in [([SPHERE, SPHERE], "two problems are called"),
                                  (["missing.yaml"], r"s\.yaml:1: .*missing\.yaml"),
                                  ([{**SPHERE, "dimensions": 3}], 'did you mean "dimension"'),
                                  ([{**SPHERE, "budget": 10**7}], "at most 20000000")]:
            with self.subTest(pattern):
                self.write_comparison(["random"], problems)
                self.assert_refused(pattern)


class Entries(ComparisonTest):
    def test_sweep_labels_each_combination_and_reuses_runs(self):
        self.write_comparison([{"name": "ga", "population": 4}], repeats=1)
        self.run_cli("compare")
        self.write_comparison([{"name": "ga", "sweep": {"population": [4, 6], "budget": [20, 9]}},
                               {"name": "random", "label": "r", "sweep": {"batch": [1, 2]}}],
                              repeats=1)
        result = self.run_cli_json("compare")
        self.assertEqual(self.get_labels(result), [
            "ga population=4 budget=20", "ga population=4 budget=9", "ga population=6 budget=20",
            "ga population=6 budget=9", "r batch=1", "r batch=2"])
        self.assertEqual(result["reused"], 1)

    def test_invalid_sweeps_are_refused(self):
        values = list(range(2, 1002))
        for sweep, pattern in [
                (dict.fromkeys("abcdefgh", values), r"1e\+24 strategies.*at most 100"),
                ({"population": values[:101]}, "101 strategies.*at most 100"),
                ({"population": []}, "at least one value"), ({"population": 4}, "a list"),
                ({"population": [4, -1]}, "population"), ({"s_min": [4]}, 'no key "s_min"'),
                ({"population": [4, 4]}, "two strategies"), ({"name": ["ga"]}, "both in")]:
            with self.subTest(pattern):
                self.write_comparison([{"name": "ga", "sweep": sweep}])
                self.assert_refused(pattern)

    def test_saving_due_to_surrogate_is_against_matched_control(self):
        entry = {"name": "individual", "initial": 8, "offspring": 40, "evaluated": 4}
        strategies = [{**entry, "surrogate": "none", "label": "control", "budget": 60},
                      {**entry, "s_min": 5, "acquisition": "mean", "label": "matched"},
                      {**entry, "evaluated": 3, "label": "unmatched"}]
        self.write_comparison(strategies, target=1)
        direct = self.run_cli_json("compare")["strategies"][1]
        self.write_comparison(["random", *strategies], target=1)
        result = self.run_cli_json("compare")["strategies"]
        self.assertEqual([s["control"] for s in result], [None, None, "control", None])
        self.assertIsNotNone(direct["saved"])
        self.assertEqual(
            (result[2]["saved_by_surrogate"], result[2]["saved_by_surrogate_interval"]),
            (direct["saved"], direct["saved_interval"]))
        self.assertRegex(self.run_cli("compare").stdout,
                         rf"matched +control +{math.floor(100 * direct['saved'] + 1e-9)}%")
        self.assertIn("due to the surrogate", self.read_output("report.html"))


class ImportedCurves(ComparisonTest):
    def write_imports(self, **runs):
        for name, counts in runs.items():
            self.write_file(f"{name}.csv", format_runs(counts))
        self.write_comparison([{"curves": f"{name}.csv"} for name in runs], target=1)

    def test_statistics_match_scipy(self):
        self.write_imports(a=[2, 3, 4, 5, 6], b=[7, 8, 9, 10], c=[6, 15, None, None, None])
        result = self.run_cli_json("compare")
        self.assertEqual([(s["expected_running_time"], s["rank"], s["repeats"])
                          for s in result["strategies"]], [(4, 1, 5), (8.5, 2, 4), (40.5, 3, 5)])
        # scipy.stats.mannwhitneyu of each pair, with inf for None.
        p_values = [0.015873015873015872, 0.014706853890834981, 0.17060874485083155]
        expected = [(["a", "b"], max(3 * p_values[1], 2 * p_values[0]), 1),
                    (["a", "c"], 3 * p_values[1], 0.98), (["b", "c"], p_values[2], 0.8)]
        for test, (labels, p_value, effect_size) in zip(result["pairwise_tests"], expected,
                                                        strict=True):
            self.assertEqual(test["labels"], labels)
            self.assertAlmostEqual(test["p_value"], p_value, places=12)
            self.assertAlmostEqual(test["effect_size"], effect_size)
        self.assertEqual([float(row["p_value"]) for row in
                          parse_csv(self.read_output("tables/pairwise_tests.csv"))],
                         [test["p_value"] for test in result["pairwise_tests"]])

    def test_lower_bound_replaces_saving_when_baseline_misses_target(self):
        self.write_imports(a=[None] * 5, b=[5] * 5)
        standing = self.run_cli_json("compare")["strategies"][1]
        self.assertEqual((standing["saved"], standing["saved_lower_bound"]), (None, 0.75))
        self.assertRegex(self.run_cli("compare").stdout, ">75% +75% or more")
        self.assertIn("more than 75%", self.read_output("report.html"))

    def test_iohanalyzer_file_has_every_run_at_every_count(self):
        self.write_imports(a=[5, 7])
        self.run_cli("compare")
        self.assertEqual([(row["evaluations"], row["repeat"], row["best"], row["dimension"])
                          for row in parse_csv(self.read_output("iohanalyzer.csv"))],
                         [(n, r, best, "2") for n, bests in
                          [("1", "99"), ("5", "19"), ("7", "11"), ("20", "11")]
                          for r, best in zip("12", bests)])

    def test_labels_stay_text(self):
        label = r"=[a]_1 & 50% \input{x} <b>"
        self.write_comparison([{"name": "random", "label": label}, "ga"])
        first = self.run_cli_json("compare")["strategies"][0]
        self.assertIn(r"={[}a]\_1 \& 50\% \textbackslash{}input\{x\} \textless{}b\textgreater{} &",
                      self.read_output("tables/summary.tex"))
        self.assertEqual(parse_csv(self.read_output("tables/summary.csv"))[0]["strategy"],
                         "'" + label)
        self.assertNotIn("<b>", self.read_output("report.html"))
        self.write_file("old.csv", self.read_output("curves.csv"))
        self.write_comparison([{"curves": "old.csv", "label": label}, "ga"])
        self.assertEqual(self.run_cli_json("compare")["strategies"][0], {**first, "name": "curves"})

    def test_runs_of_other_budgets_are_named_and_excluded(self):
        self.write_file("a.csv", format_runs([5, 5]) + "other,3,,12,0\nother,4,,30,0\n")
        self.write_comparison(["random", {"curves": "a.csv"}])
        process = self.run_cli("compare", "--json")
        self.assertRegex(process.stderr, r"a\.csv.*repeat 3 ends at 12, repeat 4 ends at 30")
        self.assertEqual(json.loads(process.stdout)["strategies"][1]["repeats"], 2)
        self.write_comparison(["random", {"curves": "a.csv", "budget": 12}])
        self.assertEqual(self.run_cli_json("compare")["strategies"][1]["repeats"], 4)

    def test_runs_of_other_problems_are_named_and_excluded(self):
        self.write_file("a.csv", format_csv([
            {"repeat": 1, "evaluations": n, "best": 0, "problem": name}
            for name in (SPHERE_NAME, "sphere dimension=3") for n in (1, 20)]))
        self.write_file("b.csv", format_csv([
            {"repeat": 1, "evaluations": n, "best": best, "problem": name}
            for name, best in ((SPHERE_NAME, 1e3), ("wavy", 2)) for n in (1, 20)]))
        self.write_comparison(["random", {"curves": "a.csv"}, {"curves": "b.csv"}],
                              [SPHERE, {"builtin": "wavy"}])
        result = self.run_cli_json("compare")
        self.assertEqual([self.get_labels(problem) for problem in result["problems"]],
                         [["random", "a", "b"], ["random", "b"]])
        self.assertEqual(result["mean_ranks"], {"random": 1.5, "a": None, "b": 1.5})
        self.assertRegex("\n".join(result["warnings"]), 'sphere dimension=3.*\n.*"wavy"')
        self.assertIn("is not ranked", self.read_output("report.html"))

    def test_hypervolumes_need_a_fixed_reference_point(self):
        def write_config(strategies, **bound):
            self.write_config(strategy=None, objective=self.write_worker("[p['x'], -p['x']]"),
                              outputs=[{"name": key, "goal": "minimize", **bound} for key in "ab"],
                              budget=4, compare={"strategies": strategies, "repeats": 1})

        self.write_file("a.csv", HEADER + "x,1,,4,1000\n")
        write_config(["random", {"curves": "a.csv"}])
        self.assert_refused("fixed reference point")
        write_config(["random", {"curves": "a.csv"}], max=5)
        imported = self.run_cli_json("compare")["strategies"][1]
        self.assertEqual((imported["best"], imported["evaluations"]), (1000, 4))

    def test_invalid_curves_are_refused(self):
        self.write_comparison(["random", {"curves": "a.csv"}])
        for text, pattern in [
                (format_runs([5], budget=50), "no usable run.*repeat 1 ends at 50"),
                (HEADER + "x,1,,1,one\n", 'cell E2.*"one"'), (HEADER, "no usable run"),
                (HEADER + "x,1,,0,1\n", "cell D2"), ("repeat,best\n1,1\n", "evaluations"),
                (HEADER + "x,1,,1,1\nx,1,,20,2\n", "cell E3.*lowest value so far"),
                (HEADER + "x,1,,20,1\nx,1,,20,1\n", "two rows"),
                (HEADER + "x,1,,20,1\ny,1,,20,1\n", "several strategies")]:
            with self.subTest(pattern):
                self.write_file("a.csv", text)
                self.assert_refused(pattern)


if __name__ == "__main__":
    unittest.main()
