"""The server's routes, checked against the CLI."""

import json
import random
import unittest
from concurrent.futures import ThreadPoolExecutor

from server_fixture import MARKUP, ServerTest, compute_outputs, encode_csv
from support.cli import CliTest, format_csv
from support.lab import METAL, TEMP, fill_results


class MonitorTest(ServerTest):
    def get_changes(self, previous):
        keys = "revision", "prefix_count", "prefix_hash"
        return self.call_route("changes", **{key: previous[key] for key in keys})

    def test_changes_are_incremental_until_an_old_trial_changes(self):
        self.start_server()
        empty = self.call_route("changes")
        self.assertIsNone(self.get_changes(empty))
        rows = fill_results(self.ask(2), 1, 2)
        self.tell(rows)
        first = self.get_changes(empty)
        self.assertEqual([trial["outputs"]["yield"] for trial in first["trials"]], [1, 2])
        self.ask(1)
        second = self.get_changes(first)
        self.assertEqual((second["first_index"], len(second["trials"])), (2, 1))
        self.tell(fill_results(rows, 5), "--correct")
        third = self.get_changes(second)
        self.assertEqual((third["first_index"], third["best"]), (0, rows[0]["trial"]))

    def test_edited_config_and_restarted_study_are_reloaded(self):
        self.ask(3)
        self.start_server()
        self.assertEqual(len(self.list_trials()), 3)
        self.ask(1, "--fresh")
        self.assertEqual(len(self.list_trials()), 1)
        self.write_file("s.yaml", "variables: [")
        self.assertIn("s.yaml", self.get_error("changes")["error"])
        self.write_config(batch=7)
        self.assertEqual(self.call_route("changes")["schema"]["batch"], 7)

    def test_views_reuse_the_reports_plots_and_write_no_file(self):
        self.create_mixture_study()
        self.start_server()
        progress = self.call_route("progress", name="progress")
        report = self.call_route("view", name="report")
        self.assertFalse((self.directory / "s.study/plots").exists())
        self.run_cli("report")
        self.assertIn(report, (self.directory / "s.study/report.html").read_text())
        self.assertIn(progress[progress.index("<svg"):progress.index("<figcaption")], report)
        self.assertIn(self.run_cli_json("status")["recommended"]["trial"],
                      self.call_route("view", name="advice"))


class RunTest(ServerTest):
    def test_live_run_evaluates_a_queued_point_within_its_budget(self):
        CliTest.write_config(self, budget=3)
        self.block_simulator()
        run = self.start_cli("run")
        self.wait_for_log("started", 1)
        self.start_server()
        [queued] = self.call_route("queue", x={"x": 0.125})
        self.unblock_simulator()
        self.assertEqual(run.wait(), 0)
        self.assertEqual(self.read_log("finished")[1], queued["trial"])
        self.assertEqual(self.export_column("y")[1], "0.125")
        self.assertEqual(self.export_column("status"), ["done"] * 3)
        self.assertIn("budget", self.get_error("queue", x={"x": 0.5})["error"])

    def test_queued_point_waits_for_the_next_run(self):
        CliTest.write_config(self, budget=1)
        self.start_server()
        self.call_route("queue", x={"x": 0.25})
        self.assertEqual(self.read_log("started"), [])
        self.run_cli("run")
        self.assertEqual(self.export_column("y"), ["0.25"])

    def test_concurrent_clients_lose_nothing_during_a_run(self):
        CliTest.write_config(self, budget=1000)
        self.start_server()
        run = self.start_cli("run")

        def tell_result(index):
            self.call_route("changes")
            self.call_route("tell", encode_csv([{"x": index / 100, "y": index}]))

        with ThreadPoolExecutor(8) as executor:
            list(executor.map(tell_result, range(2, 18)))
        run.terminate()
        run.wait()
        self.assertLessEqual({str(index) for index in range(2, 18)}, set(self.export_column("y")))


class SheetTest(ServerTest):
    def setUp(self):
        super().setUp()
        self.start_server()

    def list_versions(self):
        return {trial["trial"]: trial["version"] for trial in self.list_trials()}

    def test_workbook_and_export_are_read_by_the_cli(self):
        self.assertIn("no open trials", self.get_error("batch.xlsx", pending=True)["error"])
        self.call_route("ask", count=3)
        workbook = self.directory / "plate.xlsx"
        workbook.write_bytes(self.call_route("batch.xlsx", pending=True))
        self.assertEqual(self.tell(workbook), {"blank": 3})
        self.assertEqual(self.call_route("tell", workbook.read_bytes())["told"]["blank"], 3)
        self.assertEqual(self.call_route("trials.csv").decode("utf-8-sig").splitlines(),
                         self.run_cli("export").stdout.splitlines())

    def test_saved_result_survives_sigkill(self):
        self.call_route("tell", encode_csv(fill_results(self.ask(1), 4.5)))
        self.server.process.kill()
        self.server.process.wait()
        self.server.process.returncode = 0
        self.assertEqual(self.export_column("yield"), ["4.5"])

    def test_invalid_cells_are_located_and_nothing_is_stored(self):
        sheet = b"Plate 1\n\ntemp;metal;yield\n20;Ni;1\nhot;Ni;2\n40;Pd;n/a?\nhot;Ni;4\n"
        response = self.get_error("tell", sheet, name="plate.csv")
        self.assertIn("plate.csv:5: cell A5", response["error"])
        self.assertEqual([(error["column"], error["row_ranges"])
                          for error in response["details"]["errors"]],
                         [(0, [[5, 5], [7, 7]]), (2, [[6, 6]])])
        self.assertEqual(response["details"]["rows"][3], {"number": 5, "cells": ["hot", "Ni", "2"]})
        self.assertFalse(self.database.exists())

    def test_only_one_of_concurrent_corrections_is_stored(self):
        rows = self.ask(1)
        self.tell(fill_results(rows, 1))
        parameters = json.dumps({"correct": True, "versions": self.list_versions()}).encode()

        def send_correction(value):
            body = parameters + b"\n" + encode_csv(fill_results(rows, value))
            return self.server.send_request("POST", f"/{self.server.token}/api/tell", body)

        with ThreadPoolExecutor(4) as executor:
            responses = list(executor.map(send_correction, range(2, 6)))
        statuses = [status for status, _, _ in responses]
        self.assertEqual(sorted(statuses), [200, 400, 400, 400])
        self.assertTrue(json.loads(responses[statuses.index(400)][2])["details"]["conflict"])
        self.assertEqual(self.export_column("yield"), [str(2 + statuses.index(200))])

    def test_correction_needs_the_versions_of_a_current_preview(self):
        rows = self.ask(1)
        self.tell(fill_results(rows, 1))
        sheet = encode_csv(fill_results(rows, 2))
        self.assertIn("conflict", self.get_error("tell", sheet, correct=True)["error"])
        preview = self.call_route("tell", sheet, correct=True, dry_run=True)
        self.assertEqual(preview["rows"][1]["changes"], "yield 1 -> 2")
        self.tell(fill_results(rows, 3), "--correct")
        self.get_error("tell", sheet, correct=True, versions=preview["versions"])
        self.call_route("tell", sheet, correct=True, versions=self.list_versions())
        self.assertEqual(self.export_column("yield"), ["2"])

    def test_repeat_opens_the_best_distinct_points(self):
        self.assertIn("no feasible result", self.get_error("repeat", count=3)["error"])
        self.tell([{"temp": temp, "metal": "Ni", "yield": value} for temp, value in [
            (20, 5), (30, 9), (30, 8.8), (40, 1), (50, 7), (500, 10)]])
        self.assertEqual([trial["x"]["temp"] for trial in self.call_route("repeat", count=3)],
                         [30, 50, 20])


class ProfilerTest(ServerTest):
    START = {"a": 40, "b": 45, "c": 15, "temp": 60, "metal": "Ni"}

    def setUp(self):
        super().setUp()
        self.create_mixture_study()
        self.start_server()

    def move_variable(self, name, value, **start):
        return self.call_route("profile", x=self.START | start, variable=name, value=value)

    def test_predictions_match_the_cli_and_the_true_values(self):
        profile = self.call_route("profile", x=self.START)
        [expected] = self.run_cli_json("predict", "-", input=format_csv([self.START]))["points"]
        for prediction, (name, value) in zip(profile["predictions"],
                                             compute_outputs(self.START).items()):
            self.assertAlmostEqual(prediction["mean"], expected["mean"][name])
            self.assertAlmostEqual(prediction["observation_interval"][1], expected["upper"][name])
            self.assertAlmostEqual(prediction["mean"], value, delta=0.03 * value)
        self.assertGreater(profile["feasibility_probability"], 0.95)
        self.assertLess(self.move_variable("temp", 85)["feasibility_probability"], 0.05)

    def test_moves_rescale_a_mixture_and_stop_at_constraints(self):
        self.assertEqual(self.move_variable("a", 60)["x"], self.START | {"a": 60, "b": 30, "c": 10})
        stopped = self.move_variable("temp", 120)
        self.assertAlmostEqual(stopped["x"]["temp"], 110, places=3)
        self.assertIn("temp + a <= 150", stopped["notice"])
        changed = self.move_variable("metal", "Co", temp=105)["x"]
        self.assertTrue(changed["metal"] != "Co" or changed["temp"] < 100)
        self.assertIn("Fe", self.get_error("profile", variable="metal", value="Fe")["error"])
        self.assertIn("150", self.get_error("queue", x=self.START | {"temp": 120})["error"])

    def test_random_moves_keep_the_point_valid(self):
        rng = random.Random(1)
        x = self.START
        for _ in range(40):
            name = rng.choice(list(x))
            value = rng.choice(["Co", "Ni", MARKUP]) if name == "metal" else rng.uniform(-20, 140)
            x = self.move_variable(name, value, **x)["x"]
            self.assertEqual(x["a"] + x["b"] + x["c"], 100)
            self.assertLessEqual(x["temp"] + x["a"], 150 + 1e-6)
            self.assertTrue(x["metal"] != "Co" or x["temp"] < 100, x)


class RestrictedProfilerTest(ServerTest):
    def start_study(self, count, **keys):
        self.write_config(**keys)
        self.tell(fill_results(self.ask(count), *range(count)))
        self.start_server()

    def test_moves_end_on_a_candidate(self):
        self.write_file("list.csv", "temp,metal\n20,Co\n40,Co\n60,Ni\n80,Ni\n130,Pd\n")
        self.start_study(3, candidates="list.csv")
        start = {"temp": 20, "metal": "Co"}
        for name, value, expected in ("metal", "Pd", (130, "Pd")), ("temp", 37, (40, "Co")):
            x = self.call_route("profile", x=start, variable=name, value=value)["x"]
            self.assertEqual((x["temp"], x["metal"]), expected)
        self.assertIn("candidate", self.get_error("queue", x=start | {"temp": 21})["error"])

    def test_permutation_and_task_are_fixed(self):
        self.start_study(5, variables=[
            TEMP, METAL | {"role": "task", "target_value": "Pd"},
            {"name": "order", "type": "permutation", "values": ["wash", "etch", "coat"]}])
        variables = self.call_route("changes")["schema"]["variables"]
        self.assertEqual([item["is_adjustable"] for item in variables], [True, False, False])
        profile = self.call_route("profile", variable="temp", value=50)
        self.assertEqual([svg is None for svg in profile["plots"][0]], [False, True, True])
        self.assertIn("cannot be moved",
                      self.get_error("profile", variable="metal", value="Co")["error"])
        self.assertEqual(self.call_route("queue", x=profile["x"])[0]["x"], profile["x"])

    def test_formula_and_curve_are_predicted(self):
        self.write_config(outputs=[{"name": "r", "goal": {"least_squares": [1, 2]}},
                                   {"name": "price", "formula": "2 * temp + r", "max": 150}])
        self.tell([{"temp": temp, "metal": "Ni", "r": f"{temp / 50} 2"}
                   for temp in range(20, 140, 15)])
        self.start_server()
        changes = self.call_route("changes")
        self.assertEqual([item["is_measured"] for item in changes["schema"]["outputs"]],
                         [True, False])
        profile = self.call_route("profile", variable="temp", value=100)
        self.assertAlmostEqual(profile["predictions"][0]["mean"], 1, delta=0.1)
        self.assertAlmostEqual(profile["predictions"][1]["mean"], 201, delta=0.1)
        self.assertLess(profile["feasibility_probability"], 0.01)


if __name__ == "__main__":
    unittest.main()
