"""Changes to a module's instruction list, which leave everything else as it is."""

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import filterfalse

from shadercc.errors import OptionError, SourceLocation, suggestion
from shadercc.spirv.grammar import CORE, enumerants, name_of
from shadercc.spirv.module import Instruction, SpirvModule
from shadercc.spirv.numbers import IntFormat, float_to_bits, split_words
from shadercc.spirv.operands import Context

_DEBUG = frozenset(
    {"OpName", "OpMemberName", "OpString", "OpLine", "OpNoLine", "OpModuleProcessed"}
    | {"OpSource", "OpSourceContinued", "OpSourceExtension"}
)
_DEBUG_SETS = ("DebugInfo", "OpenCL.DebugInfo.", "NonSemantic.Shader.DebugInfo.")
_SETTABLE = ("OpSpecConstant", "OpSpecConstantTrue", "OpSpecConstantFalse")
_NAMING_DECORATIONS = ("UserSemantic", "UserTypeGOOGLE")


def _spec_id(instruction: Instruction) -> int | None:
    is_spec_id = instruction.name == "OpDecorate" and name_of("Decoration", instruction.words[1]) == "SpecId"
    return instruction.words[2] if is_spec_id else None


def specialise(module: SpirvModule, values: Mapping[str, float]) -> tuple[SpirvModule, list[str]]:
    """Makes ordinary constants of those that `values` gives by name or id.

    Also returns a message for each key that looks like a typo. Other unknown keys are ignored, since
    one set of values may serve many shaders.
    """
    ids = {each.words[0]: number for each in module.instructions if (number := _spec_id(each)) is not None}
    names = {e.words[0]: e.string(1) for e in module.instructions if e.name == "OpName" and e.words[0] in ids}
    # Constants that share an id are one constant to the host, whichever of them has the name.
    by_number = {ids[id]: values[name] for id, name in names.items() if name in values}
    by_number |= {number: values[str(number)] for number in ids.values() if str(number) in values}
    context, instructions = Context(), []
    for instruction in module.instructions:
        context.record(instruction)
        if ids.get(instruction.id) in by_number:
            label = names.get(instruction.id, str(ids[instruction.id]))
            instructions.append(
                _fixed(instruction, by_number[ids[instruction.id]], label, context, module.file)
            )
        elif _spec_id(instruction) not in by_number:
            instructions.append(instruction)
    known = {*names.values(), *map(str, ids.values())}
    typos = [f"no specialisation constant is called '{key}'{hint}" for key in values if key not in known
             if not key.isdecimal() and (hint := suggestion(key, names.values(), cutoff=0.8))]  # fmt: skip
    return replace(module, instructions=instructions), typos


def fix_at_defaults(module: SpirvModule) -> SpirvModule:
    """Makes an ordinary constant of each one that a host could set, with the value that it has."""
    instructions = [
        each.changed(CORE.by_name[each.name.replace("Spec", "")], each.words)
        if each.name in _SETTABLE
        else each
        for each in module.instructions
        if _spec_id(each) is None
    ]
    return replace(module, instructions=instructions)


def _fixed(instruction: Instruction, value: float, label: str, context: Context, file: str) -> Instruction:
    def mismatch(wanted: str) -> OptionError:
        return OptionError(
            f"the specialisation constant '{label}' must be {wanted}, not {value!r}", SourceLocation(file)
        )

    if instruction.name != "OpSpecConstant":
        if value not in (0, 1):
            raise mismatch("true or false")
        return instruction.changed(CORE.by_name["OpConstantTrue" if value else "OpConstantFalse"], ())
    number = context.number_format("LiteralContextDependentNumber", instruction)
    assert number is not None
    if isinstance(number, IntFormat):
        try:
            bits = number.parse(str(int(value) if math.isfinite(value) and value == int(value) else value))
        except ValueError:
            raise mismatch(
                f"a {number.width}-bit {'signed' if number.signed else 'unsigned'} integer"
            ) from None
    elif number.fraction_bits >= 10:
        bits = float_to_bits(value, number.width)
    else:
        raise instruction.unsupported(f"'{label}' is of a float format that cannot be specialised here")
    return instruction.changed(CORE.by_name["OpConstant"], split_words(bits, number))


def rebind(module: SpirvModule, slots: Mapping[int, tuple[int, int]]) -> SpirvModule:
    """Gives variables, by id, a set and a binding. Push constants among them become a uniform buffer."""
    names, classes = ("DescriptorSet", "Binding"), enumerants("StorageClass").by_name
    pushed, uniform = classes["PushConstant"].number, classes["Uniform"].number
    variables = [each for each in module.instructions if each.id in slots]
    moves_pushed = any(each.words[0] == pushed for each in variables)
    numbered = {
        e.words[0]
        for e in module.instructions
        if e.name == "OpDecorate" and name_of("Decoration", e.words[1]) in names
    }
    instructions: list[Instruction] = []
    for each in module.instructions:
        if (
            each.name == "OpGroupDecorate"
            and each.words[0] in numbered
            and not slots.keys().isdisjoint(each.words[1:])
        ):
            raise each.unsupported("a resource whose binding comes from a decoration group cannot be moved")
        if each.name.startswith("OpType"):  # the first ends the annotations
            instructions += (
                Instruction(
                    CORE.by_name["OpDecorate"],
                    0,
                    0,
                    (variable.id, enumerants("Decoration").by_name[name].number, number),
                    variable.locator,
                    variable.position,
                )
                for variable in variables
                for name, number in zip(names, slots[variable.id], strict=True)
            )
            variables = []
        if moves_pushed and each.name in ("OpTypePointer", "OpVariable") and each.words[0] == pushed:
            instructions.append(each.changed(each.entry, (uniform, *each.words[1:])))
        elif not (
            each.name == "OpDecorate"
            and each.words[0] in slots
            and name_of("Decoration", each.words[1]) in names
        ):
            instructions.append(each)
    return replace(module, instructions=instructions)


def strip_names(module: SpirvModule, keep_names: bool = False) -> SpirvModule:
    """Removes names, source text and debug information. Strings that debug printf needs stay."""
    instructions = module.instructions
    debug_sets = {
        e.id for e in instructions if e.name == "OpExtInstImport" and e.string(0).startswith(_DEBUG_SETS)
    }
    extended = [each for each in instructions if each.name.startswith("OpExtInst") and each.type_id]
    needed = {word for each in extended if each.words[0] not in debug_sets for word in each.words[2:]}

    def stays(instruction: Instruction) -> bool:
        if instruction.name in _DEBUG:
            return instruction.id in needed or (keep_names and instruction.name.endswith("Name"))
        if instruction.name in ("OpDecorateString", "OpMemberDecorateString"):
            decoration = instruction.words[1 if instruction.name == "OpDecorateString" else 2]
            return keep_names or name_of("Decoration", decoration) not in _NAMING_DECORATIONS
        is_extended = instruction.name.startswith("OpExtInst") and instruction.type_id
        return (instruction.words[0] if is_extended else instruction.id) not in debug_sets

    return replace(module, instructions=list(filter(stays, instructions)))


def without_relaxed_precision(module: SpirvModule) -> SpirvModule:
    def is_relaxed(each: Instruction) -> bool:
        is_decoration = each.name in ("OpDecorate", "OpMemberDecorate")
        position = 1 if each.name == "OpDecorate" else 2
        return is_decoration and name_of("Decoration", each.words[position]) == "RelaxedPrecision"

    return replace(module, instructions=list(filterfalse(is_relaxed, module.instructions)))
