import json
from pathlib import Path

import pytest
from PIL import Image

from editwright import generate
from editwright.core.errors import EditwrightError
from editwright.evaluation.benchmarks.generation_log import read_log
from editwright.evaluation.editing.editors import editor_for


@pytest.fixture(scope="module")
def pipelines(tmp_path_factory):
    """Real pipelines with random weights: `edit` is InstructPix2Pix, and `draw` makes images from text."""
    import diffusers
    import torch
    import transformers

    root = tmp_path_factory.mktemp("pipelines")
    torch.manual_seed(0)
    letters = [letter + end for letter in "abcdefghijklmnopqrstuvwxyz0123456789." for end in ("", "</w>")]
    vocabulary = {token: number for number, token in enumerate(["<|startoftext|>", "<|endoftext|>", *letters])}
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1, "num_hidden_layers": 1}
    text = transformers.CLIPTextConfig(vocab_size=len(vocabulary), bos_token_id=0, eos_token_id=1, **sizes)
    kinds = {
        "edit": (diffusers.StableDiffusionInstructPix2PixPipeline, 8),
        "draw": (diffusers.StableDiffusionPipeline, 4),
    }
    for name, (kind, channels) in kinds.items():
        unet = diffusers.UNet2DConditionModel(
            in_channels=channels,
            block_out_channels=(8, 8),
            layers_per_block=1,
            norm_num_groups=2,
            cross_attention_dim=8,
            attention_head_dim=2,
            sample_size=8,
            down_block_types=("DownBlock2D", "DownBlock2D"),
            up_block_types=("UpBlock2D", "UpBlock2D"),
        )
        vae = diffusers.AutoencoderKL(
            block_out_channels=(8, 8),
            norm_num_groups=2,
            down_block_types=("DownEncoderBlock2D",) * 2,
            up_block_types=("UpDecoderBlock2D",) * 2,
        )
        kind(
            vae=vae,
            text_encoder=transformers.CLIPTextModel(text),
            tokenizer=transformers.CLIPTokenizer(vocab=vocabulary, merges=[], model_max_length=77),
            unet=unet,
            scheduler=diffusers.DDIMScheduler(steps_offset=1, clip_sample=False),
            safety_checker=None,
            feature_extractor=None,
            requires_safety_checker=False,
        ).save_pretrained(root / name)
    return root


@pytest.mark.real
@pytest.mark.parametrize("kind", ["edit", "draw"])
def test_a_pipeline_is_seeded_for_each_sample(table, pipelines, kind):
    def made(name, only, **options):
        editor = f"diffusers:{pipelines / kind}"
        folder = generate(table, editor=editor, name=name, only=only, options={"steps": 2, **options}).folder
        return {id: entry.sha256 for id, entry in read_log(folder).items()}

    together = made("together", ["s0", "s1"])
    assert together == made("first", "s0") | made("second", "s1")
    assert made("other", "s0", seed=1)["s0"] != together["s0"]
    assert Image.open("outputs/first/s0.png").size == (64, 48)
    assert read_log(Path("outputs/first"))["s0"].options == {"seed": 0, "steps": 2}


@pytest.mark.real
def test_what_a_pipeline_cannot_take_is_said(table, pipelines):
    editor = f"diffusers:{pipelines / 'edit'}"
    with pytest.raises(EditwrightError, match=r"no option `guidance_scal`.*guidance_scale"):
        generate(table, editor=editor, options={"guidance_scal": 2})
    Path("two.jsonl").write_text(json.dumps({"id": "a", "images": ["0.jpg", "1.jpg"], "instruction": "Join them."}))
    with pytest.raises(EditwrightError, match="not known to take several"):
        generate("two.jsonl", editor=editor)
    with pytest.raises(EditwrightError, match="does not load"):
        generate(table, editor=f"diffusers:{pipelines}")


@pytest.mark.real
@pytest.mark.parametrize("kind", ["QwenImageEditPlusPipeline", "Flux2Pipeline", "OmniGenPipeline"])
def test_pipelines_for_several_sources_get_them_all(table, kind):
    import diffusers

    editor = editor_for("diffusers:.")
    editor._pipeline = object.__new__(getattr(diffusers, kind))
    images = [Image.open("0.jpg"), Image.open("1.jpg")]
    assert list(editor._image_argument(images).values()) == [images]


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        ({"options": {"seed": "x"}}, "whole number"),
        ({"options": {"size": 5}}, "WIDTH"),
        ({"concurrency": 2}, "--shard"),
    ],
)
def test_wrong_settings_are_refused_before_anything_loads(table, wrong, words):
    with pytest.raises(EditwrightError, match=words):
        generate(table, editor="diffusers:.", **wrong)
