from collections import Counter
from unittest.mock import patch

import pytest
import yaml

from editwright.core.errors import EditwrightError
from editwright.evaluation.protocols import PROTOCOLS
from editwright.taxonomy.tree import load_taxonomy, presets
from support.curator import Curator, editwright, rows_of, task
from support.photos import write_photos

PAPERS = {
    "cpi": (45, 3778, "rubric"),
    "gedit": (23, 1200, "pairwise"),
    "creval": (9, 874, "checklist"),
    "grade": (10, 520, "reasoning"),
    "wegen": (15, 2740, "atomic"),
}


def extending(tmp_path, *extends, **more):
    (tmp_path / "taxonomy.yaml").write_text(yaml.safe_dump({"format": 1, "extends": list(extends), **more}))
    return load_taxonomy(tmp_path / "taxonomy.yaml", PROTOCOLS)


def test_every_task_has_words_of_its_own_and_the_presets_combine(tmp_path):
    tasks = extending(tmp_path, *PAPERS)
    for words in (
        lambda t: t.guidance,
        lambda t: t.examples,
        lambda t: t.hints,
        lambda t: next(iter(t.rubric.values())),
    ):
        assert len({words(task) for task in tasks}) == len(tasks) == sum(count for count, _, _ in PAPERS.values())
    assert Counter(task.images > 1 for task in tasks if task.subset == "general") == {False: 14, True: 10}


@pytest.mark.parametrize("name", PAPERS)
def test_a_preset_goes_from_init_to_a_preview_that_differs_as_its_paper_does(
    name, curator, tmp_path, tiny_embedder, endpoint, load
):
    count, size, protocol = PAPERS[name]
    curator.root = tmp_path / name
    with patch("editwright.workflows.curating.scaffold.can_download", return_value=True):
        assert editwright("init", curator.root, "--preset", name, "--license", "CC0").code == 0
    tasks = curator.run("taxonomy")["tasks"]
    assert (len(tasks), sum(task["quota"] for task in tasks)) == (count, size)
    (curator.root / "taxonomy.yaml").rename(curator.root / "full.yaml")
    same = {"same-subject": {"roles": [{"name": "a"}, {"name": "b", "relation": "same", "same": "folder"}]}}
    extending(curator.root, {"from": "full.yaml", "scale": 0.001, "change": same if name == "wegen" else {}})
    write_photos(curator.root / "photos/all", range(1, 13))
    curator.set(
        collect={"embedder": str(tiny_embedder), "duplicate_cosine": 1.0, "max_uses": 20},
        anonymize={"policy": "exclude"},
        vlm={"url": endpoint.url, "model": "stand-in"},
    )
    curator.draft()
    rows = load(curator.release("--preview"))
    assert len(rows) == count
    drawn = {"cpi": 1, "gedit": 1, "grade": 10, "wegen": 3}.get(name, 0)
    assert list(rows["anonymization"]).count("rendered") == drawn
    if name == "grade":
        assert not endpoint.calls and set(rows["protocol"]) <= {"exact", "reasoning"}
        return
    rows = rows.filter(lambda how: how != "rendered", input_columns="anonymization")
    assert set(rows["protocol"]) == {protocol}
    assert max(map(len, rows["source_images"])) == {"cpi": 3, "wegen": 4}.get(name, 1)
    assert {len(texts) for texts in rows["instructions"]} == {2 if name == "cpi" else 1}
    assert sum(map(bool, rows["rationale"])) == {"cpi": 7}.get(name, 0)
    for checklist in rows["checklist"]:
        if name == "creval":
            assert Counter((item["dimension"], item["weight"]) for item in checklist) == {
                ("IF", 1): 5,
                ("VC", 2): 5,
                ("VQ", 1): 5,
            }


def test_a_presets_task_takes_ones_own_figures_without_its_families_and_keeps_them_with(curator):
    own = {"from": "grade", "only": ["music"], "quota": 2}
    curator.set(collect={"describe_factor": 0})
    extending(curator.root, own | {"change": {"music": {"families": []}}})
    curator.draft()
    before = curator.sample_statuses()
    extending(curator.root, own)
    assert curator.draft()["model_calls"] == 0 and curator.sample_statuses() == before
    for row in rows_of(curator.release("--preview")):
        assert row["rationale"] and sum(item["weight"] for item in row["checklist"]) == pytest.approx(1)


def test_a_taxonomy_can_take_part_of_a_preset_scale_it_and_add_to_it(tmp_path):
    own = [{"name": "sciences", "categories": [{"name": "Ours", "tasks": [task("optics")]}]}]
    tasks = extending(
        tmp_path,
        {"from": "grade", "scale": 0.1, "only": ["music", "sciences"], "change": {"physics": {"quota": 50}}},
        subsets=own,
    )
    assert [
        (task.id, task.quota) for task in tasks if task.id in ("mathematics", "physics", "optics", "music", "sports")
    ] == [("mathematics", 11), ("physics", 50), ("optics", 3), ("music", 2)]


@pytest.mark.parametrize(
    ("extends", "message"),
    [
        (["gedti"], f"neither a file nor one of the presets {', '.join(presets())}"),
        (["taxonomy.yaml"], "in turn"),
        (["grade", "grade"], "two tasks have the id"),
        ([{"from": "grade", "only": "musik"}], "Did you mean `music`"),
        ([{"from": "grade", "change": {"music": {"quata": 1}}}], "Did you mean `quota`"),
    ],
)
def test_a_wrong_extension_is_reported_with_its_line(tmp_path, extends, message):
    with pytest.raises(EditwrightError, match=rf"taxonomy.yaml:\d+: .*{message}"):
        extending(tmp_path, *extends)


def test_renaming_or_moving_a_task_keeps_its_samples_and_approvals(curator: Curator):
    curator.draft()
    curator.run("review")
    curator.fill({"verdict": "accept"})
    curator.run("review")
    before = [(s.sample.id, s.sample.revision, s.state) for s in curator.sample_statuses()]
    curator.set_tasks(task("other", 0, guidance="Else."), moved=[task("tint")])
    assert curator.run("draft")["model_calls"] == 0
    curator.set_tasks(task("dye", guidance="New words.", aliases=["tint"]))
    assert "dye" in (tree := curator.attempt("taxonomy").out) and tree.splitlines()[1].split() == [
        "main",
        "3",
        "3",
        "3",
        "1",
    ]
    assert [(s.sample.id, s.sample.revision, s.state) for s in curator.sample_statuses()] == before


def test_a_new_task_with_a_renamed_tasks_old_id_gets_samples_of_its_own(curator):
    curator.set_tasks(task("old", 6))
    curator.draft()
    curator.set_tasks(task("new", 6))
    curator.run("taxonomy")
    curator.set_tasks(task("new", 6), task("old", 6))
    curator.run("collect")
    assert curator.states() == ["in_review"] * 6 + ["undrafted"] * 6
