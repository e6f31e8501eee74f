import pytest
from hypothesis import given
from hypothesis import strategies as st

from editwright.core.errors import EditwrightError
from editwright.core.formats.files import decode_text, read_text


def credits_of(*authors):
    rows = [f"{number:03d}.jpg,CC-BY-4.0,{author}\r\n" for number, author in enumerate(authors)]
    return "file_name,license,author\r\n" + "".join(rows)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (credits_of("Conceição"), "cp1252"),
        (credits_of("José Müller", "François Lefèvre"), "cp1252"),
        (credits_of("王小明", "张伟", "李娜"), "gbk"),
        (credits_of("山田太郎", "佐藤さくら"), "shift_jis"),
        (credits_of("Иван Петров"), "cp1251"),
        *((credits_of("Conceição", "王小明"), name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-32")),
        (credits_of("Conceição"), "utf-16-le"),
        ('format = 1\nname = "Café"\n', "utf-8"),
        ('format = 1\nname = "Café"\n', "cp1252"),
        ('# coding: latin-1\nname = "Café <meta charset=gbk>"\n', "utf-8"),
        ("", "utf-8"),
    ],
)
def test_text_reads_as_it_was_written(tmp_path, text, encoding):
    (tmp_path / "file").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "file") == text


def test_utf8_whose_first_accent_comes_after_a_megabyte_is_read_as_utf8():
    text = credits_of(*["Ann Lee"] * 50_000, "Conceição")
    assert text.index("ç") > 1_000_000
    assert decode_text(text.encode()) == text


@given(st.text(st.characters(exclude_categories=["Cc", "Cs"])))
def test_any_utf8_value_comes_back(value):
    text = f'name = "{value}"\n'
    assert decode_text(text.encode()) == text


def test_a_file_that_is_not_text_is_refused(tmp_path):
    (tmp_path / "table.csv").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    with pytest.raises(EditwrightError, match="Save it as UTF-8"):
        read_text(tmp_path / "table.csv")
