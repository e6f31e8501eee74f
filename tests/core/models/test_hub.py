import shutil


def test_a_model_that_changed_under_a_project_is_refused(curator, tiny_embedder):
    shutil.copytree(tiny_embedder, curator.root / "model")
    curator.set(collect={"embedder": "model"})
    curator.run("collect")
    (curator.root / "model/config.json").touch()
    curator.run("collect")
    (curator.root / "model/config.json").write_text("{}")
    assert "has changed since this project first used it" in curator.error("collect")
