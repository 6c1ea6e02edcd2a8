"""The shaders that a command's files and folders stand for, and their names in the output folder."""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from shadercc.engine.plans.output_names import drive_as_folder
from shadercc.frontends.recipe import stage_of
from shadercc.sources.file_system import clean_path


class Sources:
    def __init__(self, given: Sequence[Path], output: Path | None, targets: Iterable[str]) -> None:
        folders = [each for each in given if each.is_dir()]
        files = [each for each in given if each not in folders]
        # A folder counts as a file in it, so that no name depends on what it holds.
        names = _relative_paths([*files, *(each / "_" for each in folders)])
        self.files = dict(zip(map(clean_path, files), names, strict=False))
        self.folders = {
            clean_path(folder): name.parent for folder, name in zip(folders, names[len(files) :], strict=True)
        }
        # Translations are named like sources.
        self._outputs = [output / each for each in ("", *targets)] if output else []

    def search(self) -> tuple[set[str], set[str]]:
        """The shaders that are in the folders now, and the folders that were listed."""
        found, listed = set[str](), set(self.folders)
        for top in self.folders:
            outputs = set(map(os.path.realpath, self._outputs))
            for folder, inner, names in os.walk(top):
                listed.add(clean_path(folder))
                found.update(clean_path(f"{folder}/{each}") for each in names if _is_shader(each))
                inner[:] = (
                    each
                    for each in inner
                    if each[0] != "." and os.path.realpath(f"{folder}/{each}") not in outputs
                )
        return found, listed

    def with_files(self, found: Iterable[str]) -> list[str]:
        return list(dict.fromkeys([*self.files, *sorted(found)]))

    def name(self, file: str) -> Path:
        if file in self.files:
            return self.files[file]
        path = Path(file)
        top = next(each for each in map(clean_path, path.parents) if each in self.folders)
        return self.folders[top] / path.relative_to(top)


@cache
def _is_shader(name: str) -> bool:
    """Any other may be an include. Hidden files are editors' own."""
    return name[0] != "." and (stage_of(name) is not None or name.lower().endswith(".spv"))


def names_of(files: Sequence[Path]) -> dict[str, Path]:
    """By the path that a plan has for each."""
    return dict(zip(map(clean_path, files), _relative_paths(files), strict=True))


def _relative_paths(files: Sequence[Path]) -> list[Path]:
    """From the current folder, as the builders have it; if any file is elsewhere, from their common one."""
    paths = [file.parent.resolve(strict=True) / file.name for file in files]
    base = Path.cwd().resolve()
    if not all(path.is_relative_to(base) for path in paths):
        if len({path.anchor for path in paths}) > 1:  # then they have none
            return [
                Path(path.relative_to(base) if path.is_relative_to(base) else drive_as_folder(path))
                for path in paths
            ]
        base = Path(os.path.commonpath([path.parent for path in paths]))
    return [path.relative_to(base) for path in paths]
