"""What each sample's output is called, and which sample a file's name means."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from ...core.errors import EditwrightError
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
    key: str = ""  # of the row that it was imported from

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

    def __init__(
        self,
        listings: Sequence[Listing],
        companions: str = "",
        others: Sequence[Listing] = (),
        unreleased: Sequence[Listing] = (),
    ) -> None:
        """`companions` is a pattern for the other files that the benchmark's scripts write among the outputs.

        `others` are samples that are left out of this run. Their outputs must not be taken for those of `listings`.
        `unreleased` are a project's imported samples that its release lacks. Their outputs are stray.
        """
        self.listings = listings
        self._companions = re.compile(companions) if companions else None
        self._ids: dict[str, str | None] = {name: listing.id for listing in others for name in _own_names(listing)}
        self._sharing: dict[str, list[Listing]] = {}  # the samples that have a key in common, by its spellings
        # A name of an earlier kind goes before one of a later kind, and a name that samples share means none.
        self._claim(_own_names)
        self._claim(_key_names)
        self._ids = dict.fromkeys(name for listing in unreleased for name in _key_names(listing)) | self._ids
        self._claim(_aliases)
        self._claim(_without_zeros)
        self.folders = {
            _folded(folder)
            for listing in listings
            for folder in (listing.task, listing.subset, *listing.path.split("/")[:-1], *listing.key.split("/")[:-1])
        }

    def _claim(self, names_of: Callable[[Listing], set[str]]) -> None:
        """Give the samples those of their names that are still free."""
        claims = defaultdict(list)
        for listing in self.listings:
            for name in names_of(listing):
                if name and name not in self._ids:
                    claims[name].append(listing)
        for name, claimants in claims.items():
            if len(claimants) == 1:
                self._ids[name] = claimants[0].id
            elif all(listing.key for listing in claimants):
                self._ids[name] = None
                self._sharing[name] = claimants

    def sample_of(self, path: str) -> str | None:
        """`path` is within a model's folder, with its suffix."""
        return self._ids.get(self._first_known(_readings(path)))

    def sample_named(self, name: str) -> str | None:
        """For a name in an index."""
        return self._ids.get(self._first_known(_spellings(name)))

    def check_unambiguous(self, name: str, where: str) -> None:
        """Refuse a name, or a file's path, that means no sample only because several have it as their key."""
        sharing = self._sharing.get(self._first_known([*_spellings(name), *_readings(name)]))
        if not sharing:
            return
        first, second, *_ = sharing
        keys = f'the key "{first.key}"' if first.key == second.key else f'the keys "{first.key}" and "{second.key}"'
        by_task = f"{first.task}/{as_path(first.key)}"
        instead = f'its id, or put its task in front, as in "{by_task}"' if self.sample_named(by_task) else "its id"
        raise EditwrightError(
            f'{where}: "{name}" could be sample {first.id} or {second.id}, which were imported with {keys}. '
            f"Name the sample by {instead}. Or give the rows keys of their own, and run `editwright import` again."
        )

    def keys_taken_by_ids(self) -> list[Listing]:
        """The samples whose key is another sample's id, and so means that one."""
        ids = {_folded(listing.id) for listing in self.listings}
        return [one for one in self.listings if not ids.isdisjoint(set(_spellings(one.key)) - {_folded(one.id)})]

    def _first_known(self, names: Iterable[str]) -> str:
        return next((name for name in names if name in self._ids), "")

    def is_companion(self, path: str) -> bool:
        return bool(self._companions and self._companions.search(path))

    def is_folder(self, name: str) -> bool:
        """Whether a folder has the name of a task, or of another that the benchmark puts in a model's folder."""
        return _folded(name) in self.folders


def _own_names(listing: Listing) -> set[str]:
    return {_folded(name) for name in (listing.id, listing.path, *listing.paths)}


def _key_names(listing: Listing) -> set[str]:
    """A key, alone and after its task, which tells apart tables that each count from 1."""
    if not listing.key:
        return set()
    return {*_spellings(listing.key), *_spellings(f"{listing.task}/{listing.key}")}


def _aliases(listing: Listing) -> set[str]:
    paths = [as_path(name) for name in (listing.id, *listing.paths, *listing.aliases, listing.key) if name]
    return {_folded("/".join(path.split("/")[start:])) for path in paths for start in range(path.count("/") + 1)}


def _without_zeros(listing: Listing) -> set[str]:
    return {_plain_number(name) for name in _own_names(listing) | _key_names(listing)}


def _spellings(name: str) -> tuple[str, str]:
    """As it is, and as a file would be named for it."""
    return _folded(name), _folded(as_path(name))


def _readings(path: str) -> Iterator[str]:
    """The names that a file's path may stand for, the most exact first."""
    stem = _folded(path.rpartition(".")[0] if "." in path.rpartition("/")[2] else path)
    for name in dict.fromkeys([stem, _COUNTER.sub("", stem), _folded(as_path(_COUNTER.sub("", stem)))]):
        parts = name.split("/")
        endings = ["/".join(parts[start:]) for start in range(len(parts))]
        yield from endings
        yield from map(_plain_number, endings)


def _plain_number(name: str) -> str:
    return re.sub(r"(^|/)0*(\d+)(\.0)?$", r"\1\2", name)


def _folded(name: str) -> str:
    return as_seen(name).casefold()
