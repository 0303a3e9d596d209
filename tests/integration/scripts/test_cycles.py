"""scripts/cycles.py, on small Meson projects with known dependency graphs."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from support.paths import ROOT


class CyclesTest(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="cycles ")))

    def check_project(self, sources, build=True):
        """`sources` maps each path to its C code. Returns the script's status and messages."""
        for name, code in sources.items():
            (self.directory / name).parent.mkdir(exist_ok=True)
            (self.directory / name).write_text(code + "\n")
        (self.directory / "meson.build").write_text(
            f"project('p', 'c')\nstatic_library('p', {list(sources)})\n")
        for command in [["meson", "setup", "build"], ["ninja", "-C", "build"]][:1 + build]:
            subprocess.run(command, cwd=self.directory, check=True, stdout=subprocess.DEVNULL)
        result = subprocess.run([sys.executable, ROOT / "scripts/cycles.py", "build"],
                                cwd=self.directory, capture_output=True, text=True)
        return result.returncode, result.stderr.splitlines()

    def test_cycles_accepts_diamond_recursion_and_static_namesakes(self):
        self.assertEqual(self.check_project({
            "src/a.c": "int b(), c(); int a(int n) { return n ? a(n - 1) : b() + c(); }",
            "src/b.c": "int d(); int b() { return d(); }",
            "src/c.c": "int d(); int c() { return d(); }",
            "src/d.c": "static int b() { return 1; } int d() { return b(); }",
            "tests/e.c": "int f(); int e() { return f(); }",
            "tests/f.c": "int e(); int f() { return e(); }",
        }), (0, []))

    def test_cycles_reports_each_component_with_its_symbols(self):
        self.assertEqual(self.check_project({
            "src/a.c": "int b(); int a() { return b(); }",
            "src/b.c": "int c(); int b() { return c(); }",
            "src/c.c": "int a(), d(); int c() { return a() + d(); }",
            "src/d.c": "extern int value; int d() { return value; }",
            "src/e.c": "int d(); int value; int e() { return d(); }",
            "src/f.c": "int a(); int f() { return a(); }",
        }), (1, ["dependency cycle among 3 files:",
                 "  src/a.c -> src/b.c: b", "  src/b.c -> src/c.c: c", "  src/c.c -> src/a.c: a",
                 "dependency cycle among 2 files:",
                 "  src/d.c -> src/e.c: value", "  src/e.c -> src/d.c: d"]))

    def test_cycles_fails_on_unbuilt_project(self):
        status, messages = self.check_project({"src/a.c": "int a;"}, build=False)
        self.assertEqual(status, 1)
        self.assertIn("build the project first", messages[-1])


if __name__ == "__main__":
    unittest.main()
