"""Writes arithmetic into a module, in place or as support functions."""

import struct
from collections.abc import Callable, Hashable
from functools import cache

from shadercc.spirv.conventions.direct3d.ranges import FLOAT_FORMATS
from shadercc.spirv.editing import Editor
from shadercc.spirv.grammar import CORE
from shadercc.spirv.module import Instruction


class Writer:
    """Appends instructions to `code`. Values and types are ids."""

    def __init__(self, editor: Editor) -> None:
        self.editor = editor
        self.code: list[Instruction] = []
        self.functions: list[Instruction] = []
        self.is_relaxed = False  # the floats that are written get relaxed precision
        self._declare = cache(editor.declare)
        self._function_ids: dict[Hashable, int] = {}

    def type_of(self, value: int) -> int:
        return self.editor.definitions[value].type_id

    def scalar(self, type: int) -> Instruction:
        return self.editor.scalar(self.editor.definitions[type])

    def shaped(self, like: int, name: str, *words: int) -> int:
        """Returns a scalar type, or a vector of it with as many components as the value `like`."""
        scalar, count = self._declare(name, *words), self.editor.components(self.editor.type_of(like))
        return self._declare("OpTypeVector", scalar, count) if count > 1 else scalar

    def constant(self, type: int, number: float) -> int:
        scalar = self.scalar(type)
        width = scalar.words[0]
        if scalar.name == "OpTypeFloat":
            number = int.from_bytes(struct.pack(FLOAT_FORMATS[width], number), "little")
        words = (int(number) >> shift & 0xFFFFFFFF for shift in range(0, width, 32))
        value = self._declare("OpConstant", *words, type=scalar.id)
        count = self.editor.components(self.editor.definitions[type])
        return self._declare("OpConstantComposite", *[value] * count, type=type) if count > 1 else value

    def add(self, name: str, type: int, *words: int) -> int:
        """Adds a core instruction, or one of GLSL.std.450."""
        editor = self.editor
        make = editor.make if name in CORE.by_name else editor.make_extended
        self.code.append(make(name, *words, type=type))
        if self.is_relaxed and type and self.scalar(type).name == "OpTypeFloat":
            editor.decorations[self.code[-1].id]["RelaxedPrecision"] = ()
        return self.code[-1].id

    def op(self, name: str, first: int, *others: int) -> int:
        """Adds an operation whose result has the type of its operands."""
        return self.add(name, self.type_of(first), first, *others)

    def like(self, value: int, number: float) -> int:
        """Returns a constant of a value's type."""
        return self.constant(self.type_of(value), number)

    def test(self, name: str, first: int, *others: int) -> int:
        return self.add(name, self.shaped(first, "OpTypeBool"), first, *others)

    def select(self, condition: int, if_true: int, if_false: int) -> int:
        return self.add("OpSelect", self.type_of(if_true), condition, if_true, if_false)

    def call(self, name: str, type: int, compute: Callable[..., int], **arguments: int) -> int:
        """Calls a support function, which is made from `compute` once for each name and signature."""
        types = [self.type_of(each) for each in arguments.values()]
        key = (name, self.is_relaxed, type, *types)
        if key not in self._function_ids:
            caller, self.code = self.code, []
            function = self.add("OpFunction", type, 0, self._declare("OpTypeFunction", type, *types))
            parameters = [self.add("OpFunctionParameter", each) for each in types]
            self.editor.names |= {function: name, **dict(zip(parameters, arguments, strict=True))}
            self.add("OpLabel", 0)
            self.add("OpReturnValue", 0, compute(*parameters))
            self.add("OpFunctionEnd", 0)
            self.functions += self.code
            self.code, self._function_ids[key] = caller, function
        return self.add("OpFunctionCall", type, self._function_ids[key], *arguments.values())
