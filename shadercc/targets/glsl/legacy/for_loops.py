"""The one form of loop that ES 1.00 promises: `for (int i = 0; i < 8; i++)`, with constants throughout.

Nothing else writes the index. `recover_loops` makes exactly that statement of what is built here.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Loop, Node
from shadercc.ir.ops import Op
from shadercc.ir.types import INT, VOID, Value
from shadercc.ir.values import Variable, constant

LARGEST_INTEGER = 1 << 24  # up to which a float holds every integer
_LARGEST_MEDIUM_INTEGER = 1 << 10
_INDEX = "loop_index"  # a qualifier


class Header(NamedTuple):
    first: float
    comparison: Op  # of the index with the limit
    limit: float
    step: float


def is_loop_index(value: Value) -> bool:
    return isinstance(value, Variable) and _INDEX in value.qualifiers


def has_header(loop: Loop) -> bool:
    return (
        bool(loop.continuing)
        and loop.continuing[-1].op is Op.STORE
        and is_loop_index(loop.continuing[-1].args[0])
    )


def add_header(builder: Builder, loop: Loop, index: Variable, header: Header) -> None:
    """Appends the index's first value and the loop, which must have an empty continuing block."""
    index.qualifiers |= {_INDEX}
    body, loop.blocks[0] = loop.body, []
    builder.store(index, constant(index.type, header.first))
    builder.keep(loop)
    with builder.inside(loop.body):
        goes_on = builder.test(header.comparison, builder.load(index), header.limit)
        with builder.when(builder.negate(goes_on)):
            builder.exit(Op.BREAK, loop)
    with builder.inside(loop.continuing):
        step = builder.op(Op.ADD if header.step > 0 else Op.SUB, builder.load(index), abs(header.step))
        builder.store(index, step)
    own: list[Node] = [*loop.body, *loop.continuing]
    for node in own:  # so that no operand is copied to widen it
        node.relaxed = index.relaxed
    loop.body.extend(body)


def new_index(builder: Builder, count: int) -> Variable:
    index = builder.local(INT, "i")
    index.relaxed = builder.shader.has_relaxed_precision and count < _LARGEST_MEDIUM_INTEGER
    return index


@contextmanager
def counting(builder: Builder, count: int) -> Iterator[tuple[Loop, Variable]]:
    """Builds a loop that runs `count` times, and yields it with its index."""
    loop, index = Loop(VOID, Op.LOOP, [], builder.origin, blocks=[[], []]), new_index(builder, count)
    add_header(builder, loop, index, Header(0, Op.LT, count, 1))
    with builder.inside(loop.body):
        yield loop, index
