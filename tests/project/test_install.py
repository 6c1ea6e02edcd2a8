"""The package as a user gets it: installed by pip in a fresh environment, outside the checkout."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import shadercc

ROOT = Path(__file__).parents[2]
SCONSTRUCT = """import shadercc
env = Environment(tools=["default", shadercc.generate], SHADERTARGETS=["essl300", "wgsl"])
env.ShaderHeader("shaders.h", env.Shader(["triangle.vert", "triangle.frag"]))
"""
DATA = [
    "py.typed",
    "spirv/grammar.json",
    "package/pack/readers/shadercc_pack.h",
    "package/pack/readers/shadercc_pack.js",
    "cli/cmake/shadercc-config.cmake",
    "verify/runners/metal/fibers.c",
    "verify/runners/metal/include/metal_stdlib",
    "verify/runners/metal/include/stand_in/harness.h",
]


class Installation:
    """A virtual environment, and a project folder beside it."""

    def __init__(self, folder):
        self.folder, self.venv, self.project = folder, folder / "venv", folder / "project"
        shutil.copytree(ROOT / "examples/minimal", self.project, ignore=shutil.ignore_patterns("build", ".*"))
        self.environment = {
            name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "GIT_"))
        }
        self.install_with(sys.executable, "-m", "venv", self.venv)

    def install_with(self, *command):
        """Runs a command without the shader tools' libraries, which would replace those of git and pip."""
        self._run(command, {**self.environment, "LD_LIBRARY_PATH": ""}, 0)

    def pip(self, *arguments):
        self.install_with(self.venv / "bin/python", "-m", "pip", "--disable-pip-version-check", *arguments)

    def run(self, program, *arguments, status=0):
        return self._run([self.venv / "bin" / program, *arguments], self.environment, status)

    def _run(self, command, environment, status):
        done = subprocess.run(
            command, cwd=self.project, env=environment, capture_output=True, text=True, timeout=600
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr


def from_a_wheel(site):
    site.pip("wheel", "--no-deps", "--wheel-dir", site.folder / "dist", ROOT)
    (wheel,) = (site.folder / "dist").iterdir()
    return wheel


def from_git(site):
    """Makes a repository from the working tree, so that uncommitted edits are tested too."""
    repository = site.folder / "repository"
    shutil.copytree(ROOT / "shadercc", repository / "shadercc")
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, repository)
    settings = ["user.name=Test", "user.email=test@example.invalid", "commit.gpgsign=false"]
    git = ["git", "-C", repository, *(word for each in settings for word in ("-c", each))]
    for command in ("init", "add .", "commit --message=All"):
        site.install_with(*git, *command.split())
    return f"git+{repository.as_uri()}"


def oldest_scons():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    return re.search(r"scons>=([\d.]+)", " ".join(declared))[1]


def contents(package):
    files = (each for each in package.rglob("*") if each.is_file() and "__pycache__" not in each.parts)
    return {each.relative_to(package).as_posix(): each.read_bytes() for each in files}


@pytest.mark.usefixtures("shaderc")
@pytest.mark.parametrize(
    ("source", "is_oldest"), [(from_a_wheel, True), (from_git, False)], ids=["wheel-oldest", "git-newest"]
)
def test_an_installation_works(tmp_path, source, is_oldest):
    site = Installation(tmp_path)
    site.pip("install", source(site), *[f"scons=={oldest_scons()}"] * is_oldest)
    scons = re.search(r"SCons +([\d.]+)", site.run("shadercc", "doctor"))[1]
    assert (scons in (oldest_scons(), f"{oldest_scons()}.0")) == is_oldest

    package = Path(site.run("python", "-c", "import shadercc; print(shadercc.__path__[0])").strip())
    assert package.resolve().is_relative_to(site.venv.resolve())
    installed = contents(package)
    assert set(DATA) <= set(installed)
    assert installed == contents(ROOT / "shadercc")
    assert site.run("shadercc", "--cmake-dir") == f"{package}/cli/cmake\n"

    site.run("scons", "-j2")  # the example: a program, variants and a pack
    assert "triangle" in site.run("shadercc", "pack", "list", "build/triangle.pack")

    (site.project / "SConstruct").write_text(SCONSTRUCT)
    site.run("scons")
    code = shadercc.translate(shadercc.load(site.project / "triangle.frag"), "wgsl").code
    assert (site.project / "build/shaders/wgsl/triangle.frag.wgsl").read_text() == code
    assert "TRIANGLE_FRAG_NAME" in (site.project / "shaders.h").read_text()
    assert "is up to date" in site.run("scons")
    assert site.run("shadercc", "compile", "triangle.frag", "-t", "wgsl") == code
    assert site.run("python", "-m", "shadercc", "pack", "reader", "c").encode() == installed[DATA[2]]

    (site.project / "SConstruct").write_text(SCONSTRUCT.replace('"wgsl"', 'shadercc.Target("wgls")'))
    report = site.run("scons", "-Q", status=2)  # SCons's own, since the tool is not loaded yet
    assert "unknown target 'wgls'; did you mean 'wgsl'?" in report
    assert 'SConstruct", line 2' in report
    assert 'pip install ".[verify]"' in site.run("shadercc", "verify", "triangle.frag", "-twgsl", status=2)
