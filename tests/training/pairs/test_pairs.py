import json
from collections import Counter
from importlib.resources import files

import datasets
import pytest
from PIL import Image, ImageChops, ImageFilter

from editwright.core.images import load_image
from editwright.core.samples.records import Mark
from editwright.evaluation.benchmarks.pictures import Pictures
from editwright.evaluation.benchmarks.releases import Release
from editwright.evaluation.preferences.dataset import Pair, through_gates
from editwright.evaluation.protocols.sheets import Item
from support.curator import bytes_in, rows_of, task
from support.damage import box_in, damage_release, damaged, face_release, graded, pairs_in, tinted, winner_and_loser
from support.endpoint import fails, says
from support.recolouring import imported_release
from support.scoring import Consumer, answering, fair_judge, make_release, source_of

LICENSE = "--outputs-license", "CC0-1.0"
NO_NETWORKS = "--lpips", "none", "--dino", "none"
PAIRS = "pairs", "--boxes", "boxes.jsonl", *LICENSE, *NO_NETWORKS


@pytest.fixture
def project_of(tmp_path, tiny_embedder, endpoint, shared):
    def project(count, outputs=graded, edit="local"):
        for path in sorted((shared / "corpus/photos").glob("*.jpg"))[:count]:
            load_image(path).reduce(2).save(tmp_path / f"{path.stem}.png")
        return damage_release(
            tmp_path / "bench", tiny_embedder, endpoint, sorted(tmp_path.glob("*.png")), outputs, edit
        )

    return project


def test_pairs_prefer_the_less_damaged_output_and_never_one_that_makes_no_edit(project_of, tmp_path):
    def outputs(source, number):
        return graded(source, number) | {
            "lazy": source,
            "lazy-noisy": damaged(source, "noise", 0.3),
            "lazy-shifted": ImageChops.offset(source, 1, 0),
            "lazy-soft": source.filter(ImageFilter.GaussianBlur(0.8)),
        }

    curator = project_of(12, outputs)
    made = curator.run(*PAIRS, "--test-share", 0.25)
    rows = pairs_in(folder := curator.root / made["path"])
    assert len({row["sample"] for row in rows}) == 12 and made["labelled_by"] == {"metrics": len(rows)}
    assert all(winner < loser and winner.isdigit() for winner, loser in map(winner_and_loser, rows))
    assert abs(sum(1 if row["winner"] == "A" else -1 for row in rows)) <= 1
    sources = {
        split: {row["images"][0]["path"] for row in rows if row["split"] == split} for split in ("train", "test")
    }
    assert (len(sources["test"]), len(sources["train"])) == (3, 9) and sources["test"].isdisjoint(sources["train"])
    card = (folder / "README.md").read_text()
    assert "**metric-labelled**" in card and "nothing took their place: dino, lpips" in card and "Preview" in card
    assert made["metrics"] == ["SSIM outside", "change outside"] and str(tmp_path).encode() not in b"".join(
        bytes_in(folder).values()
    )
    loaded = datasets.load_dataset(str(folder), cache_dir=str(tmp_path / "cache"))
    assert [image.size for image in loaded["train"][0]["images"]] == [(256, 256)] * 3

    assert not curator.run(*PAIRS, "--test-share", 0.25)["written"]
    curator.run("withdraw", rows[0]["sample"])
    later = curator.run(*PAIRS, "--test-share", 0.9)
    again = pairs_in(curator.root / later["path"])
    assert later["path"] == "pairs/v2.0.0-preview" and later["skipped"] == {
        rows[0]["sample"]: "the sample was withdrawn"
    }
    assert {(row["sample"], row["split"]) for row in again} == {
        (row["sample"], row["split"]) for row in rows if row["sample"] != rows[0]["sample"]
    }


def test_a_set_passes_the_licence_and_privacy_gates(project_of, endpoint):
    curator = project_of(2)
    assert "Give --outputs-license" in curator.error("pairs")
    assert "forbids commercial use" in curator.error("pairs", "--outputs-license", "CC-BY-NC-4.0")
    assert "budget is used up" in curator.error(*PAIRS, "--budget", 0)
    endpoint.script = lambda call: fails(400)
    assert "could not be checked for faces" in curator.error(*PAIRS)
    endpoint.script = lambda call: says("Yes.")
    assert "held back: the model sees a person" in curator.error(*PAIRS)
    with curator.open(write=True) as project:
        project.ledger.add_marks(
            Mark("later", s.id, "missed", s.sources[0].asset, (0, 0, 1, 1)) for s in project.ledger.samples()
        )
    assert "2: stage 5 no longer passes" in curator.error(*PAIRS)
    assert not list((curator.root / "pairs").glob("v*"))


def test_the_judge_grounds_the_edit_and_a_sample_with_no_region_is_skipped(project_of, endpoint):
    curator = project_of(4, edit="add")

    def ground(call):
        if "boxes" not in call.prompt:
            return None
        assert len(call.images) == 2  # What is added is looked for in the output.
        answers = {"0": [[300, 300, 700, 700]], "1": [], "2": [[0, 0, 1000, 1000]], "3": [[700, 0, 300, 2000]]}
        return says(json.dumps({"boxes": answers[call.prompt.split("scene ")[1][0]]}))

    endpoint.script = ground
    made = curator.run("pairs", *LICENSE, *NO_NETWORKS)
    assert {winner_and_loser(row)[0] for row in pairs_in(curator.root / made["path"])} == {"0"}
    reasons = " ".join(made["skipped"].values())
    assert all(words in reasons for words in ("does not find", "nearly the whole image", "could not say")), reasons
    (curator.root / "boxes.jsonl").write_text(
        json.dumps({"id": next(iter(made["skipped"])), "boxes": [0, 0, 900, 900]})
    )
    assert "boxes.jsonl:1: `boxes` must be like" in curator.error(*PAIRS)


def test_a_change_of_colour_must_keep_the_shading(project_of):
    def outputs(source, number):
        flat = source.copy()
        flat.paste((224, 32, 224), box_in(source))
        return {"shaded": tinted(source), "flat": flat}

    curator = project_of(3, outputs, "colour")
    assert [winner_and_loser(row) for row in pairs_in(curator.root / curator.run(*PAIRS)["path"])] == [
        ("shaded", "flat")
    ] * 3


@pytest.mark.xdist_group("torch")
def test_learned_metrics_run_when_their_weights_load_and_are_named_when_not(project_of, tmp_path, tiny_embedder):
    import torch
    import transformers
    from safetensors.torch import save_file
    from torchvision.models import vgg

    torch.manual_seed(0)
    (tmp_path / "vgg").mkdir()
    layers = vgg.make_layers(vgg.cfgs["D"])
    for layer in layers:
        if isinstance(layer, torch.nn.Conv2d):
            torch.nn.init.kaiming_normal_(layer.weight)
    save_file(
        {f"features.{name}": value for name, value in layers.state_dict().items()}, tmp_path / "vgg/model.safetensors"
    )
    backbone = transformers.Dinov2Config(
        hidden_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        image_size=28,
        patch_size=14,
        out_indices=[1, 2],
        reshape_hidden_states=False,
    )
    config = transformers.DepthAnythingConfig(
        backbone_config=backbone,
        reassemble_hidden_size=16,
        reassemble_factors=[2, 1],
        neck_hidden_sizes=[8, 8],
        fusion_hidden_size=8,
        head_hidden_size=8,
    )
    transformers.DepthAnythingForDepthEstimation(config).save_pretrained(tmp_path / "depth")
    transformers.DPTImageProcessor(size={"height": 56, "width": 56}).save_pretrained(tmp_path / "depth")
    curator = project_of(
        1, lambda source, _: {"0": tinted(source), "3": damaged(tinted(source), "object", 3)}, "material"
    )
    options = "pairs", "--boxes", "boxes.jsonl", *LICENSE, "--dino", tiny_embedder, "--lpips", tmp_path / "vgg"
    made = curator.run(*options, "--depth", tmp_path / "depth")
    evidence = json.loads(pairs_in(curator.root / made["path"])[0]["evidence"])
    assert not made["unavailable"] and "depth SSIM inside" in evidence["winner"]
    assert all(evidence["winner"][name] < evidence["loser"][name] for name in ("LPIPS outside", "patch EMD outside"))
    without = curator.run(*options, "--depth", tmp_path / "vgg")
    assert list(without["unavailable"]) == ["depth"] and set(made["metrics"]) - set(without["metrics"]) == {
        "depth SSIM inside"
    }
    assert "DINO similarity inside" in curator.run(*options, "--edit", "size")["metrics"]


def test_global_edits_are_model_labelled_when_both_orders_agree(tmp_path, tiny_embedder, endpoint):
    # The images are small, since every output is searched for faces.
    release = make_release(tmp_path / "bench", tiny_embedder, endpoint, collect={"max_side": 160})
    consumer = Consumer(tmp_path / "consumer", release, endpoint)
    for quality in (10, 30, 50, 70, 90):
        consumer.add(str(quality), quality)
    consumer.add("lazy", 0, [])
    for row in consumer.rows:
        source_of(row).save(consumer.outputs / "lazy" / f"{row['id']}.png")
    biased = consumer.rows[0]["instruction"]
    endpoint.script = lambda call: (
        None if "result A" not in call.prompt else answering(call, "A") if biased in call.prompt else fair_judge(call)
    )
    made = consumer.run("pairs", consumer.release, "--judge-url", endpoint.url, *LICENSE)
    rows = pairs_in(consumer.root / made["path"])
    assert made["path"] == "pairs/v1.0.0" and list(Counter(row["sample"] for row in rows).values()) == [6] * 5
    assert all(int(winner) > int(loser) for winner, loser in map(winner_and_loser, rows))
    assert "**model-labelled**, by stand-in" in (consumer.root / made["path"] / "README.md").read_text()


@pytest.mark.real
def test_an_altered_or_vanished_face_loses_and_a_new_face_is_held_back(tmp_path, tiny_embedder, endpoint, shared):
    donors = sorted((shared / "corpus/donors").glob("*.png"))

    def more(edited, box):
        gone, crowd = edited.copy(), damaged(edited, "noise", 3)
        gone.paste(edited.filter(ImageFilter.GaussianBlur(60)).crop((64, 16, 320, 272)), (64, 16))
        crowd.paste(Image.open(donors[5]).resize((130, 130)), (250, 316))
        return {"gone": gone, "crowd": crowd}

    curator = face_release(tmp_path / "bench", tiny_embedder, endpoint, donors[:1], more)
    made = curator.run("pairs", "--brief", *LICENSE, *NO_NETWORKS)
    rows = {winner_and_loser(row): json.loads(row["evidence"]) for row in pairs_in(curator.root / made["path"])}
    assert rows["0", "gone"]["loser"] == "the face has vanished" and rows["0", "3"]["edited_parts"] == ["body"]
    assert all(winner < loser for winner, loser in rows) and not any("crowd" in pair for pair in rows)
    assert list(made["left_out"]) == ["held back: it shows a face that its sources do not have"]


@pytest.mark.real
def test_the_detector_finds_the_region_and_dino_measures_around_it(tmp_path, tiny_embedder, endpoint):
    image = str(files("skimage") / "data/coffee.png")
    rows = [
        {"task": "recolour", "image": image, "instruction": f"Make the {thing} blue."}
        for thing in ("mug", "saucer under the cup")
    ]
    curator, release = imported_release(
        tmp_path / "bench", tiny_embedder, endpoint, rows, task(protocol="pairwise", edit="colour")
    )
    for row in rows_of(release):
        for model, strength in (("clean", 0), ("noisy", 3)):
            (curator.root / "outputs" / model).mkdir(parents=True, exist_ok=True)
            edited = source_of(row)
            edited.paste(Image.merge("RGB", edited.split()[::-1]).crop((200, 150, 400, 290)), (200, 150))
            damaged(edited, "noise", strength).save(curator.root / "outputs" / model / f"{row['id']}.png")
    made = curator.run("pairs", "--brief", *LICENSE, "--lpips", "none")
    (row,) = pairs_in(curator.root / made["path"])
    evidence = json.loads(row["evidence"])
    assert winner_and_loser(row) == ("clean", "noisy") and evidence["boxes"][0] == pytest.approx(
        [0.26, 0.03, 0.7, 0.77], abs=0.08
    )
    assert evidence["winner"]["patch EMD outside"] < evidence["loser"]["patch EMD outside"]
    assert list(made["skipped"].values()) == ["the instruction edits nothing that the detector knows"]


@pytest.mark.parametrize("model", ["gemini-2.5-flash", "qwen2.5-vl-7b"])
def test_a_judge_is_asked_for_boxes_in_its_own_convention(project_of, endpoint, model):
    curator = project_of(1, edit="add")

    def ground(call):
        if "boxes" not in call.prompt:
            return None
        if "[ymin, xmin, ymax, xmax]" in call.prompt:
            return says(json.dumps([{"box_2d": [200, 300, 800, 700]}]))
        width, height = call.images[-1].size
        assert f"{width} pixels wide and {height} high" in call.prompt
        return says(json.dumps([{"bbox_2d": [0.3 * width, 0.2 * height, 0.7 * width, 0.8 * height]}]))

    endpoint.script = ground
    made = curator.run("pairs", "--judge-url", endpoint.url, "--judge-model", model, *LICENSE, *NO_NETWORKS)
    evidence = json.loads(pairs_in(curator.root / made["path"])[0]["evidence"])
    assert evidence["boxes"][0] == pytest.approx([0.28, 0.18, 0.72, 0.82], abs=0.005)


def test_consent_to_a_benchmark_is_not_taken_for_consent_to_training(curator):
    curator.set(sources=[{"path": "photos", "license": "CC0-1.0", "people": "consented", "evidence": "Forms 1 to 6"}])
    curator.draft()
    release = curator.release("--preview")
    with curator.open(write=True) as project:
        benchmark = Release(release)
        case, *_ = benchmark.plan(
            Pictures(project, benchmark.judging.images), [row["id"] for row in rows_of(release)]
        ).cases
    pair = Pair(case, Item("d1", "overall", "Which?"), ("a", "b"), ("one", "other"), "A", "people")
    kept, left_out, _ = through_gates([pair], face_check=None)
    assert not kept and "consented to a benchmark" in next(iter(left_out))
