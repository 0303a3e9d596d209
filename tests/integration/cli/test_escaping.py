"""Control characters in users' text are escaped on a terminal, and kept in piped data."""

import contextlib
import json
import os
import pty
import subprocess
import tty
import unittest

from support.cli import CliTest, format_csv
from support.paths import PROGRAM

CONTROLS = "\x1b\x07\x08\x7f\x9b\u202e\u2066\u061c"
LABEL = f"é{CONTROLS}[2Jz"
ESCAPED = r"é\u001b\u0007\u0008\u007f\u009b\u202e\u2066\u061c[2Jz"


class Escaping(CliTest):
    def setUp(self):
        super().setUp()
        variable = {"name": "x", "type": "categorical", "values": [LABEL, "b", "c"]}
        self.write_config(variables=[variable], objective=None)
        rows = [{"x": LABEL, "y": 0, "note": LABEL}, {"x": "b", "y": 1, "note": ""}]
        self.write_file("t.csv", format_csv(rows))
        self.tell_output = self.run_cli("tell", "t.csv").stdout

    def run_on_terminal(self, *arguments):
        """Returns stdout and stderr, after asserting that they are UTF-8 without CONTROLS."""
        controller, terminal = pty.openpty()
        tty.setraw(terminal)
        process = subprocess.Popen([PROGRAM, *arguments], cwd=self.directory, stdout=terminal,
                                   stderr=terminal, env={**os.environ, "TERM": "dumb"})
        os.close(terminal)
        output = b""
        with open(controller, "rb", buffering=0) as stream, contextlib.suppress(OSError):
            while chunk := stream.read(4096):
                output += chunk
        process.wait()
        text = output.decode()
        self.assertFalse(set(text.replace("\r\n", "")) & set(CONTROLS + "\r"), ascii(text))
        return text

    def test_terminal_escapes_labels_in_each_command(self):
        for command, *arguments in (["status"], ["check"], ["export"], ["predict", "t.csv"]):
            with self.subTest(command):
                self.assertIn(ESCAPED, self.run_on_terminal(command, "s.yaml", *arguments))

    def test_newlines_and_tabs_in_labels_and_cells_are_escaped(self):
        label = "a\nb\tc"
        self.write_config(variables=[{"name": "x", "type": "categorical", "values": [label, "b"]}])
        self.write_file("t.csv", format_csv([{"x": label, "y": 0, label: 1}]))
        self.write_file("bad.csv", format_csv([{"x": "b", "y": label}]))
        for command, *arguments in (["tell", "t.csv", "--fresh"], ["tell", "bad.csv"], ["status"],
                                    ["check"], ["fit", "--data", "bad.csv"]):
            with self.subTest(command):
                text = self.run_on_terminal(command, "s.yaml", *arguments)
                self.assertIn(r"a\nb\tc", text)
                self.assertNotIn("\t", text)

    def test_terminal_json_stays_valid(self):
        result = json.loads(self.run_on_terminal("status", "s.yaml", "--json"))
        self.assertEqual(result["best"]["x"]["x"], LABEL)

    def test_terminal_escapes_errors(self):
        self.write_file("bad.csv", format_csv([{"x": "c", "y": LABEL}]))
        self.assertIn(r"\u202e", self.run_on_terminal("tell", "s.yaml", "bad.csv"))
        self.assertIn(ESCAPED, self.run_on_terminal("status", f"--{LABEL}"))
        self.assertIn(r"a\u000db\x9b\xe2.yaml",
                      self.run_on_terminal("status", b"a\rb\x9b\xe2.yaml"))

    def test_terminal_escapes_simulator_stderr(self):
        self.write_script("fail.sh", f"#!/bin/sh\necho '{LABEL}' >&2; exit 1\n")
        self.write_config(objective={"command": "./fail.sh"})
        self.assertIn("[2Jz", self.run_on_terminal("check", "s.yaml", "--try"))

    def test_terminal_keeps_characters_across_buffer_boundaries(self):
        note = "€\u202e" * 4000
        self.run_cli("tell", "-", input=format_csv([{"x": "c", "y": 0, "note": note}]))
        self.assertIn(r"€\u202e" * 4000, self.run_on_terminal("export", "s.yaml"))

    def test_pipe_gets_exact_data_and_escaped_messages(self):
        self.assertEqual(self.export_column("x"), [LABEL, "b"])
        self.assertEqual(self.export_column("note"), [LABEL, ""])
        self.assertIn(ESCAPED, self.tell_output)


if __name__ == "__main__":
    unittest.main()
