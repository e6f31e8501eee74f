import json
import subprocess
import sys

import numpy as np
import pytest

from editwright.core.errors import EditwrightError
from editwright.core.formats.hashing import digest
from editwright.curation.embedding import texts
from editwright.curation.embedding.networks import Model, unit
from editwright.curation.embedding.store import Embeddings
from support.dual_encoder import write_dual_encoder


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EDITWRIGHT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def model_in(folder):
    return Model("embedder", folder.name, digest(folder.name), folder)


@pytest.mark.parametrize("kind", ["siglip", "clip"])
def test_a_text_gets_the_models_own_vector_whatever_its_case_or_batch(kind, tmp_path):
    import torch
    import transformers

    folder = write_dual_encoder(tmp_path / kind, kind)
    reader = texts.TextReader(model_in(folder))
    rows = reader(["A Red Chart", "a dog", "a dog " * 100, "", *["a red dog"] * 20])
    padding = {"padding": "max_length", "max_length": 64} if kind == "siglip" else {}
    tokens = transformers.AutoTokenizer.from_pretrained(folder)(["a red chart"], return_tensors="pt", **padding)
    with torch.inference_mode():
        output = transformers.AutoModel.from_pretrained(folder)(tokens.input_ids, torch.zeros(1, 3, 32, 32))
    np.testing.assert_allclose(rows[:1], unit(output.text_embeds.numpy()), atol=1e-5)
    np.testing.assert_allclose(rows[1:2], reader(["a dog"]), atol=1e-5)
    np.testing.assert_allclose(np.linalg.norm(rows, axis=1), np.ones(24), atol=1e-5)
    assert rows[0] @ rows[1] < 0.999


def test_cached_texts_need_no_pytorch_and_a_damaged_one_is_embedded_again(tmp_path, cache):
    model = model_in(write_dual_encoder(tmp_path / "siglip", "siglip"))
    first = texts.embed_texts(model, ["a dog", "a chart"])
    code = f"""
import sys
from pathlib import PosixPath
from editwright.curation.embedding.texts import Model, embed_texts, has_text_tower
model = {model!r}
assert has_text_tower(model.folder)
print(embed_texts(model, ["a dog", "a chart"])["a dog"].tolist())
assert "torch" not in sys.modules
"""
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert json.loads(printed) == first["a dog"].tolist()
    for path in cache.rglob("*.npy"):
        path.write_bytes(path.read_bytes()[:-8])
    np.testing.assert_allclose(texts.embed_texts(model, ["a dog"])["a dog"], first["a dog"], atol=1e-5)


def test_an_old_note_that_the_model_reads_no_text_is_ignored_and_texts_are_not_counted(curator):
    write_dual_encoder(curator.root / "siglip", "siglip")
    curator.set(collect={"embedder": "siglip"})
    with curator.open(write=True) as project:
        embeddings = Embeddings(project)
        project.db.set_fact(f"textless:{digest(embeddings.pinned.revision)[:16]}", True)
        assert embeddings.reads_text
        rows = embeddings.of_texts(["a dog", "a chart", "a dog"])
        assert rows.shape == (3, 32) and (rows[0] == rows[2]).all()
        assert len(embeddings) == 0


def test_a_model_without_a_text_tower_says_so(curator, tiny_embedder):
    with curator.open(write=True) as project:
        assert not Embeddings(project).reads_text
        assert Embeddings(project).of_texts(["a dog"]) is None
    with pytest.raises(EditwrightError, match="reads no text"):
        texts.TextReader(model_in(tiny_embedder))
