import re
import tomllib

import pytest

from editwright.core.settings import DEFAULT_EMBEDDER, Settings, load_settings
from support.curator import CHECKOUT

TEMPLATE = CHECKOUT / "workflows/curating/templates/editwright.toml"


def test_the_settings_template_shows_the_defaults():
    given = {"name": "benchmark", "sources": [{"path": "photos"}], "collect": {"embedder": DEFAULT_EMBEDDER}}
    given["evaluate"] = {"rank_by": "effective", "jpeg_quality": 90}
    assert load_settings(TEMPLATE) == Settings(format=1, **given)


def test_every_setting_is_documented():
    schema = Settings.model_json_schema()
    keys = {key for model in [schema, *schema["$defs"].values()] for key in model.get("properties", ())}
    tables = {key for key, value in tomllib.loads(TEMPLATE.read_text()).items() if isinstance(value, dict)}
    assert keys - tables - set(re.findall(r"\w+", (CHECKOUT / "docs/settings.md").read_text())) == set()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("min_side =", "min_size =", "Did you mean `min_side`?"),
        ("quorum = 2", "quorum = 0", "greater than or equal to 1"),
        ('url = ""', 'url = "localhost:8000"', "http://"),
        ('license = ""', 'license = "mine"', "SPDX"),
        ("seed = 0", "seed = zero", "not valid TOML"),
    ],
)
def test_a_wrong_setting_is_reported_with_its_line(curator, old, new, message):
    text = TEMPLATE.read_text()
    (curator.root / "editwright.toml").write_text(text.replace(old, new, 1))
    line = text[: text.index(old)].count("\n") + 1
    assert re.search(rf"editwright.toml:{line}: .*{re.escape(message)}", curator.error("status"))
