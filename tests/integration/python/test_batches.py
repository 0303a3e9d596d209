"""Single asks share the values of per_batch variables."""

import unittest

import gasurr
from support.cli import for_each_strategy
from support.configs import REAL
from support.python_api import PythonApiTest, get_points, get_states, sphere

OVEN = {"name": "oven", "type": "real", "min": 100, "max": 200, "per_batch": True}


def count_oven_values(points, batch=4):
    return [len({point["oven"] for point in points[i:i + batch]})
            for i in range(0, len(points), batch)]


class PerBatchTest(PythonApiTest):
    def write_config(self, **keys):
        super().write_config(**{"variables": [REAL, OVEN], "batch": 4, "budget": 14, **keys})

    @for_each_strategy
    def test_asks_give_points_of_run(self, strategy):
        # Without an objective, asks would keep the distance that a lab needs.
        self.write_config(strategy=strategy, objective={"command": "false"})
        expected = gasurr.Study("s.yaml", in_memory=True)
        expected.run(sphere)
        for _ in range(14):
            with gasurr.Study("s.yaml") as study:
                trial = study.ask()
                study.tell(trial, sphere(trial["x"]))
        study = gasurr.Study("s.yaml")
        self.assertEqual(get_points(study), get_points(expected))
        self.assertEqual(count_oven_values(get_points(study)), [1] * 4)
        self.assertRaises(gasurr.ExhaustedError, study.ask)

    def test_ask_opens_one_trial(self):
        self.write_config()
        study = gasurr.Study("s.yaml", in_memory=True)
        points = [study.ask()["x"] for _ in range(5)]
        self.assertEqual(get_states(study), ["pending"] * 5)
        self.assertEqual(count_oven_values(points), [1, 1])
        self.assertNotEqual(points[3]["oven"], points[4]["oven"])

    def test_processes_share_batch(self):
        self.write_config()
        for _ in range(4):
            self.run_python("import gasurr; gasurr.Study('s.yaml').ask()")
        self.assertEqual(count_oven_values(get_points(gasurr.Study("s.yaml"))), [1])

    @for_each_strategy
    def test_sheet_starts_new_batch(self, strategy):
        self.write_config(strategy=strategy)
        study = gasurr.Study("s.yaml")
        study.ask()
        self.run_cli("ask")
        for _ in range(4):
            study.ask()
        self.assertEqual(count_oven_values(get_points(study)[1:]), [1, 1])

    def test_narrowed_bound_discards_queued_points(self):
        self.write_config()
        gasurr.Study("s.yaml").ask()
        self.write_config(variables=[REAL, {**OVEN, "min": 300, "max": 400}])
        self.assertGreaterEqual(gasurr.Study("s.yaml").ask()["x"]["oven"], 300)


if __name__ == "__main__":
    unittest.main()
