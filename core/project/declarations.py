"""Which images a curator has declared to show only synthetic people, or people who consented."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from ..formats.hashing import digest
from ..formats.words import count
from ..samples.records import Declaration, Record, Sample
from ..settings import Source
from .opening import OpenProject

_LISTED = "declared-images"
_LEFT = "left-as-declared"


class _Group(Record):
    """Images that are in the same [[sources]] blocks."""

    blocks: tuple[str, ...]
    images: tuple[str, ...]


class _Listing(Record):
    """What stage 2 last found in the blocks that had a declaration."""

    blocks: tuple[str, ...] = ()
    groups: tuple[_Group, ...] = ()


class Declarations:
    """The declarations in force.

    One covers the images that stage 2 found in its source while it stood, and ends as soon as it leaves the settings.
    It does not cover an image that is also in an undeclared source or an import, or in which a person boxed a face.
    """

    def __init__(self, project: OpenProject) -> None:
        self._project = project
        self._blocks: dict[str, set[Declaration | None]] = defaultdict(set)
        for source in project.settings.sources:
            self._blocks[_block_of(source)].add(source.declaration)
        self._listing = _Listing()
        self._contested: set[str] = set()
        self.images: dict[str, Declaration] = {}
        if any(source.people for source in project.settings.sources):
            self._read()

    def of(self, sample: Sample) -> tuple[Declaration | None, ...]:
        """One for each picture. A target shows the people of image 1, so both are declared or neither is."""
        found = [self.images.get(picture.image) for picture in sample.pictures]
        if sample.target and not (found[0] and found[-1]):
            found[0] = found[-1] = None
        return tuple(found)

    def warnings(self) -> list[str]:
        """Where a declaration does less than its curator may expect."""
        warnings = [
            f"`people` of the source {source.name} counts only once stage 2 has read it. Run `make stage-2`."
            for source in self._project.settings.sources
            if source.people and _block_of(source) not in self._listing.blocks
        ]
        if self._contested:
            example = next((file.path for file in self._project.catalog.files() if file.image in self._contested), "")
            warnings.append(
                f"`people` does not cover {count(len(self._contested), 'image')}, such as {example}, of which an "
                "import or a source without the same declaration has a copy. Remove the copies, or declare that source."
            )
        return warnings

    def _read(self) -> None:
        project = self._project
        self._listing = _Listing.model_validate(project.db.fact(_LISTED) or {})
        for group in self._listing.groups:
            said = {declaration for block in group.blocks for declaration in self._blocks.get(block, {None})}
            agreed = _agreed(said)
            if agreed:
                self.images.update(dict.fromkeys(group.images, agreed))
            elif any(said):
                self._contested.update(group.images)
        self._contested |= self.images.keys() & project.catalog.imported()
        for image in self._contested | _boxed_images(project):
            self.images.pop(image, None)


def record_listing(project: OpenProject, found: Iterable[tuple[Source, str]]) -> None:
    """Keep which images the declared sources hold. `found` pairs each source with each image in it."""
    blocks = {source: _block_of(source) for source in project.settings.sources}
    declared = {block for source, block in blocks.items() if source.people}
    if not declared:
        if project.db.fact(_LISTED):
            project.db.set_fact(_LISTED, None)
        return
    holders: dict[str, set[str]] = defaultdict(set)
    for source, image in found:
        holders[image].add(blocks[source])
    images: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for image, its_blocks in holders.items():
        if its_blocks & declared:
            images[tuple(sorted(its_blocks))].append(image)
    groups = tuple(_Group(blocks=key, images=tuple(group)) for key, group in images.items())
    project.db.set_fact(_LISTED, _Listing(blocks=tuple(sorted(declared)), groups=groups).model_dump())


def record_left(project: OpenProject, assets: Iterable[str]) -> None:
    """Remember that a declaration may have let these out, which matters once it has ended."""
    known = ever_left(project)
    new = {asset.partition(".")[0] for asset in assets} - known
    if new:
        project.db.set_fact(_LEFT, sorted(known | new))


def ever_left(project: OpenProject) -> set[str]:
    """The hashes that `record_left` was given."""
    return set(project.db.fact(_LEFT) or ())


def kinds_of(declarations: Iterable[Declaration | None]) -> str:
    """Such as `synthetic`, or `consented+synthetic`."""
    return "+".join(sorted({declaration.people for declaration in declarations if declaration}))


def left_as_declared(
    sample: Sample, declarations: Sequence[Declaration | None], outputs: Sequence[str]
) -> Mapping[int, Declaration]:
    """The declared pictures that stage 5 left unchanged, by their index."""
    return {
        index: declaration
        for index, declaration in enumerate(declarations)
        if declaration and outputs[index] == sample.pictures[index].asset
    }


def _block_of(source: Source) -> str:
    """A hash of what decides which files a source holds."""
    return digest(source.path, source.dataset, source.urls, source.include, source.column)[:16]


def _agreed(said: set[Declaration | None]) -> Declaration | None:
    """One of the declarations, if every source has one and they are of one kind."""
    declarations = sorted(filter(None, said), key=lambda declaration: declaration.evidence)
    if None in said or len({declaration.people for declaration in declarations}) != 1:
        return None
    return declarations[0]


def _boxed_images(project: OpenProject) -> set[str]:
    """Those in which a person marked a face to be changed."""
    boxed = {mark.asset for mark in project.ledger.marks() if mark.kind == "missed"}
    samples = project.ledger.samples() if boxed else []
    return {picture.image for sample in samples for picture in sample.pictures if picture.asset in boxed}
