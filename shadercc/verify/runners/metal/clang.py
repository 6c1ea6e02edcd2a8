"""Runs clang on MSL, with the stand-in library precompiled in a cache."""

import fcntl
import hashlib
import os
import platform
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from shadercc.verify.failures import NoDriver, Rejected
from shadercc.verify.runners.metal.language.dialect import as_cpp
from shadercc.verify.runners.metal.language.rules import violations
from shadercc.verify.runners.metal.language.source import MslSource


class Standard(NamedTuple):
    """The language that the code is compiled as, which Apple's compiler takes from `-std`."""

    version: int = 320  # as __METAL_VERSION__ has it
    platform: str = "macos"


_INCLUDE = Path(__file__).with_name("include")
_ERRORS = ("return-type", "c++17-extensions", "c++20-extensions", "vla-extension")
_DIALECT = (
    *("-cl-std=clc++", "-cl-no-stdinc", "-cl-single-precision-constant", "-nostdinc", f"-isystem{_INCLUDE}"),
    *("-Xclang", "-cl-ext=-all,+cl_khr_fp16", "-fdeclspec", "-fno-builtin", "-fno-threadsafe-statics"),
    *("-O0", "-fPIC", "-ffp-contract=off", "-fno-omit-frame-pointer", "-fno-caret-diagnostics"),
    *("-fsanitize=signed-integer-overflow", "-fsanitize-trap=all", "-fno-sanitize-link-runtime"),
    "-ftrivial-auto-var-init=pattern",  # a fresh stack is zero, which would hide a missing initialiser
    *("-Wno-everything", *(f"-Werror={each}" for each in _ERRORS)),
    *(["-mf16c"] if platform.machine() == "x86_64" else []),  # or `half` would need a run-time library
)
# How clang spells what the stand-in's macros hide.
_SPELLINGS = {
    "const __global": "constant",
    "__local": "device",
    "__private": "thread",
    "__attribute__((address_space(3)))": "threadgroup",
    "__attribute__((address_space(4)))": "vector component",
    "STAND_IN_COMPONENT": "vector component",
    "__generic ": "",
    "__stand_in::": "",
    "_in_metal": "",
}


class Clang:
    def __init__(self, program: str | None = None) -> None:
        found = program or shutil.which("clang")
        if not found:
            raise NoDriver("clang is not on PATH")
        self._program = found
        headers = sorted(Path(folder, name) for folder, _, names in os.walk(_INCLUDE) for name in names)
        binary = Path(found).resolve()
        # `#pragma once` also identifies a file by its date, so a reinstalled header needs a new cache.
        dates = [each.stat().st_mtime for each in (binary, *headers)]
        identity = repr((binary, dates, _DIALECT)).encode()
        self._key = hashlib.sha256(b"".join([identity, *(each.read_bytes() for each in headers)]))

    def check(self, source: MslSource, name: str, standard: Standard) -> None:
        """Checks MSL without building it. Raises Rejected, with a line for each error."""
        self._compile(source, as_cpp(source), name, standard, ["-fsyntax-only"])

    def build(self, source: MslSource, cpp: str, standard: Standard, library: Path) -> None:
        """Builds a shared library from `cpp`, which was made from `source`.

        Raises Rejected as `check` does.
        """
        self._compile(source, cpp, "shader", standard, ["-shared", "-nostdlib", "-o", str(library)])

    def c_library(self, file: Path) -> Path:
        return self._cached(
            file.read_text(), ["-x", "c", "-O1", "-fno-omit-frame-pointer", "-fPIC", "-shared"]
        )

    def _compile(
        self, source: MslSource, cpp: str, name: str, standard: Standard, flags: Sequence[str]
    ) -> None:
        version = standard.version
        errors = [f"{name}:{source.line(at)}: error: {text}" for at, text in violations(source, version)]
        dialect = [*_DIALECT, f"-D__METAL_VERSION__={version}", f"-D__METAL_{standard.platform.upper()}__"]
        header = self._cached(
            "#include <metal_stdlib>\n#include <stand_in/harness.h>\n",
            [*dialect, "-c", "-x", "cl-header", "-fpch-instantiate-templates"],
        )
        # The cache's key has checked the headers already.
        precompiled = ["-include-pch", str(header), "-Xclang", "-fno-validate-pch"]
        quoted = re.sub(r'["\\\n]', "_", name)
        log = self._run(f'#line 1 "{quoted}"\n{cpp}', [*dialect, *precompiled, *flags, "-x", "cl"])
        for hidden, spelling in _SPELLINGS.items():
            log = log.replace(hidden, spelling)
        if errors or log:
            raise Rejected("\n".join([*errors, log]).strip())

    def _run(self, code: str, arguments: Sequence[str]) -> str:
        """Runs clang, and returns its errors, or "" if it succeeds."""
        command = [self._program, *arguments, "-"]
        done = subprocess.run(command, input=code, capture_output=True, encoding="utf-8", errors="replace")
        return (done.stderr or f"error: clang ended with status {done.returncode}") if done.returncode else ""

    def _cached(self, code: str, arguments: Sequence[str]) -> Path:
        key = self._key.copy()
        key.update(repr((code, arguments)).encode())
        made = _cache_folder() / key.hexdigest()[:32]
        if not made.exists():
            with (made.parent / "lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not made.exists():
                    unfinished = made.with_suffix(".part")
                    if errors := self._run(code, [*arguments, "-o", str(unfinished)]):
                        raise NoDriver(f"{self._program} cannot build the stand-in for Metal:\n{errors}")
                    unfinished.replace(made)
        return made


def _cache_folder() -> Path:
    """Returns the cache's folder. Code is loaded from it, so only this user may be able to write there."""
    folder = Path(tempfile.gettempdir(), f"shadercc-metal-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if status.st_uid != os.getuid() or status.st_mode & 0o022:
        raise NoDriver(f"others can write to {folder}")
    return folder
