"""Gives a structured buffer its counter. The prelude marks each use with an invalid OpArrayLength."""

from shadercc.errors import SourceLocation
from shadercc.frontends.hlsl.syntax.source import Variable
from shadercc.frontends.hlsl.syntax.tokens import refusal
from shadercc.frontends.slang_hlsl.repairs.editor import CHAINS, Module
from shadercc.frontends.slang_hlsl.source.prelude import DECREMENT, INCREMENT
from shadercc.spirv.editing import enumerant
from shadercc.spirv.module import Instruction


def add_counters(module: Module, declared: dict[int, Variable], file: str) -> None:
    def counter_of(buffer: int) -> int:
        if "CounterBuffer" not in module.decorations[buffer]:
            module.decorations[buffer]["CounterBuffer"] = [_counter(module, buffer, declared[buffer])]
        return module.decorations[buffer]["CounterBuffer"][0]

    def rule(each: Instruction) -> object:
        if each.name != "OpArrayLength" or each.words[1] not in (INCREMENT, DECREMENT):
            return None
        pointer = module.definitions[each.words[0]]
        buffer, *indices = pointer.words if pointer.name in CHAINS else [pointer.id]
        if buffer not in declared:
            raise refusal("Slang cannot tell which buffer's counter is used", SourceLocation(file))
        signed, is_up = module.integer(is_signed=True), each.words[1] == INCREMENT
        cell = module.chain(counter_of(buffer), signed, [*indices, module.constant(0)])
        if "NonUniform" in module.decorations[pointer.id]:
            module.decorations[cell]["NonUniform"] = ()
        scope, step = (
            module.constant(enumerant("Scope", "Device")),
            module.constant(1 if is_up else -1, signed),
        )
        count = module.add("OpAtomicIAdd", signed, cell, scope, module.constant(0), step)
        count = count if is_up else module.add("OpIAdd", signed, count, step)
        return module.add("OpBitcast", each.type_id, count, id=each.id)

    for id, each in declared.items():
        if each.type.name.startswith(("Append", "Consume")):
            counter_of(id)
    module.rewrite(rule)


def _counter(module: Module, buffer: int, declared: Variable) -> int:
    owner = module.definitions[buffer]
    block = module.new_type("OpTypeStruct", module.integer(is_signed=True))
    module.names[block] = "type.ACSBuffer.counter"
    module.name_member(block, 0, "counter")
    module.decorate_member(block, 0, "Offset", 0)
    module.decorations[block]["BufferBlock" if module.storage(owner) == "Uniform" else "Block"] = ()
    type = module.with_element(module.pointee(owner), block)
    counter = module.new_variable(owner.words[0], type, f"counter.var.{declared.name}")
    binding = declared.number("vk::counter_binding") if "vk::counter_binding" in declared.attributes else 0
    module.decorations[counter.id] |= {
        "DescriptorSet": module.decorations[buffer]["DescriptorSet"],
        "Binding": [binding],
    }
    return counter.id
