"""Tasks whose sources are made from their picks."""

import io
import shutil
from typing import get_args

import numpy as np
import pytest
from PIL import Image, ImageDraw

from editwright.anonymize import hiding
from editwright.core.images import encode
from editwright.core.samples.deriving import derived, plan
from editwright.core.samples.records import DerivationKind, Mark
from support.curator import bytes_in, rows_of, task
from support.faces import pixels_of


def ball():
    photo = Image.new("RGB", (400, 300), (200, 215, 230))
    ImageDraw.Draw(photo).ellipse((200, 90, 320, 210), (190, 40, 30))
    return photo


@pytest.mark.parametrize("kind", get_args(DerivationKind))
def test_a_derivation_changes_the_photo_and_does_so_the_same_way_again(kind):
    derivation = plan(ball(), "photo", [kind], 0, 1)
    source = derived(ball(), derivation)
    assert source == derived(ball(), plan(ball(), "photo", [kind], 0, 1))
    if kind == "crop":
        assert derivation.box == pytest.approx((0.5, 0.3, 0.8, 0.7), abs=0.05)
        assert Image.open(io.BytesIO(source)).width < 170
    else:
        assert np.abs(pixels_of(source).astype(int) - np.asarray(ball())).max() > 40


def test_a_grey_photo_is_not_made_grey_if_there_is_another_way():
    assert plan(ball().convert("L").convert("RGB"), "photo", ["grey", "blur"], 0, 1).kind == "blur"


def test_a_pick_is_the_target_and_lends_the_source_its_credits_and_its_takedown(curator, endpoint):
    curator.set_tasks(task(quota=2, derive=["grey", "line-art"]))
    curator.draft()
    assert {len(call.images) for call in endpoint.calls if call.kind == "checklist"} == {2}
    release = curator.release("--preview")
    for row in rows_of(release):
        source, target = pixels_of(row["source_images"][0]["bytes"]), pixels_of(row["target_image"]["bytes"])
        assert source.shape == target.shape and np.ptp(source, axis=2).max() <= 1 < np.ptp(target, axis=2).max()
        assert [credit["license"] for credit in row["attribution"]] == ["CC0-1.0"] * 2
    assert "a program made the source from it as released (grey, line-art)" in (release / "README.md").read_text()
    images = bytes_in(curator.root / "work/images")
    shutil.rmtree(curator.root / "work/images")
    curator.run("collect")
    assert bytes_in(curator.root / "work/images") == images
    pick = curator.run("picks")["picks"][0]
    assert "derived from its target: grey" in curator.why(pick["id"])
    assert curator.run("withdraw", pick["files"][0])["samples"] == [pick["id"]]


def test_boxes_and_hidden_faces_go_by_the_photo_and_not_by_the_derived_source(curator, monkeypatch):
    curator.set_tasks(task(quota=1, derive="crop"))
    curator.run("collect")
    with curator.open(write=True) as project:
        source, photo = (picture.asset for picture in project.ledger.samples()[0].pictures)
        project.ledger.add_marks([Mark("key", "sample", "missed", source, (0, 0, 1, 1))])
        (mark,) = project.ledger.marks()
        assert mark.asset == photo and mark.box == pytest.approx(project.ledger.derivation_of(source).box)
        black = project.assets.add(encode(Image.new("RGB", (320, 256)), lossless=True))
        monkeypatch.setattr(hiding, "_blurred", lambda project, asset, missed: {photo: black}[asset])
        assert not pixels_of(project.assets.read(hiding.face_hider(project)(source))).any()


def test_a_derivation_for_a_task_of_two_images_is_refused(curator):
    curator.set_tasks(task(derive="blur", images=2))
    assert "`derive` makes one source" in curator.error("taxonomy")
