"""The rules of docs/architecture.md."""

import ast
import re
import subprocess
import sys
import zipfile
from collections import defaultdict

from editwright.evaluation.protocols import PROTOCOLS
from support.curator import CHECKOUT

STAGES = ("taxonomy", "curation", "annotation", "anonymize", "release")
LEVELS = {"core": 0, **dict.fromkeys(STAGES, 1), "evaluation": 2, "training": 3, "workflows": 4, "cli": 5}
CORE_ORDER = (
    *("known_keys", "errors", "boxes", "progress", "retrying", "formats", "images"),
    *("samples", "settings", "reviews", "workspace", "models", "project"),
)
SOURCES = {
    path.relative_to(CHECKOUT): ast.parse(path.read_text())
    for package in LEVELS
    for path in (CHECKOUT / package).rglob("*.py")
}


def imports_in(path):
    """Each module of ours that a file imports, as the parts of its name below `editwright`."""
    for node in ast.walk(SOURCES[path]):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not ast.unparse(node).split()[1].startswith("editwright"), path
        if isinstance(node, ast.ImportFrom) and node.level:
            package = path.parts[: len(path.parts) - node.level]
            for name in node.names:
                yield (*package, *(node.module.split(".") if node.module else ()), name.name)


def texts_in(path):
    return [n.value for n in ast.walk(SOURCES[path]) if isinstance(n, ast.Constant) and isinstance(n.value, str)]


def test_imports_point_one_way_among_packages():
    for path in SOURCES:
        package = path.parts[0]
        for imported, *_ in imports_in(path):
            if imported not in (package, "__version__"):
                assert LEVELS[imported] < LEVELS[package], f"{path} imports {imported}"


def test_imports_point_one_way_within_core():
    for path in SOURCES:
        if path.parts[0] == "core":
            part = path.parts[1].removesuffix(".py")
            for _, imported, *_ in imports_in(path):
                assert CORE_ORDER.index(imported) <= CORE_ORDER.index(part), f"{path} imports {imported}"


def test_each_table_has_its_sql_in_one_folder():
    users = defaultdict(set)
    for path in SOURCES:
        for text in texts_in(path):
            if re.match(r"(SELECT|INSERT|DELETE|UPDATE) ", text):
                assert path.parts[0] not in ("cli", "workflows"), f"{path} holds SQL"
                for table in re.findall(r"(?:FROM|INTO) (\w+)", text):
                    users[table].add(str(path.parent))
    assert {table: folders for table, folders in users.items() if len(folders) > 1} == {}


def test_only_a_protocols_own_module_compares_its_name():
    for path, tree in SOURCES.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.Compare) and "protocol" in ast.unparse(node):
                named = {n.value for n in ast.walk(node) if isinstance(n, ast.Constant)} & PROTOCOLS.keys()
                assert named <= {path.stem}, f"{path}:{node.lineno}"


def test_workflows_and_stages_print_nothing():
    for path, tree in SOURCES.items():
        called = {ast.unparse(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}
        assert "print" not in called or path.parts[0] == "cli", path


def test_the_wheel_built_from_the_sdist_holds_every_source_and_data_file_and_nothing_else(tmp_path):
    command = [sys.executable, "-P", "-m", "build", "--no-isolation", "--outdir", tmp_path, CHECKOUT]
    subprocess.run(command, check=True, capture_output=True)
    packed = {name for name in zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist() if ".dist-info/" not in name}
    sources = [path for package in LEVELS for path in (CHECKOUT / package).rglob("*")]
    sources += [CHECKOUT / name for name in ("__init__.py", "__main__.py", "py.typed")]
    expected = {path for path in sources if path.is_file() and path.suffix != ".pyc"}
    assert packed == {f"editwright/{path.relative_to(CHECKOUT).as_posix()}" for path in expected}
