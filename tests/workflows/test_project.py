import logging
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import editwright
from editwright import EditwrightError, Project
from support.curator import Curator, bytes_in, task
from support.photos import write_photos


def test_python_makes_the_same_release_as_the_commands_and_prints_nothing(
    curator, tmp_path, tiny_embedder, endpoint, capfd
):
    curator.draft()
    curator.accept_all()
    by_command = curator.release()

    twin = Curator(tmp_path / "twin" / "bench", tiny_embedder, endpoint.url)
    capfd.readouterr()
    project = Project.open(str(twin.root))
    assert project.taxonomy().tasks["quota"].to_list() == [3]
    assert project.collect().added == 3
    assert project.forecast().samples == 3
    assert project.draft().drafted == 3
    assert project.review().sheet == twin.root / "review.csv"
    twin.fill(*[{"verdict": "accept"}] * 3)
    assert project.review(reviewer="first").recorded == {"accept": 3}
    assert project.anonymize().passed == 3
    assert bytes_in(project.release().path) == bytes_in(by_command)
    assert project.status().latest_release == "releases/v1.0.0"
    assert capfd.readouterr() == ("", "")


def test_create_writes_a_project_whose_tables_are_typed_while_empty(tmp_path, monkeypatch):
    monkeypatch.setattr("editwright.workflows.curating.scaffold.can_download", lambda name, file: True)
    project = Project.create(tmp_path / "new", preset="creval", license="cc0")
    assert project == Project.open(tmp_path / "new")
    assert project.status().tasks["quota"].sum() == 874
    assert project.samples().is_empty()
    assert project.samples().schema["source_images"] == pl.List(pl.String)
    assert "make stage-1" in project._repr_html_()


def test_samples_come_as_a_frame_with_their_images(curator):
    curator.run("collect")
    project = Project.open(curator.root)
    assert project.samples().select("instruction", "state").unique().rows() == [(None, "undrafted")]
    project.draft()
    samples = project.samples()
    assert isinstance(samples, pl.DataFrame)
    assert samples["instruction"].str.starts_with("Paint shape").all()
    assert all(Path(path).is_file() for (path,) in samples["source_images"])
    assert not samples["anonymized"].any()
    project.anonymize()
    assert project.samples()["anonymized"].all()
    assert project.why(samples["id"][0]).samples[0].state == "in_review"


def test_a_notebook_shows_thumbnails_and_keeps_text_as_text(curator):
    curator.set_tasks(task("recolour", 2), task("merge", 1, images=2))
    curator.draft()
    curator.run("review")
    curator.fill({"verdict": "fix", "instruction_en": "<script>alert(1)</script> Make it red."})
    project = Project.open(curator.root)
    project.review()
    for shown in (project, project.samples(), project.samples().sort("id").head(5)):
        html = shown._repr_html_()
        assert html.count('<img src="data:image/jpeg') == 4
        assert "<script>" not in html and "&lt;script&gt;" in html
    assert project.samples().filter(task="merge")._repr_html_().count("<img") == 2


def test_errors_are_exceptions_with_the_commands_messages(curator, tmp_path):
    project = Project.open(curator.root)
    for call, command in (
        (project.draft, ["draft"]),
        (project.review, ["review"]),
        (project.release, ["release"]),
        (lambda: project.why("nope"), ["why", "nope"]),
        (lambda: Project.open(tmp_path), ["-C", tmp_path, "status"]),
        (lambda: Project.create(curator.root), ["init", curator.root]),
        (lambda: Project.create(curator.root / "Makefile/new"), ["init", curator.root / "Makefile/new"]),
        (lambda: editwright.scan(tmp_path / "nope"), ["scan", tmp_path / "nope"]),
    ):
        with pytest.raises(EditwrightError) as raised:
            call()
        assert str(raised.value) in curator.error(*command)


def test_values_that_the_parser_would_refuse_are_refused(curator):
    project = Project.open(curator.root)
    with pytest.raises(EditwrightError, match="`budget` is -1"):
        project.draft(budget=-1)
    with pytest.raises(EditwrightError, match="'local', 'ray'"):
        project.collect(executor="spark")


def test_a_sheet_with_a_faulty_row_raises_after_recording_the_others(curator):
    curator.draft()
    project = Project.open(curator.root)
    project.review()
    curator.fill({"verdict": "accept"}, {"verdict": "perhaps"})
    with pytest.raises(EditwrightError, match=r"review\.csv:2: .*\n1 row not recorded"):
        project.review()
    assert project.status().tasks["approved"].to_list() == [1]


def test_samples_are_imported_with_columns_of_any_name(curator, tmp_path):
    write_photos(tmp_path / "made", [7])
    (photo,) = (tmp_path / "made").iterdir()
    (tmp_path / "made/table.csv").write_text(f"photo,edit\n{photo.name},Make it blue.\n")
    project = Project.open(curator.root)
    columns = {"images": "photo", "instruction": "edit"}
    assert project.import_samples(tmp_path / "made/table.csv", columns=columns, task="recolour").imported == 1
    assert project.samples()["instruction"].to_list() == ["Make it blue."]


def test_notices_go_to_the_logger(curator, caplog):
    curator.run("collect")
    with caplog.at_level(logging.INFO, "editwright"):
        Project.open(curator.root).draft()
    assert "Sending the picked images" in caplog.text


def test_scan_gives_a_frame(tmp_path):
    write_photos(tmp_path, [1])
    (tmp_path / "empty.jpg").touch()
    files = editwright.scan(str(tmp_path)).files
    assert dict(files.select("status", "reason").rows()) == {"ok": None, "rejected": "the file is empty"}


def test_importing_the_package_loads_nothing_until_a_name_is_used():
    code = (
        "import editwright, sys; print(editwright.__version__, [m for m in ('pydantic', 'numpy') if m in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-P", "-c", code], text=True) == f"{editwright.__version__} []\n"
    assert all(getattr(editwright, name) for name in editwright.__all__)
