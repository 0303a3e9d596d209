"""Builds workbooks from XML, in forms that no spreadsheet program would write."""

import io
import zipfile
from collections.abc import Iterable, Mapping

# XML text, or a pair of XML text and its repeat count.
Fragment = str | tuple[str, int]


def make_text_cell(text: str) -> str:
    return f'<c t="inlineStr"><is><t>{text}</t></is></c>'


def make_row(*cells: str | float) -> str:
    """A cell is XML, text or a number."""
    return "<row>" + "".join(f"<c><v>{cell}</v></c>" if not isinstance(cell, str)
                             else cell if cell.startswith("<") else make_text_cell(cell)
                             for cell in cells) + "</row>"


def make_element(name: str, *fragments: Fragment) -> list[Fragment]:
    return [f"<{name}>", *fragments, f"</{name}>"]


def make_archive(parts: Mapping[str, Iterable[Fragment]]) -> bytes:
    file = io.BytesIO()
    force_zip64 = not getattr(zipfile, "ZIP64_LIMIT")  # a test patches it to 0
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, fragments in parts.items():
            with archive.open(name, "w", force_zip64=force_zip64) as part:
                for fragment in fragments:
                    text, count = (fragment, 1) if isinstance(fragment, str) else fragment
                    step = 1 + (1 << 20) // max(1, len(text))
                    for written in range(0, count, step):
                        part.write(text.encode() * min(step, count - written))
    return file.getvalue()


def make_workbook(*rows: Fragment, tabs: int = 1, strings: Iterable[Fragment] = (),
                  styles: Iterable[Fragment] = (), links: Iterable[Fragment] = (),
                  settings: str = "",
                  others: Mapping[str, Iterable[Fragment]] | None = None) -> bytes:
    """Each of the `tabs` worksheets has these rows. `others` adds or replaces parts."""
    names = (f'<sheet name="T{i}" r:id="t"/>' for i in range(tabs))
    return make_archive({
        "xl/workbook.xml": make_element("workbook", settings, *names),
        "xl/_rels/workbook.xml.rels": make_element(
            "Relationships", '<Relationship Id="t" Type="x/worksheet" Target="tab.xml"/>',
            '<Relationship Type="x/sharedStrings" Target="strings.xml"/>',
            '<Relationship Type="x/styles" Target="styles.xml"/>', *links),
        "xl/tab.xml": make_element("worksheet", *rows),
        "xl/strings.xml": make_element("sst", *strings),
        "xl/styles.xml": make_element("cellXfs", *styles),
        **(others or {})})
