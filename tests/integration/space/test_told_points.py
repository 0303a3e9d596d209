"""Told points outside the space: which are tolerated, which are named, and which are unused."""

import json
import unittest

from support.lab import YIELD, LabTest

DOSE = {"name": "dose", "type": "real", "min": 0.5, "max": 2.5}
RATE = {"name": "rate", "type": "real", "min": 1e-3, "max": 1, "scale": "log"}
COMPONENTS = [{"name": name, "type": "real", "min": 0, "max": 100} for name in "abc"]
MIXTURE = {"mixture": {"of": ["a", "b", "c"], "total": 100}}


class ToldPointsTest(LabTest):
    def get_excluded_outputs(self):
        excluded = self.run_cli_json("status")["better_excluded"]
        return excluded["count"], [entry["outputs"] for entry in excluded["trials"]]

    def test_rounded_point_is_best_and_stored_as_told(self):
        self.write_config(variables=[*COMPONENTS, DOSE], constraints=[MIXTURE])
        counts = self.tell("a,b,c,dose,yield\n50,50,0,1,10\n33.33,33.33,33.33,2.508,90\n")
        self.assertNotIn("outside", counts)
        status = self.run_cli_json("status")
        for key in ("best", "recommended"):
            self.assertEqual(status[key]["x"], {"a": 33.33, "b": 33.33, "c": 33.33, "dose": 2.508})
        self.assertEqual(status["better_excluded"], {"count": 0, "trials": []})

    def test_proposals_near_a_tolerated_best_are_exactly_valid(self):
        rows = "".join(f"{3 * i},{90 - 3 * i},10,{0.5 + i / 10},{i}\n" for i in range(12))
        for index, strategy in enumerate(("auto", "bayes", "ga")):
            self.write_config(variables=[*COMPONENTS, DOSE], constraints=[MIXTURE],
                              strategy={"name": strategy, "initial": 4})
            self.tell(f"a,b,c,dose,yield\n{rows}100.6,-0.05,0,2.52,{90 + index}\n")
            for row in self.ask(4):
                values = [float(row[name]) for name in "abc"]
                self.assertAlmostEqual(sum(values), 100, places=6)
                self.assertTrue(0 <= min(values) and max(values) <= 100, row)
                self.assertTrue(0.5 <= float(row["dose"]) <= 2.5, row)

    def test_better_excluded_row_is_named_by_every_front_end(self):
        self.write_config(variables=[DOSE])
        sheet = "dose,yield\n1,50\n2.8,95\n2.9,20\n"
        reason = '"dose" is 2.8, above its max of 2.5'
        dry_run = json.loads(self.run_tell(sheet, "--dry-run", "--json").stdout)
        self.assertEqual(dry_run["better_excluded"]["trials"][0]["reason"], reason)
        told = self.run_tell(sheet).stdout
        trial = self.export_column("trial")[1]
        self.assertEqual(self.run_cli_json("status")["better_excluded"], {
            "count": 1, "trials": [{"trial": trial, "outputs": {"yield": 95}, "reason": reason}]})
        for text in (told, self.run_cli("status").stdout):
            self.assertIn(f"trial {trial}, yield 95: {reason}", text)
        self.run_cli("report")
        report = (self.database.parent / "report.html").read_text()
        self.assertIn(f"Trial {trial}, with yield 95, is better but excluded", report)

    def test_run_names_better_trials_outside_a_narrowed_bound(self):
        keys = {"objective": {"command": "echo {dose}"}, "start": [{"dose": 2.4}]}
        self.write_config(variables=[DOSE], budget=1, **keys)
        self.run_cli("run")
        self.write_config(variables=[{**DOSE, "max": 2}], budget=2, **{**keys, "start": None})
        self.assertIn('yield 2.4: "dose" is 2.4, above its max of 2', self.run_cli("run").stdout)

    def test_truncated_reason_is_valid_utf8(self):
        name = "\u00e9" * 150
        self.write_config(variables=[{**DOSE, "name": name}], constraints=[f"1* {name} <= 2"])
        self.tell(f"{name},yield\n2.4,1\n")
        reason = self.run_cli_json("status")["better_excluded"]["trials"][0]["reason"]
        self.assertIn(f'violates the constraint "1* {name[:90]}', reason)

    def test_exclusion_list_holds_the_best_ten(self):
        self.write_config(variables=[DOSE])
        self.tell("dose,yield\n1,2.5\n" + "".join(f"{3 + i},{7 * i % 15}\n" for i in range(15)))
        self.assertEqual(self.get_excluded_outputs(),
                         (12, [{"yield": value} for value in range(14, 4, -1)]))

    def test_exclusion_list_holds_only_feasible_nondominated_results(self):
        self.write_config(variables=[DOSE], outputs=[
            YIELD, {"name": "cost", "goal": "minimize", "max": 9}])
        self.tell("dose,yield,cost\n1,50,5\n3,40,1\n4,40,6\n5,99,10\n")
        self.assertEqual(self.get_excluded_outputs(), (1, [{"yield": 40, "cost": 1}]))

    def test_unencodable_rows_are_counted_and_do_not_affect_proposals(self):
        rows = "".join(f"{10 ** (-i / 4):.4g},{i * (12 - i)}\n" for i in range(12))
        proposals = []
        for result in (-1000, 1000):
            self.write_config(variables=[RATE], seed=1)
            counts = self.tell(f"rate,yield\n{rows}0,{result}\n-2,{result}\n", "--fresh")
            self.assertEqual((counts["unused"], self.run_cli_json("status")["unused"]), (2, 2))
            self.assertEqual(self.export_column("rate")[-2:], ["0", "-2"])
            proposals.append([row["rate"] for row in self.ask(3)])
        self.assertEqual(proposals[0], proposals[1])

    def test_ask_works_when_every_result_is_unencodable(self):
        self.write_config(variables=[RATE])
        self.tell("rate,yield\n" + "".join(f"{-i},{i}\n" for i in range(40)))
        self.assertEqual(len(self.ask(12)), 12)
        self.assertIsNone(self.run_cli_json("status")["best"])


if __name__ == "__main__":
    unittest.main()
