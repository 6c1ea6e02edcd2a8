"""Benchmarks shadercc against glslc and spirv-cross on all cores, and prints the figures as Markdown."""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.folders import race_folder
from benchmarks.generate import generate
from benchmarks.latency import time_compile, time_watch
from benchmarks.measure import BenchmarkError
from benchmarks.pack_size import measure_pack_sizes
from benchmarks.project import compile_to_spirv
from benchmarks.race import race
from benchmarks.report import print_setup
from benchmarks.scaling import scale_module, scale_project
from benchmarks.shaders import SIZES
from benchmarks.variants import pack_variants, rebuild_variants, watch_variants
from shadercc import ShaderError


def _race(arguments: argparse.Namespace, work: Path) -> None:
    if arguments.folder:
        race_folder(arguments.folder.resolve(), arguments.languages, work, arguments.repeats)
        return
    for size in arguments.projects:
        for language in arguments.languages:
            parent = work / f"{size}-{language}"
            if language == "glsl":
                project = generate(parent, size, arguments.shaders, arguments.seed)
            else:
                project = compile_to_spirv(generate(parent, size, arguments.modules, arguments.seed), parent)
            race(size.capitalize(), project, work, arguments.repeats)


_SECTIONS: dict[str, Callable[[argparse.Namespace, Path], None]] = {
    "race": _race,
    "single": lambda arguments, work: time_compile(work, arguments.samples),
    "watch": lambda arguments, work: time_watch(work, arguments.samples),
    "project-scaling": lambda arguments, work: scale_project(work, arguments.scale_from, arguments.repeats),
    "module-scaling": lambda arguments, _: scale_module(arguments.instructions, arguments.repeats),
    "variants": lambda arguments, work: rebuild_variants(work, arguments.variants, arguments.repeats),
    "packed-variants": lambda arguments, work: pack_variants(work, [arguments.packed, 10 * arguments.packed]),
    "pack-size": lambda _, work: measure_pack_sizes(work),
    "watched-variants": lambda arguments, work: watch_variants(work, arguments.watched, arguments.samples),
}
_COUNTS = {
    "--repeats": (1, "runs of each build, whose median is reported"),
    "--shaders": (250, "race: shaders from GLSL"),
    "--modules": (700, "race: modules from SPIR-V"),
    "--samples": (21, "single, watch and watched-variants: runs, whose median is reported"),
    "--scale-from": (200, "project-scaling: shaders in the smaller project"),
    "--instructions": (5000, "module-scaling: the size of the smaller module"),
    "--variants": (1000, "variants: the number of variants"),
    "--packed": (10000, "packed-variants: variants in the smaller project"),
    "--watched": (384, "watched-variants: the number of variants"),
}


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a count of at least 1")
    return int(text)


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "folder", metavar="FOLDER", type=Path, nargs="?",
        help="benchmarks its .vert, .frag, .comp and .spv files, with FOLDER/include as the include path",
    )  # fmt: skip
    parser.add_argument("--sections", nargs="+", choices=_SECTIONS, help="all by default; with FOLDER, race")
    parser.add_argument("--projects", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument(
        "--from", dest="languages", nargs="+", choices=("glsl", "spirv"), default=["glsl", "spirv"]
    )
    parser.add_argument("--seed", type=int, default=0, help="race: the seed of the generated projects")
    for flag, (default, meaning) in _COUNTS.items():
        parser.add_argument(flag, metavar="N", type=_count, default=default, help=f"{meaning} ({default})")
    arguments = parser.parse_args()
    if missing := [name for name in ("glslc", "ninja", "spirv-cross") if not shutil.which(name)]:
        parser.error(f"not on PATH: {', '.join(missing)}")
    return arguments


def main() -> int:
    arguments, status = _parse_arguments(), 0
    print_setup(arguments.repeats)
    for section in arguments.sections or (["race"] if arguments.folder else _SECTIONS):
        with tempfile.TemporaryDirectory(prefix="shadercc-benchmark-") as work:
            try:
                _SECTIONS[section](arguments, Path(work))
            except (BenchmarkError, ShaderError) as error:
                print(f"{section}: error: {error}", file=sys.stderr)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
