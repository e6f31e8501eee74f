import pytest

from editwright.core.errors import EditwrightError
from editwright.evaluation.protocols import PROTOCOLS
from editwright.taxonomy.tree import load_taxonomy, preset_text

STARTER = preset_text("starter")


def test_the_starter_preset_is_valid_and_needs_no_endpoint(tmp_path):
    (tmp_path / "taxonomy.yaml").write_text(STARTER)
    tasks = load_taxonomy(tmp_path / "taxonomy.yaml", PROTOCOLS)
    assert len(tasks) == 9 and all(task.template for task in tasks)
    assert (tasks[-1].subset, tasks[-1].category, tasks[-1].images) == ("reference", "Composition", 2)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("quota: 10", "quota: many", "`quota` is 'many'"),
        ("quota: 10", "qouta: 10", "Did you mean `quota`?"),
        ("images: 2", "images: 5", "less than or equal to 4"),
        ("protocol: atomic", "protocol: vibes", "'rubric'"),
        ("images: 2", "quota: 3", "`quota` appears twice"),
        ("id: recolour", "id: add-object", 'two tasks have the id "add-object"'),
        ("id: recolour", "id: ../up", "cannot be an id"),
        ("name: global", "name: default", "is taken"),
        ("name: Add an object", "name: Add: an object", "not valid YAML"),
        (
            "Place the {subject} from image 2",
            "Place it from image 3",
            "takes 2 images, but its template mentions image 3",
        ),
        ("Add {thing} next", "Add {thnig} next", "Did you mean `thing`?"),
        ("Add {thing} next", "Add {thing.__class__} next", "nothing fills"),
        ("Add {thing} next", "Add {thing!r} next", "takes no format or conversion"),
        ("Add {thing} next", "Add thing} next", "brace has no partner"),
    ],
)
def test_a_mistake_is_reported_with_its_file_and_line(tmp_path, old, new, message):
    (tmp_path / "taxonomy.yaml").write_text(STARTER.replace(old, new, 1))
    with pytest.raises(EditwrightError) as error:
        load_taxonomy(tmp_path / "taxonomy.yaml", PROTOCOLS)
    place = "taxonomy.yaml:" + str(STARTER[: STARTER.index(old)].count("\n") + 1) + ": "
    assert any(line.startswith(place) and message in line for line in str(error.value).splitlines()), error.value


@pytest.mark.parametrize(("text", "message"), [("", "top level"), ("- a", "top level"), ("format: 2", "has format 2")])
def test_a_file_that_is_no_taxonomy_is_refused(tmp_path, text, message):
    (tmp_path / "taxonomy.yaml").write_text(text)
    with pytest.raises(EditwrightError, match=message):
        load_taxonomy(tmp_path / "taxonomy.yaml", PROTOCOLS)
