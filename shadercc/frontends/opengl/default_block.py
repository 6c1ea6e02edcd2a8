"""Moves loose uniforms into one block, and makes a variable of each sampler that a struct holds.

    uniform bool lit; uniform struct { sampler2D map; float gloss; } material;
    uniform Uniforms { uint lit; struct { float gloss; } material; };  uniform sampler2D /* material.map */;

Vulkan has neither loose uniforms nor samplers in structs.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from shadercc.errors import ShaderError
from shadercc.frontends.opengl.std140 import size_of
from shadercc.frontends.opengl.uniform_types import TypeEditor
from shadercc.spirv.editing import enumerant
from shadercc.spirv.module import Instruction
from shadercc.spirv.opengl_notes import Uniform, UniformType

_LARGEST_UNIFORM = 1 << 20  # bytes; drivers hold a sixteenth of that for all of them together
_CHAINS = ("OpAccessChain", "OpInBoundsAccessChain")
_UNIFORM, _HANDLE = (enumerant("StorageClass", each) for each in ("Uniform", "UniformConstant"))


class _Path(NamedTuple):
    """A pointer into a loose uniform."""

    type: Instruction
    name: str  # with `[]` for each array on the way, as in "lights[].shadow"
    elements: tuple[int, ...]  # the ids of the indices into those arrays
    stored: UniformType | None  # what the block holds here, if anything
    indices: tuple[int, ...]  # the ids that lead there from the block


def passes_samplers_in_structs(editor: TypeEditor) -> bool:
    """Whether a function takes a struct that holds samplers. Its calls must be inlined first."""
    types = (editor.definitions[each.type_id] for each in editor.code if each.name == "OpFunctionParameter")
    held = (editor.definitions[each.words[1]] for each in types if each.name == "OpTypePointer")
    return any(editor.holds_opaque(each) and not editor.is_opaque(each) for each in held)


class LooseUniforms:
    """The loose uniforms of one module."""

    def __init__(self, editor: TypeEditor) -> None:
        self._editor = editor
        self.variables = [
            each for each in editor.variables("UniformConstant") if not editor.is_opaque(editor.pointee(each))
        ]
        self._samplers: dict[str, Instruction] = {}  # by the name of their path
        self._paths: dict[int, _Path] = {}
        self._code: list[Instruction] = []
        self._block = 0

    def described(self, variable: Instruction, has_location: bool) -> Uniform | None:
        """Returns None for a struct that holds only samplers."""
        editor, decorations = self._editor, self._editor.decorations[variable.id]
        type = editor.described(editor.pointee(variable), "RelaxedPrecision" in decorations, variable)
        if type is None:
            return None
        name = editor.names[variable.id]
        if size_of(type) > _LARGEST_UNIFORM:
            raise ShaderError(f"the uniform '{name}' takes more than {_LARGEST_UNIFORM:,} bytes")
        initial = tuple(editor.scalars(editor.definitions[variable.words[1]])) if variable.words[1:] else None
        return Uniform(name, type, initial, decorations["Location"][0] if has_location else None)

    def split_off_samplers(self) -> None:
        editor = self._editor
        for variable in self.variables:
            for name, type, lengths in self._sampler_members(
                editor.pointee(variable), editor.names[variable.id], ()
            ):
                if lengths[1:] or (lengths and type.name == "OpTypeArray"):
                    raise variable.unsupported(
                        f"the sampler '{name}' is in more than one array, which is not translated"
                    )
                id = editor.declare("OpTypeArray", type.id, editor.number(lengths[0])) if lengths else type.id
                sampler = editor.make(
                    "OpVariable", _HANDLE, type=editor.declare("OpTypePointer", _HANDLE, id)
                )
                editor.globals.append(sampler)
                editor.names[sampler.id], self._samplers[name] = name, sampler

    def _sampler_members(
        self, type: Instruction, name: str, lengths: tuple[int, ...]
    ) -> Iterator[tuple[str, Instruction, tuple[int, ...]]]:
        editor = self._editor
        if editor.is_opaque(type):
            yield name, type, lengths
        elif type.name == "OpTypeArray":
            yield from self._sampler_members(
                editor.part(type, 0), f"{name}[]", (*lengths, editor.length(type))
            )
        elif type.name == "OpTypeStruct":
            for at in range(len(type.words)):
                yield from self._sampler_members(
                    editor.part(type, at), f"{name}.{editor.member_names[type.id, at]}", lengths
                )

    def gather(self, block_name: str, members: Sequence[Uniform], own: Sequence[Uniform]) -> int:
        """Declares the block, sends every access there, and returns the id of its variable, if it needs one.

        `members` has the uniforms of the whole program, and `own` this stage's.
        """
        editor, types = self._editor, {each.name: each.type for each in own}
        positions = {each.name: at for at, each in enumerate(members)}
        if members:
            fields = tuple((each.name, types.get(each.name, each.type)) for each in members)
            struct = editor.declare_struct(
                UniformType(name=block_name, members=fields), [e.offset for e in members]
            )
            editor.decorations[struct]["Block"] = []
            editor.globals.append(
                editor.make("OpVariable", _UNIFORM, type=editor.declare("OpTypePointer", _UNIFORM, struct))
            )
            self._block = editor.globals[-1].id
            editor.names[self._block] = block_name.lower()
        for variable in self.variables:
            name = editor.names[variable.id]
            indices = (editor.number(positions[name]),) if name in types else ()
            self._paths[variable.id] = _Path(editor.pointee(variable), name, (), types.get(name), indices)
        self._redirect_code()
        self._remove_old_declarations()
        return self._block

    def _add(self, name: str, *words: int, type: int, id: int = 0) -> int:
        self._code.append(self._editor.make(name, *words, type=type, id=id))
        return self._code[-1].id

    def _redirect_code(self) -> None:
        handles: dict[int, int] = {}  # pointers that have become whole variables
        for each in self._editor.code:
            if each.name in _CHAINS and each.words[0] in self._paths:
                path, rest = self._paths[each.words[0]], list(each.words[1:])
                while rest and path.name not in self._samplers:
                    path = self._step(path, rest.pop(0))
                if path.name not in self._samplers:
                    self._paths[each.id] = path
                elif indices := (*path.elements, *rest):
                    self._add(
                        "OpAccessChain", self._samplers[path.name].id, *indices, type=each.type_id, id=each.id
                    )
                else:
                    handles[each.id] = self._samplers[path.name].id
            elif each.name == "OpLoad" and each.words[0] in self._paths:
                self._load(self._paths[each.words[0]], each)
            elif each.name in (*_CHAINS, "OpLoad", "OpFunctionCall", "OpImageTexelPointer"):
                self._code.append(each.changed(each.entry, [handles.get(word, word) for word in each.words]))
            else:
                self._code.append(each)
        self._editor.code = self._code
        self._forget({*self._paths, *handles})

    def _step(self, path: _Path, index: int) -> _Path:
        editor, type, stored = self._editor, path.type, path.stored
        if type.name == "OpTypeStruct":
            at = editor.definitions[index].words[0]
            name, members = editor.member_names[type.id, at], dict(stored.members if stored else ())
            position = (editor.number(list(members).index(name)),) if name in members else ()
            return _Path(
                editor.part(type, at),
                f"{path.name}.{name}",
                path.elements,
                members.get(name),
                (*path.indices, *position),
            )
        if stored:
            stored = stored.element or (
                stored._replace(columns=1) if stored.columns > 1 else stored._replace(rows=1)
            )
        return _Path(
            editor.part(type, 0), f"{path.name}[]", (*path.elements, index), stored, (*path.indices, index)
        )

    def _load(self, path: _Path, load: Instruction | None = None) -> int:
        """Loads one scalar, vector or matrix at a time, since the block's types are not the code's."""
        editor, type, id = self._editor, path.type, load.id if load else 0
        if editor.holds_opaque(type) or not path.stored:
            raise (load or type).unsupported(f"'{path.name}' holds samplers, so it cannot be copied")
        if not path.stored.scalar:
            parts = [self._load(self._step(path, editor.number(at))) for at in range(editor.count(type))]
            return self._add("OpCompositeConstruct", *parts, type=type.id, id=id)
        stored = editor.laid_out(path.stored)
        pointer = editor.declare("OpTypePointer", _UNIFORM, stored)
        place = self._add("OpAccessChain", self._block, *path.indices, type=pointer)
        if path.stored.scalar != "bool":
            return self._add("OpLoad", place, type=type.id, id=id)
        bits = self._add("OpLoad", place, type=stored)
        return self._add(
            "OpINotEqual", bits, editor.declare("OpConstantNull", type=stored), type=type.id, id=id
        )

    def _remove_old_declarations(self) -> None:
        """Vulkan forbids even an unused struct that holds a sampler."""
        editor, old = self._editor, {each.id for each in self.variables}
        for each in editor.globals:
            if each.name == "OpTypePointer":
                is_old = each.words[0] == _HANDLE and not editor.is_opaque(editor.definitions[each.words[1]])
                is_old |= each.words[1] in old
            else:
                is_old = (
                    each.name in ("OpTypeStruct", "OpTypeArray")
                    and editor.holds_opaque(each)
                    and not editor.is_opaque(each)
                )
            old |= {each.id} if is_old else set()
        editor.globals = [each for each in editor.globals if each.id not in old]
        editor.head = [e for e in editor.head if not (e.name.startswith("OpMember") and e.words[0] in old)]
        self._forget(old)

    def _forget(self, ids: set[int]) -> None:
        for id in ids:
            self._editor.names.pop(id, None)
            self._editor.decorations.pop(id, None)
