"""Gives a structured buffer its counter. The prelude marks each use with an invalid OpArrayLength."""

from shadercc.errors import SourceLocation
from shadercc.frontends.hlsl.syntax.source import HlslVariable
from shadercc.frontends.hlsl.syntax.tokens import refusal
from shadercc.frontends.slang_hlsl.repairs.editor import CHAINS, RepairEditor
from shadercc.frontends.slang_hlsl.source.prelude import DECREMENT, INCREMENT
from shadercc.spirv.editing import enumerant
from shadercc.spirv.module import Instruction


def add_counters(editor: RepairEditor, declared: dict[int, HlslVariable], file: str) -> None:
    def counter_of(buffer: int) -> int:
        if "CounterBuffer" not in editor.decorations[buffer]:
            editor.decorations[buffer]["CounterBuffer"] = [_counter(editor, buffer, declared[buffer])]
        return editor.decorations[buffer]["CounterBuffer"][0]

    def rule(each: Instruction) -> object:
        if each.name != "OpArrayLength" or each.words[1] not in (INCREMENT, DECREMENT):
            return None
        pointer = editor.definitions[each.words[0]]
        buffer, *indices = pointer.words if pointer.name in CHAINS else [pointer.id]
        if buffer not in declared:
            raise refusal("Slang cannot tell which buffer's counter is used", SourceLocation(file))
        signed, is_up = editor.integer(is_signed=True), each.words[1] == INCREMENT
        cell = editor.chain(counter_of(buffer), signed, [*indices, editor.constant(0)])
        if "NonUniform" in editor.decorations[pointer.id]:
            editor.decorations[cell]["NonUniform"] = ()
        scope, step = (
            editor.constant(enumerant("Scope", "Device")),
            editor.constant(1 if is_up else -1, signed),
        )
        count = editor.add("OpAtomicIAdd", signed, cell, scope, editor.constant(0), step)
        count = count if is_up else editor.add("OpIAdd", signed, count, step)
        return editor.add("OpBitcast", each.type_id, count, id=each.id)

    for id, each in declared.items():
        if each.type.name.startswith(("Append", "Consume")):
            counter_of(id)
    editor.rewrite(rule)


def _counter(editor: RepairEditor, buffer: int, declared: HlslVariable) -> int:
    owner = editor.definitions[buffer]
    block = editor.new_type("OpTypeStruct", editor.integer(is_signed=True))
    editor.names[block] = "type.ACSBuffer.counter"
    editor.name_member(block, 0, "counter")
    editor.decorate_member(block, 0, "Offset", 0)
    editor.decorations[block]["BufferBlock" if editor.storage(owner) == "Uniform" else "Block"] = ()
    type = editor.with_element(editor.pointee(owner), block)
    counter = editor.new_variable(owner.words[0], type, f"counter.var.{declared.name}")
    binding = declared.number("vk::counter_binding") if "vk::counter_binding" in declared.attributes else 0
    editor.decorations[counter.id] |= {
        "DescriptorSet": editor.decorations[buffer]["DescriptorSet"],
        "Binding": [binding],
    }
    return counter.id
