"""Sheets that are easy to misread: each is read correctly, or rejected with its cause."""

import io
import json
import unittest
import zipfile

from benchmarks.common.xlsx_builder import make_archive, make_row, make_workbook
from support.lab import METAL, TEMP, YIELD, LabTest, fill_results

HEADER = "temp,metal,yield\n"
BASE = {"name": "base", "type": "categorical", "values": ["KOH", "CsF"], "before": "KOH"}
PERCENT_STYLES = ['<xf numFmtId="0"/><xf numFmtId="10"/>']


def make_percent_cell(fraction):
    return f'<c s="1"><v>{fraction}</v></c>'


def make_hidden_row(*cells, attribute='hidden="1"'):
    return make_row(*cells).replace("<row>", f"<row {attribute}>")


def make_merges(*ranges):
    return "".join(f'<mergeCell ref="{cells}"/>' for cells in ranges)


class SheetTest(LabTest):
    def write_workbook(self, *rows, name="b.xlsx", **parts):
        path = self.directory / name
        header = make_row("temp", "metal", "yield", "status")
        path.write_bytes(make_workbook(header, *rows, **parts))
        return path

    def write_table_config(self, path, outputs=(YIELD,), **objective):
        self.write_config(variables=[{"name": "temp", "type": "ordinal", "values": [50, 60, 90]},
                                     {**METAL, "values": ["Co"]}], outputs=outputs,
                          objective={"table": path, **objective}, budget=3)


class PercentTest(SheetTest):
    def test_percentages_do_not_depend_on_stored_percentages(self):
        self.tell(HEADER + "50,Co,0.5%\n60,Co,0.8%\n")
        self.tell(HEADER + "70,Co,45%\n80,Co,62%\n")
        self.assertEqual(self.export_column("yield"), ["0.5", "0.8", "45", "62"])
        self.assertEqual(self.run_cli_json("status")["best"]["outputs"], {"yield": 62})

    def test_workbook_percentages_are_read_as_shown_and_round_trip(self):
        for temp, fraction in [(50, 0.005), (60, 0.008), (70, 0.45)]:
            self.tell(self.write_workbook(make_row(temp, "Co", make_percent_cell(fraction)),
                                          styles=PERCENT_STYLES))
        self.run_cli("export", "--sheet", "all.xlsx")
        self.assertEqual(self.tell(self.directory / "all.xlsx"), {"known": 3})
        self.assertEqual(self.export_column("yield"), ["0.5", "0.8", "45"])

    def test_stored_fractions_require_the_percent_key(self):
        self.tell(HEADER + "50,Co,0.4\n60,Co,0.7\n")
        self.assert_rejected(HEADER + "70,Co,85%\n", "cell C2", "percent: fraction")
        for temp, percent in [(70, "fraction"), (80, "points")]:
            self.write_config(outputs=[{**YIELD, "percent": percent}])
            self.tell(HEADER + f"{temp},Co,85%\n")
        self.assertEqual(self.export_column("yield"), ["0.4", "0.7", "0.85", "85"])

    def test_correction_by_a_factor_of_100_is_a_change(self):
        rows = self.ask(1)
        self.tell(fill_results(rows, "0.5%"))
        self.assert_rejected(fill_results(rows, "50%"), "has yield 0.5, but the sheet says 50")

    def test_table_objective_follows_the_percent_key(self):
        self.write_file("t.csv", HEADER + "50,Co,0.4\n60,Co,85%\n90,Co,0.9%\n")
        self.write_table_config("t.csv")
        self.assertIn("percent: points", self.run_cli("run", status=2).stderr)
        self.write_table_config("t.csv", [{**YIELD, "percent": "fraction"}])
        self.assertEqual(self.run_cli_json("run")["best"]["outputs"], {"yield": 0.85})

    def test_descriptors_follow_the_percent_key(self):
        self.write_file("d.csv", "metal,purity\nCo,0.4\nNi,85%\nPd,0.9\n")
        self.write_config(variables=[{**METAL, "descriptors": "d.csv"}])
        self.assertIn("cell B3", self.run_cli("check", status=2).stderr)
        self.write_config(variables=[{**METAL, "descriptors": "d.csv", "percent": "fraction"}])
        self.run_cli("check")


class ColumnTest(SheetTest):
    def test_similar_columns_stop_the_import_until_mapped(self):
        self.write_config(variables=[TEMP, METAL, BASE], outputs=[YIELD, {"name": "colour"}])
        sheet = ("temp,metal,yield,Base used,color,Notes,State,who\n"
                 "50,Co,0,CsF,red,spilt,failed,me\n")
        pairs = ["Base used=base", "color=colour", "Notes=note", "State=status"]
        self.assert_rejected(sheet, *[f"--map '{pair}'" for pair in pairs], "4 problems")
        output = self.run_tell(sheet, *[f"--map={pair}" for pair in pairs]).stdout
        self.assertIn("Unread columns: who\n", output)
        self.assertEqual(self.export_points(),
                         [["50", "Co", "CsF", "0", "red", "me", "failed", "spilt"]])

    def test_similar_columns_are_detected_by_name_or_content(self):
        self.write_config(variables=[TEMP, METAL, BASE])
        for name in ["bsae", "Bases", "params_base", "BASE (2 eq)", "Trial ID"]:
            self.assert_rejected(f"temp,metal,yield,{name}\n50,Co,1,CsF\n", "cell D1")
        self.assert_rejected("temp,metal,yield,Outcome\n50,Co,0,failed\n", "'Outcome=status'")
        [row] = self.ask(1)
        self.assert_rejected(f"trial,Temperature,yield\n{row['trial']},82,1\n", "Temperature=temp")

    def test_unread_columns_are_listed(self):
        sheet = "temp,metal,yield,Date,,Notes\n50,Co,1,May,x,a\n"
        summary = json.loads(self.run_tell(sheet, "--json", "--map", "Notes=").stdout)
        self.assertEqual(summary["unread_columns"], ["Date", "(unnamed, at E1)", "Notes"])

    def test_map_displaces_and_swaps_columns(self):
        self.tell("temp,metal,yield,y=2\n50,Co,1,2\n", "--map", "y=2=yield")
        self.tell("yield,metal,temp\n60,Co,3\n", "--map", "yield=temp", "--map", "temp=yield")
        self.assertEqual([row[:3] for row in self.export_points()],
                         [["50", "Co", "2"], ["60", "Co", "3"]])

    def test_invalid_map_is_rejected(self):
        for entries, cause in [(["a"], "expected 'SHEET COLUMN=NAME'"), (["a=yeild"], '"yield"'),
                               (["b=note"], "header lacks"), (["a=note", "a=trial"], "twice")]:
            result = self.run_tell("temp,metal,yield,a\n50,Co,1,\n",
                                   *[f"--map={entry}" for entry in entries], status=2)
            self.assertIn(cause, result.stderr)

    def test_fit_rejects_an_unread_column_of_failures(self):
        self.write_file("d.csv", "temp,metal,yield,State\n50,Co,1,done\n60,Co,0,failed\n")
        self.assertIn('missing column "status"',
                      self.run_cli("fit", "--data", "d.csv", status=2).stderr)


class WorkbookTest(SheetTest):
    def test_merged_settings_labels_and_status_apply_to_all_rows(self):
        self.tell(self.write_workbook(
            make_row(50, "Ni", 0, "failed"), make_row(60, "<c/>", 0), make_row("<c/>", "Pd", 0),
            make_row(70, "Co", 5), make_merges("D2:D4", "B2:B4", "A3:A4", "F1:XFD1048576")))
        self.assertEqual([row[:4] for row in self.export_points()], [
            ["50", "Ni", "0", "failed"], ["60", "Ni", "0", "failed"], ["60", "Ni", "0", "failed"],
            ["70", "Co", "5", "done"]])

    def test_merged_result_is_rejected(self):
        self.assert_rejected(self.write_workbook(make_row(50, "Ni", 7), make_row(60, "Ni"),
                                                 make_merges("C2:C3")), "cell C3", "merged")

    def test_hidden_rows_require_a_choice(self):
        book = self.write_workbook(make_row(50, "Co", 1), make_hidden_row(60, "Co", 999),
                                   make_hidden_row(90, "Co", 5, attribute='ht="0"'))
        self.assert_rejected(book, "rows 3-4", "--hidden read", "--hidden skip")
        self.assertIn('"maybe"', self.run_tell(book, "--hidden", "maybe", status=2).stderr)
        self.assertIn("skipped rows 3-4", self.run_tell(book, "--hidden", "skip").stderr)
        self.assertEqual(self.export_column("yield"), ["1"])
        self.assertIn("rows 3-4", self.run_tell(book, "--hidden", "read").stderr)
        self.assertEqual(self.export_column("yield"), ["1", "999", "5"])

    def test_table_objective_requires_a_choice_for_hidden_rows(self):
        self.write_workbook(make_row(50, "Co", 1), make_hidden_row(60, "Co", 999))
        self.write_table_config("b.xlsx")
        self.assertIn("hidden: skip", self.run_cli("run", status=2).stderr)
        self.write_table_config("b.xlsx", hidden="skip")
        self.assertEqual(self.run_cli_json("run")["best"]["outputs"], {"yield": 1})

    def test_models_require_a_choice_for_hidden_rows(self):
        book = self.write_workbook(*[make_row(50 + i, "Co", i) for i in range(6)],
                                   make_hidden_row(90, "Co", 999))
        self.assertIn("row 8", self.run_cli("fit", "--data", book, status=2).stderr)
        self.assertIn("from 6 rows", self.run_cli("fit", "--data", book, "--hidden=skip").stdout)
        points = self.run_cli_json("predict", book, "--data", book, "--hidden=read")["points"]
        self.assertEqual(len(points), 7)

    def test_hidden_columns_are_named(self):
        row = make_row(50, "Co", 1)
        self.assert_rejected(self.write_workbook(row, '<col min="3" max="3" hidden="true"/>'),
                             '"yield" is hidden', "--hidden read")
        book = self.write_workbook(row, '<col min="1" max="2" hidden="1"/>')
        self.assertIn('hidden column "metal" is read', self.run_tell(book).stderr)

    def test_hidden_worksheet_with_the_columns_is_named(self):
        book = self.write_workbook(make_row(50, "Co", 1),
                                   settings='<sheet name="Old" state="hidden" r:id="t"/>')
        self.assertIn("b.xlsx#Old", self.run_tell(book).stderr)

    def test_worksheet_is_selected_whatever_the_file_name(self):
        for temp, name in [(50, "two.xlsm"), (60, "run #2.XLTX"), (70, "book")]:
            self.write_workbook(make_row(temp, "Co", 1), name=name, tabs=2)
            self.tell(self.directory / f"{name}#T1")
        self.assertEqual(self.export_column("temp"), ["50", "60", "70"])

    def test_backslashes_in_part_names_are_separators(self):
        book = self.write_workbook(make_row(50, "Co", 1))
        with zipfile.ZipFile(io.BytesIO(book.read_bytes())) as source:
            book.write_bytes(make_archive({
                name.replace("/", "\\"): [source.read(name).decode().replace("tab", "\\xl\\tab")]
                for name in source.namelist()}))
        self.assertEqual(self.tell(book), {"results": 1, "earlier": 1})

    def test_extensions_inside_a_cell_are_skipped(self):
        extension = "<extLst><ext><c><v>9</v></c><f>A1</f><t>x</t><row/></ext></extLst>"
        self.tell(self.write_workbook(make_row(50, "Co", f"<c><v>12</v>{extension}</c>")))
        self.assertEqual(self.export_column("yield"), ["12"])


class RowTest(SheetTest):
    def test_unfinished_rows_are_no_results_in_any_reader(self):
        self.write_file("t.csv", "temp,metal,yield,status\n50,Co,1,done\n60,Co,2,\n"
                        "90,Co,999,failed\n90,Co,999,Abandoned\n90,Co,999,pending\n"
                        "90,Co,999,RUNNING\n60,Co,PENDING,\n")
        self.write_table_config("t.csv")
        result = self.run_cli("run", "--json")
        self.assertIn("skipped rows 4-7", result.stderr)
        self.assertCountEqual(self.export_column("yield"), ["1", "2", ""])
        point = self.run_cli_json("predict", "-", "--data", "t.csv", input="temp,metal\n90,Co\n")
        self.assertLess(point["points"][0]["mean"]["yield"], 10)
        self.assertEqual(self.tell(self.directory / "t.csv", "--fresh"),
                         {"results": 2, "failed": 1, "abandoned": 1, "blank": 3, "earlier": 4})

    def test_status_in_full_width_letters_is_read(self):
        self.assertEqual(self.tell("temp,metal,yield,status\n50,Co,0,Ｆａｉｌｅｄ\n"),
                         {"failed": 1, "earlier": 1})

    def test_running_trial_stays_open(self):
        [row] = fill_results(self.ask(1), 5)
        self.assertEqual(self.tell([{**row, "status": "running"}]), {"partial": 1})

    def test_first_row_with_approximate_values_is_data(self):
        self.write_config(variables=[TEMP])
        for row in ["reflux,~85", "reflux,ca. 85", "rt,>99"]:
            self.assert_rejected(f"temp,yield\n{row}\n50,1\n", "cell A2", "cell B2")

    def test_every_skipped_row_is_named(self):
        warnings = json.loads(self.run_tell(
            "Plate 3\ntemp,metal,yield,who\n°C,-,mol L-1,\n50,Co,1,\n,,,me\ntemp,metal,yield,who\n"
            "60,Co,,\n", "--json").stdout)["warnings"]
        self.assertEqual([warning.split(": ")[1] for warning in warnings],
                         [f"skipped row {number}" for number in [1, 3, 6, 5, 7]])

    def test_table_objective_names_other_labels(self):
        self.write_table_config("t.csv")
        self.write_file("t.csv", HEADER + "50,Co,1\n60,co,9\n")
        self.assertIn('cell B3: unknown label "co"', self.run_cli("run", status=2).stderr)
        self.write_file("t.csv", HEADER + "50,Co,1\n60,Cu,9\n")
        self.assertRegex(self.run_cli("run").stderr, 'skipped row 3: .*metal "Cu"')

    def test_exports_of_other_optimizers_are_read(self):
        sheet = ("NAME,temp,metal,yield\nTYPE,DATA,DATA,DATA\n0,50,Co,1\n"
                 + "1,60,Ni,PENDING\n" * 1000)
        self.assertEqual(self.tell(sheet), {"results": 1, "earlier": 1, "blank": 1000})
        sheet = "value,params_temp,params_metal,state\n2,70,Pd,COMPLETE\n,80,Pd,FAIL\n"
        pairs = ["value=yield", "params_temp=temp", "params_metal=metal", "state=status"]
        self.assertEqual(self.tell(sheet, *[f"--map={pair}" for pair in pairs]),
                         {"results": 1, "failed": 1, "earlier": 2})

    def test_equal_errors_are_grouped(self):
        lines = self.run_tell(HEADER + "50,Co,n.d.\n" * 1500, status=2).stderr.splitlines()
        self.assertEqual(len(lines), 2)
        self.assertRegex(lines[0], r"cell C2: .*\(also in rows 3-1501\)")
        self.assertIn("1500 problems, so", lines[1])


class RecordedTextTest(SheetTest):
    TEXTS = ["Na", "12E3", "2024.10", "1D2", "007 ", "9007199254740993", "-01.5", "1,2", "1e999",
             "+49", "1,234"]

    def setUp(self):
        super().setUp()
        self.write_config(outputs=[YIELD, {"name": "lot"}])

    def test_text_survives_the_store_and_every_export(self):
        self.tell("temp,metal,yield,lot,note\n" + "".join(
            f'{50 + i},Co,{-i},"{text}",Na\n' for i, text in enumerate([*self.TEXTS, 12.5])))
        for name in ["a.csv", "a.xlsx"]:
            self.run_cli("export", "--sheet", name)
            self.assertEqual(self.tell(self.directory / name), {"known": len(self.TEXTS) + 1})
        self.assertEqual(self.export_column("lot"), [*self.TEXTS, "12.5"])
        trials = self.run_cli_json("export")["trials"]
        self.assertEqual([trial["outputs"]["lot"] for trial in trials], [*self.TEXTS, 12.5])
        self.assertEqual(trials[0]["note"], "Na")

    def test_measurement_is_a_json_number_from_sheets_and_objectives(self):
        values = {"12.50": 12.5, "3.0": 3, "-1.50": -1.5, "1.5e-3": 0.0015, "1e5": 1e5, "1.10": 1.1,
                  "1.5D+03": 1500, "1700000000000001": 1700000000000001, "2024.11": 2024.11}
        values |= {code: code for code in ["007", "12E3", "2024.10", "1D2", "9007199254740993"]}

        def assert_values_are_kept():
            self.assertEqual(self.export_column("lot"), list(values))
            trials = self.run_cli_json("export")["trials"]
            self.assertEqual([trial["outputs"]["lot"] for trial in trials], list(values.values()))
            self.assertEqual(self.run_cli_json("status")["best"]["outputs"]["lot"], 12.5)
            for name in ["a.csv", "a.xlsx"]:
                self.run_cli("export", "--sheet", name)
                self.assertEqual(self.tell(self.directory / name), {"known": len(values)})

        self.tell("temp,metal,yield,lot\n" + "".join(
            f"{50 + i},Co,{-i},{text}\n" for i, text in enumerate(values)))
        assert_values_are_kept()
        self.setUp()
        self.write_file("w.sh", f"i=0; for text in {' '.join(values)}; do "
                                "read -r _; echo $i $text; i=$((i - 1)); done")
        self.write_config(outputs=[YIELD, {"name": "lot"}], objective={"worker": "sh w.sh"},
                          budget=len(values), strategy="random", noise="none")
        self.run_cli("run")
        assert_values_are_kept()

    def test_workbook_has_measurements_as_formatted_numbers(self):
        self.tell("temp,metal,yield,lot\n50,Co,1,-12.50\n51,Co,2,1.50E+03\n52,Co,3,2024.10\n")
        self.run_cli("export", "--sheet", "a.xlsx")
        with zipfile.ZipFile(self.directory / "a.xlsx") as archive:
            cells, styles, strings = (archive.read(f"xl/{name}.xml").decode() for name in [
                "worksheets/sheet1", "styles", "sharedStrings"])
        self.assertRegex(cells, r'"E2" s="\d+"><v>-12.5<.*"E3" s="\d+"><v>1500<')
        self.assertRegex(styles, r'formatCode="0\.00".*formatCode="0\.00E\+00"')
        self.assertIn(">2024.10<", strings)

    def test_reformatted_measurement_is_no_correction(self):
        self.tell("temp,metal,yield,lot\n50,Co,1,12.50\n51,Co,2,-0.0\n52,Co,3,007\n")
        rows = self.export_rows()
        sheet = [{**row, "lot": lot} for row, lot in zip(rows, ["1.250E+01", "-0", "007"])]
        self.assertEqual(self.tell(sheet), {"known": 3})
        self.assert_rejected([{**rows[2], "lot": "0007"}], "has lot 007, but the sheet says 0007")

    def test_text_is_displayed_as_typed_and_keeps_its_number(self):
        self.assertIn("12.50", self.run_tell("temp,metal,yield,lot\n50,Co,1,12.50\n").stdout)
        self.write_config(outputs=[YIELD, {"name": "lot", "max": 20}])
        self.assertEqual(self.run_cli_json("status")["best"]["outputs"], {"yield": 1, "lot": 12.5})

    def test_decimal_comma_gives_a_number(self):
        self.tell("temp;metal;yield;lot\n50;Co;1;0,5\n60;Co;2;12,50\n")
        self.assertEqual(self.export_column("lot"), ["0.5", "12.50"])
        self.assertEqual(self.run_cli_json("status")["best"]["outputs"]["lot"], 12.5)

    def test_table_objective_replays_text(self):
        self.write_file("t.csv", "temp,metal,yield,lot\n50,Co,1,007\n60,Co,2,Na\n90,Co,3,1.10\n")
        self.write_table_config("t.csv", [YIELD, {"name": "lot"}])
        self.run_cli("run")
        self.assertCountEqual(self.export_column("lot"), ["007", "Na", "1.10"])


if __name__ == "__main__":
    unittest.main()
