"""Jinja templates kept beside the code that uses them."""

import json
import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from markupsafe import Markup

if TYPE_CHECKING:
    import jinja2

_MARKDOWN = re.compile(r"([\\`*_\[\]<>|#$~&!])")
_CODE = re.compile(r"`([^`\n]+)`")


def render(template: Path, **values: object) -> str:
    """Fill in a template. HTML and XML ones escape their values, and can extend `core/formats/pages/page.html`."""
    return _environment(template.parent).get_template(template.name).render(**values)


def for_script(data: object) -> str:
    """JSON with no "<" left, so that no text can end its script element."""
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def as_markdown_text(words: str) -> str:
    """Users' words on one line, with nothing that Markdown would act on."""
    return _MARKDOWN.sub(r"\\\1", " ".join(words.split()))


def message_as_html(message: str) -> Markup:
    """One of our messages, with what it puts in `backticks` as code. Templates have it as the filter `message`."""
    parts = _CODE.split(message)
    return Markup().join(Markup("<code>%s</code>") % part if index % 2 else part for index, part in enumerate(parts))


def message_as_markdown(message: str) -> str:
    """Like `as_markdown_text`, but what one of our messages puts in `backticks` stays code."""
    parts = _CODE.split(" ".join(message.split()))
    return "".join(f"`{part}`" if index % 2 else _MARKDOWN.sub(r"\\\1", part) for index, part in enumerate(parts))


@cache
def _environment(folder: Path) -> "jinja2.Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([folder, Path(__file__).with_name("pages")]),
        autoescape=jinja2.select_autoescape(),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(message=message_as_html, markdown_message=message_as_markdown)
    return environment
