"""Every control of every page, in a browser, on a desk and on a phone."""

import functools
import os
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect

from editwright.anonymize.review.audit import Case, Pair, write_audit
from editwright.anonymize.swapping.outcomes import FaceResult, Outcome
from editwright.core.formats.templates import message_as_html, message_as_markdown
from support.curator import task
from support.endpoint import draft_json, says
from support.photos import jpeg, photo

LONG = "Write " + "Donaudampfschifffahrtsgesellschaft" * 3 + " on the café."
# `evaluation/reporting/test_viewer.py` works these.
VIEWER = {"previous", "next", "copy", "close", "view", "shown", "base", "aligned", "divider", "gain", "zoom"}


@pytest.fixture(params=[1280, 390])
def page(request, browser):
    page = browser.new_page(viewport={"width": request.param, "height": 800}, has_touch=request.param < 500)
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert not errors


@pytest.fixture
def served(tmp_path):
    """The address of `tmp_path` on a loopback server."""
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def look(page, name):
    """Nothing sticks out sideways, and no Markdown shows. EDITWRIGHT_SCREENSHOTS names a folder for pictures."""
    page.wait_for_function("[...document.images].every(image => image.loading === 'lazy' || image.naturalWidth)")
    if os.environ.get("EDITWRIGHT_SCREENSHOTS"):
        path = Path(os.environ["EDITWRIGHT_SCREENSHOTS"], f"{name}-{page.viewport_size['width']}.png")
        page.screenshot(path=path, full_page="dialog" not in name)
    for element in page.locator("html, dialog[open]").all():
        assert element.evaluate("element => element.scrollWidth - element.clientWidth") == 0
    assert "`" not in page.inner_text("body")


def controls_of(page):
    """The kinds of control on a page, so that a new one cannot go untested."""
    kind = "control => control.id || control.className || control.localName"
    return set(page.eval_on_selector_all("a, button, input, select, summary", f"all => all.map({kind})"))


def close_in_each_way(page, opener):
    dialog = page.locator("dialog")
    close_button = page.get_by_role("button", name="Close")
    for close in (close_button.click, lambda: page.keyboard.press("Escape"), lambda: page.mouse.click(2, 2)):
        opener.click()
        expect(dialog).to_be_visible()
        dialog.click(position={"x": 4, "y": 60})
        expect(dialog).to_be_visible()
        close()
        expect(dialog).to_be_hidden()


@pytest.fixture
def drafted(curator, endpoint):
    curator.set_tasks(task(quota=3), multi=[task("merge", 1, images=3)])
    long_draft = draft_json(images=3, instructions={"en": f"{LONG} Use image 1, image 2 and image 3."})
    endpoint.script = lambda call: call.is_draft and len(call.images) == 3 and says(long_draft)
    (curator.root / "photos" / f"{'cut_short_' * 12}.jpg").write_bytes(jpeg(9)[:1500])
    return curator


@pytest.mark.real
def test_the_gallery(page, drafted, served):
    (drafted.root.parent / "source.html").write_text("The original")
    rows = "".join(f"photo-{n}.jpg,https://example.org/{n}\n" for n in range(1, 7))
    (drafted.root / "photos/metadata.csv").write_text(f"file_name,url\n{rows}")
    drafted.set(release={"link_originals": True})
    drafted.draft()
    drafted.release("--preview")
    page.route("https://example.org/*", lambda route: route.fulfill(path=drafted.root.parent / "source.html"))
    gallery = Path(drafted.run("gallery")["page"])
    for address in (gallery.as_uri(), f"{served}/bench/reports/gallery/index.html"):
        page.goto(address)
        tiles = page.locator(".tile")
        expect(tiles).to_have_count(4)
        look(page, "gallery")
        for control in ("#difficulty", "#skill"):
            page.select_option(control, index=1)
            expect(tiles).to_have_count(4)
            page.select_option(control, index=0)
        page.fill("#search", "nothing")
        expect(tiles).to_have_count(0)
        page.fill("#search", "CAFE")
        page.select_option("#task", "merge")
        expect(tiles).to_have_count(1)
        close_in_each_way(page, tiles)
        for link, target in (("dialog a:has(img)", "**/images/*"), ("dialog figcaption a", "https://example.org/*")):
            page.keyboard.press("Escape")
            tiles.click()
            look(page, "gallery-dialog")
            for words in ("IF is instruction following", "VC is visual consistency", "VQ is visual quality"):
                expect(page.locator("dialog")).to_contain_text(words)
            assert controls_of(page) == {"task", "difficulty", "skill", "search", "tile", "button", "a"}
            page.locator(link).first.click()
            page.wait_for_url(target)
            page.go_back()
            expect(page.locator("#task")).to_have_value("merge")
            expect(page.locator("#count")).to_have_text("1 of 4 samples")


@pytest.mark.real
def test_the_report(page, consumer_of, served):
    consumer = consumer_of("checklist", "rubric")
    consumer.add("an-editor-with-a-rather-long-name-v2.1-turbo", 100)
    consumer.add("fair", [50] * 11 + [0])
    judges = consumer.root / "judges.toml"
    judges.write_text(f'[[judges]]\nurl = "{consumer.endpoint.url}"\nmodel = "stand-in"\nmax_tokens = 999')
    consumer.run("evaluate", consumer.release, consumer.outputs, "--controls", "--judges", judges)
    report = consumer.out / "report.html"
    page.goto(report.as_uri())
    expect(page.locator(".notes code").first).to_be_visible()
    for summary in page.locator("summary").all():
        summary.click()
    expect(page.locator("details:not([open])")).to_have_count(0)
    look(page, "report")
    assert controls_of(page) == {"task", "outcome", "whose", "order", "search", "more", "link", "a", "summary"} | VIEWER
    samples = page.locator("#list button")
    for button in page.locator("[data-task]").all():
        assert button.bounding_box()["height"] < 50  # Its name is not broken into a letter on each line.
        button.click()
        expect(page.locator("#task")).to_have_value(button.get_attribute("data-task"))
        expect(samples).to_have_count(6)
    page.select_option("#task", "")
    page.select_option("#order", label="Worst for fair first")
    expect(samples.first).to_have_text(consumer.rows[-1]["instruction"])
    page.fill("#search", consumer.rows[0]["id"].upper())
    expect(samples).to_have_count(1)
    close_in_each_way(page, samples)
    samples.click()
    expect(page.locator("dialog")).to_be_visible()
    look(page, "report-dialog")
    for view in ("Flip", "Slide", "Difference"):
        page.get_by_role("button", name=view, exact=True).click()
        look(page, f"report-dialog-{view.lower()}")
    expect(page.locator("#findings")).to_contain_text("VC is visual consistency")
    page.click("#close")
    page.wait_for_url(report.as_uri())
    page.goto(served)
    page.go_back()
    expect(page.locator("#search")).to_have_value(consumer.rows[0]["id"].upper())
    expect(samples).to_have_count(1)

    page.reload()
    page.evaluate("samples.push(...Array(60).fill(samples[0]))")
    page.fill("#search", " ")
    expect(samples).to_have_count(50)
    page.click("#more")
    expect(samples).to_have_count(72)
    expect(page.locator("#more")).to_be_hidden()


@pytest.mark.real
def test_the_pages_of_collect_and_review(page, drafted):
    drafted.draft()
    drafted.run("review")
    for path in (drafted.root / "reports/collect.html", drafted.root / "review.html"):
        page.goto(path.as_uri())
        look(page, path.stem)
        assert page.locator("img").count() >= 6 and not controls_of(page)


@pytest.mark.real
def test_the_face_audit(page, tmp_path):
    measures = {"distance": 0.9, "detected": False, "original": (), "embeddings": ()}
    face = FaceResult(box=(40, 40, 120, 120), person=0, action="blurred", reason="too small for `portable`", **measures)
    pairs = [Pair("Image 1", lambda: photo(1), Outcome(output="after", faces=(face,)))]
    write_audit(tmp_path / "faces.html", [Case("s1", LONG, "waits", pairs)], lambda _: photo(2), "faces.csv")
    page.goto((tmp_path / "faces.html").as_uri())
    after = page.locator(".after")
    after.scroll_into_view_if_needed()

    def drag(*points):
        box = after.bounding_box()
        (x0, y0), (x1, y1) = ((box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in points)
        page.mouse.move(x0, y0)
        page.mouse.down()
        page.mouse.move(x1, y1)
        page.mouse.up()
        return [[round(float(n)) for n in box.split()[1:]] for box in page.inner_text("output").split(";") if box]

    assert drag((0.5, -0.02), (0.5, 0.5)) == []
    assert drag((0.6, 0.5), (0.2, 0.25)) == [[20, 25, 40, 25]]
    assert drag((0.5, 0.5), (1.05, 0.75)) == [[20, 25, 40, 25], [50, 50, 50, 25]]
    look(page, "faces")
    assert drag((0.5, 0.5), (0.5, 0.5)) == []
    assert after.evaluate("image => getComputedStyle(image).touchAction") == "none" and not controls_of(page)


@pytest.mark.real
def test_the_face_audit_with_identities_to_choose_from(page, tmp_path):
    measures = {"distance": 0.9, "detected": True, "original": (), "embeddings": ()}
    face = FaceResult(box=(40, 40, 120, 120), person=0, action="swapped", reason="", **measures)
    first, *others = (Outcome(output=str(number), faces=(face,)) for number in (2, 3, 4))
    pairs = [Pair(label, lambda: photo(1), first, others) for label in ("Image 1", "Target")]
    write_audit(tmp_path / "faces.html", [Case("s1", LONG, "waits", pairs)], lambda name: photo(int(name)), "faces.csv")
    page.goto((tmp_path / "faces.html").as_uri())
    look(page, "faces-choice")
    assert [image.get_attribute("data-image") for image in page.locator(".after").all()] == list("111222")
    assert page.inner_text("body").count("Person 1, identity C") == 2


def test_backticks_in_a_message_become_code_and_all_else_stays_text():
    message = "<b>_x_ has `max_tokens<` 5 `"
    assert message_as_html(message) == "&lt;b&gt;_x_ has <code>max_tokens&lt;</code> 5 `"
    assert message_as_markdown(message) == r"\<b\>\_x\_ has `max_tokens<` 5 \`"
