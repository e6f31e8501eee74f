"""The manifest: all that a score depends on, frozen. This module says what it holds, and reads and writes it."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict, Field, JsonValue, SerializerFunctionWrapHandler, ValidationError, model_serializer

from ...core.errors import EditwrightError, check_format
from ...core.formats.hashing import digest
from ...core.samples.protocols import FrozenRules, Number
from ...core.samples.records import Consistency, Dimension, People, Reading, Record
from ...core.samples.tasks import Edit
from ...core.settings import ImageDetail, Round, Settings

# Format 2 froze the judge's wording and the strict-pass threshold, which a reader of format 1 would ignore.
FORMAT = 2
# Only a release that needs it has format 3: for rendered samples, imported keys, `rank_by` or `_FURTHER_SETTINGS`.
EXTENDED_FORMAT = 3
FILE_NAME = "manifest.json"

_FURTHER_SETTINGS = ("reasoning_effort", "image_detail", "extra_body", "dimensions")
# They bear on no score, so a drafted sample's hashes leave them out.
DIFFICULTY_FIELDS = ("difficulty", "difficulty_reason", "skills")
_ONLY_IF_SET = ("readings", "family", *DIFFICULTY_FIELDS, "key", "declared")  # in a sample

Part = Literal["public", "private"]


class _Section(Record):
    """Any piece of a manifest. A key that leaves the format as it is bears on no score, so unknown ones pass."""

    model_config = ConfigDict(extra="ignore")


class IntendedJudge(_Section):
    """A judge by which a release is meant to be scored."""

    model: str
    hosted: bool
    brief: bool
    max_tokens: int | None
    temperature: Number | None
    reasoning_effort: str | None = None
    image_detail: ImageDetail | None = None
    extra_body: dict[str, JsonValue] = Field(default_factory=dict)
    dimensions: tuple[str, ...] = ()  # the only ones that it judges; with none, all

    @property
    def has_further_settings(self) -> bool:
        return any(getattr(self, name) for name in _FURTHER_SETTINGS)

    @model_serializer(mode="wrap")
    def _without_unset(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """A manifest that uses none of the further settings keeps its bytes and its fingerprint."""
        return {name: value for name, value in serialize(self).items() if value or name not in _FURTHER_SETTINGS}


class ImageRules(_Section):
    """How a judge gets an image, once it is upright, in sRGB and laid on white."""

    max_side: int
    jpeg_quality: int


class FailureRules(_Section):
    """What becomes of a missing output, and of a reply that is still invalid after `reasks` more tries."""

    missing: Literal["lowest", "unscored"]
    invalid: Literal["unscored"]
    reasks: int


class JudgingRules(_Section):
    """The rules that hold under every protocol."""

    judges: tuple[IntendedJudge, ...]
    images: ImageRules
    questions: Literal["together", "singly"]
    failures: FailureRules

    @classmethod
    def of(cls, settings: Settings) -> "JudgingRules":
        judges = [
            IntendedJudge(
                model=judge.public_name,
                hosted=bool(judge.url),
                brief=judge.is_brief,
                max_tokens=judge.max_tokens,
                temperature=judge.temperature,
                reasoning_effort=judge.reasoning_effort,
                image_detail=judge.image_detail,
                extra_body=judge.extra_body,
                dimensions=tuple(sorted(set(judge.dimensions))),
            )
            for judge in settings.active_judges
        ]
        evaluate = settings.evaluate
        return cls(
            judges=tuple(judges),
            images=ImageRules(max_side=evaluate.max_side, jpeg_quality=evaluate.jpeg_quality),
            questions=evaluate.questions,
            failures=FailureRules(missing=evaluate.missing, invalid="unscored", reasks=evaluate.reasks),
        )


class HeldOut(_Section):
    """How the public part commits to the private one without giving any of it away."""

    samples: int
    fingerprint: str


class Citation(_Section):
    """Whom to cite for a release."""

    authors: tuple[str, ...]
    year: int | None
    url: str


class ReviewRules(_Section):
    """How a release's samples were reviewed."""

    solo: bool
    rounds: tuple[Round, ...]


class ManifestTask(_Section):
    """What a release keeps of a task."""

    id: str
    name: str
    images: int
    protocol: str
    rubric: dict[str, str]
    rubric_weights: dict[str, Number]
    edit: Edit
    subset: str
    category: str


class ManifestQuestion(_Section):
    """A question of a released checklist."""

    id: str
    dimension: Dimension
    question: str
    expected: Literal["yes", "no"]
    weight: float


class DeclaredImage(_Section):
    """An image that was released unchanged, on the curator's word about its people."""

    image: str  # as in `attribution`
    people: People
    evidence: str


class ManifestSample(_Section):
    """What a sample's score depends on, with hashes in place of its images."""

    id: str
    subset: str
    task: str
    content_hash: str  # of the fields from `instructions` to `readings`
    metadata_hash: str  # of its credits, its review level and the like
    instructions: dict[str, str]  # by language
    source_sha256: tuple[str, ...]
    target_sha256: str | None
    checklist: tuple[ManifestQuestion, ...]
    protocol: str
    explicit_instructions: dict[str, str]
    rationale: str | None
    consistency: Consistency | None
    readings: tuple[Reading, ...] = ()  # new text, which `exact` reads
    family: str | None = None  # that drew it
    difficulty: str | None = None  # its family's, or else as a model judged it
    difficulty_reason: str | None = None
    skills: tuple[str, ...] = ()
    key: str | None = None  # of the row that it was imported from; neither hash covers it
    declared: tuple[DeclaredImage, ...] = ()  # nor this, so that readers from before it compute the same hashes

    @model_serializer(mode="wrap")
    def _without_unset(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {name: value for name, value in serialize(self).items() if value or name not in _ONLY_IF_SET}

    @property
    def is_rated(self) -> bool:
        """Whether a model judged its difficulty."""
        return bool(self.difficulty and not self.family)

    @property
    def image_hashes(self) -> tuple[str, ...]:
        return (*self.source_sha256, self.target_sha256) if self.target_sha256 else self.source_sha256

    @property
    def editor_input_hash(self) -> str:
        """Of what an editor is given. A changed checklist leaves an output valid; a changed instruction does not."""
        return digest([self.source_sha256, self.instructions, self.explicit_instructions])[:16]


class ChangeSummary(_Section):
    """What changed since the last full release. The numbers count samples."""

    since: str
    added: int
    removed: int
    changed: int
    annotated: int
    scoring: list[str]
    metadata: list[str]


class ManifestContent(_Section):
    """A manifest before it has a version and shards."""

    format: int
    name: str
    description: str
    preview: bool
    part: Part
    held_out: HeldOut | None
    canary: str
    citation: Citation
    license: str
    languages: tuple[str, ...]
    review: ReviewRules
    judging: JudgingRules
    protocols: dict[str, FrozenRules]
    tasks: tuple[ManifestTask, ...]
    imported_keys: bool = False  # whether its rows have the column `key`
    rank_by: Literal["score", "effective"] = "score"
    piloted_with: tuple[str, ...] = ()  # the editors by whose scores samples were replaced
    fingerprint: str  # equal for releases with the same content
    samples: tuple[ManifestSample, ...]

    @model_serializer(mode="wrap")
    def _without_unset(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """A manifest that needs no format 3 keeps its bytes and its fingerprint."""
        unset = (("imported_keys", False), ("rank_by", "score"), ("piloted_with", ()))
        return {name: value for name, value in serialize(self).items() if (name, value) not in unset}

    @property
    def has_rendered(self) -> bool:
        """Whether its rows have the columns `family`, `difficulty` and `readings`."""
        return any(sample.family for sample in self.samples)

    @property
    def has_rated(self) -> bool:
        """Whether its rows have the columns `difficulty`, `difficulty_reason` and `skills`."""
        return any(sample.is_rated for sample in self.samples)

    @property
    def has_declared(self) -> bool:
        """Whether its rows have the column `declared`."""
        return any(sample.declared for sample in self.samples)

    @property
    def language_columns(self) -> dict[str, str]:
        """Each language's plain column, by its code. Older releases lack these columns."""
        codes = [*self.languages, *(code for sample in self.samples for code in sample.instructions)]
        return {code: language_column(code) for code in codes}


class Manifest(ManifestContent):
    """A written release's manifest."""

    hash: str  # of all its other keys; results cite it
    version: str
    changes: ChangeSummary | None
    shards: dict[str, list[str]]  # each subset's files

    @property
    def shard_names(self) -> list[str]:
        return [name for names in self.shards.values() for name in names]


def language_column(code: str) -> str:
    """Such as `instruction_zh_tw`, which needs no quotes in SQL and which `import` reads."""
    return "instruction_" + code.lower().replace("-", "_")


def hash_of(stored: Mapping[str, Any]) -> str:
    """Hash a manifest's JSON as it is stored, so that reading it into types can never change the hash."""
    return digest({key: value for key, value in stored.items() if key != "hash"})


def complete_manifest(
    content: ManifestContent, version: str, changes: ChangeSummary | None, shards: dict[str, list[str]]
) -> tuple[Manifest, str]:
    """The manifest with its hash, and the text of its file. A sample takes one line, which keeps a diff readable."""
    stored = {
        "version": version,
        **content.model_dump(),
        "changes": changes.model_dump() if changes else None,
        "shards": shards,
    }
    stored = {"hash": hash_of(stored), **stored}
    head = json.dumps({key: value for key, value in stored.items() if key != "samples"}, indent=1, ensure_ascii=False)
    samples = ",\n  ".join(json.dumps(sample, ensure_ascii=False) for sample in stored["samples"])
    text = head.removesuffix("\n}") + f',\n "samples": [\n  {samples}\n ]\n}}\n'
    return Manifest(**dict(content), hash=stored["hash"], version=version, changes=changes, shards=shards), text


def read_manifest(release: Path) -> Manifest:
    """Read a manifest without checking its hash."""
    return _parse(release, _read_json(release))


def trusted_manifest(release: Path) -> Manifest:
    """Read a manifest to score by, refusing one that was edited."""
    stored = _read_json(release)
    if hash_of(stored) != stored.get("hash"):
        raise EditwrightError(
            f"{release / FILE_NAME} was edited: its content does not match its hash. Restore it from a good copy."
        )
    return _parse(release, stored)


def matches_its_hash(release: Path) -> bool:
    stored = _read_json(release)
    return hash_of(stored) == stored.get("hash")


def _read_json(release: Path) -> dict[str, Any]:
    path = release / FILE_NAME
    try:
        stored = json.loads(path.read_bytes())
        check_format(str(path), stored["format"], EXTENDED_FORMAT)
    except OSError as error:
        raise EditwrightError(f"{release} has no {FILE_NAME}. Name a release, such as releases/v1.0.0.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise _damaged(release) from error
    return stored


def _parse(release: Path, stored: Mapping[str, Any]) -> Manifest:
    try:
        return Manifest.model_validate(stored)
    except ValidationError as error:
        raise _damaged(release) from error


def _damaged(release: Path) -> EditwrightError:
    return EditwrightError(f"{release / FILE_NAME} is damaged. Restore it from a good copy of the release.")
