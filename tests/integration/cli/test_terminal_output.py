"""What the commands show on a terminal, and what they say of the rarer objectives and options."""

import contextlib
import os
import pty
import re
import subprocess
import unittest

from support.cli import CliTest
from support.paths import PROGRAM

TABLE = {"variables": [{"name": "x", "type": "categorical", "values": ["é", "b"]}],
         "objective": {"table": "t.csv"}}


class TerminalOutput(CliTest):
    def run_on_terminal(self, command):
        controller, terminal = pty.openpty()
        process = subprocess.Popen([PROGRAM, command, "s.yaml"], cwd=self.directory,
                                   stderr=terminal, stdout=subprocess.DEVNULL,
                                   env={**os.environ, "TERM": "xterm", "NO_COLOR": "1"})
        os.close(terminal)
        output = b""
        with open(controller, "rb", buffering=0) as screen, contextlib.suppress(OSError):
            while chunk := screen.read(4096):
                output += chunk
        self.assertEqual(process.wait(), 0)
        return output.decode()

    def test_compare_bars_are_proportional(self):
        self.write_config(objective={"builtin": "goldstein"}, variables=None, outputs=None,
                          budget=30,
                          compare={"strategies": ["random", "bayes"], "repeats": 3})
        bars = re.findall(r"(\w+) +(▇+) ([\d.]+)", self.run_on_terminal("compare"))
        self.assertEqual([bar[0] for bar in bars], ["random", "bayes"])
        (_, first, one), (_, second, other) = bars
        self.assertAlmostEqual(len(second) / len(first), float(other) / float(one), delta=0.05)

    def test_run_detects_changed_table(self):
        self.write_config(**TABLE)
        (self.directory / "t.csv").write_text("x,y\né,1\nb,2\n", encoding="utf-8")
        self.assertEqual(self.run_cli_json("run")["best"]["x"], {"x": "é"})
        self.run_cli("run")
        (self.directory / "t.csv").write_text("x,y\né,3\nb,2\n", encoding="utf-8")
        self.assertRegex(self.run_cli("run", status=2).stderr, r"(?s)has changed.*--fresh")

    def test_tell_reads_named_encoding(self):
        self.write_config(**{**TABLE, "objective": None})
        (self.directory / "t.csv").write_text("x,y\né,1\n", encoding="cp1252")
        self.assertIn("--encoding", self.run_cli("tell", "t.csv", status=2).stderr)
        self.assertIn('unknown encoding "ansi"',
                      self.run_cli("tell", "t.csv", "--encoding", "ansi", status=2).stderr)
        self.run_cli("tell", "t.csv", "--encoding", "windows-1252")
        self.assertEqual(self.export_points(), [["é", "1", "done", ""]])

    def test_tell_matches_reformatted_percent_label(self):
        self.write_config(variables=[{"name": "x", "type": "categorical", "values": ["5%", "50%"]}],
                          objective=None)
        self.run_cli("tell", "-", input="x,y\n5.00%,1\n50.00%,2\n")
        self.assertEqual([row["x"] for row in self.export_rows()], ["5%", "50%"])


if __name__ == "__main__":
    unittest.main()
