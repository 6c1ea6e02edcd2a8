"""Measures the cost of ten times the work: ten times the shaders, and a module ten times as large."""

import gc
import time
from pathlib import Path
from statistics import median

import shadercc
from benchmarks.generate import generate
from benchmarks.measure import Cost, measure, median_cost
from benchmarks.pipelines import Pipeline, ShaderccCompile, ShaderccSCons
from benchmarks.project import count_instructions
from benchmarks.report import print_table
from benchmarks.shapes import SHAPES
from benchmarks.tools import TARGETS


def scale_project(work: Path, count: int, repeats: int) -> None:
    project, rows = generate(work, "small", 10 * count), []
    for kind in (ShaderccSCons, ShaderccCompile):
        few, many = (
            median_cost(_cold(kind(each, work / "build")) for _ in range(repeats))
            for each in (project.first(count), project)
        )
        rows.append(
            [kind.name, *_growth(few.seconds, many.seconds), f"{few.megabytes:.0f}", f"{many.megabytes:.0f}"]
        )
    sizes = f"{count:,}", f"{10 * count:,}"
    heads = ["Pipeline", *(f"{each}, s" for each in sizes), "Ratio", *(f"{each}, MB" for each in sizes)]
    print_table("Ten times the shaders", "The small project, cold, from GLSL.", heads, rows)


def _cold(pipeline: Pipeline) -> Cost:
    cost = measure(pipeline.reset(), pipeline.folder)
    pipeline.check()
    return cost


def scale_module(instructions: int, repeats: int) -> None:
    rows = []
    for shape, source_of in SHAPES.items():
        binaries = [_compile(source_of(size)) for size in (instructions, 10 * instructions)]
        sizes = [count_instructions(binary) for binary in binaries]
        for target in TARGETS:
            _translation_seconds(binaries[0], target)  # so that imports are not timed
            times = [_pair_of_times(binaries, target) for _ in range(repeats)]
            growth = _growth(*map(median, zip(*times, strict=True)))
            rows.append([f"{shape}, {target}", f"{sizes[0]:,}", f"{sizes[1]:,}", *growth])
    print_table(
        "Ten times the module",
        "`shadercc.loads` and `translate` from SPIR-V, in a running process.",
        ["Shape and target", "Instructions", "Ten times", "Smaller, s", "Larger, s", "Ratio"],
        rows,
    )


def _pair_of_times(binaries: list[bytes], target: str) -> tuple[float, float]:
    """Times both modules. The smaller runs five times before and after, so that load affects both."""
    smaller, larger = binaries
    times = [_translation_seconds(each, target) for each in (*[smaller] * 5, larger, *[smaller] * 5)]
    return (sum(times) - times[5]) / 10, times[5]


def _compile(source: str) -> bytes:
    code = shadercc.translate(shadercc.loads(source, file="shape.frag"), "spirv").code
    assert isinstance(code, bytes)
    return code


def _translation_seconds(binary: bytes, target: str) -> float:
    gc.collect()
    start = time.perf_counter()
    shadercc.translate(shadercc.loads(binary), target)
    return time.perf_counter() - start


def _growth(before: float, after: float) -> list[str]:
    return [f"{before:.3f}", f"{after:.3f}", f"{after / before:.1f}"]
