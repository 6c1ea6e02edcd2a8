"""Removes memory barriers, for targets that can only order memory where invocations wait for each other.

    memoryBarrierShared(); barrier();        barrier(/* on workgroup memory */);

Invocations synchronise only through barriers that wait, or through atomics. Without atomics, a fence is
therefore merely part of the barriers. With them, it has to become one, so every invocation must reach it.
"""

from functools import cache

from shadercc.ir.departures import Departure
from shadercc.ir.nodes import Barrier, Block, Construct, Node, root, unsupported
from shadercc.ir.ops import ATOMICS, Op
from shadercc.ir.shader import WORKGROUP_STAGES, Shader
from shadercc.ir.values import Storage
from shadercc.passes.control.uniformity import Uniformity, is_shared_load

_MEMORIES = {
    **dict.fromkeys((Storage.WORKGROUP, Storage.TASK_PAYLOAD), "workgroup"),
    **dict.fromkeys((Storage.STORAGE_BUFFER, Storage.DEVICE_MEMORY, Storage.STAGE_BUFFER), "buffer"),
    Storage.HANDLE: "image",
}
_ONE_WORKGROUP = "this target orders memory within a workgroup only, so other workgroups may see writes late"


def remove_fences(shader: Shader, has_subgroup_barriers: bool, remedy: str) -> None:
    if Op.BARRIER not in shader.ops:
        return
    nodes = list(shader.nodes())
    written = {root(node.args[0]) for node in nodes if node.op in (Op.STORE, Op.WRITE) or node.op in ATOMICS}
    memories = {_MEMORIES[each.storage] for each in written if each.storage in _MEMORIES}
    signals = {root(node.args[0]) for node in nodes if node.op in ATOMICS}
    signals |= {each for each in written if "volatile" in each.qualifiers}
    reaches_others = any(each.storage is not Storage.WORKGROUP for each in signals) and any(
        "coherent" in each.qualifiers for each in written
    )
    barriers = [node for node in nodes if isinstance(node, Barrier)]
    for barrier in barriers:
        barrier.memories &= memories
        if reaches_others and barrier.visible_to == "device" and barrier.memories - {"workgroup"}:
            shader.depart(Departure.WORKGROUP_FENCE, barrier.origin, _ONE_WORKGROUP, f"use {remedy}")
    fenced = frozenset[str]().union(*(each.memories for each in barriers if not each.waits_for))
    for barrier in barriers:
        if not signals:
            barrier.memories = barrier.memories | fenced if barrier.waits_for else frozenset()
    for block in shader.blocks():
        _merge_neighbours(block)

    uniformity = cache(lambda: Uniformity(shader))
    for node in shader.nodes():
        if isinstance(node, Barrier) and node.waits_for in ("", "" if has_subgroup_barriers else "subgroup"):
            if shader.stage not in WORKGROUP_STAGES or not all(
                map(_is_same_for_all, uniformity().causes(node))
            ):
                what = "a subgroup barrier" if node.waits_for else "a memory barrier"
                cause = f"this target cannot express {what} unless a whole workgroup reaches it; use {remedy}"
                raise unsupported(node.origin, cause)
            node.waits_for = "workgroup"


def _is_same_for_all(cause: Node) -> bool:
    """Returns whether all invocations load the same plain value, as they do unless the shader races."""
    return cause.op is Op.LOAD and is_shared_load(cause)


def _merge_neighbours(block: Block) -> None:
    """Merges adjacent barriers, and drops those that have no memory to order and nothing to wait for."""
    kept: Block = []
    for node in block:
        for inner in node.blocks if isinstance(node, Construct) else ():
            _merge_neighbours(inner)
        last = kept[-1] if kept else None
        if not isinstance(node, Barrier):
            kept.append(node)
        elif isinstance(last, Barrier) and (not last.waits_for or node.waits_for in ("", last.waits_for)):
            last.memories |= node.memories
            last.waits_for = last.waits_for or node.waits_for
        elif node.memories or node.waits_for not in ("", "subgroup"):
            kept.append(node)
    block[:] = kept
