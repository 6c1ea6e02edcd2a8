"""Lifts functions and calls.

A function is lifted once for each set of globals that it is given, by pointer or as images and samplers.
So every pass sees at a glance which resource an operation uses, and no target needs pointer parameters.
Only local variables go by reference, and never one variable twice: `inout` copies, but pointers alias.
"""

from collections import Counter
from collections.abc import Hashable, Sequence

from shadercc.ir.nodes import Function
from shadercc.ir.types import VOID, Kind, Value
from shadercc.ir.values import Constant, Parameter, Storage, Variable
from shadercc.lift.control_flow import ControlFlow
from shadercc.lift.declarations.table import Declarations
from shadercc.lift.frame import Frame, Pointer
from shadercc.lift.graph import basic_blocks
from shadercc.lift.instructions.composites import COMPOSITES
from shadercc.lift.instructions.extended import EXTENDED
from shadercc.lift.instructions.images import IMAGES
from shadercc.lift.instructions.integer_dots import INTEGER_DOTS
from shadercc.lift.instructions.memory import MEMORY
from shadercc.lift.instructions.operations import OPERATIONS
from shadercc.lift.instructions.pointers import POINTERS
from shadercc.lift.instructions.rays import RAYS
from shadercc.lift.instructions.stages import STAGES
from shadercc.lift.instructions.subgroups import SUBGROUPS
from shadercc.lift.instructions.synchronisation import SYNCHRONISATION
from shadercc.lift.tidy import tidy
from shadercc.spirv.limits import MAX_COPIED
from shadercc.spirv.module import Instruction

HANDLERS = {**OPERATIONS, **COMPOSITES, **EXTENDED, **MEMORY, **IMAGES, **SYNCHRONISATION, **SUBGROUPS}
HANDLERS |= {**POINTERS, **STAGES, **RAYS, **INTEGER_DOTS}


class _Signature:
    """The parameters that a call needs, and what each of the callee's own stands for in terms of them."""

    def __init__(self, caller: Frame, declared: Sequence[Instruction], ids: Sequence[int]) -> None:
        self.parameters: list[Value] = []
        self.arguments: list[Value | Pointer] = []
        self.values: dict[int, Value] = {}
        self.pointers: dict[int, Pointer] = {}
        self.key: list[Hashable] = []
        self._references: dict[Variable, Variable] = {}
        given = {id: caller.pointer(id) for id in ids if caller.is_pointer(id)}
        self._root_counts = Counter([given[id].root for id in ids if id in given])
        for parameter, id in zip(declared, ids, strict=True):
            name = caller.index.name(parameter.id)
            relaxed = "RelaxedPrecision" in caller.index.decorations(parameter.id)
            if id in given:
                if caller.declarations.type(
                    parameter.type_id, parameter
                ).kind is not Kind.OTHER and not caller.is_address(id):
                    raise caller.instruction.error(
                        "this call passes a pointer where the function takes a value"
                    )
                self.pointers[parameter.id] = self._pass_pointer(given[id], name, relaxed)
            else:
                value = caller.value(id)
                caller.require(value.type, caller.type(parameter.type_id), "an argument")
                self.values[parameter.id] = self._pass_value(value, name, relaxed)

    def _pass_value(self, value: Value, name: str, relaxed: bool = False) -> Value:
        self.parameters.append(Parameter(value.type, name=name, relaxed=relaxed))
        self.arguments.append(value)
        self.key.append(value.type)
        return self.parameters[-1]

    def _pass_reference(self, pointer: Pointer, name: str, relaxed: bool) -> Variable:
        variable = Variable(pointer.type, Storage.REFERENCE, name=name, relaxed=relaxed)
        self.parameters.append(variable)
        self.arguments.append(pointer)
        self.key.append((Storage.REFERENCE, variable.type))
        return variable

    def _pass_pointer(self, pointer: Pointer, name: str, relaxed: bool) -> Pointer:
        root = pointer.root
        if not root.is_global:
            if self._root_counts[root] == 1:
                return Pointer(self._pass_reference(pointer, name, relaxed))
            if root not in self._references:
                self._references[root] = self._pass_reference(Pointer(root), name, root.relaxed)
            root = self._references[root]
        path = [
            each if isinstance(each, Constant) else self._pass_value(each, f"{name}_index")
            for each in pointer.path
        ]
        texel = [self._pass_value(each, f"{name}_texel") for each in pointer.texel]
        sampler = pointer.sampler and self._pass_pointer(pointer.sampler, f"{name}_sampler", False)
        fixed_path = tuple(each if isinstance(each, Constant) else None for each in path)
        self.key.append(
            (root if root.is_global else self.parameters.index(root), fixed_path, pointer.nonuniform)
        )
        return Pointer(root, tuple(path), pointer.nonuniform, sampler, tuple(texel))


class Functions:
    def __init__(self, declarations: Declarations, folding: bool) -> None:
        self._declarations = declarations
        self._folding = folding
        self._handlers = dict(HANDLERS)
        self._lifted: dict[Hashable, Function] = {}
        self._parameters: dict[int, list[Instruction]] = {}
        self._unfinished: set[int] = set()
        self._seen: set[int] = set()
        self._copied = 0

    def lift_entry(self, id: int, user: Instruction) -> Function:
        caller = Frame(self._declarations, [])
        caller.turn_to(user)
        self._handlers["OpFunctionCall"] = self._call
        function = self._function(caller, id, [])[0]
        self._handlers.clear()  # the bound method would keep the whole module for the cycle collector
        caller.require(function.result, VOID, "the function's result")
        return function

    def _call(self, frame: Frame, instruction: Instruction) -> Value:
        function, signature = self._function(frame, instruction.words[0], instruction.words[1:])
        args = []
        for parameter, argument in zip(function.parameters, signature.arguments, strict=True):
            if isinstance(argument, Pointer):
                place = frame.place(argument)
                argument = place if isinstance(parameter, Variable) else frame.load(place)
            args.append(argument)
        return frame.call(function, args)

    def _function(self, caller: Frame, id: int, arguments: Sequence[int]) -> tuple[Function, _Signature]:
        index, user = caller.index, caller.instruction
        if id not in index.functions:
            raise user.error(f"{user.name} must name a function")
        if id not in self._parameters:
            self._parameters[id] = [
                each for each in index.functions[id] if each.name == "OpFunctionParameter"
            ]
        declared = self._parameters[id]
        if len(declared) != len(arguments):
            raise user.error(f"the function takes {len(declared)} arguments, but is given {len(arguments)}")
        if id in self._unfinished:
            raise user.error("this call is recursive, which shaders cannot be")
        signature = _Signature(caller, declared, arguments)
        key = (id, *signature.key)
        if key not in self._lifted:
            self._count_copy(id, user)
            self._unfinished.add(id)
            self._lifted[key] = self._lift(index.definitions[id], signature)
            self._unfinished.remove(id)
        return self._lifted[key], signature

    def _count_copy(self, id: int, user: Instruction) -> None:
        if id in self._seen:
            self._copied += len(self._declarations.index.functions[id])
        if self._copied > MAX_COPIED:
            cause = "functions are copied for each set of resources that they are given"
            raise user.error(f"{cause}, and that takes more than {MAX_COPIED:,} instructions")
        self._seen.add(id)

    def _lift(self, definition: Instruction, signature: _Signature) -> Function:
        index, shader = self._declarations.index, self._declarations.shader
        name = index.name(definition.id).partition("(")[0]  # glslang appends the parameter types
        function = Function(name, signature.parameters, origin=definition)
        function.relaxed = "RelaxedPrecision" in index.decorations(definition.id)
        frame = Frame(self._declarations, function.body)
        frame.turn_to(definition)
        frame.folding = self._folding
        frame.values, frame.pointers = signature.values, signature.pointers
        function.result = frame.returns = frame.result_type()
        ControlFlow(frame, basic_blocks(index, definition), self._handlers).lift()
        tidy(shader, function)
        shader.functions.append(function)
        return function
