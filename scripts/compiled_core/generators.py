"""Keeps generator expressions lazy. mypyc makes lists of them, which runs effects early and may never end.

    (f(x) for x in xs if x)     chain.from_iterable(map(lambda item: [f(x) for x in [item] if x], xs))

One that is used up on the spot stays as it is, since nothing can tell it from a list.
"""

import ast
from collections.abc import Iterator

from scripts.compiled_core.edits import Edit, imported, instead

_TAKE_ALL = {"Counter", "dict", "frozenset", "list", "max", "min", "set", "sorted", "sum", "tuple"}
_METHODS_THAT_TAKE_ALL = {"difference_update", "extend", "fromkeys", "join", "union", "update"}
_MADE_LOOPS = {"all", "any", "next"}  # by mypyc, which stops as early as Python does


def lazy_generators(tree: ast.Module) -> Iterator[Edit]:
    """Rewrites the outermost generator expressions that need it. Those inside them take another round."""
    waiting: list[ast.AST] = [tree]
    while waiting:
        parent = waiting.pop()
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, ast.GeneratorExp) and not _uses_up(parent, node):
                yield from (
                    imported(tree, "from itertools import chain as _chain"),
                    instead(node, _lazy(node)),
                )
            else:
                waiting.append(node)


def _uses_up(parent: ast.AST, generator: ast.GeneratorExp) -> bool:
    match parent:
        case ast.Starred() | ast.AugAssign() | ast.Assign([ast.Tuple()]):
            return True
        case ast.Call(ast.Name(name), [first, *_]):
            return first is generator and name in _TAKE_ALL | _MADE_LOOPS
        case ast.Call(ast.Attribute(attr=name), [first, *_]):
            return first is generator and name in _METHODS_THAT_TAKE_ALL
    return False


def _lazy(generator: ast.GeneratorExp) -> str:
    first, *others = generator.generators
    one_item = ast.comprehension(first.target, ast.List([ast.Name("_item")]), first.ifs, 0)
    results = ast.unparse(ast.ListComp(generator.elt, [one_item, *others]))
    return f"(_chain.from_iterable(map(lambda _item: {results}, {ast.unparse(first.iter)})))"
