import json

import pytest

from editwright.release.contents import checksums
from editwright.release.contents.manifest import hash_of
from support.curator import editwright


def flip_a_byte(release):
    shard = next(release.glob("data/*"))
    data = bytearray(shard.read_bytes())
    data[len(data) // 2] ^= 1
    shard.write_bytes(data)


def edit_manifest(release, reseal):
    manifest = json.loads((release / "manifest.json").read_text())
    manifest["samples"][0]["checklist"][0]["weight"] = 1.0
    (release / "manifest.json").write_text(json.dumps(manifest | {"hash": hash_of(manifest)} if reseal else manifest))
    (release / "SHA256SUMS").write_text(checksums.checksum_text(checksums.checksums_of(release)))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (flip_a_byte, "has changed"),
        (lambda release: next(release.glob("data/*")).unlink(), "is missing"),
        (lambda release: (release / "data/extra.parquet").touch(), "not part of the release"),
        (lambda release: (release / "SHA256SUMS").unlink(), "SHA256SUMS is missing"),
        (lambda release: (release / "manifest.json").write_text("[]"), "is damaged"),
        (lambda release: (release / "manifest.json").write_text('{"format": 9}'), "has format 9"),
        (lambda release: edit_manifest(release, False), "was edited"),
        (lambda release: edit_manifest(release, True), "differs from the manifest"),
    ],
)
def test_verify_catches_damage(curator, damage, message):
    curator.draft()
    release = curator.release("--preview")
    assert editwright("verify", release).code == 0
    damage(release)
    assert message in curator.error("verify", release)
