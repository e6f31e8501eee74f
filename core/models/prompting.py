"""Prompts are templates beside the code that sends them. A file in a project's `prompts/` replaces one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import EditwrightError, suggest
from ..formats.files import read_text
from ..formats.hashing import digest_bytes

if TYPE_CHECKING:
    from jinja2 import Template

FOLDER = "prompts"
_STAGES = ("annotation", "core", "curation", "evaluation", "taxonomy", "training")
# Hashes of templates as they were once shipped. A project's copy of one is no edit, and so redrafts nothing.
_EARLIER_DEFAULTS = {
    "checklist": "d3d16d803a6bb5afbbb96ac730558044d6b53a216caf7fc461e13608f042fa57",
    "propose": "a38a4947c512db8f4d42bd051fe6c611c539bc0d4177245ba67a79acd52e22a2",
}


@cache
def built_in() -> dict[str, Path]:
    """Every prompt that Editwright ships, by name."""
    package = Path(__file__).parents[2]
    return {path.stem: path for stage in _STAGES for path in sorted((package / stage).rglob(f"{FOLDER}/*.txt"))}


@cache
def first_edition() -> dict[str, str]:
    """The judge's prompts as they were first shipped, of those that have been reworded since. They never change."""
    paths = (Path(__file__).parents[2] / "evaluation").rglob("first_prompts/*.txt")
    return {path.stem: path.read_text(encoding="utf-8") for path in sorted(paths)}


@dataclass(frozen=True)
class Prompts:
    """The prompts in force: the built-in ones, except those that a project replaces."""

    own: Mapping[str, str]  # in place of the built-in ones

    @classmethod
    def of(cls, root: Path) -> "Prompts":
        own = {path.stem: read_text(path) for path in sorted((root / FOLDER).glob("[!.]*.txt"))}
        for name in own.keys() - built_in().keys():
            fix = suggest(name, built_in()) or " `editwright prompts` lists the names."
            raise EditwrightError(f"{FOLDER}/{name}.txt is not one of Editwright's prompts.{fix}")
        return cls(own)

    def continuing(self, frozen: Iterable[Mapping[str, str]]) -> "Prompts":
        """With the built-in prompts of the edition that a release froze, so that its stored replies still serve."""
        first = first_edition()
        is_first = any(first.get(name) == text for prompts in frozen for name, text in prompts.items())
        return Prompts({**first, **self.own}) if is_first else self

    def text(self, name: str) -> str:
        return self.own[name] if name in self.own else _default(name)

    def changed(self, *names: str) -> dict[str, str]:
        """Those of these prompts that the project has edited, for the recipe of whatever they lead to."""
        return {name: self.own[name] for name in names if not _is_default(name, self.text(name))}

    def render(self, name: str, /, **values: object) -> str:
        import jinja2

        try:
            return _compiled(self.text(name)).render(**values).strip()
        except jinja2.TemplateError as error:
            line = f":{error.lineno}" if isinstance(error, jinja2.TemplateSyntaxError) else ""
            raise EditwrightError(
                f"{FOLDER}/{name}.txt{line}: {error.message}. "
                f"It is a Jinja template, which can use: {', '.join(values) or 'nothing'}."
            ) from error


def _is_default(name: str, text: str) -> bool:
    return text == _default(name) or digest_bytes(text.encode()) == _EARLIER_DEFAULTS.get(name)


@cache
def _default(name: str) -> str:
    return built_in()[name].read_text(encoding="utf-8")


@cache
def _compiled(text: str) -> "Template":
    from jinja2 import StrictUndefined, sandbox

    environment = sandbox.SandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    return environment.from_string(text)
