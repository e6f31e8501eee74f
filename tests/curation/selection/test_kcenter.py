import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from editwright.curation import k_center
from support.vectors import KINDS, embeddings


@given(st.integers(0, 10_000), st.integers(1, 60), st.integers(0, 4))
def test_each_pick_is_the_farthest_from_those_before(seed, count, warm):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(count + warm, 6)) * rng.uniform(0.1, 9, (count + warm, 1))
    unit = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    centres = list(range(warm))
    for pick in k_center(rows, count, selected=centres.copy()):
        assert pick not in centres
        if centres:
            distance = 1 - (unit @ unit[centres].T).max(axis=1)
            assert distance[pick] == pytest.approx(distance.max(), abs=1e-5)
        centres.append(pick)


def test_a_warm_start_continues_the_same_order():
    rows = np.random.default_rng(0).normal(size=(300, 16))
    picks = k_center(rows, 20)
    assert list(k_center(rows, 12, selected=picks[:8])) == list(picks[8:])


def test_duplicate_and_zero_rows_are_not_repeated():
    assert sorted(k_center([[1, 0], [1, 0], [0, 0], [2, 0]], 4)) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("rows", "k", "selected"), [([[1, 0]], 2, ()), ([[1, 0]], -1, ()), ([[np.nan, 0]], 1, ()), ([[1, 0]], 0, [3])]
)
def test_impossible_requests_are_refused(rows, k, selected):
    with pytest.raises(ValueError):
        k_center(rows, k, selected=selected)


@pytest.mark.parametrize("kind", KINDS)
def test_the_lazy_search_is_exact_on_a_large_memory_mapped_pool(kind, tmp_path):
    rows = embeddings(kind, 12_000, 24)
    rows[5000:11_000] = rows[0]
    np.save(tmp_path / "rows.npy", rows)
    warm = list(range(100, 12_000, 50))
    nearest = (rows @ rows[warm].T).max(axis=1)
    for pick in k_center(np.load(tmp_path / "rows.npy", mmap_mode="r"), 400, selected=warm):
        assert nearest[pick] == pytest.approx(nearest.min(), abs=1e-5)
        nearest = np.maximum(nearest, rows @ rows[pick])


def test_a_pool_of_copies_runs_out_without_repeats():
    assert len(set(k_center(np.ones((9000, 4), np.float16), 6000))) == 6000


def test_of_two_rows_the_first_is_picked_first_whatever_the_rounding():
    pairs = np.random.default_rng(0).normal(1, 1, (200, 2, 384)).astype(np.float32)
    assert {tuple(k_center(rows, 2)) for rows in pairs} == {(0, 1)}
