"""Measuring one sample's candidates outside and inside the edit's region."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any, TypeVar

import numpy as np
from PIL import Image

from ...core.boxes import Box
from ...core.formats.hashing import digest
from ...core.workspace.folder import Workspace
from ...evaluation.benchmarks.cases import Case
from .damage import Array, aligned, is_edited, lightness_ssim, mask_of, outside, restored, ssim_within
from .networks import Networks
from .preferring import Measured, Metric
from .regions import Region, in_pixels

Value = TypeVar("Value")

CHANGE = Metric("outside", "change", primary=True, tolerance=0.02, sign=-1)
LPIPS = Metric("outside", "LPIPS", primary=True, tolerance=0.01, sign=-1)
SSIM = Metric("outside", "SSIM", primary=False, tolerance=0.01)
EMD = Metric("outside", "patch EMD", primary=False, tolerance=0.01, sign=-1)
LIGHTNESS = Metric("inside", "L-channel SSIM", primary=True, tolerance=0.03)
DEPTH = Metric("inside", "depth SSIM", primary=True, tolerance=0.01)
SUBJECT = Metric("inside", "DINO similarity", primary=True, tolerance=0.03)

# Measures are taken at this size, where they are quick and less moved by resampling.
_SIDE = 512


class Meter:
    """Measures outputs against their source. Values are kept in the workspace, so a new model costs only its own."""

    def __init__(self, workspace: Workspace, networks: Networks) -> None:
        self._workspace = workspace
        self.networks = networks
        # A source and an output, read only if some value is not known yet.
        self._aligned = lru_cache(2)(self._align)

    def of_object(self, case: Case, edit: str, region: Region, output: str) -> Measured:
        """Measure an edit of an object: the damage outside its region, and what this kind of edit keeps inside."""
        networks = self.networks
        output_boxes = region.outputs.get(output)
        subject = case.sources, output, region.boxes
        values = self.outside(case, region.boxes, output)

        def depth_ssim() -> float:
            source, edited, mask = self._with_mask(case, output, region.source)
            return ssim_within(networks.depth(source), networks.depth(edited), mask, 1)

        def likeness() -> float:
            source, edited = self.open(case.sources[0]), self.open(output)
            before = crop(source, region.source[0]) if edit == "size" else self.open(case.sources[-1])
            return self.similarity(before, crop(edited, (output_boxes or region.boxes)[0]))

        if edit == "colour":
            values[LIGHTNESS] = self.kept(
                (LIGHTNESS, subject), lambda: lightness_ssim(*self._with_mask(case, output, region.source))
            )
        elif edit == "material" and networks.has("depth"):
            values[DEPTH] = self.kept((DEPTH, subject, networks.used["depth"]), depth_ssim)
        elif (edit == "size" or (edit == "reference" and len(case.sources) > 1)) and networks.has("dino"):
            values[SUBJECT] = self.kept((SUBJECT, subject, edit, output_boxes, networks.used["dino"]), likeness)
        if edit in ("add", "replace", "size", "reference") and not output_boxes:
            return Measured(values, edited=False)  # What was to appear has not been found.
        return Measured(values, edited=self.edited(case, [*region.source, *(output_boxes or ())], output))

    def outside(self, case: Case, boxes: Sequence[Box], output: str) -> dict[Metric, float]:
        """Measure the damage outside the boxes, by every metric that is available."""
        networks = self.networks
        subject = case.sources[0], output, boxes

        @cache
        def masked() -> tuple[Array, Array, Array]:
            source, edited, mask = self._with_mask(case, output, boxes)
            return source, restored(source, edited, mask), mask

        def drift() -> float:
            return self._aligned(case.sources[0], output, _hashable(boxes))[3]

        change, ssim = self.kept((CHANGE, subject), lambda: outside(*masked(), drift()))
        values = {CHANGE: change, SSIM: ssim}
        if networks.has("lpips"):
            key = LPIPS, subject, networks.used["lpips"]
            values[LPIPS] = self.kept(key, lambda: networks.perceptual_distance(*masked()[:2]))
        if networks.has("dino"):
            values[EMD] = self.kept((EMD, subject, networks.used["dino"]), lambda: self._earth_movers(*masked()))
        return values

    def edited(self, case: Case, boxes: Sequence[Box], output: str) -> bool:
        def measure() -> bool:
            source, edited, mask = self._with_mask(case, output, boxes)
            return bool(mask.any()) and is_edited(source, edited, mask)

        return self.kept(("edited", case.sources[0], output, boxes), measure)

    def similarity(self, first: Array, second: Array) -> float:
        return float(self.networks.features(first)[0] @ self.networks.features(second)[0])

    def open(self, asset: str) -> Array:
        return np.asarray(self._workspace.assets.open(asset, _SIDE))

    def kept(self, key: Sequence[object], measure: Callable[[], Value]) -> Value:
        """The value that is stored under this key, measured first if there is none."""
        name = "registered:" + digest(str(key[0]), *key[1:])[:32]
        value = self._workspace.db.fact(name)
        if value is None:
            value = measure()
            self._workspace.db.set_fact(name, value)
        return value

    def _with_mask(self, case: Case, output: str, boxes: Sequence[Box]) -> tuple[Array, Array, Array]:
        return self._aligned(case.sources[0], output, _hashable(boxes))[:3]

    def _align(self, source: str, output: str, boxes: Sequence[Box]) -> tuple[Array, Array, Array, float]:
        pixels = self.open(source)
        mask = mask_of(in_pixels(boxes, pixels.shape), pixels.shape)
        edited, drift = aligned(Image.fromarray(pixels), self._workspace.assets.open(output, _SIDE), mask)
        return pixels, edited, mask, drift

    def _earth_movers(self, source: Array, edited: Array, mask: Array) -> float:
        """The earth mover's distance between the two sets of patch features. Unlike SSIM, it forgives a small shift."""
        import ot

        first, second = (self.networks.features(image)[1] for image in (source, edited))
        covered = np.asarray(Image.fromarray(mask.astype(np.float32)).resize(first.shape[:2], Image.Resampling.BOX))
        free = covered <= max(0.5, covered.min())
        distance: Any = ot.emd2([], [], np.maximum(1 - first[free] @ second[free].T, 0))
        return float(distance)


def _hashable(boxes: Sequence[Box]) -> tuple[Box, ...]:
    return tuple((x0, y0, x1, y1) for x0, y0, x1, y1 in boxes)


def crop(image: Array, box: Box) -> Array:
    rows, columns = np.nonzero(mask_of(in_pixels([box], image.shape), image.shape))
    return image[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1] if len(rows) else image
