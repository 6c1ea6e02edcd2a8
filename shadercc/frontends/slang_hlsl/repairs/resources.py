"""Declares each resource as DXC does: in the order of the source, with its register, type and layout."""

import re

from shadercc.errors import ShaderError, SourceLocation
from shadercc.frontends.hlsl import REGISTER_SHIFTS
from shadercc.frontends.hlsl.syntax.parser import GLOBALS
from shadercc.frontends.hlsl.syntax.source import Source, Type, Variable
from shadercc.frontends.hlsl.syntax.tokens import refusal
from shadercc.frontends.recipe import Recipe
from shadercc.frontends.slang_hlsl.repairs.appends import join_appends
from shadercc.frontends.slang_hlsl.repairs.counters import add_counters
from shadercc.frontends.slang_hlsl.repairs.editor import Module
from shadercc.frontends.slang_hlsl.repairs.layouts import Layouts, Rule
from shadercc.frontends.slang_hlsl.repairs.raw_buffers import merge_views
from shadercc.frontends.slang_hlsl.repairs.retyping import retype, unwrapped
from shadercc.spirv.editing import enumerant
from shadercc.spirv.module import Instruction, encode_string

_STORAGES = ("Uniform", "UniformConstant", "StorageBuffer", "PushConstant", "ShaderRecordBufferKHR")
SHIFTS = {
    flag.split("-")[2]: int(shift)
    for flag, shift in zip(REGISTER_SHIFTS[::3], REGISTER_SHIFTS[1::3], strict=True)
}
_TEXTURE_BUFFERS = ("tbuffer", "TextureBuffer")
_REGISTER = re.compile(r"(?:[a-z]s(?:_\w+)?,)?(?:([btsu])(\d{1,7}))?,?(?:space(\d{1,9}))?")


def declare_resources(module: Module, source: Source, recipe: Recipe) -> None:
    merge_views(module, recipe.file)
    declared = _declarations(module, source, recipe.file)
    layouts, types = Layouts(module, source), {}
    for id, each in declared.items():
        variable = module.definitions[id]
        if each.type.name in _TEXTURE_BUFFERS and module.version >= 4:  # Slang was given a constant buffer
            variable.words = (enumerant("StorageClass", "StorageBuffer"),)
        if "Binding" in module.decorations[id] and "vk::binding" not in each.attributes:
            _bind(module, id, each)
        if module.storage(variable) != "UniformConstant":
            types[id] = _buffer_type(module, layouts, variable, each, recipe.hlsl_layout == "direct3d")
        _describe(module, id, each)
    retype(module, types, recipe.file)
    for id in declared:
        module.globals.remove(module.definitions[id])
        module.globals.append(module.definitions[id])
    join_appends(module, declared)
    add_counters(module, declared, recipe.file)


def _declarations(module: Module, source: Source, file: str) -> dict[int, Variable]:
    """Of each variable, in the order of the source."""
    by_name: dict[str, Variable] = {}
    for each in source.globals:
        if each.is_external and (each.type.is_resource or each.attributes.keys() - {"vk::offset"}):
            if by_name.setdefault(each.name, each) is not each:
                raise each.token.refusal(f"Slang gives two resources the name '{each.name}'")
        elif source.structs[GLOBALS][:1] == [each]:
            by_name["globalParams"] = Variable(
                each.token._replace(text="$Globals"), Type("cbuffer", element=Type(GLOBALS))
            )
    found = {}
    for variable in module.variables(*_STORAGES):
        name = module.names.get(variable.id, "")
        if name.rpartition(".")[2] not in by_name:
            cause = "a uniform parameter" if name.startswith("entryPointParams") else f"the resource '{name}'"
            raise refusal(f"Slang does not bind {cause} as DXC does", SourceLocation(file))
        found[name.rpartition(".")[2]] = variable.id
    return {found[name]: each for name, each in by_name.items() if name in found}


def _bind(module: Module, id: int, declared: Variable) -> None:
    register = _REGISTER.fullmatch("".join(declared.register).lower())
    if not register or register[1] not in (None, _register_class(declared.type)):
        cause = (
            f"the register of '{declared.name}' must be such as ({_register_class(declared.type)}0, space0)"
        )
        raise ShaderError(cause, declared.token.place)
    binding = SHIFTS[register[1]] + int(register[2]) if register[1] else 0
    module.decorations[id] |= {"DescriptorSet": [int(register[3] or 0)], "Binding": [binding]}


def _register_class(type: Type) -> str:
    if type.name.startswith(("RW", "Append", "Consume", "RasterizerOrdered", "Feedback")):
        return "u"
    return "s" if type.name.lower().startswith("sampler") else "b" if _is_constant(type) else "t"


def _is_constant(type: Type) -> bool:
    return type.name in ("cbuffer", "ConstantBuffer") or not type.is_resource


def _describe(module: Module, id: int, declared: Variable) -> None:
    type, decorations = declared.type, module.decorations[id]
    module.names[id] = declared.name
    decorations.pop("UserTypeGOOGLE", None)
    if type.is_resource and _register_class(type) != "s" and declared.name != "$Globals":
        arguments = re.sub(r"(?<=\w) (?!\w)|(?<=[^\w,]) ", "", " ".join(type.arguments))
        decorations["UserTypeGOOGLE"] = encode_string(type.name.lower() + f":<{arguments}>" * bool(arguments))


def _buffer_type(
    module: Module, layouts: Layouts, variable: Instruction, declared: Variable, is_direct3d: bool
) -> int:
    type, old = declared.type, module.innermost(module.pointee(variable))
    is_in_uniform = module.storage(variable) == "Uniform"
    content = type.element or (Type("uint") if type.is_resource else type)
    if _is_constant(type) or type.name in _TEXTURE_BUFFERS:
        if is_direct3d:
            rule = Rule.CBUFFER if is_in_uniform or type.name in _TEXTURE_BUFFERS else Rule.STRUCTURED
        else:
            rule = Rule.STD140 if is_in_uniform and _is_constant(type) else Rule.STD430
        block = layouts.block(unwrapped(module, old), content, declared, rule)
        module.names[block] = f"type.{declared.name if type.name.endswith('buffer') else module.names[block]}"
    else:
        block = layouts.structured(old, content, declared, Rule.STRUCTURED if is_direct3d else Rule.STD430)
        module.names[block] = f"type.{type.name}" + f".{content.name}" * bool(type.element)
    if _register_class(type) == "t":
        module.decorations[variable.id].pop("NonWritable", None)
        for at in range(module.count(module.definitions[block])):
            module.decorate_member(block, at, "NonWritable")
    module.decorations[block]["BufferBlock" if is_in_uniform and not _is_constant(type) else "Block"] = ()
    return module.with_element(module.pointee(variable), block)
