"""Workbooks from openpyxl and xlwt, as people lay them out."""

import datetime
import io
import json
import random
import zipfile

import openpyxl
import pytest
import xlwt
from format_tools import convert, damage, failure, process, record

from headrace.testing import Runner

ISO = {"Date Format": "yyyy-MM-dd", "Time Format": "HH:mm:ss", "Timestamp Format": "yyyy-MM-dd HH:mm:ss"}
DAY = datetime.date(2024, 2, 29)
TABLE = [["name", "count"], ["Zoë", 1], ["李", 2]]
RECORDS = [{"name": "Zoë", "count": 1}, {"name": "李", "count": 2}]


def workbook(epoch=None, **sheets):
    """A cell is a value, or a value and its number format."""
    book, output = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    book.epoch = epoch or book.epoch
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row, cells in enumerate(rows, 1):
            for column, cell in enumerate(cells, 1):
                if isinstance(cell, tuple):
                    sheet.cell(row, column, cell[0]).number_format = cell[1]
                elif cell is not None:
                    sheet.cell(row, column, cell)
    book.save(output)
    return output.getvalue()


def read(content, **reading):
    return convert(content, "ExcelReader", reading=reading, writing=ISO).json()


@pytest.mark.parametrize("epoch", [None, datetime.datetime(1904, 1, 1)])
@pytest.mark.parametrize(
    "shown", ["mm-dd-yy", "dd/mm/yyyy", "d-mmm-yy", "[$-F800]dddd, mmmm dd, yyyy", 'yyyy"年"m"月"d"日"']
)
def test_dates_are_dates_however_they_are_shown(shown, epoch):
    row = [(DAY, shown), datetime.datetime(2024, 1, 2, 3, 4, 5), datetime.time(13, 30), (5, '0 "days"')]
    expected = {"a": "2024-02-29", "b": "2024-01-02 03:04:05", "c": "13:30:00", "d": 5}
    assert read(workbook(epoch, one=["abcd", row])) == [expected]


def test_dates_typed_as_text_follow_the_format():
    assert (
        read(workbook(one=["a", ["29/02/2024"], [DAY]]), **{"Date Format": "dd/MM/yyyy"}) == [{"a": "2024-02-29"}] * 2
    )


def test_empty_rows_and_styled_blanks_change_nothing():
    blank = (None, "0.00")
    assert read(workbook(one=[[], [*TABLE[0], blank], TABLE[1], [blank], [*TABLE[2], blank], [blank]])) == RECORDS


def test_a_title_needs_the_starting_row():
    content = workbook(one=[["Report"], *TABLE])
    assert "Starting Row" in failure(content, "ExcelReader")
    assert read(content, **{"Starting Row": "2"}) == RECORDS


def test_blank_and_repeated_names():
    assert read(workbook(one=[["a", None, "a", 2024], [1, 2, 3, 4]])) == [{"a": 1, "column_1": 2, "a_1": 3, "2024": 4}]


def test_a_late_fraction_is_not_cut():
    assert read(workbook(one=["a", *[[1]] * 12, [2.5]]))[-1] == {"a": 2.5}


def test_sheets_are_chosen_by_name():
    content = workbook(one=TABLE[:2], notes=[["x"]], two=[TABLE[0], TABLE[2]])
    assert read(content, **{"Required Sheets": "one, Two"}) == RECORDS
    assert "three" in failure(content, "ExcelReader", reading={"Required Sheets": "one,three"})


def test_columns_without_a_header():
    content = workbook(one=TABLE[1:2])
    assert read(content, **{"Schema Access Strategy": "infer-schema"}) == [{"column_0": "Zoë", "column_1": 1}]
    given = {"Schema Access Strategy": "schema-text-property", "Schema Text": json.dumps(record(a="int"))}
    assert 'sheet "one", row 1: field "a"' in failure(content, "ExcelReader", reading=given)


def test_xls():
    book, output = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("one")
    for row, cells in enumerate(TABLE):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
        sheet.write(row, 2, DAY if row else "day", xlwt.easyxf(num_format_str="D-MMM-YY"))
    book.save(output)
    assert read(output.getvalue(), **{"Input File Type": "XLS"}) == [{**row, "day": "2024-02-29"} for row in RECORDS]
    assert "Input File Type" in failure(output.getvalue(), "ExcelReader")


@pytest.mark.parametrize("settings", [{"Protection Type": "PASSWORD", "Password": "x"}, {"Input File Type": "XLS"}])
def test_what_cannot_be_done_is_refused(settings):
    with Runner("SplitExcel", settings) as runner:
        assert [problem.kind for problem in runner.validate()] == ["unsupported"]


def repacked(content, change):
    output = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(output, "w") as target:
        for name in source.namelist():
            target.writestr(name, change(source.read(name)) if "sheet1" in name else source.read(name))
    return output.getvalue()


def test_a_workbook_that_claims_to_be_huge_fails():
    content = bytearray(workbook(one=TABLE))
    size = content.index(b"PK\1\2") + 24
    content[size : size + 4] = (3 << 30).to_bytes(4, "little")
    assert "at most 2 GB" in failure(bytes(content), "ExcelReader")


@pytest.mark.parametrize("seed", range(40))
def test_a_damaged_sheet_is_converted_or_kept(seed):
    content = repacked(workbook(one=TABLE), lambda xml: damage(xml, seed))
    output = convert(content, "ExcelReader")
    assert "record.count" in output.attributes or output.content == content


@pytest.mark.parametrize("seed", range(10))
def test_split_excel_keeps_values_and_formats(seed):
    chance = random.Random(seed)
    cells = [None, True, -7, 0.1, " <a> & b_x\n", (0.25, "0%"), (DAY, "d-mmm-yy"), datetime.datetime(2024, 1, 2, 3)]
    content = workbook(**{name: [[1, *chance.choices(cells, k=30)] for _ in range(3)] for name in ["a & b", "李"]})
    parts = process("SplitExcel", {}, content, {"filename": "book.xlsx"})["split"]

    def sheets(content):
        book = openpyxl.load_workbook(io.BytesIO(content))
        return [(sheet.title, [[(cell.value, cell.number_format) for cell in row] for row in sheet]) for sheet in book]

    assert [sheets(part.content) for part in parts] == [[sheet] for sheet in sheets(content)]
    names = ["filename", "sheetname", "total.rows", "fragment.index"]
    assert [parts[1].attributes[name] for name in names] == ["book-1.xlsx", "李", "3", "1"]
    assert process("SplitExcel", {}, parts[0].content)["split"][0].content == parts[0].content


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, "a,b,c,d\n1234.5,45351,TRUE,x\\,y\n1,,,\n"),
        ({"excel-format-values": "true", "Quote Mode": "MINIMAL"}, 'a,b,c,d\n"1,234.50",29/02/2024,TRUE,"x,y"\n1,,,\n'),
        ({"excel-extract-first-row": "1", "excel-extract-column-to-skip": "2,4"}, "1234.5,TRUE\n1,\n"),
    ],
)
def test_convert_excel_to_csv(settings, expected):
    content = workbook(one=["abcd", [(1234.5, "#,##0.00"), (DAY, "dd/mm/yyyy"), True, "x,y"], [], [1]], two=TABLE)
    runner = process(
        "ConvertExcelToCSVProcessor", {"extract-sheets": "ONE", **settings}, content, {"filename": "a.xlsx"}
    )
    (table,) = runner["success"]
    assert (table.text, table.attributes["filename"]) == (expected, "a_one.csv")
    assert table.attributes["numrows"] == str(expected.count("\n"))
