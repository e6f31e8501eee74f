"""Which of a data set's files hold the config and the split that are asked for."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from fnmatch import fnmatch
from typing import Any, NamedTuple

from ...core.errors import EditwrightError

DEFAULT_CONFIG = "default"
_SHARD = re.compile(r"(?P<split>.+?)-\d+-of-\d+")
_SPLITS = ("test", "train", "validation", "val", "dev", "eval")
_COLUMNAR = (".parquet", ".arrow")


class Part(NamedTuple):
    """One split of one config."""

    config: str
    split: str


def parts_of(names: Collection[str], card: Mapping[str, Any]) -> dict[Part, list[str]]:
    """The data files of each part, as the card's `configs` list them, or else as their names say."""
    parts: dict[Part, list[str]] = {}
    for part, pattern in _declared(card):
        parts.setdefault(part, []).extend(name for name in sorted(names) if fnmatch(name, pattern.replace("**/", "*")))
    parts = {part: files for part, files in parts.items() if files}
    if parts:
        return parts
    for name in sorted(names):
        if name.endswith(_COLUMNAR) and not name.rpartition("/")[2].startswith("cache-"):
            parts.setdefault(_part_by_name(name), []).append(name)
    return parts


def chosen_parts(
    parts: Collection[Part], config: str | None, split: str | None, *, usual_split: str = "", single: bool
) -> list[Part]:
    """Those that match. If a `single` one is wanted, the usual config and split are taken, or else it is an error."""
    left = list(parts)
    for option, wanted, usual in (("config", config, [DEFAULT_CONFIG]), ("split", split, [usual_split, "test"])):
        present = list(dict.fromkeys(getattr(part, option) for part in left))
        if wanted:
            wanted = next((name for name in present if name.casefold() == wanted.casefold()), None)
            if not wanted:
                others = f"Choose from: {', '.join(present)}." if present else f"Leave out --{option}."
                raise EditwrightError(f'There is no {option} "{config if option == "config" else split}". {others}')
        elif single and len(present) > 1:
            wanted = next((name for name in usual if name in present), None)
            if not wanted:
                raise EditwrightError(
                    f"This data set has several {option}s. Add --{option} with one of: {', '.join(present)}."
                )
        left = [part for part in left if wanted in (None, getattr(part, option))]
    return left


def _declared(card: Mapping[str, Any]) -> Iterator[tuple[Part, str]]:
    configs = card.get("configs")
    for config in configs if isinstance(configs, list) else ():
        if not isinstance(config, dict):
            continue
        name = str(config.get("config_name") or DEFAULT_CONFIG)
        folder = f"{config['data_dir']}/" if config.get("data_dir") else ""
        for entry in _as_list(config.get("data_files")):
            split, paths = (entry.get("split"), entry.get("path")) if isinstance(entry, dict) else (None, entry)
            for path in _as_list(paths):
                yield Part(name, str(split or "train")), f"{folder}{path}"


def _part_by_name(name: str) -> Part:
    """As in `general/train-00000-of-00002.parquet`, `test/data-00000-of-00001.arrow` and `test.parquet`."""
    *folders, file = name.split("/")
    folders = [folder for folder in folders if folder != "data"]
    shard = _SHARD.match(file)
    stem = shard["split"] if shard else file.partition(".")[0]
    if stem in _SPLITS or (shard and stem != "data"):
        split = stem
    elif folders and (folders[-1] in _SPLITS or file.endswith(".arrow")):
        split = folders.pop()
    else:
        split = "train"
    return Part("/".join(folders) or DEFAULT_CONFIG, split)


def _as_list(value: object) -> Sequence[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]
