"""A project's drafts as a benchmark, which `generate` and `evaluate` take like any other."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...core.formats.hashing import digest
from ...core.project import OpenProject
from ...core.samples.records import Content
from ...core.samples.tasks import Task
from ...release.building.planning import judge_prompts
from ...release.contents.manifest import JudgingRules
from ..benchmarks.benchmark import Job, Originals
from ..benchmarks.cases import Case, NumberedQuestion, TaskRules, groups_of
from ..benchmarks.naming import Listing, OutputNames
from ..benchmarks.pictures import Pictures
from ..benchmarks.plan import Plan, ReleaseInfo
from ..protocols import protocol_named

_REMARK = "These are drafts in a pilot. Their images may show real faces, so do not share this page."


@dataclass(frozen=True)
class Draft:
    """A sample as a pilot sends it. Its images are the assets that may leave the project."""

    id: str
    task: Task
    content: Content
    instruction: str
    sources: tuple[str, ...]
    target: str | None

    @property
    def protocol(self) -> str:
        return (self.content.rendering or self.task).protocol

    @property
    def listing(self) -> Listing:
        """An output is named by what its editor was given, so that no wording is paid for twice."""
        asked = digest(self.sources, self.instruction)[:16]
        return Listing(self.id, self.task.id, self.task.subset, asked, position=None, paths=(f"{self.id}-{asked}",))


class Drafts:
    """Drafts under the rules that a release would freeze, except that a missing output gets no score."""

    def __init__(self, project: OpenProject, drafts: Sequence[Draft]) -> None:
        self._project = project
        self._drafts = drafts
        judging = JudgingRules.of(project.settings)
        failures = judging.failures.model_copy(update={"missing": "unscored"})
        self.judging = judging.model_copy(update={"failures": failures})
        self.fixed_folder: Path | None = None
        self.protocols: Collection[str] = sorted({draft.protocol for draft in drafts})
        self.listings: Sequence[Listing] = [draft.listing for draft in drafts]
        self.names = OutputNames(self.listings)
        self.departures: list[str] = []
        self.given = ""

    def plan(self, pictures: Pictures, ids: Collection[str]) -> Plan:
        """Samples that a release compares in pairs are rated, since each output needs a score of its own."""
        settings = self._project.settings
        drafts = self._among(ids)
        assets = self._project.assets
        files = ([assets.read(name) for name in (*draft.sources, draft.target) if name] for draft in drafts)
        pictures.prepare_all(files, len(drafts), "Reading the drafts")
        cases = tuple(_case(draft, pictures) for draft in drafts)
        prompts = judge_prompts(self._project)
        release = ReleaseInfo(
            name=settings.name,
            version="pilot",
            hash=digest([case.model_dump() for case in cases]),
            preview=False,
            part="public",
            license="",
            canary="",
        )
        plan = Plan(
            release=release,
            judging=self.judging,
            protocols={name: protocol_named(name).with_prompts(prompts.text) for name in self.protocols},
            tasks={draft.task.id: TaskRules.model_validate(draft.task, from_attributes=True) for draft in drafts},
            cases=cases,
            outside=True,
            headline="effective",
            remarks=(_REMARK,),
        )
        return plan.rated()

    def jobs(self, ids: Collection[str]) -> Iterator[Job]:
        for draft in self._among(ids):
            yield Job(draft.id, [self._project.assets.read(name) for name in draft.sources], draft.instruction)

    def originals(self, ids: Collection[str]) -> Iterator[Originals]:
        read = self._project.assets.read
        for draft in self._among(ids):
            yield Originals(draft.id, read(draft.sources[0]), read(draft.target) if draft.target else None)

    def _among(self, ids: Collection[str]) -> list[Draft]:
        return [draft for draft in self._drafts if draft.id in ids]


def _case(draft: Draft, pictures: Pictures) -> Case:
    content = draft.content
    rendering = content.rendering
    hashes = tuple(name.partition(".")[0] for name in draft.sources)
    skills = content.challenge.skills if content.challenge else ()
    return Case(
        id=draft.id,
        task=draft.task.id,
        protocol=draft.protocol,
        instruction=draft.instruction,
        sources=tuple(pictures.known(sha) or "" for sha in hashes),
        released=hashes,
        size=pictures.size_of(hashes[0]),
        target=pictures.known(draft.target.partition(".")[0]) if draft.target else None,
        checklist=tuple(
            NumberedQuestion(id=f"q{number}", **question.model_dump())
            for number, question in enumerate(content.checklist, 1)
        ),
        rationale=content.rationale,
        consistency=content.consistency or draft.task.consistency,
        asked=draft.listing.asked,
        groups=groups_of(rendering.family if rendering else None, content.difficulty, skills),
        readings=rendering.readings if rendering else (),
    )
