import json
import shutil

import polars as pl
import pytest

from editwright.core.errors import EditwrightError
from editwright.evaluation.benchmarks.naming import Listing, OutputNames
from editwright.evaluation.benchmarks.parts import named_part
from support.curator import Curator, bytes_in, rows_of, task
from support.imports import import_rows
from support.photos import number_of
from support.scoring import Consumer, coverage, edited, fair_judge, source_of

KEYS = {1: "private-cat.jpg", 2: "007", 3: "zoo/emu, young"}
FILES = {1: "private-cat.png", 2: "7.png", 3: "zoo/emu, young.png"}


def preview(curator):
    """The release, and its rows by their photos' numbers."""
    release = curator.release("--preview")
    return release, {number_of(source_of(row)): row for row in rows_of(release)}


def save(folder, rows, files):
    for number, name in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        edited(source_of(rows[number]), 90 if number == 1 else 10).save(folder / name)


def scores_in(folder):
    return dict(pl.read_parquet(folder / "results/samples.parquet").select("sample", "score").rows())


@pytest.fixture
def rows(curator):
    import_rows(curator, KEYS)
    return preview(curator)[1]


def test_in_a_project_outputs_and_ratings_go_by_imported_keys_and_results_by_ids(curator, endpoint, rows):
    endpoint.script = fair_judge
    save(curator.root / "outputs/m", rows, FILES)
    assert coverage(curator.run("evaluate")) == {"m": (3, 0, 0)}
    assert scores_in(curator.root) == {rows[1]["id"]: 5, rows[2]["id"]: 1, rows[3]["id"]: 1}
    for folder in ("results", "releases"):
        assert not any(b"private-cat" in data for data in bytes_in(curator.root / folder).values())

    (ratings := curator.root / "ratings.csv").write_text(f"model,sample,rating\nm,{KEYS[1]},5\nm,{rows[2]['id']},1\n")
    assert curator.run("validate", "--ratings", ratings)["ratings"]["outputs"] == 2


def test_an_index_a_table_of_scores_and_only_take_keys(curator, endpoint, rows):
    endpoint.script = fair_judge
    save(curator.root, rows, {number: f"{number}.png" for number in KEYS})
    lines = [json.dumps({"model": "m", "key": key, "path": f"{number}.png"}) for number, key in KEYS.items()]
    (index := curator.root / "index.jsonl").write_text("\n".join(lines))
    curator.run("evaluate", "v0.1.0-preview", index, "--only", KEYS[3], "--only", f"{KEYS[1]},{rows[3]['id']}")
    assert scores_in(curator.root) == {rows[1]["id"]: 5, rows[3]["id"]: 1}

    shutil.rmtree(curator.root / "results")
    (table := curator.root / "scores.csv").write_text(f"model,key,score\nm,{KEYS[1]},8\nm,007,3\n")
    curator.run("evaluate", "--scores", table, "--scale", "0:10")
    assert scores_in(curator.root) == {rows[1]["id"]: 8, rows[2]["id"]: 3, rows[3]["id"]: None}


def test_generate_takes_keys_and_keeps_outputs_that_are_named_by_them(curator, rows):
    (curator.root / "editor.py").write_text("def edit(images, instruction):\n    return images[0]\n")
    save(folder := curator.root / "outputs/m", rows, {1: FILES[1]})
    curator.run("generate", "--editor", "editor.py:edit", "--name", "m", "--only", f"{KEYS[1]},007")
    assert {file.stem for file in folder.glob("*.png")} == {"private-cat", rows[2]["id"]}


def test_keys_count_outside_their_project_only_if_the_release_holds_them(curator, endpoint, tiny_embedder, tmp_path):
    import_rows(curator, KEYS)
    plain, rows = preview(curator)
    save(outputs := tmp_path / "consumer/outputs/m", rows, FILES)
    other = Curator(tmp_path / "other/bench", tiny_embedder, endpoint.url)
    other.set(name="other")
    import_rows(other, KEYS)
    preview(other)
    assert "is named for a sample" in other.error("evaluate", plain, outputs.parent)

    curator.set(release={"imported_keys": True})
    consumer = Consumer(tmp_path / "consumer", preview(curator)[0], endpoint)
    assert coverage(consumer.evaluate()) == {"m": (3, 0, 0)}
    (ratings := tmp_path / "ratings.csv").write_text(f"model,sample,rating\nm,{KEYS[1]},5\nm,007,1\n")
    assert consumer.run("validate", "--ratings", ratings)["ratings"]["outputs"] == 2


def test_a_key_that_two_imports_use_is_refused_before_any_call_and_each_fix_works(curator, endpoint):
    curator.set_tasks(task(), task("remove"))
    import_rows(curator, {1: "1", 2: "2"})
    import_rows(curator, {3: "1"}, "remove")
    rows = preview(curator)[1]
    endpoint.script = lambda call: pytest.fail("a judge was asked")
    save(folder := curator.root / "outputs/m", rows, {1: "1.png", 2: "2.png"})
    (table := curator.root / "scores.csv").write_text("model,sample,score\nm,1,8\n")
    (curator.root / "editor.py").write_text("def edit(images, instruction):\n    return images[0]\n")
    for command in (
        ["evaluate"],
        ["evaluate", "--only", "1"],
        ["evaluate", "--scores", table, "--scale", "0:10"],
        ["generate", "--editor", "editor.py:edit", "--name", "m"],
    ):
        error = " ".join(curator.error(*command).split())
        assert all(part in error for part in (rows[1]["id"], rows[3]["id"], 'the key "1"', '"recolour/1"'))

    endpoint.script = fair_judge
    save(by_task := curator.root / "by-task", rows, {1: "recolour/1.png", 2: "recolour/2.png", 3: "remove/1.png"})
    assert coverage(curator.run("evaluate", "v0.1.0-preview", by_task)) == {"by-task": (3, 0, 0)}

    assert "new key to 1 sample" in import_rows(curator, {3: "r1"}, "remove").err
    assert "new key" not in import_rows(curator, {3: "r1"}, "remove").err
    save(folder, rows, {3: "r1.png"})
    assert coverage(curator.run("evaluate")) == {"m": (3, 0, 0)}


def test_a_key_that_is_another_samples_id_means_that_sample_and_is_warned_of(curator, endpoint, rows):
    import_rows(curator, {2: rows[1]["id"]})
    endpoint.script = fair_judge
    save(curator.root / "outputs/m", rows, {1: f"{rows[1]['id']}.png"})
    said = " ".join(curator.attempt("evaluate").err.split())
    assert f"is the key of {rows[2]['id']}, and the id of another sample" in said and "import` again" in said
    assert scores_in(curator.root)[rows[1]["id"]] == 5


def listing(id, key, task="recolour"):
    return Listing(id, task, "main", "", None, key=key)


def test_the_output_of_a_sample_that_was_not_released_is_not_taken_for_anothers():
    names = OutputNames(
        [listing("s1", "1"), listing("s2", "02")], unreleased=[listing("s3", "1", "remove"), listing("s4", "2")]
    )
    found = [names.sample_of(path) for path in ("recolour/1.png", "1.png", "remove/1.png", "02.png", "2.png")]
    assert found == ["s1", "s1", None, "s2", None]


def test_a_shared_key_does_not_fall_to_a_sample_with_a_similar_one():
    listings = [listing("s1", "007"), listing("s2", "007"), listing("s3", "7")]
    assert [OutputNames(listings).sample_of(name) for name in ("007.png", "7.png")] == [None, "s3"]
    with pytest.raises(EditwrightError, match=r"s1 or s2.*by its id\. "):
        named_part(listings, ["007"])
