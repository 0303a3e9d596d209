"""An ask/tell study without an objective, whose sheets are lists of rows."""

import json

from support.cli import CliTest, format_csv, parse_csv

TEMP = {"name": "temp", "type": "real", "min": 20, "max": 140, "step": 0.5}
METAL = {"name": "metal", "type": "categorical", "values": ["Co", "Ni", "Pd"]}
YIELD = {"name": "yield", "goal": "maximize"}


def fill_results(rows, *results):
    return [{**row, "yield": result} for row, result in zip(rows, results)]


class LabTest(CliTest):
    def setUp(self):
        super().setUp()
        self.write_config()

    def write_config(self, **keys):
        super().write_config(**{"variables": [TEMP, METAL], "outputs": [YIELD], "objective": None,
                                "budget": None, **keys})

    def ask(self, count, *arguments):
        return parse_csv(self.run_cli("ask", "-n", count, *arguments).stdout)

    def run_tell(self, sheet, *arguments, status=0):
        """`sheet` is a list of rows, CSV text, or the Path of a file."""
        text = format_csv(sheet) if isinstance(sheet, list) else sheet
        if isinstance(text, str):
            return self.run_cli("tell", "-", *arguments, input=text, status=status)
        return self.run_cli("tell", sheet, *arguments, status=status)

    def tell(self, sheet, *arguments):
        """Returns the nonzero counts of `tell --json`."""
        summary = json.loads(self.run_tell(sheet, "--json", *arguments).stdout)
        return {key: count for key, count in summary.items() if type(count) is int and count}

    def assert_rejected(self, sheet, *causes):
        """Asserts that `tell` fails, names each cause, and leaves the database unchanged."""
        before = self.database.exists() and self.database.read_bytes()
        message = self.run_tell(sheet, status=2).stderr
        for cause in causes:
            self.assertIn(cause, message)
        self.assertEqual(self.database.exists() and self.database.read_bytes(), before)
