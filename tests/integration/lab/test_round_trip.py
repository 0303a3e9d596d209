"""Exported points satisfy their constraints, and labels keep their spelling."""

import unittest
from decimal import Decimal

from support.cli import for_each_strategy
from support.configs import make_categorical, make_integer
from support.lab import LabTest, fill_results

LABELS = ["0.8", "1", "sqrt", "007", "1.0", "no", "NO", "=1+1", "<b>", "$(date)", 'a"b,c']


class RoundTripTest(LabTest):
    @for_each_strategy
    def test_exported_points_satisfy_constraints_in_decimal(self, strategy):
        parts = [{"name": name, "type": "real", "min": 0, "max": 1, "step": 0.01}
                 for name in "abcdef"]
        self.write_config(variables=parts + [make_integer(name, 0, 10) for name in "ijk"],
                          strategy=strategy,
                          constraints=["i + j + k <= 10",
                                       {"mixture": {"of": list("abcdef"), "total": 1,
                                                    "at_most": 3}}])
        for _ in range(3):
            rows = self.ask(7)
            for row in rows:
                texts = [row[name] for name in "abcdef"]
                self.assertEqual(sum(map(Decimal, texts)), 1, row)
                self.assertRegex(" ".join(texts), r"^((1|0|0\.\d\d?)( |$)){6}$")
                self.assertGreaterEqual(texts.count("0"), 3, row)
                self.assertLessEqual(sum(int(row[name]) for name in "ijk"), 10, row)
            self.tell([{**row, "yield": float(row["a"]) + int(row["i"]) + int(row["j"]) / 2}
                       for row in rows])

    @for_each_strategy
    def test_run_reports_constant_response(self, strategy):
        self.write_config(strategy=strategy, objective=self.write_worker("2"), budget=14)
        self.assertIn("flat", self.run_cli("run").stdout)

    def test_labels_round_trip_through_csv_and_xlsx(self):
        self.write_config(variables=[make_categorical(*LABELS)])
        self.tell(fill_results(self.ask(len(LABELS)), *range(len(LABELS))))
        trials = self.run_cli_json("export")["trials"]
        self.assertCountEqual([trial["x"]["c"] for trial in trials], LABELS)
        for name in ["a.csv", "a.xlsx"]:
            self.run_cli("export", "--sheet", name)
            self.assertEqual(self.tell(self.directory / name), {"known": len(LABELS)})
            # As points alone, so that no trial's id can disambiguate them.
            points = self.run_cli_json("predict", name)["points"]
            self.assertEqual([point["x"] for point in points], [trial["x"] for trial in trials])

    def test_point_count_exceeds_64_bits(self):
        self.write_config(variables=[make_integer(f"v{i}", 0, 9) for i in range(25)])
        self.assertAlmostEqual(self.run_cli_json("check")["points"] / 1e25, 1)


if __name__ == "__main__":
    unittest.main()
