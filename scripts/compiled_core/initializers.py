"""Writes out the `__init__` of dataclasses, since mypyc leaves a generated one to the interpreter."""

import ast
import builtins
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from scripts.compiled_core.edits import Edit, before, imported


class _Field(NamedTuple):
    """A field of a dataclass. Its expressions are those of the module that declares it."""

    module: str
    annotation: ast.expr
    default: ast.expr | None
    factory: ast.expr | None
    is_keyword_only: bool


def initializers(module: str, trees: Mapping[str, ast.Module]) -> Iterator[Edit]:
    """Writes `__init__` for each dataclass that is not frozen, on the empty line after the class."""
    for node in trees[module].body:
        if isinstance(node, ast.ClassDef) and (fields := _fields(module, node, trees)):
            assert node.end_lineno is not None
            line = node.end_lineno + 1
            if isinstance(call := _decorator(node), ast.Call):  # which then has less to do at each start
                yield before(call.keywords[0], "init=False, ")
            yield Edit(line, 0, line, 0, f"    {_initializer(module, fields)}")
            for other in {each.module for each in fields.values()} - {module}:
                yield imported(trees[module], f"import {other} as {_alias(other)}")


def _fields(module: str, node: ast.ClassDef, trees: Mapping[str, ast.Module]) -> dict[str, _Field]:
    decorator = _decorator(node)
    if not decorator or _is_set("frozen", decorator):
        return {}
    fields: dict[str, _Field] = {}
    for base in node.bases:
        fields |= _fields(*_definition(module, ast.unparse(base), trees), trees)
    for statement in node.body:
        match statement:
            case ast.FunctionDef("__init__" | "__post_init__"):
                raise NotImplementedError(f"{module}.{node.name} has its own {statement.name}")
            case ast.AnnAssign(ast.Name(name), type, value) if "ClassVar" not in ast.unparse(type):
                field = _Field(module, type, value, None, _is_set("kw_only", decorator))
                if isinstance(value, ast.Call) and ast.unparse(value.func) == "field":
                    given = {each.arg: each.value for each in value.keywords}
                    if "init" in given:
                        raise NotImplementedError(f"{module}.{node.name}.{name} sets `init`")
                    is_keyword_only = field.is_keyword_only or _is_set("kw_only", value)
                    field = _Field(
                        module, type, given.get("default"), given.get("default_factory"), is_keyword_only
                    )
                fields[name] = field
    return fields


def _decorator(node: ast.ClassDef) -> ast.expr | None:
    return next((each for each in node.decorator_list if ast.unparse(each).startswith("dataclass")), None)


def _is_set(option: str, call: ast.expr) -> bool:
    return isinstance(call, ast.Call) and f"{option}=True" in map(ast.unparse, call.keywords)


def _definition(module: str, name: str, trees: Mapping[str, ast.Module]) -> tuple[str, ast.ClassDef]:
    for node in trees[module].body:
        if isinstance(node, ast.ClassDef) and node.name == name:
            return module, node
        if (
            isinstance(node, ast.ImportFrom)
            and node.module
            and node.module in trees
            and name in [e.name for e in node.names]
        ):
            return _definition(node.module, name, trees)
    raise NotImplementedError(f"{name}, a base of a dataclass in {module}, is not compiled")


def _initializer(module: str, fields: Mapping[str, _Field]) -> str:
    positional, by_keyword, body = ["self"], ["*"], []
    for name, field in fields.items():
        prefix = "" if field.module == module else f"{_alias(field.module)}."
        type = _qualified(re.sub("['\"]", "", ast.unparse(field.annotation)), prefix)
        parameter, value = f"{name}: '{type}'", name
        if field.factory:
            parameter = f"{name}: '{type} | None' = None"
            value = f"({_qualified(ast.unparse(field.factory), prefix)})() if {name} is None else {name}"
        elif field.default:
            parameter += f" = {_qualified(ast.unparse(field.default), prefix)}"
        (by_keyword if field.is_keyword_only else positional).append(parameter)
        body.append(f"self.{name} = {value}")
    parameters = positional + (by_keyword if by_keyword[1:] else [])
    return f"def __init__({', '.join(parameters)}) -> None: {'; '.join(body)}"


def _alias(module: str) -> str:
    return module.replace(".", "_")


def _qualified(expression: str, prefix: str) -> str:
    tree = ast.parse(expression, mode="eval")
    for each in ast.walk(tree):
        if isinstance(each, ast.Name) and not hasattr(builtins, each.id):
            each.id = prefix + each.id
    return ast.unparse(tree)
