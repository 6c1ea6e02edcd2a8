"""Chooses the attributes of loops and branches.

A hint that cannot be met is dropped, since in HLSL that is an error. A loop with no hint gets `[loop]` only
where FXC would otherwise try to unroll it, and fail (X3511). A switch around another, or around a loop, gets
`[branch]`, without which FXC may stop with an internal error. A loop that runs at most once gets `[fastopt]`
if it contains another: FXC would unroll it, and carry values wrongly between the inner loop's copies.
"""

from collections.abc import Callable
from functools import cache

from shadercc.ir.effects import EffectsOf, Shared
from shadercc.ir.nodes import Block, Call, Construct, Function, Hint, Loop, Node, walk
from shadercc.ir.ops import CONSTRUCTS, Op
from shadercc.ir.shader import Shader, Stage
from shadercc.passes.control.counted_loops import CountedLoops
from shadercc.targets.hlsl.model import ShaderModel
from shadercc.targets.hlsl.workarounds.gradients import takes_gradients
from shadercc.targets.hlsl.workarounds.workgroups import uniformity_for_fxc

_MAX_NODES_TO_UNROLL = 40_000  # FXC gives up below its limit of 1,024 iterations if the body is long
_MAX_IMPLICIT_UNROLL = 64  # beyond this, FXC's unrolling takes seconds


def choose_hints(shader: Shader, model: ShaderModel) -> None:
    constructs = [each for each in shader.find(*CONSTRUCTS) if isinstance(each, Construct)]
    counts, uniformity = cache(lambda: CountedLoops(shader)), cache(lambda: uniformity_for_fxc(shader))
    effects, has_gradients = EffectsOf(), _search_for(takes_gradients)
    for node in constructs:
        if isinstance(node, Loop) and node.hint is Hint.UNROLL:
            iterations, size = counts().iterations(node), sum(1 for _ in walk([node]))
            if iterations is None or (model.is_fxc and iterations * size > _MAX_NODES_TO_UNROLL):
                node.hint = None
        elif node.hint is Hint.FLATTEN and model.is_fxc:
            written = {state for each in walk([node]) for state in effects.of(each).writes}
            if not written.isdisjoint((Shared.DEVICE, Shared.WORKGROUP, Shared.STAGE)):
                node.hint = None
    has_switch, has_loop = _search_for(lambda e: e.op is Op.SWITCH), _search_for(lambda e: e.op is Op.LOOP)
    for node in constructs if model.is_fxc else ():
        if node.op is Op.SWITCH and not node.hint:
            if any(map(has_switch, node.blocks)) or (has_loop([node]) and not has_gradients([node])):
                node.hint = Hint.DONT_FLATTEN
        elif (
            isinstance(node, Loop)
            and not node.hint
            and has_loop(node.body)
            and counts().iterations(node) in (0, 1)
        ):
            node.hint = Hint.DONT_SIMULATE
    for node in constructs if model.is_fxc and shader.stage is Stage.FRAGMENT else ():
        if isinstance(node, Loop) and not node.hint and has_gradients([node]):
            iterations = counts().iterations(node)
            if (iterations is None or iterations > _MAX_IMPLICIT_UNROLL) and uniformity().control[node]:
                node.hint = Hint.DONT_UNROLL


def unroll_scopes(shader: Shader) -> None:
    """Marks scopes, which print as loops, `[unroll]`. Without that FXC warns, and can take minutes."""
    for node in shader.find(Op.SCOPE):
        if isinstance(node, Construct):
            node.hint = Hint.UNROLL


def _search_for(matches: Callable[[Node], bool]) -> Callable[[Block], bool]:
    """Returns a test of whether a block, or a function that it calls, has a matching node."""

    @cache
    def in_function(function: Function) -> bool:
        return in_block(function.body)

    def in_block(block: Block) -> bool:
        return any(matches(e) or (isinstance(e, Call) and in_function(e.function)) for e in walk(block))

    return in_block
