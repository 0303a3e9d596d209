"""The content of the reports, on functions with known properties."""

import contextlib
import csv
import html
import io
import json
import math
import os
import pty
import re
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from samples import CONFIGS, MARKUP_LABEL, LONG_LABEL, ReportFactory, make_reals


def read_text(page):
    """The page's text outside its plots."""
    markup = re.sub(r"(?s)<(style|script)\b.*?</\1>|<figure.*?<figcaption>", "", page.read_text())
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())


def read_points(plot, style):
    """The points of a plot's paths of one style, in its axes' units, as read off the ticks."""
    root = ElementTree.parse(plot).getroot()

    def make_scale(anchor, attribute, shift):
        ticks = [(float(text.get(attribute)) - shift, float(text.text))
                 for text in root.findall(f"{{*}}text[@class='tick {anchor}']")
                 if text.text[-1].isdigit()]
        (a, low), (b, high) = ticks[0], ticks[-1]
        return lambda pixel: low + (float(pixel) - a) * (high - low) / (b - a)

    x, y = make_scale("middle", "x", 0), make_scale("end", "y", 4.5)
    data = "".join(path.get("d") for path in root.findall("{*}svg/{*}path")
                   if path.get("class").split() == style.split())
    return [
        (x(x_pixel), y(y_pixel)) for x_pixel, y_pixel in re.findall(r"[ML](\S+) ([-\d.]+)", data)]


class ContentTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.factory = ReportFactory(os.environ["GASURR"], Path(scratch.name))

    def get_plot_path(self, name, study="s"):
        return self.factory.get_page_path(study, f"plots/{name}.svg")

    def run_disc_study(self, goal):
        """The results are feasible within 0.3 of the centre of the unit square."""
        return self.factory.run_study(
            "s", "[p['x1'] + 2 * p['x2'], (p['x1'] - 0.5)**2 + (p['x2'] - 0.5)**2, p['x1']]",
            outputs=[{"name": "y", **goal}, {"name": "stress", "max": 0.09},
                     {"name": "width", "min": -50}], budget=40)

    def assert_outline_is_circle(self, plot):
        root = ElementTree.parse(self.get_plot_path(plot)).getroot()
        # The colour bar's ticks would distort the scale that read_points() derives.
        bottom = max(float(text.get("y")) for text in root.findall("{*}text[@class='tick middle']"))
        for text in root.findall("{*}text[@class='tick middle']"):
            if float(text.get("y")) < bottom:
                root.remove(text)
        points = read_points(io.BytesIO(ElementTree.tostring(root)), "outline")
        self.assertGreater(len(points), 50)
        for point in points:
            self.assertAlmostEqual(math.dist(point, (0.5, 0.5)), 0.3, delta=0.015)

    def test_constrained_output_has_effects_validation_and_region(self):
        text = read_text(self.run_disc_study({"goal": "maximize"}))
        self.assert_outline_is_circle("map")
        self.assert_outline_is_circle("feasibility")
        for plot in ("effect-limit2-1-x1", "effect-limit2-2-x2"):
            limit = read_points(self.get_plot_path(plot), "thin dashed red")
            self.assertEqual([round(y, 2) for _, y in limit], [0.09, 0.09])
        limit = read_points(self.get_plot_path("validation-limit2"), "thin dashed red")
        self.assertEqual([round(x, 2) for x, _ in limit[:2]], [0.09, 0.09])
        for sentence in ("The model of stress is good", "width at least -50 40 of 40 > 99% x1 good",
                         "No limit is near this range"):
            self.assertIn(sentence, text)

    def test_study_without_a_goal_shows_its_feasible_region(self):
        self.assertIn("The model of stress is good", read_text(self.run_disc_study({})))
        self.assert_outline_is_circle("feasibility")

    def test_suspected_outlier_is_left_out_of_the_plots(self):
        self.factory.write_config("s", "0", variables=make_reals(1), objective=None,
                                  outputs=[{"name": "y", "goal": "maximize"}])
        rows = "".join(f"{i / 20},{433 if i == 3 else 40.3 + i}\n" for i in range(20))
        (self.factory.directory / "told.csv").write_text(f"x1,y\n{rows}")
        self.factory.run_cli("tell", "s", "told.csv")
        self.factory.run_cli("report", "s")
        for plot, style in (("effect-1-x1", "line blue"), ("validation", "dot translucent blue")):
            self.assertLess(max(map(max, read_points(self.get_plot_path(plot), style))), 61)

    def test_report_orders_sections_and_names_best_trial(self):
        page = self.factory.run_study("s", "(p['x1'] - 0.3)**2 + p['x2']", budget=30)
        self.assertEqual(re.findall("<h2>(.*?)</h2>", page.read_text()), [
            "What should I use?", "Is it still improving?", "What matters?",
            "Can I trust the model?", "What went wrong?", "Every trial", "Settings"])
        best = json.loads(self.factory.run_cli("status", "s", "--json").stdout)["best"]
        self.assertIn(f"Trial {best['trial']}", read_text(page))
        self.assertIn(f"x1 {best['x']['x1']} x2 {best['x']['x2']}", read_text(page))
        self.assertIn("it is good", read_text(page))
        self.assertNotIn("poor", read_text(page))

    def test_importance_matches_variances_and_ranks_inert_variables_last(self):
        label = {"name": "inert", "type": "categorical", "values": ["a", "b", "c"]}
        self.factory.run_study(
            "s", "2 * p['x4'] + p['x2']", variables=[*make_reals(5), label], budget=60)
        importances = self.factory.read_importances("s")
        self.assertEqual(list(importances)[:2], ["x4", "x2"])
        self.assertAlmostEqual(importances["x4"], 80, delta=6)
        self.assertEqual([importances[name] for name in ("x1", "x3", "x5", "inert")], [0] * 4)

    def test_slice_matches_function_and_ends_at_constraint(self):
        self.factory.run_study(
            "s", "4 * (p['x1'] - 0.3)**2 + (p['x2'] - 0.5)**2", budget=40,
            constraints=["x1 + x2 <= 1.2"])
        other = json.loads(self.factory.run_cli("status", "s", "--json").stdout)["best"]["x"]["x2"]
        line = read_points(self.get_plot_path("effect-1-x1"), "line blue")
        self.assertAlmostEqual(line[-1][0], 1.2 - other, delta=0.03)
        for x, y in line:
            self.assertAlmostEqual(y, 4 * (x - 0.3)**2 + (other - 0.5)**2, delta=0.03)

    def test_slice_of_inactive_variable_uses_another_anchor(self):
        expression = "p['x1'] + 5 * (p['metal'] == 'Pd') + (p.get('dose') or 0)"
        page = self.factory.run_study("s", expression, budget=30, variables=[
            *make_reals(1), {"name": "metal", "type": "categorical", "values": ["Co", "Pd"]},
            {"name": "dose", "type": "real", "min": 0, "max": 1, "when": {"metal": ["Pd"]}}])
        self.assertIn("dose inactive", read_text(page))
        self.assertIn("the best in which this variable is active", read_text(page))
        self.assertGreater(
            min(y for _, y in read_points(self.get_plot_path("effect-3-dose"), "line blue")), 4.5)

    def test_poor_model_warning_is_under_every_model_plot(self):
        text = read_text(self.factory.create_pure_noise())
        self.assertIn("it is poor", text)
        self.assertEqual(text.count("Based on a poor model."), 12 + 2)

    def test_cross_validation_averages_replicates(self):
        page = self.factory.run_study(
            "s", "random.Random(p['x1']).random()", budget=90, replicates=3)
        self.assertIn("on 30 points, with replicates averaged", read_text(page))
        self.assertIn("it is poor", read_text(page))

    def test_outlier_is_excluded_from_model_and_axis(self):
        page = self.factory.run_study("s", "1e30 if p['x2'] > 0.9 else p['x1']", budget=40)
        self.assertIn("it is good", read_text(page))
        self.assertIn("off the scale", self.get_plot_path("progress").read_text())
        self.assertEqual(self.factory.read_importances("s"), {"x1": 100, "x2": 0})

    def test_progress_distinguishes_stagnation_from_improvement(self):
        count = "globals().update(n=globals().get('n', 0) + 1) or "
        self.assertIn("The last 5 evaluations took y from -15 to -20",
                      read_text(self.factory.run_study("a", count + "-n", budget=20)))
        self.assertIn(
            "The last 5 evaluations brought no improvement. The best came "
            "at evaluation 7 of 20",
            read_text(self.factory.run_study("b", count + "abs(n - 7)", budget=20)))

    def test_running_best_ignores_infeasible_trials(self):
        self.factory.run_study(
            "s", "[p['x1'], p['x1']]", budget=30,
            outputs=[{"name": "y", "goal": "minimize"}, {"name": "z", "min": 0.5}])
        best = json.loads(self.factory.run_cli("status", "s", "--json").stdout)["best"]["outputs"]
        self.assertAlmostEqual(
            read_points(self.get_plot_path("progress"), "line orange")[-1][1], best["y"],
            delta=0.01)

    def test_pareto_front_is_plotted_and_listed(self):
        page = self.factory.create_front()
        rows = list(csv.DictReader(self.factory.run_cli("export", "front2").stdout.splitlines()))
        results = {row["trial"]: (float(row["cost"]), float(row["yield"])) for row in rows}
        front = {trial: a for trial, a in results.items() if not any(
            b != a and b[0] <= a[0] and b[1] >= a[1] for b in results.values())}
        table = re.search("(?s)<section id=front.*?</section>", page.read_text())[0]
        self.assertEqual(set(re.findall(r"<th>(\w+-\d+)", table)), set(front))
        points = read_points(self.get_plot_path("front-goal1-goal2", "front2"), "dot orange")
        for point, result in zip(points, sorted(front.values()), strict=True):
            self.assertLess(math.dist(point, result), 0.01)

    def test_match_objective_plots_distance_and_models_value(self):
        self.factory.run_study(
            "s", "14 * p['x1']", budget=30, outputs=[{"name": "pH", "goal": {"match": 7}}])
        best = json.loads(self.factory.run_cli("status", "s", "--json").stdout)["best"]["outputs"]
        self.assertAlmostEqual(read_points(self.get_plot_path("progress"), "line orange")[-1][1],
                               abs(best["pH"] - 7), delta=0.05)
        for x, y in read_points(self.get_plot_path("effect-1-x1"), "line blue"):
            self.assertAlmostEqual(y, 14 * x, delta=0.15)

    def test_failures_are_grouped_by_reason(self):
        (self.factory.directory / "sim.sh").write_text(
            'case $1 in *[12]) echo "diverged at $2" >&2; exit 3;; *5) exit 4;; esac; echo $2')
        page = self.factory.run_study(
            "s", "", objective={"command": "sh sim.sh {trial} {x1} secret"}, budget=20)
        self.assertRegex(
            read_text(page), r"6 of 20 evaluations failed.* 3.*diverged at [\d.]+ 4 "
            r"\w+-0001, \w+-0002, \w+-0011, … [^,]* 4 2 \w+-0005")
        self.assertNotIn("secret", page.read_text())

    def test_notes_and_recorded_texts_are_escaped(self):
        page = self.factory.create_lab_notes()
        table = re.search("(?s)<section id=trials.*?</section>", page.read_text())[0]
        rows = [[html.unescape(re.sub("</.*?>", "", cell)).strip()
                 for cell in re.split(r"<t[hd]\b[^>]*>", row)[2:]]
                for row in re.split(r"<tr\b[^>]*>", table.replace("<tbody>", ""))[1:]]
        self.assertEqual(rows, [["status", "y", "colour", "x1", "reason", "note"],
                                ["done", "3", "450", "0.1", "", MARKUP_LABEL],
                                ["done", "1", "<i>pale blue", "0.2", "", ""],
                                ["failed", "", "", "0.3", "", "flask broke"],
                                ["done", "2", MARKUP_LABEL, "0.4", "", LONG_LABEL]])
        self.assertNotRegex(page.read_text(), "<[bi]>")
        self.assertIn("measured colour (recorded) <i>pale blue", read_text(page))
        self.assertRegex(read_text(page), "1 of 4 evaluations failed.* Trials flask broke 1")

    def test_recorded_number_is_shown_as_typed_in_a_numeric_column(self):
        self.factory.write_config("s", "0", variables=make_reals(1),
                                  outputs=[{"name": "y", "goal": "minimize"}, {"name": "lot"}])
        (self.factory.directory / "s.csv").write_text("x1,y,lot\n0.1,1,2024.10\n0.2,2,3\n")
        self.factory.run_cli("tell", "s", "s.csv")
        self.factory.run_cli("report", "s")
        self.assertIn("<td>2024.10<", self.factory.get_page_path("s").read_text())

    def test_one_sided_condition_is_described(self):
        dose = {"name": "dose", "type": "real", "min": 0, "max": 5, "when": {"x1": {"min": 0.5}}}
        page = self.factory.run_study("s", "p['x1']", variables=[*make_reals(1), dose], budget=3)
        self.assertIn("dose a number from 0 to 5; only when x1 is at least 0.5", read_text(page))

    def test_report_explains_missing_results(self):
        self.assertIn("There are no results yet.", read_text(self.factory.create_empty()))
        self.assertIn(
            "Every evaluation has failed.", read_text(self.factory.create_only_failures()))
        self.assertIn("The response is constant", read_text(self.factory.create_constant()))
        self.assertIn("No trial is feasible", read_text(self.factory.run_study(
            "s", "[p['x1'], 1]", budget=9,
            outputs=[{"name": "y", "goal": "minimize"}, {"name": "z", "max": 0}])))

    def test_plots_are_finite_for_extreme_scales_and_spaces(self):
        constant = {"name": "k", "type": "real", "min": 2, "max": 2}
        labels = {"name": "c", "type": "categorical", "values": list("abcdefgh")}
        for i, (expression, variables) in enumerate([
                ("1e-300 * p['x1']", make_reals(2)), ("1.7e308 * (2 * p['x1'] - 1)", make_reals(1)),
                ("10**(-200 * p['x1'])", make_reals(2)), ("p['x1']", [constant, *make_reals(1)]),
                ("1", [constant]), ("ord(p['c'])", [labels])]):
            with self.subTest(expression):
                page = self.factory.run_study(f"s{i}", expression, variables=variables, budget=12)
                for plot in [
                        *page.parent.glob("plots/*.svg"), self.get_plot_path("progress", f"s{i}")]:
                    ElementTree.parse(plot)
                    self.assertNotRegex(plot.read_text(), r"\b(nan|inf)\b")

    def test_snapshots_show_true_function_every_ten_steps(self):
        page = self.factory.create_wavy()
        self.assertEqual(sorted(plot.stem for plot in page.parent.glob("plots/step-*")),
                         [f"step-{step:03}" for step in range(0, 101, 10)])
        first = self.get_plot_path("step-000", "wavy")
        x, y = max(read_points(first, "thin dashed red"), key=lambda point: point[1])
        self.assertAlmostEqual(x, 0.87228, delta=0.01)
        self.assertAlmostEqual(y, 1.48583, delta=0.04)
        self.assertEqual(len(read_points(first, "dot translucent")), 5)

    def test_comparison_report_is_rebuilt_without_evaluations(self):
        self.factory.write_config(
            "s", "open('log', 'a').write('.') * (p['x1'] - 0.3)**2 + p['x2']", budget=60,
            compare={"strategies": ["random", "ga"], "repeats": 5})
        self.factory.run_cli("report", "s")
        self.assertIn("No finished comparison", read_text(self.factory.get_page_path("s")))
        result = json.loads(self.factory.run_cli("compare", "s", "--json").stdout)
        first = self.factory.get_page_path("s").read_text()
        winner = min((s for s in result["strategies"] if s["evaluations"]),
                     key=lambda standing: standing["evaluations"])
        self.assertIn(f"{winner['label']}: half of its runs had reached the target after "
                      f"{winner['evaluations']} evaluations", first)
        for row in self.factory.get_page_path("s", "curves.csv").read_text().splitlines()[1:]:
            self.assertIn(row.split(",")[2], first)
        self.factory.get_page_path("s").unlink()
        self.factory.run_cli("report", "s")
        self.assertEqual(self.factory.get_page_path("s").read_text(), first)
        self.factory.run_cli("report", "s", "--budget", 61)
        self.assertIn("No finished comparison", read_text(self.factory.get_page_path("s")))
        self.assertEqual(len((self.factory.directory / "log").read_text()), 600)

    def test_comparison_curve_ends_at_median_best(self):
        process = self.factory.run_cli(
            "compare", str(CONFIGS / "valero"), "--out", "s.study", "--json", "--budget", 100,
            "--set", "compare.strategies=[random, ga]")
        best = json.loads(process.stdout)["strategies"][1]["best"]
        self.assertAlmostEqual(
            read_points(self.get_plot_path("comparison"), "line blue dashed")[-1][1], best, delta=1)

    def test_multi_objective_comparison_uses_hypervolume(self):
        self.factory.write_config("s", "[p['x1'], p['x1'] * p['x2']]", budget=20, outputs=[
            {"name": "a", "goal": "minimize", "max": 1},
            {"name": "b", "goal": "maximize", "min": 0}],
            compare={"strategies": ["random", "ga"], "repeats": 3})
        result = json.loads(self.factory.run_cli("compare", "s", "--json").stdout)
        self.assertRegex(
            read_text(self.factory.get_page_path("s")), "hypervolume of .* or more.* a = 1, b = 0")
        self.assertAlmostEqual(read_points(self.get_plot_path("comparison"), "line muted")[-1][1],
                               result["strategies"][0]["best"], delta=0.005)

    def test_fit_plots_cross_validated_predictions(self):
        self.factory.create_fit()
        points = read_points(self.get_plot_path("fit-gp", "fit"), "dot translucent blue")
        rows = (self.factory.directory / "train.csv").read_text().splitlines()[1:]
        self.assertEqual(len(points), len(rows))
        for (measured, predicted), true in zip(sorted(points), sorted(
                float(row.split(",")[2]) for row in rows)):
            self.assertAlmostEqual(measured, true, delta=0.003)
            self.assertAlmostEqual(predicted, true, delta=0.08)

    def test_report_write_error_loses_no_result(self):
        self.factory.write_config("s", "p['x1']", budget=10)
        self.factory.get_page_path("s").mkdir(parents=True)
        process = self.factory.run_cli("run", "s", "--json")
        self.assertEqual(json.loads(process.stdout)["evaluations"], 10)
        self.assertIn("cannot write s.study/report.html", process.stderr)
        self.assertIn("cannot write", self.factory.run_cli("report", "s", status=1).stderr)
        self.assertEqual(len(self.factory.run_cli("export", "s").stdout.splitlines()), 11)
        self.assertEqual(list(self.factory.directory.glob("s.study/*.part")), [])

    def test_page_is_written_despite_plot_write_error(self):
        self.factory.write_config("s", "p['x1']", budget=10)
        self.factory.get_page_path("s").parent.mkdir()
        self.factory.get_page_path("s", "plots").touch()
        self.assertIn("cannot write s.study/plots", self.factory.run_cli("run", "s").stderr)
        self.assertIn("<svg", self.factory.get_page_path("s").read_text())

    def run_on_terminal(self, **environment):
        master_fd, slave_fd = pty.openpty()
        process = subprocess.Popen(
            [self.factory.program, "run", "s.yaml"], cwd=self.factory.directory, stdout=slave_fd,
            stderr=slave_fd, env={**os.environ, "TERM": "xterm", "NO_COLOR": "", **environment})
        os.close(slave_fd)
        output = b""
        with open(master_fd, "rb", buffering=0) as screen, contextlib.suppress(OSError):
            while chunk := screen.read(4096):
                output += chunk
        self.assertEqual(process.wait(), 0)
        return output.decode()

    def test_progress_bar_and_chart_appear_only_on_terminal(self):
        self.factory.write_config("s", "__import__('time').sleep(0.03) or p['x1']", budget=12)
        output = self.run_on_terminal()
        self.assertRegex(output, r"\[[#.]+\] \d+/12, best [\d.]+")
        self.assertRegex(output, r"Best y so far\s+0\.\d+ ┤\x1b\[36m█")
        plain = self.run_on_terminal(NO_COLOR="1")
        self.assertIn("┤█", plain)
        self.assertNotRegex(plain, r"\x1b\[\d*m")
        piped = self.factory.run_cli("run", "s")
        self.assertNotRegex(piped.stdout + piped.stderr, "[\x1b\r█]")
        self.assertIn("Report: s.study/report.html", piped.stderr)


if __name__ == "__main__":
    unittest.main()
