"""The settings in editwright.toml: a class for each of its tables, and errors that name the line."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path, PureWindowsPath
from typing import Annotated, Literal, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, ValidationError, model_validator

from .errors import EditwrightError, check_format, describe
from .formats.evidence import publishable
from .formats.files import read_text
from .formats.licenses import HOW_TO_NAME, spdx_id
from .formats.text import as_seen
from .formats.toml_text import line_of, parse_toml
from .known_keys import KnownKeys, Table
from .samples.records import Declaration, People, Record, Text
from .samples.tasks import Slug

FORMAT = 1
FILE_NAME = "editwright.toml"
DEFAULT_EMBEDDER = "google/siglip2-base-patch16-224"  # what new projects name in their settings
FALLBACK_EMBEDDER = "facebook/dinov2-small"
# What settings with no `embedder` mean. It was once the default, and a project never switches models silently.
_UNNAMED_EMBEDDER = "laion/CLIP-ViT-B-32-256x256-DataComp-s34B-b86K"
EMBEDDED_VLM = "HuggingFaceTB/SmolVLM-500M-Instruct"
VARIABLE = re.compile(r"\$\{(\w+)\}")  # in a header's value

_NOT_IN_EXTRA_BODY = ("model", "messages", "stream", "max_tokens", "temperature", "reasoning_effort")
_REPEATED_TABLES = ("sources", "judges", "review.rounds")


def _license(name: str) -> str:
    if name and not spdx_id(name):
        raise ValueError(f'"{name}" is not a licence that Editwright knows. {HOW_TO_NAME}')
    return spdx_id(name) or ""


def _url(url: str) -> str:
    if url and not re.match(r"https?://[^/\s]+", url):
        raise ValueError(f'"{url}" is not a web address. Start it with http:// or https://.')
    return url.rstrip("/").removesuffix("/chat/completions")


def _language(code: str) -> str:
    if not re.fullmatch(r"[a-z]{2,3}(-[A-Za-z0-9]{2,8})*", code):
        raise ValueError(f'"{code}" is not a language code. Write one such as "en", "zh" or "pt-BR".')
    return code


def _extra_body(fields: dict[str, JsonValue]) -> dict[str, JsonValue]:
    for name in _NOT_IN_EXTRA_BODY:
        if name in fields:
            fix = "Remove it" if name in ("messages", "stream") else "Give it as a setting of its own"
            raise ValueError(f"`extra_body` cannot hold `{name}`. {fix}.")
    try:
        json.dumps(fields, allow_nan=False)
    except ValueError:
        raise ValueError("`extra_body` holds nan or inf, which JSON lacks. Write a number.") from None
    return fields


def _headers(headers: object) -> object:
    """This goes before pydantic's own check, since no error may quote a value."""
    if not isinstance(headers, Mapping):
        raise ValueError('`headers` must be a table, such as { X-Team = "${TEAM}" }.')
    for name, value in headers.items():
        if not (isinstance(name, str) and re.fullmatch(r"[\w.-]+", name, re.ASCII)):
            raise ValueError("A header's name may have only letters, digits, dots, hyphens and underscores.")
        if not (isinstance(value, str) and value.isascii() and value.isprintable()):
            raise ValueError(f"The header {name} must be one line of ASCII text, in quotes.")
    return headers


def person(name: str) -> str:
    """One spelling for each reviewer, so that nobody counts twice."""
    return " ".join(name.split()).casefold()


class Reviewers:
    """The names under which people have reviewed, so that one typed in another Unicode form is no second person."""

    def __init__(self, known: Iterable[str]) -> None:
        self._exact = dict.fromkeys(known)
        self._by_look = {as_seen(name): name for name in self._exact}

    def name_of(self, typed: str) -> str:
        name = person(typed)
        if name in self._exact:
            return name
        return self._by_look.setdefault(as_seen(name), as_seen(name))


License = Annotated[str, AfterValidator(_license)]
Url = Annotated[str, AfterValidator(_url)]
ImageDetail = Literal["auto", "low", "high", "original"]


class Source(Record):
    """[[sources]]: a folder, archive, Hub dataset or list of URLs that holds images."""

    path: str = ""
    dataset: str = ""
    urls: str = ""
    include: tuple[Text, ...] = ()
    column: str = ""
    license: License = ""
    author: str = ""
    people: People | None = None
    evidence: Annotated[str, AfterValidator(publishable)] = ""

    @property
    def name(self) -> str:
        return self.path or self.urls or f"hf:{self.dataset}"

    @property
    def declaration(self) -> Declaration | None:
        return Declaration(people=self.people, evidence=self.evidence) if self.people else None

    @model_validator(mode="after")
    def _declares_with_evidence(self) -> Self:
        if self.people and not self.evidence:
            raise ValueError(
                f'`people = "{self.people}"` needs `evidence`: a web address or a reference that backs it, which '
                "releases publish. Add that, or remove `people`."
            )
        if self.evidence and not self.people:
            raise ValueError(
                '`evidence` needs `people = "synthetic"` or `people = "consented"`. Add one, or remove it.'
            )
        return self

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        given = [location for location in (self.path, self.dataset, self.urls) if location]
        if len(given) != 1:
            raise ValueError("A source needs just one of `path`, `dataset` and `urls`. Give each its own [[sources]].")
        return self


class Download(Record):
    """[download]: limits on fetching the images in a list of URLs."""

    concurrency: int = Field(default=16, ge=1, le=512)
    timeout: float = Field(default=20, gt=0)
    retries: int = Field(default=2, ge=0)
    max_megabytes: float = Field(default=50, gt=0)


class Collect(Record):
    """[collect]: how stage 2 screens, embeds and picks images."""

    embedder: Text = _UNNAMED_EMBEDDER
    min_side: int = Field(default=256, ge=1)
    max_aspect: float = Field(default=3, ge=1)
    min_contrast: float = Field(default=4, ge=0)
    min_sharpness: float = Field(default=8, ge=0)
    min_highlight: int = Field(default=32, ge=0, le=255)
    max_shadow: int = Field(default=200, ge=0, le=255)
    max_white: float = Field(default=0.9, ge=0, le=1)
    unsafe_model: str = ""
    unsafe_labels: tuple[Text, ...] = Field(default=("nsfw",), min_length=1)
    max_unsafe: float = Field(default=0.5, gt=0, le=1)
    near_duplicates: bool = True
    duplicate_cosine: float | None = Field(default=None, ge=0.5, le=1)
    exclude_like: tuple[Text, ...] = ()
    outliers: float = Field(default=0.03, ge=0, le=0.5)
    max_side: int = Field(default=2048, ge=64)
    pool_factor: int = Field(default=20, ge=1)
    max_uses: int = Field(default=2, ge=1)
    max_picks_factor: int = Field(default=8, ge=1)
    describe_factor: int = Field(default=4, ge=0)


class Client(Record):
    """A vision-language model, and how to reach it."""

    url: Url = ""
    model: Text = EMBEDDED_VLM
    api_key_env: Text = "OPENAI_API_KEY"
    concurrency: int = Field(default=8, ge=1, le=512)
    timeout: float = Field(default=120, gt=0)
    retries: int = Field(default=4, ge=0)
    input_price: float | None = Field(default=None, ge=0)
    output_price: float | None = Field(default=None, ge=0)
    image_tokens: int = Field(default=1000, ge=0)
    batch_megabytes: float = Field(default=180, gt=0)
    max_tokens: int | None = Field(default=None, ge=1)
    temperature: float | None = Field(default=None, ge=0)
    reasoning_effort: Text | None = None
    image_detail: ImageDetail | None = None
    extra_body: Annotated[dict[str, JsonValue], AfterValidator(_extra_body)] = Field(default_factory=dict)
    headers: Annotated[dict[str, str], BeforeValidator(_headers)] = Field(default_factory=dict, repr=False)

    @property
    def request_options(self) -> dict[str, JsonValue]:
        """Further settings that can change a reply. Unset ones are absent, so that hashes from before them hold."""
        return self.model_dump(include={"reasoning_effort", "image_detail", "extra_body"}, exclude_defaults=True)

    def without_secrets(self) -> Self:
        """A copy that may be stored: a header whose value is written out names a variable in its place."""
        headers = {}
        for name, value in self.headers.items():
            variable = "HEADER_" + re.sub(r"\W", "_", name).upper()
            names_one = re.fullmatch(rf"((Bearer|Basic) )?{VARIABLE.pattern}", value)
            headers[name] = value if names_one else f"${{{variable}}}"
        return self.model_copy(update={"headers": headers})

    @property
    def public_name(self) -> str:
        """Local servers name a model by its path, which must not reach a release."""
        is_path = re.match(r"[/~.\\]|[A-Za-z]:[/\\]", self.model)
        return PureWindowsPath(self.model).name if is_path else self.model


class VlmSettings(Client):
    """[vlm]: the model that drafts samples and looks for people."""

    max_side: int = Field(default=1024, ge=64)
    hide_faces: bool = False


class Judge(Client):
    """One [[judges]] block: a model that judges outputs."""

    brief: bool = False
    dimensions: tuple[Text, ...] = ()  # the only ones that it judges; with none, all

    def covers(self, dimension: str) -> bool:
        return not self.dimensions or dimension in self.dimensions

    @property
    def is_brief(self) -> bool:
        """Whether it gets one question at a time and answers with a word."""
        return self.brief or not self.url


class Draft(Record):
    """[draft]: how stage 3 writes instructions and checklists."""

    mode: Literal["auto", "free", "templates"] = "auto"
    candidates: int = Field(default=3, ge=1, le=10)
    verify: bool = True
    critic: bool = True
    reasks: int = Field(default=2, ge=0, le=10)


class Round(Record):
    """[[review.rounds]]: who reviews in one round, how many must agree, and what share of samples it sees."""

    name: Slug
    by: Literal["annotators", "experts"] = "annotators"
    quorum: int = Field(default=1, ge=1)
    share: float = Field(default=1, ge=0, le=1)


class Review(Record):
    """[review]: the rounds of stage 4, and who counts as an expert."""

    experts: tuple[Annotated[Text, AfterValidator(person)], ...] = ()
    solo: bool = False
    screen_language: Literal["en", "zh"] = "en"
    known_bad: float = Field(default=0, ge=0, le=1)
    rendered_share: float = Field(default=1, gt=0, le=1)
    timeout: float = Field(default=300, gt=0)
    rounds: tuple[Round, ...] = Field(
        default=(Round(name="review"), Round(name="expert", by="experts", quorum=2)), min_length=1
    )

    @property
    def active_rounds(self) -> tuple[Round, ...]:
        """Expert rounds begin once experts are named."""
        return tuple(round for round in self.rounds if round.by == "annotators" or self.experts)

    @model_validator(mode="after")
    def _rounds_can_finish(self) -> Self:
        names = Counter(round.name for round in self.rounds)
        twice = [name for name, count in names.items() if count > 1]
        if twice:
            raise ValueError(f'Two rounds are named "{twice[0]}". Rename one.')
        taken = {"authoring", "faces"} & names.keys()
        if taken:
            raise ValueError(f'"{taken.pop()}" is the name of a built-in round. Choose another.')
        if not any(round.share == 1 for round in self.active_rounds):
            raise ValueError("No round sees every sample. Give an annotators' round `share = 1.0`.")
        for round in self.active_rounds:
            if round.by == "experts" and len(set(self.experts)) < round.quorum:
                raise ValueError(
                    f'Round "{round.name}" needs {round.quorum} experts, but `experts` names '
                    f"{len(set(self.experts))}. Name more, or lower its `quorum`."
                )
        return self


class Anonymize(Record):
    """[anonymize]: what stage 5 does about faces."""

    policy: Literal["auto", "insightface", "portable", "exclude"] = "auto"
    donors: str = ""
    fallback: Literal["blur", "hold"] = "blur"
    quorum: int = Field(default=1, ge=1)
    finish: str = ""
    finish_url: Url = ""
    finish_api_key_env: Text = "OPENAI_API_KEY"
    finish_options: dict[str, JsonValue] = Field(default_factory=dict)

    @property
    def finishing(self) -> list[JsonValue]:
        """What decides the finishing pass. Empty without one, so that hashes from before it hold."""
        return [self.finish, self.finish_url, self.finish_options] if self.finish else []

    @model_validator(mode="after")
    def _names_its_editor(self) -> Self:
        if not self.finish and (self.finish_url or self.finish_options):
            raise ValueError("`finish_url` and `finish_options` need `finish`. Name an editor there, or remove them.")
        if self.finish_url and self.finish.startswith("diffusers:"):
            raise ValueError("A diffusers pipeline runs on this machine. Remove `finish_url`.")
        if self.finish and not self.finish_url and ":" not in self.finish:
            raise ValueError(
                f'`finish = "{self.finish}"` needs `finish_url`, the address of its endpoint. Add that, or write '
                "diffusers:ORG/NAME, gemini:MODEL or FILE.py:FUNCTION."
            )
        return self


class Release(Record):
    """[release]: the licence and description of what stage 6 builds."""

    license: License = "CC-BY-4.0"
    description: str = ""
    link_originals: bool = False
    imported_keys: bool = False
    also_allow: tuple[License, ...] = ()
    held_out: float = Field(default=0, ge=0, lt=1)
    authors: tuple[Text, ...] = ()
    year: int | None = Field(default=None, ge=1900, le=9999)
    repo: str = ""


class Evaluate(Record):
    """[evaluate]: where stage 7 finds models' outputs, and how it asks about them."""

    outputs: Text = "outputs"
    missing: Literal["lowest", "unscored"] = "lowest"
    questions: Literal["together", "singly"] = "together"
    max_side: int = Field(default=1024, ge=64)
    reasks: int = Field(default=1, ge=0, le=10)
    # These two are what a file without them means. `init` writes other values.
    jpeg_quality: int = Field(default=95, ge=50, le=100)
    rank_by: Literal["score", "effective"] = "score"


class Settings(Record):
    """The whole of editwright.toml."""

    format: Literal[1]
    name: Text
    seed: int = 0
    languages: tuple[Annotated[str, AfterValidator(_language)], ...] = Field(default=("en",), min_length=1)
    text_model: Text = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    sources: tuple[Source, ...] = ()
    download: Download = Download()
    collect: Collect = Collect()
    vlm: VlmSettings = VlmSettings()
    draft: Draft = Draft()
    review: Review = Review()
    anonymize: Anonymize = Anonymize()
    release: Release = Release()
    evaluate: Evaluate = Evaluate()
    judges: tuple[Judge, ...] = ()

    @property
    def uses_templates(self) -> bool:
        """Whether the drafting model only answers short questions, and cannot write."""
        return self.draft.mode == "templates" or (self.draft.mode == "auto" and not self.vlm.url)

    @property
    def active_judges(self) -> tuple[Judge, ...]:
        """The judges that are named, or else the drafting model."""
        return self.judges or (Judge(**self.vlm.model_dump(include=set(Client.model_fields))),)


Loaded = TypeVar("Loaded", bound=Record)


def load_settings(path: Path) -> Settings:
    return load_toml(path, Settings)


def load_toml(path: Path, shape: type[Loaded]) -> Loaded:
    text = read_text(path)
    values = parse_toml(path, text)
    check_format(path.name, values.get("format"), FORMAT)
    try:
        return shape.model_validate(values)
    except ValidationError as error:
        keys = KnownKeys.of(shape.model_json_schema(), _place)
        problems = []
        for problem in error.errors():
            problems.append(f"{path.name}:{line_of(text, problem['loc'])}: {describe(problem, keys)}")
        raise EditwrightError("\n".join(problems)) from error


def _place(table: Table) -> str:
    if not table:
        return "at the top of the file, above the first table"
    name = ".".join(table)
    return f"under [[{name}]]" if name in _REPEATED_TABLES else f"under [{name}]"
