"""Every command, flag, setting and public function of a recorded release is still there, and means the same."""

import json

import numpy as np
import pytest
from PIL import Image
from promises.comparing import assert_kept
from promises.interface import interface
from promises.scenario import RECORDINGS

from editwright.core.images import load_image
from editwright.curation import k_center
from editwright.training import outside_change
from support.photos import photo


@pytest.fixture(params=sorted(RECORDINGS.iterdir()), ids=lambda folder: folder.name)
def recorded(request):
    return json.loads((request.param / "interface.json").read_bytes())


@pytest.mark.parametrize("part", ["commands", "settings", "taxonomy", "functions"])
def test_names_defaults_and_choices_stay_and_additions_are_optional(recorded, part):
    present = interface()[part]
    assert_kept(recorded[part], present, part, free={"choices"})
    for owner, old in recorded[part].items():
        for name, now in present[owner].items():
            if name not in old:
                assert not now["required"], f"{owner} now requires {name}"
            elif now.get("choices"):
                assert old[name]["choices"], f"{owner} {name} took any value, and now takes only some"
                assert set(old[name]["choices"]) <= set(now["choices"]), f"{owner} {name} has lost a choice"


def test_load_image_turns_a_photo_upright_and_drops_its_metadata(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    photo(1).save(tmp_path / "turned.jpg", exif=exif)
    image = load_image(tmp_path / "turned.jpg")
    assert (image.size, image.mode, dict(image.getexif())) == ((256, 320), "RGB", {})


def test_k_center_picks_the_farthest_row_each_time():
    angles = np.radians([0, 10, 80, 170])
    embeddings = np.column_stack([np.cos(angles), np.sin(angles)])
    assert k_center(embeddings, 2, selected=[0]).tolist() == [3, 2]


def test_outside_change_counts_only_what_is_outside_the_boxes():
    source, changed = photo(1), photo(1)
    changed.paste("white", (40, 40, 120, 120))
    assert outside_change(source, changed, [[40, 40, 120, 120]]) == pytest.approx(0, abs=1e-6)
    assert outside_change(source, changed, [[200, 200, 240, 240]]) > 0.01
