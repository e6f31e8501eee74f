"""What one task in Label Studio holds: a board's form, with a word to whoever it goes back to."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...core.reviews.boards import Fields, Form
from ...core.reviews.translating import translated
from ...core.samples.records import Verdict
from .api import PREFILL
from .routing import Offer
from .tasks import Ticket, fields_of


@dataclass(frozen=True)
class TaskContent:
    """The values that a layout reads, and the texts with which its boxes start."""

    data: Mapping[str, Any]
    prefill: Fields

    def for_import(self, overlap: int) -> dict[str, Any]:
        result = [
            {"from_name": name, "to_name": "about", "type": "textarea", "value": {"text": list(texts)}}
            for name, texts in self.prefill.items()
            if texts
        ]
        return {
            "data": self.data,
            "meta": {"overlap": overlap},
            "predictions": [{"model_version": PREFILL, "result": result}] if result else [],
        }


def content_of(ticket: Ticket, offer: Offer, form: Form, addresses: Mapping[str, str], language: str) -> TaskContent:
    """`addresses` says where the server shows each asset."""
    notices = []
    if offer.returned:
        notices.append(
            translated(language, f"Your answer did not count: {offer.returned.reason}. Please answer again.")
        )
    if form.texts.get("notice"):
        notices.append(form.texts["notice"])
    images = {slot: addresses[asset] if asset else "" for slot, asset in form.images.items()}
    choices = [
        {"value": verdict, "html": translated(language, verdict), "hotkey": key}
        for verdict, key in form.choices.items()
    ]
    data = {"key": ticket.key, **form.texts, **images, "notice": " ".join(notices), "choices": choices}
    return TaskContent(data, _prefill(offer, form))


def _prefill(offer: Offer, form: Form) -> Fields:
    """Whoever sent a malformed answer gets back what they typed."""
    prefill = dict(form.prefill)
    if offer.returned and offer.returned.verdict == Verdict.RETURNED:
        typed = fields_of(json.loads(offer.returned.raw).get("result"))
        for name in form.prefill:
            texts = [text for text in map(str, typed.get(name, [])) if text]
            if texts:
                prefill[name] = texts
    return prefill
