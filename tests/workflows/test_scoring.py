import contextlib
import json
from pathlib import Path

import polars as pl
import pytest

import editwright
from editwright import EditwrightError, Judge, Project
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
        ({"judges": "gpt"}, "takes a list such as"),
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
        editwright.generate(consumer.release, consumer.outputs, editor=lambda images, instruction: instruction)


def test_a_frame_of_votes_ranks_as_its_file_does(tmp_path):
    from support.curator import editwright as command

    votes = pl.DataFrame({"model_a": ["x", "y", "x"] * 9, "model_b": ["y", "z", "z"] * 9, "winner": [*"aaaaabbaa"] * 3})
    votes.write_csv(tmp_path / "votes.csv")
    ranked = editwright.rank(votes)
    assert ranked.models.to_dicts() == json.loads(command("rank", tmp_path / "votes.csv", "--json").out)["models"]
    assert ranked.comparisons.height == 3
    with pytest.raises(EditwrightError, match="the winner is"):
        editwright.rank(votes.with_columns(winner=pl.lit("both")))
