"""The compiled build, as far as it needs no C compiler. scripts/compiled_core/check.py does the rest."""

import ast
import shutil
import subprocess
import sys
import tomllib

import pytest

from scripts.compiled_core.building import EXCLUDED, compiled_files, record_of_sources
from scripts.compiled_core.staging import prepared, stage
from shadercc.cli import main
from shadercc.engine.store.fingerprint import COMPILED_SOURCES, fingerprint
from tests.support.manual import ROOT


def python_in(folder, *arguments):
    return subprocess.check_output([sys.executable, "-B", *arguments], cwd=folder, text=True)


def test_the_configuration_names_files_that_exist():
    hook = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    assert not hook["hooks"]["custom"]["enable-by-default"]
    files = [hook["hooks"]["custom"]["path"], *(f"shadercc/{each}" for each in EXCLUDED)]
    assert [each for each in files if not (ROOT / each).is_file()] == []


def test_doctor_says_that_a_checkout_is_plain(capsys):
    assert main(["doctor"]) == 0
    assert ["core", "plain", "Python"] in [line.split() for line in capsys.readouterr().out.splitlines()]


def test_the_fingerprint_follows_what_was_compiled_and_what_was_not(tmp_path):
    def measured():
        code = "from shadercc.engine.store.fingerprint import fingerprint; print(fingerprint())"
        return python_in(tmp_path, "-c", code).strip()

    package = shutil.copytree(
        ROOT / "shadercc", tmp_path / "shadercc", ignore=shutil.ignore_patterns("__pycache__")
    )
    (package / COMPILED_SOURCES).write_text(record_of_sources(tmp_path))
    assert measured() == fingerprint()

    (package / "ir/fold.py").write_text("# a later version\n")
    upgraded = record_of_sources(tmp_path)
    for each in compiled_files():
        (tmp_path / each).unlink()
    assert measured() == fingerprint()

    (package / COMPILED_SOURCES).write_text(upgraded)
    after_upgrade = measured()
    (package / "api.py").write_text("# an edit\n")
    assert len({fingerprint(), after_upgrade, measured()}) == 3


def test_the_sources_for_mypyc_keep_their_lines_and_their_meaning(tmp_path):
    def functions(path):
        nodes = ast.walk(ast.parse(path.read_bytes()))
        return {(each.name, each.lineno) for each in nodes if isinstance(each, ast.FunctionDef)}

    some = [each for each in compiled_files() if each.startswith(("shadercc/ir", "shadercc/targets/msl/res"))]
    stage(ROOT, some, tmp_path)
    assert functions(ROOT / "shadercc/ir/nodes.py") < functions(tmp_path / "shadercc/ir/nodes.py")
    assert all(functions(ROOT / each) <= functions(tmp_path / each) for each in some)

    folder = ROOT / "examples/assembly"
    command = [
        "-m",
        "shadercc",
        "compile",
        folder / "particles.comp.spvasm",
        "-I",
        folder / "include",
        "-tmsl30",
    ]
    assert python_in(tmp_path, *command) == python_in(ROOT, *command)


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ("LIMIT = 12", "LIMIT: Final = 12"),
        ("TABLE = {}\nTABLE |= more", "TABLE = {}\nTABLE |= more"),
        ("isinstance(x, A | B)", "isinstance(x, (A, B))"),
        ("def f(x: float) -> list[float]: ...", "def f(x: float | int) -> list[float | int]: ..."),
        ("x in (*a, b)", "x in list((*a, b))"),
        ("sum(x for x in a)", "sum(x for x in a)"),
        (
            "g = (-x for x in a if x)",
            "g = (_chain.from_iterable(map(lambda _item: [-x for x in [_item] if x], a)))",
        ),
        (
            "@dataclass\nclass C:\n    a: int\n    b: str = field(default='', kw_only=True)\n",
            "    def __init__(self, a: 'int', *, b: 'str' = '') -> None: self.a = a; self.b = b",
        ),
    ],
)
def test_what_is_spelt_out_for_mypyc(source, wanted):
    assert prepared({"module": f'"""A module."""\n{source}'})["module"].endswith(f"\n{wanted}")
