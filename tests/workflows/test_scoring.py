import contextlib
import functools
import json
from pathlib import Path

import polars as pl
import pytest

import editwright
from editwright import EditwrightError, Judge, Project
from editwright.core import settings
from support.scoring import edited, fair_judge


def careful(images, instruction):
    return edited(images[0], 90)


def test_functions_are_run_and_scored_as_the_commands_would_and_nothing_is_printed(consumer, endpoint, capfd):
    capfd.readouterr()
    made = editwright.generate(consumer.release, consumer.outputs, editor=careful)
    assert (made.folder, made.made) == (consumer.outputs / "careful", 6)
    assert editwright.generate(consumer.release, consumer.outputs, editor=careful).kept == 6
    sloppy = lambda images, instruction: edited(images[0], 10)  # noqa: E731
    editwright.generate(str(consumer.release), str(consumer.outputs), editor=sloppy, name="sloppy", limit=5)
    judges = [Judge(url=endpoint.url, model="stand-in")]
    results = editwright.evaluate(consumer.release, consumer.outputs, out=consumer.out, judges=judges)
    assert capfd.readouterr() == ("", "")

    assert results.leaderboard.select("model", "scored", "missing").rows() == [("careful", 6, 0), ("sloppy", 5, 1)]
    assert results.leaderboard.equals(pl.read_parquet(consumer.out / "leaderboard.parquet"))
    assert results.samples["score"].equals(pl.read_parquet(consumer.out / "samples.parquet")["score"])
    assert results.samples.filter(status="missing")["output_image"].to_list() == [None]
    assert all(Path(path).is_file() for path in results.samples["output_image"].drop_nulls())
    assert results._repr_html_().count("<img") == 12 + 11

    by_command = consumer.evaluate()
    assert by_command["model_calls"] == 0
    assert [model["score"] for model in by_command["models"]] == results.leaderboard["score"].to_list()


def test_a_project_gives_its_release_judge_key_and_folders_from_any_directory(curator, endpoint, tmp_path):
    curator.draft()
    curator.release("--preview")
    (curator.root / ".env").write_text("OPENAI_API_KEY=the-projects-own\n")
    endpoint.script = fair_judge
    project = Project.open(curator.root)
    with contextlib.chdir(tmp_path):
        editwright.generate(editor=careful, project=project)
        results = editwright.evaluate(project=project)
    assert results.report == curator.root / "results/report.html"
    assert results.leaderboard["score"].to_list() == [5]
    assert endpoint.calls[-1].key == "the-projects-own"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"protocol": "vibes"}, 'There is no protocol "vibes"'),
        ({"judges": "gpt"}, r"`judges` takes Sequence\[Judge\], and got 'gpt'"),
        ({"budget": "5"}, "`budget` takes float . None"),
        ({"project": "mistyped"}, "The project mistyped does not exist"),
        ({"budget": float("nan")}, "`budget` is nan"),
        ({}, "Give its endpoint with --judge-url"),
    ],
)
def test_wrong_options_are_named_before_any_work(consumer, options, message):
    with pytest.raises(EditwrightError, match=message):
        editwright.evaluate(consumer.release, consumer.outputs, out=consumer.out, **options)
    assert not consumer.out.exists()


def test_a_function_that_returns_no_image_is_named(consumer):
    with pytest.raises(EditwrightError, match="<lambda> returned str, not a PIL image"):
        editwright.generate(
            consumer.release, consumer.outputs, editor=lambda images, instruction: instruction, name="x"
        )


def test_a_frame_of_votes_ranks_as_its_file_does(tmp_path):
    from support.curator import editwright as command

    votes = pl.DataFrame({"model_a": ["x", "y", "x"] * 9, "model_b": ["y", "z", "z"] * 9, "winner": [*"aaaaabbaa"] * 3})
    votes.write_csv(tmp_path / "votes.csv")
    ranked = editwright.rank(votes)
    assert ranked.models.to_dicts() == json.loads(command("rank", tmp_path / "votes.csv", "--json").out)["models"]
    assert ranked.comparisons.height == 3
    with pytest.raises(EditwrightError, match="the winner is"):
        editwright.rank(votes.with_columns(winner=pl.lit("both")))


def at_quality(quality):
    def edit(images, instruction):
        return edited(images[0], quality)

    return edit


@pytest.mark.parametrize("editor", [lambda images, _: images[0], at_quality(10), functools.partial(careful), "".join])
def test_an_editor_that_may_share_its_name_must_be_given_one(consumer, editor):
    with pytest.raises(EditwrightError, match="Give this editor a `name`"):
        editwright.generate(consumer.release, consumer.outputs, editor=editor)


def test_results_keep_their_images_when_the_caller_changes_folder(consumer, endpoint):
    consumer.add("good", 90)
    with contextlib.chdir(consumer.root):
        results = editwright.evaluate("release", "outputs", judges=[Judge(url=endpoint.url, model="stand-in")])
    assert results.report.is_file() and results.samples["output_image"].null_count() == 0


def test_common_slips_get_a_message(curator):
    import pandas as pd

    for slip, message in (
        (lambda: editwright.rank(pd.DataFrame()), "polars.*, and got a pandas.DataFrame"),
        (lambda: Judge(url="127.0.0.1:8000", model="m"), "Start it with http://"),
        (lambda: editwright.evaluate(Project(str(curator.root))), "is a project, not a release"),
        (lambda: Project.open(curator.root).release(version=2), "`version` takes str"),
    ):
        with pytest.raises(EditwrightError, match=message):
            slip()


def test_a_judge_has_the_defaults_of_the_settings():
    assert Judge(model="m")._settings() == settings.Judge(model="m")


def test_too_many_models_are_refused_with_the_row(consumer):
    votes = pl.DataFrame({"model_a": "base", "model_b": [f"m{n}" for n in range(400)], "winner": "a"})
    with pytest.raises(EditwrightError, match=r":300: .* limit of 300"):
        editwright.rank(votes)
    for number in range(301):
        (consumer.outputs / f"m{number}").mkdir(parents=True)
    assert "301 models" in consumer.error("evaluate", "release", "outputs", "--judge-url", consumer.endpoint.url)
