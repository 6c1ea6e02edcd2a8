"""Copies the package for mypyc, and spells out in the copy what mypyc does not infer.

    LIMIT = 12                  LIMIT: Final = 12           or each use looks it up in the module
    isinstance(x, A | B)        isinstance(x, (A, B))       or each test builds the union
    def f(x: float)             def f(x: int | float)       or an integer is rounded to a float
    x in (*a, b)                x in list((*a, b))          or mypyc crashes
    @dataclass(slots=True)      @dataclass(slots=False)     or it makes a second class, which is not native

`generators.py` and `initializers.py` have two more such rewrites. Nothing changes its meaning, and every line
keeps its number, so tracebacks fit the real source.
"""

import ast
import re
import shutil
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from scripts.compiled_core.edits import Edit, after, before, edited, imported, instead
from scripts.compiled_core.generators import lazy_generators
from scripts.compiled_core.initializers import initializers


def stage(root: Path, files: Sequence[str], folder: Path) -> None:
    """Copies the package under `root` into `folder`, and prepares the given files of it."""
    shutil.copytree(root / "shadercc", folder / "shadercc", ignore=shutil.ignore_patterns("__pycache__"))
    sources = {module_name(each): (root / each).read_text("utf-8") for each in files}
    for file, text in zip(files, prepared(sources).values(), strict=True):
        (folder / file).write_text(text, "utf-8")


def module_name(file: str) -> str:
    return file.removesuffix(".py").replace("/", ".")


def prepared(sources: Mapping[str, str]) -> dict[str, str]:
    """Rewrites the sources of modules, which are given by name."""
    sources = {name: _rewritten(text) for name, text in sources.items()}
    trees = {name: ast.parse(text) for name, text in sources.items()}
    return {name: edited(text, initializers(name, trees)) for name, text in sources.items()}


def _rewritten(text: str) -> str:
    while edits := list(lazy_generators(ast.parse(text))):
        text = edited(text, edits)
    return edited(text, _small_edits(ast.parse(text)))


def _small_edits(tree: ast.Module) -> Iterator[Edit]:
    yield from _final_constants(tree)
    for node in ast.walk(tree):
        match node:
            case ast.Call(func=ast.Name("isinstance"), args=[_, ast.BinOp() as union]):
                classes = ast.unparse(union).split(" | ")
                if all(each.isidentifier() and each != "None" for each in classes):
                    yield instead(union, f"({', '.join(classes)})")
            case ast.Compare(comparators=[ast.Tuple(items) as choices]):
                if any(isinstance(each, ast.Starred) for each in items):
                    yield from (before(choices, "list("), after(choices, ")"))
            case ast.Call(func=ast.Name("dataclass"), keywords=options):
                yield from (instead(e.value, "False") for e in options if e.arg in ("slots", "weakref_slot"))
            case ast.arg(annotation=ast.expr() as type) | ast.FunctionDef(returns=ast.expr() as type):
                yield from _floats_or_integers(type)
            case ast.AnnAssign(annotation=type):
                yield from _floats_or_integers(type)
    for statement in tree.body:
        match statement:
            case ast.Assign([ast.Name(name)], alias) if re.fullmatch(r"_?[A-Z]\w*[a-z]\w*", name):
                yield from _floats_or_integers(alias)


def _final_constants(tree: ast.Module) -> Iterator[Edit]:
    names = (each for each in ast.walk(tree) if isinstance(each, ast.Name))
    stores = Counter(each.id for each in names if isinstance(each.ctx, ast.Store))
    for statement in tree.body:
        match statement:
            case ast.Assign([ast.Name(name) as target]) if name.isupper() and stores[name] == 1:
                yield from (imported(tree, "from typing import Final"), after(target, ": Final"))
            case ast.AnnAssign(ast.Name(name), type, ast.expr()) if name.isupper() and stores[name] == 1:
                yield from (imported(tree, "from typing import Final"), before(type, "Final["))
                yield after(type, "]")


def _floats_or_integers(type: ast.expr) -> Iterator[Edit]:
    for each in ast.walk(type):
        if isinstance(each, ast.Name) and each.id == "float":
            yield after(each, " | int")
