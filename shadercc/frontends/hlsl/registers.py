"""Notes each resource's register, and derives its Vulkan binding from that alone.

Each class has 200 bindings of every thousand: b0 is 0, t0 200, s0 400, u0 600, and the counter of u0 800.
So no binding depends on another resource, and the first 200 registers stay within WebGPU's limit.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count

from shadercc.frontends.hlsl.declarations import PreprocessedHlsl
from shadercc.spirv.editing import Editor
from shadercc.spirv.grammar import name_of
from shadercc.spirv.hlsl_notes import COUNTER, Register
from shadercc.spirv.module import Instruction, encode_string

_CLASSES = ("b", "t", "s", "u", COUNTER)
_BINDINGS_PER_CLASS = 200
# A front end adds a multiple of this to a register's number, so its binding shows the register's class.
# A binding below it had no register.
_SHIFT = 1 << 24
SHIFT_OF_CLASS = {each: at * _SHIFT for at, each in enumerate("btsu", 1)}
REGISTER_SHIFTS = [
    word for each, shift in SHIFT_OF_CLASS.items() for word in (f"-fvk-{each}-shift", str(shift), "all")
]


def binding_of(register: Register) -> int:
    thousands, rest = divmod(register.number, _BINDINGS_PER_CLASS)
    return _BINDINGS_PER_CLASS * (len(_CLASSES) * thousands + _CLASSES.index(register.kind)) + rest


def bind_registers(editor: Editor, declared: PreprocessedHlsl, is_direct3d: bool) -> None:
    """Notes each resource's register and sets its binding.

    Unless `is_direct3d`, the binding is the register's number, as HLSL that was written for Vulkan expects.
    """
    decorations = editor.decorations
    counters = {each["CounterBuffer"][0]: id for id, each in decorations.items() if "CounterBuffer" in each}
    variables = [each for each in editor.globals if "Binding" in decorations[each.id]]
    slots = {
        e.id: (decorations[e.id].get("DescriptorSet", [0])[0], decorations[e.id]["Binding"][0])
        for e in variables
    }
    given = {id for id in slots if editor.names.get(id) in declared.with_bindings}
    given |= {
        id for id, owner in counters.items() if editor.names.get(owner) in declared.with_counter_bindings
    }
    registers: dict[int, Register] = {}
    for id, (space, binding) in slots.items():
        if id in given and (register := declared.with_bindings.get(editor.names.get(id, ""))):
            registers[id] = register
        elif id not in given and id not in counters and binding >= _SHIFT:
            registers[id] = Register(_CLASSES[binding // _SHIFT - 1], binding % _SHIFT, space)
    wanted = {id: (each.space, each.number) for id, each in registers.items()}
    others = [each for each in variables if each.id not in {*registers, *given, *counters}]
    _take_free_registers(editor, registers, others, {id: space for id, (space, _) in slots.items()})
    registers |= {id: registers[e]._replace(kind=COUNTER) for id, e in counters.items() if e in registers}
    if is_direct3d:
        wanted = {id: (each.space, binding_of(each)) for id, each in registers.items()}
    wanted |= {id: slots[id] for id in given}
    taken = {slots[id] for id in given}
    for id in sorted((e for e in slots if e not in given), key=lambda id: (id not in wanted, id in counters)):
        space, binding = wanted.get(id, (slots[id][0], 0))
        if id not in wanted or (is_direct3d and (space, binding) in taken):
            wanted[id] = space, _first_free(binding, {e for s, e in (*taken, *wanted.values()) if s == space})
    for id, (space, binding) in wanted.items():
        decorations[id] |= {"DescriptorSet": [space], "Binding": [binding]}
    for id, register in registers.items():
        decorations[id]["UserSemantic"] = encode_string(str(register))


def _first_free(start: int, taken: set[int]) -> int:
    return next(each for each in count(start) if each not in taken)


def _take_free_registers(
    editor: Editor, registers: dict[int, Register], others: Iterable[Instruction], spaces: dict[int, int]
) -> None:
    """Assigns registers to the resources that have none.

    The order is that of Direct3D's compilers: `$Globals` first, then as declared, and unsized arrays last.
    """
    taken: dict[tuple[str, int], list[range]] = defaultdict(list)

    def take(id: int, register: Register) -> None:
        length = register_count(editor, editor.definitions[id])
        taken[register.kind, register.space].append(range(register.number, register.number + length))
        registers[id] = register

    for id, register in list(registers.items()):
        take(id, register)
    for each in sorted(others, key=lambda e: (editor.names.get(e.id) != "$Globals", not _length(editor, e))):
        kind, first, length = _class_of(editor, each), 0, register_count(editor, each)
        for run in sorted(taken[kind, spaces[each.id]], key=lambda run: run.start):
            first = max(first, run.stop) if first + length > run.start else first
        take(each.id, Register(kind, first, spaces[each.id]))


def register_count(editor: Editor, variable: Instruction) -> int:
    """The number of registers that a resource takes. An unsized array takes the rest of its space."""
    return _length(editor, variable) or _SHIFT


def _length(editor: Editor, variable: Instruction) -> int:
    type, length = editor.pointee(variable), 1
    while type.name.endswith("Array"):
        type, length = editor.definitions[type.words[0]], length * editor.length(type)
    return length


def _class_of(editor: Editor, variable: Instruction) -> str:
    type, hlsl_type = editor.innermost(editor.pointee(variable)), editor.text(variable.id, "UserTypeGOOGLE")
    if hlsl_type.removeprefix("globallycoherent ").startswith(
        ("rw", "append", "consume", "rasterizerordered")
    ):
        return "u"
    if type.name == "OpTypeImage":
        return "u" if type.words[5] == 2 and name_of("Dim", type.words[1]) != "SubpassData" else "t"
    is_uniform = name_of("StorageClass", variable.words[0]) == "Uniform"
    return (
        "s"
        if type.name == "OpTypeSampler"
        else "b"
        if is_uniform and "Block" in editor.decorations[type.id]
        else "t"
    )
