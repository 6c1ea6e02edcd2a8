"""Prints a stage's inputs, outputs and payloads."""

from shadercc.ir.shader import Stage
from shadercc.ir.types import Kind, Value, innermost
from shadercc.ir.values import Storage, Variable
from shadercc.targets.glsl import dialect as needs
from shadercc.targets.glsl.builtins import BLOCKS, builtin_of
from shadercc.targets.glsl.opengl_sources import BY_NAME
from shadercc.targets.glsl.operations.stages import payload_location
from shadercc.targets.glsl.printing.printer import GlslPrinter

_DEPTH_LAYOUTS = {
    "DepthGreater": "depth_greater",
    "DepthLess": "depth_less",
    "DepthUnchanged": "depth_unchanged",
}
_PAYLOADS = {
    Storage.TASK_PAYLOAD: "taskPayloadSharedEXT",
    Storage.HIT_ATTRIBUTE: "hitAttributeEXT",
    Storage.RAY_PAYLOAD: "rayPayloadEXT",
    Storage.INCOMING_RAY_PAYLOAD: "rayPayloadInEXT",
    Storage.CALLABLE_DATA: "callableDataEXT",
    Storage.INCOMING_CALLABLE_DATA: "callableDataInEXT",
}
_DISTANCES = ("ClipDistance", "CullDistance")
_PER_VERTEX = ("Position", "PointSize", *_DISTANCES)


class InterfacePrinter(GlslPrinter):
    view_count: int | None = None

    def is_varying(self, variable: Variable) -> bool:
        """Whether it passes between two shaders."""
        end = Stage.VERTEX if variable.storage is Storage.INPUT else Stage.FRAGMENT
        is_in_or_out = variable.storage in (Storage.INPUT, Storage.OUTPUT)
        return is_in_or_out and self.shader.stage is not end and not variable.varying.builtin

    def links_by_name(self, variable: Variable) -> bool:
        """Whether it is named after its location, since this version cannot give it one."""
        lacks_locations = not self.dialect.has(needs.VARYING_LOCATIONS)
        return lacks_locations and self.is_varying(variable) and BY_NAME not in variable.qualifiers

    def builtins(self, variables: list[Variable]) -> None:
        blocks: dict[str, list[Variable]] = {}
        for variable in variables:
            self.origin = variable.origin or self.shader.entry.origin
            builtin = builtin_of(variable, self.dialect, self.shader.stage)
            self.require(builtin.requirement)
            if variable.varying.builtin == "ViewIndex" and not (self.dialect.is_vulkan or self.view_count):
                raise self.dialect.refuse(
                    self.origin, "the view's index by itself", "the option 'view_count'"
                )
            if builtin.array or (
                variable.storage is Storage.OUTPUT and variable.varying.builtin in _PER_VERTEX
            ):
                blocks.setdefault(builtin.array, []).append(variable)
            else:
                self._builtin(variable)
        for array, members in blocks.items():
            self._builtin_block(array, members)

    def _builtin(self, variable: Variable) -> None:
        name, is_output = self.name(variable), variable.storage is Storage.OUTPUT
        if self._feedback_qualifiers(variable) or variable.varying.stream:
            raise self.dialect.refuse(variable.origin, f"{name} in transform feedback or a further stream")
        if variable.varying.builtin in _DISTANCES:
            self.line(f"{'out' if is_output else 'in'} {self.declaration(variable, name)};")
        if name == "gl_FragDepth" and self.dialect.has(needs.CONSERVATIVE_DEPTH):
            # This qualifier only allows an optimisation, so older versions can omit it.
            for mode in sorted(self.shader.modes.intersection(_DEPTH_LAYOUTS)):
                self.line(f"layout({_DEPTH_LAYOUTS[mode]}) out float gl_FragDepth;")
        if variable.varying.invariant and is_output:
            self.line(f"invariant {name};")

    def _builtin_block(self, array: str, members: list[Variable]) -> None:
        """Redeclares a built-in block, but only if a member needs a length or a qualifier."""
        layouts = [[*self._feedback_qualifiers(each), *self._stream_qualifiers(each)] for each in members]
        sized = _DISTANCES if self.dialect.is_vulkan else ()
        is_output = members[0].storage is Storage.OUTPUT
        needs_declaration = any(
            e.varying.builtin in sized or (e.varying.invariant and is_output) for e in members
        )
        if array and needs_declaration and not self.dialect.is_vulkan:
            # The next stage would need the same block.
            raise self.dialect.refuse(members[0].origin, f"an invariant member of {array}", "vkglsl")
        if not any(layouts) and not (array and needs_declaration):
            for variable in () if array else members:
                self._builtin(variable)
            return
        shared = [each for qualifiers in layouts for each in qualifiers if not each.startswith("xfb_offset")]
        direction = "perprimitiveEXT " * members[0].varying.per_primitive + ("out" if is_output else "in")
        self.line(" ".join([*layout(list(dict.fromkeys(shared))), direction, BLOCKS[array], "{"]))
        for variable, qualifiers in zip(members, layouts, strict=True):
            words = layout([each for each in qualifiers if each not in shared])
            words += ["invariant"] * (variable.varying.invariant and is_output)
            self.line(f"    {' '.join([*words, self._varying_declaration(variable, '')])};")
        self.line(f"}} {array}[];" if array else "};")

    def varying(self, variable: Variable) -> None:
        varying, is_output = variable.varying, variable.storage is Storage.OUTPUT
        has_no_location = BY_NAME in variable.qualifiers or self.links_by_name(variable)
        qualifiers = [] if has_no_location else [f"location = {varying.location}"]
        for name, number, requirement in (
            ("component", varying.component, needs.COMPONENTS),
            ("index", varying.index, needs.DUAL_SOURCE),
        ):
            if number:
                self.require(requirement)
                qualifiers.append(f"{name} = {number}")
        words = layout(
            [*qualifiers, *self._stream_qualifiers(variable), *self._feedback_qualifiers(variable)]
        )
        # Before GLSL 4.20, both ends of a varying have to be declared invariant.
        must_match = self.is_varying(variable) and not self.dialect.is_es and self.dialect.version < 420
        words += ["invariant"] * (varying.invariant and (is_output or must_match))
        if self.is_varying(variable):
            words += self._interpolation(variable)
        elif innermost(variable.type).width == 64:
            self.require(needs.DOUBLE_ATTRIBUTES)
        words += ("out" if is_output else "in", self._varying_declaration(variable, "[]"))
        self.line(f"{' '.join(words)};")

    def _varying_declaration(self, variable: Variable, vertices: str) -> str:
        if not variable.varying.arrayed:
            return self.declaration(variable, self.name(variable))
        one = Value(variable.type.element, relaxed=variable.relaxed)
        if vertices and self.lengths(one.type):
            self.require(needs.ARRAYS_OF_ARRAYS)
        return self.declaration(one, self.name(variable) + vertices)

    def _interpolation(self, variable: Variable) -> list[str]:
        varying, inner = variable.varying, innermost(variable.type)
        if varying.patch:
            return ["patch"]
        if varying.arrayed and self.shader.stage is Stage.FRAGMENT:
            return ["pervertexEXT"]
        interpolation = varying.interpolation if inner.kind is Kind.FLOAT and inner.width < 64 else "flat"
        self.require(needs.NO_PERSPECTIVE if interpolation == "noperspective" else None)
        self.require(needs.INTERPOLATION if varying.sampling == "sample" else None)
        words = [each for each in (interpolation, varying.sampling) if each not in ("smooth", "center")]
        return words + ["perprimitiveEXT"] * varying.per_primitive

    def _stream_qualifiers(self, variable: Variable) -> list[str]:
        return [f"stream = {variable.varying.stream}"] * bool(variable.varying.stream)

    def _feedback_qualifiers(self, variable: Variable) -> list[str]:
        feedback = variable.varying.feedback
        if None in (feedback.buffer, feedback.offset) or variable.storage is not Storage.OUTPUT:
            return []
        return [f"xfb_{name} = {value}" for name, value in feedback._asdict().items() if value is not None]

    def payload(self, variable: Variable) -> None:
        has_no_location = variable.storage in (Storage.TASK_PAYLOAD, Storage.HIT_ATTRIBUTE)
        words = layout([] if has_no_location else [f"location = {payload_location(self.shader, variable)}"])
        words += (_PAYLOADS[variable.storage], self.declaration(variable, self.name(variable)))
        self.line(f"{' '.join(words)};")


def layout(qualifiers: list[str]) -> list[str]:
    return [f"layout({', '.join(qualifiers)})"] if qualifiers else []
