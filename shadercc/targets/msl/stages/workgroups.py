"""Builds code that a workgroup's invocations run together."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Barrier
from shadercc.ir.ops import Op
from shadercc.ir.types import UINT, VOID, Value
from shadercc.ir.values import Constant, constant


def _invocation(builder: Builder) -> Value:
    return builder.unsigned(builder.load(builder.shader.builtin_input("LocalInvocationIndex", UINT)))


@contextmanager
def in_first_invocation(builder: Builder) -> Iterator[None]:
    with builder.when(builder.test(Op.EQ, _invocation(builder), 0)):
        yield


def wait_for_workgroup(builder: Builder) -> None:
    scope, memories = "workgroup", frozenset({"workgroup"})
    builder.keep(
        Barrier(VOID, Op.BARRIER, [], builder.origin, waits_for=scope, visible_to=scope, memories=memories)
    )


@contextmanager
def strided_loop(builder: Builder, count: Value) -> Iterator[Value]:
    """Builds a loop that divides the numbers below `count` among the workgroup's invocations."""
    sizes = builder.shader.workgroup_size
    step: Value = constant(UINT, math.prod(each.bits for each in sizes if isinstance(each, Constant)))
    for size in (each for each in sizes if not isinstance(each, Constant)):
        step = builder.op(Op.MUL, step, builder.unsigned(size))
    counter = builder.local(UINT, "i")
    builder.store(counter, _invocation(builder))
    with builder.loop() as loop:
        with builder.when(builder.test(Op.GE, builder.load(counter), count)):
            builder.exit(Op.BREAK, loop)
        yield builder.load(counter)
        builder.store(counter, builder.op(Op.ADD, builder.load(counter), step))
