import json
import shutil

import pytest

from support.damage import damage_release, damaged, tinted
from support.endpoint import fails
from support.photos import photo
from support.scoring import answering, edited, fair_judge, quality_of

SMALLEST_VLM = "HuggingFaceTB/SmolVLM-256M-Instruct"


def paired(tmp_path, tiny_embedder, endpoint, photos):
    for number in range(photos):
        photo(number).save(tmp_path / f"{number}.png")

    def outputs(source, _):
        return {"clean": tinted(source), "noisy": damaged(tinted(source), "noise", 3)}

    curator = damage_release(tmp_path / "bench", tiny_embedder, endpoint, sorted(tmp_path.glob("*.png")), outputs)
    options = "--outputs-license", "CC0-1.0", "--lpips", "none", "--dino", "none", "--test-share", 0.34
    curator.run("pairs", "--boxes", "boxes.jsonl", *options)
    return curator


@pytest.fixture(scope="module")
def tiny_vlm(tmp_path_factory):
    """SmolVLM's architecture and tokenizer, with a few random layers."""
    import torch
    import transformers

    folder, config = tmp_path_factory.mktemp("tiny-vlm"), transformers.AutoConfig.from_pretrained(SMALLEST_VLM)
    small = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    config.vision_config.update(small)
    config.text_config.update(small | {"num_key_value_heads": 1, "head_dim": 16})
    torch.manual_seed(0)
    transformers.AutoModelForImageTextToText.from_config(config, dtype=torch.float32).save_pretrained(folder)
    transformers.AutoProcessor.from_pretrained(SMALLEST_VLM, do_image_splitting=False).save_pretrained(folder)
    return folder


@pytest.mark.real
def test_a_few_real_steps_lower_held_out_loss_and_the_adapter_judges(tmp_path, tiny_embedder, endpoint):
    curator = paired(tmp_path, tiny_embedder, endpoint, 3)
    record = curator.run("train-judge", "--base", SMALLEST_VLM, "--steps", 3, "--batch", 2, "--learning-rate", 1e-4)
    assert record["after"]["loss"] < record["before"]["loss"] and record["recipe"]["rank"] == 64
    from safetensors import safe_open

    with safe_open(curator.root / "judge/adapter_model.safetensors", "pt") as weights:
        assert all("text_model" in name and "lora" in name for name in weights.keys())  # noqa: SIM118
    options = "--protocol", "pairwise", "--dimension", "visual consistency", "--budget", 2
    summary = curator.run("evaluate", "--judge-model", "judge", *options)
    assert summary["conditions"]["judges"][0]["name"].startswith("judge@") and summary["models"][0]["scored"] == 1
    assert summary["overrides"][-1].endswith("was trained on 2 of this release's images")


@pytest.mark.real
def test_a_stopped_run_goes_on_from_its_checkpoint_to_the_same_adapter(
    tmp_path, tiny_embedder, endpoint, tiny_vlm, monkeypatch
):
    from editwright.training.judge import tuning

    curator, calls, logits = paired(tmp_path, tiny_embedder, endpoint, 6), [], tuning._logits
    command = "train-judge", "--base", tiny_vlm, "--steps", 5, "--batch", 2, "--save-every", 2, "--learning-rate", 0.01
    whole = curator.run(*command, "--out", "whole")

    def fail_in_step_4(local, model, *more):
        if model.training and len(calls.append(1) or calls) == 7:
            raise OSError(28, "No space left on device")
        return logits(local, model, *more)

    monkeypatch.setattr(tuning, "_logits", fail_in_step_4)
    curator.error(*command)
    shutil.copytree(
        curator.root / "judge/work/checkpoints/checkpoint-2",
        cut := curator.root / "judge/work/checkpoints/checkpoint-4",
    )
    (cut / ".whole").unlink()
    assert "other data or settings" in curator.error(*command, "--rank", 8)
    resumed = curator.run(*command)
    assert (resumed["resumed_at"], resumed["steps"]) == (2, 5)
    assert resumed["after"]["loss"] == pytest.approx(whole["after"]["loss"], abs=1e-5) != whole["before"]["loss"]
    assert not curator.run(*command)["trained"]
    names = [
        judge["name"].partition("@")[0] for judge in curator.run("score-judge", "--judge-model", "judge")["judges"]
    ]
    assert names == [tiny_vlm.name, "judge"]


@pytest.mark.real
def test_trl_trains_on_a_preference_set_as_it_is(tmp_path, tiny_embedder, endpoint, tiny_vlm):
    import datasets
    import trl

    curator = paired(tmp_path, tiny_embedder, endpoint, 3)
    pairs = datasets.load_dataset(str(curator.root / "pairs/v1.0.0-preview"), split="train", cache_dir=str(tmp_path))
    options = trl.DPOConfig(
        str(tmp_path / "dpo"), max_steps=1, max_length=None, use_cpu=True, bf16=False, report_to="none"
    )
    result = trl.DPOTrainer(str(tiny_vlm), args=options, train_dataset=pairs).train()
    assert result.training_loss == pytest.approx(0.693, abs=0.01)  # ln 2, as the model equals its reference


def test_a_judge_is_scored_by_task_on_any_table_of_pairs(consumer, endpoint):
    rows = []
    for number, (task, first, second, winner) in enumerate(
        [
            ("add", 90, 10, "a"),
            ("add", 10, 90, "B"),
            ("add", 90, 10, "tie"),
            ("fix", 90, 10, "b"),
            ("fix", 50, 10, "a"),
            ("fix", 30, 10, "a"),
        ]
    ):
        names = {key: f"{key}{number}.png" for key in ("source", "a", "b")}
        for name, image in zip(
            names.values(), (photo(number), edited(photo(number), first), edited(photo(number), second)), strict=True
        ):
            image.save(consumer.root / name)
        rows.append(json.dumps({"task": task, "instruction": "Edit.", "winner": winner, **names}))
    (consumer.root / "labels.jsonl").write_text("\n".join(rows))

    def judge(call):
        shown = {*map(quality_of, call.images)}
        return fails(400) if 30 in shown else answering(call, "A") if 50 in shown else fair_judge(call)

    endpoint.script = judge
    (found,) = consumer.run("score-judge", "labels.jsonl", "--judge-url", endpoint.url, "--judge-model", "m")["judges"]
    figures = {task: (own["accuracy"], own["pairs"], own["unscored"]) for task, own in found["tasks"].items()}
    assert figures == {"add": (1, 2, 0), "fix": (0.25, 2, 1), "all": (0.625, 4, 1)}
    assert "holds other files" in consumer.error("train-judge", "labels.jsonl", "--out", ".")
