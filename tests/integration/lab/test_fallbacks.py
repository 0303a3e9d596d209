"""Each front end counts the random points that replace those of a failed model fit."""

import sqlite3
import unittest
from contextlib import closing

from support.lab import LabTest, fill_results

CAUSE = "the <matrix> is singular"


class FallbacksTest(LabTest):
    def test_count_and_cause_are_shown(self):
        self.tell(fill_results(self.ask(4)[:3], 1, 2, 3))
        self.assertNotIn("fallbacks", self.run_cli_json("status"))
        with closing(sqlite3.connect(self.database)) as database, database:
            database.execute("UPDATE trials SET proposer = ? WHERE number > 2",
                             [f"random_fallback: {CAUSE}"])
        self.assertEqual(self.run_cli_json("status")["fallbacks"], {"count": 2, "cause": CAUSE})
        self.assertIn(f"failed: 2. Latest cause: {CAUSE}", self.run_cli("status").stdout)
        self.assertEqual(self.run_cli_json("ask", "--pending")["fallbacks"]["count"], 1)
        self.assertIn(f"failed: 1. Latest cause: {CAUSE}", self.run_cli("ask", "--pending").stderr)
        self.run_cli("report")
        self.assertIn("failed: 2. Latest cause: the &lt;matrix&gt; is singular",
                      self.database.with_name("report.html").read_text())


if __name__ == "__main__":
    unittest.main()
