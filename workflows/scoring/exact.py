"""Scoring one output against its target."""

from PIL import Image

from ...core.images import upright_rgb
from ...evaluation.measures.exactness import ExactScore, PinnedEdit
from ..arguments import public


@public
def score_exact(source: Image.Image, target: Image.Image, output: Image.Image) -> ExactScore:
    """Score an output for an edit that has one right result, with no judge.

    Resampling, a slight rescaling, a slight change of tone, noise and JPEG are forgiven. The sizes may differ.
    """
    return PinnedEdit(upright_rgb(source), upright_rgb(target)).score(upright_rgb(output))
