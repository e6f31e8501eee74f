"""Target images: a file whose metadata has `target` names the image that a correct edit of it gives."""

import json
from collections.abc import Sequence

from ...core.progress import notice
from ...core.workspace.catalog import SourceFile

_ROLE = "the target of "


def target_of(file: SourceFile) -> str | None:
    """Its path within the same source."""
    return json.loads(file.columns).get("target") if '"target"' in file.columns else None


def is_target(file: SourceFile) -> bool:
    return file.reason.startswith(_ROLE)


def split_targets(files: Sequence[SourceFile]) -> tuple[list[SourceFile], list[SourceFile]]:
    """The files that may be picked, and mere targets, which are neither screened nor taken for copies."""
    owners = {(file.source, path): file for file in files if (path := target_of(file))}
    ordinary, targets = [], []
    for file in files:
        if file.status == "ok" and (owner := owners.get((file.source, file.path))) and not target_of(file):
            targets.append(
                file._replace(
                    reason=_ROLE + owner.path, license=file.license or owner.license, author=file.author or owner.author
                )
            )
        else:
            ordinary.append(file)
    return ordinary, targets


def targets_by_image(files: Sequence[SourceFile], *, warn: bool = False) -> dict[str, SourceFile]:
    wanted = {file: path for file in files if file.status == "ok" and (path := target_of(file))}
    by_path = {(file.source, file.path): file for file in files if file.status == "ok"} if wanted else {}
    if warn and (lost := [file for file, path in wanted.items() if (file.source, path) not in by_path]):
        notice(f'{lost[0].path}: its target "{wanted[lost[0]]}" is missing or unusable ({len(lost)} such in all).')
    return {
        file.image or "": by_path[file.source, path] for file, path in wanted.items() if (file.source, path) in by_path
    }
