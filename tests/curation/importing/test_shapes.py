"""Tables as the field's tools write them give the same samples as a clean one."""

import base64
import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from editwright.curation.importing.splits import Part, chosen_parts, parts_of
from support.photos import jpeg, number_of

ROWS = [{"image": f"photos/photo-{n}.jpg", "instruction": f"Add {n} kites."} for n in (1, 2)]


def with_images(cell):
    return [row | {"image": cell(number, row["image"])} for number, row in enumerate(ROWS, 1)]


def saved_to_disk(path):
    import datasets

    rows = with_images(lambda number, name: {"bytes": jpeg(number), "path": None})
    parts = {"test": datasets.Dataset.from_list(rows).cast_column("image", datasets.Image())}
    datasets.DatasetDict(parts).save_to_disk(path)


def as_csv(rows, **options):
    return lambda path: pd.DataFrame(rows).to_csv(path, **options)


def as_json(value):
    return lambda path: path.write_text(json.dumps(value, indent=1))


def as_parquet(rows):
    return lambda path: pq.write_table(pa.Table.from_pylist(rows), path)


SHAPES = {
    "keyed.json": as_json(dict(zip("12", ROWS, strict=True))),
    "wrapped.json": as_json({"version": 1, "data": ROWS}),
    "lists.json": as_json({name: [row[name] for row in ROWS] for name in ROWS[0]}),
    **{
        f"{way}.json": lambda path, way=way: pd.DataFrame(ROWS).to_json(path, orient=way)
        for way in ("columns", "split", "index", "table")
    },
    "studio.json": as_json([{"id": n, "data": row, "annotations": []} for n, row in enumerate(ROWS)]),
    "studio.csv": as_csv(with_images(lambda number, name: f"/data/local-files/?d={name.replace('/', '%2F')}")),
    "lists.csv": as_csv(with_images(lambda number, name: [name])),
    "features.csv": as_csv(with_images(lambda number, name: {"bytes": None, "path": name})),
    "base64.tsv": as_csv(
        with_images(lambda number, name: base64.b64encode(jpeg(number) + bytes(10**6)).decode()), sep="\t"
    ),
    "numbered.csv": as_csv([row | {"instruction_id": 17 + n} for n, row in enumerate(ROWS)]),
    "paths.parquet": as_parquet(with_images(lambda number, name: {"bytes": None, "path": name})),
    "named.parquet": as_parquet(
        [row | {"file_name": "x.jpg"} for row in with_images(lambda n, _: {"bytes": jpeg(n), "path": ""})]
    ),
    "saved": saved_to_disk,
}


def imported(curator):
    with curator.open() as project:
        samples = project.ledger.samples()
        return sorted(
            (
                [number_of(project.assets.open(p.asset)) for p in sample.pictures],
                project.ledger.current(sample).content.instructions,
            )
            for sample in samples
        )


@pytest.mark.parametrize("name", SHAPES)
def test_a_table_in_any_tools_shape_gives_the_same_samples(curator, name):
    SHAPES[name](curator.root / name)
    assert curator.run("import", name, "--task", "recolour")["problems"] == []
    assert imported(curator) == [([n], {"en": f"Add {n} kites."}) for n in (1, 2)]


def test_rows_of_one_key_in_two_languages_are_one_sample(curator):
    rows = [
        ROWS[0] | {"key": "k", "instruction_language": "en"},
        ROWS[0] | {"key": "k", "instruction_language": "cn", "instruction": "加风筝。"},
    ]
    as_csv(rows)(curator.root / "both.csv")
    curator.run("import", "both.csv", "--task", "recolour")
    assert imported(curator) == [([1], {"en": "Add 1 kites.", "zh": "加风筝。"})]


def test_an_image_with_no_instruction_is_imported_to_be_drafted_and_outlasts_a_redo(curator):
    curator.set(sources=[{"path": "none"}])
    (curator.root / "none").mkdir()
    as_csv([{"image": row["image"]} for row in ROWS])(curator.root / "images.csv")
    assert "--map instruction=-" in curator.error("import", "images.csv", "--task", "recolour")
    options = ["--task", "recolour", "--map", "instruction=-", "--license", "CC0-1.0"]
    assert curator.run("import", "images.csv", *options)["to_draft"] == 2
    curator.run("collect")
    curator.run("picks", "redo", "recolour")
    assert curator.run("draft")["drafted"] == 2 and curator.states() == ["in_review"] * 2
    assert curator.run("import", "images.csv", *options)["known"] == 2


def test_a_cards_configs_say_which_files_are_whose():
    names = ["a/one.parquet", "a/two.parquet", "b.csv", "README.md"]
    card = {
        "configs": [
            {
                "config_name": "A",
                "data_files": [{"split": "test", "path": "a/one*"}, {"split": "dev", "path": ["a/two*"]}],
            },
            {"config_name": "B", "data_files": "b.csv"},
        ]
    }
    parts = parts_of(names, card)
    assert parts == {("A", "test"): names[:1], ("A", "dev"): names[1:2], ("B", "train"): ["b.csv"]}
    assert chosen_parts(parts, "a", None, single=True) == [Part("A", "test")]
    assert chosen_parts(parts, None, None, single=False) == list(parts)
