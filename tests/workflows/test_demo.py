import json
from pathlib import Path

import polars as pl
import tomlkit

from editwright.workflows.curating import demo
from support.curator import editwright, rows_of
from support.photos import write_photos


def test_the_demo_takes_photos_to_a_preview_and_a_report_and_says_what_each_stage_did(
    tmp_path, tiny_embedder, endpoint, monkeypatch
):
    """With quick models in place of those that it would download."""
    write_project = demo.write_project

    def with_stand_ins(root, *arguments, **options):
        write_project(root, *arguments, **options)
        settings = tomlkit.parse((root / "editwright.toml").read_text()).unwrap()
        settings["collect"] |= {"embedder": str(tiny_embedder), "duplicate_cosine": 1.0}
        settings["vlm"] |= {"url": endpoint.url, "model": "stand-in"}
        (root / "editwright.toml").write_text(tomlkit.dumps(settings | {"anonymize": {"policy": "exclude"}}))

    monkeypatch.setattr("editwright.workflows.curating.scaffold.can_download", lambda name, file: True)
    monkeypatch.setattr(demo, "write_project", with_stand_ins)
    write_photos(tmp_path / "photos", range(1, 4))
    result = editwright("demo", tmp_path / "demo", "--images", tmp_path / "photos", "--license", "CC0-1.0", "--json")
    assert json.loads(result.out)["samples"] == len(rows_of(tmp_path / "demo/releases/v0.1.0-preview")) > 0
    assert [line[:7] for line in result.err.splitlines() if line.startswith("Stage")] == [
        f"Stage {n}" for n in "123457"
    ]
    assert (tmp_path / "demo/reports/gallery/index.html").is_file()
    assert Path(json.loads(result.out)["report"]).is_file()
    scores = pl.read_parquet(tmp_path / "demo/reports/controls/samples.parquet")
    assert scores["model"].value_counts(sort=True)["count"].to_list() == [6, 6] and not scores["passed"].any()
    assert not json.loads((tmp_path / "demo/reports/controls/results.json").read_text())["conditions"]["judges"]
