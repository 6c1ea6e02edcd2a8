"""Reads the shaders that tests keep as files, under tests/cases."""

import re
from pathlib import Path

CASES = Path(__file__).parents[1] / "cases"
_INCLUDE = re.compile(r'^ *#include "(.+)"\n', re.MULTILINE)


def case(path):
    """The text of one file, such as `case("targets/buffers/row_major.comp")`."""
    return (CASES / path).read_text(encoding="utf-8")


def cases_in(folder):
    """The text of each file in a folder, by the file's name."""
    return {each.name: case(each) for each in sorted((CASES / folder).iterdir())}


def expanded_case(path):
    """The text of one file, with each `#include` line replaced by the file that it names."""
    folder = (CASES / path).parent
    return _INCLUDE.sub(lambda line: expanded_case(folder / line[1]), case(path))
