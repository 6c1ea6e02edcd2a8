"""Reads the shaders that tests keep as files, under tests/cases."""

from pathlib import Path

CASES = Path(__file__).parents[1] / "cases"


def case(path):
    """The text of one file, such as `case("targets/buffers/row_major.comp")`."""
    return (CASES / path).read_text(encoding="utf-8")


def cases_in(folder):
    """The text of each file in a folder, by the file's name."""
    return {each.name: case(each) for each in sorted((CASES / folder).iterdir())}
