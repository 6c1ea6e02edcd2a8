"""Makes valid the `break` that leaves two switches at once.

Slang writes a loop that never repeats as a switch with one case, and puts another inside it for `continue`.
The outer one becomes a loop again:

    outer: switch (0) { default: switch (0) { default: break outer; } }
    outer: loop { switch (0) { default: break outer; } break; }
"""

from itertools import pairwise

from shadercc.errors import SourceLocation
from shadercc.frontends.hlsl.syntax.tokens import refusal
from shadercc.frontends.slang_hlsl.repairs.editor import Module
from shadercc.spirv.module import Instruction

_MERGES = ("OpSelectionMerge", "OpLoopMerge")


def repair_breaks(module: Module, file: str) -> None:
    endings: dict[int, tuple[Instruction, Instruction]] = {}  # the last two instructions of each block
    firsts, label = [], 0
    for before, each in pairwise(module.code):
        if each.name == "OpLabel":
            label = each.id
            firsts += [label] * (before.name in ("OpFunction", "OpFunctionParameter"))
        elif each.name in ("OpBranch", "OpBranchConditional", "OpSwitch"):
            endings[label] = before, each
    merges = {merge for first in firsts for merge in _left_from_within(module, endings, first)}
    switches = {
        each: before
        for before, each in endings.values()
        if each.name == "OpSwitch" and before.words[0] in merges
    }
    if any(len(each.words) > 2 for each in switches):
        raise refusal("Slang's code leaves two switches with one break", SourceLocation(file))
    declarations, loops = set(switches.values()), {}

    def rule(each: Instruction) -> object:
        if each in switches:
            merge, header, again = (
                switches[each].words[0],
                module.make("OpLabel").id,
                module.make("OpLabel").id,
            )
            loops[merge] = header, again
            module.add("OpBranch", 0, header)
            module.add("OpLabel", 0, id=header)
            module.add("OpLoopMerge", 0, merge, again, 0)
            return module.add("OpBranch", 0, each.words[1])
        if each.name == "OpLabel" and each.id in loops:
            header, again = loops[each.id]
            module.add("OpLabel", 0, id=again)
            module.add("OpBranch", 0, header)
        return each in declarations

    if switches:
        module.rewrite(rule)


def _left_from_within(
    module: Module, endings: dict[int, tuple[Instruction, Instruction]], first: int
) -> set[int]:
    """The merge blocks of the switches that are left from within another."""
    found: set[int] = set()
    seen: set[int] = set()
    reserved: set[int] = set()
    pending: list[tuple[int, tuple[int, ...]]] = [(first, ())]  # with the merges of the switches around it
    while pending:
        label, switches = pending.pop()
        if label in seen or label not in endings:
            continue
        seen.add(label)
        merge, branch = endings[label]
        if merge.name in _MERGES:  # these are entered from here, wherever else they are reached from
            exits = merge.words[: 1 + (merge.name == "OpLoopMerge")]
            pending += ((each, switches) for each in exits)
            reserved.update(exits)
        inner = (*switches, merge.words[0]) if branch.name == "OpSwitch" else switches
        for target in _targets(module, branch):
            found |= {target} & set(inner[:-1])
            pending += [(target, inner)] * (target not in reserved)
    return found


def _targets(module: Module, branch: Instruction) -> list[int]:
    if branch.name != "OpSwitch":
        return list(branch.words[1:3] if branch.name == "OpBranchConditional" else branch.words)
    step = 1 + max(1, module.type_of(branch.words[0]).words[0] // 32)
    return list(branch.words[1::step])
