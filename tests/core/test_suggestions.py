import re

import pytest
import yaml
from hypothesis import assume, given
from hypothesis import strategies as st

from editwright.core.errors import EditwrightError, suggest
from editwright.core.known_keys import KnownKeys
from editwright.core.settings import Settings, load_settings
from editwright.evaluation.protocols import PROTOCOLS
from editwright.taxonomy.tree import Tree, load_taxonomy, preset_text

SETTINGS = KnownKeys.of(Settings.model_json_schema(), ".".join)
TAXONOMY = KnownKeys.of(Tree.model_json_schema(), ".".join)


def keys_in(known):
    return sorted({key for keys in known.tables.values() for key in keys})


@given(st.text(max_size=8), st.lists(st.text(max_size=8), max_size=5))
def test_a_refused_word_is_never_suggested(word, others):
    assert suggest(word, [*others, word]) != f" Did you mean `{word}`?"


def test_a_word_that_only_looks_the_same_is_spelt_out():
    assert suggest("cafe\u0301", ["caf\xe9"]).endswith(r"'caf\xe9', not 'cafe\u0301'.")


@pytest.mark.parametrize("known", [SETTINGS, TAXONOMY], ids=["settings", "taxonomy"])
def test_every_key_in_every_wrong_table_is_sent_to_a_table_that_takes_it(known):
    for table, keys in known.tables.items():
        for key in set(keys_in(known)) - set(keys):
            refusal = known.refusal([*table, key])
            assert f"mean `{key}`" not in refusal
            places = refusal.partition(" belongs ")[2].removesuffix(".").split(" or ")
            homes = {".".join(home) for home, names in known.tables.items() if key in names}
            assert " belongs " in refusal or homes == {""}
            assert set(places) <= homes, refusal


@given(st.sampled_from([SETTINGS, TAXONOMY]), st.data())
def test_a_mistyped_key_gets_another_that_exists(known, data):
    table = data.draw(st.sampled_from(sorted(known.tables)))
    key = data.draw(st.sampled_from(keys_in(known)))
    position = data.draw(st.integers(0, len(key)))
    typed = key[:position] + data.draw(st.text("aes_", max_size=2)) + key[position + 1 :]
    assume(typed not in known.tables[table])
    for offered in re.findall(r"Did you mean `(\w+)`", known.refusal([*table, typed])):
        assert offered != typed and offered in keys_in(known)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("[vlm]\nmin_side = 3", "`min_side` is not a key here. It belongs under [collect]."),
        ("[vlm]\nmin_sid = 3", "Did you mean `min_side`? That belongs under [collect]."),
        ("[collect]\nseed = 3", "It belongs at the top of the file, above the first table."),
        ("[review]\nquorum = 3", "It belongs under [[review.rounds]]."),
        ("[[sources]]\nurl = 'a'", "Did you mean `urls`? If not, it belongs under [vlm] or under [[judges]]."),
        ("[draft]\nzzz = 3", "Remove it. The keys here are mode, candidates, verify, critic, reasks."),
    ],
)
def test_a_misplaced_setting_is_told_where_it_belongs(tmp_path, lines, message):
    (tmp_path / "editwright.toml").write_text(f"format = 1\nname = 'b'\n{lines}\n")
    with pytest.raises(EditwrightError, match=rf"^editwright.toml:4: .*{re.escape(message)}$"):
        load_settings(tmp_path / "editwright.toml")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"screen": {}}, "It belongs under a task's `pool`."),
        ({"scale": 2}, "It belongs in an entry of `extends`."),
        ({"pool": {"by_hand": 1}}, "It belongs directly in a task."),
    ],
)
def test_a_misplaced_key_of_a_task_is_told_where_it_belongs(tmp_path, keys, message):
    tree = yaml.safe_load(preset_text("starter"))
    tree["subsets"][0]["categories"][0]["tasks"][0].update(keys)
    (tmp_path / "taxonomy.yaml").write_text(yaml.safe_dump(tree))
    with pytest.raises(EditwrightError, match=re.escape(message)):
        load_taxonomy(tmp_path / "taxonomy.yaml", PROTOCOLS)
