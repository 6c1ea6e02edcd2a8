"""The builds that are compared. Each makes code for four targets, and reflection, in a project's copy."""

import shutil
from abc import ABC, abstractmethod
from pathlib import Path

from benchmarks.measure import BenchmarkError
from benchmarks.project import Project
from benchmarks.tools import (
    CORES,
    GLSLC,
    NINJA,
    SCONS,
    SHADERCC,
    SPIRV_CROSS_FLAGS,
    SUFFIXES,
    TARGET_FLAGS,
    TARGETS,
)

OUT = "benchmark-output"


class Pipeline(ABC):
    name: str
    is_incremental = True

    def __init__(self, project: Project, folder: Path) -> None:
        self.project, self.folder = project, folder

    def reset(self) -> list[str]:
        """Makes a copy in which nothing has been built, and returns the command that builds it."""
        shutil.rmtree(self.folder, ignore_errors=True)
        shutil.copytree(self.project.folder, self.folder, copy_function=shutil.copyfile)
        return self._configure()

    def unfinished(self) -> list[str]:
        """Returns the sources that lack an output."""
        return [
            source
            for source in self.project.sources
            if not all(_has_content(self.folder / output) for output in self.outputs(source))
        ]

    def check(self) -> None:
        if unfinished := self.unfinished():
            raise BenchmarkError(f"{self.name} left {len(unfinished)} unfinished, such as {unfinished[0]}")

    @abstractmethod
    def outputs(self, source: str) -> list[str]: ...

    @abstractmethod
    def _configure(self) -> list[str]: ...


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


class _Native(Pipeline):
    def outputs(self, source: str) -> list[str]:
        return [f"{OUT}/{target}/{source}.out" for target in SPIRV_CROSS_FLAGS]


class NativeNinja(_Native):
    def __init__(self, project: Project, folder: Path) -> None:
        super().__init__(project, folder)
        self.name = f"Ninja, {'glslc, ' * project.is_glsl}spirv-cross"

    def module(self, source: str) -> str:
        return f"{OUT}/spirv/{source}.spv" if self.project.is_glsl else source

    def unfinished(self) -> list[str]:
        """Adds sources with a space, which glslc's depfiles do not escape, so Ninja always rebuilds them."""
        spaced = (source for source in self.project.sources if self.project.is_glsl and " " in source)
        return sorted({*super().unfinished(), *spaced})

    def _configure(self) -> list[str]:
        lines = [
            f"rule glslc\n  command = {' '.join(GLSLC)} -MD -MF $out.d $in -o $out",
            "  depfile = $out.d\n  deps = gcc",
            "rule cross\n  command = spirv-cross $in $flags --output $out",
        ]
        for source in self.project.sources:
            module = _escaped(self.module(source))
            if self.project.is_glsl:
                lines.append(f"build {module}: glslc {_escaped(source)}")
            for output, flags in zip(self.outputs(source), SPIRV_CROSS_FLAGS.values(), strict=True):
                lines.append(f"build {_escaped(output)}: cross {module}\n  flags = {flags}")
        (self.folder / "build.ninja").write_text("\n".join(lines) + "\n")
        return [*NINJA, "-k0"]


def _escaped(path: str) -> str:
    return path.replace("$", "$$").replace(" ", "$ ").replace(":", "$:")


class NativeSCons(_Native):
    name = "SCons, spirv-cross"

    def _configure(self) -> list[str]:
        (self.folder / "SConstruct").write_text(f"""\
import os
DefaultEnvironment(tools=[])
env = Environment(tools=[], ENV=os.environ)
for target, flags in {SPIRV_CROSS_FLAGS!r}.items():
    cross = Builder(action=f"spirv-cross $SOURCE {{flags}} --output $TARGET")
    for source in {self.project.sources!r}:
        cross(env, f"{OUT}/{{target}}/{{source}}.out", source)
""")
        return SCONS


class _Shadercc(Pipeline):
    def outputs(self, source: str) -> list[str]:
        return [
            f"{OUT}/{target}/{source}.{suffix}" for target in TARGETS for suffix in (SUFFIXES[target], "json")
        ]


class ShaderccSCons(_Shadercc):
    name = "SCons, shadercc"

    def _configure(self) -> list[str]:
        write_sconstruct(self.folder, f"env.Shader({self.project.sources!r})")
        return SCONS


def write_sconstruct(folder: Path, calls: str) -> None:
    (folder / "SConstruct").write_text(f"""\
import shadercc
DefaultEnvironment(tools=[])
env = Environment(
    tools=[shadercc.generate], SHADERTARGETS={TARGETS!r}, SHADERPATH=["include"], SHADEROUT="#{OUT}"
)
{calls}
""")


class ShaderccCompile(_Shadercc):
    name = "shadercc compile"
    is_incremental = False

    def _configure(self) -> list[str]:
        flags = [*TARGET_FLAGS, "-Iinclude", f"-j{CORES}", "-o", f"{OUT}/"]
        return [*SHADERCC, "compile", *self.project.sources, *flags]
