"""Gives a stage's inputs and outputs the types, locations, interpolation and semantics that DXC does."""

from collections.abc import Sequence

from shadercc.errors import ShaderError, SourceLocation
from shadercc.frontends.hlsl.interpolation import interpolate
from shadercc.frontends.hlsl.syntax.signatures import Varying, split_semantic, varyings
from shadercc.frontends.hlsl.syntax.source import ParsedHlsl
from shadercc.frontends.hlsl.syntax.tokens import refusal
from shadercc.frontends.recipe import Recipe
from shadercc.frontends.slang_hlsl.repairs.editor import CHAINS, RepairEditor
from shadercc.frontends.slang_hlsl.repairs.retyping import retype, unwrapped
from shadercc.spirv.editing import enumerant
from shadercc.spirv.grammar import name_of
from shadercc.spirv.module import Instruction, encode_string

_MODELS = (
    "Vertex",
    "TessellationControl",
    "TessellationEvaluation",
    "Geometry",
    "Fragment",
    "GLCompute",
    "MeshEXT",
    "TaskEXT",
)
_BUILTINS = {
    "SV_POSITION": ("Position", "FragCoord"),
    "SV_VERTEXID": ("VertexIndex",),
    "SV_INSTANCEID": ("InstanceIndex",),
    "SV_STARTVERTEXLOCATION": ("BaseVertex",),
    "SV_STARTINSTANCELOCATION": ("BaseInstance",),
    "SV_CLIPDISTANCE": ("ClipDistance",),
    "SV_CULLDISTANCE": ("CullDistance",),
    "SV_ISFRONTFACE": ("FrontFacing",),
    "SV_SAMPLEINDEX": ("SampleId",),
    "SV_COVERAGE": ("SampleMask",),
    "SV_INNERCOVERAGE": ("FullyCoveredEXT",),
    "SV_DEPTH": ("FragDepth",),
    "SV_DEPTHGREATEREQUAL": ("FragDepth",),
    "SV_DEPTHLESSEQUAL": ("FragDepth",),
    "SV_STENCILREF": ("FragStencilRefEXT",),
    "SV_PRIMITIVEID": ("PrimitiveId",),
    "SV_RENDERTARGETARRAYINDEX": ("Layer",),
    "SV_VIEWPORTARRAYINDEX": ("ViewportIndex",),
    "SV_VIEWID": ("ViewIndex",),
    "SV_BARYCENTRICS": ("BaryCoordKHR", "BaryCoordNoPerspKHR"),
    "SV_SHADINGRATE": ("ShadingRateKHR", "PrimitiveShadingRateKHR"),
    "SV_CULLPRIMITIVE": ("CullPrimitiveEXT",),
    "SV_GSINSTANCEID": ("InvocationId",),
    "SV_OUTPUTCONTROLPOINTID": ("InvocationId",),
    "SV_DOMAINLOCATION": ("TessCoord",),
    "SV_TESSFACTOR": ("TessLevelOuter",),
    "SV_INSIDETESSFACTOR": ("TessLevelInner",),
    "SV_DISPATCHTHREADID": ("GlobalInvocationId",),
    "SV_GROUPID": ("WorkgroupId",),
    "SV_GROUPTHREADID": ("LocalInvocationId",),
    "SV_GROUPINDEX": ("LocalInvocationIndex",),
}


def declare_varyings(editor: RepairEditor, source: ParsedHlsl, recipe: Recipe) -> None:
    unclaimed = [
        each for each in editor.variables("Input", "Output") if "Location" in editor.decorations[each.id]
    ]
    types: dict[int, int] = {}
    for at, entry in enumerate(list(editor.head)):
        if entry.name == "OpEntryPoint" and (model := name_of("ExecutionModel", entry.words[0])) in _MODELS:
            start = entry.string_end(2)
            signature = list(varyings(source, entry.string(2), model))
            found = _variables(editor, signature, unclaimed, entry.words[start:])
            types |= _locate(editor, found, model)
            for id, each in found.items():
                _qualify(editor, id, each, model, recipe.hlsl_16bit_types)
                editor.globals.remove(editor.definitions[id])
                editor.globals.append(editor.definitions[id])
            listed = dict.fromkeys((*found, *entry.words[start:]))
            editor.head[at] = entry.changed(entry.entry, (*entry.words[:start], *listed))
    if unclaimed:
        name = editor.names.get(unclaimed[0].id, "").removeprefix("entryPointParam_")
        raise refusal(f"Slang does not pass '{name}' between stages as DXC does", SourceLocation(recipe.file))
    _load_whole(editor, {each.id for each in editor.variables("Input") if each.id in types})
    retype(editor, types, recipe.file)


def _variables(
    editor: RepairEditor, signature: list[Varying], unclaimed: list[Instruction], used: Sequence[int]
) -> dict[int, Varying]:
    """Matches an entry point's signature with the module's variables.

    Several entry points may have variables of one name, so those that this one uses are taken first.
    """
    unclaimed.sort(key=lambda each: each.id not in used)
    found: dict[int, Varying] = {}
    for each in signature:
        if variable := _claim(editor, unclaimed, each) or _builtin(editor, each):
            found.setdefault(variable.id, each)
    return found


def _locate(editor: RepairEditor, found: dict[int, Varying], model: str) -> dict[int, int]:
    """Assigns the locations, and returns the new types of the variables that need one."""
    ids = [id for id in found if "Location" in editor.decorations[id]]
    # Between the two stages of tessellation, DXC orders them by semantic.
    sorted_side = {"TessellationControl": False, "TessellationEvaluation": True}.get(model)
    ids.sort(key=lambda id: found[id].semantic if found[id].is_input == sorted_side else "")
    types: dict[int, int] = {}
    locations = {True: 0, False: 0}
    for id in ids:
        varying, old = found[id], editor.pointee(editor.definitions[id])
        type = _unwrapped_type(editor, old, varying)
        types |= {id: type.id} if type is not old else {}
        _decorate(editor, editor.definitions[id], varying, locations[varying.is_input])
        locations[varying.is_input] += _locations(editor, editor.part(type) if varying.is_arrayed else type)
    return types


def _claim(editor: RepairEditor, unclaimed: list[Instruction], varying: Varying) -> Instruction | None:
    for each in unclaimed:
        if (
            editor.names.get(each.id) == varying.path
            and (editor.storage(each) == "Input") == varying.is_input
        ):
            unclaimed.remove(each)
            return each
    return None


def _builtin(editor: RepairEditor, varying: Varying) -> Instruction | None:
    numbers = [enumerant("BuiltIn", each) for each in _BUILTINS.get(split_semantic(varying.semantic)[0], ())]
    variables = editor.variables("Input" if varying.is_input else "Output")
    return next(
        (each for each in variables if editor.decorations[each.id].get("BuiltIn", [-1])[0] in numbers), None
    )


def _unwrapped_type(editor: RepairEditor, type: Instruction, varying: Varying) -> Instruction:
    """Returns the type without Slang's wrappers, and with `uint` in place of `bool`."""
    name, inner = editor.names.get(type.id, ""), unwrapped(editor, type)
    if name.startswith("_MatrixStorage_"):
        vector, count = editor.part(inner), editor.count(inner)
        rows, columns = (vector.words[1], count) if "_ColMajor" in name else (count, vector.words[1])
        id = editor.declare("OpTypeMatrix", editor.declare("OpTypeVector", vector.words[0], columns), rows)
    elif inner.name == "OpTypeArray":
        element = _unwrapped_type(editor, editor.part(inner), varying)
        is_same = element is editor.part(type) and inner is type
        id = type.id if is_same else editor.declare("OpTypeArray", element.id, inner.words[1])
    else:
        id = editor.shaped(editor.integer(), inner) if varying.declared.type.scalar == "bool" else inner.id
    return editor.definitions[id]


def _locations(editor: RepairEditor, type: Instruction) -> int:
    if type.name in ("OpTypeArray", "OpTypeMatrix"):
        return editor.count(type) * _locations(editor, editor.part(type))
    return 1 + (type.name == "OpTypeVector" and type.words[1] > 2 and editor.part(type).words[0] == 64)


def _decorate(editor: RepairEditor, variable: Instruction, varying: Varying, location: int) -> None:
    declared, decorations = varying.declared, editor.decorations[variable.id]
    if not varying.semantic:
        raise ShaderError(
            f"'{declared.name}' is a stage's input or output, and has no semantic", declared.token.location
        )
    name, index = split_semantic(varying.semantic)
    if not any("vk::location" in each.attributes for each in varying.declarations):
        decorations["Location"] = [index if name == "SV_TARGET" else location]
    elif "vk::location" in declared.attributes:
        decorations["Location"] = [declared.number("vk::location")]
    if varying.is_per_patch:
        decorations["Patch"] = ()
    editor.names[variable.id] = f"{'in' if varying.is_input else 'out'}.var.{varying.semantic}"


def _qualify(editor: RepairEditor, id: int, varying: Varying, model: str, has_16_bits: bool) -> None:
    decorations = editor.decorations[id]
    decorations.setdefault("UserSemantic", encode_string(varying.semantic))
    if varying.declared.type.scalar.startswith("min1") and not has_16_bits:
        decorations["RelaxedPrecision"] = ()
    if (model, varying.is_input) in (("Vertex", True), ("Fragment", False)):
        return
    interpolate(editor, id, varying, model)
    scalar = editor.scalar(editor.innermost(editor.pointee(editor.definitions[id])))
    is_between = model == "Fragment" or (model == "Vertex" and "Location" in decorations)
    if is_between and scalar.name in ("OpTypeInt", "OpTypeBool"):
        decorations["Flat"] = ()


def _load_whole(editor: RepairEditor, variables: set[int]) -> None:
    """Makes the code index a private copy of these inputs, since a matrix among them may be transposed."""
    copies = {}
    for id in sorted(variables & {each.words[0] for each in editor.code if each.name in CHAINS}):
        type = editor.pointee(editor.definitions[id]).id
        copies[id] = editor.new_variable(enumerant("StorageClass", "Private"), type, "input").id
        _remove_layout(editor, editor.definitions[type])
    roots = dict(copies)

    def rule(each: Instruction) -> object:
        if each.name not in CHAINS or each.words[0] not in roots:
            return None
        base, roots[each.id] = each.words[0], each.id
        if base in copies:
            editor.add(
                "OpStore",
                0,
                copies[base],
                editor.add("OpLoad", editor.pointee(editor.definitions[base]).id, base),
            )
        pointer = editor.declare(
            "OpTypePointer", enumerant("StorageClass", "Private"), editor.pointee(each).id
        )
        return editor.add(each.name, pointer, roots[base], *each.words[1:], id=each.id)

    editor.rewrite(rule)


def _remove_layout(editor: RepairEditor, type: Instruction) -> None:
    """Removes the layout that Slang gives its wrappers, which a private variable's type must not have."""
    editor.decorations[type.id].pop("ArrayStride", None)
    editor.head = [e for e in editor.head if e.name != "OpMemberDecorate" or e.words[0] != type.id]
    if type.name in ("OpTypeArray", "OpTypeStruct"):
        _remove_layout(editor, editor.part(type))
