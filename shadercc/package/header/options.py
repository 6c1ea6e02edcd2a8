"""The options of a C header."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from shadercc.errors import OptionError, suggestion


class HeaderOptions(NamedTuple):
    prefix: str = ""
    types: tuple[tuple[str, str], ...] = ()  # the user's C types, by GLSL type name
    includes: tuple[str, ...] = ()
    embed: bool = False


def header_options(
    prefix: str, types: Mapping[str, str], includes: Sequence[str], embed: bool
) -> HeaderOptions:
    """Validates the arguments of `env.ShaderHeader`."""
    from shadercc.package.header.c_structs import HLSL_TYPE_NAMES, TYPE_NAMES  # lazy: packs need neither

    if not re.fullmatch(r"([A-Za-z]\w*)?", prefix, re.ASCII):
        raise OptionError(f"the prefix {prefix!r} cannot start a name in C")
    known, by_glsl_name = TYPE_NAMES | HLSL_TYPE_NAMES.keys(), dict[str, str]()
    for name, own in types.items():
        if name not in known:
            raise OptionError(
                f"there is no vector or matrix type '{name}'{suggestion(name, known, cutoff=0)}"
            )
        if by_glsl_name.setdefault(HLSL_TYPE_NAMES.get(name, name), own) != own:
            raise OptionError(f"'{name}' is given two types, by GLSL's name and by HLSL's")
        if not re.fullmatch(r"[\w:][\w:<>, ]*", own, re.ASCII):
            raise OptionError(f"{own!r} cannot name a type in C or C++")
    for include in includes:
        if not re.fullmatch(r'<[^<>"\n\r]+>|[^<>"\n\r]+', include):
            raise OptionError(f"{include!r} cannot be included: give a path, or one in angle brackets")
    return HeaderOptions(prefix, tuple(sorted(by_glsl_name.items())), tuple(includes), bool(embed))
