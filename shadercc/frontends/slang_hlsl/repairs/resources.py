"""Declares each resource as DXC does: in the order of the source, with its register, type and layout."""

import re

from shadercc.errors import ShaderError, SourceLocation
from shadercc.frontends.hlsl.registers import SHIFT_OF_CLASS
from shadercc.frontends.hlsl.syntax.parser import GLOBALS
from shadercc.frontends.hlsl.syntax.source import HlslType, HlslVariable, ParsedHlsl
from shadercc.frontends.hlsl.syntax.tokens import refusal
from shadercc.frontends.recipe import Recipe
from shadercc.frontends.slang_hlsl.repairs.appends import join_appends
from shadercc.frontends.slang_hlsl.repairs.counters import add_counters
from shadercc.frontends.slang_hlsl.repairs.editor import RepairEditor
from shadercc.frontends.slang_hlsl.repairs.layouts import LayoutRule, Layouts
from shadercc.frontends.slang_hlsl.repairs.raw_buffers import merge_views
from shadercc.frontends.slang_hlsl.repairs.retyping import retype, unwrapped
from shadercc.spirv.editing import enumerant
from shadercc.spirv.module import Instruction, encode_string

_STORAGES = ("Uniform", "UniformConstant", "StorageBuffer", "PushConstant", "ShaderRecordBufferKHR")
_TEXTURE_BUFFERS = ("tbuffer", "TextureBuffer")
_REGISTER = re.compile(r"(?:[a-z]s(?:_\w+)?,)?(?:([btsu])(\d{1,7}))?,?(?:space(\d{1,9}))?")


def declare_resources(editor: RepairEditor, source: ParsedHlsl, recipe: Recipe) -> None:
    merge_views(editor, recipe.file)
    declared = _declarations(editor, source, recipe.file)
    layouts, types = Layouts(editor, source), {}
    for id, each in declared.items():
        variable = editor.definitions[id]
        if each.type.name in _TEXTURE_BUFFERS and editor.version >= 4:  # Slang was given a constant buffer
            variable.words = (enumerant("StorageClass", "StorageBuffer"),)
        if "Binding" in editor.decorations[id] and "vk::binding" not in each.attributes:
            _bind(editor, id, each)
        if editor.storage(variable) != "UniformConstant":
            types[id] = _buffer_type(editor, layouts, variable, each, recipe.hlsl_layout == "direct3d")
        _describe(editor, id, each)
    retype(editor, types, recipe.file)
    for id in declared:
        editor.globals.remove(editor.definitions[id])
        editor.globals.append(editor.definitions[id])
    join_appends(editor, declared)
    add_counters(editor, declared, recipe.file)


def _declarations(editor: RepairEditor, source: ParsedHlsl, file: str) -> dict[int, HlslVariable]:
    """Returns the source's declaration of each resource variable, by id, in the order of the source."""
    by_name: dict[str, HlslVariable] = {}
    for each in source.globals:
        if each.is_external and (each.type.is_resource or each.attributes.keys() - {"vk::offset"}):
            if by_name.setdefault(each.name, each) is not each:
                raise each.token.refusal(f"Slang gives two resources the name '{each.name}'")
        elif source.structs[GLOBALS][:1] == [each]:
            by_name["globalParams"] = HlslVariable(
                each.token._replace(text="$Globals"), HlslType("cbuffer", element=HlslType(GLOBALS))
            )
    found = {}
    for variable in editor.variables(*_STORAGES):
        name = editor.names.get(variable.id, "")
        if name.rpartition(".")[2] not in by_name:
            cause = "a uniform parameter" if name.startswith("entryPointParams") else f"the resource '{name}'"
            raise refusal(f"Slang does not bind {cause} as DXC does", SourceLocation(file))
        found[name.rpartition(".")[2]] = variable.id
    return {found[name]: each for name, each in by_name.items() if name in found}


def _bind(editor: RepairEditor, id: int, declared: HlslVariable) -> None:
    register = _REGISTER.fullmatch("".join(declared.register).lower())
    if not register or register[1] not in (None, _register_class(declared.type)):
        cause = (
            f"the register of '{declared.name}' must be such as ({_register_class(declared.type)}0, space0)"
        )
        raise ShaderError(cause, declared.token.location)
    binding = SHIFT_OF_CLASS[register[1]] + int(register[2]) if register[1] else 0
    editor.decorations[id] |= {"DescriptorSet": [int(register[3] or 0)], "Binding": [binding]}


def _register_class(type: HlslType) -> str:
    if type.name.startswith(("RW", "Append", "Consume", "RasterizerOrdered", "Feedback")):
        return "u"
    return "s" if type.name.lower().startswith("sampler") else "b" if _is_constant(type) else "t"


def _is_constant(type: HlslType) -> bool:
    return type.name in ("cbuffer", "ConstantBuffer") or not type.is_resource


def _describe(editor: RepairEditor, id: int, declared: HlslVariable) -> None:
    type, decorations = declared.type, editor.decorations[id]
    editor.names[id] = declared.name
    decorations.pop("UserTypeGOOGLE", None)
    if type.is_resource and _register_class(type) != "s" and declared.name != "$Globals":
        arguments = re.sub(r"(?<=\w) (?!\w)|(?<=[^\w,]) ", "", " ".join(type.arguments))
        decorations["UserTypeGOOGLE"] = encode_string(type.name.lower() + f":<{arguments}>" * bool(arguments))


def _buffer_type(
    editor: RepairEditor, layouts: Layouts, variable: Instruction, declared: HlslVariable, is_direct3d: bool
) -> int:
    type, old = declared.type, editor.innermost(editor.pointee(variable))
    is_in_uniform = editor.storage(variable) == "Uniform"
    content = type.element or (HlslType("uint") if type.is_resource else type)
    if _is_constant(type) or type.name in _TEXTURE_BUFFERS:
        if is_direct3d:
            rule = (
                LayoutRule.CBUFFER
                if is_in_uniform or type.name in _TEXTURE_BUFFERS
                else LayoutRule.STRUCTURED
            )
        else:
            rule = LayoutRule.STD140 if is_in_uniform and _is_constant(type) else LayoutRule.STD430
        block = layouts.block(unwrapped(editor, old), content, declared, rule)
        editor.names[block] = f"type.{declared.name if type.name.endswith('buffer') else editor.names[block]}"
    else:
        block = layouts.structured(
            old, content, declared, LayoutRule.STRUCTURED if is_direct3d else LayoutRule.STD430
        )
        editor.names[block] = f"type.{type.name}" + f".{content.name}" * bool(type.element)
    if _register_class(type) == "t":
        editor.decorations[variable.id].pop("NonWritable", None)
        for at in range(editor.count(editor.definitions[block])):
            editor.decorate_member(block, at, "NonWritable")
    editor.decorations[block]["BufferBlock" if is_in_uniform and not _is_constant(type) else "Block"] = ()
    return editor.with_element(editor.pointee(variable), block)
