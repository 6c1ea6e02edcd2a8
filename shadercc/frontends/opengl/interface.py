"""Reads what a module declares by name, and gives those names their locations and bindings."""

from collections.abc import Iterable, Mapping
from itertools import permutations

from shadercc.errors import ShaderError
from shadercc.frontends.opengl.default_block import LooseUniforms
from shadercc.frontends.opengl.numbering import Linker
from shadercc.frontends.opengl.tokens import Global
from shadercc.frontends.opengl.uniform_types import TypeEditor
from shadercc.frontends.recipe import Recipe
from shadercc.spirv.module import Instruction
from shadercc.spirv.opengl_notes import (
    DEFAULT_BLOCK,
    DEFAULT_BLOCK_NAMES,
    IMAGES,
    STORAGE_BLOCKS,
    TEXTURES,
    UNIFORM_BLOCKS,
    Interface,
    NamedResource,
    NamedVarying,
    OpenGlNotes,
)

_BY_VERTEX = {
    ("tessellation_control", "in"),
    ("tessellation_control", "out"),
    ("tessellation_evaluation", "in"),
    ("geometry", "in"),
}


def link_by_name(editor: TypeEditor, layouts: Mapping[Global, frozenset[str]], recipe: Recipe) -> OpenGlNotes:
    """Replaces the numbers that glslang chose. `layouts` has the words of each name's `layout`."""
    reader, loose = _Reader(editor, layouts, recipe), LooseUniforms(editor)
    described = (
        loose.described(each, reader.says("uniform", each, "location"))
        for each in reader.in_source_order("uniform", loose.variables)
    )
    uniforms = tuple(filter(None, described))
    loose.split_off_samplers()
    inputs, outputs = reader.varyings("in", "Input"), reader.varyings("out", "Output")
    resources = reader.resources()
    interface = Interface(
        reader.stage, tuple(inputs.values()), tuple(outputs.values()), tuple(resources.values()), uniforms
    )
    numbering = recipe.numbering or Linker([interface], is_program=False).number([interface])[0]

    for varyings, locations in ((inputs, dict(numbering.inputs)), (outputs, dict(numbering.outputs))):
        for variable, varying in varyings.items():
            if variable in reader.unlocated or varying.name in recipe.locations_by_name:
                location = locations.get(varying.name, varying.location)
                editor.decorations[variable.id]["Location"] = [location or 0]
    bindings = dict(numbering.bindings)
    slots = {e.id: (each.set, bindings[each.set, each.name]) for e, each in resources.items()}
    is_taken = any(name.lower() == DEFAULT_BLOCK_NAMES[0].lower() for _, name in bindings)
    if block := loose.gather(DEFAULT_BLOCK_NAMES[is_taken], numbering.uniforms, uniforms):
        slots[block] = UNIFORM_BLOCKS, bindings[UNIFORM_BLOCKS, DEFAULT_BLOCK]
    for id, (set, binding) in slots.items():
        editor.decorations[id].pop("Location", None)
        editor.decorations[id] |= {"DescriptorSet": [set], "Binding": [binding]}
    unbound = tuple(variable.id for variable, each in resources.items() if each.binding is None)
    unlocated = tuple(each.id for each in reader.unlocated)
    structs = tuple(
        e.id for e in reader.unlocated if editor.innermost(editor.pointee(e)).name == "OpTypeStruct"
    )
    reads_base_instance = any(each.startswith("gl_BaseInstance") for each in editor.names.values())
    return OpenGlNotes(interface, numbering, block, unlocated, structs, unbound, reads_base_instance)


def _refuse_overlaps(varyings: Iterable[NamedVarying], numbered_by_option: set[str]) -> None:
    """glslang has checked only the locations that the source gives."""
    runs = {e.name: range(e.location, e.location + e.locations) for e in varyings if e.location is not None}
    for name, other in permutations(runs, 2) if numbered_by_option else ():
        shared = max(runs[name].start, runs[other].start)
        if name in numbered_by_option and shared in runs[name] and shared in runs[other]:
            raise ShaderError(
                f"the option 'locations' puts '{name}' at location {shared}, which '{other}' takes too"
            )


class _Reader:
    def __init__(self, editor: TypeEditor, layouts: Mapping[Global, frozenset[str]], recipe: Recipe) -> None:
        self.stage = recipe.compiled_stage or ""
        self.unlocated: list[Instruction] = []
        self._editor = editor
        self._layouts = layouts
        self._order = {each: at for at, each in enumerate(layouts)}
        self._given = recipe.locations_by_name

    def _name(self, variable: Instruction) -> str:
        """Returns the name by which OpenGL links a variable, which for a block is the block's."""
        editor = self._editor
        inner = editor.innermost(editor.pointee(variable))
        is_block = not editor.decorations[inner.id].keys().isdisjoint(("Block", "BufferBlock"))
        return editor.names.get(inner.id if is_block else variable.id, "")

    def says(self, storage: str, variable: Instruction, qualifier: str) -> bool:
        return qualifier in self._layouts.get(Global(storage, self._name(variable)), ())

    def in_source_order(self, storage: str, variables: list[Instruction]) -> list[Instruction]:
        def position(variable: Instruction) -> int:
            name = self._name(variable).partition(".")[0].removesuffix("[]")
            return self._order.get(Global(storage, name), self._order.get(Global("buffer", name), 0))

        return sorted(variables, key=position)

    def varyings(self, storage: str, storage_class: str) -> dict[Instruction, NamedVarying]:
        editor, found, numbered_by_option = self._editor, {}, set[str]()
        for variable in self.in_source_order(storage, editor.variables(storage_class)):
            decorations, type = editor.decorations[variable.id], editor.pointee(variable)
            inner, name = editor.innermost(type), self._name(variable)
            of_first_member = editor.member_decoration(inner, 0, "Location")
            if "Location" not in decorations and not of_first_member:  # a built-in
                continue
            if (
                (self.stage, storage) in _BY_VERTEX
                and type.name == "OpTypeArray"
                and "Patch" not in decorations
            ):
                type = editor.part(type, 0)
            is_located = of_first_member or self.says(storage, variable, "location")
            location = (
                (of_first_member or decorations["Location"])[0] if is_located else self._given.get(name)
            )
            is_varying = (self.stage, storage) not in (("vertex", "in"), ("fragment", "out"))
            if not is_located and (is_varying or location is None):
                self.unlocated.append(variable)
            count = len(inner.words) if inner.name == "OpTypeStruct" else 0
            members = tuple(editor.member_names.get((inner.id, at), "") for at in range(count))
            found[variable] = NamedVarying(name, self._location_count(type), location, members)
            numbered_by_option |= {name} if not is_located and location is not None else set()
        _refuse_overlaps(found.values(), numbered_by_option)
        return found

    def _location_count(self, type: Instruction) -> int:
        editor = self._editor
        if type.name == "OpTypeStruct":
            return sum(self._location_count(editor.definitions[each]) for each in type.words)
        if type.name in ("OpTypeArray", "OpTypeMatrix"):
            return editor.count(type) * self._location_count(editor.part(type, 0))
        is_long = type.name == "OpTypeVector" and type.words[1] > 2 and editor.part(type, 0).words[0] == 64
        return 2 if is_long else 1

    def resources(self) -> dict[Instruction, NamedResource]:
        editor, found = self._editor, {}
        handles = (
            each for each in editor.variables("UniformConstant") if editor.is_opaque(editor.pointee(each))
        )
        for variable in self.in_source_order(
            "uniform", [*editor.variables("Uniform", "StorageBuffer"), *handles]
        ):
            type, count = editor.pointee(variable), 1
            while type.name == "OpTypeArray":
                type, count = editor.part(type, 0), count * editor.length(type)
            is_storage = "BufferBlock" in editor.decorations[type.id] or variable in editor.variables(
                "StorageBuffer"
            )
            set = {"OpTypeSampledImage": TEXTURES, "OpTypeImage": IMAGES}.get(
                type.name, STORAGE_BLOCKS if is_storage else UNIFORM_BLOCKS
            )
            is_bound = self.says("buffer" if is_storage else "uniform", variable, "binding")
            binding = editor.decorations[variable.id]["Binding"][0] if is_bound else None
            found[variable] = NamedResource(self._name(variable), set, count, binding)
        return found
