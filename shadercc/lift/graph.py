"""A function's basic blocks, and the places where its paths meet without a merge annotation."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from shadercc.ir.nodes import Hint
from shadercc.lift.index import Index
from shadercc.spirv.module import Instruction, join_words

_TERMINATORS = frozenset(
    {"OpBranch", "OpBranchConditional", "OpSwitch", "OpReturn", "OpReturnValue"}
    | {"OpKill", "OpTerminateInvocation", "OpUnreachable"}
    | {"OpEmitMeshTasksEXT", "OpIgnoreIntersectionKHR", "OpTerminateRayKHR"}
)
_IGNORED = frozenset({"OpLine", "OpNoLine", "OpNop", "OpFunctionParameter"})


@dataclass(slots=True, eq=False, repr=False)
class BasicBlock:
    label: Instruction
    terminator: Instruction
    phis: list[Instruction] = field(default_factory=list)
    instructions: list[Instruction] = field(default_factory=list)
    merge: Instruction | None = None
    successors: Sequence[int] = ()
    cases: list[tuple[int | None, int]] = field(default_factory=list)  # a switch's values and labels
    joins: list[int] = field(default_factory=list)  # unannotated meeting points under this block, in order

    @property
    def is_loop(self) -> bool:
        return self.merge is not None and self.merge.name == "OpLoopMerge"

    @property
    def hint(self) -> Hint | None:
        """Returns the hint of the construct that this block heads."""
        mask = self.merge.words[2 if self.is_loop else 1] if self.merge else 0
        hints = (Hint.UNROLL, Hint.DONT_UNROLL) if self.is_loop else (Hint.FLATTEN, Hint.DONT_FLATTEN)
        return hints[1] if mask & 2 else hints[0] if mask & 1 else None

    @property
    def declared(self) -> Sequence[int]:
        """Returns the merge block, and a loop's continue target."""
        return self.merge.words[: 2 if self.is_loop else 1] if self.merge else ()


def basic_blocks(index: Index, function: Instruction) -> dict[int, BasicBlock]:
    blocks: dict[int, BasicBlock] = {}
    block: BasicBlock | None = None
    for instruction in index.functions[function.id]:
        name = instruction.name
        if name == "OpLabel":
            block = blocks[instruction.id] = BasicBlock(instruction, instruction)
        elif name in _IGNORED or (block is None and name.startswith("OpExtInst")):
            continue
        elif block is None:
            raise instruction.error(f"{name} is in no block: OpLabel must come first")
        elif name == "OpPhi":
            block.phis.append(instruction)
        elif name in ("OpSelectionMerge", "OpLoopMerge"):
            block.merge = instruction
        elif name in _TERMINATORS:
            _terminate(index, block, instruction)
            block = None
        else:
            block.instructions.append(instruction)
    if not blocks:
        raise function.error("this function has no body; link the module first")
    for block in blocks.values():
        if any(label not in blocks for label in (*block.successors, *block.declared)):
            raise block.terminator.error("this branch or its merge names no block of its function")
    _find_joins(blocks)
    return blocks


def _terminate(index: Index, block: BasicBlock, terminator: Instruction) -> None:
    block.terminator, words = terminator, terminator.words
    if terminator.name == "OpBranch":
        block.successors = words
    elif terminator.name == "OpBranchConditional":
        block.successors = words[1:3]
    elif terminator.name == "OpSwitch":
        width = index.definition(index.definition(words[0], terminator).type_id, terminator).words[0]
        step = (width + 31) // 32
        starts = range(2, len(words), step + 1)
        block.cases = [(join_words(words[at : at + step]) % (1 << width), words[at + step]) for at in starts]
        block.cases.append((None, words[1]))
        block.successors = [label for _, label in block.cases]


def _find_joins(blocks: dict[int, BasicBlock]) -> None:
    """Finds where paths meet with no merge annotation.

    Most modules have no such join, and so need no dominators.
    """
    entries = Counter(label for block in blocks.values() for label in set(block.successors))
    annotated = {label for block in blocks.values() for label in block.declared}
    annotated.update(label for block in blocks.values() for _, label in block.cases)
    joins = {label for label, count in entries.items() if count - blocks[label].is_loop > 1} - annotated
    if not joins:
        return
    order = _reverse_postorder(blocks)
    rank = {label: position for position, label in enumerate(order)}
    dominators: dict[int, int] = {}
    for label in order:
        if label in joins and label in dominators:
            blocks[dominators[label]].joins.append(label)
        for successor in (*blocks[label].declared, *blocks[label].successors):
            if rank[successor] > rank[label]:
                common, other = label, dominators.get(successor, label)
                while common != other:
                    common, other = sorted((common, other), key=rank.__getitem__)
                    other = dominators[other]
                dominators[successor] = common


def _reverse_postorder(blocks: dict[int, BasicBlock]) -> list[int]:
    order: list[int] = []
    seen: set[int] = set()
    stack = [(next(iter(blocks)), False)]
    while stack:
        label, finished = stack.pop()
        if finished:
            order.append(label)
        elif label not in seen:
            seen.add(label)
            stack.append((label, True))
            stack += ((each, False) for each in (*blocks[label].successors, *blocks[label].declared[::-1]))
    return order[::-1]
