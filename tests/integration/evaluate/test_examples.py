"""The shipped configs, through the CLI."""

import json
import math
import unittest

from support.cli import CliTest, parse_csv
from support.paths import CONFIGS


def filter_gain(row, hertz):
    """In dB, from the textbook transfer function with an ideal amplifier."""
    r1, r2 = float(row["r1"]) * 1e3, float(row["r2"]) * 1e3
    c1, c2 = float(row["c1"]) * 1e-9, float(row["c2"]) * 1e-9
    damping = {
        "passive": r1 * c1 + (r1 + r2) * c2,
        "sallen_key": (r1 + r2) * c2,
        "multiple_feedback": (r1 + 2 * r2) * c2,
    }[row["topology"]]
    s = 2j * math.pi * hertz
    return -20 * math.log10(abs(1 + s * damping + s * s * r1 * r2 * c1 * c2))


class Examples(CliTest):
    def run_example(self, *arguments):
        return self.run_program(*arguments, "--out", "study").stdout

    def test_every_config_evaluates_a_point(self):
        configs = [path for path in sorted(CONFIGS.glob("**/*.yaml"))
                   if "problems:" not in path.read_text()]  # which have no objective of their own
        self.assertGreaterEqual(len(configs), 5)
        for config in configs:
            with self.subTest(config.name):
                self.assertRegex(self.run_example("check", config, "--try"), r"(?m)^\w+ = -?\d")

    def test_ngspice_sizes_a_filter(self):
        config = CONFIGS / "filter/filter.yaml"
        result = json.loads(self.run_example("run", config, "--json", "--seed=1", "--jobs=1"))
        self.assertEqual((result["evaluations"], result["failed"]), (80, 0))
        best = result["best"]
        self.assertLessEqual(best["outputs"]["ripple"], 1)
        # A Butterworth filter that is 1 dB down at 1 kHz gives 34.1 dB.
        self.assertGreater(best["outputs"]["attenuation"], 34.1)

        rows = parse_csv(self.run_example("export", config))
        self.assertEqual(len({row["topology"] for row in rows}), 3)
        for row in rows:
            ripple = max(abs(filter_gain(row, hertz)) for hertz in range(10, 1001, 10))
            self.assertAlmostEqual(float(row["ripple"]), ripple, delta=0.3)
            # At 10 kHz the netlist's amplifier has a gain of only 100.
            self.assertAlmostEqual(float(row["attenuation"]), -filter_gain(row, 1e4), delta=1)


if __name__ == "__main__":
    unittest.main()
