"""Putting a release on the Hugging Face Hub as one commit with a tag."""

import re
import tempfile
from collections.abc import Generator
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
    repo: str
    version: str
    private: bool
    uploaded: list[str]
    removed: list[str]
    commit: str | None  # None in a dry run


def publish(release: Path, repo: str, token: str | None, *, public: bool, dry_run: bool) -> Published:
    """Run again after a failure, it sends only the files that the Hub lacks."""
    if not re.fullmatch(r"\w[\w.-]*/[\w.-]+", repo):
        raise EditwrightError(
            f'"{repo}" is not a dataset\'s name. Give --repo ORG/NAME, or set `repo` under [release].'
        )
    manifest = verify(release)
    if manifest["part"] != "public":
        raise EditwrightError(f"{release} is a held-out part, which is never published. Name one in releases/.")
    quiet_libraries()
    from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi

    api: Any = HfApi(token=token)
    tag, ours, where = (
        manifest["version"],
        (release / checksums.FILE_NAME).read_text(),
        {"repo_id": repo, "repo_type": "dataset"},
    )
    names = [*checksums.listed_in(ours), checksums.FILE_NAME]
    with _plainly(repo):
        info = api.repo_info(**where) if api.repo_exists(**where) else None
        private = info.private if info else not public
        if not (private or public):
            raise EditwrightError(f"{repo} is public. Add --public to publish there, or name another dataset.")
        if private and public:
            raise EditwrightError(
                f"{repo} is private, and may hold earlier versions. "
                "Make it public in its settings on the Hub, or leave out --public."
            )
        tags = {ref.name: ref.target_commit for ref in api.list_repo_refs(**where).tags} if info else {}
        if tag in tags:
            if _remote_checksums(api, repo, tag) != ours:
                raise EditwrightError(
                    f"{repo} has other content under the tag {tag}, and a tag is never moved. "
                    "Release a new version with `editwright release --version`."
                )
            return Published(repo, tag, private, [], [], tags[tag])
        if later := [
            name
            for name in tags
            if (other := Version.parse(name)) and (own := Version.parse(tag)) and other.order > own.order
        ]:
            raise EditwrightError(
                f"{repo} already has {later[0]}, and publishing {tag} would take its main branch back. "
                "Publish a later version."
            )
        present = {file.rfilename for file in info.siblings or []} - {".gitattributes"} if info else set()
        if present - {"README.md"} and checksums.FILE_NAME not in present:
            raise EditwrightError(
                f"{repo} holds files that are not an Editwright release. Name an empty or new dataset."
            )
        theirs = (
            checksums.listed_in(_remote_checksums(api, repo, info.sha))
            if info and checksums.FILE_NAME in present
            else {}
        )
        stale = sorted(name for name in present - set(names) if name.startswith("data/") or name in theirs)
        if dry_run:
            return Published(repo, tag, private, names, stale, None)
        if not info:
            api.create_repo(**where, private=private)
        operations = [*(CommitOperationAdd(name, release / name) for name in names), *map(CommitOperationDelete, stale)]
        commit = api.create_commit(
            **where, operations=operations, commit_message=f"Release {tag}", parent_commit=info and info.sha
        ).oid
        if _remote_checksums(api, repo, commit) != ours:
            raise EditwrightError(
                f"The commit on {repo} does not hold this release, so it was not tagged. Run this again."
            )
        api.create_tag(**where, tag=tag, revision=commit)
    return Published(repo, tag, private, names, stale, commit)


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
def _plainly(repo: str) -> Generator[None]:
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
