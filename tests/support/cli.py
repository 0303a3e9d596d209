"""Runs the built program on the config s.yaml in a temporary directory."""

import csv
import ctypes
import functools
import io
import json
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from support.configs import SMALL_STRATEGIES, make_config
from support.paths import PROGRAM

# Logs the trial, blocks while a file "hold" or "hold-NUMBER" exists, and prints x.
SIMULATOR = """#!/bin/sh
cd "${0%/*}"
echo "$1" >>started
while [ -e hold ] || [ -e "hold-${1#*-}" ]; do sleep 0.02; done
echo "$1" >>finished
echo "$2"
"""
WAIT_TIMEOUT_SECONDS = 120  # only guards against a hang


def parse_csv(text):
    return list(csv.DictReader(io.StringIO(text)))


def format_csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def drop_permission_override():
    """A preexec_fn that makes file permissions apply to root too."""
    ctypes.CDLL(None).prctl(24, 1)  # PR_CAPBSET_DROP, CAP_DAC_OVERRIDE


def for_each_strategy(test):
    """Runs test(self, strategy) in a new directory for each of SMALL_STRATEGIES."""
    @functools.wraps(test)
    def run_subtests(self):
        for strategy in SMALL_STRATEGIES:
            with self.subTest(strategy=strategy):
                self.setUp()
                test(self, strategy)
    return run_subtests


class CliTest(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.database = self.directory / "s.study" / "study.db"

    def write_file(self, name, text):
        (self.directory / name).write_text(text)

    def write_script(self, name, text):
        self.write_file(name, text)
        (self.directory / name).chmod(0o755)

    def write_config(self, **keys):
        """Writes make_config(**keys) to s.yaml. The default objective is SIMULATOR."""
        if keys.setdefault("objective", {"command": "./sim.sh {trial} {x}"}):
            self.write_script("sim.sh", SIMULATOR)
        self.write_file("s.yaml", json.dumps(make_config(**keys)))

    def write_worker(self, expression):
        """Returns a worker objective that prints a Python expression of the point `p`."""
        self.write_script("worker.py", f"""import json, random, sys
random.seed(1)
for line in sys.stdin:
    p = json.loads(line)
    print({expression}, flush=True)
""")
        return {"worker": "python3 -S worker.py"}

    def run_program(self, *arguments, status=0, **options):
        """Runs `gasurr ARGUMENTS` and asserts its exit status. `options` go to subprocess.run."""
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        result = subprocess.run([PROGRAM, *map(str, arguments)], cwd=self.directory,
                                capture_output=True, text=True, **options)
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def run_cli(self, command, *arguments, **options):
        """Runs `gasurr COMMAND s.yaml ARGUMENTS`."""
        return self.run_program(*command.split(), "s.yaml", *arguments, **options)

    def run_cli_json(self, command, *arguments, **options):
        return json.loads(self.run_cli(command, "--json", *arguments, **options).stdout)

    def start_cli(self, command, *arguments, **options):
        """Starts the command with --json in the background. It is killed after the test."""
        process = subprocess.Popen(
            [PROGRAM, command, "s.yaml", "--json", *map(str, arguments)], cwd=self.directory,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def export_rows(self, *arguments):
        return parse_csv(self.run_cli("export", *arguments).stdout)

    def export_column(self, name):
        return [row[name] for row in self.export_rows()]

    def export_points(self, *arguments):
        """Returns the exported trials without ids and durations, which differ between studies."""
        return [[value for name, value in row.items() if name not in ("trial", "duration")]
                for row in self.export_rows(*arguments)]

    def block_simulator(self, name="hold"):
        (self.directory / name).touch()

    def unblock_simulator(self, name="hold"):
        (self.directory / name).unlink()

    def read_log(self, name):
        path = self.directory / name
        return path.read_text().split() if path.exists() else []

    def wait_until(self, condition):
        deadline = time.monotonic() + WAIT_TIMEOUT_SECONDS
        while not condition():
            self.assertLess(time.monotonic(), deadline, f"timeout after {WAIT_TIMEOUT_SECONDS} s")
            time.sleep(0.01)

    def wait_for_log(self, name, entry_count):
        self.wait_until(lambda: len(self.read_log(name)) >= entry_count)
