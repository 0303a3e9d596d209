"""Valid ECMA-376 and YAML forms that common programs do not write."""

import json
import resource
import signal
import unittest
import zipfile
from unittest import mock
from xml.etree import ElementTree

from support.cli import CliTest
from support.configs import LOSS, REAL
from benchmarks.common.xlsx_builder import make_archive, make_element, make_row, make_workbook

HEADER = make_row("x", "y", "note")
STRICT = "http://purl.oclc.org/ooxml/officeDocument/relationships"


class WorkbookTest(CliTest):
    def setUp(self):
        super().setUp()
        self.write_config(objective=None)

    def tell(self, book, status=0):
        (self.directory / "b.xlsx").write_bytes(book)
        return self.run_cli("tell", "b.xlsx", status=status).stderr

    def assert_read(self, book, *rows):
        self.tell(book)
        self.assertEqual([(r["x"], r["y"], r["note"]) for r in self.export_rows()], list(rows))

    def test_reader_resolves_relationships(self):
        def make_relationships(kind, target):
            return make_element("Relationships",
                                f'<Relationship Id="a" Type="{STRICT}/{kind}" Target="{target}"/>')
        cell = '<r:c xmlns:r="http://purl.oclc.org/ooxml/spreadsheetml/main"><r:v>2</r:v></r:c>'
        self.assert_read(make_archive({
            "_rels/.rels": make_relationships("officeDocument", "/a/book2.xml"),
            "a/book2.xml": make_element("workbook", '<sheet name="A" sheetId="1" r:id="a"/>'),
            "a/_rels/book2.xml.rels": make_relationships("worksheet", "./../Tabs/1.xml"),
            "tabs/1.xml": make_element("worksheet", HEADER, make_row(0.5, cell))}),
                         ("0.5", "2", ""))

    def test_reader_accepts_zip64(self):
        with mock.patch("zipfile.ZIP64_LIMIT", 0), mock.patch("zipfile.ZIP_FILECOUNT_LIMIT", 0):
            book = make_workbook(HEADER, make_row(0.5, 1))
        self.assertIn(b"PK\6\6", book)
        self.assert_read(book, ("0.5", "1", ""))

    def test_reader_decodes_escapes(self):
        note = "_xD83D__xde00_ _x005F_x0041_ _x41_ _xD83D_"
        self.assert_read(make_workbook(HEADER, make_row(0.5, 1, note)),
                         ("0.5", "1", "\U0001F600 _x0041_ _x41_ \uFFFD"))

    def test_reader_accepts_cells_without_references(self):
        rich = '<c t="inlineStr"><is><r><t>a </t></r><r><t>b</t></r><rPh><t>c</t></rPh></is></c>'
        self.assert_read(make_workbook(
            make_row('<c r="b1" t="str"><v>x</v></c>', "y", "note"),
            make_row('<c r="B2"><v>0.5</v></c>', 1, rich),
            make_row("<c/>", 0.25, 2, '<c t="b"><v>true</v></c>')),
            ("0.5", "1", "a b"), ("0.25", "2", "TRUE"))

    def test_inline_string_overrides_value(self):
        both = '<c t="inlineStr"><v>12</v><is><t>12</t></is></c>'
        self.assert_read(make_workbook(HEADER, make_row(0.5, both)), ("0.5", "12", ""))

    def test_dates_are_never_numbers(self):
        styles = ['<xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="81"/>']
        rows = [make_row(0.5, f'<c s="{style}"><v>{days}</v></c>')
                for style, days in [(1, 1.5), (1, 61), (2, 1462)]]
        rows.append(make_row(0.5, '<c t="d"><v>2027-01-02</v></c>'))
        for settings, dates in [("", ["1900-01-01", "1900-03-01", "1904-01-01", "2027-01-02"]),
                                ('<workbookPr date1904="true"/>', ["1904-01-02", "1908-01-02"])]:
            message = self.tell(make_workbook(HEADER, *rows, styles=styles, settings=settings),
                                status=2)
            for date in dates:
                self.assertIn("found the date " + date, message)

    def test_reader_skips_hidden_worksheets(self):
        self.assert_read(make_workbook(HEADER, make_row(0.5, 1), settings="".join(
            f'<sheet name="{state}" state="{state}" r:id="t"/>'
            for state in ["hidden", "veryHidden"])), ("0.5", "1", ""))

    def test_reader_errors_name_the_cause(self):
        locked = bytearray(make_workbook(HEADER))
        locked[locked.index(b"PK\1\2") + 8] |= 1
        changed = bytearray(make_workbook(HEADER))
        changed[changed.index(b"PK\1\2") + 16] ^= 1
        for book, cause in [
                (changed, "CRC"),
                (locked, "has a password"), (make_archive({"xl/workbook.bin": []}), ".xlsb"),
                (make_archive({"a.txt": []}), "no workbook"),
                (make_workbook(HEADER, make_row('<c t="s"><v>x</v></c>'), strings=["<si/>"]),
                 "damaged")]:
            self.assertIn(cause, self.tell(book, status=2))

    def test_characters_invalid_in_xml_round_trip(self):
        labels = ["a\uFFFE", "b\uFFFF", "c\x01", "d\r", "\U0001F600"]
        self.write_config(objective=None, variables=[{"name": "x", "type": "categorical",
                                                      "values": labels}])
        self.run_cli("ask", "-n", len(labels), "--sheet", "a.xlsx")
        with zipfile.ZipFile(self.directory / "a.xlsx") as book:
            ElementTree.fromstring(book.read("xl/sharedStrings.xml"))
        self.assertEqual(self.run_cli_json("tell", "a.xlsx")["blank"], len(labels))

    def test_writer_removes_workbook_after_truncated_temporary_file(self):
        def limit_file_size():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
        self.run_cli("tell", "-", input="x,y\n" + "0.5,1\n" * 1000)
        result = self.run_cli("export", "--sheet", "a.xlsx", status=1, preexec_fn=limit_file_size)
        self.assertIn("Free space in TMPDIR", result.stderr)
        self.assertFalse((self.directory / "a.xlsx").exists())


PROBLEM = f"variables: [{json.dumps(REAL)}]\noutputs: [{json.dumps(LOSS)}]\n"


class YamlTest(CliTest):
    def check(self, text, status=0, encoding="utf-8"):
        (self.directory / "s.yaml").write_bytes(text.encode(encoding))
        result = self.run_cli("check", status=status)
        return result.stderr if status else result.stdout

    def test_parser_accepts_encodings_and_document_markers(self):
        expected = self.check(PROBLEM)
        for encoding in ["utf-8", "utf-16-le", "utf-16-be"]:
            self.assertEqual(self.check("\uFEFF" + PROBLEM, encoding=encoding), expected)
        self.assertEqual(self.check(f"%YAML 1.2\n---\n{PROBLEM}...\n---\n# end\n"), expected)

    def test_parser_errors_name_the_line(self):
        for text, cause, encoding in [
                ("# é", "UTF-8", "latin-1"), ("# \0", "control characters", "utf-8"),
                ("# \x01", "control characters", "utf-16"), ('seed: "1\\0"', "NUL", "utf-8"),
                ("seed: !!binary 1234", "unknown YAML tag", "utf-8"),
                ("seed: !!python/name:a 1", "unknown YAML tag", "utf-8"),
                ("seed: !!str null", 'found "null"', "utf-8"),
                ('"<<": {seed: 1}', 'unknown key "<<"', "utf-8"),
                ("seed: &a [*a]", "without an anchor", "utf-8")]:
            with self.subTest(text):
                message = self.check(f"{PROBLEM}{text}\n", 2, encoding)
                self.assertIn("s.yaml:3: ", message)
                self.assertIn(cause, message)

    def test_merge_keys_follow_precedence(self):
        self.check(f"""outputs: [{json.dumps(LOSS)}]
variables:
- &a {{name: a, type: integer, min: 1, max: 2}}
- &b {{name: b, type: integer, min: 1, max: 3}}
- {{name: c, <<: [*b, *a]}}
""")
        self.assertEqual(self.run_cli_json("check")["points"], 2 * 3 * 3)


if __name__ == "__main__":
    unittest.main()
