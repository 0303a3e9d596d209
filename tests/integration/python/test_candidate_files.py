"""`candidates` from Python."""

import unittest
from pathlib import Path

import gasurr
from support.configs import make_config
from support.python_api import PythonApiTest, sphere


class CandidatesTest(PythonApiTest):
    def test_open_study_follows_changes_of_file(self):
        self.write_file("list.csv", "id,x\nfirst,0.25\n")
        with gasurr.Study(make_config(candidates=Path("list.csv")), in_memory=True) as study:
            first = study.ask()
            self.assertEqual((first["x"], first["candidate"]), ({"x": 0.25}, {"id": "first"}))
            study.tell(first, 1)
            self.assertRaises(gasurr.ExhaustedError, study.ask)
            self.write_file("list.csv", "id,x\nother,1\nsecond,large\n")
            self.assertRaisesRegex(gasurr.Error, "list.csv:3", study.ask)
            self.write_file("list.csv", "id,x\nsecond,0.5\n")
            self.assertEqual(study.ask()["candidate"], {"id": "second"})
            self.assertEqual(study.result()["best"]["x"], {"x": 0.25})

    def test_list_of_dicts(self):
        points = [{"x": index / 37} for index in range(38)]
        with gasurr.Study(make_config(candidates=points, strategy="auto"), in_memory=True) as study:
            self.assertEqual(study.run(sphere)["best"]["x"], {"x": 11 / 37})


if __name__ == "__main__":
    unittest.main()
