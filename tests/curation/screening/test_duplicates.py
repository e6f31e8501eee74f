import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from editwright.core.images import load_image
from editwright.curation.embedding import neighbours
from editwright.curation.embedding.networks import unit
from support.curator import editwright, task
from support.photos import COPIES, photo


@given(st.integers(0, 1000), st.integers(0, 7))
def test_hash_search_finds_just_the_close_pairs(seed, bits):
    random = np.random.default_rng(seed)
    flips = [sum(1 << int(bit) for bit in random.choice(64, random.integers(1, 6), replace=False)) for _ in range(30)]
    hashes = random.permutation(
        np.unique(random.choice(random.integers(0, 2**64, 3, np.uint64), 30) ^ np.array(flips, np.uint64))
    )
    expected = [[a, b] for a in range(len(hashes)) for b in range(a) if int(hashes[a] ^ hashes[b]).bit_count() <= bits]
    assert neighbours.similar_hashes(hashes, bits).tolist() == expected


def test_the_large_search_finds_planted_pairs_and_no_others():
    random = np.random.default_rng(0)
    rows = unit(random.normal(size=(12_000, 64)).astype(np.float32))
    rows[6000:6500] = unit(rows[:500] + 0.4 * unit(random.normal(size=(500, 64))))
    pairs = neighbours.similar_pairs(rows, 0.9)
    assert len(pairs) >= 495 and set(pairs[:, 0] - pairs[:, 1]) == {6000}


def test_pairs_among_thousands_of_copies_grow_linearly():
    pairs = neighbours.similar_pairs(unit(np.ones((3000, 8), np.float32)), 0.9)
    assert len(pairs) < 3000 * 512 and set(pairs[pairs[:, 1] == 0, 0]) == set(range(1, 3000))


def test_the_best_copy_is_kept_unless_a_sample_uses_another(curator):
    photos = curator.root / "photos"
    photo(1, (640, 512)).save(photos / "large.png")
    curator.set_tasks(task(quota=6))
    assert curator.run("collect")["files"]["duplicate"] == 1
    assert "a near-duplicate of large.png (perceptual hashes 0 bits apart)" in curator.why("photo-1.jpg")
    photo(2, (640, 512)).save(photos / "late.png")
    assert curator.run("collect")["added"] == 0 and "near-duplicate of photo-2.jpg" in curator.why("late.png")
    curator.set(collect={"near_duplicates": False})
    assert curator.run("collect")["files"]["ok"] == 8


def test_images_like_a_training_set_or_another_release_are_dropped(curator, tmp_path):
    curator.set_tasks(task(quota=2))
    curator.draft()
    other = curator.release("--preview").rename(tmp_path / "other")
    (tmp_path / "train").mkdir()
    for number in range(1, 7):
        photo(number, (100, 80)).save(tmp_path / f"train/{number}.png")
    curator.set(collect={"exclude_like": [str(other)]})
    assert curator.run("collect")["rejections"] == {"like an excluded image": 2}
    assert curator.states() == ["set_aside", "set_aside", "undrafted", "undrafted"]
    curator.set(collect={"exclude_like": [str(tmp_path / "train")]})
    assert "6 like an excluded image" in curator.error("collect")
    curator.set(collect={"exclude_like": ["reports"]})
    assert "holds no image" in curator.error("collect")


@pytest.mark.real
def test_a_real_embedder_finds_crops_and_mirrors_and_keeps_distinct_photos(shared, tmp_path):
    for number, path in enumerate(sorted((shared / "corpus/photos").glob("*.jpg"))[:3]):
        (image := load_image(path)).save(tmp_path / f"{number}-original.png")
        for name in ("recompressed", "halved", "brighter", "cropped", "mirrored", "banner"):
            COPIES[name](image).save(tmp_path / f"{number}-{name}.jpg", quality=30 if name == "recompressed" else 90)
    Image.new("RGB", (300, 300)).save(tmp_path / "black.png")
    files = json.loads(editwright("scan", tmp_path, "--embedder", "facebook/dinov2-small", "--json").out)["files"]
    assert [file["path"] for file in files if file["status"] == "ok"] == [f"{n}-original.png" for n in range(3)]
    assert all(f["duplicate_of"][0] == f["path"][0] and f["score"] > 0.85 for f in files if f["status"] == "duplicate")


def test_each_of_two_equal_hashes_is_paired_with_an_earlier_close_one():
    assert neighbours.similar_hashes(np.array([0, 3, 3], np.uint64), 7).tolist() == [[1, 0], [2, 0], [2, 1]]
