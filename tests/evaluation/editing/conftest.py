from pathlib import Path

import pytest

from support.photos import photo


@pytest.fixture
def table(tmp_path, monkeypatch):
    """Seven samples in the current folder."""
    monkeypatch.chdir(tmp_path)
    for number in range(7):
        photo(number + 1).resize((64, 48)).save(f"{number}.jpg")
    rows = [f"s{number},{number}.jpg,Paint it {number}." for number in range(7)]
    Path("samples.csv").write_text("\n".join(["id,image,instruction", *rows]))
    return "samples.csv"
