"""Lifts one entry point: whole for the text targets, or only its interface for reflection."""

from shadercc.errors import ShaderError, UnsupportedError, messages_of
from shadercc.ir.nodes import Function, unsupported
from shadercc.ir.prune import prune
from shadercc.ir.shader import WORKGROUP_STAGES, Shader
from shadercc.ir.types import UINT, Struct, Value
from shadercc.ir.values import (
    INTERFACE_STORAGES,
    RESOURCE_STORAGES,
    Constant,
    SpecConstant,
    Storage,
    constant,
    zero,
)
from shadercc.lift.constants import lift_constant
from shadercc.lift.declarations.rules import check_globals
from shadercc.lift.declarations.table import Declarations, Lifters
from shadercc.lift.declarations.types import lift_type
from shadercc.lift.declarations.variables import block_decorations, lift_variable
from shadercc.lift.functions import Functions
from shadercc.lift.index import EntryPoint, Index
from shadercc.lift.modes import modes_of, note_features, primitives_of
from shadercc.lift.rules.patterns import fit
from shadercc.spirv.grammar import name_of
from shadercc.spirv.module import Instruction
from shadercc.spirv.operands import ID_KINDS, Context

_COMMON_EXTENSIONS = ("SPV_KHR_", "SPV_EXT_", "SPV_GOOGLE_")


def lift(index: Index, entry: EntryPoint, folding: bool = False) -> Shader:
    """Lifts an entry point.

    With `folding`, operations on constants are computed, and branches on them resolved.
    """
    try:
        return _lift(index, entry, folding)
    except ShaderError as error:
        # A vendor's extension may allow what the core rules forbid, so the module may well be valid.
        of_vendors = [each for each in index.extensions if not each.startswith(_COMMON_EXTENSIONS)]
        if type(error) is not ShaderError or not of_vendors:
            raise
        cause = f"{error.cause}; if {of_vendors[0]} allows that, only 'spirv' keeps it"
        raise UnsupportedError(cause, messages_of(error)[0].location) from None


def _lift(index: Index, entry: EntryPoint, folding: bool) -> Shader:
    declarations = _begin(index, entry)
    shader = declarations.shader
    note_features(shader, entry, modes_of(index, entry))
    shader.entry = Functions(declarations, folding).lift_entry(entry.function, entry.instruction)
    shader.entry.name = entry.name
    for id in (*declarations.types, *declarations.variables):
        index.refuse_strange_decoration(id)
    _finish(declarations, set(declarations.variables))
    shader.source_constants = frozenset(
        each for each in prune(shader) if isinstance(each, Constant | SpecConstant)
    )
    own = [each.type for each in shader.globals if not each.resource]
    shader.value_types = frozenset(declarations.value_types.union(own))
    check_globals(shader)
    shared = (each.origin for each in shader.variables(Storage.WORKGROUP) if each.origin)
    blocks = [each for each in shared if "Block" in block_decorations(index, each)]
    if len(blocks) > 1:
        cause = "blocks of shared memory lie over each other, which is not translated; only 'spirv' keeps it"
        raise unsupported(blocks[1], cause)
    return shader


def lift_interface(index: Index, entry: EntryPoint) -> Shader:
    """Lifts the globals and constants of any stage, and no functions."""
    declarations = _begin(index, entry)
    used = _mentioned_variables(index, entry.function) | set(declarations.variables)
    _finish(declarations, used)
    return declarations.shader


def _begin(index: Index, entry: EntryPoint) -> Declarations:
    modes = dict(modes_of(index, entry))
    function = Function(entry.name, origin=entry.instruction)
    shader = Shader(entry.stage, function, frozenset(modes), primitives_of(list(modes.items())))
    shader.hlsl, shader.opengl = index.hlsl, index.module.opengl
    shader.has_relaxed_precision = "RelaxedPrecision" in index.decoration_names
    shader.may_be_precise = "NoContraction" in index.decoration_names
    declarations = Declarations(index, shader, Lifters(lift_type, lift_constant, lift_variable))
    for id in entry.interface:
        if declarations.storage(index.definition(id, entry.instruction)) in INTERFACE_STORAGES:
            declarations.variable(id, entry.instruction)
    if shader.stage in WORKGROUP_STAGES:
        size = shader.workgroup_size = _workgroup_size(declarations, entry, modes)
        if len(size) != 3 or not all(
            fit("int:32", (each.type,)) and each is not zero(each.type) for each in size
        ):
            raise entry.instruction.error("the size of a workgroup must be three positive 32-bit integers")
    return declarations


def _finish(declarations: Declarations, used: set[int]) -> None:
    shader = declarations.shader
    shader.origins = declarations.index.globals
    for id, instruction in declarations.index.globals.items():
        storage = declarations.storage(instruction)
        if storage and (id in used or storage in RESOURCE_STORAGES):
            variable = declarations.variable(id, instruction)
            shader.globals += [variable] * (id in used)
            shader.resources += filter(None, [variable.resource])
            if storage is Storage.SHADER_RECORD and isinstance(variable.type, Struct):
                shader.shader_record = variable.type
        elif "SpecId" in declarations.index.decorations(id):
            value = declarations.constant(id, instruction)
            if isinstance(value, SpecConstant) and value.id is not None:
                shader.spec_constants.append(value)
    shader.globals += declarations.added


def _workgroup_size(
    declarations: Declarations, entry: EntryPoint, modes: dict[str, Instruction]
) -> tuple[Value, ...]:
    index = declarations.index
    # A constant decorated WorkgroupSize overrides the execution mode.
    for id, instruction in index.globals.items():
        builtin = index.decorations(id).get("BuiltIn")
        if builtin and name_of("BuiltIn", builtin[0]) == "WorkgroupSize" and "Constant" in instruction.name:
            size = declarations.constant(id, instruction)
            if isinstance(size, Constant):
                return tuple(size.components())
            if instruction.name == "OpSpecConstantComposite":
                return tuple(declarations.constant(part, instruction) for part in instruction.words)
            raise instruction.unsupported("the workgroup size must be listed component by component")
    if mode := modes.get("LocalSizeId"):
        return tuple(declarations.constant(id, mode) for id in mode.words[2:])
    if mode := modes.get("LocalSize"):
        return tuple(constant(UINT, size) for size in mode.words[2:])
    raise entry.instruction.error(f"the {entry.stage} shader '{entry.name}' has no LocalSize")


def _mentioned_variables(index: Index, entry_function: int) -> set[int]:
    context = Context()
    for instruction in index.module.instructions:
        context.record(instruction)
    wanted = {id for id, each in index.globals.items() if each.name == "OpVariable"} | set(index.functions)
    found, waiting = {entry_function}, [entry_function]
    while waiting:
        for instruction in index.functions.get(waiting.pop(), ()):
            if not wanted.isdisjoint(instruction.words):
                operands = (each for each in context.decode(instruction) if each.kind in ID_KINDS)
                new = wanted.intersection(instruction.words[each.start] for each in operands) - found
                found |= new
                waiting += new
    return found
