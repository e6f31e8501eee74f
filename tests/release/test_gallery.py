import pytest

from support.curator import task
from support.endpoint import draft_json, says
from support.studio import chromium

TRICKY = "Écris </script><img src=x onerror=alert(1)> here."


@pytest.mark.real
def test_the_gallery_filters_searches_and_opens_samples_with_no_server_or_network(curator, endpoint):
    curator.set_tasks(task(quota=6), multi=[task("merge", 1, images=2)])
    endpoint.script = lambda call: (
        call.is_draft and call.photo == 3 and len(call.images) == 1 and says(draft_json(instructions={"en": TRICKY}))
    )
    curator.draft()
    curator.release("--preview")
    with chromium() as browser:
        page, requests, errors = browser.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", errors.append)
        page.goto(f"file://{curator.run('gallery')['page']}")
        assert page.locator(".tile").count() == 7
        page.select_option("#task", "merge")
        assert (page.inner_text("#count"), page.locator(".tile img").count()) == ("1 of 7 samples", 2)
        page.select_option("#task", "")
        page.fill("#search", "HERE ecris")
        page.click(".tile")
        assert page.inner_text("dialog .lead") == TRICKY and "Are there smears?" in page.inner_text("dialog table")
        page.wait_for_function("document.querySelector('dialog img').naturalWidth === 320")
    assert not errors and all(url.startswith("file:") and not url.endswith("/x") for url in requests)


def test_a_new_gallery_drops_withdrawn_images_and_overwrites_nobodys_files(curator):
    curator.draft()
    curator.release("--preview")
    curator.run("gallery")
    curator.run("withdraw", curator.sample_statuses()[0].sample.id)
    release = curator.release("--preview")
    curator.run("gallery")
    assert len(list(curator.root.glob("reports/gallery/*/*"))) == 4
    assert "holds other files" in curator.error("gallery", "--out", "photos")
    assert "inside the release" in curator.error("gallery", "--out", release / "gallery")
