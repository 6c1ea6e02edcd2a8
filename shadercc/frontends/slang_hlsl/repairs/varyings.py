"""Gives a stage's inputs and outputs the types, locations, interpolation and semantics that DXC does."""

from collections.abc import Sequence

from shadercc.errors import ShaderError, SourceLocation
from shadercc.frontends.hlsl.interpolation import interpolate
from shadercc.frontends.hlsl.syntax.signatures import Varying, split_semantic, varyings
from shadercc.frontends.hlsl.syntax.source import Source
from shadercc.frontends.hlsl.syntax.tokens import refusal
from shadercc.frontends.recipe import Recipe
from shadercc.frontends.slang_hlsl.repairs.editor import CHAINS, Module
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


def declare_varyings(module: Module, source: Source, recipe: Recipe) -> None:
    unclaimed = [
        each for each in module.variables("Input", "Output") if "Location" in module.decorations[each.id]
    ]
    types: dict[int, int] = {}
    for at, entry in enumerate(list(module.head)):
        if entry.name == "OpEntryPoint" and (model := name_of("ExecutionModel", entry.words[0])) in _MODELS:
            start = entry.string_end(2)
            signature = list(varyings(source, entry.string(2), model))
            found = _variables(module, signature, unclaimed, entry.words[start:])
            types |= _locate(module, found, model)
            for id, each in found.items():
                _qualify(module, id, each, model, recipe.hlsl_16bit_types)
                module.globals.remove(module.definitions[id])
                module.globals.append(module.definitions[id])
            listed = dict.fromkeys((*found, *entry.words[start:]))
            module.head[at] = entry.changed(entry.entry, (*entry.words[:start], *listed))
    if unclaimed:
        name = module.names.get(unclaimed[0].id, "").removeprefix("entryPointParam_")
        raise refusal(f"Slang does not pass '{name}' between stages as DXC does", SourceLocation(recipe.file))
    _load_whole(module, {each.id for each in module.variables("Input") if each.id in types})
    retype(module, types, recipe.file)


def _variables(
    module: Module, signature: list[Varying], unclaimed: list[Instruction], used: Sequence[int]
) -> dict[int, Varying]:
    """Entry points may have variables of the same name, so those that this one uses are taken first."""
    unclaimed.sort(key=lambda each: each.id not in used)
    found: dict[int, Varying] = {}
    for each in signature:
        if variable := _claim(module, unclaimed, each) or _builtin(module, each):
            found.setdefault(variable.id, each)
    return found


def _locate(module: Module, found: dict[int, Varying], model: str) -> dict[int, int]:
    """Gives out the locations, and returns the new types of the variables that need one."""
    ids = [id for id in found if "Location" in module.decorations[id]]
    # Between the two stages of tessellation, DXC orders them by semantic.
    sorted_side = {"TessellationControl": False, "TessellationEvaluation": True}.get(model)
    ids.sort(key=lambda id: found[id].semantic if found[id].is_input == sorted_side else "")
    types: dict[int, int] = {}
    locations = {True: 0, False: 0}
    for id in ids:
        varying, old = found[id], module.pointee(module.definitions[id])
        type = _natural(module, old, varying)
        types |= {id: type.id} if type is not old else {}
        _decorate(module, module.definitions[id], varying, locations[varying.is_input])
        locations[varying.is_input] += _locations(module, module.part(type) if varying.is_arrayed else type)
    return types


def _claim(module: Module, unclaimed: list[Instruction], varying: Varying) -> Instruction | None:
    for each in unclaimed:
        if (
            module.names.get(each.id) == varying.path
            and (module.storage(each) == "Input") == varying.is_input
        ):
            unclaimed.remove(each)
            return each
    return None


def _builtin(module: Module, varying: Varying) -> Instruction | None:
    numbers = [enumerant("BuiltIn", each) for each in _BUILTINS.get(split_semantic(varying.semantic)[0], ())]
    variables = module.variables("Input" if varying.is_input else "Output")
    return next(
        (each for each in variables if module.decorations[each.id].get("BuiltIn", [-1])[0] in numbers), None
    )


def _natural(module: Module, type: Instruction, varying: Varying) -> Instruction:
    """The type with no wrappers, and with `uint` for `bool`."""
    name, inner = module.names.get(type.id, ""), unwrapped(module, type)
    if name.startswith("_MatrixStorage_"):
        vector, count = module.part(inner), module.count(inner)
        rows, columns = (vector.words[1], count) if "_ColMajor" in name else (count, vector.words[1])
        id = module.declare("OpTypeMatrix", module.declare("OpTypeVector", vector.words[0], columns), rows)
    elif inner.name == "OpTypeArray":
        element = _natural(module, module.part(inner), varying)
        is_same = element is module.part(type) and inner is type
        id = type.id if is_same else module.declare("OpTypeArray", element.id, inner.words[1])
    else:
        id = module.shaped(module.integer(), inner) if varying.declared.type.scalar == "bool" else inner.id
    return module.definitions[id]


def _locations(module: Module, type: Instruction) -> int:
    if type.name in ("OpTypeArray", "OpTypeMatrix"):
        return module.count(type) * _locations(module, module.part(type))
    return 1 + (type.name == "OpTypeVector" and type.words[1] > 2 and module.part(type).words[0] == 64)


def _decorate(module: Module, variable: Instruction, varying: Varying, location: int) -> None:
    declared, decorations = varying.declared, module.decorations[variable.id]
    if not varying.semantic:
        raise ShaderError(
            f"'{declared.name}' is a stage's input or output, and has no semantic", declared.token.place
        )
    name, index = split_semantic(varying.semantic)
    if not any("vk::location" in each.attributes for each in varying.declarations):
        decorations["Location"] = [index if name == "SV_TARGET" else location]
    elif "vk::location" in declared.attributes:
        decorations["Location"] = [declared.number("vk::location")]
    if varying.is_of_patch:
        decorations["Patch"] = ()
    module.names[variable.id] = f"{'in' if varying.is_input else 'out'}.var.{varying.semantic}"


def _qualify(module: Module, id: int, varying: Varying, model: str, has_16_bits: bool) -> None:
    decorations = module.decorations[id]
    decorations.setdefault("UserSemantic", encode_string(varying.semantic))
    if varying.declared.type.scalar.startswith("min1") and not has_16_bits:
        decorations["RelaxedPrecision"] = ()
    if (model, varying.is_input) in (("Vertex", True), ("Fragment", False)):
        return
    interpolate(module, id, varying, model)
    scalar = module.scalar(module.innermost(module.pointee(module.definitions[id])))
    is_between = model == "Fragment" or (model == "Vertex" and "Location" in decorations)
    if is_between and scalar.name in ("OpTypeInt", "OpTypeBool"):
        decorations["Flat"] = ()


def _load_whole(module: Module, variables: set[int]) -> None:
    """Takes the parts of these inputs from a copy, since a matrix among them may be transposed."""
    copies = {}
    for id in sorted(variables & {each.words[0] for each in module.code if each.name in CHAINS}):
        type = module.pointee(module.definitions[id]).id
        copies[id] = module.new_variable(enumerant("StorageClass", "Private"), type, "input").id
        _remove_layout(module, module.definitions[type])
    roots = dict(copies)

    def rule(each: Instruction) -> object:
        if each.name not in CHAINS or each.words[0] not in roots:
            return None
        base, roots[each.id] = each.words[0], each.id
        if base in copies:
            module.add(
                "OpStore",
                0,
                copies[base],
                module.add("OpLoad", module.pointee(module.definitions[base]).id, base),
            )
        pointer = module.declare(
            "OpTypePointer", enumerant("StorageClass", "Private"), module.pointee(each).id
        )
        return module.add(each.name, pointer, roots[base], *each.words[1:], id=each.id)

    module.rewrite(rule)


def _remove_layout(module: Module, type: Instruction) -> None:
    """Slang gives its wrappers one, which a private variable's type must not have."""
    module.decorations[type.id].pop("ArrayStride", None)
    module.head = [e for e in module.head if e.name != "OpMemberDecorate" or e.words[0] != type.id]
    if type.name in ("OpTypeArray", "OpTypeStruct"):
        _remove_layout(module, module.part(type))
