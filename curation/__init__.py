"""Stage 2: from folders of files to a varied selection of images for each task."""

from .selection.kcenter import k_center

__all__ = ["k_center"]
