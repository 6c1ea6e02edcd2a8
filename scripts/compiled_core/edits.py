"""Edits of Python source that leave every line its number."""

import ast
from collections.abc import Iterable
from typing import NamedTuple


class Edit(NamedTuple):
    """Replaces a span with text that has no line breaks. Lines count from 1, and columns are in bytes."""

    line: int
    column: int
    end_line: int
    end_column: int
    text: str


def edited(source: str, edits: Iterable[Edit]) -> str:
    """Applies edits that do not overlap. The text for a span of several lines must be in parentheses."""
    lines = source.encode().split(b"\n")
    for line, column, end_line, end_column, text in sorted(set(edits), reverse=True):
        new = text[:-1] + "\n" * (end_line - line) + text[-1:]
        joined = lines[line - 1][:column] + new.encode() + lines[end_line - 1][end_column:]
        lines[line - 1 : end_line] = joined.split(b"\n")
    return b"\n".join(lines).decode()


def instead(node: ast.expr, text: str) -> Edit:
    assert node.end_lineno is not None and node.end_col_offset is not None
    return Edit(node.lineno, node.col_offset, node.end_lineno, node.end_col_offset, text)


def before(node: ast.expr | ast.keyword, text: str) -> Edit:
    return Edit(node.lineno, node.col_offset, node.lineno, node.col_offset, text)


def after(node: ast.expr, text: str) -> Edit:
    span = instead(node, text)
    return span._replace(line=span.end_line, column=span.end_column)


def imported(tree: ast.Module, statement: str) -> Edit:
    """Adds an import on the last line of the module's docstring."""
    docstring = tree.body[0]
    assert isinstance(docstring, ast.Expr), "every module starts with a docstring"
    return after(docstring.value, f"; {statement}")
