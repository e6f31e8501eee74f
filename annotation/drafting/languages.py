"""Whether a text is in the language that it should be in."""

import threading
from collections.abc import Mapping
from functools import cache
from typing import Any

from ...core.samples.stated_values import QUOTED

_SURE = 0.9
_lock = threading.Lock()


def language_fault(texts: Mapping[str, str]) -> str | None:
    """Say which text is in another language than its code's, if any. Quoted text may be in any language.

    Models slip into the project's other languages, English or Chinese, so only those are told apart.
    """
    codes = {code: code.split("-")[0] for code in texts}
    with _lock:
        identifier, known = _identifier(frozenset({"en", "zh", *codes.values()}))
    for code, text in texts.items():
        language, probability = identifier.classify(QUOTED.sub(" ", text))
        if codes[code] in known and language != codes[code] and probability >= _SURE:
            return f"the instruction for {code} is written in {language}"
    return None


@cache
def _identifier(languages: frozenset[str]) -> tuple[Any, frozenset[str]]:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier: Any = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    known = languages & set(identifier.nb_classes)
    identifier.set_languages(sorted(known))
    return identifier, known
