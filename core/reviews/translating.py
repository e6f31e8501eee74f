"""What reviewers read, in their language. The code writes English, and `translations/` has a file for each other one.

Finished sentences are looked up, so a reason that was stored in English is translated too.
"""

import re
from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).with_name("translations")
_PLACE = re.compile(r"\{(\w+)\}")
_LONGEST = 1000  # characters. A longer text is somebody's own, and slow to match.


def translated(language: str, text: str) -> str:
    """One of our sentences in `language`. Any other text stays as it is."""
    if language == "en" or len(text) > _LONGEST:
        return text
    if text in _catalogue(language):
        return _catalogue(language)[text]
    for pattern, translation in _patterns(language):
        match = pattern.fullmatch(text)
        if match:
            return translation.format_map(
                {name: translated(language, part) for name, part in match.groupdict().items()}
            )
    return text


def in_english(verdict: str) -> str:
    """Undo `translated` for a verdict in any language, since a sheet may be older than the setting."""
    if verdict.isascii():
        return verdict
    for file in sorted(_FOLDER.glob("*.yaml")):
        for english, translation in _catalogue(file.stem).items():
            match = _pattern(translation.replace(" ", "")).fullmatch("".join(verdict[:_LONGEST].split()))
            if match:
                return english.format_map(match.groupdict())
    return verdict


@cache
def _catalogue(language: str) -> dict[str, str]:
    import yaml

    return yaml.safe_load((_FOLDER / f"{language}.yaml").read_text(encoding="utf-8"))


@cache
def _patterns(language: str) -> list[tuple[re.Pattern[str], str]]:
    """The sentences that have a `{place}`, in the file's order."""
    return [(_pattern(english), other) for english, other in _catalogue(language).items() if _PLACE.search(english)]


@cache
def _pattern(sentence: str) -> re.Pattern[str]:
    parts = _PLACE.split(sentence)
    return re.compile(
        "".join(f"(?P<{part}>.+?)" if index % 2 else re.escape(part) for index, part in enumerate(parts)), re.DOTALL
    )
