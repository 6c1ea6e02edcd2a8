"""Holds an instruction to its signature, before anything relies on its operands' types."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from shadercc.ir.types import Struct, Type
from shadercc.lift.rules.patterns import fit
from shadercc.lift.rules.signatures import PAIRS

if TYPE_CHECKING:
    from shadercc.lift.frame import Frame


def check_types(frame: "Frame", name: str, signature: str, ids: Sequence[int]) -> None:
    instruction, fitting = frame.origin, frame.declarations.fitting
    key = (name, instruction.type_id, *map(frame.index.type_ids.get, ids))
    if key in fitting:
        return
    results = parts = [frame.result_type()] if instruction.entry.has_type else []
    if name in PAIRS and isinstance(results[0], Struct):
        parts = [each.type for each in results[0].members]
    patterns = signature.split()[len(parts) :]
    operands = [_declared_type(frame, id) for id, each in zip(ids, patterns, strict=False) if each != "_"]
    if len(parts) != len(results) + (name in PAIRS) or not fit(signature, (*parts, *operands)):
        given, taken = (" and ".join(map(str, each)) for each in (results, operands))
        deed = f"give {given}{taken and ' from '}{taken}" if given else f"take {taken}"
        raise instruction.error(f"{name} cannot {deed}")
    fitting.add(key)


def _declared_type(frame: "Frame", id: int) -> Type:
    definition = frame.index.definition(id, frame.origin)
    if not definition.type_id:
        raise frame.origin.error(f"{frame.origin.name} needs a value, not the result of {definition.name}")
    return frame.type(definition.type_id)
