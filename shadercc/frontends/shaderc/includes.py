"""Serves libshaderc its includes.

glslang does not expand `#include MACRO`. Such a line includes a placeholder file instead, which fails with
the macro's value as its name. The next run then includes the file that the value names.
"""

import ctypes
import os
import re
from collections.abc import Callable
from ctypes import c_char_p, c_size_t, c_void_p

from shadercc.errors import ShaderError, SourceLocation
from shadercc.frontends.libraries.libshaderc import RELEASE, RESOLVE
from shadercc.sources.includes import Includes, Tally
from shadercc.sources.limits import MAX_INCLUDES, MAX_MACRO_INCLUDES
from shadercc.sources.reading import as_saved

_BY_MACRO = re.compile(rb"^[ \t]*#[ \t]*include[ \t]+(\w(?:(?!//|/\*|\*/).)*+)", re.MULTILINE)
_PLACEHOLDER = "shadercc macro "
_TOO_MANY_BY_MACRO = f"more than {MAX_MACRO_INCLUDES} includes are named by macros"
_VALUE = re.compile(rf"^(.*):1: error: '#error' : {_PLACEHOLDER.replace(' ', '_')}$", re.MULTILINE)


class _Result(ctypes.Structure):
    """A shaderc_include_result. If it has no name, its content is an error message."""

    _fields_ = (
        ("name", c_char_p),
        ("name_size", c_size_t),
        ("content", c_char_p),
        ("size", c_size_t),
        ("user", c_void_p),
    )


class Includer:
    """Resolves the includes of one source, over one or more runs of the library. `begin` starts each run."""

    def __init__(
        self,
        includes: Includes,
        data: bytes,
        file: str,
        restate: Callable[[bytes, str], bytes] = lambda text, _: text,
    ) -> None:
        self._restate = restate
        self.resolve = RESOLVE(self._resolve)
        self.release = RELEASE(lambda *_: None)
        self._includes = includes
        self._directives: list[re.Match[bytes]] = []  # the #include lines that name a macro
        self._values: list[str] = []  # the macros' values, in the order in which the lines were reached
        self._texts: dict[str, bytes] = {}
        self._missing: dict[tuple[str, str], str] = {}
        self._failure: BaseException | None = None
        self.text = self._prepared(data, file)
        self.begin()

    def begin(self, pause_above: int | None = None) -> None:
        """Starts a run.

        With `pause_above`, the run is made to fail once it has been given that many bytes.
        """
        self._results: list[_Result] = []  # kept alive for the library
        self._tally = Tally(len(self.text))
        self._pause_above = pause_above
        self._reached = 0
        self._excess = ""  # the exceeded limit; it lasts for the run, or a cycle could branch forever

    @property
    def texts(self) -> list[bytes]:
        """The text of the source, and of the files included so far."""
        return list(self._texts.values())

    @property
    def is_paused(self) -> bool:
        return self._pause_above is not None and self._tally.size > self._pause_above

    def learn_macro_value(self, log: str) -> bool:
        """Records the macro value that a failed run revealed. Returns whether there was a new one."""
        value = _VALUE.search(log)
        if not value or self._failure or self._excess or self._reached <= len(self._values):
            return False
        self._values.append(value[1] if "'#line'" not in log and not value[1].isdecimal() else "")
        return True

    def without_repeated_errors(self, log: str) -> str:
        """Keeps only the first error about an exceeded limit, since every later include fails too."""
        lines = (line for line in log.splitlines() if self._excess in line)
        return next(lines, self._excess) if self._excess else log

    def raise_failure(self) -> None:
        """Raises any exception that a callback caught, since a callback cannot raise."""
        if self._failure:
            raise self._failure

    def _prepared(self, data: bytes, file: str) -> bytes:
        def placeholder(match: re.Match[bytes]) -> bytes:
            self._directives.append(match)
            if len(self._directives) > MAX_INCLUDES:  # though most may be under an #if
                raise ShaderError(_TOO_MANY_BY_MACRO, SourceLocation(file))
            return f'#include "{_PLACEHOLDER}{len(self._directives) - 1}"'.encode()

        if file not in self._texts:
            self._texts[file] = _BY_MACRO.sub(placeholder, self._restate(as_saved(data, file), file))
        return self._texts[file]

    def _resolve(self, _: int, name: bytes, is_angled: int, includer: bytes, depth: int) -> int:
        path, content = "", b""
        if not (self._excess or self._failure or self.is_paused):
            try:
                path, content = self._find(os.fsdecode(name), os.fsdecode(includer), bool(is_angled))
                self._excess = self._excess or self._tally.add(len(content), depth)
            except BaseException as failure:
                self._failure = failure
        if self._excess or self.is_paused:
            path, content = "", f"{self._excess}; is a guard missing?".encode()
        self._results.append(_Result(os.fsencode(path), len(os.fsencode(path)), content, len(content)))
        return ctypes.addressof(self._results[-1])

    def _find(self, name: str, includer: str, is_angled: bool) -> tuple[str, bytes]:
        number = name.removeprefix(_PLACEHOLDER)
        if number != name and number.isdecimal() and int(number) < len(self._directives):
            return self._by_macro(includer, self._directives[int(number)])
        beside = None if is_angled else includer
        if found := self._includes.find(name, beside):
            return found[0], self._prepared(found[1], found[0])
        # A name in quotes is asked for twice, the second time as if it were in angle brackets.
        return "", os.fsencode(
            self._missing.setdefault((name, includer), self._includes.not_found(name, beside))
        )

    def _by_macro(self, includer: str, directive: re.Match[bytes]) -> tuple[str, bytes]:
        self._reached += 1
        if self._reached > len(self._values):
            if len(self._values) == MAX_MACRO_INCLUDES:
                self._excess = _TOO_MANY_BY_MACRO
            return includer, b"#line 1 %s\n#error %s\n" % (
                directive[1],
                _PLACEHOLDER.replace(" ", "_").encode(),
            )
        if value := self._values[self._reached - 1]:
            line = directive.string.count(b"\n", 0, directive.start()) + 1
            return includer, b'#line %d\n#include "%s"\n' % (line, os.fsencode(value))
        return "", directive[1].strip() + b" does not expand to a file name in quotes"
