"""A small VLM run in this process, for projects with no endpoint."""

import copy
import json
from collections import OrderedDict
from functools import cached_property
from typing import Any

from .hub import pin
from .messages import Request
from .setup import ModelSetup
from .weights import LocalVlm, base_of

_SHORT_TOKENS = 10
_LONG_TOKENS = 600
_KEPT_IMAGES = 32


class Embedded:
    """The back end that answers requests with a model loaded in this process."""

    concurrency = 1

    def __init__(self, setup: ModelSetup) -> None:
        self._setup = setup
        self._settings = setup.settings
        self._pinned = pin(setup.workspace, self._settings.model, setup.purpose)
        self.name = self._pinned.identity
        self._encoded: OrderedDict[tuple[str, ...], Any] = OrderedDict()

    def describe(self, request: Request) -> dict[str, Any]:
        return {
            "images": request.images,
            "max_side": self._settings.max_side,
            "turns": request.turns,
            "model": self.name,
            "max_tokens": self._limit(request),
        }

    def send(self, request: Request) -> str:
        import torch

        processor = self._loaded.processor
        model = self._loaded.model
        inputs = self._loaded.inputs(request.images, request.turns)
        limit = self._limit(request)
        prompt_length = inputs["input_ids"].shape[1]
        with torch.inference_mode():
            if self._loaded.encodes_apart and request.images:
                inputs = self._after_images(request.images, inputs)
            output = model.generate(
                **inputs,
                max_new_tokens=limit,
                do_sample=False,
                return_dict_in_generate=True,
                output_logits=True,
            )
        tokens = output.sequences[0, prompt_length:]
        choice = {
            "message": {"content": processor.tokenizer.decode(tokens, skip_special_tokens=True)},
            "finish_reason": "length" if len(tokens) >= limit else "stop",
            "p_yes": self._odds_of_yes(output.logits[0][0]),
        }
        return json.dumps({"model": self.name, "choices": [choice]})

    def _limit(self, request: Request) -> int:
        if request.short:
            return _SHORT_TOKENS
        return self._settings.max_tokens or _LONG_TOKENS

    @cached_property
    def _loaded(self) -> LocalVlm:
        base = base_of(self._pinned)
        if not base:
            return LocalVlm(self._setup, self._pinned)
        local = LocalVlm(self._setup, pin(self._setup.workspace, base, self._setup.purpose))
        local.add_adapter(self._pinned)
        return local

    def _after_images(self, images: tuple[str, ...], inputs: Any) -> dict[str, Any]:
        """Inputs that go on from the stored state after the images, which are most of a call's cost."""
        model = self._loaded.model
        ids = inputs["input_ids"]
        if images not in self._encoded:
            end = int((ids[0] == model.config.image_token_id).nonzero()[-1]) + 1
            embeds = self._loaded.embedded(images, inputs)[:, :end]
            self._encoded[images] = model(inputs_embeds=embeds, use_cache=True, logits_to_keep=1).cache
            if len(self._encoded) > _KEPT_IMAGES:
                self._encoded.popitem(last=False)
        self._encoded.move_to_end(images)
        state = copy.deepcopy(self._encoded[images])
        return {"input_ids": ids, "attention_mask": inputs["attention_mask"], "cache": state}

    def _odds_of_yes(self, logits: Any) -> float | None:
        """The probability of yes against no as the first word. None if the model would rather say neither."""
        tokenizer = self._loaded.processor.tokenizer
        shares = logits.softmax(-1)

        def share(word: str) -> float:
            spellings = (word, f" {word}", word.title(), f" {word.title()}")
            ids = {tokenizer.encode(spelling, add_special_tokens=False)[0] for spelling in spellings}
            return float(shares[sorted(ids)].sum())

        yes, no = share("yes"), share("no")
        return round(yes / (yes + no), 3) if yes + no > 0.5 else None
