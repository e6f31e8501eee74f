"""The finishing pass, with stand-ins for the editor. To the tiny back end, a face is a red square."""

import base64
import io
import json
import shutil
from dataclasses import replace
from email.parser import BytesParser

import cv2
import numpy as np
import pytest
from PIL import Image

from editwright import Project
from editwright.anonymize.backends.loading import load_backend
from editwright.anonymize.detection.faces import Face, Patch
from editwright.anonymize.detection.photos import Photo, detect
from editwright.anonymize.finishing.crops import Crop, Unfinished
from editwright.anonymize.finishing.editing import FaceEditor, Replies
from editwright.anonymize.finishing.finisher import Finisher
from editwright.anonymize.swapping.gate import Gate
from editwright.anonymize.swapping.treatment import Swapper
from editwright.core.errors import EditwrightError
from editwright.core.images import encode, load_image
from editwright.core.models.messages import CallFailed, Moderated
from editwright.core.workspace.assets import Assets
from editwright.workflows.curating.finishing import _registered
from support.curator import editwright, rows_of
from support.endpoint import Response
from support.faces import answer, clearance_of, pixels_of, with_red_squares
from support.retouching import retouched
from support.tiny_insightface import red_square_photo

EDITOR = """
from pathlib import Path
from support.retouching import retouched

def edit(images, instruction):
    here = Path(__file__).parent
    with (here / "asked.txt").open("a") as log:
        print(instruction, file=log)
    if (here / "down").exists():
        raise RuntimeError("out of memory")
    return retouched(images[0])
"""


def calls(folder):
    return len((folder / "asked.txt").read_text().splitlines())


def editor_of(function):
    def edit(crop, instruction):
        return encode(function(Image.open(io.BytesIO(crop))), lossless=True)

    return FaceEditor("stand-in", "stand-in", edit, _registered)


class Bench:
    """Some photos with their plain swaps. The second is the target of the first."""

    def __init__(self, folder, backend, *images):
        self.backend = load_backend(backend)
        self.assets = Assets(folder / "images")
        self.folder = folder
        self.photos = []
        for index, image in enumerate(images):
            pixels = np.asarray(image)
            faces = detect(self.backend, pixels)
            self.photos.append(Photo(str(index), pixels.copy, True, image.size, faces, edit_of=0 if index else None))
        self.gate = Gate(self.backend, [face.embedding for photo in self.photos for face in photo.faces])
        self.plain = Swapper(self.backend, None, "blur").treat(self.photos, self.gate, 0, self.assets.add)

    def finish(self, function):
        finisher = Finisher(self.backend, editor_of(function), self.folder / "replies")
        return finisher.finish(self.photos, self.plain, self.gate, self.assets)

    def pixels(self, outcome):
        return np.asarray(self.assets.open(outcome.output), np.float32)


@pytest.fixture
def bench(tmp_path, tiny_backend):
    return Bench(tmp_path, "insightface", red_square_photo(1))


@pytest.fixture
def project(curator, endpoint, tiny_backend):
    with_red_squares(curator, endpoint, [red_square_photo(1)])
    (curator.root / "mine.py").write_text(EDITOR)
    return curator


def raising(error):
    def function(image):
        raise error

    return function


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda image: image.resize((1024, 1024)), "the editor changed nothing"),
        (lambda image: Image.new("RGB", (512, 512)), "the editor sent a blank picture"),
        (lambda image: Image.new("RGB", (1, 1), "white"), "the editor sent a blank picture"),
        (lambda image: image.crop((100, 60, 400, 360)), "does not line up"),
        (lambda image: red_square_photo(1), "does not line up"),
        (raising(CallFailed("timed out")), "the editor gave no reply: timed out"),
        (raising(Moderated("unsafe")), "the editor refused it: unsafe"),
    ],
)
def test_after_a_useless_reply_the_plain_swap_stays_with_the_reason(bench, function, reason):
    (outcome,) = bench.finish(function)
    assert outcome.output == bench.plain[0].output
    assert reason in outcome.faces[0].unfinished_because and not outcome.faces[0].finished


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda finding: ([replace(finding, passed=False)], []), "too like the original"),
        (lambda finding: ([replace(finding, detected=False)], []), "no longer finds"),
        (lambda finding: ([replace(finding, embeddings=-finding.embeddings)], []), "another person"),
        (lambda finding: ([finding], [Face.drawn((0, 0, 30, 30))]), "another face"),
    ],
)
def test_a_finish_that_the_gate_turns_down_is_not_stored(bench, monkeypatch, change, reason):
    inspect = bench.gate.inspect
    monkeypatch.setattr(bench.gate, "inspect", lambda photo, data: change(inspect(photo, data)[0][0]))
    stored = set(bench.assets.folder.rglob("*"))
    (outcome,) = bench.finish(retouched)
    assert outcome.output == bench.plain[0].output and reason in outcome.faces[0].unfinished_because
    assert outcome.faces[0].embeddings == bench.plain[0].faces[0].embeddings
    assert set(bench.assets.folder.rglob("*")) == stored


def test_a_face_that_showed_only_to_the_gate_is_finished_and_gated_too(bench):
    bench.photos[0] = replace(bench.photos[0], faces=[])
    (outcome,) = bench.finish(retouched)
    (face,) = outcome.faces
    assert face.finished and face.distance >= bench.backend.margin and outcome.output != bench.plain[0].output


def test_a_person_is_finished_in_both_a_source_and_its_target_or_in_neither(tmp_path, tiny_backend):
    bench = Bench(
        tmp_path,
        "insightface",
        red_square_photo(1),
        Image.fromarray(np.roll(red_square_photo(1), 5, 1)).point(lambda level: 0.95 * level),
    )
    replies = iter([retouched, lambda image: Image.new("RGB", image.size)])
    finished = bench.finish(lambda image: next(replies)(image))
    assert [outcome.output for outcome in finished] == [outcome.output for outcome in bench.plain]
    assert all("blank" in outcome.faces[0].unfinished_because for outcome in finished)


def test_a_crop_shows_nothing_of_neighbours_or_of_what_was_marked_as_no_face():
    face = Face.drawn((100, 100, 200, 220))
    spared = (190, 150, 260, 230)
    image = np.random.default_rng(0).integers(0, 256, (320, 320, 3), np.uint8)
    other = image.copy()
    other[150:230, 190:260] = 255  # It overlaps the face.
    other[60:200, :90] = 255  # No detector found this one.
    crops = [Crop.of(pixels, face, [spared]) for pixels in (image, other)]
    assert np.array_equal(crops[0].shown, crops[1].shown) and crops[0].shown.std() > 10
    crops[0].patch.paste(other, np.zeros_like(crops[0].shown), crops[0].alpha)
    assert (other[150:230, 190:260] == 255).all() and not other[160, 140].any()
    with pytest.raises(Unfinished, match="covers it"):
        Crop.of(image, face, [(130, 100, 260, 230)])
    with pytest.raises(Unfinished, match="too small"):
        Crop.of(image, Face.drawn((100, 100, 130, 130)), [])


def test_an_editor_that_never_replies_stops_the_run_and_a_refusal_is_not_asked_twice(tmp_path):
    crops = [encode(Image.new("RGB", (4, 4), (level, 0, 0)), lossless=True) for level in range(11)]
    with pytest.raises(Moderated):
        Replies(editor_of(raising(Moderated("unsafe"))), tmp_path).to(crops[0])
    replies = Replies(editor_of(raising(CallFailed("no such model"))), tmp_path)
    with pytest.raises(Moderated, match="unsafe"):
        replies.to(crops[0])
    for crop in crops[1:-1]:
        with pytest.raises(CallFailed):
            replies.to(crop)
    with pytest.raises(EditwrightError, match="failed on all of 10 faces, last with: no such model"):
        replies.to(crops[-1])


def test_a_project_pays_once_and_gets_its_plain_swap_and_approval_back_without_the_setting(project, monkeypatch):
    assert project.run("anonymize")["finished"] is None
    answer(project, verdict="accept")
    project.run("anonymize")
    plain = clearance_of(project)
    monkeypatch.setattr(Swapper, "treat", None)  # Nothing below swaps again.
    project.set(anonymize={"finish": "mine.py:edit"})
    result = project.run("anonymize")
    finished = clearance_of(project)
    assert (result["finished"], result["unchecked"]) == (1, 1) and finished.outputs != plain.outputs
    assert "swapped and finished" in (project.root / "reports/faces.html").read_text()
    release = project.release("--preview")
    assert rows_of(release)[0]["anonymization"] == "swap:insightface+mine"
    card = (release / "README.md").read_text()
    assert "`insightface` back end" in card and "The image editor mine then retouched" in card

    project.root = shutil.move(project.root, project.root.with_name("moved"))
    with project.open(write=True) as opened:
        opened.assets.path(finished.outputs[0]).unlink()
    assert Project.open(project.root).anonymize().finished == 1  # From another working directory.
    assert clearance_of(project) == finished and calls(project.root) == 1

    project.set(anonymize={"finish": ""})
    assert project.run("anonymize")["unchecked"] == 0 and clearance_of(project) == plain


@pytest.mark.parametrize(("verdict", "finished"), [("", 1), ("accept", 0)])
def test_a_failed_call_is_repeated_unless_a_person_has_approved_the_plain_swap(project, verdict, finished):
    project.set(anonymize={"finish": "mine.py:edit"})
    (project.root / "down").touch()
    assert "The others keep the plain swap" in project.attempt("anonymize").out
    assert "1 not finished, since the editor gave no reply: RuntimeError: out of memory" in project.why("0.png")
    (project.root / "down").unlink()
    answer(project, verdict=verdict)
    assert [project.run("anonymize")["finished"] for _ in range(2)] == [finished] * 2
    assert calls(project.root) == 1 + finished


def test_options_are_finished_before_they_are_shown_and_a_derived_source_follows(curator, endpoint, tiny_backend):
    with_red_squares(curator, endpoint, [red_square_photo(1)], derive="grey")
    (curator.root / "mine.py").write_text(EDITOR)
    curator.set(anonymize={"finish": "mine.py:edit"})
    curator.run("anonymize")
    answer(curator, verdict="retry")
    curator.run("anonymize")
    options = clearance_of(curator).options
    answer(curator, verdict="B")
    assert curator.run("anonymize")["finished"] == 1
    assert clearance_of(curator).outputs == options[1] and calls(curator.root) == 4
    (row,) = rows_of(curator.release("--preview"))
    source, target = (pixels_of(image["bytes"]) for image in (*row["source_images"], row["target_image"]))
    assert abs(source[..., 0] - cv2.cvtColor(target, cv2.COLOR_RGB2GRAY).astype(int))[100:156, 120:176].mean() < 1


def test_an_endpoint_gets_only_the_swapped_face_of_a_folder(tmp_path, endpoint, tiny_backend):
    forms = []

    def edits(method, path, headers, body):
        message = BytesParser().parsebytes(f"Content-Type: {headers['Content-Type']}\r\n\r\n".encode() + body)
        parts = message.get_payload()
        forms.append(
            {part.get_param("name", header="content-disposition"): part.get_payload(decode=True) for part in parts}
        )
        reply = encode(retouched(Image.open(io.BytesIO(forms[-1]["image"]))), lossless=False)
        return Response(json.dumps({"data": [{"b64_json": base64.b64encode(reply).decode()}]}))

    endpoint.other = edits
    (tmp_path / "in").mkdir()
    red_square_photo(1).save(tmp_path / "in/a.png")
    assert editwright("faces", tmp_path / "in", tmp_path / "plain").code == 0
    flags = "--finish", "lab/painter", "--finish-url", endpoint.url, "--finish-option", "quality=high"
    result = editwright("faces", tmp_path / "in", tmp_path / "out", *flags, "--json")
    assert json.loads(result.out)["images"][0]["faces"][0]["finished"] is True
    (form,) = forms
    assert (form["model"], form["quality"]) == (b"lab/painter", b"high") and b"photograph" in form["prompt"]
    (seen,) = detect(load_backend("insightface"), np.asarray(red_square_photo(1)))
    middle = np.s_[180:330, 180:330]
    for folder, is_sent in (("plain", True), ("in", False)):
        patch = Patch.around(np.asarray(load_image(tmp_path / folder / "a.png")), seen.face, 512, 512)
        assert np.array_equal(patch.pixels[middle], pixels_of(form["image"])[middle]) is is_sent

    assert "add --overwrite" in editwright("faces", tmp_path / "in", tmp_path / "out", *flags).err and len(forms) == 1
    assert (
        '--finish "lab/painter" needs --finish-url'
        in editwright("faces", tmp_path / "in", tmp_path / "x", *flags[:2]).err
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"finish_url": "http://127.0.0.1:1/v1"}, "need `finish`"),
        ({"finish": "painter"}, "needs `finish_url`"),
        ({"finish": "gone.py:edit"}, "gone.py, which is to finish the faces, does not exist"),
    ],
)
def test_a_setting_that_cannot_work_says_why(curator, settings, message):
    curator.set(anonymize=settings)
    assert message in curator.error("anonymize")


@pytest.mark.real
def test_a_real_face_takes_the_editors_detail_but_not_its_shift_or_its_cast(tmp_path, shared, monkeypatch):
    monkeypatch.setattr(load_backend("portable"), "candidates", 6)
    bench = Bench(tmp_path, "portable", load_image(shared / "corpus/donors/donor_00.png").resize((256, 256)))
    (outcome,) = bench.finish(retouched)
    (face,) = outcome.faces
    assert face.finished and bench.gate.passes(np.array(face.embeddings), np.array(face.original))
    before, after = bench.pixels(bench.plain[0]), bench.pixels(outcome)
    left, top, right, bottom = face.box
    inside = np.s_[top:bottom, left:right]
    shift, _ = cv2.phaseCorrelate(before[inside].mean(axis=2), after[inside].mean(axis=2))
    assert np.hypot(*shift) < 0.5 and abs((after - before)[inside].mean(axis=(0, 1))).max() < 1
    assert abs(after - before)[inside].mean() > 1
    after[max(top - 8, 0) : bottom + 8, max(left - 8, 0) : right + 8] = 0
    assert np.array_equal(after[after > 0], before[after > 0])
