"""Samples with a declared and an undeclared image. To the tiny back end, a face is a red square."""

import shutil

import numpy as np
import pytest

from support.curator import rows_of, task
from support.faces import answer, pixels_of
from support.photos import photo
from support.tiny_insightface import red_square_photo

PLAIN = {"path": "photos", "license": "CC0-1.0"}
SYNTHETIC = PLAIN | {"people": "synthetic", "evidence": "https://example.org/generator"}
OTHERS = {"path": "others", "license": "CC0-1.0"}


@pytest.fixture
def pair_of(curator, tiny_backend):
    def project(declared, undeclared):
        shutil.rmtree(curator.root / "photos")
        for folder, image in (("photos", declared), ("others", undeclared)):
            (curator.root / folder).mkdir()
            image.save(curator.root / folder / f"{folder}.png")
            (curator.root / folder / "metadata.csv").write_text(f"file_name,url\n{folder}.png,https://a.org/{folder}\n")
        collect = {"min_side": 64, "min_sharpness": 0, "near_duplicates": False}
        curator.set(sources=[SYNTHETIC, OTHERS], anonymize={"policy": "insightface"}, collect=collect)
        curator.set_tasks(task(quota=1, images=2))
        curator.draft()
        return curator

    return project


def test_only_the_undeclared_face_is_swapped_until_the_declaration_goes(pair_of):
    curator = pair_of(red_square_photo(1), red_square_photo(2))
    release = curator.release("--preview")
    (row,) = rows_of(release)
    (declared,) = row["declared"]
    index = int(declared["image"].removeprefix("source-")) - 1
    assert np.array_equal(pixels_of(row["source_images"][index]["bytes"]), red_square_photo(1))
    assert not np.array_equal(pixels_of(row["source_images"][1 - index]["bytes"]), red_square_photo(2))
    assert (row["anonymization"], row["faces"]["swapped"]) == ("swap:insightface", 1)
    assert {credit["url"] for credit in row["attribution"]} == {"https://a.org/photos", ""}
    assert "none of the swapped faces" in (release / "README.md").read_text()
    assert f"image {index + 1} are declared synthetic" in (curator.root / "reports/faces.html").read_text()

    curator.set(sources=[PLAIN, OTHERS])
    (row,) = rows_of(curator.release("--preview"))
    assert row["faces"]["swapped"] == 2 and "declared" not in row


def test_someone_who_is_in_both_images_is_swapped_in_both(pair_of):
    again = red_square_photo(1)
    again.putpixel((0, 0), (0, 0, 0))
    (row,) = rows_of(pair_of(red_square_photo(1), again).release("--preview"))
    assert row["faces"]["swapped"] == 2 and "declared" not in row


def test_a_face_check_does_not_outlast_the_declaration_that_it_was_told_of(pair_of):
    curator = pair_of(photo(1).convert("L").convert("RGB"), red_square_photo(2))
    curator.run("anonymize")
    answer(curator, verdict="accept")
    assert curator.run("anonymize")["unchecked"] == 0
    before = curator.sample_statuses()[0].clearance.outputs
    curator.set(sources=[PLAIN, OTHERS])
    assert curator.run("anonymize")["unchecked"] == 1 and curator.sample_statuses()[0].clearance.outputs == before


def test_a_checkers_box_overrules_a_declaration(pair_of):
    curator = pair_of(red_square_photo(1), red_square_photo(2))
    curator.run("anonymize")
    (index,) = curator.sample_statuses()[0].left_as_declared
    answer(curator, verdict="missed", boxes=f"{index + 1}: 2 2 15 15")
    result = curator.run("anonymize")
    assert (result["declared"], result["swapped"]) == (0, 2)


def test_hide_faces_still_hides_a_declared_face(pair_of, curator, endpoint):
    curator.set(vlm={"hide_faces": True})
    pair_of(red_square_photo(1), red_square_photo(2))
    sent = [np.asarray(image)[100:156, 120:176, 2].std() for call in endpoint.calls for image in call.images]
    assert sent and max(sent) < np.asarray(red_square_photo(1))[100:156, 120:176, 2].std() / 2
