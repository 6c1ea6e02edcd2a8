"""Separates different resources that two HLSL stages bind to one register, as Direct3D allows.

Vulkan, WebGPU and OpenGL bind for a whole program, so the later stage's resource gets another binding there.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, count

from shadercc.engine.plans.plan import Plan
from shadercc.engine.steps.stage_checks import SurveyedStage, difference, in_pipeline_order
from shadercc.frontends.recipe import Moves
from shadercc.targets.survey import Declared

_STEP = 100  # half of the bindings that each class of register has


def bindings_to_move(plan: Plan, stages: Sequence[SurveyedStage | None]) -> dict[int, Moves]:
    """Returns the bindings to move, by output. All variants of a stage move the same, to keep one layout."""
    moves: dict[int, Moves] = {}
    if plan.program is None or not any(each and each.is_direct3d for each in set(stages)):
        return moves
    for target in range(len(plan.targets)):
        groups = [plan.outputs_of(target, each) for each in range(len(plan.inputs))]
        rows = set(zip(*(stages[run.start : run.stop] for run in groups), strict=True))
        taken = {e.shared.key[:2] for row in rows for stage in row if stage for e in stage.survey.resources}
        by_input: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
        for input, set_number, binding in sorted({each for row in rows for each in _clashes(row)}):
            free = next(each for each in count(binding + _STEP) if (set_number, each) not in taken)
            taken.add((set_number, free))
            by_input[input].append((set_number, binding, free))
        for input, own in by_input.items():
            moves |= dict.fromkeys(groups[input], tuple(own))
    return moves


def _clashes(row: Sequence[SurveyedStage | None]) -> Iterator[tuple[int, int, int]]:
    """Yields each clash as the index of the later stage's input, a set and a binding."""
    stages = in_pipeline_order(each for each in row if each and each.is_direct3d)
    for first, second in combinations(stages, 2):
        theirs = _by_slot(first)
        for slot, own in _by_slot(second).items():
            is_shared = any(_is_same(one, other) for one in own for other in theirs.get(slot, own))
            if not is_shared and _is_bound_by_register(own[0]):
                yield row.index(second), *slot


def _by_slot(stage: SurveyedStage) -> dict[tuple[int, int], list[Declared]]:
    """Groups a stage's resources by set and binding.

    One file may declare both stages' resources at a register. Then only those that this stage uses count.
    """
    declared = defaultdict(list)
    for each in stage.survey.resources:
        declared[each.shared.key[:2]].append(each)
    return {slot: [each for each in own if each.is_used] or own for slot, own in declared.items()}


def _is_bound_by_register(declared: Declared) -> bool:
    """Returns whether the binding comes from a register, and not from the author's `vk::binding`."""
    from shadercc.frontends.hlsl.registers import binding_of  # which only HLSL needs

    register, key = declared.shared.register, declared.shared.key
    return register is not None and key[:2] == (register.space, binding_of(register))


def _is_same(own: Declared, other: Declared) -> bool:
    """Compares two resources, and their members' names too, since each file has a `$Globals` of its own."""
    blocks = [each.block.members for each in (own, other) if each.block]
    names = {(member.offset, member.name) for members in blocks for member in members}
    return not difference(own, other, by_name=True) and len(names) == len(dict(names))
