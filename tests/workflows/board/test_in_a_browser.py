"""Every action of the board in a browser, once by mouse and once by keyboard."""

import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support.photos import jpeg, write_photos

pytestmark = pytest.mark.real
MARKUP = "<img src=x onerror=alert(1)>"


class Mouse:
    def __init__(self, page):
        self.page = page

    def settle(self):
        self.page.wait_for_selector("body[aria-busy=false]", state="attached")

    def use(self, element, key):
        self.settle()
        element.click()

    def button(self, label, key, within=None):
        self.use((within or self.page).get_by_role("button", name=re.compile(f"^{label}")).first, key)

    def link(self, label, key):
        self.use(self.page.locator("nav a", has_text=label), key)
        expect(self.page.locator("nav [aria-current]")).to_contain_text(label)
        self.settle()

    def card(self, card, label, key):
        self.button(label, key, card)

    def enlarge(self, card):
        self.use(card.locator(".frame"), "Enter")


class Keyboard(Mouse):
    def use(self, element, key):
        self.settle()
        expect(element).to_be_enabled()
        self.page.keyboard.press(key)

    def card(self, card, label, key):
        self.settle()
        card.focus()
        super().card(card, label, key)

    def enlarge(self, card):
        self.settle()
        card.focus()
        super().enlarge(card)


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    page.on("request", lambda request: "http://127.0.0.1:" in request.url or faults.append(request.url))
    yield page
    page.close()
    assert not faults


def look(page, name):
    """Nothing sticks out sideways, and no Markdown shows. EDITWRIGHT_SCREENSHOTS names a folder for pictures."""
    if os.environ.get("EDITWRIGHT_SCREENSHOTS"):
        page.screenshot(path=Path(os.environ["EDITWRIGHT_SCREENSHOTS"], f"{name}-{page.viewport_size['width']}.png"))
    for element in page.locator("html, main, dialog[open]").all():
        assert element.evaluate("element => element.scrollWidth - element.clientWidth") == 0
    assert "`" not in page.inner_text("body")


def path_of(card):
    return card.get_attribute("data-path")


@pytest.mark.parametrize(("hand", "width"), [(Mouse, 800), (Keyboard, 1440)])
def test_every_action(page, stocked, serve, text_embedder, hand, width):
    write_photos(stocked.root / "photos", range(7, 30))
    stocked.set(collect={"embedder": str(text_embedder)})
    stocked.run("collect")
    page.set_viewport_size({"width": width, "height": 900})
    page.goto(serve(stocked))
    do = hand(page)
    status = page.locator("#status")
    picks = page.locator("#picks .card")
    candidates = page.locator("#candidates .card")
    dialog = page.locator("dialog[open]")
    expect(picks).to_have_count(2)

    do.button("Next", "n")
    expect(candidates).to_have_count(3)
    do.button("Previous", "b")
    expect(candidates).to_have_count(24)

    wanted = path_of(candidates.nth(5))
    do.card(candidates.nth(5), "Pin", "p")
    expect(status).to_contain_text(f"Pinned. In: {wanted}")
    expect(picks.first).to_contain_text("pinned")
    assert [pick["files"] for pick in stocked.run("picks")["picks"] if pick["pinned"]] == [[wanted]]
    do.card(picks.first, "Unpin", "p")
    expect(status).to_contain_text(f"Out: {wanted}")

    unwanted = path_of(picks.first)
    do.card(picks.first, "Veto", "v")
    do.button("Cancel", "Escape", dialog)
    do.card(picks.first, "Veto", "v")
    page.keyboard.type(MARKUP)
    do.use(dialog.get_by_label("For all tasks"), "ArrowDown")
    do.button("Veto", "Enter", dialog)
    expect(status).to_contain_text(f"Out: {unwanted}")
    assert "vetoed for all tasks" in stocked.why(unwanted)
    do.link("Vetoes", "l")
    vetoes = page.locator("#vetoes .card")
    expect(vetoes).to_contain_text(MARKUP)
    do.card(vetoes, "Lift veto", "v")
    expect(vetoes).to_have_count(0)
    do.button("Undo", "u")
    expect(vetoes).to_have_count(1)

    do.link("All files", "f")
    files = page.locator("#files .card")
    do.use(page.locator("#name"), "/")
    page.keyboard.type("copy")
    expect(files).to_have_count(1)
    do.enlarge(files)
    expect(dialog).to_contain_text("the same bytes as photo-1.jpg")
    look(page, "board-duplicate")
    do.button("Close", "Escape", dialog)
    page.fill("#name", "")
    page.get_by_role("button", name="Rejected").focus()
    do.button("Rejected", "Enter")
    expect(files).to_have_text([re.compile("too small")])

    do.link("Merge", "j")
    scene = path_of(picks.first)
    do.card(picks.last, "Swap", "s")
    do.button("Cancel", "Escape")
    expect(page.locator("#swapping")).to_be_hidden()
    do.card(picks.last, "Swap", "s")
    expect(candidates.first).to_contain_text("Use this")
    partner = path_of(candidates.first)
    do.card(candidates.first, "Use this", "p")
    expect(status).to_contain_text(f"In: {scene} + {partner}")
    look(page, "board-swapped")

    do.link("Recolour", "k")
    heading = page.locator(".results")
    do.use(page.locator("#words"), "/")
    page.keyboard.type(f"红 dog {MARKUP}")
    do.button("Search", "Enter")
    expect(heading).to_contain_text(f"红 dog {MARKUP}", timeout=30_000)
    expect(candidates).to_have_count(24)
    do.card(picks.first, "Similar", "e")
    expect(heading).to_contain_text(f"Most like {path_of(picks.first)}")
    assert path_of(candidates.first) == path_of(picks.first)
    with page.expect_file_chooser() as chooser:
        do.button("By a file", "o")
    chooser.value.set_files({"name": "mine.jpg", "mimeType": "image/jpeg", "buffer": jpeg(12)})
    expect(heading).to_contain_text("mine.jpg", timeout=30_000)
    assert path_of(candidates.first) == "photo-12.jpg"
    do.button("Back to next best", "Escape")
    expect(heading).to_have_count(0)

    do.enlarge(candidates.first)
    expect(dialog).to_contain_text("Candidate 1 of")
    do.button("Next image", "ArrowRight", dialog)
    expect(dialog).to_contain_text("Candidate 2 of")
    look(page, "board-viewer")
    wanted = dialog.locator("h2").inner_text()
    do.button("Pin", "p", dialog)
    expect(status).to_contain_text(f"Pinned. In: {wanted}")
    do.enlarge(picks.first)
    dialog.get_by_title("Pin for merge").focus()
    do.use(dialog.get_by_title("Pin for merge"), "Enter")
    expect(dialog).to_have_count(0)
    do.settle()
    assert "pinned for merge" in stocked.why(wanted)

    do.button("Pick again", "r")
    do.button("Pick again", "Enter", dialog)
    expect(status).to_contain_text("Picked again.")
    assert path_of(picks.first) == wanted


def test_the_page_warns_and_follows_what_happens_beside_it(page, stocked, serve, set_tasks):
    stocked.set(sources=[{"path": "photos"}])
    stocked.draft()
    stocked.accept_all()
    page.goto(serve(stocked))
    do = Keyboard(page)
    picks = page.locator("#picks .card")
    expect(picks.first.locator(".marks")).to_contain_text("reviewedno licence")
    expect(page.locator("#words")).to_be_disabled()
    expect(page.locator("#no-text")).to_contain_text("reads no text")

    for key, card in (("Right", picks.first), ("Right", picks.last), ("Left", picks.first)):
        page.keyboard.press(f"Arrow{key}")
        expect(card).to_be_focused()
    reviewed = path_of(picks.first)
    for answer, words in (("Escape", "Nothing was changed"), ("Enter", f"Out: {reviewed}")):
        do.use(picks.first, "x")
        expect(page.locator("dialog[open]")).to_contain_text("1 reviewed sample")
        look(page, "board-reviewed")
        page.keyboard.press(answer)
        expect(page.locator("#status")).to_contain_text(words)
    expect(picks.first).to_be_focused()

    with stocked.open(write=True):
        do.button("Undo", "u")
        expect(page.locator("#status")).to_contain_text("Another Editwright command")
    dropped = page.evaluate_handle(
        """bytes => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], "dropped.jpg"));
            return transfer;
        }""",
        list(jpeg(4)),
    )
    page.dispatch_event("main", "drop", {"dataTransfer": dropped})
    expect(page.locator("#results .card").first).to_have_attribute("data-path", "photo-4.jpg")

    set_tasks(quota=9, name=MARKUP)
    expect(page.locator("#quota")).to_contain_text("2 of 9 picked")
    expect(page.locator("#task-name")).to_have_text(MARKUP)
    (stocked.root / "taxonomy.yaml").write_text("subsets: [")
    expect(page.locator("#problem")).to_contain_text("taxonomy.yaml")
    expect(picks).to_have_count(2)
    look(page, "board-problem")
