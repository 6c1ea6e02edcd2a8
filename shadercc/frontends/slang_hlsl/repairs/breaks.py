"""Repairs a `break` that leaves two switches at once, which is invalid SPIR-V.

Slang writes a loop that never repeats as a switch with one case, and puts another inside it for `continue`.
The outer one becomes a loop again:

    outer: switch (0) { default: switch (0) { default: break outer; } }
    outer: loop { switch (0) { default: break outer; } break; }
"""

from itertools import pairwise

from shadercc.errors import SourceLocation
from shadercc.frontends.hlsl.syntax.tokens import refusal
from shadercc.frontends.slang_hlsl.repairs.editor import RepairEditor
from shadercc.spirv.module import Instruction

_MERGES = ("OpSelectionMerge", "OpLoopMerge")


def repair_breaks(editor: RepairEditor, file: str) -> None:
    endings: dict[int, tuple[Instruction, Instruction]] = {}  # the last two instructions of each block
    firsts, label = [], 0
    for before, each in pairwise(editor.code):
        if each.name == "OpLabel":
            label = each.id
            firsts += [label] * (before.name in ("OpFunction", "OpFunctionParameter"))
        elif each.name in ("OpBranch", "OpBranchConditional", "OpSwitch"):
            endings[label] = before, each
    merges = {merge for first in firsts for merge in _left_from_within(editor, endings, first)}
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
                editor.make("OpLabel").id,
                editor.make("OpLabel").id,
            )
            loops[merge] = header, again
            editor.add("OpBranch", 0, header)
            editor.add("OpLabel", 0, id=header)
            editor.add("OpLoopMerge", 0, merge, again, 0)
            return editor.add("OpBranch", 0, each.words[1])
        if each.name == "OpLabel" and each.id in loops:
            header, again = loops[each.id]
            editor.add("OpLabel", 0, id=again)
            editor.add("OpBranch", 0, header)
        return each in declarations

    if switches:
        editor.rewrite(rule)


def _left_from_within(
    editor: RepairEditor, endings: dict[int, tuple[Instruction, Instruction]], first: int
) -> set[int]:
    """Finds the merge blocks of the switches that are left from within an inner switch."""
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
        for target in _targets(editor, branch):
            found |= {target} & set(inner[:-1])
            pending += [(target, inner)] * (target not in reserved)
    return found


def _targets(editor: RepairEditor, branch: Instruction) -> list[int]:
    if branch.name != "OpSwitch":
        return list(branch.words[1:3] if branch.name == "OpBranchConditional" else branch.words)
    step = 1 + max(1, editor.type_of(branch.words[0]).words[0] // 32)
    return list(branch.words[1::step])
