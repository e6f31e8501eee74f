from importlib.resources import files

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageFilter

from editwright.core.images import load_image
from editwright.training import outside_change
from editwright.training.pairs.damage import is_edited, mask_of
from editwright.training.pairs.preferring import Measured, Metric, preferred
from support.damage import KINDS, box_in, damaged, tinted
from support.photos import photo

OUT, OTHER, IN = (
    Metric("outside", "a", True, 0.01),
    Metric("outside", "b", False, 0.01),
    Metric("inside", "c", True, 0.01),
)


@given(st.integers(1, 40), st.integers(1, 40), st.lists(st.tuples(*[st.integers(0, 30)] * 4), max_size=3))
def test_nothing_inside_the_boxes_counts(width, height, corners):
    random = np.random.default_rng(0)
    source = random.integers(0, 256, (height, width, 3), dtype=np.uint8)
    edited, boxes = source.copy(), [(x, y, x + w, y + h) for x, y, w, h in corners]
    for x0, y0, x1, y1 in boxes:
        edited[y0:y1, x0:x1] = 255 - source[y0:y1, x0:x1]
    assert outside_change(source, edited, boxes) == 0
    assert (outside_change(source, edited, []) > 0) == (not np.array_equal(source, edited))


@pytest.mark.parametrize("kind", KINDS)
def test_damage_grows_with_its_strength_whatever_the_size_of_the_edit(shared, kind):
    for path in sorted((shared / "corpus/photos").glob("*.jpg"))[:8]:
        source = load_image(path).reduce(2)
        found = [
            outside_change(source, damaged(tinted(source, 1 - 0.3 * n), kind, n), [box_in(source)])
            for n in (0, 1.2, 2, 3)
        ]
        assert 0 == found[0] < found[1] < found[2] < found[3]


def test_a_shift_or_a_blur_of_a_thing_on_a_plain_ground_is_no_edit():
    source = np.asarray(load_image(files("skimage") / "data/rocket.jpg"))
    mask, removed = mask_of([(290, 110, 350, 400)], source.shape), source.copy()
    removed[110:400, 290:350] = source[110:400, 230:290]
    blurred = np.asarray(Image.fromarray(source).filter(ImageFilter.GaussianBlur(2)))
    assert [is_edited(source, own, mask) for own in (removed, np.roll(source, 2, 1), blurred)] == [True, False, False]


def test_images_may_be_files_and_of_another_size_or_mode(tmp_path):
    (source := photo(1)).save(tmp_path / "source.png")
    assert outside_change(tmp_path / "source.png", source.convert("RGBA"), []) == 0
    assert (
        outside_change(source, source.resize((640, 512), Image.NEAREST), [])
        < 0.1
        < outside_change(source, photo(2), [])
    )
    for wrong in ([0, 0, 5, 5], [[5, 5, 0, 0]], [[0, 0, 5]]):
        with pytest.raises(ValueError, match="not a box"):
            outside_change(source, source, wrong)


def test_winners_are_in_the_top_30_percent_and_losers_in_the_bottom():
    pairs = preferred({str(n): Measured({OUT: n}) for n in range(10)})
    assert set(pairs) == {(winner, loser) for winner in "789" for loser in "012"}


def test_a_pair_needs_a_winner_that_is_no_worse_anywhere():
    assert preferred({"a": Measured({OUT: 1, IN: 0}), "b": Measured({OUT: 0, IN: 1})}) == []
    assert preferred({"a": Measured({OUT: 1, OTHER: 0}), "b": Measured({OUT: 0, OTHER: 1})}) == []
    assert preferred({"a": Measured({OUT: 0.005}), "b": Measured({OUT: 0})}) == []
    assert preferred({"a": Measured({OUT: 1, IN: 0}), "b": Measured({OUT: 0, IN: 0.005})}) == [("a", "b")]


@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1), st.floats(0, 1), st.booleans()), min_size=1, max_size=8))
def test_no_winner_is_unedited_or_worse_on_a_primary_metric(rows):
    candidates = {str(n): Measured({OUT: a, OTHER: b, IN: c}, edited) for n, (a, b, c, edited) in enumerate(rows)}
    pairs = preferred(candidates)
    assert set(pairs) == set(preferred(dict(reversed(candidates.items()))))
    for winner, loser in pairs:
        assert candidates[winner].edited and (loser, winner) not in pairs
        assert all(candidates[winner].values[m] >= candidates[loser].values[m] - m.tolerance for m in (OUT, IN))
