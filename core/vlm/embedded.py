"""A small VLM run in this process, for projects with no endpoint."""

import copy
import json
from collections import OrderedDict
from functools import cached_property
from typing import Any

from ..errors import EditwrightError, first_line
from ..hub import pin, quiet_libraries
from ..progress import notice
from ..project import Project
from .messages import Request

_SHORT_TOKENS = 10
_LONG_TOKENS = 600
_KEPT_IMAGES = 32


class Embedded:
    concurrency = 1

    def __init__(self, project: Project) -> None:
        self._pinned = pin(project, project.settings.vlm.model)
        self.name = self._pinned.identity
        self._assets, self._settings = project.assets, project.settings.vlm
        self._encoded: OrderedDict[tuple[str, ...], Any] = OrderedDict()

    def describe(self, request: Request) -> dict[str, Any]:
        shown = {"images": request.images, "max_side": self._settings.max_side, "turns": request.turns}
        return shown | {"model": self.name, "max_tokens": self._limit(request)}

    def send(self, request: Request) -> str:
        import torch

        processor, model = self._loaded
        inputs = self._inputs(request).to(model.device)
        limit, length = self._limit(request), inputs["input_ids"].shape[1]
        with torch.inference_mode():
            if model.config.model_type in ("idefics3", "smolvlm"):
                inputs = self._after_images(request.images, inputs)
            output = model.generate(
                **inputs,
                max_new_tokens=limit,
                do_sample=False,
                return_dict_in_generate=True,
                output_logits=True,
            )
        tokens = output.sequences[0, length:]
        choice = {
            "message": {"content": processor.tokenizer.decode(tokens, skip_special_tokens=True)},
            "finish_reason": "length" if len(tokens) >= limit else "stop",
            "p_yes": self._odds_of_yes(output.logits[0][0]),
        }
        return json.dumps({"model": self.name, "choices": [choice]})

    def _limit(self, request: Request) -> int:
        return _SHORT_TOKENS if request.short else self._settings.max_tokens or _LONG_TOKENS

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        folder = self._pinned.folder()
        notice(f"Loading {self._pinned.name}")
        quiet_libraries()
        import torch
        import transformers

        transformers.utils.logging.disable_progress_bar()
        try:
            processor = transformers.AutoProcessor.from_pretrained(folder)
            model: Any = transformers.AutoModelForImageTextToText.from_pretrained(folder, dtype=torch.float32)
        except (ValueError, OSError) as error:
            raise EditwrightError(
                f'"{self._pinned.name}" does not load as a vision-language model '
                f"({first_line(error)}). Correct `model` under [vlm]."
            ) from error
        return processor, model.to("cuda" if torch.cuda.is_available() else "cpu").eval()

    def _inputs(self, request: Request) -> Any:
        processor, _ = self._loaded
        messages = [
            # Words such as <image> in a user's text would otherwise be read as the model's own tokens.
            {
                "role": ("user", "assistant")[i % 2],
                "content": [{"type": "text", "text": t.replace("<", "< ")}],
            }
            for i, t in enumerate(request.turns)
        ]
        messages[0]["content"][:0] = [{"type": "image"} for _ in request.images]
        return processor(
            text=processor.apply_chat_template(messages, add_generation_prompt=True),
            images=[self._assets.open(name, self._settings.max_side) for name in request.images],
            return_tensors="pt",
            do_image_splitting=False,  # Only honoured per call; splitting costs up to 17 times as much.
        )

    def _after_images(self, images: tuple[str, ...], inputs: Any) -> dict[str, Any]:
        """Inputs that go on from the stored state after the images, which are most of a call's cost."""
        _, model = self._loaded
        ids = inputs["input_ids"]
        if images not in self._encoded:
            end = int((ids[0] == model.config.image_token_id).nonzero()[-1]) + 1
            self._encoded[images] = model(
                input_ids=ids[:, :end],
                pixel_values=inputs["pixel_values"],
                pixel_attention_mask=inputs["pixel_attention_mask"],
                use_cache=True,
                logits_to_keep=1,
            ).cache
            if len(self._encoded) > _KEPT_IMAGES:
                self._encoded.popitem(last=False)
        self._encoded.move_to_end(images)
        state = copy.deepcopy(self._encoded[images])
        return {"input_ids": ids, "attention_mask": inputs["attention_mask"], "cache": state}

    def _odds_of_yes(self, logits: Any) -> float | None:
        tokenizer, shares = self._loaded[0].tokenizer, logits.softmax(-1)

        def share(word: str) -> float:
            spellings = (word, f" {word}", word.title(), f" {word.title()}")
            ids = {tokenizer.encode(spelling, add_special_tokens=False)[0] for spelling in spellings}
            return float(shares[sorted(ids)].sum())

        yes, no = share("yes"), share("no")
        return round(yes / (yes + no), 3) if yes + no > 0.5 else None
