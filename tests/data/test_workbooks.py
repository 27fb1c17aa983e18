"""Merged cells, errors and formulas, in each kind of workbook."""

import io
import zipfile

import pytest
import xlwt
from openpyxl import load_workbook

from seqsvm import Error
from tests.data.reading import labels, load, workbook, write, zipped

CELLS = [
    ("My title",),
    ("label", "group", "text"),
    ("farm", "ann", "the wheat is ripe"),
    (None, None, "oats and barley grow"),
    (None, "bob", "the cows are out"),
    (2.0, None, "a loan from the bank"),
]
MERGES = [(0, 0, 0, 2), (2, 4, 0, 0), (2, 3, 1, 1), (4, 5, 1, 1)]
"""The first and last row and the first and last column, from 0."""


def xlsx(rows, merges=()):
    book = load_workbook(io.BytesIO(workbook(*rows)))
    for top, bottom, left, right in merges:
        book.active.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
    book.save(content := io.BytesIO())
    return content.getvalue()


def xls(rows, merges=()):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet", cell_overwrite_ok=True)
    for merge in merges:
        sheet.merge(*merge)
    for row, cells in enumerate(rows):
        for column, value in enumerate(cells):
            if value == "#N/A":
                sheet.row(row).set_cell_error(column, "#N/A!")
            else:
                sheet.write(row, column, value)
    book.save(content := io.BytesIO())
    return content.getvalue()


def ods(rows, merges=()):
    """With two empty rows first, written as one that repeats."""
    heights = {(top, left): bottom - top + 1 for top, bottom, left, _ in merges}

    def cell(value, height):
        if value is None:
            return "<table:covered-table-cell/>"
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        if value == "#N/A":
            kind += ' office:string-value="" calcext:value-type="error"'
        return (
            f'<table:table-cell office:value-type={kind} table:number-rows-spanned="{height}">'
            f"<text:p>{value}</text:p></table:table-cell>"
        )

    table = '<table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>'
    for row, values in enumerate(rows):
        cells = "".join(cell(value, heights.get((row, column), 1)) for column, value in enumerate(values))
        table += f"<table:table-row>{cells}</table:table-row>"
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    spaces += ' xmlns:calcext="urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"'
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Sheet">{table}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return content.getvalue()


BOOKS = {"xlsx": xlsx, "xls": xls, "ods": ods}


@pytest.mark.parametrize("format", BOOKS)
def test_every_row_has_the_merged_label_and_group(format, warnings):
    dataset = load(write(f"t.{format}", BOOKS[format](CELLS, MERGES)), columns={"group": "group"})
    assert dataset.items.content() == [cells[2] for cells in CELLS[2:]]
    assert (labels(dataset), dataset.groups.tolist()) == (["farm", "farm", "farm", "2"], [0, 0, 1, 1])
    assert (dataset.settings.format, warnings) == (format, [])


@pytest.mark.parametrize("format", BOOKS)
def test_a_workbook_that_is_cut_short_is_named(format):
    with pytest.raises(Error, match=f"t.{format} .*damaged"):
        load(write(f"t.{format}", BOOKS[format](CELLS, MERGES)[:700]))


GOOD = [("text", "label"), ("the wheat is ripe", "farm"), ("a loan from the bank", "money")]


def test_an_error_is_missing_and_named(warnings):
    write("t.xlsx", workbook(Notes=[["#REF!"]], Data=[*GOOD, ("oats and barley", "#N/A")]))
    assert labels(load("t.xlsx")) == ["farm", "money"]
    assert [warning[:22] for warning in warnings] == ["t.xlsx: 1 cell holds a", "Left out 1 item with n"]
    assert "#N/A in B4" in warnings[0]


@pytest.mark.parametrize(("format", "address"), [("xls", "B4"), ("ods", "B6")])
def test_an_error_is_named_in_the_other_workbooks_too(format, address, warnings):
    write(f"t.{format}", BOOKS[format]([*GOOD, ("oats and barley", "#N/A")]))
    assert labels(load(f"t.{format}")) == ["farm", "money"]
    assert warnings[0].startswith(f"t.{format}: 1 cell holds an error, and read as empty: #N/A in {address}.")


def test_an_error_that_was_saved_as_csv_is_no_class(warnings):
    assert labels(load(write("t.csv", "text,label\na b c,x\nd e f,#N/A\ng h i,y\n"))) == ["x", "y"]
    assert "spreadsheet's error" in warnings[0] and "t.csv:3" in warnings[0]


@pytest.mark.parametrize(
    ("cell", "named", "expected"),
    [
        ('<c r="B4"><f>B2</f><v/></c>', True, []),
        ('<c r="B4"><f>B2</f><v>0</v></c>', True, []),  # as XlsxWriter stores any formula
        ('<c r="B4" t="str"><f>B2</f><v>farm</v></c>', False, ["farm"]),
        ('<c r="B4" t="str"><f>""</f><v></v></c>', False, []),
    ],
)
def test_a_formula_with_no_stored_result_is_named(cell, named, expected, warnings):
    with zipfile.ZipFile(io.BytesIO(workbook(*GOOD, ("oats and barley",)))) as book:
        files = {name: book.read(name).decode() for name in book.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    files[sheet] = files[sheet].replace("</row></sheetData>", f"{cell}</row></sheetData>")
    assert labels(load(write("t.xlsx", zipped(files)))) == ["farm", "money", *expected]
    assert any("1 formula has no stored result" in each and "B4" in each for each in warnings) == named


def test_init_names_the_formulas_when_it_finds_no_labels(cli):
    write("t.xlsx", workbook(GOOD[0], *((text, "=A1") for text, _ in GOOD[1:])))
    assert "2 formulas have no stored result" in cli("init", "t.xlsx", code=2).err


def test_escaped_characters():
    write("t.xlsx", workbook(*GOOD, ("one_x000B_two_x000D_\nthree my_x1234_name", "farm")))
    assert load("t.xlsx").items.content()[2] == "one\vtwo\nthree my_x1234_name"
