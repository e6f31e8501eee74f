"""The commands, settings and functions that the present code offers, as plain values."""

import inspect
import json
from importlib import import_module

import typer

from editwright.cli.app import app
from editwright.core.settings import Settings
from editwright.taxonomy.tree import Tree

FUNCTIONS = ("editwright.core.images.load_image", "editwright.curation.k_center", "editwright.training.outside_change")


def interface():
    found = {
        "commands": dict(_commands(typer.main.get_command(app), "editwright")),
        "settings": _keys_of(Settings),
        "taxonomy": _keys_of(Tree),
        "functions": {name: _parameters(name) for name in FUNCTIONS},
    }
    return json.loads(json.dumps(found, default=str))


def _commands(command, name):
    """An argument goes by its position, and a flag by each of its spellings."""
    parameters, position = {}, 0
    for parameter in command.params:
        described = {
            "required": parameter.required,
            "default": parameter.default,
            "takes_value": not getattr(parameter, "is_flag", False),
            "repeats": parameter.multiple or parameter.nargs == -1,
            "choices": sorted(parameter.type_descriptor.choices or ()),
        }
        if parameter.param_type_name == "argument":
            position += 1
            parameters[f"argument {position}"] = described
        else:
            parameters |= dict.fromkeys([*parameter.opts, *parameter.secondary_opts], described)
    yield name, parameters
    for word, subcommand in sorted(getattr(command, "commands", {}).items()):
        yield from _commands(subcommand, f"{name} {word}")


def _keys_of(model):
    """The keys of each table, by the table's dotted name."""
    schema, tables = model.model_json_schema(), {}

    def shapes(node):
        if "$ref" in node:
            yield from shapes(schema["$defs"][node["$ref"].rpartition("/")[2]])
        yield node
        for inner in [*node.get("anyOf", ()), node.get("items")]:
            if inner:
                yield from shapes(inner)

    def visit(table, name):
        tables[name] = {}
        for key, node in table["properties"].items():
            inner = [shape for shape in shapes(node) if "properties" in shape]
            is_table = bool(inner) and isinstance(node.get("default"), dict)
            tables[name][key] = {
                "required": key in table.get("required", ()),
                "default": None if is_table else node.get("default"),
                "choices": sorted(choice for shape in shapes(node) for choice in shape.get("enum", ())),
            }
            for shape in inner:
                visit(shape, f"{name}.{key}")

    visit(schema, "top")
    return tables


def _parameters(name):
    module, _, function = name.rpartition(".")
    parameters = inspect.signature(getattr(import_module(module), function)).parameters
    described = {}
    for position, parameter in enumerate(parameters.values()):
        required = parameter.default is parameter.empty
        described[parameter.name] = {
            "required": required,
            "default": None if required else parameter.default,
            "kind": parameter.kind.description,
            "position": None if parameter.kind == parameter.KEYWORD_ONLY else position,
        }
    return described
