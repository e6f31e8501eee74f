import json
import shutil
from itertools import combinations

import numpy as np
import pytest
from PIL import Image, ImageFilter, ImageOps

from editwright.core.images import load_image
from editwright.core.settings import DEFAULT_EMBEDDER
from editwright.curation.embedding import neighbours
from editwright.curation.embedding.networks import unit
from editwright.curation.embedding.store import Embeddings
from editwright.curation.screening import confirming
from editwright.curation.screening.alignment import agreement, thumbnail_of
from editwright.curation.screening.image_index import ImageIndex
from editwright.curation.screening.similarity import copies_of
from support.curator import editwright
from support.lookalikes import DRAWINGS, bar_chart, printed_shirt
from support.photos import COPIES, photo


def scene(seed):
    blots = np.random.default_rng(seed).integers(0, 200, (18, 24, 3), np.uint8)
    return Image.fromarray(blots).resize((480, 360), Image.Resampling.NEAREST).filter(ImageFilter.GaussianBlur(2))


def agree(first, second):
    return agreement(thumbnail_of(first), thumbnail_of(second))


def kept_as(curator):
    curator.run("collect")
    with curator.open() as project:
        return {file.path: file.duplicate_of for file in project.catalog.files() if file.duplicate_of}


@pytest.fixture
def charts(curator):
    """A project with four charts and a mirrored crop of the first. The tiny embedder finds them all alike."""
    shutil.rmtree(curator.root / "photos")
    (curator.root / "photos").mkdir()
    for seed in range(4):
        bar_chart(seed).save(curator.root / f"photos/{seed}.png")
    COPIES["cropped"](ImageOps.mirror(bar_chart(0))).save(curator.root / "photos/copy.png")
    settings = curator.root / "editwright.toml"
    settings.write_text(settings.read_text().replace("\nduplicate_cosine =", "\n# duplicate_cosine ="))
    return curator


@pytest.fixture
def confirm(monkeypatch, tiny_embedder):
    """Called, it makes the tiny embedder one whose matches need confirming."""
    return lambda: monkeypatch.setitem(confirming.PROPOSING_COSINES, tiny_embedder.name, 0.5)


@pytest.mark.parametrize("change", [*COPIES.values(), lambda image: image.resize((300, 300))])
def test_an_altered_copy_agrees_with_its_original_and_with_no_other(change):
    copy = change(scene(0))
    assert agree(copy, scene(0)) == pytest.approx(agree(scene(0), copy)) and agree(copy, scene(0)) > 0.8
    assert agree(copy, scene(1)) < 0.5


@pytest.mark.parametrize("draw", [*DRAWINGS.values(), lambda seed: printed_shirt(photo(seed))])
def test_pictures_that_only_look_alike_do_not_agree(draw):
    assert max(agree(*pair) for pair in combinations(map(draw, range(5)), 2)) < 0.7


@pytest.mark.parametrize("size", [(1, 1), (448, 1), (2, 448), (300, 300)])
def test_plain_and_tiny_pictures_agree_with_nothing(size):
    plain = Image.new("RGB", size, "grey")
    assert agree(plain, plain) == agree(plain, scene(0)) == 0


@pytest.mark.parametrize("count", [1, 3, 400])
def test_each_row_is_paired_with_its_nearest_earlier_ones(count):
    rows = unit(np.random.default_rng(0).normal(size=(300, 4)).astype(np.float32))
    cosines = rows @ rows.T
    expected = []
    for later in range(len(rows)):
        nearest = np.argsort(-cosines[later, :later])[:count]
        expected += [[later, earlier] for earlier in nearest if cosines[later, earlier] >= 0.8]
    assert sorted(neighbours.nearest_earlier(rows, 0.8, count).tolist()) == sorted(expected)


def test_the_large_search_finds_the_nearest_in_a_crowd():
    random = np.random.default_rng(0)
    rows = unit(3 + random.normal(size=(9000, 64)).astype(np.float32))  # All pairs are at about 0.9.
    rows[6000:6500] = unit(rows[:500] + 0.1 * unit(random.normal(size=(500, 64))))
    pairs = neighbours.nearest_earlier(rows, 0.8, 2)
    assert len(pairs) <= 2 * 9000 and np.sum(pairs[:, 0] - pairs[:, 1] == 6000) >= 495


def test_only_confirmed_pairs_merge_and_no_pair_is_looked_at_twice(charts, confirm, monkeypatch):
    confirm()
    assert kept_as(charts) == {"copy.png": "0.png"}
    assert "aligned details agree" in charts.why("copy.png")
    looks = []
    monkeypatch.setattr(confirming, "agreement", lambda *pair: looks.append(pair) or agreement(*pair))
    bar_chart(9).save(charts.root / "photos/9.png")
    assert kept_as(charts) == {"copy.png": "0.png"}
    assert 0 < len(looks) <= 5


def test_many_copies_all_go_though_the_best_is_not_among_their_nearest(charts, confirm, monkeypatch):
    confirm()
    monkeypatch.setattr(confirming, "_LOOKS", 1)
    for path in (charts.root / "photos").iterdir():
        path.unlink()
    for step in range(6):  # Each is cut a little more, so its nearest is the one before it.
        ImageOps.crop(scene(0), 6 * step).save(charts.root / f"photos/{step}.png")
    assert kept_as(charts) == {f"{step}.png": "0.png" for step in range(1, 6)}


def test_a_takedown_finds_the_copies_of_a_deleted_file_and_spares_its_lookalikes(charts, confirm):
    confirm()
    charts.run("collect")
    (charts.root / "photos/0.png").unlink()
    with charts.open(write=True) as project:
        images = {file.path: file.image for file in project.catalog.files()}
        original = images.pop("0.png")
        copies = copies_of(project, ImageIndex(project, Embeddings(project)), original, list(images.values()))
    assert list(copies) == [images["copy.png"]]


def test_images_embedded_before_thumbnails_keep_their_matches(charts, confirm):
    bar_chart(1).resize((600, 450)).save(charts.root / "photos/smaller.png")
    before = kept_as(charts)
    assert "smaller.png" in before
    confirm()
    with charts.open(write=True) as project:
        project.db.set_fact("copies", None)
    assert charts.run("collect")["embedded"] == 0
    assert kept_as(charts) == before


@pytest.mark.real
def test_the_default_embedder_finds_altered_copies_and_merges_no_lookalikes(shared, tmp_path):
    for number, path in enumerate(sorted((shared / "corpus/photos").glob("*.jpg"))[7:12:2]):
        image = load_image(path)
        image.save(tmp_path / f"{number}-original.png")
        for kind in ("mirrored", "cropped", "halved", "contrast", "border"):
            COPIES[kind](image).save(tmp_path / f"{number}-{kind}.jpg", quality=90)
    for kind in ("bars", "lines", "pie"):
        for seed in (100, 101):
            DRAWINGS[kind](seed).save(tmp_path / f"{kind}-{seed}.png")
    files = json.loads(editwright("scan", tmp_path, "--embedder", DEFAULT_EMBEDDER, "--json").out)["files"]
    assert "".join(file["path"][0] for file in files if file["status"] == "ok") == "012bbllpp"
    assert [file["duplicate_of"][0] for file in files if file["duplicate_of"]] == [*"00000", *"11111", *"22222"]
