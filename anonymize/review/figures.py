"""What the gate's recogniser makes of a folder's swapped faces, taken together."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median
from typing import TYPE_CHECKING

from ..swapping.outcomes import FaceResult, Outcome

if TYPE_CHECKING:
    from ..backends.interface import Backend

CAVEAT = (
    "These figures flatter the swap: they come from the gate's own recogniser, which every new face was chosen to get "
    "past. Another recogniser may match more of them."
)


@dataclass(frozen=True)
class GateFigures:
    """The figures of the images that were written. From `least_distance` to `chance` they are of swapped faces."""

    backend: str
    swapped: int
    blurred: int
    blurred_because: dict[str, int]
    held_back: int  # images
    margin: float  # the back end's least distance for a swap
    match: float  # the distance under which it takes two faces for one person
    least_distance: float | None  # from the original
    median_distance: float | None
    still_detected: int
    match_original: int
    match_another_photo: int  # of the same person
    rank_1: float | None  # the share whose nearest original is of their own person; None with under two people
    chance: float | None  # the same share, if the nearest were drawn at random
    seconds_per_face: float | None  # to find, change and gate it, with the models and donors loaded

    def rows(self) -> list[tuple[str, str]]:
        """Each figure's name and value, as the terminal and the audit page show them."""
        rows = [
            ("Back end", self.backend),
            ("Faces swapped", f"{self.swapped:,}"),
            ("Faces blurred", f"{self.blurred:,}"),
        ]
        rows += [(f"Blurred because {reason}", f"{number:,}") for reason, number in self.blurred_because.items()]
        rows.append(("Images held back", f"{self.held_back:,}"))
        if self.swapped:
            ranking = "needs two or more people"
            if self.rank_1 is not None:
                ranking = f"{self.rank_1:.1%} (chance: {self.chance:.1%})"
            of_swapped = f"of {self.swapped:,}"
            rows += [
                ("Distance from the original", f"least {self.least_distance:.3f}, median {self.median_distance:.3f}"),
                ("Thresholds", f"margin {self.margin:.3f}, match under {self.match:.3f}"),
                ("Still detected as a face", f"{self.still_detected:,} {of_swapped}"),
                ("Match their original", f"{self.match_original:,} {of_swapped}"),
                ("Match another photo of the person", f"{self.match_another_photo:,} {of_swapped}"),
                ("Rank-1 among the folder's originals", ranking),
            ]
        if self.seconds_per_face is not None:
            rows.append(("Seconds a face", f"{self.seconds_per_face:.2f}"))
        return rows


@dataclass(frozen=True)
class _Recognised:
    """How one swapped face stands with the folder's originals."""

    matches_original: bool
    matches_another_photo: bool
    ranks_first: bool
    chance: float


def gate_figures(outcomes: Sequence[Outcome], backend: "Backend", seconds: float) -> GateFigures:
    """`outcomes` are of one treatment, so that their faces' `person` numbers compare. It took `seconds`."""
    found = [face for outcome in outcomes for face in outcome.faces]
    written = [face for outcome in outcomes if outcome.output for face in outcome.faces]
    swapped = [face for face in written if face.action == "swapped"]
    distances = [face.distance for face in swapped]
    recognised = _recognise(swapped, found, backend.match)
    can_rank = bool(swapped) and len({face.person for face in found}) > 1
    return GateFigures(
        backend=backend.name,
        swapped=len(swapped),
        blurred=len(written) - len(swapped),
        blurred_because=dict(Counter(face.reason for face in written if face.action == "blurred").most_common()),
        held_back=sum(outcome.output is None for outcome in outcomes),
        margin=backend.margin,
        match=backend.match,
        least_distance=min(distances, default=None),
        median_distance=round(median(distances), 4) if distances else None,
        still_detected=sum(face.detected for face in swapped),
        match_original=sum(face.matches_original for face in recognised),
        match_another_photo=sum(face.matches_another_photo for face in recognised),
        rank_1=fmean(face.ranks_first for face in recognised) if can_rank else None,
        chance=fmean(face.chance for face in recognised) if can_rank else None,
        seconds_per_face=round(seconds / len(found), 3) if found else None,
    )


def _recognise(swapped: Sequence[FaceResult], found: Sequence[FaceResult], match: float) -> list[_Recognised]:
    """Compare each swapped face with the original of every face that was found. Its nearest embedding counts."""
    import numpy as np

    originals = np.array([face.original for face in found])
    people = np.array([face.person for face in found])
    row_of = {id(face): row for row, face in enumerate(found)}
    recognised = []
    for face in swapped:
        row = row_of[id(face)]
        distances = np.min([np.linalg.norm(originals - new, axis=1) for new in np.array(face.embeddings)], axis=0)
        same_person = people == face.person
        others = same_person.copy()
        others[row] = False
        recognised.append(
            _Recognised(
                matches_original=bool(distances[row] < match),
                matches_another_photo=bool((distances[others] < match).any()),
                ranks_first=bool(same_person[distances.argmin()]),
                chance=float(same_person.mean()),
            )
        )
    return recognised
