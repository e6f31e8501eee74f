"""Getting images to where reviewers' browsers can load them."""

import os
import shutil
from collections.abc import Collection

from ...core.progress import progress
from ...core.project import OpenProject
from .api import RemoteProject, Studio
from .server import home_of


def publish(project: OpenProject, studio: Studio, remote: RemoteProject, assets: Collection[str]) -> dict[str, str]:
    """Make these assets available on the server, and return the address of each."""
    if studio.managed:
        return _link(project, studio, remote, assets)
    return _upload(project, studio, remote, assets)


def _link(project: OpenProject, studio: Studio, remote: RemoteProject, assets: Collection[str]) -> dict[str, str]:
    """Every account can read the whole served folder, so it holds only what is shown."""
    folder = home_of(project) / "files" / "shown"
    studio.serve_folder(remote.id, folder)
    for asset in set(assets) - set(os.listdir(folder)):
        try:
            os.link(project.assets.path(asset), folder / asset)
        except OSError:
            project.assets.read(asset)  # Raises the plain error if the image is missing.
            shutil.copyfile(project.assets.path(asset), folder / asset)
    return {asset: f"/data/local-files/?d=shown/{asset}" for asset in assets}


def _upload(project: OpenProject, studio: Studio, remote: RemoteProject, assets: Collection[str]) -> dict[str, str]:
    """Uploads belong to one Label Studio project, and go when it does."""
    place = f"{remote.id} {remote.created}"
    known = dict(project.db.rows("SELECT asset, url FROM uploads WHERE place = ?", place))
    new = sorted(set(assets) - known.keys())

    with progress("Uploading images", len(new)) as advance:
        for asset in new:
            url = studio.upload(remote.id, asset[-24:], project.assets.read(asset))
            project.db.run("INSERT INTO uploads VALUES (?, ?, ?)", place, asset, url)
            known[asset] = url
            advance(1)
    return known
