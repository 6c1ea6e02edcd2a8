"""The benchmark runs, and its projects are as it describes them. Nothing here is timed."""

import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median

import pytest

pytest.importorskip("psutil")

from benchmarks.generate import generate
from benchmarks.project import compile_to_spirv, count_instructions
from benchmarks.shaders import random_shaders

pytestmark = pytest.mark.usefixtures("shaderc")


@pytest.mark.parametrize(("size", "middle", "above_3000"), [("small", 120, 0), ("large", 500, 0.1)])
def test_generated_sizes(tmp_path, size, middle, above_3000):
    modules = compile_to_spirv(generate(tmp_path, size, 100), tmp_path)
    binaries = {(modules.folder / source).read_bytes() for source in modules.sources}
    sizes = [count_instructions(binary) for binary in binaries]
    assert len(binaries) == 100
    assert median(sizes) == pytest.approx(middle, rel=0.1)
    assert sum(each > 3000 for each in sizes) / 100 == pytest.approx(above_3000, abs=0.02)


def test_the_seed_decides_the_shaders():
    assert random_shaders("small", 5, 1) == random_shaders("small", 5, 1) != random_shaders("small", 5, 2)


def test_race_leaves_out_what_is_refused(tmp_path):
    for name in ("glslc", "ninja", "spirv-cross"):
        if not shutil.which(name):
            pytest.skip(f"{name} is not installed; tests/run installs it")
    folder = generate(tmp_path, "large", 5).folder
    (folder / "broken.frag").write_text("#version 450\nvoid main() { missing(); }\n")
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks", folder],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    assert "Left out 1 of 6" in done.stdout
    assert "5 shaders from GLSL" in done.stdout
    assert "5 shaders from SPIR-V" in done.stdout
    assert done.stdout.count("| SCons, shadercc |") == 2
