import pytest

from support.curator import rows_of
from support.endpoint import says
from support.faces import with_photos, with_red_squares
from support.studio import await_task, chromium, look, open_as, submit
from support.tiny_insightface import red_square_photo

pytestmark = [pytest.mark.real, pytest.mark.xdist_group("studio")]


def draw_box(page, left, top, right, bottom):
    """On the last image, in shares of its sides."""
    image = page.locator(".ew-after:visible img").last
    page.locator(".ew-after:visible canvas").last.scroll_into_view_if_needed()
    image.element_handle().wait_for_element_state("stable")
    area = image.bounding_box()
    page.mouse.move(area["x"] + left * area["width"], area["y"] + top * area["height"])
    page.mouse.down()
    page.mouse.move(area["x"] + right * area["width"], area["y"] + bottom * area["height"], steps=8)
    page.mouse.up()


def test_a_box_drawn_in_the_browser_sends_the_image_round_again(guest, server, proxy, endpoint, shared):
    a, b, *_ = server.people.values()
    photos = [shared / "corpus/faces/groups/2008_001009.jpg", shared / "corpus/cc0/typewriter.webp"]
    with_photos(guest, endpoint, photos, quota=1, images=2).set(collect={"max_side": 500})
    guest.draft()
    b.answer_all(guest.run("review")["rounds"][0]["url"])
    guest.run("review")
    first = guest.run("anonymize")
    link = first["rounds"][0]["url"].replace(proxy.url, server.url)
    assert first["swapped"] + first["blurred"] == 2
    assert (first["rounds"][0]["sent"], guest.run("anonymize")["rounds"][0]["sent"]) == (1, 0)

    a.answer(a.next_task(link), "missed face")
    assert guest.run("anonymize")["recorded"] == {"returned": 1}
    with chromium() as browser:
        page = open_as(browser, a, link)
        assert "needs a box" in page.inner_text(".ew-notice") and page.locator(".ew-slot:visible").count() == 4
        draw_box(page, 0.1, 0.6, 0.3, 0.8)
        submit(page, "2")
        second = guest.run("anonymize")
        treated = {key: second[key] for key in ("swapped", "blurred")}
        assert (second["recorded"], sum(treated.values()), second["rounds"][0]["waiting"]) == ({"fix": 1}, 3, 1)
        with guest.open() as project:
            (mark,) = project.ledger.marks()
            assert mark.asset == project.ledger.samples()[0].sources[1].asset
        assert mark.box == pytest.approx((0.1, 0.6, 0.3, 0.8), abs=0.02)
        assert "faces not checked" in guest.error("release")
        page.goto(link)
        await_task(page)
        submit(page, "1")
    assert rows_of(guest.release())[0]["faces"] == treated | {"checked": True} and treated["blurred"] >= 1


def test_after_not_a_face_the_next_checker_is_told_so(guest, server, proxy, endpoint, shared):
    a, b, *_ = server.people.values()
    with_photos(guest, endpoint, [shared / "corpus/donors/donor_00.png"]).draft()
    endpoint.script = lambda call: call.kind == "short" and says("Yes")
    link = guest.run("anonymize")["rounds"][0]["url"].replace(proxy.url, server.url)
    with chromium() as browser:
        page = open_as(browser, a, link)
        draw_box(page, 0.05, 0.05, 0.95, 0.92)
        submit(page, "4")
        assert guest.run("anonymize")["swapped"] == 0
        told = open_as(browser, b, link).inner_text(".ew-form")
        assert "a checker marked what the detector found as not a face" in told and "finds none" not in told
        guest.set(review={"screen_language": "zh"})
        guest.run("anonymize")
        page = open_as(browser, b, link)
        look(page, "faces")
        assert "模型认为图中有人脸；有核查人认为检测器找到的不是人脸" in page.inner_text(".ew-form")
        submit(page, "1")
    assert guest.run("anonymize")["recorded"] == {"accept": 1}


def test_a_checker_chooses_among_three_identities_in_the_browser(guest, server, proxy, endpoint, tiny_backend):
    a, b, *_ = server.people.values()
    other = red_square_photo(2)
    other.paste("white", (0, 0, 160, 40))  # So that the stand-in drafts another instruction for it.
    with_red_squares(guest, endpoint, [red_square_photo(1), other]).set(anonymize={"quorum": 2})
    link = guest.run("anonymize")["rounds"][0]["url"].replace(proxy.url, server.url)

    def offered():
        (clearance,) = (status.clearance for status in guest.sample_statuses() if status.clearance.options)
        return clearance

    def shown(page):
        assert page.locator(".ew-after:visible").count() == 3
        return [page.evaluate(f"Htx.task.dataObj.after1{column}")[-24:] for column in ("", "b", "c")]

    a.answer(a.next_task(link), "try another face")
    guest.run("anonymize")
    options = offered().options
    with chromium() as browser:
        page = open_as(browser, a, link)
        assert "identity" not in page.inner_text(".ew-verdict")
        submit(page, "1")  # The other sample. The keys must follow from its form to the next.
        await_task(page)
        look(page, "faces-choice")
        assert page.locator(".ew-closeups .ew-slot:visible").count() == 4
        assert shown(page) == [asset[-24:] for (asset,) in options]
        assert "accept" not in page.inner_text(".ew-verdict")
        submit(page, "8")
        assert guest.run("anonymize")["recorded"] == {"accept": 1, "choose": 1} and offered().outputs == options[1]
        assert a.next_task(link) is None  # The choice was that checker's approval.

        for _ in range(2):  # The second checker sees the chosen identity alone, and wants others.
            task = b.next_task(link)
            assert not task["data"]["after1b"]
            b.answer(task, "try another face" if task["data"]["after1"].endswith(options[1][0][-24:]) else "accept")
        guest.set(review={"screen_language": "zh"})
        assert guest.run("anonymize")["recorded"] == {"accept": 1, "fix": 1}
        page = open_as(browser, b, link)
        look(page, "faces-choice-zh")
        assert "身份 C" in page.inner_text(".ew-verdict") and "请选出一个身份" in page.inner_text(".ew-form")
        draw_box(page, 0.25, 0.25, 0.7, 0.75)  # On identity C.
        submit(page, "4")
    result = guest.run("anonymize")
    assert (result["recorded"], result["swapped"], result["unchecked"]) == ({"fix": 1}, 1, 1)
