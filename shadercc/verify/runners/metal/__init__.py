"""Runs MSL on the CPU: clang compiles it as C++, against a stand-in for Metal's standard library."""

from shadercc.api import Result
from shadercc.targets.options import MslOptions, TextOptions
from shadercc.verify.failures import CannotRun
from shadercc.verify.runners.metal.binding import Bindings
from shadercc.verify.runners.metal.clang import Clang, Standard
from shadercc.verify.runners.metal.fibers import load_runtime
from shadercc.verify.runners.metal.function import CompiledFunction, stage_of
from shadercc.verify.runners.metal.stages import compute, fragments, patches, vertices
from shadercc.verify.runners.metal.stages.raster import Primitive
from shadercc.verify.scenario import (
    FIRST_INSTANCE,
    FIRST_VERTEX,
    ONE_POINT,
    VERTEX_COUNT,
    Draw,
    Observed,
    Program,
    Scenario,
    captured,
    split_record,
)

_CACHED_FUNCTIONS = 4  # a shader may be drawn several times, and many have the same feeder


def start() -> "Metal":
    return Metal()


class Metal:
    def __init__(self) -> None:
        self._clang = Clang()
        self._runtime = load_runtime(self._clang)
        self._functions: dict[tuple[str, str, str, Standard], CompiledFunction] = {}

    def run(self, program: Program, scenario: Scenario) -> Observed:
        reflection, options = program.shader.reflection, program.target.options
        if scenario.stage not in ("compute", "vertex", "fragment"):
            raise CannotRun(f"{scenario.stage} shaders are not run as MSL")
        if scenario.stage == "fragment" and scenario.draw not in (Draw(), ONE_POINT):
            raise CannotRun("the stand-in for Metal draws no whole programs; verify each stage by itself")
        platform = options.platform if isinstance(options, MslOptions) else "macos"
        function, bindings = self._compiled(program.shader, platform), Bindings(reflection, scenario)
        if scenario.stage == "compute":
            size, is_open = reflection.workgroup_size or (1, 1, 1), compute.host_sets_limit(reflection)
            compute.dispatch(function, bindings, size, host_sets_limit=is_open)
            return bindings.observed()
        if program.feeder:
            feeder_bindings, corners = (
                Bindings(program.feeder.reflection, scenario),
                range(1 if scenario.draws_point else 3),
            )
            outputs = vertices.shade(
                self._compiled(program.feeder, platform), feeder_bindings, scenario.attributes, corners, 0
            )
            primitive = Primitive(outputs, isinstance(options, TextOptions) and options.flip_y)
            primitive.faces_front ^= scenario.swaps_front_face and not scenario.draws_point
            return fragments.draw(function, bindings, primitive, scenario)
        if reflection.tessellation:
            return patches.run_vertex_kernel(function, reflection, scenario)
        points = range(FIRST_VERTEX, FIRST_VERTEX + VERTEX_COUNT)
        outputs = vertices.shade(function, bindings, scenario.attributes, points, FIRST_INSTANCE)
        observed = bindings.observed()
        observed.vertices = split_record(vertices.record(outputs, reflection), captured(reflection), options)
        return observed

    def _compiled(self, shader: Result, platform: str) -> CompiledFunction:
        reflection = shader.reflection
        standard = Standard(10 * int(reflection.target.removeprefix("msl")), platform)
        key = (str(shader.code), stage_of(reflection), reflection.entry_point, standard)
        cached = self._functions.pop(key, None)  # and put back last, as the most recent
        self._functions[key] = cached or CompiledFunction(self._clang, self._runtime, *key)
        if len(self._functions) > _CACHED_FUNCTIONS:
            self._functions.pop(next(iter(self._functions))).close()
        self._functions[key].require_flags(reflection.compiler_flags)
        return self._functions[key]
