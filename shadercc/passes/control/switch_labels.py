"""Keeps the top bit out of a switch's labels. FXC matches no such label where it knows the selector.

switch (x) { case -1: ... case 0: ... }        switch (uint(x) + 1u) { case 0u: ... case 1u: ... }
switch (x) { case MIN: ... case MAX: ... }     switch (x == MIN ? 0u : x == MAX ? 1u : 2u) { case 0u: ... }
"""

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Node, Switch
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.types import UINT, Value
from shadercc.ir.values import constant
from shadercc.spirv.numbers import to_signed


def _renumber(builder: Builder, switch: Node) -> None:
    assert isinstance(switch, Switch)
    labels = {bits: to_signed(bits, 32) for case in switch.labels for bits in case if bits is not None}
    if switch.args[0].type.width != 32 or (least := min(labels.values(), default=0)) >= 0:
        return
    selector = builder.unsigned(switch.args[0])
    if max(labels.values()) - least < 2**31:
        numbers = {bits: value - least for bits, value in labels.items()}
        switch.args = [builder.op(Op.ADD, selector, -least)]
    else:
        numbers = {bits: at for at, bits in enumerate(labels)}
        number: Value = constant(UINT, len(numbers))
        for bits, at in numbers.items():
            number = builder.select(builder.test(Op.EQ, selector, bits), at, number)
        switch.args = [number]
    switch.labels = [
        tuple(None if bits is None else numbers[bits] for bits in each) for each in switch.labels
    ]


AVOID_NEGATIVE_LABELS: Rules = {Op.SWITCH: _renumber}
