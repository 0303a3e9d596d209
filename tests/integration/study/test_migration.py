"""A study of store format 1 opens whole, and only a write migrates it."""

import contextlib
import shutil
import sqlite3
import unittest
from pathlib import Path

from support.cli import CliTest, drop_permission_override, parse_csv

FIXTURE = Path(__file__).with_name("format-1")
EXPECTED_EXPORT = (FIXTURE / "export.csv").read_text(encoding="utf-8")
CORRECTION = EXPECTED_EXPORT.replace("0.16055824131336333,4,done", "5,4,done", 1)
COLUMNS = """SELECT m.type, m.name, c.* FROM sqlite_master m
             LEFT JOIN pragma_table_info(m.name) c ORDER BY m.name, c.cid"""


class MigrationTest(CliTest):
    def setUp(self):
        super().setUp()
        shutil.copy(FIXTURE / "s.yaml", self.directory)
        shutil.copytree(FIXTURE / "stored", self.database.parent)

    def query(self, statement):
        with contextlib.closing(sqlite3.connect(self.database)) as database, database:
            return database.execute(statement).fetchall()

    def assert_unchanged(self):
        self.assertEqual(self.database.read_bytes(), (FIXTURE / "stored/study.db").read_bytes())

    def test_reads_and_rejected_writes_change_nothing(self):
        self.assertEqual(self.run_cli("export").stdout, EXPECTED_EXPORT)
        for command in "status", "report", "ask --pending":
            self.run_cli(command)
        self.run_cli("tell", "-", "--correct", "--dry-run", input=CORRECTION)
        self.run_cli("tell", "-", input=CORRECTION, status=2)
        self.assert_unchanged()

    def test_read_only_directory_opens(self):
        self.database.chmod(0o444)
        self.database.parent.chmod(0o555)
        options = {"preexec_fn": drop_permission_override}
        self.assertEqual(self.run_cli_json("status", **options)["evaluations"], 12)
        self.assertEqual(self.run_cli("export", **options).stdout, EXPECTED_EXPORT)
        self.run_cli("ask", "--set", "budget=13", status=1, **options)
        self.assert_unchanged()

    def test_run_migrates_to_schema_of_new_store(self):
        old_rows = self.query("SELECT * FROM trials")
        result = self.run_cli_json("run", "--budget", 16)
        self.assertEqual((result["evaluations"], result["unused"]), (16, 0))
        self.assertEqual(self.export_rows()[:12],
                         [row | {"duration": ""} for row in parse_csv(EXPECTED_EXPORT)])
        self.assertEqual(self.query("SELECT * FROM trials")[:12],
                         [(*row, *[None] * 7) for row in old_rows])
        self.assertEqual(self.query("PRAGMA user_version"), [(2,)])
        migrated_columns = self.query(COLUMNS)
        self.run_cli("ask", "--fresh")
        self.assertEqual(self.query(COLUMNS), migrated_columns)

    def test_old_id_takes_correction(self):
        self.run_cli("ask", "--set", "budget=13")
        self.run_cli("tell", "-", "--correct", input=CORRECTION)
        self.assertEqual(self.run_cli_json("status")["best"]["trial"], "bkcs-0001")

    def test_state_key_of_format_1_still_matches(self):
        """The key decides whether the optimiser's saved state is restored."""
        statement = "SELECT substr(memory_key, instr(memory_key, 'strategy')) FROM series"
        expected = self.query(statement)
        self.run_cli("run")
        self.assertEqual(self.query(statement), expected)

    def test_state_of_other_size_is_ignored(self):
        for size in 0, 3, 8, 8001:
            self.query(f"UPDATE series SET memory = zeroblob({size})")
            self.assertEqual(len(self.run_cli_json("ask", "--set", "budget=99")["trials"]), 1)


if __name__ == "__main__":
    unittest.main()
