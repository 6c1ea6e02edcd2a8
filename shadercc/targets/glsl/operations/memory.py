"""Lowers atomics and barriers to GLSL's functions."""

from functools import partial

from shadercc.ir.builder import Builder
from shadercc.ir.intrinsics import Effect, Intrinsic
from shadercc.ir.nodes import Barrier, ImageOp, Node
from shadercc.ir.ops import ATOMICS, Op
from shadercc.ir.rewrite import NOTHING, Rules
from shadercc.ir.shader import WORKGROUP_STAGES, Shader, Stage
from shadercc.ir.types import FLOAT, VOID, Kind, Value
from shadercc.ir.values import constant
from shadercc.passes.sync.interlock import always_run
from shadercc.targets.glsl import dialect as needs
from shadercc.targets.glsl.dialect import Dialect

_MEMORY_NAMES = {"workgroup": "Shared", "buffer": "Buffer", "image": "Image"}
_WAITS = {"workgroup": ["barrier"], "subgroup": ["subgroupBarrier"]}


def memory_rules(dialect: Dialect) -> Rules:
    return {Op.BARRIER: partial(_barrier, dialect), **dict.fromkeys(ATOMICS, partial(_atomic, dialect))}


def check_barriers(shader: Shader, dialect: Dialect) -> None:
    """Refuses a tessellation control barrier anywhere but at the top level of `main`, as GLSL does."""
    if shader.stage is Stage.TESSELLATION_CONTROL and not always_run(shader, _waits):
        origin = next(each.origin for each in shader.nodes() if _waits(each))
        raise dialect.refuse(origin, "a patch's barrier inside a function or a branch, or after a return")


def _waits(node: Node) -> bool:
    return isinstance(node, Barrier) and bool(node.waits_for)


def _atomic(dialect: Dialect, builder: Builder, node: Node) -> Value | None:
    place, *values = node.args
    type, is_texel = place.type, isinstance(place, ImageOp)
    if type.kind is Kind.FLOAT and (type.width == 16 or node.op in (Op.ATOMIC_MIN, Op.ATOMIC_MAX)):
        dialect.require(needs.ATOMIC_FLOAT_2, node.origin)
    elif type.width == 64 and not is_texel:
        dialect.require(needs.ATOMIC_INT64 if type.is_integer else needs.ATOMIC_FLOAT, node.origin)
    elif type.width < 32:
        raise dialect.refuse(node.origin, f"atomics on {type}")
    if type is FLOAT and (not is_texel or node.op is Op.ATOMIC_LOAD):
        dialect.require(needs.ATOMIC_FLOAT, node.origin)
    if node.op is Op.ATOMIC_LOAD:
        # Adding 0.0 would turn a stored -0.0 into 0.0.
        return builder.emit(Op.ATOMIC_ADD, node.type, place, constant(node.type, -0.0))
    if node.op is Op.ATOMIC_STORE:
        return builder.emit(Op.ATOMIC_EXCHANGE, type, place, *values)
    return None


def _barrier(dialect: Dialect, builder: Builder, node: Node) -> Value:
    assert isinstance(node, Barrier)
    stage = builder.shader.stage
    in_compute, in_patch = stage in WORKGROUP_STAGES, stage is Stage.TESSELLATION_CONTROL
    dialect.check_barrier(node, has_workgroup=in_compute or in_patch)
    for name in _fences(dialect, node, in_compute) + _WAITS.get(node.waits_for, []):
        requirement = needs.subgroup("basic") if name.startswith("subgroup") else needs.MEMORY_BARRIERS
        dialect.require(needs.TESSELLATION if in_patch and name == "barrier" else requirement, node.origin)
        builder.intrinsic(Intrinsic(name, Effect.BARRIER), VOID, [])
    return NOTHING


def _fences(dialect: Dialect, barrier: Barrier, in_compute: bool) -> list[str]:
    if barrier.waits_for == "subgroup" == barrier.visible_to:
        return []  # subgroupBarrier() covers them all
    memories = barrier.memories
    # barrier() covers shared memory, but some OpenGL versions do not promise that.
    if not in_compute or (dialect.is_vulkan and barrier.waits_for == "workgroup"):
        memories -= {"workgroup"}
    if len(memories) > 1 and barrier.visible_to == "workgroup" and in_compute:
        return ["groupMemoryBarrier"]
    prefix = "subgroupMemoryBarrier" if barrier.visible_to == "subgroup" else "memoryBarrier"
    if len(memories) == len(_MEMORY_NAMES):
        return [prefix]
    return [prefix + _MEMORY_NAMES[memory] for memory in sorted(memories)]
