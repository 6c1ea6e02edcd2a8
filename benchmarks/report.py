"""Prints the benchmark's results, and the machine and tools that gave them, as Markdown."""

import platform
import re
import subprocess
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

import psutil

import shadercc
from benchmarks.measure import MEMORY_KIND
from benchmarks.tools import CORES


def print_table(title: str, note: str, heads: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [f"| {' | '.join(row)} |" for row in (heads, ["---"] + ["--:"] * (len(heads) - 1), *rows)]
    print(f"## {title}", "", note, "", *lines, "", sep="\n", flush=True)


def print_setup(repeats: int) -> None:
    print(
        f"{_processor()}, {CORES} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB, "
        f"{platform.system()}.",
        f"shadercc {shadercc.__version__}, Python {platform.python_version()}, SCons {version('scons')}, "
        f"Ninja {_first_line('ninja', '--version')}, glslc ({_first_line('glslc', '--version')}), "
        f"spirv-cross ({_spirv_cross_version()}).",
        f"Times are wall-clock; runs for each median: {repeats}. "
        f"Memory is the sampled peak of the summed {MEMORY_KIND} of all of a build's processes.",
        "",
        sep="\n",
        flush=True,
    )


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return model[1] if model else platform.processor() or platform.machine()


def _spirv_cross_version() -> str:
    revision = _first_line("spirv-cross", "--revision")
    if "Debian" in revision:  # that build names no revision
        return "Debian " + _first_line("dpkg-query", "--show", "--showformat=${Version}", "spirv-cross")
    return revision


def _first_line(*command: str) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    return (done.stdout + done.stderr).strip().partition("\n")[0]
