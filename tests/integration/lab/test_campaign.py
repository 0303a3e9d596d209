"""Historical data, and config changes during a study."""

import unittest

from support.lab import METAL, TEMP, YIELD, LabTest, fill_results

HISTORICAL = "Run,Trial,Temp,Metal,Yield\na,1,50,Co,10\nb,2,200,Pd,99\nc,3,70,Ni,30\n"


class CampaignTest(LabTest):
    def test_rows_outside_the_bounds_are_never_recommended(self):
        self.assertEqual(self.tell(HISTORICAL), {"results": 3, "earlier": 3, "outside": 1})
        self.assertEqual(self.tell(HISTORICAL), {"skipped": 3})
        status = self.run_cli_json("status")
        self.assertEqual((status["evaluations"], status["unused"]), (3, 0))
        self.assertEqual(status["best"]["outputs"], {"yield": 30})
        self.assertLessEqual(status["recommended"]["x"]["temp"], 140)

    def test_run_trains_on_imported_data(self):
        self.write_config(variables=[TEMP], strategy="bayes", budget=13,
                          objective=self.write_worker("-(p['temp'] - 87) ** 2"))
        self.tell([{"temp": t, "yield": -(t - 87) ** 2} for t in range(0, 180, 15)])
        self.assertEqual(self.run_cli_json("run")["evaluations"], 13)
        self.assertAlmostEqual(float(self.export_column("temp")[-1]), 87, delta=8)

    def test_tell_accepts_result_for_removed_label(self):
        rows = fill_results(self.ask(12), *range(12))
        self.write_config(variables=[{**METAL, "values": ["Rh", "Co"]}, {**TEMP, "max": 60}])
        lost = next(row for row in rows if row["metal"] == "Pd")
        self.assert_rejected([{**lost, "metal": "Co"}], "this trial has metal Pd")
        unused_count = sum(row["metal"] != "Co" for row in rows)
        self.assertEqual(self.tell(rows), {"results": 12, "unused": unused_count})
        self.assertEqual(self.export_column("metal"), [row["metal"] for row in rows])
        for row in self.ask(10):
            self.assertTrue(row["metal"] in ["Rh", "Co"] and float(row["temp"]) <= 60)
        self.write_config()
        self.assertEqual(self.run_cli_json("status")["best"]["outputs"], {"yield": 11})

    def test_added_variable_uses_before_value(self):
        old = fill_results(self.ask(2), 1, 2)
        self.tell(old[:1])
        base = {"name": "base", "type": "categorical", "values": ["KOH", "CsF"]}
        self.write_config(variables=[TEMP, METAL, base])
        self.assertIn("before: VALUE", self.run_cli("ask", status=2).stderr)
        self.write_config(variables=[TEMP, METAL, {**base, "before": "CsFF"}])
        self.assertIn("did you mean \"CsF\"", self.run_cli("ask", status=2).stderr)
        self.write_config(variables=[TEMP, METAL, {**base, "before": "CsF"}])
        self.assertEqual(self.tell(old), {"known": 1, "results": 1})
        self.assertEqual(self.export_column("base"), ["CsF", "CsF"])
        self.assertEqual(self.run_cli_json("status")["unused"], 0)
        blank = {**self.ask(1)[0], "trial": "", "base": "", "yield": 1}
        self.assertIn("unused, since base is blank", self.run_tell([blank]).stdout)

    def test_tell_amends_trial_after_outputs_change(self):
        self.write_config(outputs=[YIELD, {"name": "mass"}])
        self.tell("temp,metal,yield,mass\n50,Co,10,3\n")
        self.write_config(outputs=[YIELD, {"name": "purity", "min": 90}])
        self.assertEqual(self.tell("temp,metal,yield,purity\n50,Co,10,95\n"), {"amended": 1})
        self.assertEqual(self.export_points(), [["50", "Co", "10", "95", "3", "done", ""]])
        self.assertEqual(self.run_cli_json("status")["best"]["outputs"],
                         {"yield": 10, "purity": 95})


if __name__ == "__main__":
    unittest.main()
