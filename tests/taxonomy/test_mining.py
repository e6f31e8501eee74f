"""`requests.csv` was written and labelled by a model. The starter tasks cover neither of its two planted themes."""

import csv
import json
from pathlib import Path

import pytest

from support.endpoint import says

REQUESTS = Path(__file__).with_name("requests.csv")


@pytest.mark.real
def test_the_real_text_model_proposes_both_planted_themes(curator, endpoint):
    label = {row["request"]: row["label"] for row in csv.DictReader(REQUESTS.read_text(encoding="utf-8").splitlines())}
    (curator.root / "taxonomy.yaml").write_text("format: 1\nextends: [starter]\n")
    curator.set(vlm={"url": ""})
    result = curator.run("taxonomy", "mine", REQUESTS, "--open-set")
    themes = {label[theme["requests"][0]]: theme for theme in result["themes"]}
    assert (
        len(result["themes"]) == 2 and "restore" in themes["restore"]["id"] and "translate" in themes["translate"]["id"]
    )
    for name, theme in themes.items():
        assert [label[text] for text in theme["requests"]] == [name] * len(theme["requests"]) and len(
            theme["requests"]
        ) >= 8
        assert {text.isascii() for text in theme["requests"]} == {True, False}
    assert result["covered"] >= 18 and sum(label[text] == "none" for text in result["unmatched"]) >= 4

    (curator.root / "taxonomy.yaml").write_text("format: 1\nextends: [starter, proposals.yaml]\n")
    assert [task["subset"] for task in curator.run("taxonomy")["tasks"]][-3:] == ["mined", "mined", "open"]
    assert not curator.run("taxonomy", "mine", REQUESTS)["themes"]

    (curator.root / "taxonomy.yaml").write_text("format: 1\nextends: [starter]\n")
    curator.set(vlm={"url": endpoint.url})
    endpoint.script = lambda call: says(
        json.dumps({"name": "Named: by a model", "suitable": "Any.", "guidance": "Ask."})
    )
    result = curator.run("taxonomy", "mine", REQUESTS)
    assert [theme["id"] for theme in result["themes"]] == ["named-by-a-model", "named-by-a-model-2"]
    assert result["proposals"] == "proposals-2.yaml"  # The first may have been edited.


def test_a_table_with_no_requests_names_the_column(curator):
    (curator.root / "asks.csv").write_text("who,what\na,b\n")
    assert "no header with `request`" in curator.error("taxonomy", "mine", "asks.csv")
