"""Serves libshaderc its includes.

glslang does not expand `#include MACRO`. Such a line includes a made-up file instead, which fails with the
macro's value as its name. The next try then includes what that names.
"""

import ctypes
import os
import re
from ctypes import c_char_p, c_int, c_size_t, c_void_p

from shadercc.spirv.includes import MAX_INCLUDE_DEPTH, Includes
from shadercc.spirv.text import as_saved

RESOLVE = ctypes.CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_int, c_char_p, c_size_t)
RELEASE = ctypes.CFUNCTYPE(None, c_void_p, c_void_p)

_BY_MACRO = re.compile(rb"^[ \t]*#[ \t]*include[ \t]+(\w(?:(?!//|/\*).)*)", re.MULTILINE)
_MADE_UP = "shadercc macro "
_VALUE = re.compile(rf"^(.*):1: error: '#error' : {_MADE_UP.replace(' ', '_')}$", re.MULTILINE)


class _Result(ctypes.Structure):
    """With no name, the content is an error message."""

    _fields_ = (
        ("name", c_char_p),
        ("name_size", c_size_t),
        ("content", c_char_p),
        ("size", c_size_t),
        ("user", c_void_p),
    )


class Includer:
    def __init__(self, includes: Includes) -> None:
        self.resolve = RESOLVE(self._resolve)
        self.release = RELEASE(lambda *_: None)
        self._includes = includes
        self._results: list[_Result] = []  # kept alive for the library
        self._directives: list[tuple[int, bytes]] = []  # the line and the macro of each
        self._values: list[str] = []  # of those that were reached, in order
        self._missing: dict[tuple[str, str], str] = {}
        self._reached = 0
        self._is_too_deep = False
        self._failure: BaseException | None = None

    def prepared(self, data: bytes, file: str) -> bytes:
        text = as_saved(data, file)

        def made_up(match: re.Match[bytes]) -> bytes:
            self._directives.append((text.count(b"\n", 0, match.start()) + 1, match[1]))
            return f'#include "{_MADE_UP}{len(self._directives) - 1}"'.encode()

        return _BY_MACRO.sub(made_up, text)

    def learn(self, log: str) -> bool:
        """Whether a failure told the value of another macro."""
        value, self._reached = _VALUE.search(log), 0
        if value and not self._failure:
            self._values.append(value[1] if "'#line'" not in log and not value[1].isdecimal() else "")
        return bool(value) and not self._failure

    def check(self) -> None:
        """Raises what a callback could not."""
        if self._failure:
            raise self._failure

    def _resolve(self, _: int, name: bytes, is_angled: int, includer: bytes, depth: int) -> int:
        self._is_too_deep |= depth > MAX_INCLUDE_DEPTH  # and stays so, or a cycle could branch forever
        try:
            path, content = self._find(os.fsdecode(name), os.fsdecode(includer), bool(is_angled))
        except BaseException as failure:
            self._failure, path, content = self._failure or failure, "", b""
        self._results.append(_Result(os.fsencode(path), len(os.fsencode(path)), content, len(content)))
        return ctypes.addressof(self._results[-1])

    def _find(self, name: str, includer: str, is_angled: bool) -> tuple[str, bytes]:
        if self._is_too_deep:
            return "", f"includes are nested more than {MAX_INCLUDE_DEPTH} deep; is a guard missing?".encode()
        if name.startswith(_MADE_UP):
            return self._by_macro(includer, *self._directives[int(name.removeprefix(_MADE_UP))])
        beside = None if is_angled else includer
        if found := self._includes.find(name, beside):
            return found[0], self.prepared(found[1], found[0])
        # A name in quotes is asked for twice, the second time as if it were in angle brackets.
        return "", os.fsencode(
            self._missing.setdefault((name, includer), self._includes.not_found(name, beside))
        )

    def _by_macro(self, includer: str, line: int, macro: bytes) -> tuple[str, bytes]:
        self._reached += 1
        if self._reached > len(self._values):
            return includer, b"#line 1 %s\n#error %s\n" % (macro, _MADE_UP.replace(" ", "_").encode())
        if value := self._values[self._reached - 1]:
            return includer, b'#line %d\n#include "%s"\n' % (line, os.fsencode(value))
        return "", macro.strip() + b" does not expand to a file name in quotes"
