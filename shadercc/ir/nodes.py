"""Nodes, and the blocks that hold them.

A node's value is in scope from the node to the end of its block, nested blocks included. The two
blocks of a loop do not see each other's values. Nothing follows a terminator in its block.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from enum import StrEnum
from functools import cache
from typing import Self

from shadercc.errors import NOWHERE, SourceLocation, UnsupportedError
from shadercc.ir.intrinsics import Effect, Intrinsic
from shadercc.ir.ops import CONSTRUCTS, PLACES, TERMINATORS, Op
from shadercc.ir.types import VOID, Image, ImageForm, Type, Value
from shadercc.ir.values import Variable
from shadercc.native_classes import mypyc_attr
from shadercc.spirv.module import Instruction


@mypyc_attr(native_class=False)
class InvalidIRError(AssertionError):
    """A bug in the lift or in a pass."""


@dataclass(slots=True, eq=False, repr=False)
class Node(Value):
    op: Op
    args: list[Value]
    origin: Instruction | None = None
    precise: bool = False  # must not be fused with its neighbours
    nonuniform: bool = False  # an ACCESS whose descriptor may differ between invocations
    # In the statement form, each node is one or the other. In the SSA form it is neither.
    is_statement: bool = False
    inline: bool = False  # an expression, which is part of its user and is in no block

    def with_args(self, args: list[Value]) -> Self:
        """Makes a copy of this node, with other operands."""
        # Every target copies every node, so the common fields are spelt out.
        kind: type = type(self)
        copy = self.__new__(type(self))
        copy.type = self.type
        copy.name = self.name
        copy.relaxed = self.relaxed
        copy.op = self.op
        copy.args = args
        copy.origin = self.origin
        copy.precise = self.precise
        copy.nonuniform = self.nonuniform
        copy.is_statement = self.is_statement
        copy.inline = self.inline
        if kind is not Node:
            for name in _own_fields(kind):
                setattr(copy, name, getattr(self, name))
        return copy


@cache
def _own_fields(kind: type) -> list[str]:
    return [each.name for each in fields(kind)[len(fields(Node)) :]]


Block = list[Node]


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class Swizzle(Node):
    components: tuple[int, ...]


class Role(StrEnum):
    """What an operand of an image operation is for."""

    IMAGE = "image"  # a place: images and samplers are never loaded
    SAMPLER = "sampler"  # a place; absent if the image is combined
    COORDINATE = "coordinate"  # exactly as many components as the image has axes; integers are signed
    LAYER = "layer"
    DIVISOR = "divisor"  # of the coordinate and the reference
    REFERENCE = "reference"  # to compare depth with
    COMPONENT = "component"
    VALUE = "value"  # four components to write
    BIAS = "bias"
    LOD = "lod"
    DDX = "ddx"
    DDY = "ddy"
    OFFSET = "offset"
    OFFSETS = "offsets"
    SAMPLE = "sample"
    MIN_LOD = "min_lod"
    RESIDENCY = "residency"  # a place for the residency code


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class ImageOp(Node):
    """An operation on an image. It gives four components, or one for a comparison that is not a gather."""

    roles: tuple[Role, ...]

    def operands(self) -> dict[Role, Value]:
        return dict(zip(self.roles, self.args, strict=True))

    @property
    def form(self) -> ImageForm:
        image = self.args[0].type
        assert isinstance(image, Image)
        return image.form


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class Reduction(Node):
    """A subgroup reduction or scan. It takes a value, and for "clustered" the cluster's size."""

    combine: Op
    extent: str  # "reduce", "inclusive", "exclusive" or "clustered"


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class Barrier(Node):
    """A control barrier, a memory barrier, or both. Its scopes are "subgroup", "workgroup" or "device"."""

    waits_for: str  # the scope whose invocations meet here; empty if none
    visible_to: str
    memories: frozenset[str]  # of "workgroup", "buffer" and "image"


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class RayProperty(Node):
    what: str  # as SPIR-V names it after OpRayQueryGet and Intersection, such as "T" or "RayFlags"
    committed: bool | None  # or else the candidate; None where there is no choice


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class Printf(Node):
    format: str


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class IntrinsicCall(Node):
    """A use of one of the target's own operations. Its `op` is INTRINSIC or INTRINSIC_PLACE."""

    intrinsic: Intrinsic


@dataclass(slots=True, eq=False, repr=False)
class Function:
    name: str
    parameters: list[Value] = field(default_factory=list)
    result: Type = VOID
    body: Block = field(default_factory=list)
    origin: Instruction | None = None
    relaxed: bool = False


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class Call(Node):
    function: Function


class Hint(StrEnum):
    """How the author would like a loop or a branch to be compiled. It never changes a result."""

    UNROLL = "unroll"
    DONT_UNROLL = "dont_unroll"
    DONT_SIMULATE = "dont_simulate"  # nor unroll; no source asks for this, but FXC may need it
    FLATTEN = "flatten"
    DONT_FLATTEN = "dont_flatten"


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class Construct(Node):
    """A node that holds blocks. IF has a condition and two blocks. SCOPE has one, which a BREAK can leave."""

    blocks: list[Block]
    hint: Hint | None = None


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class Switch(Construct):
    """A switch statement. A block that does not exit falls through into the next."""

    labels: list[tuple[int | None, ...]]  # the bits that select each block; None is the default


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class Loop(Construct):
    """Runs its body, then its continuing block, until something exits. CONTINUE skips to the latter.

    In the statement form, a loop may have a condition as its operand, and a statement to start with.
    """

    tests_last: bool = False
    start: Node | None = None

    @property
    def body(self) -> Block:
        return self.blocks[0]

    @property
    def continuing(self) -> Block:
        return self.blocks[1]


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class Exit(Node):
    """A BREAK or CONTINUE of any enclosing loop, switch or scope."""

    target: Construct


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class Declare(Node):
    """Declares a local variable. It occurs only in the statement form."""

    last_user: Node  # the last statement of this block that mentions the variable
    is_statement: bool = True
    is_zeroed: bool = False  # it has no first value, so the target's default constructor is to clear it


def walk(block: Block) -> Iterator[Node]:
    """Yields every node of code in the SSA form, in order, with each construct before its content."""
    open_blocks = [iter(block)]
    while open_blocks:
        for node in open_blocks[-1]:
            if node.is_statement:
                raise InvalidIRError("`walk` would miss the expressions in statements; see ir/statements.py")
            yield node
            if isinstance(node, Construct):
                open_blocks += map(iter, reversed(node.blocks))
                break
        else:
            open_blocks.pop()


def find(blocks: Iterable[Block], ops: Iterable[Op]) -> list[Node]:
    """Lists the nodes with these operations, in the order of `walk`, but sooner."""
    found: list[Node] = []
    wanted = frozenset(ops)
    stops = wanted | CONSTRUCTS
    for block in blocks:
        if block and block[0].is_statement:
            raise InvalidIRError("`find` would miss the expressions in statements; see ir/statements.py")
        _find(block, wanted, stops, found)
    return found


def _find(block: Block, wanted: frozenset[Op], stops: frozenset[Op], found: list[Node]) -> None:
    for node in block:
        if node.op in stops:
            if node.op in wanted:
                found.append(node)
            if isinstance(node, Construct):
                for inner in node.blocks:
                    _find(inner, wanted, stops, found)


def terminates(block: Block) -> bool:
    """Returns whether control surely never reaches the end of a block."""
    if not block:
        return False
    last = block[-1]
    if isinstance(last, Construct) and last.op is Op.IF:
        return terminates(last.blocks[1]) and terminates(last.blocks[0])
    return last.op in TERMINATORS


def is_place(value: Value) -> bool:
    return isinstance(value, Variable) or (isinstance(value, Node) and value.op in PLACES)


def is_store(node: Node) -> bool:
    """Returns whether a node only writes its last operand to memory, as STORE and some intrinsics do."""
    return node.op is Op.STORE or (isinstance(node, IntrinsicCall) and node.intrinsic.effect is Effect.STORE)


def root(place: Value) -> Variable:
    while isinstance(place, Node):
        place = place.args[0]
    assert isinstance(place, Variable)
    return place


def indices(place: Value) -> list[Value]:
    return place.args[1:] if isinstance(place, Node) else []


def location_of(origin: Instruction | None) -> SourceLocation:
    return origin.location() if origin else NOWHERE


def unsupported(origin: Instruction | None, cause: str) -> UnsupportedError:
    return UnsupportedError(cause, location_of(origin))
