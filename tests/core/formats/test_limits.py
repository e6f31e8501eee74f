import io
import json
import time
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl.styles import Font

from editwright.core.errors import EditwrightError
from editwright.core.formats.limits import MAX_CELL, MAX_NESTING
from editwright.core.formats.tables import read_rows, read_table, rows_within_limits
from editwright.core.settings import load_settings
from editwright.taxonomy.yaml_lines import read_yaml


@pytest.fixture(autouse=True)
def within_two_seconds():
    start = time.process_time()
    yield
    assert time.process_time() - start < 2


@pytest.mark.parametrize("cell", ["J1048576", "XFD1048576", "XFD2"])
def test_a_formatted_cell_far_from_the_data_costs_nothing(tmp_path, cell):
    book = openpyxl.Workbook()
    book.active.append(["id", "text"])
    book.active.append(["a", "one_x000D_\ntwo"])
    book.active[cell].font = Font(bold=True)
    book.save(tmp_path / "t.xlsx")
    assert [row.cells for row in read_table(tmp_path / "t.xlsx", ["id"])] == [{"id": "a", "text": "one\r\ntwo"}]


def test_a_workbook_is_measured_before_it_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr("editwright.core.formats.workbooks.MAX_WORKBOOK_MEGABYTES", 1)
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 3_000_000)
    with pytest.raises(EditwrightError, match=r"t\.xlsx unpacks to 3 MB"):
        read_table(tmp_path / "t.xlsx", ["id"])


def written(suffix, rows):
    if suffix == "parquet":
        stream = io.BytesIO()
        pq.write_table(pa.Table.from_pylist(rows), stream)
        return stream.getvalue()
    if suffix == "csv":
        return "\n".join(["id,text", *(f"{row['id']},{row['text']}" for row in rows)]).encode()
    lines = [json.dumps(row) for row in rows]
    return ("\n".join(lines) if suffix == "jsonl" else "[" + ",\n".join(lines) + "]").encode()


@pytest.mark.parametrize(("suffix", "line"), [("csv", 3), ("jsonl", 2), ("json", 2), ("parquet", 2)])
def test_a_cell_past_the_limit_costs_only_its_row(tmp_path, suffix, line):
    path = tmp_path / f"t.{suffix}"
    sizes = {"a": MAX_CELL, "b": MAX_CELL + 1, "c": 1}
    path.write_bytes(written(suffix, [{"id": id, "text": "x" * size} for id, size in sizes.items()]))
    kept = rows_within_limits(path, read_rows(path, ["id"]))
    assert {row["id"]: len(row["text"]) for row in kept} == {"a": MAX_CELL, "c": 1}
    with pytest.raises(EditwrightError, match=rf"t\.{suffix}:{line}: `text` has 1,000,001 characters"):
        read_table(path, ["id"])


@pytest.mark.parametrize("levels", [MAX_NESTING + 1, 100_000])
@pytest.mark.parametrize("layout", ["{}\n{}\n{}", "[{},\n{},\n{}]"])
def test_a_row_nested_too_deeply_costs_only_itself(tmp_path, levels, layout):
    def row(id, levels):
        return f'{{"id": "{id}", "x": {"[" * (levels - 1)}"]"{"]" * (levels - 1)}}}'

    path = tmp_path / "t.json"
    path.write_text(layout.format(row("a", MAX_NESTING), row("b", levels), row("c", 2)))
    assert [row["id"] for row in rows_within_limits(path, read_rows(path, ["id"]))] == ["a", "c"]
    with pytest.raises(EditwrightError, match=r"t\.json:2: it is nested more than 50 levels"):
        read_table(path, ["id"])


def aliases(item):
    return "a0: &a0 {x: 1}\n" + "".join(f"a{n}: &a{n} {item.replace('@', f'*a{n - 1}')}\n" for n in range(1, 80))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (aliases("[@, @, @, @, @, @, @, @, @]"), r":6: with its aliases written out"),
        (aliases("{<<: [@, @, @, @, @, @, @, @, @]}"), r":6: with its aliases written out"),
        (aliases("[@]"), r":50: it is nested more than 50"),
        ("a: 1\nb: &b [*b]", ":2: this alias stands for something that contains it"),
        ("a: 1\nb: " + "[" * 100_000, ":2: it is nested more than 50"),
        ("- " * 5000 + "x", ":1: it is nested more than 50"),
        ("a: 1\nb: !!bool maybe", ":2: not valid YAML: this is no valid bool"),
    ],
    ids=["lists", "merges", "chain", "cycle", "brackets", "dashes", "tag"],
)
def test_yaml_past_a_limit_is_refused_by_line(tmp_path, text, message):
    (tmp_path / "t.yaml").write_text(text)
    with pytest.raises(EditwrightError, match=r"t\.yaml" + message):
        read_yaml(tmp_path / "t.yaml")


@pytest.mark.parametrize(
    "line",
    ["x = " + "[" * 100_000, "x = " + "[" * 60 + "]" * 60, "x = " + "{a = " * 5000, "a." * 100_000 + "b = 1"],
    ids=["open", "closed", "tables", "dotted"],
)
def test_deep_toml_is_refused_by_line(tmp_path, line):
    (tmp_path / "t.toml").write_text(f'format = 1\nname = "a"\n{line}\n')
    with pytest.raises(EditwrightError, match=r"t\.toml:3: it is nested more than 50"):
        load_settings(tmp_path / "t.toml")
