"""Which images a task may draw from."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from ..core.catalog import SourceFile
from ..core.tasks import Task
from .embeddings import Embeddings


def pool_of(task: Task, files: Sequence[SourceFile], embeddings: Embeddings, factor: int) -> list[str]:
    """Images in the task's folders; of those, the ones nearest its prompts, if the model reads text."""
    folders = [PurePosixPath(folder.replace("\\", "/")) for folder in task.pool.folders]
    images = sorted(
        file.image
        for file in files
        if file.image and (not folders or any(PurePosixPath(file.path).is_relative_to(f) for f in folders))
    )
    size = task.quota * task.images * factor
    if len(images) <= size or (prompts := embeddings.of_texts(task.pool.prompts or [task.suitable])) is None:
        return images
    fit = (embeddings.of_images(images) @ prompts.T).max(axis=1)
    return sorted(images[row] for row in (-fit).argsort(kind="stable")[:size])
