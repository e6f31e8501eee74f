"""From a curator's words to short concrete phrases, by way of the kinds of picture in `presets/kinds.yaml`."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

_ANYTHING = ("image", "picture", "anything")
# Nouns that say too little for an embedder, and the kind that a phrase with one of them asks for.
_VAGUE = {
    "subject": "a subject",
    "object": "an object",
    "thing": "an object",
    "scene": "a scene",
    "text": "a picture with text",
}
_WITH = re.compile(
    r"^(?:(?:an?|the|any) )?(?:colour )?(?:photo|photograph|picture|image)s? (?:with|in which|containing) "
)
_FRAME = re.compile(r"^(?:(?:an?|the) )?(?:photo|photograph|picture|image)s? (?:of|that shows|showing) ")
_ARTICLE = re.compile(r"^(?:an?|the|one|any|some) ")
_ALTERNATIVES = re.compile(r",? or |, ")
_CLAUSE = re.compile(r",? (?:with|without|that|whose|which|in which|where|seen|about to|in it|in them|in front of)\b")


@cache
def headings() -> dict[str, list[str]]:
    """What is listed directly under each heading."""
    import yaml

    return yaml.safe_load((Path(__file__).with_name("presets") / "kinds.yaml").read_text(encoding="utf-8"))


@cache
def common_phrases() -> tuple[str, ...]:
    """Every phrase under a heading. Together they say what pictures usually show."""
    return _under(headings())


def phrases_of(prompts: Iterable[str]) -> tuple[str, ...]:
    """A prompt that names known kinds, as "a photo of a room or a street" does, gives theirs. Any other stays whole."""
    phrases: list[str] = []
    for prompt in prompts:
        known = [_known(part) for part in _alternatives(prompt)]
        phrases += _under(filter(None, known)) if all(known) else [prompt]
    return tuple(dict.fromkeys(phrases))


def prompts_in(sentence: str) -> tuple[str, ...]:
    """The things that a sentence is about: "a chart" for "A chart with readable values". None if any image will do.

    An embedder takes a whole sentence such as "a scene with room for one more thing" at its word, and finds noise.
    """
    things = _alternatives(_CLAUSE.split(_WITH.sub("", _FRAME.sub("", _plain(sentence))))[0])
    if any(_stem(thing) in _ANYTHING for thing in things):
        return ()
    return tuple(dict.fromkeys(map(_concrete, things)))


def _concrete(thing: str) -> str:
    vague = [_VAGUE[noun] for noun in map(_stem, thing.split()) if noun in _VAGUE]
    return vague[0] if vague and not _known(thing) else thing


def _under(names: Iterable[str]) -> tuple[str, ...]:
    phrases: list[str] = []
    for name in names:
        phrases += _under(headings()[name]) if name in headings() else [name]
    return tuple(dict.fromkeys(phrases))


def _alternatives(text: str) -> list[str]:
    return [part for part in _ALTERNATIVES.split(_FRAME.sub("", _plain(text))) if part] or [text]


def _known(words: str) -> str | None:
    return _names_by_stem().get(_stem(words))


@cache
def _names_by_stem() -> dict[str, str]:
    return {_stem(name): name for name in (*common_phrases(), *headings())}


def _plain(text: str) -> str:
    return " ".join(text.lower().split()).strip(" .。")


def _stem(words: str) -> str:
    """The same for "a dog", "one dog" and "dogs"."""
    return _ARTICLE.sub("", words).removesuffix("s")
