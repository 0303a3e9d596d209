"""Copies of a study's directory never share a new trial id."""

import shutil
import subprocess
import unittest

from support.lab import LabTest, fill_results


def strip_ids(rows):
    return [{**row, "trial": None} for row in rows]


class CopyTest(LabTest):
    def setUp(self):
        super().setUp()
        self.study = self.database.parent
        self.old_rows = self.ask(2)
        shutil.copytree(self.study, self.directory / "copy")

    def assert_foreign_sheet_is_rejected(self, foreign_rows, own_rows):
        self.assert_rejected(fill_results(foreign_rows, 1, 2), foreign_rows[0]["trial"])
        self.assertEqual(self.tell(fill_results(own_rows + self.old_rows, 1, 2, 3, 4)),
                         {"results": 4})

    def test_copy_proposes_same_points_under_other_ids(self):
        foreign_rows, own_rows = self.ask(2, "--out", "copy"), self.ask(2)
        self.assertEqual(strip_ids(foreign_rows), strip_ids(own_rows))
        self.assert_foreign_sheet_is_rejected(foreign_rows, own_rows)

    def test_backup_restored_at_same_path_gets_other_ids(self):
        foreign_rows = self.ask(2)
        shutil.rmtree(self.study)
        (self.directory / "copy").rename(self.study)
        self.assert_foreign_sheet_is_rejected(foreign_rows, self.ask(2))

    def test_backup_restored_into_same_inode_gets_other_ids(self):
        foreign_rows = self.ask(2)
        inode = self.database.stat().st_ino
        subprocess.run(["cp", "-a", "copy/.", self.study], cwd=self.directory, check=True)
        self.assertEqual(self.database.stat().st_ino, inode)
        self.assert_foreign_sheet_is_rejected(foreign_rows, self.ask(2))

    def test_run_and_historical_data_get_other_ids(self):
        self.write_config(objective={"command": ["echo", "1"]}, budget=4)
        for out in "copy", "s.study":
            self.run_cli("run", "--out", out)
            self.tell("temp,metal,yield\n50,Co,7\n", "--out", out)
        copy_ids = [row["trial"] for row in self.export_rows("--out", "copy")]
        self.assertEqual(len(copy_ids), 5)
        self.assertCountEqual(set(copy_ids) & set(self.export_column("trial")),
                              [row["trial"] for row in self.old_rows])


if __name__ == "__main__":
    unittest.main()
