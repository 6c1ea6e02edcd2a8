"""Modules that grow in one direction, each to about the number of instructions asked for."""

from collections.abc import Callable

_HEAD = """#version 450
layout(binding = 0) uniform Settings { vec4 values[16]; };
layout(binding = 1) uniform sampler2D map;
layout(location = 0) in vec4 start;
layout(location = 0) out vec4 result;
"""


def _step(index: int, value: str) -> str:
    return f"mix({value}, textureLod(map, {value}.xy, 0.0), values[{index % 16}]) * {1 + index / 8192}"


def _main(body: str) -> str:
    return f"void main() {{\nvec4 v0 = start;\n{body}\nresult = v0;\n}}\n"


def _long(instructions: int) -> str:
    """Returns a shader of one block, with a new variable in each statement."""
    count = instructions // 13
    body = "".join(f"vec4 v{index + 1} = {_step(index, f'v{index}')};\n" for index in range(count))
    return _HEAD + _main(f"{body}v0 = v{count};")


def _branched(instructions: int) -> str:
    """Returns a shader of nested `if`s. 50,000 instructions stay within SPIR-V's 1,023 levels."""
    levels = range(instructions // 52)
    opening = "".join(
        f"v0 = {_step(3 * level, 'v0')};\nif (v0.x < v0.y) {{\nv0 = {_step(3 * level + 1, 'v0')};\n"
        for level in levels
    )
    closing = "".join(
        f"}} else {{\nv0 = {_step(3 * level + 2, 'v0')} + start;\n}}\nv0 += start;\n" for level in levels
    )
    return _HEAD + _main(opening + closing)


def _functions(instructions: int) -> str:
    """Returns a shader of many functions, each of which `main` calls once."""
    indices = range(instructions // 23)
    functions = "".join(f"vec4 f{index}(vec4 v) {{ return {_step(index, 'v')}; }}\n" for index in indices)
    return _HEAD + functions + _main("".join(f"v0 = f{index}(v0);\n" for index in indices))


SHAPES: dict[str, Callable[[int], str]] = {
    "Long": _long,
    "Deeply branched": _branched,
    "Many functions": _functions,
}
