"""`init --from`: the drafted config, and that `tell` accepts the sheet under it."""

import csv
import io
import json
import random
import re
import unittest

from support.lab import LabTest

NOTEBOOK = """Suzuki screen, 2026
Entry,Notebook no.,Date,Temp (°C),Solvent,Time,Equiv,Yield,Conversion,Outcome,Comments
1,AB-101,2026-01-05,40,THF,2 h,1.1,12%,20.5,done,
2,AB-102,2026-01-05,60,thf,4 h,1.5,trace,3.1,done,cloudy
3,AB-103,2026-01-06,80,toluene,2 h,2,<1,4.7,done,
4,AB-104,2026-01-06,reflux,THF,16 h,1.1,55%,80.2,done,
5,AB-105,2026-01-07,100,tolune,4 h,,61%,77.7,done,
6,AB-106,2026-01-07,60,DMF,16 h,1.2,0%,,failed,flask broke
7,AB-107,2026-01-08,80,THF,2 h,2,n.d.,0.4,done,
8,AB-108,2026-01-08,100,toluene,16 h,1.5,73%,91.3,done,
"""


class DraftTest(LabTest):
    def draft(self, sheet, *arguments):
        """Writes the draft to s.yaml, and returns it with its continuation lines joined."""
        self.write_file("old.csv", sheet)
        config = self.run_program("init", "--from", "old.csv", *arguments).stdout
        self.write_file("s.yaml", config)
        return re.sub(r"\n *#   |\n {5,}", " ", config)

    def assert_contains(self, config, *parts):
        for part in parts:
            self.assertIn(part, config)

    def test_notebook_sheet_is_stored_without_an_edit(self):
        self.assert_contains(
            self.draft(NOTEBOOK, "--maximize", "yield"),
            '"Temp (°C)", type: integer, min: 40, max: 100, step: 20, aliases: {reflux: null}}',
            "values: [DMF, THF, toluene, tolune], aliases: {thf: THF}}",
            'Is "tolune" (1 row) the same as "toluene" (2)?',
            "values: [2, 4, 16], aliases: {16 h: 16, 2 h: 2, 4 h: 4}}",
            "{name: Equiv, type: real, min: 1.1, max: 2, step: 0.1}",
            "goal: maximize, percent: points, censored: half, aliases: {n.d.: 0, trace: 0}}",
            "{name: Conversion}", "Outcome: status", "Comments: note")
        self.assertEqual(self.tell(NOTEBOOK),
                         {"results": 7, "failed": 1, "earlier": 8, "unused": 2})
        self.assertEqual(self.export_column("Yield"),
                         ["12", "trace", "<1", "55", "61", "0", "n.d.", "73"])
        self.assertEqual(self.export_column("Notebook no."), [f"AB-10{i}" for i in range(1, 9)])
        self.assertEqual(self.tell(NOTEBOOK), {"skipped": 8, "unused": 2})
        self.assertEqual(self.tell(self.export_rows()), {"known": 8, "unused": 2})
        self.assertEqual(len(self.ask(2)), 2)

    def test_goal_is_guessed_below_a_title_with_decimal_commas(self):
        sheet = "Plate 1, day 2\n\nrate;y\nHz;-\n0,001;1,5\n0,01;2,5\n0,02;3\n1;0,5\n"
        self.assert_contains(self.draft(sheet), "min: 0.001, max: 1, scale: log}",
                             'Is "y" the objective')
        self.tell(sheet)
        self.assertEqual(self.export_column("y"), ["1.5", "2.5", "3", "0.5"])

    def test_first_row_without_a_number_is_data(self):
        for first_row, result_count in [("A,n/a", 2), ("C,trace", 3)]:
            self.setUp()
            sheet = f"ligand,y\n{first_row}\nA,5\nB,7\n"
            self.draft(sheet, "--maximize", "y")
            self.assertEqual(self.tell(sheet)["results"], result_count)

    def test_mixture_is_found_around_another_variable(self):
        sheet = "a,temp,b,c,cost\n50,200,50,,1\n20,300,30,50,2\n,250,10,90,3\n70,200,20,10,4\n"
        self.assert_contains(self.draft(sheet, "--minimize", "cost"),
                             "mixture: {of: [a, b, c], total: 100}",
                             'min: 0, max: 70, step: 10, aliases: {"": 0}}', "goal: minimize")
        self.assertEqual(self.tell(sheet), {"results": 4, "earlier": 4})

    def test_blanks_that_follow_a_label_become_a_condition(self):
        sheet = "metal,dose,y\nPd,1,5\nCo,,6\nCO,,2\nPd,3,7\nCo,,8\n"
        self.assert_contains(self.draft(sheet), "values: [CO, Co, Pd]}", "when: {metal: [Pd]}",
                             'Is "CO" (1 row) the same as "Co" (2)?')
        self.assertEqual(self.tell(sheet), {"results": 5, "earlier": 5})

    def test_unresolved_cells_are_questions_and_stop_tell(self):
        for sheet, cause in [('x,y\n1,"1,234"\n2,5\n3,6\n', "may be 1234 or 1.234"),
                             ("x,y,remark\n1,0,failed\n2,5,cloudy\n3,6,\n", "holds a failure")]:
            self.assertIn(cause, self.draft(sheet, "--maximize", "y"))
            self.assert_rejected(sheet, cause)

    def test_invalid_requests_name_the_cause(self):
        for sheet, arguments, cause in [
                ("x,y\n1,2\n", ["--maximize", "z"], 'expected a column named "z"'),
                ("x,y\n1,2\n", ["--maximize", "y", "--minimize", "y"], "given twice"),
                ("x,y\n1,2\n", ["lab"], "too many arguments"),
                ("x,y\n1,a\n2,b\n", ["--maximize", "y"], "has text but no number"),
                ("x,y\n", [], "no rows of data"), ("y\n1\n2\n", [], "can be a variable")]:
            result = self.run_program("init", "--from", "-", *arguments, input=sheet, status=2)
            self.assertIn(cause, result.stderr)

    def test_random_names_and_labels_round_trip(self):
        pieces = ["null", "~", "a: b", "#", '"', "'", "\\", "[", "}", ",", "\n", "\x1b[31m", "é",
                  "\u2028", "*x", "&", "%", "<<", "狗", "? ", "\t"]
        generator = random.Random(1)
        for _ in range(6):
            self.setUp()
            name, *labels = (f"{generator.choice(pieces).strip()}{letter * 2}"
                             f"{generator.choice(pieces)}z" for letter in "pqrs")
            rows = [[label, generator.randint(1, 999) / 8] for label in labels * 2]
            text = io.StringIO()
            csv.writer(text, lineterminator="\n").writerows([[name, "y"], *rows])
            self.assertNotIn("\x1b", self.draft(text.getvalue(), "--maximize", "y"))
            self.assertEqual(self.tell(text.getvalue()), {"results": 6, "earlier": 6})
            trials = json.loads(self.run_cli("export", "--json").stdout)["trials"]
            self.assertEqual([[trial["x"][name], trial["outputs"]["y"]] for trial in trials], rows)


if __name__ == "__main__":
    unittest.main()
