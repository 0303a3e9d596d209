"""Input within each limit is accepted; the rest is rejected with a message and stores nothing."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from benchmarks.robustness.limit_cases import CASES, MB, write_files
from support.cli import CliTest
from support.paths import PROGRAM


class LimitsTest(CliTest):
    def test_limits_accept_or_reject_each_case(self):
        for case in (case for case in CASES if not case.expensive):
            with self.subTest(case.name), tempfile.TemporaryDirectory() as directory:
                arguments, files = case.make_input()
                write_files(files, Path(directory))
                result = subprocess.run([PROGRAM, *arguments], cwd=directory,
                                        stdout=subprocess.PIPE,
                                        stderr=subprocess.STDOUT, text=True, errors="replace")
                self.assertEqual(result.returncode, case.status, result.stdout[-1000:])
                self.assertIn(case.message, result.stdout)
                if case.status == 2:
                    self.assertEqual({path.name for path in Path(directory).iterdir()}, set(files))

    def test_tell_rejects_unbounded_pipe_without_changing_study(self):
        self.write_config(objective=None)
        self.run_cli("tell", "-", input="x,y\n0.5,1\n")
        before = self.database.read_bytes()
        with subprocess.Popen(["yes", "0.25,2"], stdout=subprocess.PIPE) as producer:
            message = self.run_cli("tell", "-", stdin=producer.stdout, status=2).stderr
        self.assertIn("at most 256 MB", message)
        self.assertEqual(self.database.read_bytes(), before)

    def test_export_rejects_long_text_in_xlsx_but_not_in_csv(self):
        self.write_config(objective=None)
        self.run_cli("tell", "-", input=f"x,y,note\n0.5,1,{'é' * 32767}\n")
        self.run_cli("export", "--sheet", "a.xlsx")
        self.run_cli("tell", "-", input=f"x,y,note\n0.6,1,{'n' * MB}\n")
        self.assertIn("cell E3 has more than a workbook's 32767 characters",
                      self.run_cli("export", "--sheet", "b.xlsx", status=2).stderr)
        self.assertFalse((self.directory / "b.xlsx").exists())
        self.assertEqual(self.run_cli_json("tell", "-",
                                           input=self.run_cli("export").stdout)["known"], 2)


if __name__ == "__main__":
    unittest.main()
