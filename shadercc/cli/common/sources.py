"""The shaders that a command's files and folders stand for, and their names in the output folder."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

from shadercc.engine.plans.output_names import drive_as_folder
from shadercc.errors import OptionError, ShaderError
from shadercc.frontends.recipe import stage_of
from shadercc.sources.directives import without_comments
from shadercc.sources.file_system import clean_path, read_disk

# C# and F# have the suffixes .cs and .fs too. No line of GLSL starts with one of these words.
_DOT_NET = re.compile(
    r"^[ \t]*+(?:(?:global |static |sealed |abstract |partial )*+"
    r"(?:using|namespace|class|public|internal|interface|enum|record|module|open|let) +[\w(]|\[<?assembly:)",
    re.MULTILINE,
)


class SourceSet(NamedTuple):
    """The files and folders that a command was given, each with its name under the output folder."""

    files: dict[str, Path]
    folders: dict[str, Path]
    outputs: list[Path]  # folders to leave out of a search, since translations are named like sources

    @classmethod
    def of(
        cls, given: Sequence[Path], output: Path | None, targets: Iterable[str], root: Path | None
    ) -> Self:
        folders = [each for each in given if each.is_dir()]
        files = [each for each in given if each not in folders]
        # A folder counts as a file in it, so that no name depends on what it holds.
        paths = [*files, *(each / "_" for each in folders)]
        names = _relative_paths(paths) if root is None else _paths_from(root, paths)
        return cls(
            dict(zip(map(clean_path, files), names, strict=False)),
            {clean_path(each): name.parent for each, name in zip(folders, names[len(files) :], strict=True)},
            [output / each for each in ("", *targets)] if output else [],
        )

    def search(self) -> tuple[set[str], set[str]]:
        """Returns the shaders that are in the folders now, and the folders that were listed."""
        found, listed = set[str](), set(self.folders)
        for top in self.folders:
            outputs = set(map(os.path.realpath, self.outputs))
            for folder, inner, names in os.walk(top):
                listed.add(clean_path(folder))
                paths = (clean_path(f"{folder}/{each}") for each in names if _is_shader(each))
                found.update(each for each in paths if not is_dot_net(each))
                inner[:] = (
                    each
                    for each in inner
                    if each[0] != "." and os.path.realpath(f"{folder}/{each}") not in outputs
                )
        return found, listed

    def list_now(self) -> tuple[list[Path], set[str]]:
        """Returns all the shaders, of which there must be one, and the folders that were listed."""
        found, listed = self.search()
        if not (files := self.with_files(found)):
            raise OptionError(f"no file in {', '.join(self.folders)} has a name that tells its stage")
        return [Path(each) for each in files], listed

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
    """Returns whether a name is surely a shader's. Others may be includes, or an editor's hidden files."""
    return name[0] != "." and (stage_of(name) is not None or name.lower().endswith(".spv"))


def is_dot_net(path: str) -> bool:
    """Returns whether a file that is named like a shader is C# or F#."""
    with suppress(OSError, ShaderError):  # the build will report it
        if path.lower().endswith((".cs", ".fs")):
            return bool(_DOT_NET.search(without_comments(read_disk(path) or b"")))
    return False


def names_of(files: Sequence[Path]) -> dict[str, Path]:
    """Returns each file's name under the output folder, by the path that a plan has for it."""
    return dict(zip(map(clean_path, files), _relative_paths(files), strict=True))


def _paths_from(root: Path, files: Sequence[Path]) -> list[Path]:
    """Makes paths relative to a folder as the builders do, with `..` for those outside it."""
    if not root.is_dir():
        raise OptionError(f"--root {root} is not a folder")
    base, *paths = (Path(os.path.abspath(each)) for each in (root, *files))  # noqa: PTH100  # keeps links
    return [Path(os.path.relpath(e, base) if e.anchor == base.anchor else drive_as_folder(e)) for e in paths]


def _relative_paths(files: Sequence[Path]) -> list[Path]:
    """Makes paths relative to the current folder, or to their common parent if any file is outside it."""
    paths = [file.parent.resolve(strict=True) / file.name for file in files]
    base = Path.cwd().resolve()
    if not all(path.is_relative_to(base) for path in paths):
        if len({path.anchor for path in paths}) > 1:  # they have no common parent
            return [
                Path(path.relative_to(base) if path.is_relative_to(base) else drive_as_folder(path))
                for path in paths
            ]
        base = Path(os.path.commonpath([path.parent for path in paths]))
    return [path.relative_to(base) for path in paths]
