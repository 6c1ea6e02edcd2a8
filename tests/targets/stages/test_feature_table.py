"""The table in docs/stages.md gives the earliest version of each target that accepts each feature."""

from pathlib import Path

import pytest

import shadercc
from shadercc.targets.target import LANGUAGES
from tests.support.samples.features import ROWS, source_of

FAMILIES = ("vkglsl", "glsl", "essl", "hlsl", "msl", "wgsl")
NEEDED_OPTIONS = {
    ("Multiview", "glsl"): {"view_count": 2},
    ("Multiview", "essl"): {"view_count": 2},
    ("Tessellation", "hlsl"): {"control_points": 3},
    ("Tessellation", "msl"): {"control_points": 3},
}


def accepts(module, target, options):
    try:
        return not any("left out" in each for each in shadercc.translate(module, target, **options).warnings)
    except shadercc.UnsupportedError:
        return False


def row(title):
    module = shadercc.loads(source_of(title), stage=ROWS[title][0], language="glsl")
    cells = [title]
    for family in FAMILIES:
        options = {"vulkan_version": 1.2, **NEEDED_OPTIONS.get((title, family), {})}
        versions = (each for each in LANGUAGES if each.startswith(family) and accepts(module, each, options))
        cells.append(next(versions, "no").removeprefix(family) or "yes")
    return f"| {' | '.join(cells)} |"


@pytest.mark.usefixtures("shaderc")
def test_the_table_is_true():
    page = (Path(__file__).parents[3] / "docs/stages.md").read_text(encoding="utf-8")
    table = page.partition("|---|---|---|---|---|---|---|\n")[2].partition("\n\n")[0]
    assert table.splitlines() == [row(title) for title in ROWS]
