"""What the terminal and the card say of faces. To the tiny back end, a face is a red square."""

from PIL import Image

from support.curator import editwright
from support.faces import answer, clearance_of, with_red_squares
from support.tiny_insightface import red_square_photo


def test_a_retry_and_a_choice_are_told_in_the_checkers_words(curator, endpoint, tiny_backend):
    with_red_squares(curator, endpoint, [red_square_photo(1)]).run("anonymize")
    answer(curator, verdict="retry")
    assert "Recorded: 1 to be treated again." in editwright("-C", curator.root, "anonymize").out
    answer(curator, verdict="B")
    assert "Recorded: 1 with an identity chosen." in editwright("-C", curator.root, "anonymize").out
    assert "choose: identity B" in curator.why(clearance_of(curator).sample)


def test_the_card_describes_one_swapped_sample(curator, endpoint, tiny_backend):
    with_red_squares(curator, endpoint, [red_square_photo(1)]).run("anonymize")
    curator.run("release", "--preview")
    (card,) = curator.root.glob("releases/*/README.md")
    text = card.read_text(encoding="utf-8")
    assert "1 sample in 1 task," in text and "1 sample has faces" in text
    assert "a blend of three or more" in text


def test_images_with_no_face_are_named(tmp_path, tiny_backend):
    photos = tmp_path / "photos"
    photos.mkdir()
    red_square_photo(1).save(photos / "person.png")
    assert "No face was found" not in editwright("faces", photos, tmp_path / "first").out
    Image.new("RGB", (300, 300), "blue").save(photos / "sky.png")
    assert "No face was found in 1 image: sky.png." in editwright("faces", photos, tmp_path / "second").out
