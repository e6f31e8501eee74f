import re

import pytest
import yaml

from editwright import Project
from editwright.core.errors import EditwrightError
from editwright.core.samples.tasks import Pool, Screen, Task
from editwright.evaluation.protocols import PROTOCOLS
from editwright.taxonomy.tree import load_taxonomy
from support.curator import CHECKOUT

BASE = """
format: 1
subsets:
  - name: main
    categories:
      - name: All
        tasks:
          - &plain {id: plain, name: Plain, quota: 10, suitable: Any., guidance: Edit., examples: [Edit it.],
                    rubric: {a: A., b: B.}}
          - <<: *plain
            id: full
            quota: 40
            by_hand: 10
            images: 2
            rubric_weights: {a: 3, b: 2}
            pool: {prompts: [a chart], where: {shop: north}, screen: {max_white: 1, min_side: 100}}
            roles:
              - {name: scene, prompts: [a room]}
              - {name: object, prompts: [a cup], relation: contrast}
            template:
              require: [{question: "Is it a room?"}]
              instructions: [Add it.]
              checklist: [{dimension: IF, question: "Is it there?"}]
"""


@pytest.fixture
def extend(tmp_path):
    """Load a taxonomy with these lines in its one entry of `extends`. The first of them is line 4."""
    (tmp_path / "base.yaml").write_text(BASE)

    def load(*lines):
        entry = "".join(f"    {line}\n" for line in lines)
        (tmp_path / "taxonomy.yaml").write_text(f"format: 1\nextends:\n  - from: base.yaml\n{entry}")
        return {task.id: task for task in load_taxonomy(tmp_path / "taxonomy.yaml", PROTOCOLS)}

    return load


@pytest.fixture
def change(extend):
    return lambda keys, id="full": extend(f"change: {{{id}: {{{keys}}}}}")[id]


@pytest.mark.parametrize(("quota", "by_hand"), [(8, 2), (1, 1), (0, 0), (400, 100)])
def test_one_key_sets_every_quota_and_by_hand_keeps_its_share(extend, quota, by_hand):
    assert [(task.quota, task.by_hand) for task in extend(f"quota: {quota}").values()] == [(quota, 0), (quota, by_hand)]


def test_a_tasks_own_quota_outranks_the_entrys(extend):
    tasks = extend("quota: 8", "change: {plain: {quota: 3, by_hand: 3}}")
    assert [(task.quota, task.by_hand) for task in tasks.values()] == [(3, 3), (8, 2)]


@pytest.mark.parametrize(
    "keys",
    ["pool: {where: {year: 2020}, screen: {min_side: 50}}", "pool.where.year: 2020, pool.screen: {min_side: 50}"],
)
def test_a_pool_keeps_what_the_change_does_not_name(change, keys):
    assert change(keys).pool == Pool(
        prompts=["a chart"], where={"shop": "north", "year": "2020"}, screen=Screen(max_white=1, min_side=50)
    )


def test_null_or_an_empty_value_clears(change):
    assert change("pool: null").pool == change("pool: {}").pool == Pool()
    assert change("pool: {screen: null, where: {shop: null}}").pool == Pool(prompts=["a chart"])
    assert change("pool: null, pool.folders: shop").pool == Pool(folders=["shop"])
    assert change("pool.screen.min_side: null").pool.screen == Screen(max_white=1)
    task = change("template: null, roles: [], by_hand: null, rubric_weights: {}")
    assert (task.template, task.roles, task.by_hand, task.rubric_weights) == (None, (), 0, {})


def test_one_role_changes_by_its_name(change):
    scene, object = change("").roles
    assert change("roles: {object: {folders: cups}}").roles == (scene, object.model_copy(update={"folders": ("cups",)}))
    assert [role.name for role in change("roles.scene.name: room").roles] == ["room", "object"]
    assert change("roles: {scene: null}, images: 1").roles == (object,)


def test_a_list_of_roles_replaces_them_all(change):
    roles = change("roles: [{name: object}, {name: logo}]").roles
    assert [(role.name, role.prompts) for role in roles] == [("object", ()), ("logo", ())]


@pytest.mark.parametrize(
    ("id", "keys", "rubric", "weights"),
    [
        ("plain", "rubric: {c: C.}", {"c": "C."}, {}),
        ("full", "rubric: {c: C.}, rubric_weights: {c: 5}", {"c": "C."}, {"c": 5}),
        ("full", "rubric: {b: New.}", {"b": "New."}, {"b": 2}),
        ("full", "rubric.a: New.", {"a": "New.", "b": "B."}, {"a": 3, "b": 2}),
        ("full", "rubric.a: null", {"b": "B."}, {"b": 2}),
        ("full", "rubric: null", {}, {}),
        ("plain", "rubric.v1.2: C.", {"a": "A.", "b": "B.", "v1.2": "C."}, {}),
        ("full", "rubric_weights: {b: 7}", {"a": "A.", "b": "B."}, {"a": 3, "b": 7}),
        ("plain", "rubric_weights: {b: 7}", {"a": "A.", "b": "B."}, {"a": 1, "b": 7}),
    ],
)
def test_weights_follow_the_rubric(change, id, keys, rubric, weights):
    task = change(keys, id)
    assert (task.rubric, task.rubric_weights) == (rubric, weights)


def test_part_of_a_template_merges_and_a_whole_one_replaces(change):
    inherited = change("").template
    assert change("template: {instructions: [Go.]}").template == inherited.model_copy(update={"instructions": ("Go.",)})
    whole = change("template: {instructions: [Go.], checklist: [{dimension: IF, question: Gone}]}").template
    assert inherited.require and not whole.require


def test_a_change_shared_by_an_alias_is_not_altered_by_its_first_use(extend):
    tasks = extend("change:", "  plain: {rubric: &shared {a: X., b: Y.}, rubric.a: Z.}", "  full: {rubric: *shared}")
    assert [task.rubric["a"] for task in tasks.values()] == ["Z.", "X."]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["pool:", "  screen:", "    min_sid: 3"], "Did you mean `min_side`?"),
        (["pool:", "  check: true", "  promts: null"], "Did you mean `prompts`?"),
        (["pool.check: true", "pool.screen.min_side: 0"], "greater than or equal to 1"),
        (["quota: 50", "prompts: [a cup]"], "It belongs under a task's `pool` or under a task's `roles`."),
        (["pool:", "  min_side: 3"], "It belongs under a task's `pool.screen`."),
        (["pool:", "  quota: 3"], "It belongs directly in a task."),
        (["roles:", "  scene: {}", "  objetc: {folders: a}"], "Did you mean `object`?"),
        (["roles:", "  zzz: {folders: a}"], "Its roles are: scene, object."),
        (["roles:", "  scene: null", "  object:", "    name: cup", "    relaton: same"], "Did you mean `relation`?"),
        (["roles:", "  - name: a", "  - name: b", "    relation: odd"], "'contrast'"),
        (["quota: 50", "roles.scene: null"], "Set `images: 1`."),
        (["quota: 50", "name: null"], "`name` cannot be cleared"),
        (["quota: 50", "guidance.text: x"], "`guidance` has no keys within it"),
        (["quota: 50", "pool.where.shoop: null"], "Did you mean `shop`?"),
        (["rubric:", "  a: null"], "write `rubric.a: null`"),
        (["rubric_weights:", "  a: 1", "  bb: 1"], "Did you mean `b`?"),
        (["rubric.c: C.", "rubric_weights.a: 1"], "Add a weight for: c."),
        (["template.instructions:", "  - Fine.", "  - Add {thing}."], "which nothing fills"),
        (["quota: 50", "protocol: vibes"], "'rubric'"),
        (["quota: 50", "id: plain"], "rename it with `change: {plain: {id: NEW}}`"),
    ],
)
def test_a_mistake_in_a_change_is_reported_at_its_own_line(extend, lines, message):
    with pytest.raises(EditwrightError, match=rf"^taxonomy.yaml:{5 + len(lines)}: .*{re.escape(message)}[^\n]*$"):
        extend("change:", "  full:", *(f"    {line}" for line in lines))


@pytest.mark.parametrize(
    ("lines", "line", "message"),
    [
        (["quota: 5", "scale: 2"], 3, "Keep one of the two."),
        (["qouta: 5"], 4, "Did you mean `quota`?"),
        (["form: gedit"], 4, "Did you mean `from`?"),
        (["gedit: {quota: 5}"], 4, "Write `from: gedit`"),
        (["change:", "  2020: {quota: 5}"], 4, "the key 2020 must be text"),
        (["scale: .inf"], 4, "finite"),
        (["by_hand: 5"], 4, "change: {TASK: {by_hand: ...}}"),
        (["only:", "  - full", "  - plian"], 6, "Did you mean `plain`?"),
        (["change:", "  quota: 5"], 5, "put `quota` beside `from`"),
        (["change:", "  pool: {check: true}"], 5, "Put `pool` under one"),
        (["change:", "  main: {quota: 5}"], 5, "is a group of tasks"),
        (["change:", "  full: 5"], 5, "`full: {quota: 5}`"),
        (["change: [full]"], 4, "must hold task ids"),
    ],
)
def test_a_mistake_in_an_entry_says_what_to_write(extend, lines, line, message):
    with pytest.raises(EditwrightError, match=rf"^taxonomy.yaml:{line}: .*{re.escape(message)}"):
        extend(*lines)


def test_the_mistakes_of_all_changes_are_listed_together(extend):
    with pytest.raises(EditwrightError) as error:
        extend("change:", "  plain: {quata: 1, imges: 2}", "  full: {quota: many}")
    assert re.findall(r"yaml:(\d+): (\w+)", str(error.value)) == [("5", "plain"), ("5", "plain"), ("6", "full")]


def test_the_mixed_taxonomy_in_the_docs_loads_and_is_shown_resolved(curator):
    section = (CHECKOUT / "docs/tasks.md").read_text().partition("## Extending")[2]
    text = section.partition("```yaml\n")[2].partition("```")[0]
    (curator.root / "taxonomy.yaml").write_text(text)
    shown = {task["id"]: task for task in curator.run("taxonomy")["tasks"]}
    named = {id for entry in yaml.safe_load(text)["extends"] for id in entry["only"]}
    assert shown.keys() == named | {"change-flavour"}
    assert [shown[id]["quota"] for id in ("chart-editing", "text-editing", "music")] == [20, 30, 10]
    assert [role["folders"] for role in shown["add-by-reference"]["roles"]] == [[], ["products"]]
    assert len(shown["add-by-reference"]["rubric"]) == 4
    for id, task in Project.open(curator.root).taxonomy().resolved.items():
        assert shown[id].keys() == {*Task.model_fields, "picked", "drafted", "approved"}
        assert Task.model_validate({key: shown[id][key] for key in Task.model_fields}) == task
