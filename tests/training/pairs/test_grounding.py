import pytest
from PIL import Image

from editwright.core.images import encode
from editwright.core.models.conversation import Invalid
from editwright.core.workspace.assets import Assets
from editwright.training.pairs.grounding import boxes_in, convention_of, on_patch_grid

PER_MILLE = (1000, 1000)


@pytest.mark.parametrize(
    ("model", "size", "box"),
    [
        ("gpt-5", PER_MILLE, [100, 500, 200, 1000]),
        ("Qwen/Qwen3-VL-8B-Instruct", PER_MILLE, {"bbox_2d": [100, 500, 200, 1000]}),
        ("google/gemini-2.5-flash", PER_MILLE, [500, 100, 1000, 200]),
        ("my-proxy", PER_MILLE, {"box_2d": [500, 100, 1000, 200]}),
        ("Qwen/Qwen2.5-VL-72B-Instruct", (560, 280), {"bbox_2d": [56, 140, 112, 280]}),
    ],
)
def test_each_convention_gives_the_same_box(model, size, box):
    assert boxes_in({"boxes": [box]}, model, size) == [(0.1, 0.5, 0.2, 1)]


@pytest.mark.parametrize("box", [{"bbox_2d": [56, 140, 112, 280]}, [0.1, 0.5, 0.2, 1], [0, 0, 10**400, 9], {}])
def test_a_box_in_an_unknown_convention_is_refused(box):
    with pytest.raises(Invalid):
        boxes_in({"boxes": [box]}, "my-proxy", PER_MILLE)


def test_a_name_that_has_stood_for_several_conventions_has_none():
    assert convention_of("qwen-vl-max") is None


def test_pixels_are_counted_in_an_image_that_no_server_resizes(tmp_path):
    assets = Assets(tmp_path)
    asset, size = on_patch_grid(assets, assets.add(encode(Image.new("RGB", (1024, 1024)), lossless=True)))
    assert assets.open(asset).size == size == (980, 980)
