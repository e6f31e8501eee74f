import json
from types import SimpleNamespace

import onnxruntime
import pytest

from editwright.anonymize.review.figures import gate_figures
from editwright.anonymize.swapping.outcomes import FaceResult, Outcome
from support.curator import editwright
from support.tiny_insightface import red_square_photo

BACKEND = SimpleNamespace(name="line", match=1.0, margin=1.5)


def face(person, original, new, reason=""):
    """One whose embeddings are points on a line."""
    return FaceResult(
        box=(0, 0, 9, 9),
        action="blurred" if reason else "swapped",
        reason=reason,
        person=person,
        distance=abs(new - original),
        detected=not reason,
        original=(original,),
        embeddings=((new,),),
    )


def test_the_figures_count_matches_and_rank_1_among_all_originals():
    faces = (face(0, 0, 0.5), face(0, 3, 0.25), face(1, 10, 19), face(2, 20, 40, "it is tiny"))
    held = Outcome(output=None, faces=(face(3, 50, 50),))
    figures = gate_figures([Outcome(output="a", faces=faces), held], BACKEND, seconds=10)
    assert (figures.swapped, figures.blurred_because, figures.held_back) == (3, {"it is tiny": 1}, 1)
    assert (figures.least_distance, figures.median_distance, figures.seconds_per_face) == (0.5, 2.75, 2)
    assert (figures.match_original, figures.match_another_photo) == (1, 1)
    assert (figures.rank_1, figures.chance) == pytest.approx((2 / 3, (2 + 2 + 1) / 15))


def test_what_cannot_be_measured_has_no_figure():
    alone = gate_figures([Outcome(output="a", faces=(face(0, 0, 2),))], BACKEND, seconds=1)
    assert alone.rank_1 is None and "needs two or more people" in dict(alone.rows()).values()
    faceless = gate_figures([Outcome(output="a")], BACKEND, seconds=1)
    assert (faceless.least_distance, faceless.seconds_per_face, len(faceless.rows())) == (None, None, 4)


@pytest.fixture
def faces(tiny_backend, tmp_path):
    (tmp_path / "in").mkdir()
    for seed in (1, 2):
        red_square_photo(seed).save(tmp_path / f"in/{seed}.png")
    return lambda *options: editwright("faces", tmp_path / "in", tmp_path / "out", *options)


def test_an_audit_gives_the_figures_in_the_terminal_as_json_and_on_the_page(faces, tmp_path):
    page = tmp_path / "audit.html"
    for text in (faces("--audit", page).out, page.read_text()):
        assert "margin 1.265, match under 1.183" in text and "(chance: 50.0%)" in text and "flatter" in text
    figures = json.loads(faces("--audit", page, "--json").out)["figures"]
    assert (figures["swapped"], figures["match_original"]) == (2, 0) and figures["least_distance"] >= figures["margin"]
    assert json.loads(faces("--json").out)["figures"] is None


@pytest.mark.parametrize(
    ("offered", "starts", "said"),
    [
        ([], False, "runs on the CPU. For an NVIDIA GPU"),
        (["CUDAExecutionProvider"], True, "runs on the GPU, through CUDA"),
        (["CUDAExecutionProvider"], False, "CUDA did not start"),
    ],
)
def test_insightface_asks_for_a_gpu_that_is_offered_and_says_what_it_got(faces, monkeypatch, offered, starts, said):
    asked = []

    class Session(onnxruntime.InferenceSession):
        """Runs on the CPU, whatever it reports."""

        def __init__(self, file, providers, provider_options):
            asked.append(providers)
            super().__init__(file, providers=["CPUExecutionProvider"])

        def get_providers(self):
            return asked[0] if starts else super().get_providers()

    monkeypatch.setattr(onnxruntime, "InferenceSession", Session)
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: None)
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [*offered, "CPUExecutionProvider"])
    result = faces()
    assert result.code == 0 and said in result.err and asked == [[*offered, "CPUExecutionProvider"]] * 3
