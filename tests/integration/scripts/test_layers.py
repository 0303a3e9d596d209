"""scripts/layers.py, with the real list of layers."""

import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from support.paths import ROOT

ALLOWED = [
    ("src/strategy/a.c", '#include "surrogate/gp/gp.h"'),
    ("src/history/a.h", "#include <gasurr/optimizer.h>"),
    ("src/space/a.c", 'fprintf(file, "fopen(%s)", name); // not printf() to stdout'),
    ("src/sheet/xlsx/a.c", "#include <unistd.h>"),
    ("src/cli/a.c", '#include "base/number.h"'),
    ("src/cli/a.c", "#include <gasurr/study.h>"),
    ("include/gasurr/a.h", "#include <stdio.h>"),
]

REJECTED = [
    ("src/surrogate/gp/a.c", '#include "strategy/search.h"', "strategy comes after surrogate"),
    ("src/base/a.h", "#  include <space/space.h>", "space comes after base"),
    ("src/study/a.c", '#include "cli/cli.h"', "cli comes after study"),
    ("src/base/a.c", '#include "base/../study/study.h"', "LAYER/NAME.h"),
    ("src/base/a.c", '#include "arena.h"', "LAYER/NAME.h"),
    ("src/cli/a.c", '#include "config/config.h"', "through include/gasurr"),
    ("src/problems/a.c", "#include <fcntl.h>", "no I/O"),
    ("src/optimizer/a.c", '#include "system/file.h"', "system comes after optimizer"),
    ("src/surrogate/a.c", "#include <gasurr/study.h>", "no I/O"),
    ("src/space/a.c", """putc('"', fopen(path, "w"));""", "uses fopen"),
    ("src/ga/a.c", 'fputs("lost", stderr);', "uses stderr"),
    ("include/gasurr/a.h", '#include "base/arena.h"', "a public header"),
    ("include/gasurr/a.h", "#include <jansson.h>", "a public header"),
    ("src/extra/a.c", "", "no layer"),
]


def check_file(name, line):
    with tempfile.TemporaryDirectory() as directory:
        for path in Path(directory, name), Path(directory, "src/meson.build"):
            path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / "src/meson.build", Path(directory, "src"))
        Path(directory, name).write_text(line + "\n")
        return subprocess.run([sys.executable, ROOT / "scripts/layers.py", directory],
                              capture_output=True, text=True)


class LayersTest(unittest.TestCase):
    def test_layers_accepts_valid_includes(self):
        for name, line in ALLOWED:
            with self.subTest(line):
                result = check_file(name, line)
                self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_layers_reports_each_violation_with_its_file(self):
        for name, line, reason in REJECTED:
            with self.subTest(line):
                result = check_file(name, line)
                self.assertEqual(result.returncode, 1)
                self.assertRegex(result.stderr, f"^{name}:.*{reason}")


if __name__ == "__main__":
    unittest.main()
