"""Workbooks, written and read here without any spreadsheet."""

import unittest
import zipfile
from xml.etree import ElementTree

from support.lab import METAL, TEMP, LabTest, fill_results

# The style with each index: plain, a percentage, a date, a custom date, a number with a unit.
STYLES = """<styleSheet><numFmts><numFmt numFmtId="164" formatCode="[$-407]d\\.\\ mmm"/>
<numFmt numFmtId="165" formatCode='0.0 "days"'/></numFmts><cellStyleXfs><xf numFmtId="14"/>
</cellStyleXfs><cellXfs><xf/><xf numFmtId="10"/><xf numFmtId="16"/><xf numFmtId="164"/>
<xf numFmtId="165"/></cellXfs></styleSheet>"""
STRINGS = "<sst><si><r><t>P</t></r><r><t>_x0064_</t></r><rPh><t>pi</t></rPh></si></sst>"
HEADER = ["temp", "metal", "yield"]


def make_cell(value):
    if not isinstance(value, str):
        return f"<c><v>{value}</v></c>"
    return value if value.startswith("<c") else f'<c t="inlineStr"><is><t>{value}</t></is></c>'


class WorkbookTest(LabTest):
    def write_workbook(self, *worksheets, settings=""):
        path = self.directory / "book.xlsx"
        parts = {"styles": "styles.xml", "sharedStrings": "/xl/strings.xml"}
        links = "".join(f'<Relationship Type="x/{kind}" Target="{target}"/>'
                        for kind, target in parts.items())
        names = ""
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book:
            for i, rows in enumerate(worksheets):
                names += f'<x:sheet name="Tab {i}" r:id="r{i}"/>'
                links += f'<Relationship Id="r{i}" Type="x/worksheet" Target="{i}.xml"/>'
                data = "".join(f"<row>{''.join(map(make_cell, row))}</row>" for row in rows)
                book.writestr(f"xl/{i}.xml", f"<worksheet>{data}</worksheet>")
            book.writestr("xl/workbook.xml", f"<x:workbook>{names}{settings}</x:workbook>")
            book.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
            book.writestr("xl/styles.xml", STYLES)
            book.writestr("xl/strings.xml", STRINGS)
        return path

    def test_reader_parses_each_cell_type(self):
        book = self.write_workbook([["Read me"]], [
            ["Plate 3"], [], ["TEMP ", "Metal", "yield"],
            ['<c s="4"><v>50</v></c>', '<c t="s"><v>0</v></c>', "<c><f>A1</f><v>41.234</v></c>"],
            ["60,5", '<c t="str"><f>A1</f><v>Co</v></c>', '<c s="1"><v>0.573</v></c>', "aside"],
            [70, "Ni", '<c t="str"><f>""</f><v></v></c>']])
        self.assertEqual(self.tell(book), {"results": 2, "earlier": 2, "blank": 1})
        self.assertEqual([row[:3] for row in self.export_points()],
                         [["50", "Pd", "41.234"], ["60.5", "Co", "57.3"]])
        self.assertIn("skipped row 6: no result", self.run_cli("fit", "--data", book).stderr)

    def test_reader_rejects_dates_errors_and_uncalculated_formulas(self):
        self.assert_rejected(self.write_workbook([
            HEADER, [50, '<c s="2"><v>46389</v></c>', 1], [50, "Co", '<c s="3"><v>46508</v></c>'],
            [50, "Co", "<c><f>1+1</f><v/></c>"], [50, "Co", "<c><f>1+1</f><v>0</v></c>"],
            [50, "Co", '<c t="e"><f>1/0</f><v>#DIV/0!</v></c>'], [50, "Co", "1,234"],
        ], settings='<calcPr fullCalcOnLoad="1"/>'),
            "cell B2: expected a label for metal, found the date 2027-01-02",
            "cell C3: expected a number for yield, found the date 2027-05-01",
            "cell C4: this formula has no stored", "(also in row 5)", "#DIV/0!", "cell C7")

    def test_reader_rejects_two_matching_worksheets(self):
        book = self.write_workbook([HEADER, [50, "Co", 1]], [HEADER, [60, "Co", 2]])
        self.assert_rejected(book, "book.xlsx#Tab 0", "book.xlsx#Tab 1")
        self.tell(book.with_name("book.xlsx#Tab 1"))
        self.assertEqual(self.export_column("yield"), ["2"])

    def test_reader_rejects_corrupt_and_unsupported_files(self):
        book = self.write_workbook([HEADER, [50, "Co", 1]])
        book.write_bytes(book.read_bytes()[:-30])
        self.assert_rejected(book, "damaged")
        self.assert_rejected(self.write_workbook([HEADER, ['<c t="s"><v>9</v></c>']]), "damaged")
        self.assert_rejected(self.write_workbook([HEADER, ['<c r="ZZZZ2"><v>9</v></c>']]),
                             "too large")
        book.write_bytes(bytes.fromhex("d0cf11e0a1b11ae1") + bytes(504))
        self.assert_rejected(book, "old .xls", "Save it as .xlsx")
        with zipfile.ZipFile(book, "w") as document:
            document.writestr("content.xml", "<document-content/>")
        self.assert_rejected(book, ".ods", "Save it as .xlsx")

    def test_writer_formats_workbook_and_keeps_labels_as_text(self):
        labels = ["007", "=1+1", "'=1", "<r>b</r>", "_x0041_", "a\nb", " c "]
        self.write_config(variables=[TEMP, {**METAL, "values": labels}])
        self.tell(fill_results(self.ask(40), *range(40)))
        self.run_cli("ask", "-n", 40, "--sheet", "plate.xlsx")
        with zipfile.ZipFile(self.directory / "plate.xlsx") as book:
            tab = ElementTree.fromstring(book.read("xl/worksheets/sheet1.xml"))
            self.assertIn(b"predicted yield", book.read("xl/sharedStrings.xml"))
        self.assertEqual(tab.find(".//{*}pane").get("state"), "frozen")
        self.assertIsNone(tab.find(".//{*}f"))
        for row in tab.findall(".//{*}row")[1:]:
            self.assertEqual([c.get("t", "n" if len(c) else "") for c in row],
                             ["s", "n", "s", "", "s", "", "n", "n"])
        self.run_cli("export", "--sheet", "all.xlsx")
        self.assertEqual(self.tell(self.directory / "all.xlsx"), {"known": 40, "blank": 40})
        self.assertEqual(len(set(self.export_column("metal")[:40])), len(labels))


if __name__ == "__main__":
    unittest.main()
