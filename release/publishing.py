"""Putting a release on the Hugging Face Hub as one commit with a tag."""

import re
import tempfile
from collections.abc import Collection, Generator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..core.errors import EditwrightError
from ..core.formats.versions import Version
from ..core.models.hub import quiet_libraries
from .contents import checksums
from .verify import verify


@dataclass(frozen=True)
class Published:
    """What publishing did to a dataset on the Hub, or would do."""

    repo: str
    version: str
    private: bool
    uploaded: list[str]
    removed: list[str]
    commit: str | None  # None in a dry run


def publish(release: Path, repo: str, token: str | None, *, public: bool, dry_run: bool) -> Published:
    """Upload a release and tag it. A run after a failure sends only the files that the Hub lacks."""
    if not re.fullmatch(r"\w[\w.-]*/[\w.-]+", repo):
        raise EditwrightError(
            f'"{repo}" is not a dataset\'s name. Give --repo ORG/NAME, or set `repo` under [release].'
        )
    manifest = verify(release)
    if manifest.part != "public":
        raise EditwrightError(f"{release} is a held-out part, which is never published. Name one in releases/.")
    quiet_libraries()
    from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi

    api: Any = HfApi(token=token)
    tag = manifest.version
    where = {"repo_id": repo, "repo_type": "dataset"}
    listing = (release / checksums.FILE_NAME).read_text()
    names = [*checksums.listed_in(listing), checksums.FILE_NAME]
    with _explaining_errors(repo):
        info = api.repo_info(**where) if api.repo_exists(**where) else None
        private = info.private if info else not public
        _check_visibility(repo, is_private=private, wants_public=public)
        tags = {ref.name: ref.target_commit for ref in api.list_repo_refs(**where).tags} if info else {}
        if tag in tags:
            if _remote_checksums(api, repo, tag) != listing:
                raise EditwrightError(
                    f"{repo} has other content under the tag {tag}, and a tag is never moved. "
                    "Release a new version with `editwright release --version`."
                )
            return Published(repo, tag, private, [], [], tags[tag])
        _check_is_latest(repo, tag, tags)
        stale = _stale_files(api, repo, info, names) if info else []
        if dry_run:
            return Published(repo, tag, private, names, stale, None)

        if not info:
            api.create_repo(**where, private=private)
        operations = [*(CommitOperationAdd(name, release / name) for name in names), *map(CommitOperationDelete, stale)]
        commit = api.create_commit(
            **where, operations=operations, commit_message=f"Release {tag}", parent_commit=info.sha if info else None
        ).oid
        if _remote_checksums(api, repo, commit) != listing:
            raise EditwrightError(
                f"The commit on {repo} does not hold this release, so it was not tagged. Run this again."
            )
        api.create_tag(**where, tag=tag, revision=commit)
    return Published(repo, tag, private, names, stale, commit)


def _check_visibility(repo: str, *, is_private: bool, wants_public: bool) -> None:
    if not is_private and not wants_public:
        raise EditwrightError(f"{repo} is public. Add --public to publish there, or name another dataset.")
    if is_private and wants_public:
        raise EditwrightError(
            f"{repo} is private, and may hold earlier versions. "
            "Make it public in its settings on the Hub, or leave out --public."
        )


def _check_is_latest(repo: str, tag: str, tags: Collection[str]) -> None:
    version = Version.parse(tag)
    for name in tags:
        published = Version.parse(name)
        if version and published and published.order > version.order:
            raise EditwrightError(
                f"{repo} already has {name}, and publishing {tag} would take its main branch back. "
                "Publish a later version."
            )


def _stale_files(api: Any, repo: str, info: Any, names: Collection[str]) -> list[str]:
    """List an earlier release's files that this one lacks. Refuses a dataset that holds something else."""
    present = {file.rfilename for file in info.siblings or []} - {".gitattributes"}
    if checksums.FILE_NAME not in present:
        if present - {"README.md"}:
            raise EditwrightError(
                f"{repo} holds files that are not an Editwright release. Name an empty or new dataset."
            )
        return []
    earlier = checksums.listed_in(_remote_checksums(api, repo, info.sha))
    return sorted(name for name in present - set(names) if name.startswith("data/") or name in earlier)


def _remote_checksums(api: Any, repo: str, revision: str) -> str:
    from huggingface_hub.errors import RemoteEntryNotFoundError

    with tempfile.TemporaryDirectory() as cache:  # A cached copy would hide what the Hub has now.
        try:
            return Path(
                api.hf_hub_download(repo, checksums.FILE_NAME, repo_type="dataset", revision=revision, cache_dir=cache)
            ).read_text()
        except RemoteEntryNotFoundError:
            return ""


@contextmanager
def _explaining_errors(repo: str) -> Generator[None]:
    """Turn whatever the Hub's client raises into a message with a fix."""
    try:
        yield
    except EditwrightError:
        raise
    except Exception as error:  # The client raises from several HTTP and upload libraries.
        cause = error.__cause__ or error
        if getattr(getattr(error, "response", None), "status_code", None) in (401, 403):
            raise EditwrightError(
                f"The Hub refused access to {repo}. Set HF_TOKEN in .env to a token that may write there."
            ) from error
        said = " ".join(str(cause).split())[:200] or type(cause).__name__
        raise EditwrightError(
            f"Publishing to {repo} failed ({said}). Run this again; files that arrived are not sent twice."
        ) from error
