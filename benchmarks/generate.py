"""Writes a generated project: its sources into FOLDER/glsl, and their modules into FOLDER/spirv."""

import argparse
import shutil
from pathlib import Path

from benchmarks.project import Project, compile_to_spirv, describe_sizes
from benchmarks.shaders import SIZES, random_shaders

INCLUDES = Path(__file__).parent / "include"


def generate(parent: Path, size: str, count: int, seed: int = 0) -> Project:
    folder, shaders = parent / "glsl", random_shaders(size, count, seed)
    shutil.copytree(INCLUDES, folder / "include", dirs_exist_ok=True)
    for path, text in shaders.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text)
    return Project(folder, list(shaders))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.generate", description=__doc__)
    parser.add_argument("size", choices=SIZES)
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    parser.add_argument("--count", type=int, default=250)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    sources = generate(arguments.folder, arguments.size, arguments.count, arguments.seed)
    modules = compile_to_spirv(sources, arguments.folder)
    print(describe_sizes([modules.folder / source for source in modules.sources]))


if __name__ == "__main__":
    main()
