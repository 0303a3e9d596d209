"""The store: resuming, changed configs, crashes, full disks and other formats."""

import contextlib
import os
import random
import resource
import signal
import sqlite3
import subprocess
import sys
import time
import unittest

from support.cli import CliTest, drop_permission_override
from support.configs import LOSS, REAL, make_categorical

# With so small a cache, changes reach the file before the commit.
INTERRUPTED_WRITE = """import os, sqlite3, sys
database = sqlite3.connect(sys.argv[1])
database.executescript(
    "PRAGMA cache_size = 1; BEGIN; UPDATE trials SET outputs = zeroblob(99999)")
os._exit(0)"""


class ResumeTest(CliTest):
    def test_resume_proposes_same_points(self):
        # The worker interrupts its runner while it measures the tenth point.
        self.write_script("stop.py", """import json, os, sys
for count, line in enumerate(sys.stdin, 1):
    p = json.loads(line)
    if count == 10 and os.path.exists("interrupt"):
        os.remove("interrupt")
        os.kill(int(open("pid").read()), 2)
    print((p["x"] - 0.3) ** 2 + "ABC".index(p["c"]), flush=True)
""")
        small = {"population": 6}
        for strategy, batch in [("random", 1), ({"name": "ga", **small}, 1), ("bayes", 4),
                                ({"name": "individual", **small}, 1), (None, 1),
                                ({"name": "generation", **small}, 1)]:
            with self.subTest(strategy=strategy):
                self.write_config(variables=[REAL, make_categorical("A", "B", "C")],
                                  strategy=strategy, budget=30,
                                  batch=batch, objective={"worker": "python3 -S stop.py"})
                self.run_cli("run", "--fresh")
                uninterrupted = self.export_points()
                self.block_simulator("interrupt")
                self.run_cli("run", "--fresh", status=130,
                             preexec_fn=lambda: self.write_file("pid", str(os.getpid())))
                self.assertEqual(self.run_cli_json("status")["evaluations"], 10)
                self.run_cli("run")
                self.assertEqual(self.export_points(), uninterrupted)

    def test_seed_is_drawn_once_and_printed(self):
        self.write_config(seed=None, budget=3)
        seed = self.run_cli_json("run")["seed"]
        self.assertIn(f"Seed {seed}.", self.run_cli("run", "--budget", 6).stdout)
        self.run_cli("run", "--budget", 6, "--seed", seed, "--out", "again")
        self.assertEqual(self.export_points(), self.export_points("--out", "again"))

    def test_resume_accepts_changed_labels_and_bounds(self):
        objective = self.write_worker("p['x'] + 'BAC'.index(p['c'])")
        self.write_config(variables=[REAL, make_categorical("A", "B")], objective=objective,
                          budget=12)
        best = self.run_cli_json("run")["best"]
        old = self.export_rows()
        self.write_config(variables=[make_categorical("C", "A", "B"), REAL], objective=objective,
                          budget=12)
        self.assertEqual(self.run_cli_json("run")["best"], best)

        self.write_config(variables=[{**REAL, "min": 0.9}, make_categorical("C", "A")],
                          objective=objective,
                          budget=24)
        result = self.run_cli_json("run")
        rows = self.export_rows()
        self.assertEqual(rows[:12], old)
        self.assertEqual((len(rows), result["unused"]), (24, sum(r["c"] == "B" for r in old)))
        for point in rows[12:] + [result["best"]["x"]]:
            self.assertTrue(point["c"] in "AC" and float(point["x"]) >= 0.9, point)

    def test_export_keeps_removed_column(self):
        self.write_config(variables=[REAL, make_categorical("A", "B")],
                          outputs=[LOSS, {"name": "z"}],
                          objective=self.write_worker("p['x'], 7"))
        self.run_cli("run")
        old = self.export_rows()
        self.write_config(objective=self.write_worker("p['x']"))
        self.assertEqual(self.export_rows(), old)

    def test_resume_rejects_changed_objective_or_goal(self):
        self.write_config(budget=3)
        self.run_cli("run")
        old = self.export_rows()
        for change in ["outputs.y.goal=maximize", "objective.command=./sim.sh {trial} 5"]:
            message = self.run_cli("run", "--set", change, "--budget", 4, status=2).stderr
            self.assertRegex(message, r"(?s)has changed.*--fresh.*--keep")
            self.assertEqual(self.export_rows(), old)
        self.run_cli("run", "--set", change, "--budget", 4, "--keep")
        self.assertEqual(self.run_cli_json("run", "--set", change, "--budget", 5)["evaluations"], 5)

        kept = self.export_rows()
        self.assertEqual(self.run_cli_json("run", "--fresh")["evaluations"], 3)
        self.run_cli("run", "--fresh")
        self.assertEqual(self.export_rows("--out", "s.study.1"), kept)

    def test_fresh_rejects_directory_with_config(self):
        self.write_config(budget=1)
        self.run_cli("run", "--out", self.directory)
        self.assertIn("contains the config",
                      self.run_cli("run", "--out", self.directory, "--fresh", status=2).stderr)

    def test_resume_loads_ten_thousand_trials(self):
        self.write_config(objective={"builtin": "wavy"}, variables=None, outputs=None, budget=10000)
        self.run_cli("run")
        self.write_config(objective={"builtin": "wavy"}, variables=None, outputs=None,
                          strategy=None)
        result = self.run_cli_json("run", "--budget", 10001)
        self.assertEqual((result["evaluations"], len(self.export_rows())), (10001, 10001))


class CrashRecoveryTest(CliTest):
    def assert_consistent(self, budget):
        """After resuming, each trial was evaluated to its end once, and has that result."""
        self.assertEqual(self.run_cli_json("run", "--budget", budget)["evaluations"], budget)
        rows = self.export_rows()
        self.assertCountEqual(self.read_log("finished"), [row["trial"] for row in rows])
        self.assertEqual([row["y"] for row in rows], [row["x"] for row in rows])

    def test_resume_reattaches_running_command(self):
        self.write_config(jobs=2, target=-1)
        self.block_simulator("hold-0001")
        self.block_simulator("hold-0002")
        process = self.start_cli("run")
        self.wait_for_log("started", 2)
        process.kill()
        process.wait()
        self.assertFalse(self.run_cli_json("status")["live"])
        self.unblock_simulator("hold-0001")
        process = self.start_cli("run")
        self.wait_for_log("finished", 9)
        self.unblock_simulator("hold-0002")
        self.assertEqual(process.wait(), 0)
        self.assert_consistent(10)
        self.assertEqual(len(self.read_log("started")), 10)

    def test_store_survives_random_kills(self):
        delays = random.Random(1)
        self.write_config(budget=100000)
        for jobs in [1, 8] * 4:
            process = self.start_cli("run", "--jobs", jobs)
            self.wait_for_log("started", len(self.read_log("started")) + 1)
            time.sleep(delays.uniform(0, 0.03))
            process.kill()
            process.wait()
        self.assert_consistent(len(self.export_rows()))

    def run_until_disk_is_full(self):
        def limit_file_size():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

        self.run_cli("run")
        size = self.database.stat().st_size
        return self.run_cli("run", "--budget", 1000, status=1, preexec_fn=limit_file_size).stderr

    def test_store_survives_full_disk(self):
        self.write_config(budget=1, jobs=3)
        self.assertIn("study.db", self.run_until_disk_is_full())
        self.assert_consistent(len(self.export_rows()) + 2)

    def test_error_quotes_unstored_worker_result(self):
        self.write_config(budget=1, objective=self.write_worker("1234.5"))
        self.assertRegex(self.run_until_disk_is_full(), r"gave .*1234\.5.*could not be stored")

    def test_store_survives_read_only_directory(self):
        self.write_config()
        self.block_simulator("hold-0003")
        process = self.start_cli("run", preexec_fn=drop_permission_override)
        self.wait_for_log("started", 3)
        modes = {path: path.stat().st_mode
                 for path in [self.database.parent, *self.database.parent.glob("*")]}
        for path, mode in modes.items():
            path.chmod(mode & 0o555)
        self.unblock_simulator("hold-0003")
        self.assertIn("s.study", process.stderr.read().partition("gasurr: ")[2])
        self.assertEqual(process.wait(), 1)
        status = self.run_cli_json("status", preexec_fn=drop_permission_override)
        self.assertGreaterEqual(status["evaluations"], 2)
        for path, mode in modes.items():
            path.chmod(mode)
        self.assert_consistent(10)

    def test_store_rolls_back_interrupted_write(self):
        self.write_config()
        self.run_cli("run")
        rows = self.export_rows()
        subprocess.run([sys.executable, "-c", INTERRUPTED_WRITE, self.database], check=True)
        self.database.chmod(0o444)
        self.assertIn("interrupted", self.run_cli(
            "status", status=1, preexec_fn=drop_permission_override).stderr)
        self.database.chmod(0o644)
        self.assertEqual(self.export_rows(), rows)

    def test_commit_waits_for_reader(self):
        self.write_config(budget=1)
        self.run_cli("run")
        with contextlib.closing(sqlite3.connect(self.database)) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT * FROM trials").fetchall()
            process = self.start_cli("run", "--budget", 3)
            self.wait_until(self.database.with_name("study.db-journal").exists)
            time.sleep(0.2)
            self.assertIsNone(process.poll())
        self.assertEqual(process.wait(), 0)
        self.assert_consistent(3)


class FormatTest(CliTest):
    def execute_sql(self, statement):
        with contextlib.closing(sqlite3.connect(self.database)) as database, database:
            return database.execute(statement).fetchall()

    def assert_rejected_unmodified(self, message):
        before = self.database.read_bytes()
        for command in ["run", "status", "export"]:
            self.assertIn(message, self.run_cli(command, status=2).stderr)
        self.assertEqual(self.database.read_bytes(), before)

    def test_store_rejects_invalid_files(self):
        for statement, message in [("PRAGMA user_version = 99", "newer gasurr"),
                                   ("PRAGMA application_id = 5", "another program"),
                                   ("DELETE FROM trials WHERE number = 1", "damaged"),
                                   ("UPDATE trials SET x = '{'", "damaged")]:
            with self.subTest(statement=statement):
                self.write_config(budget=2)
                self.run_cli("run", "--fresh")
                self.execute_sql(statement)
                self.assert_rejected_unmodified(message)
        self.database.write_text("not a database " * 99)
        self.assert_rejected_unmodified("damaged")

    def test_store_rejects_truncated_file(self):
        self.write_config()
        self.run_cli("run")
        contents = self.database.read_bytes()
        for size in [0, 1, 50, 4096, len(contents) - 4096]:
            self.database.write_bytes(contents[:size])
            self.assert_rejected_unmodified("damaged")
        self.database.write_bytes(b"")
        self.assertEqual(self.run_cli_json("run", "--fresh")["evaluations"], 10)

    def test_store_handles_special_and_long_paths(self):
        self.write_config(budget=1)
        for directory in ["file:a?mode=memory#%41", ":memory:"]:
            self.run_cli("run", "--out", directory)
            self.assertTrue((self.directory / directory / "study.db").stat().st_size)
        self.assertIn("500 bytes", self.run_cli(
            "run", "--out", "/".join(["d" * 200] * 3), status=2).stderr)

    def test_store_round_trips_extreme_numbers(self):
        values = [5e-324, -1.7976931348623157e308, 0.1 + 0.2, -0.0, 2.0 ** 63]
        self.write_config(variables=[{"name": "n", "type": "integer", "min": 0, "max": 4}],
                          objective=self.write_worker(f"{values}[p['n']]"), seed=2 ** 64 - 1)
        self.run_cli("run")
        self.assertEqual({int(row["n"]): float(row["y"]) for row in self.export_rows()},
                         dict(enumerate(values)))
        self.write_config(seed=None)
        self.assertEqual(self.run_cli_json("status")["seed"], 2 ** 64 - 1)

    def test_store_uses_rollback_journal_and_logs_corrections(self):
        self.write_config(budget=1)
        self.run_cli("run")
        self.assertEqual(self.execute_sql("PRAGMA journal_mode"), [("delete",)])
        superseded = self.execute_sql("SELECT outputs FROM trials")
        self.execute_sql("""UPDATE trials SET outputs = '{"y": -3}'""")
        self.assertEqual(self.execute_sql("SELECT outputs FROM corrections"), superseded)
        self.assertEqual(self.run_cli_json("status")["best"]["outputs"], {"y": -3})


if __name__ == "__main__":
    unittest.main()
