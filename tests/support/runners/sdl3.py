"""Runs `spirv` results through SDL's GPU API, in a program of its own, since a wrong descriptor crashes it.

Each resource holds floats that count up from its class's number plus 100 times its slot. Textures are 4 by 4.
"""

import shutil
from array import array
from dataclasses import astuple
from pathlib import Path

import pytest

from tests.support.builds.projects import ROOT
from tests.support.native import tool

SAMPLED, FETCHED, READ, UNIFORM, WRITTEN_IMAGE = 1000, 2000, 3000, 4000, 5000


def sdl3_prefix():
    """Returns the folder with SDL's include/ and lib/, which tests/run installs beside the compiler."""
    prefix = Path(shutil.which("gcc") or "/bin/gcc").parents[1]
    if not (prefix / "include/SDL3").is_dir():
        pytest.skip("SDL 3 is not installed; tests/run installs it")
    return prefix


class Sdl3:
    def __init__(self, folder):
        prefix, example = sdl3_prefix(), ROOT / "examples/sdl3"
        self._folder, self._program = folder, str(folder / "sdl3")
        sources = (Path(__file__).with_suffix(".c"), example / "gpu.c")
        paths = (f"-I{example}", f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib")
        tool("gcc", *sources, *paths, "-lSDL3", "-o", self._program)

    def dispatch(self, shader):
        """Runs one workgroup, and returns the floats of the first writable buffer, which starts as zeros."""
        return self._run(shader)

    def draw(self, vertex, fragment):
        """Draws two instances of three vertices, and returns the rows of a 4 by 4 picture's red channel."""
        texels = self._run(vertex, fragment)
        return [texels[start : start + 4] for start in range(0, 16, 4)]

    def _run(self, *shaders):
        words = []
        for each in shaders:
            # lavapipe takes more than the default device promises, so the module is checked as well.
            tool("spirv-val", "--target-env", "vulkan1.0", "-", stdin=each.code)
            assert not each.reflection.vulkan_features and not each.reflection.extensions
            path = self._folder / f"{each.reflection.stage}.spv"
            path.write_bytes(each.code)
            words += [path, each.reflection.entry_point, *map(str, astuple(each.reflection.sdl3))]
        printed = tool(self._program, self._folder / "result", *words)
        assert b"Validation Error" not in printed, printed.decode()
        return array("f", (self._folder / "result").read_bytes()).tolist()
