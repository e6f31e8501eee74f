import shutil
from importlib.resources import files

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from editwright.core.settings import DEFAULT_EMBEDDER
from editwright.curation.fitting.scores import feedback
from editwright.curation.selection.sharing import Claim, share_out
from support.curator import task
from support.meanings import picked, plant, showing

DOGS = {"prompts": ["a photo of a dog"]}


def advice(result):
    return {row["id"]: " ".join(row["advice"]) for row in result["tasks"]}


@pytest.mark.parametrize("dogs", [0, 1, 3, 40])
def test_only_what_fits_is_picked_whether_few_fit_or_all_or_none(curator, dogs):
    plant(curator, showing("a bridge", range(1, 41)) | showing("a dog", range(1, dogs + 1)))
    curator.set_tasks(task(quota=3, suitable="A dog.", pool=DOGS))
    result = curator.run("collect")
    assert len(picked(curator)) == min(dogs, 3) and all(number <= dogs for number in picked(curator))
    assert ("Add images: A dog." in advice(result)["recolour"]) == (dogs < 3)


def test_an_images_fit_does_not_depend_on_the_rest_of_the_folder(curator):
    fits = []
    for others in ("a dog", "a bridge"):
        plant(curator, showing(others, range(2, 9)) | showing("a dog", [1], 0.2))
        curator.set_tasks(task(quota=8, pool=DOGS | {"min_fit": 0}))
        curator.run("collect")
        fits += [pick["fit"] for pick in curator.run("picks")["picks"] if pick["files"] == ["photo-1.jpg"]]
    assert fits[0] == fits[1] and 0 < fits[0] < 1


def test_variety_decides_among_sure_images_and_never_reaches_for_a_doubtful_one(curator):
    shows = showing("a dog", range(1, 7), park=0.85) | showing("a dog", [7], sofa=0.85) | showing("a dog", [8], 0.17)
    plant(curator, shows)
    curator.set_tasks(task(quota=2, pool=DOGS | {"min_fit": 0.05}))
    curator.run("collect")
    assert 7 in picked(curator) and 8 not in picked(curator)


def test_avoided_images_and_people_under_exclude_are_left(curator):
    shows = showing("a dog", [1, 2]) | {3: {"a dog": 0.4, "a cartoon": 0.4}, 4: {"a dog": 0.4, "a man standing": 0.4}}
    plant(curator, shows | showing("a selfie", [5]))
    curator.set_tasks(
        task(quota=4, pool=DOGS | {"avoid": ["an artwork"]}), task("faces", pool={"prompts": ["a portrait"]})
    )
    assert 'faces cannot fill: `policy = "exclude"`' in curator.run("taxonomy")["warnings"][0]
    assert "exclude" in advice(curator.run("collect"))["faces"]
    assert sorted(picked(curator)) == [1, 2] and picked(curator, "faces") == []


def test_declared_people_are_picked_under_exclude_and_others_are_not(curator):
    plant(curator, showing("a selfie", [1, 2]) | showing("a dog", range(3, 7)))
    source = {"path": "photos", "license": "CC0-1.0"}
    declared = source | {"include": ["photo-1.*"], "people": "synthetic", "evidence": "SFHQ"}
    curator.set(sources=[declared, source | {"include": ["photo-[2-6].*"]}])
    curator.set_tasks(task("faces", pool={"prompts": ["a portrait"]}))
    assert curator.run("taxonomy")["warnings"] == []
    curator.run("collect")
    assert picked(curator, "faces") == [1]


def test_a_task_with_no_prompts_goes_by_what_its_suitable_is_about(curator):
    plant(curator, showing("a bar chart", [1, 2]) | showing("a bridge", range(3, 7)))
    curator.set_tasks(task(quota=4, suitable="A chart with readable values."), task("any", 6, suitable="Any image."))
    curator.run("collect")
    assert sorted(picked(curator)) == [1, 2] and len(picked(curator, "any")) == 6


def test_scarce_images_go_to_the_task_that_has_no_others(curator):
    plant(curator, showing("a dog", [1, 2]) | showing("a bird", range(3, 7), flock=0.8))
    curator.set(collect={"max_uses": 1})
    curator.set_tasks(task("animals", 3, pool={"prompts": ["an animal"]}), task("dogs", 2, pool=DOGS))
    assert curator.run("collect")["short"] == {} and sorted(picked(curator, "dogs")) == [1, 2]


def test_tasks_that_want_the_same_few_images_share_them(curator):
    plant(curator, showing("a dog", range(1, 7)))
    curator.set(collect={"max_uses": 1})
    curator.set_tasks(*(task(id, 6, pool=DOGS) for id in ("first", "second", "third")))
    result = curator.run("collect")
    assert result["short"] == {"first": 4, "second": 4, "third": 4} and "`max_uses`" in advice(result)["third"]


@given(
    st.lists(
        st.tuples(st.integers(0, 5), st.lists(st.sets(st.sampled_from("abcdefgh")), min_size=1, max_size=3)), max_size=5
    ),
    st.integers(1, 3),
)
def test_shares_are_whole_bundles_within_quotas_and_uses(wants, max_uses):
    claims = [Claim(str(n), places, [sorted(role) for role in roles]) for n, (places, roles) in enumerate(wants)]
    held = share_out(claims, {"a": 1}, max_uses)
    for claim in claims:
        bundles, rest = divmod(len(held[claim.task]), len(claim.candidates))
        assert rest == 0 and bundles <= claim.places and set(held[claim.task]) <= set().union(*claim.candidates)
    every = [image for images in held.values() for image in images] + ["a"]
    assert max(map(every.count, every)) <= max_uses


@given(st.floats(0, 1), st.floats(0, 1), st.floats(0, 1))
def test_a_pin_never_lowers_a_score_and_a_refusal_never_raises_one(pin, refusal, kept):
    def moved(*closenesses):
        return feedback(*(np.array([value], np.float32) for value in closenesses))[0]

    assert moved(0, refusal, kept) <= moved(pin, refusal, kept) <= moved(pin, 0, kept)


def test_own_prompts_that_the_embedder_cannot_read_are_an_error_and_a_presets_a_warning(curator):
    curator.set_tasks(task(pool={"prompts": ["a red kite"]}))
    assert DEFAULT_EMBEDDER in curator.error("collect") and curator.sample_statuses() == []
    curator.set_tasks(task(pool={"prompts": ["a portrait of a person"]}))  # as `starter` once had
    assert "reads no text" in curator.attempt("collect").err
    (curator.root / "taxonomy.yaml").write_text("format: 1\nextends: [{from: starter, only: [change-style]}]")
    result = curator.attempt("collect")
    assert result.code == 0 and "reads no text" in result.err
    assert {pick["fit"] for pick in curator.run("picks")["picks"]} == {None}


def test_the_report_gives_fit_and_shortfall_and_marks_picks_with_no_licence(curator):
    plant(curator, showing("a dog", [1]) | showing("a bridge", [2]))
    curator.set(sources=[{"path": "photos"}])
    curator.set_tasks(task(pool=DOGS))
    result = curator.run("collect")
    page = (curator.root / result["report"]).read_text()
    assert result["tasks"][0]["unlicensed"] == 1
    assert all(words in page for words in ("1 of 3", "fit 1.00", "no licence", "No other image fits"))


def test_a_dry_run_counts_likely_replacements(curator):
    plant(curator, showing("a dog", range(1, 21), 0.13))
    curator.set_tasks(task(quota=4, pool=DOGS | {"min_fit": 0}))
    curator.run("collect")
    risks = [1 - pick["fit"] for pick in curator.run("picks")["picks"]]
    forecast = curator.run("draft", "--dry-run")
    assert forecast["replacements"] == round(sum(risk / (1 - risk) for risk in risks)) > 0
    assert forecast["most_replacements"] == 16


@pytest.mark.real
def test_siglip_finds_each_presets_images_in_any_language_and_leaves_a_hopeless_task_empty(curator, shared):
    shutil.rmtree(curator.root / "photos")
    (curator.root / "photos").mkdir()
    for name in ("chelsea.png", "coffee.png", "astronaut.png", "brick.png"):
        shutil.copy(str(files("skimage") / "data" / name), curator.root / "photos")
    for name in ("Boxplot.jpg", "Performance-Graph.jpg", "1459534.jpg", "271619.jpg"):
        shutil.copy(shared / "corpus/photos" / name, curator.root / "photos")
    curator.set(collect={"embedder": DEFAULT_EMBEDDER, "describe_factor": 0})
    (curator.root / "taxonomy.yaml").write_text(
        """
        format: 1
        extends:
          - {from: gedit, only: [chart-editing], change: {chart-editing: {families: []}}}
          - {from: cpi, only: [refinish, earth-and-sky, erase], change: {erase: {pool: {prompts: [一杯咖啡]}}}}
          - {from: grade, only: [music], change: {music: {families: []}}}
        """
    )
    curator.run("collect")
    assert sorted((pick["task"], *pick["files"]) for pick in curator.run("picks")["picks"]) == [
        ("chart-editing", "Boxplot.jpg"),
        ("chart-editing", "Performance-Graph.jpg"),
        ("earth-and-sky", "1459534.jpg"),
        ("erase", "coffee.png"),
        ("refinish", "271619.jpg"),
    ]


def test_why_gives_the_fit_of_an_image_that_was_not_picked(curator):
    plant(curator, showing("a dog", [1]) | showing("a bridge", [2]))
    curator.set_tasks(task(pool=DOGS), task("spans", 0, pool={"prompts": ["a building"]}))
    curator.run("collect")
    assert "Its best fit: 1.00 for spans, 0.00 for recolour." in curator.why("photo-2.jpg")


def test_looking_at_picks_after_a_change_of_embedder_embeds_nothing(curator, monkeypatch):
    curator.set_tasks(task(quota=9))
    curator.run("collect")
    shutil.rmtree(curator.root / "work/embeddings")
    monkeypatch.setattr("editwright.curation.screening.image_index.ImageIndex.examine", None)
    result = curator.run("picks")
    assert len(result["picks"]) == 6 and "Run `editwright collect`" in advice(result)["recolour"]
    assert curator.run("draft", "--dry-run")["samples"] == 6


def test_a_short_task_names_its_near_misses_and_the_query_that_it_derived(curator):
    plant(curator, showing("a dog", [1], 0.2) | showing("a bridge", [2]))
    curator.set_tasks(task(suitable="A photo with a dog.", pool={"min_fit": 0.9999}))
    said = advice(curator.run("collect"))["recolour"]
    assert "Near misses: photo-1.jpg" in said and "photo-2" not in said and 'looks for "a dog"' in said


@pytest.mark.parametrize(
    ("pool", "warning"),
    [
        ({"prompts": ["a dog"], "avoid": ["an animal"]}, "`avoid` covers all"),
        ({"needs": ["face", "no-people"]}, "both a person and no people"),
        ({"examples": ["gone.jpg"]}, "gone.jpg of recolour does not exist"),
        ({"prompts": ["a red kite"]}, "reads no text"),
    ],
)
def test_stage_1_warns_of_a_pool_that_cannot_work(curator, pool, warning):
    curator.set(collect={"embedder": "facebook/dinov2-small"})
    curator.set_tasks(task(pool=pool))
    assert warning in " ".join(curator.run("taxonomy")["warnings"])
