"""Jinja templates kept beside the code that uses them."""

import json
import re
from functools import cache
from pathlib import Path

import jinja2


def render(template: Path, **values: object) -> str:
    """Fill in a template. HTML and XML ones escape their values, and can extend `core/formats/pages/page.html`."""
    return _environment(template.parent).get_template(template.name).render(**values)


def for_script(data: object) -> str:
    """JSON with no "<" left, so that no text can end its script element."""
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def as_markdown_text(words: str) -> str:
    """Users' words on one line, with nothing that Markdown would act on."""
    return re.sub(r"([\\`*_\[\]<>|#$~&!])", r"\\\1", " ".join(words.split()))


@cache
def _environment(folder: Path) -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader([folder, Path(__file__).with_name("pages")]),
        autoescape=jinja2.select_autoescape(),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
