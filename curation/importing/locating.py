"""From a table, a folder or `hf:ORG/NAME` to the files that hold its rows."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from ...core.errors import EditwrightError, first_line
from ...core.formats.files import read_text
from ...core.formats.folders import is_hidden
from ...core.models.hub import quiet_libraries
from ...core.progress import notice
from .layouts import Layout, Layouts, layout_named
from .splits import DEFAULT_CONFIG, chosen_parts, parts_of

HUB = "hf:"
_TABLE_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".xlsx")
_USUAL_TABLES = (
    *("instruction.json", "data.json", "metadata.jsonl", "metadata.csv", "data.jsonl", "test.jsonl"),
    *("samples.jsonl", "samples.csv"),
)
_FRONT_MATTER = re.compile(r"---\s*\n(.*?)\n---", re.DOTALL)


@dataclass(frozen=True)
class TableOptions:
    """Where a table of samples is, and how to read it."""

    source: str  # a file, a folder, or hf:ORG/NAME with an optional @REVISION
    config: str | None = None
    split: str | None = None
    layout: str | None = None
    mapping: Sequence[str] = ()
    images: Path | None = None  # what the paths of images are relative to

    @property
    def says_how(self) -> bool:
        """Whether anything is given besides the source."""
        return any([self.config, self.split, self.layout, self.mapping, self.images])


@dataclass(frozen=True)
class Located:
    """A table's files on this machine."""

    files: list[Path]
    name: str  # of the data set, with any config
    config: str = ""
    revision: str = ""  # on the Hub


@dataclass(frozen=True)
class HubDataset:
    """A data set on the Hugging Face Hub at one commit. Nothing but its list of files is downloaded until asked for."""

    repository: str
    commit: str
    names: list[str]
    token: str | None

    @classmethod
    def of(cls, address: str, token: str | None, commit: str | None = None) -> "HubDataset":
        """With no network, the cache stands in for it."""
        quiet_libraries()
        from huggingface_hub import HfApi, snapshot_download

        repository, _, revision = address.removeprefix(HUB).partition("@")
        revision = commit or revision or None
        try:
            info = HfApi(token=token).dataset_info(repository, revision=revision)
            return cls(repository, str(info.sha), [file.rfilename for file in info.siblings or ()], token)
        except Exception as error:
            with suppress(Exception):
                folder = Path(
                    snapshot_download(repository, repo_type="dataset", revision=revision, local_files_only=True)
                )
                return cls(repository, folder.name, _names_in(folder), token)
            raise _unreachable(repository, error) from error

    def download(self, names: Collection[str] | None) -> Path:
        """The folder, with these files in it, or with all."""
        from huggingface_hub import snapshot_download

        patterns = None if names is None else [re.sub(r"[\[*?]", r"[\g<0>]", name) for name in names]
        try:
            folder = snapshot_download(
                self.repository, repo_type="dataset", revision=self.commit, allow_patterns=patterns, token=self.token
            )
        except Exception as error:
            raise _unreachable(self.repository, error) from error
        return Path(folder)


def locate(options: TableOptions, layouts: Layouts, hub: HubDataset | None = None, *, single: bool) -> Located:
    """`hub` is the data set that the options name, if it is on the Hub. With `single`, one config and split is read."""
    layout = layout_named(options.layout, layouts) if options.layout else None
    if hub:
        layout = layout or next((known for known in layouts.values() if known.hub == hub.repository), None)
        return _on_hub(options, layout, layouts, hub, single=single)
    path = Path(options.source).expanduser()
    if not path.exists():
        raise EditwrightError(f"{path} does not exist. Name a table or a folder, or hf:ORG/NAME for a Hub dataset.")
    if path.is_file():
        chosen_parts((), options.config, options.split, single=single)
        return Located([path], path.stem)
    names = _names_in(path)
    files, config = _data_files(options, layout, names, _card_in(path), single=single)
    files = files or _tables(options.source, names, layout, layouts)
    return Located([path / name for name in files], _with_config(path.resolve().name, config), config)


def _on_hub(
    options: TableOptions, layout: Layout | None, layouts: Layouts, hub: HubDataset, *, single: bool
) -> Located:
    card = _card_in(hub.download(["README.md"])) if "README.md" in hub.names else {}
    files, config = _data_files(options, layout, hub.names, card, single=single)
    notice(f"Fetching {hub.repository}")
    if files and all(name.endswith((".parquet", ".arrow")) for name in files):
        folder = hub.download(files)
    else:  # Its images are files of their own.
        others = {name for part in parts_of(hub.names, card).values() for name in part} - set(files)
        folder = hub.download([name for name in hub.names if name not in others] if others else None)
    files = files or _tables(options.source, hub.names, layout, layouts)
    return Located([folder / name for name in files], _with_config(hub.repository, config), config, hub.commit)


def _data_files(
    options: TableOptions, layout: Layout | None, names: Collection[str], card: dict[str, Any], *, single: bool
) -> tuple[list[str], str]:
    """The files of the wanted configs and splits, and the config's name if there is just one."""
    parts = parts_of(names, card)
    chosen = chosen_parts(
        parts, options.config, options.split, usual_split=layout.split if layout else "", single=single
    )
    configs = {part.config for part in chosen} - {DEFAULT_CONFIG}
    files = [name for part in chosen for name in parts[part] if name.endswith((".parquet", ".arrow", *_TABLE_SUFFIXES))]
    return list(dict.fromkeys(files)), configs.pop() if len(configs) == 1 else ""


def _tables(source: str, names: Collection[str], layout: Layout | None, layouts: Layouts) -> list[str]:
    """The files that have a name which a layout or common use gives a table; or else the folder's only table."""
    others = [known.tables for known in layouts.values()]
    for patterns in ([layout.tables] if layout else []) + [_USUAL_TABLES, *others]:
        found = [name for pattern in patterns for name in sorted(names) if Path(name).match(pattern)]
        if found:
            return found
    tables = sorted(name for name in names if "/" not in name and name.lower().endswith(_TABLE_SUFFIXES))
    if len(tables) == 1:
        return tables
    if tables:
        raise EditwrightError(f"{source} holds several tables. Name one of them: {', '.join(tables[:8])}.")
    raise EditwrightError(
        f"{source} holds no rows. It needs Parquet or Arrow files, or a table such as samples.csv with the columns "
        "`id`, `image` and `instruction`."
    )


def _names_in(folder: Path) -> list[str]:
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return [path.as_posix() for path in paths if not any(map(is_hidden, path.parts))]


def _card_in(folder: Path) -> dict[str, Any]:
    """The YAML at the top of a data set's card. Empty if there is none, or if it is broken."""
    readme = folder / "README.md"
    front = _FRONT_MATTER.match(read_text(readme)) if readme.is_file() else None
    with suppress(yaml.YAMLError):
        card = yaml.safe_load(front[1]) if front else None
        if isinstance(card, dict):
            return card
    return {}


def _with_config(name: str, config: str) -> str:
    return f"{name} ({config})" if config else name


def _unreachable(repository: str, error: Exception) -> EditwrightError:
    return EditwrightError(
        f'Cannot download the dataset "{repository}" ({first_line(error)}). Check its name and the network; '
        "for a private or gated one, set HF_TOKEN in .env."
    )
