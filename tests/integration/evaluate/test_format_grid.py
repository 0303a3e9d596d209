"""A placeholder with significant digits restricts the points to those that it can print."""

import unittest

from support.cli import CliTest, for_each_strategy
from support.configs import REAL

RATE = {"name": "k", "type": "real", "min": 1e-9, "max": 1e-3, "scale": "log"}


class FormatGrid(CliTest):
    def run_study(self, placeholder, variable, **keys):
        """Asserts that each stored value is the one that ran, and returns the values."""
        self.write_file("deck", placeholder)
        self.write_config(variables=[variable, *keys.pop("others", [])],
                          objective={"command": "cat deck", "templates": ["deck"]}, **keys)
        self.run_cli("run", "--fresh")
        values = [float(value) for value in self.export_column("k")]
        self.assertEqual([float(value) for value in self.export_column("y")], values)
        self.assertTrue(all(variable["min"] <= value <= variable["max"] for value in values))
        return values

    @for_each_strategy
    def test_stored_value_is_the_printed_one(self, strategy):
        values = self.run_study("{k:10.3e}", RATE, strategy=strategy, budget=12)
        self.assertEqual(len(set(values)), 12)
        self.assertLess(min(values), 1e-6)

    def test_bounds_are_rounded_inwards(self):
        for low, high, expected in [(1.04, 1.36, [1.1, 1.2, 1.3]),
                                    (-10.4, -9.75, [-10, -9.9, -9.8])]:
            values = self.run_study("{k:.2g}", {**REAL, "name": "k", "min": low, "max": high},
                                    strategy="auto")
            self.assertEqual(sorted(values), expected)

    def test_constraints_hold_after_rounding(self):
        self.run_study("{k:.2E}", {**REAL, "name": "k"}, others=[REAL], strategy="auto", budget=15,
                       constraints=["k + x >= 1.9"])
        for row in self.export_rows():
            self.assertGreaterEqual(float(row["k"]) + float(row["x"]), 1.9)

    def test_range_without_a_printable_value_is_rejected(self):
        self.write_config(variables=[{**REAL, "min": 0.11, "max": 0.19}],
                          objective={"command": "echo {x:.0e}"})
        self.assertIn("1 significant digit", self.run_cli("run", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
