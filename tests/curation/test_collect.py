import json
import os
import shutil
from collections import Counter

import numpy as np
import pytest
from PIL import Image, ImageFilter

from editwright.curation.embedding.store import Embeddings
from support.curator import bytes_in, task
from support.photos import photo, write_photos


def files_of(curator):
    with curator.open() as project:
        return {file.path: file for file in project.catalog.files()}


def test_every_file_gets_a_status_and_a_reason_and_none_is_changed(curator):
    photos = curator.root / "photos"
    shutil.copy(photos / "photo-1.jpg", photos / "z copy #1+%.JPG")
    shutil.copy(photos / "photo-2.jpg", os.fsdecode(bytes(photos) + b"/z\xe9"))
    (photos / "empty.jpg").touch()
    (photos / "cut.jpg").write_bytes((photos / "photo-1.jpg").read_bytes()[:2000])
    (photos / "._photo-1.jpg").write_text("resource fork")
    (photos / "notes.txt").write_text("notes")
    photo(20, (100, 100)).save(photos / "small.png")
    photo(21, (2000, 300)).save(photos / "strip.png")
    photo(22).filter(ImageFilter.GaussianBlur(8)).save(photos / "soft.png")
    Image.new("RGB", (300, 300), "red").save(photos / "blank.png")
    before = bytes_in(photos)
    (photos / "loop").symlink_to(photos)
    assert curator.run("collect")["files"] == {"ok": 6, "duplicate": 2, "rejected": 6, "skipped": 3}
    files = files_of(curator)
    assert files["z copy #1+%.JPG"].duplicate_of == "photo-1.jpg"
    reasons = {"empty.jpg": "empty", "cut.jpg": "truncated", "small.png": "too small", "strip.png": "too narrow"}
    for name, reason in (reasons | {"soft.png": "blurred", "blank.png": "blank", "loop": "read already"}).items():
        assert reason in curator.why(name)
    (photos / "loop").unlink()
    assert bytes_in(photos) == before


def test_licence_and_author_travel_with_each_image(curator):
    write_photos(curator.root / "photos/trip", [30])
    photo(31).save(curator.root / "photos/cafe\u0301.png")
    rows = "File Name;Licence;Author\ntrip\\photo-30.jpg;CC BY 4.0;Studio A\ncaf\u00e9.png;ask us;\ngone.jpg;CC0;\n"
    (curator.root / "photos/metadata.csv").write_text(rows)
    assert 'metadata.csv:4: there is no file "gone.jpg"' in curator.attempt("collect").err
    files = files_of(curator)
    assert (files["trip/photo-30.jpg"].license, files["trip/photo-30.jpg"].author) == ("CC-BY-4.0", "Studio A")
    assert (files["photo-1.jpg"].license, files["cafe\u0301.png"].license) == ("CC0-1.0", "ask us")


def test_contradictory_credits_are_refused(curator):
    (curator.root / "photos/metadata.csv").write_text("file_name,license\nphoto-1.jpg,CC0\nphoto-1.jpg,MIT\n")
    assert "metadata.csv:3" in curator.error("collect")


def test_more_photos_and_a_higher_quota_keep_existing_samples(curator):
    assert curator.run("collect")["added"] == 3
    before = [status.sample for status in curator.sample_statuses()]
    again = curator.run("collect")
    assert (again["embedded"], again["added"]) == (0, 0)
    write_photos(curator.root / "photos", range(10, 14))
    (curator.root / "photos/photo-1.jpg").rename(curator.root / "photos/renamed.jpg")
    curator.set_tasks(task(quota=8))
    grown = curator.run("collect")
    assert (grown["embedded"], grown["added"]) == (4, 5)
    assert [status.sample for status in curator.sample_statuses()][:3] == before


def test_a_lower_quota_or_a_removed_photo_sets_samples_aside_until_undone(curator):
    curator.set_tasks(task(quota=6))
    curator.draft()
    curator.set_tasks(task(quota=4))
    curator.run("taxonomy")
    assert curator.states().count("set_aside") == 2
    curator.set_tasks(task(quota=6))
    (curator.root / "photos/photo-1.jpg").unlink()
    curator.run("collect")
    assert [s.reason for s in curator.sample_statuses() if not s.live] == ["its image is no longer in the sources"]
    write_photos(curator.root / "photos", [1])
    assert curator.draft()["model_calls"] == 0 and curator.states() == ["in_review"] * 6


def test_tasks_share_images_only_when_they_must_and_up_to_the_cap(curator):
    curator.set_tasks(task("a", 3), task("b", 1, images=3), task("c", 9))
    curator.run("collect")
    samples = [status.sample for status in curator.sample_statuses()]
    assert len({p.image for sample in samples if sample.task != "c" for p in sample.sources}) == 6
    assert set(Counter(p.image for sample in samples for p in sample.sources).values()) == {2}


def test_a_pool_can_be_limited_to_folders(curator):
    write_photos(curator.root / "photos/cars", [40, 41])
    curator.set_tasks(task(pool={"folders": ["cars"]}))
    assert curator.run("collect")["added"] == 2
    assert "No task has picked it" in curator.why("photo-1.jpg")


def test_deleted_copies_and_embeddings_are_made_again(curator):
    curator.run("collect")
    before = bytes_in(curator.root / "work/images")
    shutil.rmtree(curator.root / "work/images")
    shutil.rmtree(curator.root / "work/embeddings")
    assert curator.run("collect")["embedded"] == 6
    assert bytes_in(curator.root / "work/images") == before


def test_missing_and_useless_sources_name_the_fix(curator):
    curator.set(collect={"min_side": 4000})
    assert "6 too small" in curator.error("collect")
    curator.set(sources=[{"path": "nowhere"}])
    assert "does not exist" in curator.error("collect")


@pytest.mark.real
def test_open_clip_embeds_images_and_texts(curator):
    """The image tower is trained; the text tower is random, so this checks the path and not the quality."""
    import open_clip
    import torch
    from safetensors.torch import save_file

    vision = {"timm_model_name": "resnet18.a1_in1k", "timm_pool": "avg", "timm_proj": "none", "image_size": 224}
    config = {"embed_dim": 512, "vision_cfg": vision, "text_cfg": {"width": 32, "heads": 2, "layers": 1}}
    folder = curator.root / "clip"
    folder.mkdir()
    (folder / "open_clip_config.json").write_text(json.dumps({"model_cfg": config}))
    curator.set(collect={"embedder": "local-dir:clip"})
    assert "does not load" in curator.error("collect")  # Never random weights in silence.

    torch.manual_seed(0)
    model = open_clip.CLIP(**config | {"vision_cfg": vision | {"timm_model_pretrained": True}})
    folder = folder.rename(curator.root / "whole-clip")
    save_file(model.state_dict(), folder / "open_clip_model.safetensors")
    curator.set(collect={"embedder": "whole-clip", "near_duplicates": False})
    curator.set_tasks(task(pool={"prompts": ["A shape."], "min_fit": 0}))
    photo(1).resize((400, 320)).save(curator.root / "photos/again.png")
    assert curator.run("collect")["added"] == 3
    files = files_of(curator)
    with curator.open(write=True) as project:
        embeddings, images = Embeddings(project), [file.image for file in files.values()]
        vectors = embeddings.of_images(images)
        shape, tree = embeddings.of_texts(["A shape.", "A tree."])
    assert list(files)[np.argsort(vectors @ vectors[0])[-2]] == "photo-1.jpg"
    assert shape.shape == vectors[0].shape and shape @ shape == pytest.approx(1, abs=1e-3) and shape @ tree < 0.999
