import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from editwright.core.errors import EditwrightError
from editwright.core.formats.tables import read_table, write_csv

CLEAN = "file_name,author\n001.jpg,José Müller\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (CLEAN, "cp1252"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (CLEAN, "utf-16-le"),
        (CLEAN.replace(",", ";").replace("\n", "\r\n"), "utf-8"),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        ("Credits, 2024\n\n File Name ;AUTHOR\n;\n001.jpg; José Müller \n\n", "utf-8"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    (tmp_path / "t.csv").write_bytes(text.encode(encoding))
    assert [row.cells for row in read_table(tmp_path / "t.csv", ["file_name"])] == [
        {"file_name": "001.jpg", "author": "José Müller"}
    ]


def test_gbk_is_recognised(tmp_path):
    (tmp_path / "t.csv").write_bytes("file_name,author\na.jpg,王小明\n".encode("gbk"))
    assert read_table(tmp_path / "t.csv", ["file_name"])[0]["author"] == "王小明"


def test_xlsx_and_jsonl_give_text(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Credits"], ["File name", "Year"], ["a.jpg", 2020.0]):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    (tmp_path / "t.jsonl").write_text('\n{"file_name": "a.jpg", "year": 2020}\n')
    (tmp_path / "list.jsonl").write_text('[\n {"file_name": "a.jpg", "year": 2020}\n]')
    for name in ("t.xlsx", "t.jsonl", "list.jsonl"):
        assert read_table(tmp_path / name, ["file_name"])[0].cells == {"file_name": "a.jpg", "year": "2020"}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.csv", "path,author\na,b\n", "no header with `file_name`"),
        ("t.csv", "file_name,author\na,b\nc,Doe, J.\n", r"t\.csv:3: this row has 3 cells"),
        ("t.csv", 'file_name,author\na,"b\nc,d\n', r"t\.csv:2: a quote is never closed"),
        ("t.csv", "file_name,Author,author\n", "appears twice"),
        ("t.jsonl", '{"file_name": "a"}\n{oops\n', r"t\.jsonl:2"),
        ("t.xlsx", "plain text", "not a readable workbook"),
    ],
)
def test_a_bad_table_is_refused_by_cause(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(EditwrightError, match=message):
        read_table(tmp_path / name, ["file_name"])


@given(st.lists(st.text("=+-@'\",;\n a1中").map(str.strip), min_size=1, max_size=4))
def test_written_cells_come_back_and_are_never_formulas(tmp_path_factory, cells):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    write_csv(path, ["id", "text"], [{"id": "x", "text": cell} for cell in cells])
    assert [row["text"] for row in read_table(path, ["id", "text"])] == cells
    assert not any(f"x,{quote}{sign}" in path.read_text() for sign in "=+-@" for quote in ("", '"'))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", "request\nAdd a hat, please\nMake it red\n"),
        ("t.csv", '```csv\nid,request\n1,"Add a hat, please"\n2,Make it red\n```\n'),
        ("t.csv", 'id,request\n1,"Add a hat, please"\nID,Request\n\u200b,\n2,\u200bMake it red\0\n'),
        ("t.jsonl", '{"request": "Add a hat, please", "id": NaN},\n\ufeff{"request": "Make it red"}'),
        ("t.json", '```json\n[{"request": "Add a hat, please"}, {"request": "Make it red", "Request": null}]\n```'),
    ],
)
def test_what_copying_and_joining_leave_behind_does_not_matter(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    rows = read_table(tmp_path / name, ["request"])
    assert [row["request"] for row in rows] == ["Add a hat, please", "Make it red"]
    assert {row["id"] for row in rows} <= {"", "1", "2"}
