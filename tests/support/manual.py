"""Reads the manual's pages."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def section(text, title):
    return re.search(rf"^## {title}\n.*?(?=^## |\Z)", text, re.MULTILINE | re.DOTALL)[0]


def tables(text, *columns):
    """Yields the rows of each table whose heading starts with these columns."""
    for table in re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE):
        heading, _, *rows = (
            [cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in table.splitlines()
        )
        if tuple(heading[: len(columns)]) == columns:
            yield rows


def blocks(*languages):
    """Returns each code block in these languages, keyed by its page and line."""
    found = {}
    for path in PAGES:
        text = path.read_text("utf-8")
        for block in re.finditer(r"^```(\w*)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
            line = text.count("\n", 0, block.start()) + 1
            if block[1] in languages:
                found[f"{path.relative_to(ROOT).as_posix()}:{line}"] = block[2]
    return found
