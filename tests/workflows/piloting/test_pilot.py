import base64
import io
import json

import pytest
from PIL import Image

import editwright
from editwright.anonymize import hiding
from editwright.core.images import encode
from support.curator import bytes_in, task
from support.endpoint import Response, fails
from support.photos import number_of, write_photos
from support.scoring import edited, fair_judge


class Bench:
    """Six drafts from twelve photos, and two editors whose quality on each photo a test sets."""

    def __init__(self, curator, endpoint):
        write_photos(curator.root / "photos", range(7, 13))
        curator.set_tasks(task(quota=6))
        curator.draft()
        endpoint.script = lambda call: fair_judge(call) if "You are inspecting" in call.prompt else None
        self.project = editwright.Project.open(curator.root)
        with curator.open() as project:
            samples = project.ledger.samples()
            self.photos = [number_of(project.assets.open(sample.sources[0].asset)) for sample in samples]
        self.ids = [sample.id for sample in samples]
        self.seen = []
        self.qualities = {"strong": [90, 90, 90, 10, 90, 90], "weak": [90, 90, 10, 10, 10, 10]}

    def editor(self, name):
        def edit(images, instruction):
            self.seen.append(images[0])
            quality = dict(zip(self.photos, self.qualities[name], strict=True)).get(number_of(images[0]), 90)
            if quality is None:
                raise ValueError("out of memory")
            return edited(images[0], quality)

        return edit

    def pilot(self, names=("strong", "weak"), **options):
        return self.project.pilot({name: self.editor(name) for name in names}, **options)

    def marks(self, result):
        marks = {sample.id: sample.mark for sample in result.samples}
        return [marks[id] for id in self.ids]


@pytest.fixture
def bench(curator, endpoint):
    return Bench(curator, endpoint)


def live_ids(curator):
    return {status.sample.id for status in curator.sample_statuses() if status.live}


def test_a_pilot_marks_drafts_and_measures_separation_and_a_second_run_pays_nothing(bench, curator, endpoint):
    result = bench.pilot()
    assert bench.marks(result) == ["all-pass", "all-pass", "unmarked", "all-fail", "unmarked", "unmarked"]
    assert (result.before.samples, result.after.samples) == (6, 4)
    assert (result.before.variance, result.after.variance) == (pytest.approx(25**2), pytest.approx(37.5**2))
    (gap,) = result.before.gaps
    assert (gap.better, gap.difference) == ("strong", pytest.approx(50)) and gap.low < 50 < gap.high
    assert "biases later scores against strong, weak" in result.warnings[0]
    assert live_ids(curator) == set(bench.ids) and result.report.is_file()

    calls = len(endpoint.calls)
    again = bench.pilot()
    assert (len(bench.seen), len(endpoint.calls), again.samples) == (12, calls, result.samples)


def test_replaced_drafts_get_a_reason_are_not_picked_again_and_are_named_on_the_card(bench, curator):
    result = bench.pilot(replace=True)
    assert [sample.id for sample in result.samples if sample.replaced] == bench.ids[:2]
    why = curator.why(bench.ids[0])
    assert "set aside: replaced by a pilot: every editor passed it (strong 100, weak 100; judged by the model" in why
    assert "vetoed" not in why
    curator.run("picks", "redo", "recolour")
    curator.draft()
    assert len(live_ids(curator)) == 6 and live_ids(curator).isdisjoint(bench.ids[:2])

    release = curator.release("--preview")
    assert "These editors were run on the drafts: strong, weak." in (release / "README.md").read_text()
    editwright.generate(editor=bench.editor("weak"), name="weak", project=curator.root)
    assert any("filtered by a pilot with strong, weak" in line for line in curator.run("evaluate")["warnings"])


def test_a_pilot_that_replaced_nothing_makes_no_new_version(bench, curator):
    curator.release("--preview")
    bench.pilot()
    assert not curator.run("release", "--preview")["written"]


def test_what_a_person_worked_on_or_pinned_stays_and_a_pin_brings_a_draft_back(bench, curator):
    bench.qualities["weak"][2] = 90
    files = {pick["id"]: pick["files"][0] for pick in curator.run("picks")["picks"]}
    curator.run("picks", "pin", "recolour", files[bench.ids[0]])
    curator.run("review")
    curator.fill(*[{"verdict": "accept" if bench.ids[1] in row.values() else ""} for row in curator.sheet()])
    curator.run("review", "--reviewer", "ann")
    fates = [(sample.replaced, sample.reason) for sample in bench.pilot(replace=True).samples[:3]]
    assert fates == [(False, "it is pinned"), (False, "a person has worked on it"), (True, "")]
    curator.run("picks", "pin", "recolour", files[bench.ids[2]])
    assert set(bench.ids[:3]) <= live_ids(curator)


def test_a_draft_stays_if_the_pool_has_no_other(curator, endpoint):
    curator.set_tasks(task(quota=5))
    curator.draft()
    endpoint.script = fair_judge
    result = editwright.Project.open(curator.root).pilot(
        {"good": lambda images, _: edited(images[0], 90)}, replace=True
    )
    assert sorted(sample.reason for sample in result.samples) == ["", *["no other was picked for its task"] * 4]
    assert len(live_ids(curator)) == 5


def test_one_editor_shows_no_separation_and_says_so(bench):
    bench.qualities["weak"][2] = 50
    result = bench.pilot(["weak"])
    assert "alike" not in bench.marks(result) and (result.before.variance, result.before.gaps) == (None, [])
    assert result.warnings[0].startswith("One editor shows only")


def test_a_failed_editor_or_judge_gives_no_score_and_no_mark(bench, endpoint):
    bench.qualities["weak"][0] = None
    endpoint.script = lambda call: fails(400, "no") if call.photo == bench.photos[1] else fair_judge(call)
    result = bench.pilot(replace=True)
    first, second, *_ = result.samples
    assert (first.mark, first.scores, first.reason) == (
        "incomplete",
        {"strong": 100, "weak": None},
        "weak: ValueError: out of memory",
    )
    assert (second.mark, second.scores) == ("incomplete", {"strong": None, "weak": None})
    assert result.before.samples == 4 and not any(sample.replaced for sample in result.samples)


def test_one_budget_covers_editors_and_judge_and_a_dry_run_foretells_the_calls(bench, curator, endpoint):
    stored, calls = bytes_in(curator.root), len(endpoint.calls)
    forecast = bench.pilot(dry_run=True, replace=True, price=0.5)
    assert (forecast.edits, forecast.edit_cost, forecast.usage.calls) == ({"strong": 6, "weak": 6}, 6, 12)
    assert bytes_in(curator.root) == stored and not bench.seen

    first = bench.pilot(budget=9)
    assert (first.edits, first.over_budget) == ({"strong": 2, "weak": 2}, True)
    assert bench.marks(first).count("incomplete") == 4 and 0 < len(endpoint.calls) - calls <= 4
    second = bench.pilot(budget=16)
    assert (len(bench.seen), second.over_budget) == (12, False) and "incomplete" not in bench.marks(second)


def test_a_budget_is_money_where_all_have_prices(bench, curator):
    curator.set(vlm={"input_price": 1.0, "output_price": 1.0})
    result = bench.pilot(budget=3.5, price=0.5)
    assert (result.edits, result.edit_cost, result.over_budget) == ({"strong": 3, "weak": 3}, 3, True)
    assert 0 < result.usage.cost < 0.5 and result.before.samples == 3


def is_black(image):
    return max(image.convert("RGB").getpixel((image.width // 2, image.height // 2))) < 8


def blacken(monkeypatch):
    black = encode(Image.new("RGB", (320, 256)), lossless=False)
    monkeypatch.setattr(hiding, "_blurred", lambda project, asset, missed: project.assets.add(black))


def test_with_hide_faces_neither_editors_nor_the_judge_get_an_original_or_an_earlier_output(
    bench, curator, endpoint, monkeypatch
):
    bench.pilot()
    blacken(monkeypatch)
    curator.set(vlm={"hide_faces": True})
    bench.seen.clear()
    endpoint.calls.clear()
    bench.pilot()
    sent = [image for call in endpoint.calls for image in call.images]
    assert len(bench.seen) == 12 and sent and all(map(is_black, bench.seen + sent))


@pytest.mark.parametrize("vlm", [{"hide_faces": True}, {"url": ""}])
def test_nothing_is_sent_if_faces_must_be_hidden_and_cannot_be(bench, curator, endpoint, monkeypatch, vlm):
    monkeypatch.setattr(hiding, "best_installed", lambda: None)
    curator.set(vlm=vlm)
    endpoint.calls.clear()
    with pytest.raises(editwright.EditwrightError, match="nothing was sent"):
        bench.pilot(judges=[editwright.Judge(url=endpoint.url, model="judge")])
    assert not bench.seen and not endpoint.calls


def test_the_command_takes_hosted_editors_beside_functions(bench, curator, endpoint):
    stream = io.BytesIO()
    edited(Image.new("RGB", (320, 256), "teal"), 10).save(stream, "PNG")
    reply = json.dumps({"data": [{"b64_json": base64.b64encode(stream.getvalue()).decode()}]})
    endpoint.other = lambda *request: Response(reply)
    (curator.root / "good.py").write_text(
        "from support.scoring import edited\ndef edit(images, instruction): return edited(images[0], 90)"
    )
    editors = ("--editor", "good.py:edit", "--editor", "painter")
    printed = curator.attempt("pilot", *editors, "--url", endpoint.url).out
    assert "Piloted 6 drafts with 2 editors: 12 edits" in printed and "good over painter" in printed
    assert curator.run("pilot", *editors, "--url", endpoint.url)["edits"] == {"good": 0, "painter": 0}
    assert "--price does not match the 2 editors" in curator.error("pilot", *editors, *["--price", "1"] * 3)
    assert "Two editors have one name" in curator.error("pilot", *editors[:2], *editors[:2])


def test_figures_are_piloted_with_no_judge(curator, endpoint):
    curator.set_tasks({"id": "mazes", "name": "Mazes", "quota": 2, "families": ["maze"]})
    curator.run("collect")
    result = editwright.Project.open(curator.root).pilot({"idle": lambda images, _: images[0]}, replace=True)
    assert [(sample.mark, sample.replaced) for sample in result.samples] == [("all-fail", False)] * 2
    assert not endpoint.calls


def test_a_pilot_needs_drafts(curator):
    assert "Run `make stage-3` first" in curator.error("pilot", "--editor", "mine.py:edit")
