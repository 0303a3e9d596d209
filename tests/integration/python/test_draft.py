"""A config drafted from a sheet."""

import unittest
from pathlib import Path

import gasurr
from support.python_api import PythonApiTest


class DraftTest(PythonApiTest):
    def setUp(self):
        super().setUp()
        Path("old.csv").write_text("temp,yield,cost\n40,1,7\n60,5,8\n80,3,9\n")

    def test_draft_opens_as_a_study(self):
        config = gasurr.draft_config(Path("old.csv"), maximize="yield", minimize=["cost"])
        self.assertIn("{name: cost, goal: minimize}", config)
        Path("s.yaml").write_text(config)
        with gasurr.Study("s.yaml", in_memory=True) as study:
            self.assertIn(study.ask()["x"]["temp"], (40, 60, 80))

    def test_unknown_goal_raises(self):
        with self.assertRaisesRegex(gasurr.InvalidError, '"purity"'):
            gasurr.draft_config("old.csv", maximize="purity")


if __name__ == "__main__":
    unittest.main()
