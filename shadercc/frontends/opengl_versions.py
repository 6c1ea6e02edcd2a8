"""Restates a source's version as one that glslang compiles to SPIR-V, before it is preprocessed."""

import codecs
import re
from typing import NamedTuple

from shadercc.errors import ShaderError, SourceLocation

_DESKTOP = (110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460)
_ES = (100, 300, 310, 320)
_COMMENT = rb"//[^\n]*|/\*.*?(?:\*/|\Z)"
_VERSION = re.compile(
    rb"(?:\s|%s)*+(#[ \t]*version[ \t]+(\d{1,9})[ \t]*(es|core|compatibility)?)" % _COMMENT, re.DOTALL
)
# The newer version has all that these add, and glslang would not know every one of them there.
_SUBSUMED = re.compile(
    rb"^[ \t]*#[ \t]*extension[ \t]+GL_(?:(?:ARB|EXT)_(?:shader_texture_lod|draw_buffers|draw_instanced)"
    rb"|EXT_(?:frag_depth|shadow_samplers|gpu_shader4|texture_array)|OES_(?:standard_derivatives|texture_3D)"
    rb"|ARB_(?:fragment_coord_conventions|uniform_buffer_object))[ \t]*:[ \t]*\w+",
    re.MULTILINE,
)
# glslang defines these, where a driver would not or would give another value.
_MACROS = re.compile(
    rb"\b(?:__VERSION__|GL_SPIRV|GL_core_profile|GL_(?:VERTEX|TESS_\w+|GEOMETRY|FRAGMENT|COMPUTE)_SHADER)\b"
)


class Version(NamedTuple):
    number: int
    is_es: bool
    profile: str = ""

    @property
    def directives(self) -> bytes:
        """The lines that take the place of the source's own `#version`."""
        if not self.is_es:
            return b"#version %d\n#line 1\n" % max(self.number, 330)
        # Drivers for ES 1.00 accept such initialisers, though the language does not.
        extension = b"#extension GL_EXT_shader_non_constant_global_initializers : enable\n"
        return b"#version %d es\n%s#line 1\n" % (max(self.number, 310), extension)

    def restated(self, text: bytes) -> bytes:
        """Returns a source or an include with its macros as they are in this version. No line moves."""

        def value(macro: re.Match[bytes]) -> bytes:
            if macro[0] == b"__VERSION__":
                return b"%d" % self.number
            is_defined = (
                macro[0] == b"GL_core_profile" and self.number >= 150 and self.profile != "compatibility"
            )
            return macro[0] if is_defined else b"shadercc_undefined"

        text = _MACROS.sub(value, _SUBSUMED.sub(b"", text))
        found = _VERSION.match(text)
        return text[: found.start(1)] + text[found.end(1) :] if found else text


def is_only_for_opengl(data: bytes) -> bool:
    """Whether a source states a version that Vulkan lacks."""
    found = _VERSION.match(data.removeprefix(codecs.BOM_UTF8))
    if not found:
        return False
    return found[3] == b"compatibility" or int(found[2]) < (310 if found[3] == b"es" else 140)


def version_of(text: bytes, file: str) -> Version:
    """A source that states no version is GLSL 1.10."""
    if not (found := _VERSION.match(text)):
        return Version(110, is_es=False)
    number, profile = int(found[2]), (found[3] or b"").decode()
    version = Version(number, number == 100 or profile == "es", profile)
    if number not in (_ES if version.is_es else _DESKTOP):
        location = SourceLocation(file, text.count(b"\n", 0, found.start(1)) + 1)
        hint = f"; did you mean '{number} es'?" if number in _ES else ""
        raise ShaderError(f"there is no GLSL version '{f'{number} {profile}'.strip()}'{hint}", location)
    return version
