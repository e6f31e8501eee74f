import io
import json
import shutil

import datasets
import pytest
from PIL import Image

from support.curator import rows_of, task
from support.photos import jpeg, number_of, write_photos


@pytest.fixture
def incoming(curator, tmp_path):
    """A folder of images to import, for a project that has none of its own."""
    shutil.rmtree(curator.root / "photos")
    (curator.root / "photos").mkdir()
    write_photos(tmp_path / "in", range(1, 7))
    return tmp_path / "in"


def use(curator, preset):
    (curator.root / "taxonomy.yaml").write_text(f"format: 1\nextends: [{preset}]\n")


def number(image):
    return number_of(Image.open(io.BytesIO(image["bytes"])))


def test_bad_rows_are_reported_by_line_and_good_ones_go_through_review_to_a_release(curator, incoming):
    (incoming / "cut.jpg").write_bytes(jpeg(9)[:1500])
    lines = [
        "Our samples",
        "Photo;Edit;Kind;Result;checklist",
        'photo-1.jpg;Paint it red.;Recolour;photo-2.jpg;"IF | 2 | yes | Is it red?\nVQ | 1 | no | Smears?"',
        "gone.jpg;Paint it blue.;recolour;;",
        "photo-3.jpg;;recolour;;IF | 1 | yes | Is it red?",
        "photo-3.jpg;Copy image 2.;recolour;;",
        "cut.jpg;Paint it grey.;recolour;;",
        "photo-4.jpg;Paint it;pink.;recolour;;;x",
        "photo-5.jpg;Make it fly.;Levitate;;",
        "photo-6.jpg;Paint it teal.;recolour;;",
    ]
    (table := incoming / "samples.csv").write_text("\n".join(lines))
    assert "--map instruction=COLUMN" in curator.error("import", table)
    command = [
        "import",
        table,
        *(f"--map={pair}" for pair in ("images=photo", "instruction=Edit", "task=kind", "target=result")),
    ]
    result = curator.run(*command)
    assert (result["imported"], result["unlicensed"]) == (2, 2)
    faults = {
        5: "no image",
        6: "no instruction",
        7: "mentions image 2",
        8: "truncated",
        9: "7 cells",
        10: 'no task "Levitate"',
    }
    assert len(result["problems"]) == 6
    assert all(
        any(p.startswith(f"samples.csv:{line}:") and fault in p for p in result["problems"])
        for line, fault in faults.items()
    )

    taxonomy = curator.root / "taxonomy.yaml"
    taxonomy.write_text(taxonomy.read_text() + "extends: [imported-tasks.yaml]\n")
    again = curator.run(*command, "--license", "CC BY 4.0")
    assert (again["imported"], again["known"], again["unlicensed"]) == (1, 2, 0)
    shutil.rmtree(incoming)
    shutil.rmtree(curator.root / "work/images")
    assert curator.draft()["drafted"] == 2  # Those that came with no checklist.
    assert "3 not reviewed" in curator.error("release")
    curator.accept_all()
    rows = {row["instruction"]: row for row in rows_of(curator.release())}
    red = rows["Paint it red."]
    assert (number(red["target_image"]), red["license"], red["drafted_by"]) == (2, "CC-BY-4.0", "import:plain")
    assert [(item["weight"], item["expected"]) for item in red["checklist"]] == [(2, "yes"), (1, "no")]
    assert rows["Paint it teal."]["drafted_by"] == "import:plain, completed by a model" and len(rows) == 3


def test_crevals_question_bank_keeps_its_weights_and_answers(curator, incoming, shared):
    use(curator, "creval")
    expected = []
    for dimension in ("IF", "VC", "VQ"):
        (folder := incoming / "questions_all" / dimension).mkdir(parents=True)
        bank = json.loads(
            shutil.copy(shared / f"oracles/creval-questions-{dimension}.json", folder / "photo-1.json").read_text()
        )
        expected += [
            (dimension, q["question"], q["answer"].lower(), q["weight"]) for q in bank["quality_check_questions"]
        ]
    (incoming / "questions_all/VC/photo-2.json").write_text(
        '{"quality_check_questions": [{"question": "Hm?", "answer": "Maybe"}]}'
    )
    entries = [
        {
            "id": n,
            "input_image": [f"photo-{n}.jpg"],
            "input_prompt": "Make a bust.",
            "category": "Reconstruction - Derivative Character",
        }
        for n in (1, 2)
    ]
    (incoming / "instruction.json").write_text(json.dumps(entries, indent=1))
    result = curator.run("import", incoming, "--license", "MIT")
    assert result["layout"] == "creval" and result["problems"][0].startswith(
        "instruction.json:10: questions_all/VC/photo-2.json"
    )
    (row,) = rows_of(curator.release("--preview"))
    assert [(q["dimension"], q["question"], q["expected"], q["weight"]) for q in row["checklist"]] == expected
    assert row["task"] == "derivative-character" and {weight for *_, weight in expected} == {1, 2, 3}


def test_grades_layout_keeps_ground_truth_scores_and_consistency(curator, incoming):
    use(curator, "grade")
    questions = [{"id": "q1", "question": "Tangent?", "score": 0.7}, {"id": "q2", "question": "Inside?", "score": 0.3}]
    good = {
        "task_id": "math_task_1",
        "image_path": "photo-1.jpg",
        "gt": "photo-2.jpg",
        "text": "Draw the incircle.",
        "consistency": "style",
        "sub_task": "Plane Geometry",
        "questions": questions,
    }
    entries = [
        good,
        good | {"text": "Other.", "questions": questions[:1]},
        good | {"task_id": "chem_task_4", "sub_task": "Organic", "text": "React."},
    ]
    (incoming / "data.jsonl").write_text("\n".join(map(json.dumps, entries)) + "\n{oops")
    first, second = curator.run("import", incoming / "data.jsonl", "--license", "CC0")["problems"]
    assert first.startswith("data.jsonl:2: the weights") and second.startswith("data.jsonl:4: not a JSON")
    maths, chemistry = rows_of(curator.release("--preview"))
    assert (maths["task"], chemistry["task"], maths["consistency"], number(maths["target_image"])) == (
        "mathematics",
        "chemistry",
        "style",
        2,
    )
    assert [(item["dimension"], item["weight"]) for item in maths["checklist"]] == [("R", 0.7), ("R", 0.3)]


def test_cpi_and_gedit_come_from_datasets_and_need_no_checklist(curator, incoming, endpoint):
    use(curator, "cpi, gedit")
    curator.set(languages=["en", "zh"])
    one, two = ({"bytes": jpeg(n), "path": None} for n in (1, 2))
    cpi = {
        "id": ["a"],
        "task": ["Add by reference"],
        "a_to_b_instructions": ["把图2放进图1"],
        "a_to_b_instructions_eng": ["Add image 2 to image 1."],
        "source": [[one, two]],
        "rationale": ["It fits."],
    }
    datasets.Dataset.from_dict(cpi).cast_column("source", datasets.List(datasets.Image())).to_parquet(
        incoming / "cpi/data/test.parquet"
    )
    gedit = {"key": ["color_alteration_0007"], "instruction": ["Paint it red."], "source_image": [two]}
    datasets.Dataset.from_dict(gedit).cast_column("source_image", datasets.Image()).to_parquet(
        incoming / "gedit.parquet"
    )
    assert [
        curator.run("import", incoming / name, "--license", "CC0")["layout"] for name in ("cpi", "gedit.parquet")
    ] == ["cpi", "gedit"]
    assert curator.run("draft")["drafted"] == 1 and [call.kind for call in endpoint.calls] == ["translate"]
    curator.accept_all()
    rows = {row["task"]: row for row in rows_of(curator.release())}
    assert [number(image) for image in rows["add-by-reference"]["source_images"]] == [1, 2]
    assert (rows["add-by-reference"]["rationale"], rows["colour-alteration"]["checklist"]) == ("It fits.", [])
    assert [text["language"] for text in rows["colour-alteration"]["instructions"]] == ["en", "zh"]


@pytest.mark.real
def test_k_center_on_image_and_text_cuts_an_import_to_its_quota(curator, incoming):
    curator.set_tasks(task(quota=3, protocol="pairwise"))
    texts = [f"Make the car {colour}." for colour in ("red", "blue", "green", "black")] + [
        "Translate the menu.",
        "让她微笑。",
    ]
    (incoming / "all.jsonl").write_text(
        "\n".join(json.dumps({"image": "photo-1.jpg", "instruction": text}) for text in texts)
    )
    command = ["import", incoming / "all.jsonl", "--task", "recolour", "--license", "CC0", "--select"]
    assert [curator.run(*command)[key] for key in ("imported", "passed_over")] == [3, 3]
    assert {row["instruction"] for row in rows_of(curator.release("--preview"))} > set(texts[4:])
