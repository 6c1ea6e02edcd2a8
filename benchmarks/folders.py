"""Compares the pipelines on a user's folder, without the shaders that either side refuses."""

from pathlib import Path

from benchmarks.measure import BenchmarkError, run
from benchmarks.pipelines import NativeNinja, ShaderccCompile
from benchmarks.project import Project, compile_to_spirv
from benchmarks.race import race


def race_folder(folder: Path, languages: list[str], work: Path, repeats: int) -> None:
    """Times the folder's builds. SPIR-V input is its `.spv` files, or else its GLSL compiled."""
    sources, modules = _find(folder, ".vert", ".frag", ".comp"), _find(folder, ".spv")
    if not sources.sources and not (modules.sources and "spirv" in languages):
        raise BenchmarkError(f"{folder} has no shaders to build")
    if sources.sources and ("glsl" in languages or not modules.sources):
        sources, note = _accepted(sources, work)
        if "glsl" in languages:
            race(folder.name, sources, work, repeats, note)
    if "spirv" in languages:
        modules, note = _accepted(modules if modules.sources else compile_to_spirv(sources, work), work)
        race(folder.name, modules, work, repeats, note)


def _find(folder: Path, *suffixes: str) -> Project:
    paths = (path for path in folder.rglob("*") if path.suffix in suffixes and path.is_file())
    return Project(folder, sorted(path.relative_to(folder).as_posix() for path in paths))


def _accepted(project: Project, work: Path) -> tuple[Project, str]:
    refused = []
    for pipeline in (NativeNinja(project, work / "trial"), ShaderccCompile(project, work / "trial")):
        run(pipeline.reset(), pipeline.folder, check=False)
        refused.append(set(pipeline.unfinished()))
    theirs, ours = refused
    note = (
        f"Left out {len(theirs | ours)} of {len(project.sources)}: "
        f"the native tools refuse {len(theirs)}, and shadercc {len(ours)}."
    )
    if not (accepted := sorted(set(project.sources) - theirs - ours)):
        raise BenchmarkError(note)
    return Project(project.folder, accepted), note
