import pytest

from support.curator import editwright, task


@pytest.mark.parametrize(
    ("installed", "phrases"),
    [
        (None, ["will be held back", "models fetch portable", "fetch insightface --accept-licence"]),
        ("portable", ["with `portable`", "frontal faces", "`donors`", "fetch insightface --accept-licence"]),
        ("insightface", ["with `insightface`", "non-commercial"]),
    ],
)
def test_init_says_what_will_become_of_faces(tmp_path, monkeypatch, installed, phrases):
    monkeypatch.setenv("EDITWRIGHT_MODELS", str(tmp_path / "models"))
    monkeypatch.setattr("editwright.workflows.curating.scaffold.can_download", lambda name, file: True)
    monkeypatch.setattr("editwright.workflows.curating.cautions.best_installed", lambda: installed)
    said = editwright("init", tmp_path / "new", "--preset", "gedit").out
    assert [phrase for phrase in phrases if phrase not in said] == []


def test_stage_1_warns_of_portable_without_donors_only_where_faces_will_be_swapped(curator, monkeypatch):
    monkeypatch.setattr("editwright.workflows.curating.cautions.policy_of", lambda project: "portable")

    def warns():
        return "frontal faces" in " ".join(curator.run("taxonomy")["warnings"])

    assert not warns()
    curator.set_tasks(task(pool={"needs": ["face"]}))
    assert warns()
    curator.set(anonymize={"donors": "generated"})
    assert not warns()
    curator.set(anonymize={"donors": ""}, sources=[{"path": "photos", "people": "synthetic", "evidence": "SFHQ"}])
    assert not warns()
