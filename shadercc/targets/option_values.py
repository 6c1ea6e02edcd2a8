"""Checks the values that users give to options, and puts them in the form in which they are stored."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import fields
from types import NoneType
from typing import Literal, get_args, get_origin

from shadercc.errors import OptionError, suggestion
from shadercc.frontends.programs.commands import NATIVE_PLACEHOLDERS, checked_command
from shadercc.frontends.recipe import stage_named
from shadercc.ir.departures import Departure
from shadercc.targets.options import (
    BindingMap,
    Constants,
    Defines,
    Formats,
    Locations,
    Options,
    Semantics,
    StageMacros,
)

_SEMANTIC = re.compile(r"(?!SV_)[A-Z]\w*", re.ASCII | re.IGNORECASE)
_MACRO = re.compile(r"[A-Z_]\w*(\([\w, ]*\))?", re.ASCII | re.IGNORECASE)
_STAGE_MACRO = re.compile(r"[A-Z_]\w*(=\w+)?", re.ASCII | re.IGNORECASE)
_GLSL_VERSION = re.compile(r"1[0-4]0|(150|330|4[0-6]0)( core| compatibility)?|3[0-2]0 es")
_BINDING_MODELS = ("keep", "compact", "sdl3")
_VULKAN_VERSIONS = ("1.0", "1.1", "1.2", "1.3")


def _defines(value: object) -> Defines:
    """Takes the forms of SCons's CPPDEFINES. True and None give 1, and False leaves a macro undefined."""
    if isinstance(value, Defines):
        return value
    if not isinstance(value, Iterable):
        raise OptionError(f"defines must be a mapping of names to values, or a list, not {value!r}")
    defines: dict[str, str | None] = {}
    for item in value.items() if isinstance(value, Mapping) else [value] if isinstance(value, str) else value:
        if isinstance(item, Mapping):
            defines |= _defines(item)
            continue
        parts = [item] if isinstance(item, str) or not isinstance(item, Iterable) else list(item)
        name, text = [*parts, None, None][:2]
        if isinstance(name, str) and "=" in name and text is None:  # env.Append makes a key of all of it
            name, text = name.split("=", 1)
        if not isinstance(name, str) or not _MACRO.fullmatch(name):
            raise OptionError(f"{name!r} cannot name a macro")
        if not isinstance(text, str | int | float | None) or re.search(r"[\n\r\0]|\\$", str(text)):
            raise OptionError(
                f"the macro {name} must be a number, a boolean or one line of text, not {text!r}"
            )
        defines[name] = None if text is False else "1" if text is None or text is True else str(text)
    return Defines(defines)


def _stage_macros(value: object) -> StageMacros:
    if isinstance(value, Mapping) and all(
        isinstance(e, str) and _STAGE_MACRO.fullmatch(e) for e in value.values()
    ):
        return StageMacros({stage_named(stage): macro for stage, macro in value.items()})
    raise OptionError(
        f"the option 'stage_macros' must map stages to macros such as 'IS_VS' or 'STAGE=1', not {value!r}"
    )


def _glsl_version(value: object) -> str | None:
    if value is None or _GLSL_VERSION.fullmatch(str(value)):
        return None if value is None else str(value)
    raise OptionError(f"the option 'glsl_version' must be such as 450, '330 core' or '300 es', not {value!r}")


def _departures(value: object) -> tuple[str, ...]:
    words = re.findall(r"[^\s,]+", value) if isinstance(value, str) else value
    if not isinstance(words, list | tuple | set | frozenset):
        raise OptionError(f"the option 'allow' must be a list of words such as 'point_size', not {value!r}")
    for word in words:
        if word not in list(Departure):
            hint = suggestion(str(word), list(Departure)) or f"; its words are {', '.join(Departure)}"
            raise OptionError(f"the option 'allow' has no word {word!r}{hint}")
    return tuple(sorted(set(map(str, words))))


def _bindings(value: object, target: str) -> str | BindingMap:
    if value == "sdl3" and target.startswith(("glsl", "essl", "wgsl")):
        raise OptionError(f"SDL3 takes no {target}, so its 'bindings' cannot be 'sdl3'")
    if value == "sdl3" and target == "hlsl50":
        raise OptionError("SDL3 has no Direct3D 11 back end, so it takes no hlsl50; use hlsl51 or later")
    if isinstance(value, str) and value in _BINDING_MODELS:
        return value
    if not isinstance(value, Mapping):
        hint = suggestion(str(value), _BINDING_MODELS)
        raise OptionError(
            f"the option 'bindings' must be 'keep', 'compact', 'sdl3' or a mapping, not {value!r}{hint}"
        )
    slots = {key: tuple(each) if isinstance(each, list | tuple) else (each,) for key, each in value.items()}
    for key, numbers in slots.items():
        if not 0 < len(numbers) <= 2 or not all(
            type(each) is int and 0 <= each < 1 << 32 for each in numbers
        ):
            raise OptionError(
                f"'bindings' must give '{key}' a binding, or a set and a binding, not {value[key]!r}"
            )
    return BindingMap(
        {".".join(map(str, key)) if isinstance(key, tuple) else key: each for key, each in slots.items()}
    )


def checked(options: type[Options], name: str, value: object, target: str) -> object:
    """Checks a value, and returns it as the option stores it."""
    types = {each.name: each.type for each in fields(options)}
    if name not in types:
        raise OptionError(f"the target {target} has no option '{name}'{suggestion(name, types, cutoff=0)}")
    if types[name] is Constants:
        if isinstance(value, Mapping) and all(isinstance(each, int | float) for each in value.values()):
            return Constants(value)
        raise OptionError(f"the option '{name}' must map names or ids to numbers and booleans, not {value!r}")
    if types[name] is Semantics:
        pairs = value.items() if isinstance(value, Mapping) else [(None, None)]
        if all(
            str(key).isdecimal() and isinstance(each, str) and _SEMANTIC.fullmatch(each)
            for key, each in pairs
        ):
            return Semantics({key: str(each) for key, each in pairs})
        raise OptionError(f"the option '{name}' must map locations to names such as 'NORMAL0', not {value!r}")
    if types[name] is Locations:
        if isinstance(value, Mapping) and all(
            type(each) is int and 0 <= each < 256 for each in value.values()
        ):
            return Locations(value)
        raise OptionError(f"the option '{name}' must map names to numbers from 0 to 255, not {value!r}")
    if types[name] is Defines:
        return _defines(value)
    if types[name] is StageMacros:
        return _stage_macros(value)
    if name == "glsl_version":
        return _glsl_version(value)
    if name == "allow":
        return _departures(value)
    if name == "bindings":
        return _bindings(value, target)
    if name == "native":
        return checked_command(value or (), NATIVE_PLACEHOLDERS, "the option 'native'")
    if name == "native_suffix":
        if isinstance(value, str) and re.fullmatch(
            r"(?!(json|spv|glsl|hlsl|metal|wgsl)$)\w[\w.]*", value, re.IGNORECASE
        ):
            return value
        raise OptionError(
            f"the option '{name}' must be a suffix that no other output has, such as 'dxil', not {value!r}"
        )
    if name == "vulkan_version":
        if value is None or str(value) in _VULKAN_VERSIONS:
            return value and float(str(value))
        raise OptionError(f"the option '{name}' must be one of {', '.join(_VULKAN_VERSIONS)}, not {value!r}")
    if types[name] is Formats:
        if isinstance(value, Mapping) and all(isinstance(each, str) for each in value.values()):
            return Formats(value)
        raise OptionError(
            f"the option '{name}' must map images to formats such as 'rgba8unorm', not {value!r}"
        )
    allowed = get_args(types[name]) or (types[name],)
    if get_origin(types[name]) is Literal:
        if value in allowed:
            return value
        raise OptionError(f"the option '{name}' must be {' or '.join(map(repr, allowed))}, not {value!r}")
    if type(value) not in allowed or (isinstance(value, int) and value < 0):
        words = {bool: "true or false", int: "a whole number from 0", NoneType: "None"}
        raise OptionError(
            f"the option '{name}' must be {' or '.join(words[e] for e in allowed)}, not {value!r}"
        )
    return value
