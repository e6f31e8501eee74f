import errno
import json
import re
import shutil
from dataclasses import replace

import yaml
from PIL import Image

from editwright.release.building import build
from support.curator import Curator, bytes_in, editwright, rows_of, task
from support.photos import number_of, photo, write_photos


def test_a_release_loads_whole_and_by_subset(curator, load):
    curator.set(languages=["zh", "en"])
    curator.set_tasks(task(quota=2), multi=[task("merge", 1, images=4, protocol="rubric")])
    curator.draft()
    curator.accept_all()
    release = curator.release()
    rows = load(release)
    assert (release.name, len(rows), len(load(release, "main"))) == ("v1.0.0", 3, 2)
    row = next(iter(load(release, "multi", streaming=True)))
    assert len(row["source_images"]) == 4 and row["target_image"] is None
    assert row["instruction"].startswith(f"把第{number_of(row['source_images'][0])} (")
    assert (row["license"], row["review"], row["protocol"]) == ("CC0-1.0", "reviewed", "rubric")
    assert [(item["expected"], item["weight"]) for item in row["checklist"]] == [("yes", 3), ("yes", 2), ("no", 1)]
    assert [sample["id"] for sample in json.loads((release / "manifest.json").read_text())["samples"]] == rows["id"]
    assert curator.run("status")["latest_release"] == "releases/v1.0.0"
    assert "released in: v1.0.0" in curator.why(row["id"])


def test_a_target_image_is_released(curator, load):
    curator.run("collect")
    with curator.open(write=True) as project:
        first, second, _ = project.ledger.samples()
        project.ledger.save(replace(first, target=second.sources[0]))
    curator.run("draft")
    release = curator.release("--preview")
    rows = load(release)
    assert number_of(rows[0]["target_image"]) == number_of(rows[1]["source_images"][0])
    assert editwright("verify", release).code == 0


def test_two_releases_in_folders_of_the_same_name_load_their_own_rows(tmp_path, tiny_embedder, endpoint, load):
    for name, numbers in (("a", {1, 2, 3}), ("b", {4, 5, 6})):
        curator = Curator(tmp_path / name / "bench", tiny_embedder, endpoint.url, numbers)
        curator.draft()
        release = curator.release("--preview")
        assert release.name == "v0.1.0-preview"
        for config in ((), ("main",)):
            assert {number_of(row["source_images"][0]) for row in load(release, *config)} == numbers


def test_preview_lifts_the_review_gate_only(curator):
    curator.set(sources=[{"path": "photos"}])
    curator.draft()
    assert all(gate in curator.error("release") for gate in ("not reviewed", "stage 5", "licence unknown"))
    error = curator.error("release", "--preview")
    assert "not reviewed" not in error and "stage 5" in error and "licence unknown" in error
    curator.set(sources=[{"path": "photos", "license": "cc by 4.0"}])
    curator.run("collect")
    release = curator.release("--preview")
    assert (release / "README.md").read_text().split("---\n\n")[1].startswith("> **Preview release.** 3 of its 3")
    assert {(row["review"], row["license"]) for row in rows_of(release)} == {("none", "CC-BY-4.0")}


def test_unreviewed_samples_stay_out_of_a_full_release_and_rejected_ones_out_of_any(curator):
    curator.draft()
    curator.run("review")
    rows = curator.fill({"verdict": "accept"}, {"verdict": "reject", "reason": "dull"})
    curator.run("review")
    assert curator.run("release", "--when-reviewed")["path"] is None
    assert [row["id"] for row in rows_of(curator.release())] == [rows[0]["id"]]
    *kept, replacement = [row["id"] for row in rows_of(curator.release("--preview"))]
    assert kept == [rows[0]["id"], rows[2]["id"]] and replacement != rows[1]["id"]


def test_a_full_disk_leaves_no_half_release(curator, monkeypatch):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    curator.draft()
    curator.run("anonymize")
    monkeypatch.setattr(build, "card", full)
    assert "No space left" in curator.error("release", "--preview")
    assert list((curator.root / "releases").iterdir()) == []


def test_nothing_private_is_released_and_text_stays_text(curator, endpoint):
    shutil.rmtree(curator.root / "photos")
    write_photos(curator.root / "photos", [])
    exif = Image.Exif()
    exif[0x013B] = "private-artist"
    photo(1).save(curator.root / "photos/private-name.jpg", exif=exif, comment="private-note")
    (curator.root / "photos/metadata.csv").write_text(
        "file_name,author,url\nprivate-name.jpg,=1+1 <private@example.org>,/home/private\n"
        "second.jpg,private@example.org,https://private:private@example.org/a.jpg?token=private\n"
    )
    photo(2).save(curator.root / "photos/second.jpg")
    (curator.root / ".env").write_text("OPENAI_API_KEY=private-key\n")
    curator.set(name="a: <b>\n---\n# c")
    curator.draft()
    curator.accept_all("private@example.org")
    release = curator.release()
    everything = b"".join(bytes_in(release).values()) + repr(rows_of(release)).encode()
    for secret in ("private", "Exif", str(curator.root), endpoint.url):
        assert secret.encode() not in everything
    assert not re.search(rb"[\w.]+@[\w-]+\.\w\w", repr([row["attribution"] for row in rows_of(release)]).encode())
    assert "https://example.org/a.jpg" in (release / "ATTRIBUTION.csv").read_text()
    header, body = (release / "README.md").read_text().removeprefix("---\n").split("\n---\n", 1)
    assert yaml.safe_load(header)["pretty_name"] == "a: <b>\n---\n# c" and "<b>" not in body
    assert "'=1+1" in (release / "ATTRIBUTION.csv").read_text()
