"""Generates the text of a project's shaders from a seed."""

import re
from bisect import bisect
from random import Random
from typing import NamedTuple

from benchmarks.kinds import MIX, Kind


class Size(NamedTuple):
    steps: dict[float, float]  # the number of steps in a shader, by quantile of the project
    calls: float  # the share of steps that call a helper


SIZES = {
    "small": Size({0: 1, 0.4: 1, 0.5: 1.5, 0.9: 4, 1: 10}, calls=0.1),
    "large": Size({0: 2, 0.5: 5, 0.8: 20, 0.88: 60, 0.895: 130, 1: 230}, calls=0.4),
}
_STEPS_IN_A_FUNCTION = 8
_MAX_TEXTURES = 8
_MAX_PARAMETERS = 48
_GOLDEN_RATIO = 0.6180339887  # its multiples cover the quantiles evenly, however few are taken


def random_shaders(size: str, count: int, seed: int) -> dict[str, str]:
    """Returns distinct sources by path. A larger project starts with the shaders of a smaller one."""
    random, paths = Random(f"{size} {seed}"), dict[str, str]()
    while (index := len(paths)) < count:
        kind = MIX[index % len(MIX)]
        steps = _interpolate(SIZES[size].steps, index * _GOLDEN_RATIO % 1)
        text = _ShaderGenerator(kind, random).text(round(steps), SIZES[size].calls)
        paths.setdefault(text, f"{kind.folder}/{size}{index:04}.{kind.suffix}")
    return {path: text for text, path in paths.items()}


def _interpolate(curve: dict[float, float], x: float) -> float:
    knots = list(curve)
    after = bisect(knots, x)
    low, high = knots[after - 1], knots[after]
    return curve[low] + (curve[high] - curve[low]) * (x - low) / (high - low)


class _ShaderGenerator:
    def __init__(self, kind: Kind, random: Random) -> None:
        self._kind, self._random = kind, random
        self._includes: set[str] = set()
        self._functions: list[str] = []
        self._textures = self._parameters = 0

    def text(self, count: int, calls: float) -> str:
        steps = [self._step(calls) for _ in range(count)]
        while len(steps) > _STEPS_IN_A_FUNCTION:
            starts = range(0, len(steps), _STEPS_IN_A_FUNCTION)
            steps = [self._layer(steps[start : start + _STEPS_IN_A_FUNCTION]) for start in starts]
        main = "void main() {\n" + self._kind.main.replace("$body", _indented(steps)) + "\n}\n"
        code = re.sub(r"\$([knpt])", lambda match: self._fill(match[1]), "\n".join([*self._functions, main]))
        includes = [f'#include "{name}.glsl"' for name in sorted(self._includes)]
        return "\n".join(["#version 450", *includes, self._kind.interface, *self._resources(), "", code])

    def _step(self, calls: float) -> str:
        if self._random.random() >= calls:
            return self._random.choice(self._kind.inline)
        include, step = self._random.choice(self._kind.calls)
        self._includes.add(include)
        return step

    def _layer(self, steps: list[str]) -> str:
        """Moves steps into a function, and returns its call."""
        name, state = f"layer{len(self._functions)}", self._kind.state
        parameters = ", ".join(f"inout {each}" for each in state)
        self._functions.append(f"void {name}({parameters}) {{\n{_indented(steps)}\n}}\n")
        return f"{name}({', '.join(each.split()[1] for each in state)});"

    def _fill(self, placeholder: str) -> str:
        match placeholder:
            case "k":
                return f"{self._random.uniform(0.05, 0.95):.5f}"
            case "n":
                return str(self._random.randint(2, 8))
            case "p":
                self._parameters += 1
                return f"settings.value{(self._parameters - 1) % _MAX_PARAMETERS}"
            case _:
                self._textures += 1
                return f"map{(self._textures - 1) % _MAX_TEXTURES}"

    def _resources(self) -> list[str]:
        members = [f"vec4 value{index};" for index in range(min(self._parameters, _MAX_PARAMETERS))]
        block = f"layout(set = 0, binding = 1) uniform Settings {{\n{_indented(members)}\n}} settings;"
        return [block] * bool(members) + [
            f"layout(set = 0, binding = {8 + index}) uniform sampler2D map{index};"
            for index in range(min(self._textures, _MAX_TEXTURES))
        ]


def _indented(lines: list[str]) -> str:
    return "\n".join(f"    {line}" for line in lines)
