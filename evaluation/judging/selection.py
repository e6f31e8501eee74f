"""Which judges a run uses, and how that departs from what the release intends."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError

from ...core.errors import EditwrightError, describe
from ...core.samples.records import Record
from ...core.settings import EMBEDDED_VLM, FILE_NAME, Judge, load_settings, load_toml


class _JudgesFile(Record):
    judges: tuple[Judge, ...] = Field(min_length=1)


def choose_judges(
    intended: Sequence[Mapping[str, Any]],
    urls: Sequence[str] = (),
    models: Sequence[str] = (),
    file: Path | None = None,
    *,
    brief: bool = False,
) -> list[Judge]:
    """From the options if there are any, else from the project in this folder, else from the manifest."""
    if file and (urls or models):
        raise EditwrightError("Name the judges either with --judges or with --judge-url and --judge-model.")
    own = load_settings(Path(FILE_NAME)).active_judges if Path(FILE_NAME).is_file() else ()
    if file:
        judges = load_toml(file, _JudgesFile).judges
    elif urls or models:
        judges = _from_options(intended, own, urls, models)
    elif own:
        judges = own
    elif hosted := [judge["model"] for judge in intended if judge["hosted"]]:
        raise EditwrightError(
            f"This release is meant to be judged by {hosted[0]}. Give its endpoint with --judge-url, or try things "
            f"out with the small embedded judge: --judge-model {EMBEDDED_VLM}."
        )
    else:
        judges = [Judge(**_settings_in(judge)) for judge in intended]
    return [judge.model_copy(update={"brief": True}) if brief else judge for judge in judges]


def departures(intended: Sequence[Mapping[str, Any]], judges: Sequence[Judge]) -> list[str]:
    wanted = {judge["model"]: judge for judge in intended}
    # Any revision of a model that the release names without one is that model.
    used = {bare if (bare := j.public_name.partition("@")[0]) in wanted else j.public_name: j for j in judges}
    if used.keys() != wanted.keys():
        return [f"judged by {' and '.join(used)}, not by {' and '.join(wanted)}"]
    return [
        f"{name} has `{key}` {_words(value)}, where the release has it {_words(wanted[name][key])}"
        for name, judge in used.items()
        for key, value in settings_that_count(judge).items()
        if value != wanted[name][key]
    ]


def settings_that_count(judge: Judge) -> dict[str, Any]:
    """Those that can change a score."""
    return {"brief": judge.is_brief, "temperature": judge.temperature, "max_tokens": judge.max_tokens}


def _words(value: object) -> str:
    return "unset" if value is None else "on" if value is True else "off" if value is False else f"at {value}"


def _settings_in(intended: Mapping[str, Any]) -> dict[str, Any]:
    return {key: intended[key] for key in ("model", "brief", "temperature", "max_tokens")}


def _from_options(
    intended: Sequence[Mapping[str, Any]], own: Sequence[Judge], urls: Sequence[str], models: Sequence[str]
) -> list[Judge]:
    models = models or [judge["model"] for judge in intended]
    if len(urls) not in (0, 1, len(models)):
        raise EditwrightError("Give one --judge-url for all judges, or one for each --judge-model.")
    judges = []
    for model, url in zip(models, list(urls or [""]) * len(models), strict=False):
        # A judge that the release or the project knows keeps its settings.
        values = next((_settings_in(j) for j in intended if (j["model"], j["hosted"]) == (model, bool(url))), {})
        values |= next((j.model_dump() for j in own if (j.model, j.url) == (model, url.rstrip("/"))), {})
        try:
            judges.append(Judge.model_validate(values | {"model": model, "url": url}))
        except ValidationError as error:
            raise EditwrightError(describe(error.errors()[0])) from error
    return judges
