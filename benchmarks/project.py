"""A folder of shaders to build, and the sizes of its modules."""

import struct
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.measure import run
from benchmarks.tools import SHADERCC


class Project(NamedTuple):
    """A folder of shaders, whose include path is its folder `include`.

    `sources` are relative to `folder`, and are all GLSL or all SPIR-V.
    """

    folder: Path
    sources: list[str]

    @property
    def is_glsl(self) -> bool:
        return not self.sources[0].endswith(".spv")

    def first(self, count: int) -> "Project":
        return Project(self.folder, self.sources[:count])


def compile_to_spirv(project: Project, parent: Path) -> Project:
    """Writes the modules of a GLSL project into `parent`/spirv."""
    # With no store, since copies of the project would take it along, and their builds would not be cold.
    flags = ["-Iinclude", "-t", "spirv", "--store=", "-o", f"{parent.resolve()}/"]
    run([*SHADERCC, "compile", *project.sources, *flags], project.folder)
    for source in project.sources:
        (parent / "spirv" / f"{source}.json").unlink()
    return Project(parent / "spirv", [f"{source}.spv" for source in project.sources])


def count_instructions(binary: bytes) -> int:
    order = "<" if binary.startswith(b"\x03\x02") else ">"
    words = struct.unpack(f"{order}{len(binary) // 4}I", binary)
    count, position = 0, 5
    while position < len(words):
        count, position = count + 1, position + max(1, words[position] >> 16)
    return count


def describe_sizes(modules: list[Path]) -> str:
    sizes = sorted(count_instructions(module.read_bytes()) for module in modules)
    return (
        f"Instructions in a module: median {median(sizes):,.0f}, "
        f"90th percentile {sizes[len(sizes) * 9 // 10]:,}, in all {sum(sizes):,}."
    )
