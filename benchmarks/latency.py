"""Measures the latency of one small shader: in a new process, and after a save under `shadercc watch`."""

import json
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from threading import Timer
from typing import Any

from benchmarks.generate import generate
from benchmarks.measure import BenchmarkError, run
from benchmarks.pipelines import OUT, ShaderccCompile
from benchmarks.project import Project, compile_to_spirv, count_instructions
from benchmarks.report import print_table
from benchmarks.tools import ENVIRONMENT, GLSLC, SHADERCC, SPIRV_CROSS_FLAGS, TARGET_FLAGS, TARGETS

_CANDIDATES = 41
PAUSE = 0.3  # seconds between saves, so that no two are taken as one
_TIMEOUT = 30  # seconds to wait for a line from `watch`


def time_compile(work: Path, samples: int) -> None:
    pipeline, size = _median_shader(work)
    native, ours = [], []
    for _ in range(samples):
        pipeline.reset()
        native.append(_native_seconds(pipeline))
        ours.append(run([*SHADERCC, "compile", *_arguments(pipeline)], pipeline.folder))
        pipeline.check()
    _print("One shader", "shadercc compile", size, native, ours)


def time_watch(work: Path, samples: int) -> None:
    pipeline, size = _median_shader(work)
    pipeline.reset()
    native, ours = [], []
    with watching(pipeline.folder, _arguments(pipeline)) as watch:
        pipeline.check()
        for sample in range(samples):
            native.append(_native_seconds(pipeline))
            time.sleep(PAUSE)
            ours.append(_save_and_wait(pipeline, watch, f"{1.5 + sample:.5f}"))
    _print("From save to output", "shadercc watch", size, native, ours)


@contextmanager
def watching(folder: Path, arguments: list[str]) -> Iterator[subprocess.Popen[bytes]]:
    """Starts `shadercc watch`, and yields the process once it is ready."""
    command, pipe = [*SHADERCC, "watch", *arguments, "--json"], subprocess.PIPE
    with subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, stdin=pipe, stdout=pipe) as watch:
        try:
            next_event(watch)
            yield watch
        finally:
            watch.terminate()


def _median_shader(work: Path) -> tuple[ShaderccCompile, int]:
    project = generate(work, "small", _CANDIDATES)
    modules = compile_to_spirv(project, work)
    sizes = [count_instructions((modules.folder / each).read_bytes()) for each in modules.sources]
    size, source = sorted(zip(sizes, project.sources, strict=True))[_CANDIDATES // 2]
    return ShaderccCompile(Project(project.folder, [source]), work / "one"), size


def _arguments(pipeline: ShaderccCompile) -> list[str]:
    return [*pipeline.project.sources, *TARGET_FLAGS, "-Iinclude", "-o", f"{OUT}/"]


def _native_seconds(pipeline: ShaderccCompile) -> float:
    commands = [[*GLSLC, *pipeline.project.sources, "-o", "native.spv"]] + [
        ["spirv-cross", "native.spv", *SPIRV_CROSS_FLAGS[target].split(), "--output", f"native.{target}"]
        for target in TARGETS
    ]
    return sum(run(command, pipeline.folder) for command in commands)


def _save_and_wait(pipeline: ShaderccCompile, watch: subprocess.Popen[bytes], number: str) -> float:
    (source,) = pipeline.project.sources
    code = [pipeline.folder / each for each in pipeline.outputs(source) if not each.endswith(".json")]
    before = [path.read_bytes() for path in code]
    text = re.sub(r"\d+\.\d{5}", number, (pipeline.folder / source).read_text())
    start = time.perf_counter()
    (pipeline.folder / source).write_text(text)
    event = next_event(watch)
    seconds = time.perf_counter() - start
    if any(path.read_bytes() == old for path, old in zip(code, before, strict=True)):
        raise BenchmarkError(f"shadercc watch printed {event} with an output unchanged")
    return seconds


def next_event(watch: subprocess.Popen[bytes]) -> Any:
    assert watch.stdout
    deadline = Timer(_TIMEOUT, watch.kill)
    deadline.start()
    try:
        line = watch.stdout.readline()
    finally:
        deadline.cancel()
    if not line:
        raise BenchmarkError(f"shadercc watch ended, or was silent for {_TIMEOUT} seconds")
    return json.loads(line)


def _print(title: str, name: str, size: int, native: list[float], ours: list[float]) -> None:
    rows = {"glslc, then spirv-cross four times": median(native), name: median(ours)}
    print_table(
        title,
        f"A GLSL shader of {size} instructions, to four targets; the median of {len(ours)}.",
        ["Pipeline", "ms", "Time / native"],
        (
            [each, f"{seconds * 1000:.1f}", f"{seconds / median(native):.2f}"]
            for each, seconds in rows.items()
        ),
    )
