"""Which judges a run uses, and how that departs from what the release intends."""

import json
from collections.abc import Sequence
from pathlib import Path

from pydantic import Field, JsonValue, ValidationError

from ...core.errors import EditwrightError, describe
from ...core.samples.records import Record
from ...core.settings import EMBEDDED_VLM, Judge, load_toml
from ...release.contents.manifest import IntendedJudge

_NO_JUDGE = (
    "This benchmark names no judge. Give one with --judge-url and --judge-model, or try things out with the small "
    f"embedded one: --judge-model {EMBEDDED_VLM}. If each sample has one right result as its `target`, "
    "--protocol exact needs no judge."
)


class _JudgesFile(Record):
    """A TOML file of [[judges]] blocks."""

    judges: tuple[Judge, ...] = Field(min_length=1)


def choose_judges(
    intended: Sequence[IntendedJudge],
    configured: Sequence[Judge],
    urls: Sequence[str] = (),
    models: Sequence[str] = (),
    file: Path | None = None,
    *,
    brief: bool = False,
) -> list[Judge]:
    """Take the judges from the options if there are any, else the project's `configured` ones, else the manifest's."""
    if file and (urls or models):
        raise EditwrightError("Name the judges either with --judges or with --judge-url and --judge-model.")
    if file:
        judges = load_toml(file, _JudgesFile).judges
    elif urls or models:
        judges = _from_options(intended, configured, urls, models)
    elif configured:
        judges = configured
    elif not intended:
        raise EditwrightError(_NO_JUDGE)
    elif hosted := [judge.model for judge in intended if judge.hosted]:
        raise EditwrightError(
            f"This benchmark is meant to be judged by {hosted[0]}. Give its endpoint with --judge-url, or try things "
            f"out with the small embedded judge: --judge-model {EMBEDDED_VLM}."
        )
    else:
        judges = [Judge(**judge.model_dump(exclude={"hosted"})) for judge in intended]
    return [judge.model_copy(update={"brief": True}) if brief else judge for judge in judges]


def departures(intended: Sequence[IntendedJudge], judges: Sequence[Judge]) -> list[str]:
    """Say how the judges of a run differ from those that the release names."""
    if not (intended and judges):
        return []
    wanted = {judge.model: judge for judge in intended}
    used = {}
    for judge in judges:
        # Any revision of a model that the release names without one is that model.
        without_revision = judge.public_name.partition("@")[0]
        used[without_revision if without_revision in wanted else judge.public_name] = judge
    if used.keys() != wanted.keys():
        roles = [_with_role(name, judge.dimensions) for name, judge in used.items()]
        if len(used) == 1 and any(judge.dimensions for judge in intended):
            roles = [f"{name} on every dimension" for name in used]
        intended_roles = [_with_role(name, judge.dimensions) for name, judge in wanted.items()]
        return [f"judged by {' and '.join(roles)}, not by {' and '.join(intended_roles)}"]
    differences = []
    for name, judge in used.items():
        ours = settings_that_count(judge) | {"dimensions": sorted(set(judge.dimensions)) or None}
        theirs = wanted[name].model_dump(exclude={"model", "hosted"})
        theirs["dimensions"] = sorted(wanted[name].dimensions) or None
        for key in ours | theirs:
            value = ours.get(key)
            released = theirs.get(key)
            if value != released:
                differences.append(f"{name} has `{key}` {_words(value)}, where the benchmark has it {_words(released)}")
    return differences


def settings_that_count(judge: Judge) -> dict[str, JsonValue]:
    """The settings of a judge that can change a score."""
    usual = {"brief": judge.is_brief, "temperature": judge.temperature, "max_tokens": judge.max_tokens}
    return usual | judge.request_options


def _with_role(name: str, dimensions: Sequence[str]) -> str:
    return f"{name} ({', '.join(dimensions)})" if dimensions else name


def _words(value: object) -> str:
    if value is None:
        return "unset"
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, dict | list):
        return f"at {json.dumps(value, ensure_ascii=False)}"
    return f"at {value}"


def _from_options(
    intended: Sequence[IntendedJudge], configured: Sequence[Judge], urls: Sequence[str], models: Sequence[str]
) -> list[Judge]:
    if not models and len(urls) == 1 and any(judge.dimensions for judge in intended):
        models = [intended[0].model]  # One endpoint seldom serves both a general judge and a specialist.
    models = models or [judge.model for judge in intended]
    if not models:
        raise EditwrightError(_NO_JUDGE)
    if len(urls) not in (0, 1, len(models)):
        raise EditwrightError("Give one --judge-url for all judges, or one for each --judge-model.")
    if len(urls) <= 1:
        urls = [urls[0] if urls else "" for _ in models]
    judges = [_judge_at(model, url, intended, configured) for model, url in zip(models, urls, strict=True)]
    # Dimensions are shared out among one panel. A judge that is taken from it, or joins it, judges all.
    roles = {(judge.model, judge.dimensions) for judge in judges}
    if any(roles == {(judge.model, judge.dimensions) for judge in panel} for panel in (configured, intended)):
        return judges
    return [judge.model_copy(update={"dimensions": ()}) for judge in judges]


def _judge_at(model: str, url: str, intended: Sequence[IntendedJudge], configured: Sequence[Judge]) -> Judge:
    """A judge that the project or the release knows keeps its settings."""
    in_project = [judge for judge in configured if (judge.model, judge.url) == (model, url.rstrip("/"))]
    in_release = [judge for judge in intended if (judge.model, judge.hosted) == (model, bool(url))]
    values = {}
    if in_project:
        values = in_project[0].model_dump()
    elif in_release:
        values = in_release[0].model_dump(exclude={"hosted"})
    try:
        return Judge.model_validate(values | {"model": model, "url": url})
    except ValidationError as error:
        raise EditwrightError(describe(error.errors()[0])) from error
