"""`gasurr run`: its command line, termination criteria, parallel jobs and results."""

import json
import os
import pty
import signal
import subprocess
import unittest

from support.cli import CliTest
from support.configs import LOSS, REAL
from support.paths import PROGRAM


class CommandLineTest(CliTest):
    def test_cli_prints_help_and_version(self):
        def get_output(*arguments):
            return subprocess.check_output([PROGRAM, *arguments], text=True)

        self.assertRegex(get_output("--version"), r"^gasurr \d+\.\d+\.\d+\n$")
        self.assertIn("compare", get_output("--help"))
        self.assertIn("--sheet", get_output("export", "--help"))
        self.assertNotIn("--sheet", get_output("run", "--help"))

    def test_usage_error_evaluates_nothing(self):
        self.write_config()
        for command, arguments, message in [
            ("rnu", [], 'did you mean "run"'),
            ("run", ["extra"], "too many arguments"),
            ("run", ["--sheet", "a.csv"], "--sheet is not an option"),
            ("run", ["--bugdet", "3"], "bugdet"),
            ("run", ["--budget", "many"], "many"),
            ("run", ["--set", "objective.command=./missing"], "missing"),
            ("compare", [], "no compare section"),
        ]:
            with self.subTest(command=command, arguments=arguments):
                self.assertIn(message, self.run_cli(command, *arguments, status=2).stderr)
                self.assertFalse(self.database.parent.exists())

    def test_default_command_is_run(self):
        self.write_config(budget=2)
        self.assertEqual(self.run_cli_json("")["evaluations"], 2)

    def test_read_commands_create_no_directory(self):
        self.write_config()
        status = self.run_cli_json("status")
        self.assertEqual((status["evaluations"], status["best"]), (0, None))
        self.assertEqual(self.run_cli("export").stdout.split(), ["trial,x,y,status,note"])
        self.assertFalse(self.database.parent.exists())

    def test_export_writes_bom_and_never_overwrites(self):
        self.write_config(budget=2)
        self.run_cli("run")
        self.run_cli("export", "--sheet", "a.csv")
        self.assertEqual((self.directory / "a.csv").read_text(encoding="utf-8"),
                         "\ufeff" + self.run_cli("export").stdout)
        (self.directory / "a.csv").write_text("mine")
        self.run_cli("export", "--sheet", "a.csv", status=2)
        self.assertEqual((self.directory / "a.csv").read_text(), "mine")

    def run_on_terminal(self, *arguments, **environment):
        """Holds the first trial until the bar shows, and returns the output."""
        self.block_simulator()
        master_fd, slave_fd = pty.openpty()
        with subprocess.Popen([PROGRAM, "s.yaml", "--fresh", *arguments], cwd=self.directory,
                              stdout=slave_fd, stderr=slave_fd,
                              env={**os.environ, "TERM": "xterm", **environment}):
            os.close(slave_fd)
            terminal_output = b""
            while b"] 0/2" not in terminal_output:
                terminal_output += os.read(master_fd, 4096)
            self.unblock_simulator()
            while b"(trial" not in terminal_output:
                terminal_output += os.read(master_fd, 4096)
        os.close(master_fd)
        return terminal_output

    def test_progress_bar_appears_only_on_terminal(self):
        self.write_config(budget=2)
        self.assertIn(b"\033[1m", self.run_on_terminal(NO_COLOR=""))
        self.assertNotIn(b"\033[1m", self.run_on_terminal(NO_COLOR="1"))
        piped = self.run_cli("run", "--fresh")
        self.assertNotIn("\033", piped.stdout + piped.stderr)
        self.assertEqual(self.run_cli("run", "--fresh", "--quiet").stderr, "")


class TerminationTest(CliTest):
    def test_budget_counts_failures_and_is_not_exceeded(self):
        self.write_script("half.sh", '#!/bin/sh\necho >>"${0%/*}/calls" .\n'
                          'case $1 in 0.[0-4]*) exit 1;; *) echo "$1";; esac\n')
        self.write_config(objective={"command": "./half.sh {x}"}, budget=13, jobs=4, batch=5)
        result = self.run_cli_json("run")
        self.assertEqual((result["evaluations"], result["pending"], result["stopped"]),
                         (13, 0, "budget"))
        self.assertEqual(len(self.read_log("calls")), 13)
        failed = [row for row in self.export_rows() if row["status"] == "failed"]
        self.assertEqual(result["failed"], len(failed))
        self.assertTrue(failed and all(row["note"] and not row["y"] for row in failed))

    def test_run_stops_at_target(self):
        self.write_config(target=0.1, budget=200)
        self.assertEqual(self.run_cli_json("run")["stopped"], "target")
        values = [float(row["y"]) for row in self.export_rows()]
        self.assertEqual([value <= 0.1 for value in values], [False] * (len(values) - 1) + [True])
        self.assertEqual(self.run_cli_json("run")["evaluations"], len(values))

    def test_run_stops_without_improvement(self):
        self.write_config(patience=6, budget=200, objective=self.write_worker("p['x']"))
        self.assertEqual(self.run_cli_json("run")["stopped"], "patience")
        values = [float(row["y"]) for row in self.export_rows()]
        self.assertEqual(values.index(min(values)), len(values) - 7)
        self.assertIn("no improvement in the last 6 evaluations", self.run_cli("run").stdout)

    def test_run_stops_at_max_time(self):
        self.write_config(max_time=0.2, budget=None)
        self.assertEqual(self.run_cli_json("run")["stopped"], "max_time")

    def test_run_stops_when_space_is_exhausted(self):
        self.write_config(variables=[{"name": "x", "type": "integer", "min": 1, "max": 4}],
                          budget=20,
                          jobs=3)
        self.assertIn("the space is exhausted", self.run_cli("run").stdout)
        self.assertEqual(sorted(row["x"] for row in self.export_rows()), ["1", "2", "3", "4"])
        status = self.run_cli_json("status")
        self.assertEqual((status["stopped"], status["best"]["x"]), ("exhausted", {"x": 1}))

    def test_run_stops_after_initial_failures_and_resumes_when_fixed(self):
        self.write_script("broken.sh", "#!/bin/sh\necho no licence >&2\nexit 3\n")
        self.write_config(objective={"command": "./broken.sh {x}"}, budget=12)
        process = self.run_cli("run", "--json", status=1)
        for part in ["broken.sh 0.", "s.study/trials/", "no licence"]:
            self.assertIn(part, process.stderr)
        self.assertEqual(json.loads(process.stdout)["failed"], 8)
        self.write_config(budget=12)
        result = self.run_cli_json("run")
        self.assertEqual((result["evaluations"], result["failed"], result["abandoned"]), (12, 0, 8))

    def interrupt_once(self):
        self.write_config(jobs=2)
        self.block_simulator()
        process = self.start_cli("run", start_new_session=True)
        self.wait_for_log("started", 2)
        os.killpg(process.pid, signal.SIGINT)  # as a terminal does
        self.wait_until(lambda: "Ctrl-C again" in process.stderr.readline())
        return process

    def test_first_interrupt_waits_for_running_trials(self):
        process = self.interrupt_once()
        self.unblock_simulator()
        result = json.loads(process.stdout.read())
        self.assertEqual((process.wait(), result["evaluations"], result["failed"]), (130, 2, 0))
        self.assertEqual((result["stopped"], len(self.read_log("started"))), ("interrupted", 2))

    def test_second_interrupt_cancels_without_using_budget(self):
        process = self.interrupt_once()
        os.killpg(process.pid, signal.SIGINT)
        result = json.loads(process.stdout.read())
        self.assertEqual((process.wait(), result["evaluations"], result["lost"]), (130, 0, 2))
        self.unblock_simulator()
        self.assertEqual(self.run_cli_json("run")["evaluations"], 10)
        self.assertCountEqual(self.read_log("finished"), self.export_column("trial"))


class ParallelJobsTest(CliTest):
    def test_slow_trial_blocks_no_other(self):
        self.write_config(jobs=2, batch=2)
        self.block_simulator("hold-0001")
        process = self.start_cli("run")
        self.wait_until(lambda: self.run_cli_json("status")["evaluations"] == 9)
        self.unblock_simulator("hold-0001")
        self.assertEqual(json.loads(process.stdout.read())["evaluations"], 10)

    def test_jobs_get_distinct_points_and_lock_excludes_second_run(self):
        self.write_config(variables=[{"name": "x", "type": "integer", "min": 1, "max": 12}], jobs=8,
                          strategy=None)
        self.block_simulator()
        process = self.start_cli("run")
        self.wait_for_log("started", 8)
        status = self.run_cli_json("status")
        self.assertEqual((status["pending"], status["live"], status["stopped"]), (8, True, None))
        self.assertEqual(len({row["x"] for row in self.export_rows()}), 8)
        for arguments in [[], ["--fresh"]]:
            self.assertIn("already running", self.run_cli("run", *arguments, status=1).stderr)
        self.unblock_simulator()
        self.assertEqual(process.wait(), 0)
        self.assertEqual(len(self.read_log("started")), 10)

    def test_run_replicates_each_point(self):
        self.write_config(replicates=3, budget=9, jobs=2)
        self.run_cli("run")
        points = [row["x"] for row in self.export_rows()]
        self.assertEqual([points.count(x) for x in points], [3] * 9)


class ResultTest(CliTest):
    def test_recorded_output_accepts_text(self):
        self.write_config(outputs=[LOSS, {"name": "colour"}], budget=1,
                          objective=self.write_worker("json.dumps({'y': 1, 'colour': '=red'})"))
        self.assertEqual(self.run_cli_json("run")["best"]["outputs"], {"y": 1, "colour": "=red"})
        self.assertRegex(self.run_cli("status").stdout, "colour +=red")
        self.assertEqual(self.export_rows()[0]["colour"], "'=red")
        self.write_config(outputs=[LOSS, {"name": "colour", "pattern": "is (.*)"}], budget=1,
                          objective={"command": ["printf", "it is deep blue\\n1"]})
        self.run_cli("run", "--fresh")
        self.assertEqual(self.run_cli_json("export")["trials"][0]["outputs"],
                         {"y": 1, "colour": "deep blue"})

    def test_recorded_code_keeps_digits(self):
        codes = {"lot": "007", "serial": "12345678901234567891"}
        self.write_config(outputs=[LOSS, *({"name": name} for name in codes)], budget=1,
                          objective=self.write_worker(f"json.dumps({ {'y': '01', **codes} })"))
        self.assertEqual(self.run_cli_json("run")["best"]["outputs"], {"y": 1, **codes})
        for sheet in ["all.csv", "all.xlsx"]:
            self.run_cli("export", "--sheet", sheet)
            self.assertEqual(self.run_cli_json("tell", sheet)["best"]["outputs"], {"y": 1, **codes})
        self.write_config(outputs=[LOSS, {"name": "lot", "pattern": "is (.*)"}], budget=1,
                          objective={"command": ["printf", "it is 007\\n1"]})
        self.assertEqual(self.run_cli_json("run", "--fresh")["best"]["outputs"],
                         {"y": 1, "lot": "007"})

    def test_best_is_best_feasible_observation(self):
        self.write_config(outputs=[LOSS, {"name": "z", "min": 1}], budget=20,
                          objective=self.write_worker("p['x'], 2 * p['x']"))
        result = self.run_cli_json("run")
        row = min((r for r in self.export_rows() if float(r["z"]) >= 1),
                  key=lambda r: float(r["y"]))
        x = float(row["x"])
        self.assertEqual(result["best"],
                         {"trial": row["trial"], "x": {"x": x}, "outputs": {"y": x, "z": 2 * x}})
        self.assertRegex(row["trial"], r"^[a-z]{4}-\d{4}$")

    def test_status_reports_least_infeasible_trial(self):
        self.write_config(outputs=[LOSS, {"name": "z", "min": 5}],
                          objective=self.write_worker("1, p['x']"))
        text = self.run_cli("run").stdout
        self.assertIn("No feasible trial", text)
        self.assertIn("must be at least 5", text)
        status = self.run_cli_json("status")
        self.assertEqual((status["best"], status["recommended"]), (None, None))
        self.assertEqual(status["nearest_miss"]["x"]["x"],
                         max(float(row["x"]) for row in self.export_rows()))

    def test_run_reports_constant_objective(self):
        self.write_config(objective=self.write_worker("2"))
        self.assertIn("flat", self.run_cli("run").stdout)

    def test_noisy_recommendation_has_interval(self):
        self.write_config(objective=self.write_worker("p['x'] + random.gauss(0, 0.3)"), noise=0.3,
                          budget=40)
        self.assertIn("95% interval", self.run_cli("run").stdout)
        status = self.run_cli_json("status")
        self.assertGreater(status["recommended"]["sd"]["y"], 0)
        self.assertGreater(status["recommended"]["mean"]["y"], status["best"]["outputs"]["y"])

    def test_labels_and_steps_round_trip(self):
        labels = ["0.8", "1", "sqrt", "007", "1.0", "no", "NO", "$(date)", 'a"b,c', "°C\\", "=1+1"]
        self.write_config(variables=[{"name": "a b", "type": "categorical", "values": labels},
                                     {**REAL, "min": 0.3, "max": 0.3}],
                          objective=self.write_worker("int(p['a b'] != 'a\"b,c')"), budget=5)
        self.run_cli("run")
        text = self.run_cli("run", "--budget", 20, "--json").stdout
        self.assertIn('"x": {"a b": "a\\"b,c", "x": 0.3}', text)
        self.assertCountEqual([row["a b"] for row in self.export_rows()], labels[:-1] + ["'=1+1"])


if __name__ == "__main__":
    unittest.main()
