import bz2
import io
import json
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

from editwright.core.formats.hashing import digest_bytes
from editwright.core.images import load_image
from editwright.core.models.face_weights import KITS, Kit, Weights
from support.curator import editwright, rows_of
from support.faces import with_photos
from support.tiny_insightface import red_square_photo


@pytest.fixture(autouse=True)
def models(tmp_path, monkeypatch):
    monkeypatch.setenv("EDITWRIGHT_MODELS", str(tmp_path / "models"))
    return tmp_path / "models"


@pytest.fixture
def makers(tmp_path, monkeypatch):
    """A loopback server with one plain file, one in a zip and one in bz2."""
    folder, archive = tmp_path / "makers", io.BytesIO()
    folder.mkdir()
    with zipfile.ZipFile(archive, "w") as packed:
        packed.writestr("inner/b.onnx", b"b")
    published = {"a.onnx": b"a", "pack.zip": archive.getvalue(), "c.onnx.bz2": bz2.compress(b"c")}
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    weights = []
    for letter, (name, data) in zip("abc", published.items(), strict=True):
        (folder / name).write_bytes(data)
        weights.append(
            Weights(f"{letter}.onnx", digest_bytes(letter.encode()), f"http://127.0.0.1:{server.server_port}/{name}")
        )
    monkeypatch.setitem(KITS, "portable", Kit(tuple(weights), ()))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield folder
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("local", [False, True])
def test_weights_are_unpacked_and_checked(makers, models, local):
    command = ["models", "fetch", "portable"]
    if local:
        command += ["--from", makers]
    (makers / "a.onnx").write_bytes(b"something else")
    assert "fails its checksum" in editwright(*command).err and not list(models.rglob("*.*"))
    (makers / "a.onnx").unlink()
    assert ("has no a.onnx" if local else "Cannot download") in editwright(*command).err
    (makers / "a.onnx").write_bytes(b"a")
    assert editwright(*command).code == 0
    assert {path.name: path.read_text() for path in (models / "portable").iterdir()} == {f"{x}.onnx": x for x in "abc"}
    (models / "portable/b.onnx").write_text("damaged")
    assert "b.onnx fails its checksum" in editwright("faces", makers, makers.with_name("out")).err


def test_with_no_weights_stage_5_says_so_and_excludes(curator, endpoint, tmp_path):
    curator.set(anonymize={"policy": "auto"})
    curator.draft()
    result = curator.attempt("anonymize")
    assert "editwright models fetch portable" in result.err and "Policy exclude: 3 samples passed" in result.out
    assert "models fetch portable" in editwright("faces", curator.root / "photos", tmp_path / "out").err
    endpoint.calls.clear()
    curator.set(vlm={"hide_faces": True, "model": "another"})
    assert "nothing was sent" in curator.error("draft") and not endpoint.calls


def test_insightface_needs_its_licence_accepted_and_is_then_the_default(tiny_insightface, curator, endpoint, models):
    assert "non-commercial" in editwright("models", "fetch", "insightface", "--from", tiny_insightface).err
    assert editwright("models", "fetch", "insightface", "--from", tiny_insightface, "--accept-licence").code == 0
    red_square_photo(1).save(curator.root / "square.png")
    with_photos(curator, endpoint, [curator.root / "square.png"]).set(anonymize={"policy": "auto"})
    curator.draft()
    release = curator.release("--preview")
    (row,) = rows_of(release)
    assert (row["anonymization"], row["faces"]["swapped"]) == ("swap:insightface", 1)
    assert "non-commercial" in (release / "README.md").read_text()

    (models / "insightface/det_10g.onnx").unlink()  # A project does not slip to another policy.
    curator.set(anonymize={"fallback": "hold"})
    assert "models fetch insightface" in curator.error("anonymize")


def test_the_real_insightface_classes_swap_with_a_blend_of_donors(tiny_insightface, tmp_path):
    editwright("models", "fetch", "insightface", "--from", tiny_insightface, "--accept-licence")
    for folder, seeds in (("in", [0]), ("donors", range(1, 7))):
        (tmp_path / folder).mkdir()
        for seed in seeds:
            red_square_photo(seed).save(tmp_path / folder / f"{seed}.png")
    result = editwright("faces", tmp_path / "in", tmp_path / "out", "--donors", tmp_path / "donors", "--json")
    ((face,),) = [image["faces"] for image in json.loads(result.out)["images"]]
    assert face["action"] == "swapped" and face["box"] == pytest.approx([100, 80, 196, 176], abs=4)
    change = np.abs(np.asarray(load_image(tmp_path / "out/0.png"), int) - red_square_photo(0))
    red, green, blue = change[100:160, 120:180].mean(axis=(0, 1))
    assert blue > 30 and max(red, green) < 2 and not change[:, :60].any()  # The channels are the right way round.


def test_opencv_loads_with_no_desktop_libraries():
    build = subprocess.run(
        [sys.executable, "-P", "-c", "import cv2; print(cv2.getBuildInformation())"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert "QT5" not in build.stdout.upper().replace("QT5:", "")
