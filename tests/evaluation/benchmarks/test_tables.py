"""Scoring a table of one's own, with no project."""

import contextlib
import json
import subprocess

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import editwright
from editwright.evaluation.benchmarks.naming import Listing, OutputNames, as_path
from editwright.evaluation.benchmarks.parts import spread
from support.curator import COMMAND
from support.endpoint import says
from support.hub import FakeHub
from support.photos import number_of
from support.scoring import coverage, edited
from support.tables import embedded, headline

IDS = ["007", "Cat 2", "c", "d"]


@pytest.fixture
def desk(researcher):
    """Four samples in two tasks, and a judge who gives an output a tenth of its quality on every item."""
    rows = [f"{id},img/{n}.png,Edit {n}.,{'add' if n < 3 else 'remove'}" for n, id in enumerate(IDS, 1)]
    researcher.write("samples.csv", "\n".join(["id,image,instruction,task", *rows]))
    for number in range(1, 5):
        researcher.image(f"img/{number}.png", number)
    researcher.judge_by(lambda quality, text: (quality or 0) // 10)
    return researcher


def hand_in(desk, pattern, quality=80):
    for number, id in enumerate(IDS, 1):
        desk.image(
            "outputs/" + pattern.format(id=id, n=number, task="add" if number < 3 else "remove"), number, quality
        )


def test_a_csv_and_folders_named_by_its_ids_give_a_leaderboard_and_nothing_is_asked_twice(desk, endpoint):
    hand_in(desk, "good/{id}.png", 100)
    hand_in(desk, "poor/{id}.png", 30)
    summary = desk.score("samples.csv", "--controls")
    assert headline(summary) == {"good": 10, "poor": pytest.approx(3), "unchanged": 0, "unrelated": 0}
    assert {row.sample for row in desk.results().judged} == set(IDS) and (desk.out / "report.html").exists()
    assert desk.score("samples.csv", "--controls")["model_calls"] == 0
    desk.endpoint.script = lambda call: says('{"evidence": "Faint.", "kind": "generation"}')
    assert desk.run("diagnose", "--model", "poor")["model"] == "poor"


@pytest.mark.parametrize(
    ("pattern", "outputs"),
    [
        ("m/{id}_00001_.png", "outputs"),
        ("m/{task}/{id}.png", "outputs"),
        ("m/{task}/{id}.png", "outputs/m"),
        ("m/{id}.webp", "outputs/m"),
        ("m/{n}.png", "outputs"),
    ],
    ids=["counter", "task folders", "one model's task folders", "one model", "named as the source"],
)
def test_outputs_are_found_as_scripts_leave_them(desk, pattern, outputs):
    hand_in(desk, pattern)
    assert coverage(desk.score("samples.csv", outputs=outputs)) == {"m": (4, 0, 0)}


def test_folders_with_no_sample_in_common_are_not_ranked_as_models(desk, endpoint):
    hand_in(desk, "part{n}/{id}.png")
    assert "no sample in common" in desk.refusal("samples.csv") and not endpoint.calls


def test_when_no_output_matches_it_stops_with_an_expected_and_a_found_name(desk, endpoint):
    hand_in(desk, "m/out-{n}.png")
    said = desk.refusal("samples.csv")
    assert "MODEL/007.png" in said and "m/out-1.png" in said and not endpoint.calls


def test_a_part_is_marked_spread_over_tasks_and_the_same_as_generate_makes(desk, endpoint):
    def editor(images, instruction):
        return edited(images[0], 70)

    editwright.generate(desk.root / "samples.csv", desk.outputs, editor=editor, name="m", limit=2)
    summary = desk.score("samples.csv", "--limit", 2)
    assert coverage(summary) == {"m": (2, 0, 0)} and "2 of 4 samples" in summary["overrides"][0]
    assert {row.task for row in desk.results().judged} == {"add", "remove"}
    editwright.generate(desk.root / "samples.csv", desk.outputs, editor=editor, name="m")
    named = desk.score("samples.csv", "--only", "REMOVE,007")
    assert coverage(named) == {"m": (3, 0, 0)} and not named["stray"] and named["conditions"] != summary["conditions"]
    assert "Did you mean `remove`?" in desk.refusal("samples.csv", "--only", "remov")


def test_the_hash_follows_the_samples_and_not_how_the_table_is_saved(desk):
    hand_in(desk, "m/{id}.png")
    text = (desk.root / "samples.csv").read_text()
    hashes = []
    for content in (
        text,
        "My samples\n\n" + text.replace(",", ";").replace("id;", "ID;"),
        text.replace("Edit 1", "Do 1"),
    ):
        desk.write("samples.csv", content)
        hashes.append(desk.score("samples.csv")["release"]["hash"])
    desk.image("img/1.png", 9)
    hashes.append(desk.score("samples.csv")["release"]["hash"])
    assert hashes[0] == hashes[1] and len(set(hashes)) == 3


def test_a_bad_row_costs_only_itself_and_the_results_say_so(desk):
    hand_in(desk, "m/{id}.png")
    (desk.root / "img/1.png").unlink()
    (desk.root / "img/2.png").write_bytes(b"no image")
    summary = desk.score("samples.csv")
    assert coverage(summary) == {"m": (2, 0, 0)} and ["left out" in line for line in summary["overrides"]] == [True] * 2
    desk.write("samples.csv", "id,image,instruction\na,img/3.png,Do.\nA,img/4.png,Do.")
    assert "same id" in desk.refusal("samples.csv")


def test_a_checklist_decides_the_protocol_and_languages_are_scored_apart(researcher):
    checklist = "IF | 1 | yes | Is it done?"
    rows = [f"k,{language},1.png,{text},{checklist}" for language, text in (("CN", "做。"), ("English", "Do."))]
    researcher.write("samples.csv", "\n".join(["id,language,image,instruction,checklist", *rows]))
    researcher.image("1.png", 1)
    researcher.image("outputs/m/en/k.png", 1, 100)
    researcher.image("outputs/m/zh/k.png", 1, 0)
    boards = researcher.score("samples.csv")["leaderboards"]
    assert [(board["protocol"], board["language"], board["models"][0]["score"]) for board in boards] == [
        ("checklist", "en", 100),
        ("checklist", "zh", 0),
    ]


def test_own_prompts_reach_the_judge_for_one_task_and_change_the_conditions(desk, endpoint):
    hand_in(desk, "m/{id}.png")
    usual = desk.score("samples.csv")
    desk.write("official/judge-viescore.add.txt", 'Rate {"a": 1} for: <edit_prompt>')
    summary = desk.score("samples.csv", "--prompts", "official")
    assert summary["model_calls"] == 4 and summary["conditions"]["rules"] != usual["conditions"]["rules"]
    assert any(call.prompt.startswith('Rate {"a": 1} for: Edit 1.') for call in endpoint.calls)
    assert headline(summary) == headline(usual)
    desk.write("official/judge-viescor.txt", "Rate.")
    assert "Did you mean `judge-viescore`?" in desk.refusal("samples.csv", "--prompts", "official")


def test_a_table_needs_a_named_judge_and_a_release_takes_no_map(desk, consumer):
    assert "--judge-model" in desk.error("evaluate", "samples.csv", "outputs", "--judge-url", desk.endpoint.url)
    assert "does not exist" in desk.refusal("sample.csv")
    assert "this is a release" in desk.refusal(consumer.release, "--map", "id=key")


def test_only_the_config_and_split_asked_for_are_downloaded(researcher, tmp_path):
    def shard(number):
        table = pa.Table.from_pylist([{"id": f"s{number}", "image": embedded(number), "instruction": "Do."}])
        pq.write_table(table, stream := pa.BufferOutputStream())
        return stream.getvalue().to_pybytes()

    names = ["easy/test-00000-of-00001.parquet", "hard/test-00000-of-00001.parquet", "hard/dev-00000-of-00001.parquet"]
    researcher.image("outputs/m/s2.png", 2, 90)
    researcher.judge_by(lambda quality, text: quality // 10)
    command = [*COMMAND, "evaluate", "hf:lab/bench", "outputs", "--config", "hard", *researcher.options(), "--json"]
    # The Hub's client reads its address once, when it is imported, so this takes a process of its own.
    with contextlib.closing(FakeHub()) as hub:
        hub._commit({name: shard(number) for number, name in enumerate(names, 1)})
        done = subprocess.run(command, cwd=researcher.root, env=hub.environment(tmp_path / "hub"), capture_output=True)
    assert done.returncode == 0, done.stderr
    assert headline(json.loads(done.stdout)) == {"m": 9} and number_of(researcher.endpoint.calls[0].images[-1]) == 2
    assert {line.split("/resolve/")[1].partition("/")[2] for line in hub.log if "/resolve/" in line} == {names[1]}


@given(st.sets(st.text("aB0 ./:é_", min_size=1, max_size=6), min_size=1, max_size=6))
def test_an_output_stays_in_its_folder_and_is_found_again(ids):
    listings = [Listing(id, "t", "s", "", 0) for id in ids]
    names = OutputNames(listings)
    for listing in listings:
        assert all(part and not part.startswith(".") for part in as_path(listing.id).split("/"))
    spellings = [" ".join(name.casefold().split()) for one in listings for name in {one.id, one.path}]
    if len(set(spellings)) == len(spellings) and all(spellings):
        assert [names.sample_of(f"{listing.path}.png") for listing in listings] == [listing.id for listing in listings]


@given(st.lists(st.sampled_from("abc"), min_size=1, max_size=20))
def test_the_first_few_of_a_spread_hold_every_task(tasks):
    ordered = spread([Listing(str(number), task, "s", "", number) for number, task in enumerate(tasks)])
    assert len(ordered) == len(tasks) and {listing.task for listing in ordered[: len(set(tasks))]} == set(tasks)


def test_outputs_that_count_from_one_are_not_judged_against_samples_that_count_from_zero(desk, endpoint):
    desk.write("zero.csv", "\n".join(["id,image,instruction", *(f"{n},img/{n + 1}.png,Edit." for n in range(4))]))
    hand_in(desk, "m/{n}.png")
    desk.write(
        "index.jsonl", "\n".join(json.dumps({"sample_index": n, "path": f"outputs/m/{n}.png"}) for n in range(1, 5))
    )
    desk.write("zero.csv", (desk.root / "zero.csv").read_text().replace("img/", "img/source-"))
    for number in range(1, 5):
        desk.image(f"img/source-{number}.png", number)
    assert "one too high" in desk.refusal("zero.csv")
    assert "one too high" in desk.refusal("samples.csv", outputs="index.jsonl") and not endpoint.calls


def test_a_budget_finishes_each_sample_for_all_models_before_the_next(desk):
    hand_in(desk, "a/{id}.png", 90)
    hand_in(desk, "b/{id}.png", 40)
    assert coverage(desk.score("samples.csv", "--budget", 8)) == {"a": (2, 2, 0), "b": (2, 2, 0)}
    assert coverage(desk.score("samples.csv", "--budget", 4)) == {"a": (3, 1, 0), "b": (3, 1, 0)}


def test_a_guessed_column_a_protocol_with_nothing_to_score_and_an_audit_of_nothing_are_named(desk):
    hand_in(desk, "m/{id}.png")
    desk.write("samples.csv", (desk.root / "samples.csv").read_text().replace("instruction", "prompt"))
    desk.score("samples.csv", "--protocol", "checklist")
    assert "`prompt` is read as `instruction`" in desk.said and "which needs a checklist" in desk.said
    assert "No questions were checked" in desk.attempt("audit").out


def test_pandas_with_ids_as_its_index_ids_as_floats_and_a_language_by_name_are_read(desk):
    columns = {"image": "img/1.png", "instruction": "Mach es rot.", "language": "German"}
    desk.write("frame.json", {name: {"5.0": value, "6.0": value} for name, value in columns.items()})
    desk.image("outputs/m/5.png", 1, 50)
    desk.image("outputs/m/6.png", 1, 70)
    assert coverage(desk.score("frame.json")) == {"m": (2, 0, 0)}
    assert {case.language for case in desk.results().plan.cases} == {"de"}


def test_own_wording_that_would_lose_its_instruction_is_warned_of(desk, endpoint):
    hand_in(desk, "m/{id}.png")
    desk.write("words/judge-viescore.txt", "Rate <instruction>.")
    desk.score("samples.csv", "--prompts", "words")
    assert "not told the instruction for perceptual quality" in desk.said
    desk.write("words/judge-viescore.perceptual_quality.txt", "Rate the look.")
    desk.score("samples.csv", "--prompts", "words")
    assert "not told" not in desk.said and any(call.prompt.startswith("Rate the look.") for call in endpoint.calls)


def test_a_single_model_may_be_named_like_a_task(desk):
    hand_in(desk, "add/{id}.png")
    assert coverage(desk.score("samples.csv")) == {"add": (4, 0, 0)}
