"""Each judged benchmark from its own layout to its headline number."""

import json
from math import sqrt

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from editwright.evaluation.benchmarks.published import PUBLISHED
from editwright.evaluation.protocols import PROTOCOLS
from editwright.taxonomy.tree import load_taxonomy, preset_file, preset_text
from support.tables import embedded, headline


def write_parquet(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.Table.from_pylist(rows), path)


def cpi_row(number, **more):
    texts = {"a_to_b_instructions": f"编辑{number}", "a_to_b_instructions_eng": f"Edit {number}."}
    return {"id": f"z{9 - number}", **texts, "source": [embedded(number)], **more}


def test_cpi_pairs_outputs_by_the_row_in_one_config_and_weighs_knowledge(researcher, endpoint):
    rows = [cpi_row(n, expert_domain="Physics-Optics", rationale="Light bends.") for n in (1, 2)]
    write_parquet(researcher.root / "cpi/intelligent/train-00000-of-00001.parquet", rows)
    write_parquet(researcher.root / "cpi/general/train-00000-of-00001.parquet", [cpi_row(3, task="add")])
    researcher.image("made/a.png", 1, 100)
    researcher.image("made/b.png", 2, 40)
    lines = [{"sample_index": 1, "result": "../made/b.png"}, {"sample_index": 0, "result": "../made/a.png"}]
    researcher.write("outputs/mine.jsonl", "\n".join(map(json.dumps, lines)))
    assert "--config with one of: general, intelligent" in researcher.refusal("cpi")
    researcher.judge_by(lambda quality, text: 2 if quality == 40 and text.startswith("knowledge") else 5)
    summary = researcher.score("cpi", "--config", "intelligent")
    assert headline(summary) == {"mine": pytest.approx((5 + 0.6 * (0.45 * 2 + 0.55 * 5)) / 2)}
    assert {row.sample: row.score for row in researcher.results().judged}["z8"] == 5 and len(endpoint.calls) == 6
    assert "not CPI-Bench's official figure" in summary["warnings"][0]


def test_geditbench_v2_rates_models_in_pairs_from_folders_or_its_metadata(researcher):
    keys = ["line2image_000000", "openset_000001"]
    rows = [{"key": key, "instruction": "Edit.", "source_image": embedded(n)} for n, key in enumerate(keys, 1)]
    write_parquet(researcher.root / "v2/data/train-00000-of-00001.parquet", rows)
    lines = []
    for number, key in enumerate(keys, 1):
        for model, quality in (("good", 90), ("poor", 20)):
            researcher.image(f"outputs/{model}/{key}.png", number, quality)
        lines.append({"key": key, "candidates": [{"model": m, "image": f"{m}/{key}.png"} for m in ("good", "poor")]})
    researcher.write("outputs/metadata.jsonl", "\n".join(map(json.dumps, lines)))
    summary = researcher.score("v2")
    elo = headline(summary)
    assert elo["good"] > 1000 and elo["good"] + elo["poor"] == pytest.approx(2000) and not summary["stray"]
    assert list(summary["leaderboards"][0]["models"][0]["tasks"]) == ["line2image", "openset"]
    assert headline(researcher.score("v2", outputs="outputs/metadata.jsonl")) == elo


def test_creval_reads_its_real_question_files(researcher, shared):
    researcher.image("bench/image/cat.png", 1)
    row = {"id": 7, "input_image": ["cat.png"], "input_prompt": "Edit.", "category": "Reconstruction - Surreal Fantasy"}
    researcher.write("bench/instruction.json", [row])
    expected = 0
    for dimension, weight in (("IF", 0.4), ("VC", 0.4), ("VQ", 0.2)):
        text = (shared / f"oracles/creval-questions-{dimension}.json").read_text()
        researcher.write(f"bench/questiions_all/{dimension}/cat.json", text)
        questions = json.loads(text)["quality_check_questions"]
        yes = sum(question.get("weight", 1) for question in questions if question["answer"].lower() == "yes")
        expected += 100 * weight * yes / sum(question.get("weight", 1) for question in questions)
    researcher.image("outputs/m1/cat.jpg", 1, 50)
    researcher.judge_by(lambda quality, text: "yes")
    assert headline(researcher.score("bench")) == {"m1": pytest.approx(expected)}


def test_grade_gives_its_own_scorers_accuracy_and_relaxed_score(researcher, shared):
    oracle = json.loads((shared / "oracles/grade-arithmetic.json").read_bytes())
    rows = []
    for number, (id, reasoning, consistency, _) in enumerate(oracle["inputs"]):
        weights = {"earned": reasoning, "lost": round(1 - reasoning, 2)}
        questions = [{"question": f"Is it {name}?", "score": weight} for name, weight in weights.items() if weight]
        kind = "none" if consistency == "none" else "overall"
        rows.append({"task_id": id, "image_path": "a.png", "text": "Do.", "consistency": kind, "questions": questions})
        researcher.image(f"made/{number}.png", 1, number)
    researcher.image("grade/a.png", 1)
    researcher.write("grade/data.json", rows)
    researcher.write("result.json", [row | {"editing_path": f"made/{n}.png"} for n, row in enumerate(rows)])

    def mark(number, text):
        _, _, consistency, readability = oracle["inputs"][number]
        if text.startswith("Is it"):
            return "yes" if "earned" in text else "no"
        return readability if "readable" in text else consistency

    researcher.judge_by(mark)
    (board,) = researcher.score("grade", outputs="result.json")["leaderboards"]
    (row,) = board["models"]
    whole = oracle["summary"][0] if isinstance(oracle["summary"], list) else oracle["summary"]
    assert (round(row["score"], 1), round(row["dimensions"]["score"], 1)) == (whole["acc_score"], whole["relax_score"])
    assert board["measure"] == "accuracy" and len(row["tasks"]) == 10


def test_gedit_bench_takes_the_mean_of_tasks_for_each_language(researcher):
    import datasets

    qualities = {("a", "ps_human"): 100, ("b", "ps_human"): 40, ("c", "text_change"): 10}
    rows = []
    for number, ((key, task), quality) in enumerate(qualities.items(), 1):
        for language, text in (("en", "Edit."), ("cn", "编辑。")):
            fields = {"instruction": text, "instruction_language": language, "Intersection_exist": key != "b"}
            rows.append({"task_type": task, "key": key, "input_image": embedded(number), **fields})
            home = f"outputs/m1/fullset/{task}/{language}"
            researcher.image(f"{home}/{key}.png", number, quality if language == "en" else 0)
            researcher.image(f"{home}/{key}_SRCIMG.png", number)
    datasets.Dataset.from_list(rows).cast_column("input_image", datasets.Image()).save_to_disk(researcher.root / "v1")
    researcher.judge_by(lambda quality, text: quality // 10 if "has been made" in text else 9 + ("artefacts" in text))
    summary = researcher.score("v1")
    english, chinese = (board["models"][0] for board in summary["leaderboards"])
    assert [board["language"] for board in summary["leaderboards"]] == ["en", "zh"] and not summary["stray"]
    assert english["score"] == pytest.approx(((9 + sqrt(4 * 9)) / 2 + sqrt(1 * 9)) / 2) and chinese["score"] == 0
    assert english["subsets"]["intersection"] == pytest.approx((9 + 3) / 2)
    assert headline(researcher.score("v1", "--language", "cn", outputs="outputs/m1")) == {"m1": 0}


def test_imgedit_caps_marks_and_takes_the_mean_of_types(researcher):
    table = {}
    for number, (kind, quality) in enumerate([("add", 20), ("add", 50), ("style", 10)], 1):
        table[str(100 + number)] = {"id": f"animal/{number}.jpg", "prompt": "Edit.", "edit_type": kind}
        researcher.image(f"Benchmark/singleturn/animal/{number}.jpg", number)
        researcher.image(f"outputs/m1/{100 + number}.png", number, quality)
    researcher.write("Benchmark/Basic/basic_edit.json", table)
    researcher.judge_by(lambda quality, text: quality // 10 if text.startswith("instruction") else 4)
    assert headline(researcher.score("Benchmark")) == {"m1": pytest.approx(((2 + 13 / 3) / 2 + 1) / 2)}


def test_kris_pools_all_marks_and_takes_five_sources(researcher, endpoint):
    names = [f"1-{n}.png" for n in range(5)]
    researcher.write("kris/multi-element_composition/annotation.json", {"1": {"ori_img": names, "ins_en": "Join."}})
    researcher.write(
        "kris/physics/annotation.json", {"1": {"ori_img": "1.png", "ins_en": "Drop.", "explain_en": "It falls."}}
    )
    for number, name in enumerate([*(f"multi-element_composition/{name}" for name in names), "physics/1.png"], 1):
        researcher.image(f"kris/{name}", number)
    researcher.image("outputs/m1/multi-element_composition/1.png", 1, 50)
    researcher.image("outputs/m1/physics/1.png", 6, 20)
    researcher.judge_by(lambda quality, text: quality // 10)
    assert headline(researcher.score("kris")) == {"m1": pytest.approx((3 * 100 + 4 * 25) / 7)}
    assert max(len(call.images) for call in endpoint.calls) == 6
    assert ["knowledge" in call.prompt for call in endpoint.calls if "It falls." in call.prompt] == [True]


def test_risebench_ranks_by_accuracy_and_halves_failed_reasoning(researcher, endpoint):
    samples = [
        ("causal_reasoning", 50, {"reference": "Ash."}),
        ("causal_reasoning", 10, {"reference": "Ash.", "consistency_free": True}),
        ("spatial_reasoning", 30, {"reference_img": "1.png"}),
        ("logical_reasoning", 0, {"reference_txt": "16"}),
    ]
    rows = []
    for number, (category, quality, more) in enumerate(samples, 1):
        index = f"{category}_{number}"
        rows.append({"index": index, "category": category, "instruction": "Do.", "image": f"{number}.png", **more})
        researcher.image(f"data/{number}.png", number)
        researcher.image(f"outputs/m1/images/{category}/{index}.png", number, quality)
    researcher.write("data/data_total.json", rows)
    researcher.judge_by(lambda quality, text: quality // 10 if text.startswith("reasoning") else 5 if quality else 1)
    (row,) = researcher.run("evaluate", "data", "outputs", "--judge-url", endpoint.url)["leaderboards"][0]["models"]
    scores = [5, max((0.8 + 0.2 * 5) / 2, 1), 0.5 * 3 + 0.5 * 5, (0.7 + 0.3 * 5) / 2]
    assert row["score"] == 25 and row["dimensions"]["score"] == pytest.approx(sum(scores) / 4)
    assert {(call.body["model"], call.body["temperature"]) for call in endpoint.calls} == {("gpt-4.1-2025-04-14", 0)}


def test_folders_in_a_benchmarks_own_layout_are_models_though_they_share_no_sample(researcher, endpoint):
    rows = []
    for number, category in enumerate(["causal_reasoning", "temporal_reasoning"]):
        rows.append({"index": number, "category": category, "instruction": "Do.", "image": "1.png", "reference": "A."})
        researcher.image(f"outputs/m{number}/images/{category}/{number}.png", 1, 50)
    researcher.image("data/1.png", 1)
    researcher.write("data/data_total.json", rows)
    researcher.judge_by(lambda quality, text: 5)
    models = researcher.run("evaluate", "data", "outputs", "--judge-url", endpoint.url)["models"]
    assert {(row["model"], row["scored"], row["missing"]) for row in models} == {("m0", 1, 1), ("m1", 1, 1)}


def test_the_eleven_are_listed(researcher):
    listed = researcher.run("benchmarks")["benchmarks"]
    assert len(listed) == 11 and all(one["protocol"] in PROTOCOLS and (one["source"] or one["files"]) for one in listed)
    assert "GEditBench v2 (--layout gedit)" in researcher.attempt("benchmarks").out


def test_a_layouts_task_ids_are_in_a_preset():
    ids = {task.id for name in ("gedit", "creval", "grade") for task in load_taxonomy(preset_file(name), PROTOCOLS)}
    assert {id for layout in PUBLISHED for id in layout.task_ids.values()} <= ids


GEDIT_V2_TASKS = [
    "background_change",
    "camera_motion",
    "character_reference",
    "chart_editing",
    "color_alteration",
    "enhancement",
    "hybrid",
    "in_image_text_translation",
    "line2image",
    "material_modification",
    "motion_change",
    "object_reference",
    "openset",
    "portrait_beautification",
    "relation_change",
    "size_adjustment",
    "style_reference",
    "style_transfer",
    "subject_addition",
    "subject_removal",
    "subject_replace",
    "text_editing",
    "tone_transfer",
]
CREVAL_TASKS = [
    *(f"Reconstruction - {name}" for name in ("Derivative Character", "Reimagined Representations", "Surreal Fantasy")),
    *(f"Stylization - {name} Transformation" for name in ("Artistic Style", "Identity&Cultural", "Material")),
    *(f"Contextualization - {name}" for name in ("Containerized Scenario", "Commercial Design")),
    "Contextualization - Informational&Narrative Expression",
]


@pytest.mark.parametrize("preset", ["gedit", "creval"])
def test_import_knows_every_task_name_of_a_benchmark(curator, preset):
    (curator.root / "taxonomy.yaml").write_text(preset_text(preset))
    image = "photos/photo-1.jpg"
    rows = [
        {"key": f"{name}_000001", "task": name, "instruction": f"Do {name}.", "source_image": image}
        for name in GEDIT_V2_TASKS
    ]
    if preset == "creval":
        rows = [{"input_image": [image], "input_prompt": f"Do {name}.", "category": name} for name in CREVAL_TASKS]
    (curator.root / "rows.json").write_text(json.dumps(rows))
    assert curator.run("import", "rows.json")["problems"] == []
    assert len({status.sample.task for status in curator.sample_statuses()}) == len(rows)


def test_imported_cpi_keeps_its_weights_and_its_release_refuses_sample_index(curator, endpoint):
    write_parquet(curator.root / "cpi.parquet", [cpi_row(1, expert_domain="Optics-Lenses")])
    assert "imported-tasks.yaml" in curator.error("import", "cpi.parquet")
    (curator.root / "taxonomy.yaml").write_text("format: 1\nextends: [imported-tasks.yaml]")
    curator.run("import", "cpi.parquet", "--license", "CC0-1.0")
    assert curator.run("taxonomy")["tasks"][0]["rubric_weights"]["knowledge"] == 0.45
    release = curator.release("--preview")
    (curator.root / "mine.jsonl").write_text('{"sample_index": 0, "result": "photos/photo-1.jpg"}')
    assert "another order" in curator.error("evaluate", release, "mine.jsonl")
