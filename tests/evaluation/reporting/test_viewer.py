"""The report's viewer, in a browser."""

import io
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from editwright.evaluation.reporting.report import write_report
from editwright.evaluation.results import read_results
from support.curator import editwright

pytestmark = pytest.mark.real

SIZE = 900, 600
ODD = "odd & <b>#1"
IDS = ["first", "second & more", "third"]


def scene(seed):
    random = np.random.default_rng(seed)
    image = Image.new("RGB", SIZE, (200, 200, 190))
    for x, y, *colour in random.integers(0, [860, 560, 255, 255, 255], (150, 5)).tolist():
        ImageDraw.Draw(image).ellipse((x, y, x + 45, y + 35), tuple(colour))
    return image


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Under `exact`: a right editor, one that only rescales its frame, and one that is right, blank and absent."""
    root = tmp_path_factory.mktemp("viewer")
    rows = []
    for n, id in enumerate(IDS):
        source, target = scene(n), scene(n)
        target.paste("red", (400, 250, 520, 350))
        source.save(root / f"{n}.png")
        target.save(root / f"{n}-target.png")
        rows.append({"id": id, "image": f"{n}.png", "target": f"{n}-target.png", "instruction": f"Add <i>box</i> {n}."})
        rescaled = source.resize((880, 608), Image.Resampling.LANCZOS, box=(4, 8, 884, 596))
        for model, output in {
            "right": target,
            "idle": rescaled,
            ODD: [target, Image.new("RGB", SIZE), None][n],
        }.items():
            (root / "outputs" / model).mkdir(parents=True, exist_ok=True)
            if output:
                output.save(root / "outputs" / model / f"{id}.png")
    (root / "samples.jsonl").write_text("\n".join(map(json.dumps, rows)))
    run = editwright("-C", root, "evaluate", "samples.jsonl", "outputs", "--protocol", "exact", "--controls")
    assert run.code == 0, run.err
    assert "success" in run.out and "effective" not in run.out.lower()
    return root / "results"


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or problems.append(request.url))
    yield page
    page.close()
    assert not problems


def visit(page, folder, link=""):
    page.goto((folder / "report.html").as_uri() + link)
    if link:
        expect(page.locator("#viewer")).to_be_visible()


def on_stage(page):
    page.wait_for_function("[...document.images].every(image => image.naturalWidth)")
    return np.asarray(Image.open(io.BytesIO(page.locator(".stage").screenshot())).convert("RGB"), float)


def middle(pixels):
    return pixels[len(pixels) // 2, pixels.shape[1] // 2].tolist()


def shows_the_box(page):
    return middle(on_stage(page)) == pytest.approx([255, 0, 0], abs=4)


def widths(page):
    page.wait_for_function("[...document.images].every(image => image.naturalWidth)")
    return set(page.eval_on_selector_all(".stage img", "all => all.map(image => image.naturalWidth)"))


def test_a_rescaled_no_op_lies_over_its_source_until_aligning_is_switched_off(page, results):
    visit(page, results, "#sample=first&model=idle&view=difference")
    aligned = on_stage(page)[30:-30, 30:-30].mean()
    page.keyboard.press("a")
    assert aligned < on_stage(page)[30:-30, 30:-30].mean() / 4
    assert page.url.endswith("aligned=no")


def test_a_frame_that_turns_and_shears_is_undone_too(page, results, tmp_path):
    frame = a, b, x, c, d, y = 0.9, 0.06, 0.02, -0.08, 0.95, 0.07
    width, height = SIZE
    forward = np.array([[a, b * width / height, x * width], [c * height / width, d, y * height], [0, 0, 1]])
    back = np.linalg.inv(forward)[:2].ravel().tolist()
    stream = io.BytesIO()
    scene(0).transform(SIZE, Image.Transform.AFFINE, back, Image.Resampling.BICUBIC).save(stream, "PNG")
    old = read_results(shutil.copytree(results, tmp_path / "copy"))
    asset = old.stores[0].add(stream.getvalue())
    rows = [replace(row, output=asset, frame=frame) if row.model == "idle" else row for row in old.judged]
    write_report(tmp_path / "turned", replace(old, judged=rows))
    visit(page, tmp_path / "turned", "#sample=first&model=idle&view=difference")
    assert on_stage(page)[60:-60, 60:-60].mean() < 6


def test_flip_goes_round_output_target_and_source(page, results):
    visit(page, results, "#sample=first&model=idle")
    pressed = page.locator(".turn[aria-pressed=true]")
    for act, name in (
        (lambda: page.keyboard.press("Space"), "Target"),
        (page.locator(".stage").click, "Source"),
        (lambda: page.keyboard.press("f"), "idle"),
        (page.locator(".turn").last.click, "Target"),
        (lambda: page.keyboard.press("Space"), "Source"),
    ):
        act()
        expect(pressed).to_have_text(name)
        assert (shows_the_box(page)) == (name == "Target")


def test_the_divider_follows_the_pointer_the_keys_and_its_slider(page, results):
    visit(page, results, "#sample=first&model=right&view=slide")
    box = page.locator(".stage").bounding_box()
    page.mouse.move(box["x"] + box["width"] * 0.9, box["y"] + 50)
    page.mouse.down()
    assert not shows_the_box(page)
    page.mouse.move(box["x"] + box["width"] * 0.2, box["y"] + 50)
    page.mouse.up()
    assert shows_the_box(page)
    page.keyboard.press(".")
    assert float(page.input_value("#divider")) == pytest.approx(25, abs=0.5)
    page.fill("#divider", "95")
    assert not shows_the_box(page)


def test_the_difference_is_to_the_source_the_target_or_another_model(page, results):
    visit(page, results, "#sample=first&model=right&view=difference")
    bright = on_stage(page).mean()
    page.keyboard.press(",")
    assert on_stage(page).mean() < bright
    page.fill("#gain", "12")
    assert on_stage(page).mean() > bright
    page.keyboard.press("t")
    assert middle(on_stage(page)) == [0, 0, 0]
    page.select_option("#base", label="idle")
    assert middle(on_stage(page)) != [0, 0, 0]


def test_the_map_of_faults_shows_what_is_missing(page, results):
    visit(page, results, "#sample=first&model=idle")
    page.keyboard.press("5")
    assert middle(on_stage(page)) == [0, 90, 255]
    page.select_option("#shown", label="right")
    expect(page.locator("#caption")).to_contain_text("right passed")


def test_keys_and_buttons_move_and_a_link_comes_back_to_the_same_view(page, results):
    visit(page, results)
    page.locator("#list button").first.click()
    expect(page.locator(".tile")).to_have_count(7)
    expect(page.locator("#about")).to_contain_text("Add <i>box</i> 0.")
    expect(page.locator("#previous")).to_be_disabled()
    page.locator(".tile", has_text="right").click()
    page.keyboard.press("ArrowDown")
    expect(page.locator("#findings h3")).to_have_text(ODD)
    page.keyboard.press("ArrowUp")
    expect(page.locator("#findings h3")).to_have_text("right")
    page.locator(".model", has_text=ODD).click()
    for act, place in (
        (lambda: page.keyboard.press("ArrowRight"), 2),
        (page.locator("#next").click, 3),
        (lambda: page.keyboard.press("ArrowLeft"), 2),
        (page.locator("#previous").click, 1),
        (page.locator("#next").click, 2),
    ):
        act()
        expect(page.locator("#position")).to_have_text(f"{place} of 3")
    page.keyboard.press("3")
    page.keyboard.press("t")
    fitted = page.locator(".stage").bounding_box()["width"]
    page.click("#zoom")
    page.keyboard.press("z")
    assert page.locator(".stage").bounding_box()["width"] == pytest.approx(4 * fitted, rel=0.05)

    page.evaluate("navigator.clipboard.writeText = async text => { window.copied = text }; null")
    page.click("#copy")
    expect(page.locator("#copy")).to_have_text("Copied")
    link = page.evaluate("window.copied")
    page.go_back()
    expect(page.locator("#viewer")).to_be_hidden()
    page.goto("about:blank")
    page.goto(link)
    expect(page.locator("#about")).to_contain_text(IDS[1])
    expect(page.locator("#caption")).to_have_text(f"◂ Target | {ODD} ▸")


def test_a_link_to_no_sample_says_so(page, results):
    page.goto((results / "report.html").as_uri() + "#sample=gone&view=constructor")
    expect(page.locator("#count")).to_contain_text("no sample “gone”")


def test_the_list_is_filtered_by_outcome_and_opens_on_the_model_at_fault(page, results):
    visit(page, results)
    assert "effective" not in page.inner_text("body").lower()
    for whose, outcome, number in (
        ("of right", "Failures", 0),
        ("of right", "Successes", 3),
        (f"of {ODD}", "Failures", 1),
        (f"of {ODD}", "No-ops", 0),
        ("of any model", "No-ops", 3),
        ("of any model", "Missing outputs", 1),
        ("of any model", "Unscored outputs", 0),
        ("of any model", "Blanks", 1),
    ):
        page.select_option("#whose", label=whose)
        page.select_option("#outcome", label=outcome)
        expect(page.locator("#count")).to_have_text(f"{number} of 3")
    page.click("#list button")
    page.get_by_role("button", name="Flip").click()
    expect(page.locator("#findings h3")).to_have_text(ODD)
    page.click("#close")
    page.locator("#list a", has_text="no-op").first.click()
    expect(page.locator("#findings h3")).to_have_text("idle")


def test_images_are_at_full_size_also_once_moved_aside_and_reduced_in_a_page_alone(page, results, tmp_path):
    link = "#sample=first&model=right"
    copy = shutil.copytree(results, tmp_path / "copy")
    old = read_results(copy)
    write_report(copy, replace(old, conditions=replace(old.conditions, rules="other")))
    (earlier,) = (copy / "earlier").iterdir()
    for folder in (copy, earlier):
        visit(page, folder, link)
        assert widths(page) == {SIZE[0]}
    shutil.copy(results / "report.html", tmp_path)
    visit(page, tmp_path, link)
    assert widths(page) == {448}
    expect(page.locator("#caption")).to_contain_text("reduced copies")


def test_a_page_with_no_images_at_hand_says_so_in_every_view(page, results, tmp_path, monkeypatch):
    monkeypatch.setattr("editwright.evaluation.reporting.sample_browser._EMBEDDED_UP_TO", 0)
    write_report(tmp_path / "large", read_results(results))
    (tmp_path / "mail/box").mkdir(parents=True)
    shutil.copy(tmp_path / "large/report.html", tmp_path / "mail/box")
    visit(page, tmp_path / "mail/box", "#sample=first&model=idle")
    for key in "12345":
        page.keyboard.press(key)
        expect(page.locator("#caption")).to_contain_text("Images are missing")


def test_on_a_phone_the_way_out_stays_in_sight_and_a_touch_moves_the_divider(browser, results):
    page = browser.new_page(viewport={"width": 390, "height": 600}, has_touch=True)
    visit(page, results, "#sample=first")
    expect(page.locator("#about")).to_be_in_viewport()
    page.locator(".tile").last.scroll_into_view_if_needed()
    expect(page.locator("#close")).to_be_in_viewport()
    page.locator(".tile").last.tap()
    page.get_by_role("button", name="Slide").tap()
    page.locator(".stage").tap(position={"x": 36, "y": 30})
    assert float(page.input_value("#divider")) == pytest.approx(10, abs=1)
    page.close()


def test_each_of_several_sources_can_be_compared_with(page, results, tmp_path):
    old = read_results(results)
    other = old.plan.cases[1].sources
    cases = [case.model_copy(update={"sources": case.sources + other}) for case in old.plan.cases]
    write_report(tmp_path, replace(old, plan=old.plan.only(cases)))
    visit(page, tmp_path, "#sample=first")
    page.locator(".tile", has_text="Source 2").click()
    expect(page.locator(".turn")).to_have_text(["Source 2", "right"])
    expect(page.locator(".turn[aria-pressed=true]")).to_have_text("Source 2")
    page.evaluate("navigator.clipboard.writeText = async text => { window.copied = text }; null")
    page.keyboard.press("c")
    assert page.evaluate("window.copied").endswith("against=source-2")
