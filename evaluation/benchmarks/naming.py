"""What each sample's output is called, and which sample a file's name means."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ...core.formats.folders import kind_by_name
from ...core.formats.text import as_seen

_COUNTER = re.compile(r"_\d{5}_$")  # ComfyUI adds it to every name
_UNSAFE = re.compile(r"""[\\:*?"<>|\x00-\x1f]|(?:^|(?<=/))[./]|/$""")


@dataclass(frozen=True)
class Listing:
    """A sample by its names."""

    id: str
    task: str
    subset: str
    asked: str  # a hash of what an editor is given
    position: int | None  # the row that `sample_index` means; None if that would count in another order
    paths: tuple[str, ...] = ()  # of its output in a model's folder, with no suffix; by default its id
    aliases: tuple[str, ...] = ()  # further names, which count only if no other sample has them

    @property
    def path(self) -> str:
        """Where `generate` puts its output."""
        return as_path(self.paths[0] if self.paths else self.id)


def as_path(name: str) -> str:
    """A name as a path that stays within its folder on any system, without an image's suffix."""
    stem = name.rpartition(".")[0] if kind_by_name(name) == "image" else name
    return _UNSAFE.sub("_", stem) or "_"


class OutputNames:
    """Finds the sample for an output, by the end of its path. Letter case and leading zeros do not matter."""

    def __init__(self, listings: Sequence[Listing], companions: str = "", others: Sequence[Listing] = ()) -> None:
        """`companions` is a pattern for the other files that the benchmark's scripts write among the outputs.

        `others` are samples that are left out of this run. Their outputs must not be taken for those of `listings`.
        """
        self.listings = listings
        self._companions = re.compile(companions) if companions else None
        self._ids = {name: listing.id for listing in others for name in _own_names(listing)}
        # A name of an earlier kind goes before one of a later kind, and a name that samples share means none.
        for names_of in (_own_names, _aliases, _without_zeros):
            claims = {(name, listing.id) for listing in listings for name in names_of(listing)}
            times = Counter(name for name, _ in claims)
            self._ids = {name: id for name, id in claims if times[name] == 1} | self._ids
        self.folders = {
            _folded(folder)
            for listing in listings
            for folder in (listing.task, listing.subset, *listing.path.split("/")[:-1])
        }

    def sample_of(self, path: str) -> str | None:
        """`path` is within a model's folder, with its suffix."""
        stem = _folded(path.rpartition(".")[0] if "." in path.rpartition("/")[2] else path)
        for name in dict.fromkeys([stem, _COUNTER.sub("", stem), _folded(as_path(_COUNTER.sub("", stem)))]):
            parts = name.split("/")
            endings = ["/".join(parts[start:]) for start in range(len(parts))]
            for ending in endings + [_plain_number(ending) for ending in endings]:
                if ending in self._ids:
                    return self._ids[ending]
        return None

    def sample_named(self, name: str) -> str | None:
        """For a name in an index."""
        return self._ids.get(_folded(name)) or self._ids.get(_folded(as_path(name)))

    def is_companion(self, path: str) -> bool:
        return bool(self._companions and self._companions.search(path))

    def is_folder(self, name: str) -> bool:
        """Whether a folder has the name of a task, or of another that the benchmark puts in a model's folder."""
        return _folded(name) in self.folders


def _own_names(listing: Listing) -> set[str]:
    return {_folded(name) for name in (listing.id, listing.path, *listing.paths)}


def _aliases(listing: Listing) -> set[str]:
    paths = [as_path(name) for name in (listing.id, *listing.paths, *listing.aliases)]
    return {_folded("/".join(path.split("/")[start:])) for path in paths for start in range(path.count("/") + 1)}


def _without_zeros(listing: Listing) -> set[str]:
    return {_plain_number(name) for name in _own_names(listing)}


def _plain_number(name: str) -> str:
    return re.sub(r"(^|/)0+(?=\d+$)", r"\1", name)


def _folded(name: str) -> str:
    return as_seen(name).casefold()
