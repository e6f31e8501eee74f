"""Whatever a file holds, reading it gives values or an `EditwrightError`, and either can be written as UTF-8."""

import io
import json
import zipfile
from functools import cache
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from editwright.core.errors import EditwrightError
from editwright.core.formats.tables import read_rows
from editwright.core.settings import load_settings
from editwright.taxonomy.tree import load_taxonomy

PIECES = [
    *"[]{}\",;:\t|'\\\n\r\0 #&*!-=.é中\u200b\ufeff\ud83d\udc00",
    *("id", '"id"', '{"id":', "\\ud83d", '"\\udc00"', "NaN", "1e999", "9" * 5000, "[" * 60, "null", "```"),
    *("&a ", "*a", "<<: ", "!!int ", "!!timestamp ", "!!binary ", "!!set ", "? ", "2024-13-45", '"\\U99999999"'),
]
noise = st.binary(max_size=8) | st.builds(
    lambda pieces: "".join(pieces).encode(errors="surrogatepass"), st.lists(st.sampled_from(PIECES), max_size=6)
)
splices = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 4), noise), max_size=3)


def spliced(data, edits, keep_length=False):
    for share, removed, inserted in edits:
        at = int(share * len(data))
        if keep_length:
            inserted = inserted[:4]
            removed = len(inserted)
        data = data[:at] + inserted + data[at + removed :]
    return data


@cache
def valid(suffix):
    stream = io.BytesIO()
    rows = [{"id": "a", "text": "I like it \ud83d", "\udc00": [1.5, {"k": "\ud83d"}]}, {"id": "b"}]
    if suffix == "xlsx":
        book = openpyxl.Workbook()
        for row in (["id", "text"], ["a", 1.5], ["b", True]):
            book.active.append(row)
        book.save(stream)
    elif suffix == "parquet":
        image = {"bytes": b"\xff", "path": None}
        columns = {"id": ["a", "é"], "image": [image, None], "at": pa.array([[1], [2]], pa.list_(pa.timestamp("s")))}
        pq.write_table(pa.table(columns), stream, compression="none")
    else:
        texts = {"csv": 'id,text\na,"b,\nc"\nd,e', "json": json.dumps(rows), "jsonl": "\n".join(map(json.dumps, rows))}
        stream.write(texts[suffix].encode())
    return stream.getvalue()


def check(read):
    try:
        said = json.dumps(read(), ensure_ascii=False)
    except EditwrightError as error:
        said = str(error)
    assert said.encode()


def cells_in(suffix, data):
    return [row.cells for row in read_rows(Path(f"t.{suffix}"), ["id"], data=data)]


@pytest.mark.parametrize("suffix", ["csv", "json", "jsonl", "xlsx", "parquet"])
@given(edits=splices, other=noise)
def test_a_damaged_table(suffix, edits, other):
    check(lambda: cells_in(suffix, spliced(valid(suffix), edits, keep_length=suffix == "parquet")))
    check(lambda: cells_in(suffix, other))


@given(splices, st.sampled_from(["sheet1.xml", "workbook.xml", "styles.xml", "sharedStrings.xml"]))
def test_a_workbook_that_is_damaged_inside(edits, part):
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(valid("xlsx"))) as whole, zipfile.ZipFile(stream, "w") as damaged:
        for name in whole.namelist():
            damaged.writestr(name, spliced(whole.read(name), edits if name.endswith(part) else []))
    check(lambda: cells_in("xlsx", stream.getvalue()))


@given(splices)
def test_a_damaged_taxonomy(tmp_path_factory, edits):
    path = tmp_path_factory.getbasetemp() / "damaged.yaml"
    task = '{id: a, name: "A \\ud83d", quota: 1, suitable: &a B, guidance: *a, examples: [C]}'
    text = f"format: 1\nextends: []\nsubsets:\n- name: s\n  categories:\n  - name: c\n    tasks:\n    - {task}\n"
    path.write_bytes(spliced(text.encode(), edits))
    check(lambda: [task.name for task in load_taxonomy(path, ["checklist", "atomic"])])


@given(splices)
def test_damaged_settings(tmp_path_factory, edits):
    path = tmp_path_factory.getbasetemp() / "damaged.toml"
    path.write_bytes(spliced(b'format = 1\nname = "a"\nseed = 1\n[review]\nexperts = ["x", "y"]\n', edits))
    check(lambda: load_settings(path).name)


def test_half_a_surrogate_pair_becomes_the_replacement_character():
    assert cells_in("jsonl", valid("jsonl"))[0]["text"] == "I like it \ufffd"
