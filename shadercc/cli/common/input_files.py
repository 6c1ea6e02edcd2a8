"""The arguments that name input files. On Windows no shell expands their wildcards, so that is done here."""

import argparse
import glob
import os
import sys
from pathlib import Path
from typing import Any

from shadercc.sources.file_system import DISK, clean_path


class InputFiles(argparse.Action):
    """Stores a list of paths, or one path for an argument without `nargs`."""

    def __call__(self, _: object, namespace: argparse.Namespace, words: Any, __: object = None) -> None:
        paths = [Path(each) for word in (words if self.nargs else [words]) for each in self._matches(word)]
        if not self.nargs and paths[1:]:
            raise argparse.ArgumentError(self, f"'{words}' matches {len(paths)} files, and not one")
        setattr(namespace, self.dest, paths if self.nargs else paths[0])

    def _matches(self, word: str) -> list[str]:
        if sys.platform != "win32":
            return [word]
        found = [word]
        if {"*", "?"} & set(os.path.splitdrive(word)[1]):
            # Brackets are ordinary characters on Windows.
            found = sorted(glob.glob(word.replace("[", "[[]"), recursive=True))  # noqa: PTH207
        if not found:
            raise argparse.ArgumentError(self, f"no file matches '{word}'")
        return [DISK.stored_case(clean_path(each)) for each in found]
