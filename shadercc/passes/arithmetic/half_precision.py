"""Gives relaxed arithmetic a narrow type, for targets that have no precision qualifiers.

    mediump vec3 c = tint.rgb * k + 0.5;        half3 c = half3(tint.rgb) * half(k) + 0.5h;

Local variables, parameters and results narrow too, so conversions stand only where a value enters or leaves a
relaxed region. Buffers, stage interfaces and structs keep their types.
"""

from collections import ChainMap, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Block, Call, Construct, Function, Node, is_place, root, walk
from shadercc.ir.ops import COMPARISONS, DERIVATIVES, Op
from shadercc.ir.shader import Shader
from shadercc.ir.types import FLOAT, Array, Matrix, Type, Value, innermost, with_innermost
from shadercc.ir.values import Constant, Parameter, Storage, Variable, composite, constant, zero
from shadercc.passes.arithmetic.full_precision import MOVES, PERIODIC, Carrier, needing_full_precision

_ARITHMETIC = frozenset(
    {Op.NEG, Op.ADD, Op.SUB, Op.MUL, Op.DIV, Op.MATMUL, Op.FMA, Op.ABS, Op.SIGN, *PERIODIC, *DERIVATIVES}
    | {Op.MIN, Op.MAX, Op.NAN_MIN, Op.NAN_MAX, Op.NAN_CLAMP, Op.CLAMP, Op.MIX, Op.STEP, Op.SMOOTH_STEP}
    | {Op.POW, Op.EXP, Op.EXP2, Op.LOG, Op.LOG2, Op.SQRT, Op.INVERSE_SQRT}
    | {Op.RADIANS, Op.DEGREES, Op.ASIN, Op.ACOS, Op.ATAN}
    | {Op.DOT, Op.LENGTH, Op.DISTANCE, Op.CROSS, Op.NORMALIZE, Op.FACE_FORWARD, Op.REFLECT, Op.REFRACT}
)
_OWN_STORAGES = (Storage.LOCAL, Storage.REFERENCE, Storage.PRIVATE)


def use_half_precision(shader: Shader, half: Type, has_narrow_masks: bool = True) -> None:
    """`half` is the scalar type that relaxed floats get.

    Without `has_narrow_masks`, products of values such as `step(a, b)` stay wide. FXC turns those into
    operations on bits, and then rejects its own bytecode (X8000).
    """
    if shader.has_relaxed_precision:
        _Narrower(shader, half, needing_full_precision(shader, has_narrow_masks)).run()


def _narrow_variables(shader: Shader, wide: set[Carrier]) -> set[Variable]:
    """Finds the relaxed variables whose every use allows another type."""
    used, fixed = set[Variable](), set[Variable]()
    aliases = defaultdict[Variable, list[Variable]](list)  # an argument and its parameter need one type
    for node in shader.nodes():
        for at, place in _places(node):
            used.add(variable := root(place))
            if isinstance(node, Call):
                aliases[variable].append(parameter := root(node.function.parameters[at]))
                aliases[parameter].append(variable)
            elif node.op not in (Op.LOAD, Op.STORE) or isinstance(place.type, Array):
                fixed.add(variable)
    narrow = {
        each
        for each in used.union(aliases) - fixed
        if each.relaxed and each.storage in _OWN_STORAGES and innermost(each.type).scalar is FLOAT
        if each not in wide and isinstance(each.initializer, Constant | None)
    }
    waiting = [each for each in aliases if each not in narrow]
    while waiting:
        waiting += (others := narrow.intersection(aliases[waiting.pop()]))
        narrow -= others
    return narrow


def _places(node: Node) -> Iterator[tuple[int, Value]]:
    if node.op is not Op.ACCESS:
        yield from ((at, each) for at, each in enumerate(node.args) if is_place(each))


class _Narrower:
    def __init__(self, shader: Shader, half: Type, wide: set[Carrier]) -> None:
        self._shader = shader
        self._half = half
        self._builder = Builder(shader, [])
        self._wide = wide
        self._narrow: set[Carrier] = set()  # since the source may have 16-bit values of its own
        self._parameters: dict[Value, Value] = {}

    def run(self) -> None:
        for variable in _narrow_variables(self._shader, self._wide):
            self._retype(variable)
            if isinstance(variable.initializer, Constant):
                variable.initializer = _converted(variable.initializer, variable.type)
        for function in self._shader.functions:
            self._signature(function)
        for function in self._shader.functions:
            for node in walk(function.body) if self._parameters else ():
                node.args = [self._parameters.get(each, each) for each in node.args]
            self._block(function.body, function, ChainMap())

    def _retype(self, value: Value) -> None:
        value.type = with_innermost(value.type, innermost(value.type).with_scalar(self._half))
        self._narrow.add(value)

    def _signature(self, function: Function) -> None:
        if function.relaxed and function.result.scalar is FLOAT and function not in self._wide:
            function.result = function.result.with_scalar(self._half)
            self._narrow.add(function)
        for at, each in enumerate(function.parameters):
            is_relaxed = isinstance(each, Parameter) and each.relaxed and each.type.scalar is FLOAT
            if is_relaxed and each not in self._wide:  # other targets share the parameter, so it is copied
                self._parameters[each] = function.parameters[at] = replace(each)
                self._retype(function.parameters[at])

    def _block(self, block: Block, function: Function, conversions: ChainMap[Value, Value]) -> None:
        nodes = block[:]
        block.clear()
        for node in nodes:
            if isinstance(node, Construct):
                for inner in node.blocks:
                    self._block(inner, function, conversions.new_child())
            else:
                self._builder.block, self._builder.origin = block, node.origin
                wanted = zip(node.args, self._retyped(node, function), strict=True)
                node.args = [self._fitted(arg, is_narrow, conversions) for arg, is_narrow in wanted]
            block.append(node)

    def _retyped(self, node: Node, function: Function) -> list[bool]:
        """Decides a node's type, and returns for each operand whether it has to be narrow."""
        narrow = self._narrow
        if isinstance(node, Call):
            is_narrow, operands = node.function in narrow, [e in narrow for e in node.function.parameters]
        else:
            if node.op in (Op.ACCESS, Op.LOAD, Op.STORE):
                is_narrow = node.args[0] in narrow
            else:
                is_narrow = function in narrow if node.op is Op.RETURN else self._computes_narrow(node)
            operands = [is_narrow] * len(node.args)
        if is_narrow and innermost(node.type).scalar is FLOAT:
            self._retype(node)
        return operands

    def _computes_narrow(self, node: Node) -> bool:
        if node.precise or node in self._wide:
            return False
        varying = [each for each in node.args if not isinstance(each, Constant)]
        entering = [each for each in varying if each.type.scalar is FLOAT and each not in self._narrow]
        has_narrow = any(each in self._narrow for each in varying)
        if node.op in COMPARISONS:
            return has_narrow and not entering
        if node.type.scalar is not FLOAT:
            return False
        if node.op in MOVES:
            constants = (each for each in node.args if isinstance(each, Constant))
            return has_narrow and (node.relaxed or (not entering and all(map(self._is_exact, constants))))
        # Converting a matrix costs as much as the product would save.
        return (
            node.relaxed and node.op in _ARITHMETIC and not any(isinstance(e.type, Matrix) for e in entering)
        )

    def _is_exact(self, value: Constant) -> bool:
        if value.type.scalar is not FLOAT:
            return True
        return _converted(_converted(value, value.type.with_scalar(self._half)), value.type) is value

    def _fitted(self, value: Value, is_narrow: bool, conversions: ChainMap[Value, Value]) -> Value:
        if (value in self._narrow) == is_narrow or (is_narrow and value.type.scalar is not FLOAT):
            return value
        type, builder = value.type.with_scalar(self._half if is_narrow else FLOAT), self._builder
        if isinstance(value, Constant):
            return _converted(value, type)
        if value not in conversions:
            conversions[value] = (
                builder.by_component(type, lambda column: builder.convert(column, type.scalar), value)
                if isinstance(type, Matrix)
                else builder.convert(value, type.scalar)
            )
        return conversions[value]


def _converted(value: Constant, type: Type) -> Constant:
    if value.parts:
        return composite(type, [_converted(each, type.element) for each in value.parts])
    return zero(type) if value.is_zero else constant(type, value.number)
