from dataclasses import replace

import pytest

from editwright.core.formats.hashing import digest_file
from editwright.core.models.face_weights import KITS
from support.curator import editwright
from support.tiny_insightface import write_models


@pytest.fixture
def tiny_insightface(tmp_path, monkeypatch):
    write_models(folder := tmp_path / "tiny")
    weights = tuple(replace(w, sha256=digest_file(folder / w.file)) for w in KITS["insightface"].weights)
    monkeypatch.setitem(KITS, "insightface", replace(KITS["insightface"], weights=weights))
    return folder


@pytest.fixture
def tiny_backend(tiny_insightface, tmp_path, monkeypatch):
    """The tiny models as the only installed back end."""
    monkeypatch.setenv("EDITWRIGHT_MODELS", str(tmp_path / "models"))
    assert editwright("models", "fetch", "insightface", "--from", tiny_insightface, "--accept-licence").code == 0
