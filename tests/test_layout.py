import ast
import subprocess
import sys
import zipfile

from support.curator import CHECKOUT

STAGES = ("taxonomy", "curation", "annotation", "anonymize", "release")
LEVELS = {"core": 0, **dict.fromkeys(STAGES, 1), "evaluation": 2, "training": 3, "workflows": 4, "cli": 5}


def test_imports_point_one_way():
    for package, level in LEVELS.items():
        for path in (CHECKOUT / package).rglob("*.py"):
            depth = len(path.relative_to(CHECKOUT).parts)
            for node in ast.walk(ast.parse(path.read_text())):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    assert not ast.unparse(node).split()[1].startswith("editwright"), path
                if isinstance(node, ast.ImportFrom) and node.level == depth:
                    imported = (node.module or node.names[0].name).split(".")[0]
                    assert imported == package or LEVELS[imported] < level, f"{path} imports {imported}"


def test_the_wheel_built_from_the_sdist_holds_every_source_and_data_file_and_nothing_else(tmp_path):
    command = [sys.executable, "-P", "-m", "build", "--no-isolation", "--outdir", tmp_path, CHECKOUT]
    subprocess.run(command, check=True, capture_output=True)
    packed = {name for name in zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist() if ".dist-info/" not in name}
    sources = [path for package in LEVELS for path in (CHECKOUT / package).rglob("*")]
    sources += [CHECKOUT / name for name in ("__init__.py", "__main__.py", "py.typed")]
    expected = {path for path in sources if path.is_file() and path.suffix != ".pyc"}
    assert packed == {f"editwright/{path.relative_to(CHECKOUT).as_posix()}" for path in expected}
