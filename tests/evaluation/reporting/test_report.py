import pytest

from support.endpoint import fails
from support.scoring import fair_judge, quality_of
from support.studio import chromium


def opened(page, button):
    """A sample's details may come from a file of their own, some time after the click."""
    button.click()
    page.wait_for_selector("dialog[open]")
    page.wait_for_function("[...document.querySelectorAll('dialog img')].every(image => image.naturalWidth > 0)")
    return page.inner_text("dialog")


def close(page):
    page.keyboard.press("Escape")
    page.wait_for_selector("dialog", state="hidden")


@pytest.mark.real
@pytest.mark.parametrize("embedded", [600, 0])
def test_the_report_shows_each_answer_beside_its_images(consumer_of, endpoint, monkeypatch, embedded):
    monkeypatch.setattr("editwright.evaluation.reporting.sample_browser._EMBEDDED_UP_TO", embedded)
    monkeypatch.setattr("editwright.evaluation.reporting.sample_browser._INLINE_UP_TO", 100 * embedded)
    consumer, name = consumer_of("checklist", "rubric", "pairwise"), "<img src=x onerror=alert(1)>"
    consumer.add(name, 100)
    consumer.add("fair", [10] + [50] * 16, consumer.rows[:17])
    endpoint.script = lambda call: fails(400, "</script>") if quality_of(call.images[-1]) == 10 else fair_judge(call)
    consumer.evaluate("--controls")
    with chromium() as browser:
        page, problems = browser.new_page(), []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("requestfailed", lambda request: problems.append(request.url))
        page.goto((consumer.out / "report.html").as_uri())
        assert page.locator(".board").count() == 4 and name in page.inner_text(".board")
        page.click(".heat >> text=Checklist")
        assert page.inner_text("#count") == "6 of 18"
        text = opened(page, page.locator("#list button").first)
        assert page.locator("dialog img").count() == 5 and "Is the shape green? (0)" in text and "Seen for q1." in text
        assert "unscored: HTTP 400 from the endpoint: </script>" in text
        close(page)
        page.select_option("#task", "pairwise")
        text = opened(page, page.locator("#list button").last)
        assert "missing: there is no output" in text and "beats unchanged" in text
        assert not problems


@pytest.mark.real
def test_a_sample_that_loads_late_does_not_replace_the_one_asked_for_after_it(consumer, monkeypatch):
    monkeypatch.setattr("editwright.evaluation.reporting.sample_browser._INLINE_UP_TO", 0)
    consumer.add("fair", 50)
    consumer.evaluate()
    with chromium() as browser:
        page, held = browser.new_page(), []
        page.route("**/report-samples/0.js", lambda route: held.append(route))
        page.goto((consumer.out / "report.html").as_uri())
        page.locator("#list button").first.click()
        text = opened(page, page.locator("#list button").last)
        page.evaluate("document.querySelector('script[src$=\"/0.js\"]').onload = () => window.arrived = true; null")
        (late,) = held
        late.continue_()
        page.wait_for_function("window.arrived")
        assert page.inner_text("dialog") == text and consumer.rows[-1]["id"] in text
