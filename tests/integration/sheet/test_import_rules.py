"""Aliases, censored results, unused rows, the column map and extra columns."""

import unittest

from support.lab import METAL, TEMP, YIELD, LabTest


class ImportRulesTest(LabTest):
    def get_best_yield(self):
        return self.run_cli_json("status")["best"]["outputs"]["yield"]

    def test_aliases_give_labels_and_numbers(self):
        self.write_config(variables=[{**TEMP, "aliases": {"rt": 22}},
                                     {**METAL, "aliases": {"cobalt": "Co", "": "Ni"}}])
        self.tell("temp,metal,yield\nRT,cobalt ,1\n50,,2\n")
        self.assertEqual([point[:2] for point in self.export_points()],
                         [["22", "Co"], ["50", "Ni"]])

    def test_invalid_rules_are_rejected(self):
        for keys, cause in [
                ({"variables": [{**METAL, "aliases": {"x": "Pt"}}]}, 'unknown label "Pt"'),
                ({"variables": [{**METAL, "aliases": {"Ni": "Co"}}]}, "also a label"),
                ({"variables": [{**TEMP, "aliases": {"rt": "warm"}}]}, "a finite number"),
                ({"outputs": [{**YIELD, "aliases": {"": 0}}]}, "a blank result"),
                ({"outputs": [{**YIELD, "aliases": {"nd": 0, "ND": 1}}]}, "listed twice"),
                ({"column_map": {"T": "tmp"}}, 'did you mean "temp"')]:
            self.write_config(**keys)
            self.assertIn(cause, self.run_cli("check", status=2).stderr)

    def test_changed_rule_applies_to_stored_text(self):
        sheet = 'temp,metal,yield\n50,Co,"< 0,8"\n60,Ni,Trace\n'
        self.assert_rejected(sheet, "`censored`", "`aliases`")
        for rule, expected in [("half", 0.4), ("limit", 0.8), ("zero", 0.1)]:
            self.write_config(outputs=[{**YIELD, "censored": rule, "aliases": {"trace": 0.1}}])
            self.tell(sheet)
            self.assertEqual(self.get_best_yield(), expected)
        self.assertEqual(self.export_column("yield"), ["< 0,8", "Trace"])

    def test_ambiguous_limits_are_rejected(self):
        self.write_config(outputs=[{**YIELD, "censored": "half"}])
        self.assert_rejected("temp,metal,yield\n50,Co,<1.234\n", "cell C2")
        self.assert_rejected("temp,metal,yield\n50,Co,<5%\n60,Co,0.7\n", "`percent: points`")

    def test_retired_label_and_blank_are_unused_until_resolved(self):
        sheet = "temp,metal,yield\n50,Pt,90\n50,Cu,90\n,Co,80\n60,Ni,10\n"
        self.assertIn('metal has no value "Pt"', self.run_tell(sheet).stdout)
        self.assertEqual(self.tell(sheet), {"skipped": 4, "unused": 3})
        self.assertEqual(self.tell("temp,metal,yield\n50,Fe,90\n")["results"], 1)
        self.assertEqual(self.get_best_yield(), 10)
        self.assertEqual(self.tell([{**self.export_rows()[2], "temp": "70"}]),
                         {"amended": 1, "unused": 3})
        self.assertEqual(self.get_best_yield(), 80)
        self.write_config(variables=[TEMP, {**METAL, "aliases": {"Pt": "Pd"}}])
        self.assertEqual(self.run_cli_json("status")["best"]["x"], {"temp": 50, "metal": "Pd"})

    def test_misspelt_label_is_rejected_unless_its_alias_is_null(self):
        solvent = {"name": "solvent", "type": "categorical", "values": ["toluene", "THF"]}
        sheet = "solvent,yield\ntolune,1\nthf.,2\n"
        self.write_config(variables=[solvent])
        self.assert_rejected(sheet, 'did you mean "toluene"', 'did you mean "THF"')
        self.write_config(variables=[{**solvent, "aliases": {"tolune": None, "thf.": "THF"}}])
        self.assertEqual(self.tell(sheet), {"results": 2, "earlier": 2, "unused": 1})

    def test_proposed_trial_needs_a_known_label(self):
        self.assert_rejected([{**self.ask(1)[0], "metal": "Pt", "yield": 1}], "unknown label")

    def test_summary_row_is_skipped_unless_its_title_is_a_label(self):
        sheet = "run,temp,yield\n1,50,10\n2,60,30\nTotal:,110,40\nMean,55,20\n"
        self.write_config(variables=[TEMP])
        self.assertIn("skipped rows 4-5: a total or mean", self.run_tell(sheet).stderr)
        self.assertEqual(self.export_column("yield"), ["10", "30"])
        self.setUp()
        self.write_config(variables=[{**METAL, "values": ["max", "mean"]}])
        self.assertEqual(self.tell("metal,yield\nmax,1\nmean,2\n")["results"], 2)

    def test_column_map_applies_only_to_columns_in_the_sheet(self):
        self.write_config(column_map={"T": "temp", "State": "status"})
        self.assertEqual(self.tell("T,metal,yield,State\n50,Co,0,failed\n")["failed"], 1)
        self.assertEqual(self.tell("temp,metal,yield,status\n60,Co,0,failed\n")["failed"], 1)

    def test_extra_columns_are_kept_and_corrected(self):
        self.tell("temp;metal;yield;page;mass;;page\n50;Co;1,5;007;1.234;a;b\n")
        row, = self.export_rows()
        self.assertEqual([row[name] for name in ("page", "mass", "(column 6)", "page (column 7)")],
                         ["007", "1234", "a", "b"])
        self.assertIn("row 2: an extra column", self.run_tell([{**row, "page": "8"}]).stderr)
        self.assertEqual(self.export_column("page"), ["007"])
        self.tell([{**row, "page": "8"}], "--correct")
        self.assertEqual(self.export_column("page"), ["8"])

    def test_extra_cell_leaves_a_trial_open(self):
        row, = self.ask(1)
        self.assertEqual(self.tell([{**row, "page": "p. 12"}]), {"blank": 1})
        self.assertEqual(self.export_column("status"), ["pending"])
        self.tell([{**row, "yield": 5}])
        self.assertEqual(self.export_column("page"), ["p. 12"])


if __name__ == "__main__":
    unittest.main()
