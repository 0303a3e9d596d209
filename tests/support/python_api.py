"""Tests of the Python package, each in an empty working directory that the CLI shares."""

import contextlib
import logging
import os
import subprocess
import sys

from support.cli import CliTest

logging.getLogger("gasurr").addHandler(logging.NullHandler())


def sphere(point):
    return (point["x"] - 0.3) ** 2


def get_points(study):
    return [trial["x"] for trial in study.trials()]


def get_states(study):
    return [trial["state"] for trial in study.trials()]


class PythonApiTest(CliTest):
    def setUp(self):
        super().setUp()
        self.enterContext(contextlib.chdir(self.directory))

    def write_config(self, **keys):
        super().write_config(**{"objective": None, **keys})

    def run_python(self, code, **environment):
        result = subprocess.run([sys.executable, "-B", "-c", code], env=os.environ | environment,
                                capture_output=True, text=True, timeout=200)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout
