"""Target images: a file whose metadata has `target` names the image that a correct edit of it gives."""

import json
from collections.abc import Sequence

from ...core.progress import notice
from ...core.workspace.catalog import SourceFile

_ROLE = "the target of "


def target_of(file: SourceFile) -> str | None:
    """The path of a file's target within the same source, if it has one."""
    return json.loads(file.columns).get("target") if '"target"' in file.columns else None


def is_target(file: SourceFile) -> bool:
    return file.reason.startswith(_ROLE)


def split_targets(files: Sequence[SourceFile]) -> tuple[list[SourceFile], list[SourceFile]]:
    """The files that may be picked, and mere targets, which are neither screened nor taken for copies."""
    owners = {(file.source, path): file for file in files if (path := target_of(file))}
    ordinary = []
    targets = []
    for file in files:
        owner = owners.get((file.source, file.path))
        if owner and file.status == "ok" and not target_of(file):
            targets.append(
                file._replace(
                    reason=_ROLE + owner.path, license=file.license or owner.license, author=file.author or owner.author
                )
            )
        else:
            ordinary.append(file)
    return ordinary, targets


def targets_by_image(files: Sequence[SourceFile], *, warn: bool = False) -> dict[str, SourceFile]:
    """The target of each image that has a usable one."""
    wanted = {file: path for file in files if file.status == "ok" and (path := target_of(file))}
    if not wanted:
        return {}
    by_path = {(file.source, file.path): file for file in files if file.status == "ok"}
    lost = [file for file, path in wanted.items() if (file.source, path) not in by_path]
    if warn and lost:
        notice(f'{lost[0].path}: its target "{wanted[lost[0]]}" is missing or unusable ({len(lost)} such in all).')
    return {
        file.image or "": by_path[file.source, path] for file, path in wanted.items() if (file.source, path) in by_path
    }
