"""Sheets that are saved again by LibreOffice, under an English and a German locale."""

import re
import shutil
import subprocess
import unittest
import zipfile

from support.cli import format_csv, parse_csv
from support.lab import LabTest, fill_results

LABELS = ["007", "7", "1.0", "1", "0.8", "1.000", "1e3", "5%", "1,5", "no", "NO", "true", "1-2",
          "MAR1", "2027-01-02", "=1+1", "-x", "<b>", "$(date)", "a\"b,c", "µ; ö",
          "CC(N(C)C)=O", "12345678901234567890"]
VARIABLES = [
    {"name": "Temp (°C)", "type": "real", "min": -20, "max": 5000, "step": 0.1},
    {"name": "rate", "type": "real", "min": 1e-9, "max": 1e9, "scale": "log"},
    {"name": "molar", "type": "ordinal", "values": [0.057, 0.1, 0.153, 1.234, 1234]},
    {"name": "label", "type": "categorical", "values": LABELS},
]
COUNT = 120
PROFILE = """<?xml version="1.0"?><oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Setup/L10N"><prop oor:name="ooSetupSystemLocale">
<value>{}</value></prop></item></oor:items>"""


class LibreOfficeTest(LabTest):
    def convert_file(self, name, target, *options):
        """Returns the file that LibreOffice writes."""
        subprocess.run(["soffice", f"-env:UserInstallation={(self.directory / 'profile').as_uri()}",
                        "--headless", *options, "--convert-to", target, "--outdir", "saved", name],
                       cwd=self.directory, check=True, capture_output=True)
        return (self.directory / "saved" / name).with_suffix("." + target.partition(":")[0])

    def write_filled_sheets(self):
        """Each result is 12.5, and in the workbook a formula that LibreOffice must calculate."""
        self.run_cli("ask", "-n", COUNT, "--sheet", "blank.xlsx")
        rows = fill_results(parse_csv(self.run_cli("ask", "--pending").stdout), *[12.5] * COUNT)
        (self.directory / "text.csv").write_text(format_csv(rows), encoding="utf-8-sig")
        with zipfile.ZipFile(self.directory / "blank.xlsx") as blank, \
                zipfile.ZipFile(self.directory / "book.xlsx", "w") as book:
            for part in blank.namelist():
                book.writestr(part, re.sub(rb'(<c r="F\d+" s="\d+")/>', rb"\1><f>25/2</f></c>",
                                           blank.read(part)))
        return [[*list(row.values())[1:5], "12.5", "done", ""] for row in rows]

    def assert_round_trip(self, locale, language, separator, result):
        self.write_config(variables=VARIABLES)
        (self.directory / "profile/user").mkdir(parents=True)
        self.write_file("profile/user/registrymodifications.xcu", PROFILE.format(locale))
        expected = self.write_filled_sheets()
        self.assertEqual(len({row[3] for row in expected}), len(LABELS))
        to_csv = f"csv:Text - txt - csv (StarCalc):{ord(separator)},34,76,1,,{language}"
        sources = {"book.xlsx": [], "text.csv": [f"--infilter=CSV:44,34,76,1,,{language}"]}
        for saved in [self.convert_file(name, target, *options) for name, options in sources.items()
                      for target in ["xlsx", to_csv]]:
            with self.subTest(saved=saved.name):
                copy = shutil.copytree(self.database.parent, saved.with_name(saved.name + ".study"))
                self.assertEqual(self.tell(saved, "--out", copy), {"results": COUNT})
                self.assertEqual(self.export_points("--out", copy), expected)
        self.assertIn(separator + result, (self.directory / "saved/book.csv").read_text("utf-8"))

    def test_round_trip_in_english_locale(self):
        self.assert_round_trip("en-US", 1033, ",", "12.5")

    def test_round_trip_in_german_locale(self):
        self.assert_round_trip("de-DE", 1031, ";", "12,5")


if __name__ == "__main__":
    unittest.main()
