"""A dataset on the Hugging Face Hub, as a folder in the Hub's cache."""

from pathlib import Path

from ...core.errors import EditwrightError, first_line
from ...core.formats.hashing import digest
from ...core.models.hub import quiet_libraries
from ...core.progress import notice
from ...core.project import OpenProject
from ...core.settings import Source
from .metadata import SIDECARS


def dataset_folder(project: OpenProject, source: Source) -> Path:
    """Download a dataset, at the commit that was first used. No code from the dataset is run."""
    fact = f"dataset-folder:{digest(source.dataset, source.include)}"
    folder = project.db.fact(fact)
    if folder and Path(folder).is_dir():
        return Path(folder)
    quiet_libraries()
    from huggingface_hub import snapshot_download

    repository, _, wanted = source.dataset.partition("@")
    sidecars = [glob.rpartition(".")[0] + suffix for glob in source.include if "." in glob for suffix in SIDECARS]
    notice(f"Downloading the dataset {repository}")
    try:
        folder = snapshot_download(
            repository,
            repo_type="dataset",
            revision=project.db.fact(f"pin:dataset:{source.dataset}") or wanted or None,
            allow_patterns=[*source.include, *sidecars, "*metadata.*"] if source.include else None,
            token=project.secret("HF_TOKEN") or None,
        )
    except Exception as error:
        raise EditwrightError(
            f'Cannot download the dataset "{repository}" ({first_line(error)}). Check its name and the network; '
            "for a private or gated one, set HF_TOKEN in .env."
        ) from error
    project.db.set_fact(f"pin:dataset:{source.dataset}", Path(folder).name)
    project.db.set_fact(fact, folder)
    return Path(folder)
