import json

import pytest

from editwright.release.contents import checksums
from editwright.release.contents.manifest import hash_of
from support.curator import bytes_in, rows_of
from support.imports import import_rows

KEYS = {1: "aunt-mary.jpg", 2: "=007", 3: ""}


@pytest.fixture
def plain(curator):
    curator.set(evaluate={"rank_by": "score"})
    import_rows(curator, KEYS)
    curator.accept_all()
    return curator.release()


def manifest_of(release):
    return json.loads((release / "manifest.json").read_text())


def test_keys_stay_out_of_a_release_by_default(plain):
    manifest = manifest_of(plain)
    assert manifest["format"] == 2 and "imported_keys" not in manifest
    assert not any("key" in row for row in (*rows_of(plain), *manifest["samples"]))
    assert not any(b"aunt-mary" in data for data in bytes_in(plain).values())


def test_turning_keys_on_makes_a_patch_version_that_holds_them(curator, plain, load):
    curator.set(release={"imported_keys": True})
    release = curator.release()
    manifest = manifest_of(release)
    assert (release.name, manifest["format"]) == ("v1.0.1", 3)
    assert (
        list(load(release)["key"]) == [sample.get("key") for sample in manifest["samples"]] == [KEYS[1], "=007", None]
    )
    card = (release / "README.md").read_text()
    assert "for 2 of the 3 samples" in card and "Metadata changed: imported keys." in card and "0 changed." in card
    assert '"test/key"' in (release / "croissant.json").read_text()
    assert curator.run("verify", release)["samples"] == 3
    curator.run("gallery")
    assert "aunt-mary.jpg" in (curator.root / "reports/gallery/index.html").read_text()
    assert curator.release() == release

    import_rows(curator, {3: "late"})
    assert curator.release().name == "v1.0.2"
    curator.set(release={"imported_keys": False})
    without = curator.release()
    assert (without.name, manifest_of(without)["fingerprint"]) == ("v1.0.3", manifest_of(plain)["fingerprint"])


def test_verify_catches_a_key_that_differs_from_the_manifest(curator):
    import_rows(curator, KEYS)
    curator.set(release={"imported_keys": True})
    release = curator.release("--preview")
    manifest = manifest_of(release)
    manifest["samples"][0]["key"] = "another"
    (release / "manifest.json").write_text(json.dumps(manifest | {"hash": hash_of(manifest)}))
    (release / "SHA256SUMS").write_text(checksums.checksum_text(checksums.checksums_of(release)))
    assert "differs from the manifest" in curator.error("verify", release)


@pytest.mark.parametrize(
    ("keys", "warning"), [({1: ""}, "no sample was imported with a key"), ({1: "a", 2: "a"}, 'such as "a"')]
)
def test_keys_that_name_nothing_are_released_with_a_warning(curator, keys, warning):
    import_rows(curator, keys)
    curator.release("--preview")
    curator.set(release={"imported_keys": True})
    result = curator.attempt("release", "--preview")
    assert "v0.2.0-preview" in result.out and warning in " ".join(result.err.split())


def test_a_key_with_the_projects_path_is_not_released(curator):
    import_rows(curator, {1: f"{curator.root}/photos/photo-1.jpg"})
    curator.release("--preview")
    curator.set(release={"imported_keys": True})
    assert "the project's path" in curator.error("release", "--preview")
