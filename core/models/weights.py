"""A vision-language model's weights in this process, as the embedded model and the trainer use them."""

import json
from collections import OrderedDict
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

from ..errors import EditwrightError, first_line
from ..progress import notice
from .hub import PinnedModel, quiet_libraries
from .setup import ModelSetup

TRAINING_RECORD = "training.json"
_ADAPTER = "adapter_config.json"
_KEPT_FEATURES = 4096  # images, at about 0.2 MB each
NEEDS_EXTRA = "Install the `train` extra: run `pip install '.[train]'` in Editwright's folder."


def base_of(pinned: PinnedModel) -> str | None:
    """The model that a LoRA adapter's folder was tuned from. None for a whole model."""
    if not (pinned.local and (pinned.local / _ADAPTER).is_file()):
        return None
    try:
        config = json.loads((pinned.local / _ADAPTER).read_bytes())
        return "@".join(filter(None, (config["base_model_name_or_path"], config.get("revision"))))
    except (ValueError, KeyError, TypeError) as error:
        raise EditwrightError(f"{pinned.local / _ADAPTER} is damaged. Restore it from a good copy.") from error


def trained_on(model: str) -> set[str]:
    """The source images from which `train-judge` made this model, if it did."""
    try:
        return set(json.loads(Path(model, TRAINING_RECORD).read_bytes())["sources"])
    except (OSError, ValueError, KeyError, TypeError):
        return set()


class LocalVlm:
    """A transformers vision-language model and its processor, loaded on the GPU if there is one."""

    def __init__(self, setup: ModelSetup, pinned: PinnedModel) -> None:
        self._assets = setup.workspace.assets
        self._max_side = setup.settings.max_side
        self._features: OrderedDict[str, Any] = OrderedDict()
        folder = pinned.folder()
        notice(f"Loading {pinned.name}")
        quiet_libraries()
        import torch
        import transformers

        transformers.utils.logging.disable_progress_bar()
        gpu = torch.cuda.is_available()
        dtype = torch.bfloat16 if gpu and torch.cuda.is_bf16_supported() else torch.float32
        try:
            self.processor: Any = transformers.AutoProcessor.from_pretrained(folder)
            model: Any = transformers.AutoModelForImageTextToText.from_pretrained(folder, dtype=dtype)
        except (ValueError, OSError) as error:
            raise EditwrightError(
                f'"{pinned.name}" does not load as a vision-language model '
                f"({first_line(error)}). Correct `model` {setup.purpose.where}."
            ) from error
        self.model = model.to("cuda" if gpu else "cpu").eval()
        # These encode each image by itself, so one that is shown again costs nothing.
        self.encodes_apart: bool = model.config.model_type in ("idefics3", "smolvlm")

    def add_adapter(self, adapter: PinnedModel) -> None:
        try:
            from peft import PeftModel
        except ImportError as error:
            raise EditwrightError(f"{adapter.name} is a LoRA adapter, which needs peft. {NEEDS_EXTRA}") from error
        try:
            tuned: Any = PeftModel.from_pretrained(self.model, adapter.folder())
        except (ValueError, OSError, RuntimeError) as error:
            raise EditwrightError(
                f"The adapter {adapter.name} does not load ({first_line(error)}). Restore it from a good copy."
            ) from error
        # In 16 bits, merging would round most of a small update away.
        self.model = (tuned.merge_and_unload() if self.model.dtype.itemsize == 4 else tuned.get_base_model()).eval()

    def inputs(self, images: Sequence[str], turns: Sequence[str]) -> Any:
        """The model's tensors for a conversation, up to where it answers."""
        content = []
        for number in range(1, len(images) + 1):
            if len(images) > 1:
                content.append({"type": "text", "text": f"Image {number}:"})
            content.append({"type": "image"})
        messages = []
        for role, text in zip(cycle(("user", "assistant")), turns):
            # Words such as <image> in a user's text would otherwise be read as the model's own tokens.
            content.append({"type": "text", "text": text.replace("<", "< ")})
            messages.append({"role": role, "content": content})
            content = []  # Only the first turn has the images.
        # Only honoured per call; splitting costs up to 17 times as much.
        options = {"do_image_splitting": False} if self.encodes_apart else {}
        return self.processor(
            text=self.processor.apply_chat_template(messages, add_generation_prompt=True),
            images=[self._assets.open(name, self._max_side) for name in images] or None,
            return_tensors="pt",
            **options,
        ).to(self.model.device)

    def answer_tokens(self, answer: str) -> list[int]:
        """What the model must write after `inputs` to give this answer and stop."""
        question = {"role": "user", "content": [{"type": "text", "text": "?"}]}
        reply = {"role": "assistant", "content": [{"type": "text", "text": answer}]}
        opening = self.processor.apply_chat_template([question], add_generation_prompt=True)
        whole = self.processor.apply_chat_template([question, reply])
        return self.processor.tokenizer.encode(whole.removeprefix(opening).rstrip("\n"), add_special_tokens=False)

    def embedded(self, images: Sequence[str], inputs: Any) -> Any:
        """The tokens' embeddings with the images' features in place. Only if `encodes_apart`."""
        import torch

        ids = inputs["input_ids"]
        features = []
        with torch.no_grad():
            for index, name in enumerate(images):
                if name not in self._features:
                    pixels = inputs["pixel_values"][:, index : index + 1]
                    mask = inputs["pixel_attention_mask"][:, index : index + 1]
                    self._features[name] = self.model.model.get_image_features(pixels, mask).pooler_output[0]
                self._features.move_to_end(name)
                features.append(self._features[name])
            while len(self._features) > _KEPT_FEATURES:
                self._features.popitem(last=False)
            embeds = self.model.get_input_embeddings()(ids)
            embeds[ids == self.model.config.image_token_id] = torch.cat(features).reshape(-1, embeds.shape[-1])
        return embeds
