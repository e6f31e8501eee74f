from collections import Counter

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance

from editwright.curation.embedding.networks import unit
from editwright.curation.embedding.store import Embeddings
from support.curator import task
from support.endpoint import says
from support.photos import number_of, photo, write_photos


def bundles(curator, task_id="recolour"):
    with curator.open() as project:
        samples = [sample for sample in project.ledger.samples() if sample.task == task_id]
        return [tuple(number_of(project.assets.open(picture.asset)) for picture in s.sources) for s in samples]


def planted(curator, numbers, vector_of, **columns):
    """Photos whose embeddings the test chooses."""
    write_photos(curator.root / "photos", numbers)
    rows = [",".join([f"photo-{n}.jpg", *(str(value(n)) for value in columns.values())]) for n in numbers]
    (curator.root / "photos/metadata.csv").write_text("\n".join([",".join(["file_name", *columns]), *rows]))
    curator.set(collect={"near_duplicates": False})
    curator.set_tasks(task(quota=0))
    curator.run("collect")
    with curator.open(write=True) as project:
        files = [file for file in project.catalog.files() if file.image]
        next((project.work / "embeddings").iterdir()).unlink()
        vectors = unit(np.array([vector_of(int(file.path[6:-4])) for file in files], np.float32))
        Embeddings(project).add(dict(zip((file.image for file in files), vectors, strict=True)))


def near(cluster, number, noise=0.05):
    return np.eye(32)[cluster] + noise * np.random.default_rng(number).normal(size=32)


def test_a_task_can_accept_what_the_project_screens_out(curator):
    diagram = Image.new("RGB", (400, 300), "white")
    ImageDraw.Draw(diagram).rectangle((50, 50, 300, 200), outline="black", width=3)
    diagram.save(curator.root / "photos/diagram.png")
    ImageEnhance.Brightness(photo(9)).enhance(0.1).save(curator.root / "photos/night.png")
    Image.blend(photo(10), Image.new("RGB", (320, 256), "white"), 0.85).save(curator.root / "photos/glare.png")
    assert curator.run("collect")["rejections"] == {"mostly white": 1, "overexposed": 1, "too dark": 1}
    curator.set_tasks(task(quota=9), task("charts", 9, pool={"screen": {"max_white": 1.0}}))
    assert curator.run("collect")["embedded"] == 1
    assert "(charts)" in curator.why("diagram.png") and "(recolour)" not in curator.why("diagram.png")


def test_k_center_visits_every_cluster_and_leaves_the_junk(curator):
    planted(curator, range(1, 41), lambda n: -near(n % 4, n) if n > 38 else near(n % 4 if n < 13 else 0, n))
    curator.set(collect={"outliers": 0.05})
    curator.set_tasks(task(quota=4, pool={"balance": []}))
    curator.run("collect")
    picks = [number for (number,) in bundles(curator)]
    assert max(picks) <= 38 and sorted(n % 4 if n < 13 else 0 for n in picks) == [0, 1, 2, 3]
    curator.set(collect={"outliers": 0})
    curator.set_tasks(task(quota=6, pool={"balance": []}))
    curator.run("collect")
    assert sorted(bundles(curator)[4:]) == [(39,), (40,)]  # Plain K-center, going on from the earlier picks.


def test_picks_are_balanced_over_columns_also_as_the_quota_grows(curator):
    planted(
        curator,
        range(1, 41),
        lambda n: near(n % 30, n),
        place=lambda n: "in" if n < 9 else "out",
        light=lambda n: n % 2,
    )
    for quota in (5, 12):
        curator.set_tasks(task(quota=quota, pool={"balance": ["Place", "light"]}))
        curator.run("collect")
    assert Counter((n < 9, n % 2) for (n,) in bundles(curator)) == dict.fromkeys([(0, 0), (0, 1), (1, 0), (1, 1)], 3)
    curator.set_tasks(task(quota=13, pool={"balance": ["plaice"]}))
    assert "Did you mean `place`?" in curator.error("collect")


def test_picks_are_balanced_over_plain_and_busy_backgrounds(curator):
    for number in range(1, 37):
        pixels = np.asarray(photo(number), float)
        pixels[40:] += np.random.default_rng(number).normal(0, 15 * (number % 3), pixels[40:].shape)
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(
            curator.root / f"photos/photo-{number}.jpg", quality=95
        )
    curator.set(collect={"outliers": 0})
    curator.set_tasks(task(quota=9))
    curator.run("collect")
    assert Counter(n % 3 for (n,) in bundles(curator)) == {0: 3, 1: 3, 2: 3}


def test_example_images_narrow_a_pool(curator):
    planted(curator, range(1, 25), lambda n: near(n % 3, n))
    curator.set(collect={"pool_factor": 2})
    curator.set_tasks(task(quota=4, pool={"examples": ["photos/photo-2.jpg"]}))
    curator.run("collect")
    assert [n % 3 for (n,) in bundles(curator)] == [2] * 4


def test_bundles_follow_their_roles(curator):
    planted(
        curator,
        range(1, 25),
        lambda n: near(n % 2, n % 12, 0.2) + near(9, n, 0.01),
        kind=lambda n: "scene" if n < 13 else "thing",
        who=lambda n: n % 6,
    )
    scene, thing = ({"name": name, "where": {"kind": name}} for name in ("scene", "thing"))
    curator.set(collect={"max_uses": 9})
    curator.set_tasks(
        task("fits", 2, images=2, roles=[scene, thing]),
        task("style", 2, images=2, roles=[scene, thing | {"relation": "contrast"}]),
        task("named", 9, images=3, roles=[{"name": "a"}, *[{"name": "b", "relation": "same", "same": "who"}] * 2]),
        task("alike", 4, images=2, roles=[{"name": "a"}, {"name": "b", "relation": "same"}]),
    )
    assert curator.run("collect")["short"] == {"named": 3}
    assert [(a < 13 <= b, a % 2 == b % 2) for a, b in bundles(curator, "fits")] == [(True, True)] * 2
    assert [(a < 13 <= b, a % 2 == b % 2) for a, b in bundles(curator, "style")] == [(True, False)] * 2
    assert sorted(
        {n % 6 for n in bundle}.pop()
        for bundle in bundles(curator, "named")
        if len(set(bundle)) == 3 and len({n % 6 for n in bundle}) == 1
    ) == list(range(6))
    assert [abs(a - b) for a, b in bundles(curator, "alike")] == [12] * 4


def test_the_vlm_can_turn_picks_down(curator, endpoint):
    endpoint.script = lambda call: says("No." if call.photo % 2 else "Yes.")
    curator.set_tasks(task(quota=4, pool={"check": True}))
    assert curator.run("collect")["short"] == {"recolour": 1} and sorted(bundles(curator)) == [(2,), (4,), (6,)]
    assert 'passed over for recolour: the model says that it is not "A shape."' in curator.why("photo-3.jpg")
    curator.run("collect")
    assert len(endpoint.calls) == 6


@pytest.mark.xdist_group("torch")
def test_a_classifier_screens_unsafe_images_which_the_report_does_not_show(curator, tiny_embedder):
    import torch
    import transformers

    torch.manual_seed(0)
    config = transformers.AutoConfig.from_pretrained(tiny_embedder, id2label={0: "normal", 1: "NSFW"})
    transformers.Dinov2ForImageClassification(config).save_pretrained(curator.root / "classifier")
    transformers.AutoImageProcessor.from_pretrained(tiny_embedder).save_pretrained(curator.root / "classifier")
    curator.set(collect={"unsafe_model": "classifier", "unsafe_labels": ["nsfv"]})
    assert "Did you mean `nsfw`?" in curator.error("collect")
    curator.set(collect={"unsafe_labels": ["nsfw"], "max_unsafe": 1.0})
    curator.set_tasks(task(quota=0))
    curator.run("collect")
    with curator.open() as project:
        scores = sorted(score for (score,) in project.db.rows("SELECT score FROM safety"))
    curator.set(collect={"max_unsafe": scores[4]})
    assert curator.run("collect")["rejections"] == {"unsafe": 2}
    page = (curator.root / "reports/collect.html").read_text()
    assert page.count("not shown") == 2 and "base64" not in page


@pytest.mark.real
def test_a_real_hub_classifier_drops_what_its_labels_name(curator):
    from skimage import data

    Image.fromarray(data.coffee()).save(curator.root / "photos/coffee.png")
    curator.set(collect={"unsafe_model": "timm/resnet18.a1_in1k", "unsafe_labels": ["espresso"], "max_unsafe": 0.3})
    assert curator.run("collect")["rejections"] == {"unsafe": 1} and "unsafe" in curator.why("coffee.png")


def test_the_report_keeps_names_as_text(curator):
    photo(1, (640, 512)).save(curator.root / "photos/<script>&.png")
    page = (curator.root / curator.run("collect")["report"]).read_text()
    assert "&lt;script&gt;&amp;.png" in page and "<script>" not in page and page.count("<circle") == 6
