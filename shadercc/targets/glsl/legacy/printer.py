"""Prints the old versions' own spellings: `attribute`, `varying`, `gl_FragColor` and the precisions."""

from shadercc.ir.departures import Departure
from shadercc.ir.nodes import Construct
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import INT, Image, Type, innermost
from shadercc.ir.values import Constant, Storage, Variable
from shadercc.passes.arithmetic.precision import has_precision
from shadercc.targets.glsl.dialect import Dialect
from shadercc.targets.glsl.legacy import features
from shadercc.targets.glsl.legacy.interface import COUNTING_ATTRIBUTES
from shadercc.targets.glsl.legacy.uniforms import FROM_BLOCK, stage_prefix
from shadercc.targets.glsl.printing.file import GlslFilePrinter


class LegacyPrinter(GlslFilePrinter):
    def __init__(self, shader: Shader, dialect: Dialect, strip_names: bool) -> None:
        super().__init__(shader, dialect, strip_names)
        self._uses_high_precision = False
        self._sampler_types: set[str] = set()

    def _header(self) -> list[str]:
        dialect = self.dialect
        lines = [f"#version {dialect.version}"]
        lines += [f"#extension {name} : require" for name in sorted(dialect.extensions)]
        if not dialect.is_es:
            return lines
        high, medium = (
            [f"precision {precision} {each};" for each in ("float", "int", *sorted(self._sampler_types))]
            for precision in ("highp", "mediump")
        )
        if self.shader.stage is Stage.FRAGMENT and (
            not self._uses_high_precision or Departure.MEDIUM_PRECISION in self.shader.allowed
        ):
            return [*lines, "", "#ifdef GL_FRAGMENT_PRECISION_HIGH", *high, "#else", *medium, "#endif"]
        return [*lines, "", *high]

    def precision(self, type: Type, relaxed: bool) -> str:
        """Leaves `highp` to the header, which knows whether the device has it."""
        inner = innermost(type)
        if isinstance(inner, Image):
            self._sampler_types.add(self.builtin_type(inner))
        if not self.dialect.is_es or not (has_precision(type) or isinstance(inner, Image)):
            return ""
        if not relaxed:
            self._uses_high_precision = True
        return "mediump " * relaxed

    def _is_colour(self, variable: Variable) -> bool:
        is_output = variable.storage is Storage.OUTPUT and self.shader.stage is Stage.FRAGMENT
        return is_output and not variable.varying.builtin

    def _name_variable(self, variable: Variable) -> None:
        varying = variable.varying
        if self._is_colour(variable):
            has_several = any(e.varying.location for e in self.shader.globals if self._is_colour(e))
            self.dialect.require(features.DRAW_BUFFERS if has_several else None, variable.origin)
            self.namer.fix(variable, f"gl_FragData[{varying.location}]" if has_several else "gl_FragColor")
        elif varying.builtin in COUNTING_ATTRIBUTES:
            self.namer.name_global(variable, COUNTING_ATTRIBUTES[varying.builtin], "")
        elif varying.builtin == "FragDepth":
            self.dialect.require(features.FRAGMENT_DEPTH, variable.origin)
            self.namer.fix(variable, "gl_FragDepth" + "EXT" * self.dialect.is_es)
        elif FROM_BLOCK in variable.qualifiers:
            self.namer.name_global(
                variable, self.preferred_name(variable.name), f"{stage_prefix(self.shader)}_uniform"
            )
        else:
            super()._name_variable(variable)

    def builtins(self, variables: list[Variable]) -> None:
        super().builtins([each for each in variables if each.varying.builtin not in COUNTING_ATTRIBUTES])
        for variable in (each for each in variables if each.varying.builtin in COUNTING_ATTRIBUTES):
            self.varying(variable)

    def varying(self, variable: Variable) -> None:
        if self._is_colour(variable):
            return
        words = ["attribute"]
        if self.is_varying(variable):
            words = ["invariant"] * variable.varying.invariant
            words += ["centroid"] * (variable.varying.sampling == "centroid") + ["varying"]
        self.line(f"{' '.join(words)} {self.declaration(variable, self.name(variable))};")

    def scope(self, scope: Construct) -> None:
        if not self.dialect.is_es:
            super().scope(scope)
            return
        once = self.name(Variable(INT, name="once"))
        self.braced(f"for (int {once} = 0; {once} < 1; {once}++)", scope.blocks[0])

    def integer_literal(self, value: Constant) -> str:
        return "(-2147483647 - 1)" if value.integer == -(1 << 31) else str(value.integer)

    def line_directive(self, file: str, line: int) -> str:
        """In GLSL 1.20 the number is that of the directive's own line."""
        return f"#line {line - (not self.dialect.is_es)}"
