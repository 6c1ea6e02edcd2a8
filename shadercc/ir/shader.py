"""One entry point, with all that it reaches."""

from collections.abc import Hashable, Iterator, Set
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from shadercc.errors import SourceLocation
from shadercc.ir.departures import Departure
from shadercc.ir.features import Feature
from shadercc.ir.nodes import (
    Block,
    Call,
    Construct,
    Exit,
    Function,
    InvalidIRError,
    Node,
    find,
    location_of,
    unsupported,
    walk,
)
from shadercc.ir.ops import Op
from shadercc.ir.types import Struct, Type, Value, Varying
from shadercc.ir.values import Resource, Slot, SpecConstant, Storage, Variable, copied
from shadercc.native_classes import mypyc_attr
from shadercc.spirv.hlsl_notes import HlslSource
from shadercc.spirv.module import Instruction
from shadercc.spirv.opengl_notes import OpenGlNotes


class Stage(StrEnum):
    VERTEX = "vertex"
    TESSELLATION_CONTROL = "tessellation_control"
    TESSELLATION_EVALUATION = "tessellation_evaluation"
    GEOMETRY = "geometry"
    FRAGMENT = "fragment"
    COMPUTE = "compute"
    TASK = "task"
    MESH = "mesh"
    RAY_GENERATION = "ray_generation"
    INTERSECTION = "intersection"
    ANY_HIT = "any_hit"
    CLOSEST_HIT = "closest_hit"
    MISS = "miss"
    CALLABLE = "callable"


class Form(StrEnum):
    """The IR has two forms. `inline_values` turns the first into the second, and nothing turns it back."""

    SSA = "SSA"  # every node is in a block, and names its operands
    STATEMENTS = "statement"  # a block holds statements, and most other nodes are inlined into those


WORKGROUP_STAGES = (Stage.COMPUTE, Stage.TASK, Stage.MESH)
VERTEX_STAGES = (Stage.VERTEX, Stage.TESSELLATION_EVALUATION)  # each invocation returns one vertex
RAY_STAGES = tuple(Stage)[tuple(Stage).index(Stage.RAY_GENERATION) :]


class Primitives(NamedTuple):
    """The primitives that a geometry, tessellation or mesh shader declares.

    What it omits is empty or zero.
    """

    input: str = ""  # points, lines, triangles, each of the two with _adjacency; or quads or isolines
    output: str = ""  # points, line_strip, triangle_strip; a mesh's lines or triangles
    vertices: int = 0  # the most that it writes; of a patch, its control points
    primitives: int = 0
    invocations: int = 0
    spacing: str = ""  # equal, fractional_even or fractional_odd
    winding: str = ""  # cw or ccw, with the domain's origin at the upper left

    @property
    def input_vertices(self) -> int:
        """Counts the vertices of a geometry shader's input primitive."""
        return {"points": 1, "lines": 2, "lines_adjacency": 4, "triangles_adjacency": 6}.get(self.input, 3)


class PassedOn(NamedTuple):
    """What a stage passes to the next, besides its position."""

    locations: int = 0  # up to the last that it writes
    builtins: tuple[tuple[str, int], ...] = ()  # each with its number of elements


@mypyc_attr(serializable=True)  # for copies that skip `__init__`
@dataclass(slots=True, eq=False, repr=False)
class Shader:
    stage: Stage
    entry: Function
    modes: frozenset[str] = frozenset()  # the names of SPIR-V's execution modes
    primitives: Primitives = Primitives()
    form: Form = Form.SSA
    # What the lift found, so that passes can be skipped. Other passes may have added or removed some.
    has_relaxed_precision: bool = False
    may_be_precise: bool = False
    source_constants: frozenset[Value] = frozenset()  # the constants that are operands
    value_types: frozenset[Type] = frozenset()  # of values, and of the variables that are no resources
    has_precise_nodes: bool = False  # known only once `note_precise_nodes` has run
    keeps_special_values: bool = False  # NaN and infinity; known only once `note_special_values` has run
    controls: tuple[tuple[str | int, ...], ...] = ()  # float controls with their widths, and reconvergence
    features: dict[Feature, Instruction | None] = field(default_factory=dict)  # with the first use of each
    shader_record: Struct | None = None  # as the source lays it out
    hlsl: HlslSource | None = None
    opengl: OpenGlNotes | None = None
    links_by_location: bool = False  # its program's stages do, though its own source is HLSL
    is_in_program: bool = False  # so its resources are numbered with those of the other stages
    is_last: bool = True  # before the rasteriser, as far as its program tells
    preceding: PassedOn = PassedOn()  # by the stage before, if this one reads any of those built-ins
    patch_vertices: int = 0  # of the incoming patch, where a target has to fix it
    buffered_varyings: tuple[Variable, ...] = ()  # inputs and outputs that a pass moved to stage buffers
    second_entry: Function | None = None  # a target's function that only the pipeline calls
    workgroup_size: tuple[Value, ...] = ()
    functions: list[Function] = field(default_factory=list)
    globals: list[Variable] = field(default_factory=list)
    resources: list[Resource] = field(default_factory=list)  # all that the module declares, used or not
    origins: dict[int, Instruction] = field(default_factory=dict)  # of those resources, by id
    colours: int = 0  # the most render targets that any variant of its program writes
    # The first slot of each resource, used or not. True stands for a combined one's sampler.
    reserved: dict[tuple[Resource, bool], Slot] = field(default_factory=dict)
    sdl3_counts: dict[str, int] = field(default_factory=dict)
    sdl3_slots: dict[Resource, int] = field(default_factory=dict)
    spec_constants: list[SpecConstant] = field(default_factory=list)  # those that have ids
    macro_ids: Set[int] = frozenset()  # of those that MSL has to declare as macros
    definitions: Block = field(default_factory=list)  # computes the other specialisation constants
    ops: set[Op] = field(default_factory=set)  # any that may occur, so that passes can be skipped
    bounded_steps: set[Node] = field(default_factory=set)  # sums that `note_bounded_counters` found safe
    helpers: dict[Hashable, Function] = field(default_factory=dict)
    warnings: dict[str, SourceLocation] = field(default_factory=dict)
    allowed: tuple[str, ...] = ()  # the departures that the user accepts

    def blocks(self) -> list[Block]:
        return [self.definitions, *(function.body for function in self.functions)]

    def nodes(self) -> Iterator[Node]:
        for block in self.blocks():
            yield from walk(block)

    def find(self, *ops: Op) -> list[Node]:
        """Lists the nodes with these operations. It walks nothing if the shader cannot have any."""
        return [] if self.ops.isdisjoint(ops) else find(self.blocks(), ops)

    def require_ssa(self, user: str) -> None:
        if self.form is not Form.SSA:
            raise InvalidIRError(f"`{user}` would miss the expressions in statements; see ir/statements.py")

    def variables(self, *storages: Storage) -> list[Variable]:
        return [variable for variable in self.globals if variable.storage in storages]

    def add(self, variable: Variable) -> Variable:
        self.globals.append(variable)
        return variable

    def find_builtin(self, name: str, storage: Storage) -> Variable | None:
        found = [each for each in self.globals if each.varying.builtin == name and each.storage is storage]
        return found[0] if found else None

    def builtin_input(self, name: str, type: Type) -> Variable:
        """Returns the shader's own input, whose signedness may differ, or else adds one."""
        found = self.find_builtin(name, Storage.INPUT)
        return found or self.add(Variable(type, Storage.INPUT, varying=Varying(builtin=name)))

    def host_value(self, supplies: str, type: Type, resource: Resource | None = None) -> Variable:
        for variable in self.variables(Storage.HOST):
            if variable.supplies == supplies and variable.resource is resource:
                return variable
        return self.add(Variable(type, Storage.HOST, supplies=supplies, resource=resource))

    def origin_of(self, resource: Resource) -> Instruction | None:
        return self.entry.origin if resource.is_foreign else self.origins.get(resource.id)

    def note(self, feature: Feature, origin: Instruction | None) -> None:
        self.features.setdefault(feature, origin)

    def warn(self, origin: Instruction | None, cause: str) -> None:
        if cause not in self.warnings:
            self.warnings[cause] = location_of(origin)

    def depart(self, departure: Departure, origin: Instruction | None, cause: str, remedy: str) -> None:
        """Refuses to compute something else than the source says, unless the user accepts that."""
        if departure not in self.allowed:
            raise unsupported(origin, f"{cause}; {remedy}, or accept that with allow='{departure}'")

    def clone(self) -> "Shader":
        """Makes a copy that passes may change. Types and constants are shared, since nothing changes them."""
        self.require_ssa("clone")
        copier = _Copier()
        functions = [copier.function(each) for each in self.functions]
        shader = copied(self)
        shader.entry, shader.functions = copier.functions[self.entry], functions
        shader.globals = [copier.variable(variable) for variable in self.globals]
        shader.definitions = copier.block(self.definitions)
        shader.ops, shader.warnings = set(self.ops), dict(self.warnings)
        shader.bounded_steps, shader.helpers, shader.reserved, shader.sdl3_slots = set(), {}, {}, {}
        return shader


class _Copier:
    def __init__(self) -> None:
        self.functions: dict[Function, Function] = {}
        self._copies: dict[Value, Value] = {}

    def function(self, function: Function) -> Function:
        if function not in self.functions:
            parameters, body = [self._value(each) for each in function.parameters], self.block(function.body)
            self.functions[function] = Function(
                function.name, parameters, function.result, body, function.origin, function.relaxed
            )
        return self.functions[function]

    def variable(self, variable: Variable) -> Variable:
        copy = self._value(variable)
        assert isinstance(copy, Variable)
        return copy

    def _value(self, value: Value) -> Value:
        if value not in self._copies:
            self._copies[value] = value.copy() if isinstance(value, Variable) else value
        return self._copies[value]

    def block(self, block: Block) -> Block:
        copies, result = self._copies, []
        for node in block:
            args = []
            for arg in node.args:  # a comprehension would cost a call for each node
                args.append(copies[arg] if arg in copies else self._value(arg))
            copy = copies[node] = node.with_args(args)
            result.append(copy)
            if type(copy) is Node:
                continue
            if isinstance(copy, Construct):
                copy.blocks = [self.block(inner) for inner in copy.blocks]
            elif isinstance(copy, Call):
                copy.function = self.function(copy.function)
            elif isinstance(copy, Exit):
                target = copies[copy.target]
                assert isinstance(target, Construct)
                copy.target = target
        return result
