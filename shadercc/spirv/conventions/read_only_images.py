"""Rewrites a module's read-only storage images as textures, for APIs that bind them so.

    OpTypeImage %float 2D 0 0 0 2 Rgba8        OpTypeImage %float 2D 0 0 0 1 Unknown
    OpImageRead %vec4 %image %at               OpImageFetch %vec4 %image %at Lod %zero

`passes/resources/read_only_images.py` does the same for the text targets.
"""

from collections.abc import Collection

from shadercc.spirv.editing import Editor, enumerant
from shadercc.spirv.grammar import name_of
from shadercc.spirv.module import Instruction, SpirvModule
from shadercc.spirv.operands import ID_KINDS, Context

_MULTISAMPLED, _SAMPLED, _FORMAT = 4, 5, 6  # among the operands of OpTypeImage
_TEXTURE, _STORAGE = 1, 2  # the values of the operand Sampled
_RETYPED = ("OpTypeImage", "OpTypePointer", "OpTypeFunction")
_PASSING_ON = ("OpLoad", "OpCopyObject")
_FETCHES = {"OpImageRead": "OpImageFetch", "OpImageSparseRead": "OpImageSparseFetch"}
_QUERIES = ("OpImageQuerySize", "OpImageQuerySamples")
_STORAGE_DECORATIONS = ("NonWritable", "NonReadable", "Coherent", "Volatile", "Restrict", "Aliased")
_SHARED_OPERANDS = ("Sample", "SignExtend", "ZeroExtend", "Nontemporal")  # which a fetch takes too


def with_images_as_textures(module: SpirvModule, variables: Collection[int]) -> SpirvModule:
    """Converts the images with these ids, which must not be arrays."""
    return _Converter(module, variables).convert() if variables else module


class _Converter(Editor):
    def __init__(self, module: SpirvModule, variables: Collection[int]) -> None:
        super().__init__(module)
        self._context = Context()
        for each in module.instructions:
            self._context.record(each)
        self._parameters: dict[int, list[int]] = {}
        for each in self.code:
            if each.name == "OpFunction":
                parameters = self._parameters[each.id] = []
            elif each.name == "OpFunctionParameter":
                parameters.append(each.id)
        self._images = self._reached_from(variables)

    def _reached_from(self, variables: Collection[int]) -> set[int]:
        """Returns the variables, with the values and parameters that get their images."""
        found, count = set(variables), 0
        while count < len(found):
            count = len(found)
            for each in self.code:
                if each.name in _PASSING_ON and each.words[0] in found:
                    found.add(each.id)
                found.update(parameter for argument, parameter in self._passed(each) if argument in found)
        return found

    def _passed(self, call: Instruction) -> list[tuple[int, int]]:
        """Pairs a call's arguments with the parameters that get them."""
        is_call = call.name == "OpFunctionCall"
        return (
            list(zip(call.words[1:], self._parameters.get(call.words[0], ()), strict=False))
            if is_call
            else []
        )

    def convert(self) -> SpirvModule:
        for id in sorted(self._images):
            value = self.definitions[id]
            value = self.definitions[id] = value.changed(value.entry, value.words)
            value.type_id = self._as_texture(value.type_id, value)
            for name in _STORAGE_DECORATIONS:
                self.decorations[id].pop(name, None)
        self.globals = [self.definitions[e.id] if e.id in self._images else e for e in self.globals]
        self.code = [self._converted(each) for each in self.code]
        if not any(each.name in _FETCHES and not self._form(each)[_FORMAT] for each in self.code):
            self.drop_capability("StorageImageReadWithoutFormat")
        self._drop_unused_types()
        forms = (each.words for each in self.globals if each.name == "OpTypeImage")
        if not any(each[_MULTISAMPLED] and each[_SAMPLED] == _STORAGE for each in forms):
            self.drop_capability("StorageImageMultisample")
            self.drop_capability("ImageMSArray")
        return self.finish()

    def _drop_unused_types(self) -> None:
        """Drops the old types, which would still need their capabilities."""
        for type in reversed([each for each in self.globals if each.name in _RETYPED]):
            users = (*self.globals, *self.code)
            if not any(each.type_id == type.id or self._uses(each, {type.id}) for each in users):
                self.globals.remove(type)
                self.names.pop(type.id, None)
                self.decorations.pop(type.id, None)

    def _as_texture(self, id: int, user: Instruction) -> int:
        """Declares the texture's counterpart of an image type or a pointer to one, no later than that."""
        type = self.definitions.get(id)
        if type not in self.globals or type is None:
            raise user.error(f"the type of {user.name} is not declared")
        if type.name == "OpTypePointer" and user.name != type.name:
            words = [type.words[0], self._as_texture(type.words[1], type)]
        elif type.name == "OpTypeImage":
            words = [*type.words[:_SAMPLED], _TEXTURE, enumerant("ImageFormat", "Unknown")]
        else:
            raise user.error(f"{user.name} gets an image, but has another type")
        new = self.definitions[self.declare(type.name, *words)]
        if self.globals.index(new) > self.globals.index(type):
            self.globals.remove(new)
            self.globals.insert(self.globals.index(type), new)
        return new.id

    def _form(self, operation: Instruction) -> tuple[int, ...]:
        image = self.definitions.get(operation.words[0])
        type = image and self.definitions.get(image.type_id)
        if not type or type.name != "OpTypeImage":
            raise operation.error(f"{operation.name} needs an image")
        return tuple(type.words)

    def _level_zero(self) -> int:
        return self.declare("OpConstant", 0, type=self.declare("OpTypeInt", 32, 1))

    def _converted(self, each: Instruction) -> Instruction:
        if each.id in self._images:
            return self.definitions[each.id]
        if each.name == "OpFunction" and not self._images.isdisjoint(self._parameters[each.id]):
            types = (self.definitions[parameter].type_id for parameter in self._parameters[each.id])
            return each.changed(
                each.entry, (each.words[0], self.declare("OpTypeFunction", each.type_id, *types))
            )
        if any(to in self._images and argument not in self._images for argument, to in self._passed(each)):
            raise each.unsupported(
                "a read-only image is bound as a texture, so one parameter cannot take both it and a "
                "writable image; write a function for each"
            )
        if each.name in ("OpFunctionCall", "OpExtInst") or not self._uses(each, self._images):
            return each
        if each.name in _FETCHES:
            return self._fetch(each)
        if each.name not in _QUERIES:
            raise each.unsupported(f"a read-only image is bound as a texture, which {each.name} cannot take")
        if each.name == "OpImageQuerySize" and not self._form(each)[_MULTISAMPLED]:
            return self.make(
                "OpImageQuerySizeLod", *each.words, self._level_zero(), type=each.type_id, id=each.id
            )
        return each

    def _uses(self, each: Instruction, ids: set[int]) -> bool:
        return not ids.isdisjoint(each.words) and any(
            operand.kind in ID_KINDS and each.words[operand.start] in ids
            for operand in self._context.decode(each)
        )

    def _fetch(self, read: Instruction) -> Instruction:
        image, coordinate, mask, *operands = (*read.words, 0) if len(read.words) == 2 else read.words
        if others := mask & ~sum(enumerant("ImageOperands", each) for each in _SHARED_OPERANDS):
            name = name_of("ImageOperands", others & -others)
            raise read.unsupported(f"a read-only image is bound as a texture, which has no reads with {name}")
        if not self._form(read)[_MULTISAMPLED]:
            mask, operands = mask | enumerant("ImageOperands", "Lod"), [self._level_zero()]
        return self.make(
            _FETCHES[read.name], image, coordinate, mask, *operands, type=read.type_id, id=read.id
        )
