"""The rows in a JSON file that is one object, as pandas, `datasets` and benchmarks' authors write them."""

from typing import Any

ROW_KEY = "row_key"  # the column that gets the key under which a row stood
ROW_NUMBER = "row_number"  # and its place, from 1, in a list under that key
_WRAPPERS = ("data", "samples", "rows", "records", "items", "annotations")
_USUAL_COLUMNS = {"instruction", "prompt", "image", "images", "model", "score"}


def rows_in_object(whole: dict[str, Any]) -> list[object]:
    """An object of any other shape is a single row."""
    values = list(whole.values())
    if isinstance(whole.get("columns"), list) and _is_list_of(whole.get("data"), list):  # pandas' "split"
        return [dict(zip(map(str, whole["columns"]), row, strict=False)) for row in whole["data"]]
    wrapped = [whole[key] for key in _WRAPPERS if _is_list_of(whole.get(key), dict)]
    if wrapped and "id" not in whole:
        return wrapped[0]
    if _is_list_of(values, dict):
        first = values[0]
        if first and all(key.isdigit() for key in first) and all(value.keys() == first.keys() for value in values):
            return [{column: cells[key] for column, cells in whole.items()} for key in first]  # pandas' default
        if _USUAL_COLUMNS & whole.keys() and not _USUAL_COLUMNS & first.keys():  # the same, with ids as the index
            return [{ROW_KEY: key} | {column: cells.get(key) for column, cells in whole.items()} for key in first]
        return [{ROW_KEY: key, **row} for key, row in whole.items()]
    if values and all(_is_list_of(value, dict) for value in values):
        return [
            {ROW_KEY: key, ROW_NUMBER: number, **row}
            for key, rows in whole.items()
            for number, row in enumerate(rows, 1)
        ]
    if len(values) > 1 and _is_list_of(values, list) and len(set(map(len, values))) == 1:
        return [dict(zip(whole, row, strict=True)) for row in zip(*values, strict=True)]
    return [whole]


def _is_list_of(value: object, kind: type) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, kind) for item in value)
