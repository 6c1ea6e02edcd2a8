"""Parts the resources that HLSL stages keep at one register, as Direct3D lets them.

Vulkan, WebGPU and OpenGL bind for a whole program, so the later stage's resource gets another binding there.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, count

from shadercc.engine.plans.plan import Plan
from shadercc.engine.steps.stage_checks import Stage, difference, in_pipeline_order
from shadercc.frontends.recipe import Moves
from shadercc.targets.survey import Declared

_STEP = 100  # half of the bindings that each class of register has


def bindings_to_move(plan: Plan, stages: Sequence[Stage | None]) -> dict[int, Moves]:
    """By output. All the variants of a stage move the same ones, so that they keep one layout."""
    moves: dict[int, Moves] = {}
    if plan.program is None or not any(each and each.is_direct3d for each in set(stages)):
        return moves
    for target in range(len(plan.targets)):
        runs = [plan.outputs_of(target, each) for each in range(len(plan.inputs))]
        rows = set(zip(*(stages[run.start : run.stop] for run in runs), strict=True))
        taken = {e.shared.key[:2] for row in rows for stage in row if stage for e in stage.survey.resources}
        by_input: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
        for input, set_number, binding in sorted({each for row in rows for each in _clashes(row)}):
            free = next(each for each in count(binding + _STEP) if (set_number, each) not in taken)
            taken.add((set_number, free))
            by_input[input].append((set_number, binding, free))
        for input, own in by_input.items():
            moves |= dict.fromkeys(runs[input], tuple(own))
    return moves


def _clashes(row: Sequence[Stage | None]) -> Iterator[tuple[int, int, int]]:
    """Each as the later stage's input, a set and a binding."""
    stages = in_pipeline_order(each for each in row if each and each.is_direct3d)
    for first, second in combinations(stages, 2):
        theirs = _by_slot(first)
        for slot, own in _by_slot(second).items():
            is_shared = any(_is_same(one, other) for one in own for other in theirs.get(slot, own))
            if not is_shared and _is_bound_by_register(own[0]):
                yield row.index(second), *slot


def _by_slot(stage: Stage) -> dict[tuple[int, int], list[Declared]]:
    """One file may declare both stages' resources at a register. Then those that this one uses count."""
    declared = defaultdict(list)
    for each in stage.survey.resources:
        declared[each.shared.key[:2]].append(each)
    return {slot: [each for each in own if each.is_used] or own for slot, own in declared.items()}


def _is_bound_by_register(declared: Declared) -> bool:
    """And not by `vk::binding`, whose numbers are the author's."""
    from shadercc.frontends.hlsl.registers import binding_of  # which only HLSL needs

    register, key = declared.shared.register, declared.shared.key
    return register is not None and key[:2] == (register.space, binding_of(register))


def _is_same(own: Declared, other: Declared) -> bool:
    """Each file has a `$Globals` of its own, so the names of the members count too."""
    blocks = [each.block.members for each in (own, other) if each.block]
    names = {(member.offset, member.name) for members in blocks for member in members}
    return not difference(own, other, by_name=True) and len(names) == len(dict(names))
