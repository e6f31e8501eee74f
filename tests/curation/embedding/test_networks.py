import logging
import shutil
from dataclasses import replace

import numpy as np
import pytest

from editwright.core.errors import EditwrightError
from editwright.core.settings import DEFAULT_EMBEDDER, load_settings
from editwright.curation.embedding import networks
from editwright.curation.embedding.networks import Model, Network, unit
from support.curator import editwright
from support.dual_encoder import write_dual_encoder
from support.photos import photo


@pytest.fixture
def siglip(tmp_path, monkeypatch):
    monkeypatch.setenv("EDITWRIGHT_CACHE", str(tmp_path / "cache"))
    return Model("embedder", "siglip", "1", write_dual_encoder(tmp_path / "siglip", "siglip"))


def embedded(model):
    network = Network(model)
    return unit(network([network.prepare(photo(number)) for number in range(4)]))


def test_new_projects_name_siglip_and_settings_without_the_key_keep_their_model(tmp_path, monkeypatch):
    monkeypatch.setattr("editwright.workflows.curating.scaffold.can_download", lambda name, file: True)
    editwright("init", tmp_path)
    path = tmp_path / "editwright.toml"
    assert load_settings(path).collect.embedder == DEFAULT_EMBEDDER == "google/siglip2-base-patch16-224"
    path.write_text(path.read_text().replace("\nembedder =", "\n# embedder ="))
    assert load_settings(path).collect.embedder == "laion/CLIP-ViT-B-32-256x256-DataComp-s34B-b86K"


def test_the_export_holds_only_the_image_tower(siglip):
    import onnx

    embedded(siglip)
    names = [weights.name for weights in onnx.load(networks.export_of(siglip)).graph.initializer]
    assert any("vision_model" in name for name in names)
    assert not any("text_model" in name for name in names)


def test_batches_in_pytorch_give_the_vectors_of_the_export(siglip, monkeypatch):
    expected = embedded(siglip)
    monkeypatch.setattr(networks, "gpu", lambda: "cpu")
    np.testing.assert_allclose(embedded(siglip), expected, atol=1e-5)


def test_a_model_that_fails_on_the_gpu_runs_on_the_cpu_and_says_so(siglip, monkeypatch, caplog):
    expected = embedded(siglip)
    monkeypatch.setattr(networks, "gpu", lambda: "meta")  # a device from which no numbers come back
    with caplog.at_level(logging.INFO, "editwright"):
        assert (embedded(siglip) == expected).all()
    assert "does not run on the GPU" in caplog.text


def test_half_precision_is_close_and_a_batch_that_overflows_is_run_in_full():
    import torch

    torch.manual_seed(0)
    layer = torch.nn.Linear(8, 8)
    run = networks.in_half_precision(layer, "cpu")
    batch = np.random.default_rng(0).normal(size=(4, 8)).astype(np.float32)
    with torch.inference_mode():
        assert 0 < np.abs(run(batch) - layer(torch.from_numpy(batch)).numpy()).max() < 0.01
        assert (run(1e6 * batch) == layer(torch.from_numpy(1e6 * batch)).numpy()).all()


def test_vectors_that_are_not_finite_are_refused(siglip, tmp_path):
    from safetensors.numpy import load_file, save_file

    folder = shutil.copytree(siglip.folder, tmp_path / "damaged")
    weights = load_file(siglip.folder / "model.safetensors")
    save_file({name: np.nan * values for name, values in weights.items()}, folder / "model.safetensors")
    with pytest.raises(EditwrightError, match="not finite"):
        embedded(replace(siglip, folder=folder))
