"""Mutates the project's shaders from a seed. Translating the result may raise only ShaderError.

`python -m tests.mutations FIRST END [FILE...]` tries a range of seeds, on those files if any are given.
"""

import faulthandler
import random
import struct
import sys
import traceback
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path

import shadercc
from shadercc import Target
from shadercc.spirv.assembly.disassembler import disassemble
from shadercc.spirv.binary import write_binary
from shadercc.spirv.grammar import CORE, enumerants, is_enumerated
from shadercc.spirv.module import Instruction
from shadercc.spirv.operands import ID_KINDS, decode_all
from shadercc.spirv.reader import read_module
from tests.support.generators.random_programs import program
from tests.support.native import optimised, spirv
from tests.support.pipelines.glsl_programs import PROGRAMS
from tests.support.samples.features import ROWS, source_of

ROOT = Path(__file__).parent.parent
TARGETS = [
    *map(
        Target,
        ("spirv", "vkglsl", "glsl330", "glsl460", "essl300", "hlsl50", "hlsl68", "msl21", "msl32", "wgsl"),
    ),
    Target("spirv", bindings="sdl3", strip_names=True, constants={0: 1}),
    Target("essl320", bindings="compact", flip_y=True, swizzle_textures=True, constants={0: 2, 1: 0}),
    Target("msl30", argument_buffers=True, swizzle_textures=True, line_directives=True),
]
EDGES = (0, 1, 2, 3, 4, 5, 8, 16, 31, 32, 33, 64, 255, 4096, 0xFFFF, 10**6, 2**31 - 1, 2**31, 2**32 - 1)
DEFINES = {"LIGHTS": 2, "SKINNED": 1}
HANG_SECONDS = 60


@cache
def seed_modules():
    """Returns the binaries that mutations start from: the examples, and shaders of every stage."""
    examples = sorted(
        each for each in (ROOT / "examples").rglob("*.*") if each.suffix in (".vert", ".frag", ".comp")
    )
    files = [
        *examples,
        *sorted((ROOT / "examples/assembly").glob("*.spvasm")),
        *sorted((ROOT / "tests/fuzz/seeds").iterdir()),
    ]
    folders = sorted((ROOT / "examples").rglob("include"))
    modules = [shadercc.load(each, include_path=folders, defines=DEFINES) for each in files]
    modules += (shadercc.loads(source_of(title), stage=ROWS[title][0], language="glsl") for title in ROWS)
    binaries = [shadercc.translate(each, "spirv", vulkan_version=1.2).code for each in modules]
    binaries += (shader.code for each in PROGRAMS.values() for shader in each.shaders())
    binaries += (spirv(program(seed)) for seed in range(2))
    return list(dict.fromkeys([*binaries, *map(optimised, binaries[: len(files)])]))


def _change_instruction(rng, instructions):
    """Changes one instruction, mostly within the grammar, so that the mutation reaches the lift."""
    at = rng.randrange(len(instructions))
    old, operands = list(decode_all(instructions))[at]
    words, type_id, entry = list(old.words), old.type_id, old.entry
    definers = {each.id: each for each in instructions if each.id}

    def other_id(id):
        name = definers[id].name[: rng.choice((2, 6, 99))] if id in definers else ""
        return rng.choice([each for each in definers if definers[each].name.startswith(name)])

    roll = rng.random()
    if roll < 0.15:
        alike = [
            each
            for each in CORE.by_number.values()
            if (each.has_type, each.operands) == (entry.has_type, entry.operands)
        ]
        entry = rng.choice([each for each in alike if each.number < 500 or rng.random() < 0.1] or alike)
    elif type_id and (roll < 0.3 or not operands):
        type_id = other_id(type_id)
    elif operands:
        operand = rng.choice(operands)
        if operand.kind in ID_KINDS:
            words[operand.start] = other_id(words[operand.start])
        elif is_enumerated(operand.kind):
            new = rng.choice([*enumerants(operand.kind).by_number.values()][: rng.choice((12, 48, 999))])
            own = len(operand.entries[0].operands)
            words[operand.start : operand.end + own] = [
                new.number,
                *(rng.choice(EDGES) for _ in new.operands),
            ]
        else:
            words[operand.start] = rng.choice((*EDGES, rng.randrange(90)))
    instructions[at] = Instruction(entry, type_id, old.id, words, old.locator, old.position)


def _rearrange(rng, items, anything):
    items += [anything()] * (not items)
    at, other = rng.randrange(len(items)), rng.randrange(len(items))
    match rng.randrange(5):
        case 0:
            del items[at : at + rng.choice((1, 1, 1, 3))]
        case 1:
            items.insert(at, items[other])
        case 2:
            items.insert(at, items.pop(other))
        case 3:
            items[at] = anything()
        case 4:
            del items[at + 1 : len(items) if rng.random() < 0.1 else at + 2]


def mutated(binary, rng):
    """Changes a few of a module's instructions or words, or of the lines or tokens of its assembly."""
    module, roll, times = read_module(binary, "seed"), rng.random(), range(rng.choice((1, 1, 1, 2, 3)))
    if roll < 0.75 and len(module.instructions) > 9:
        instructions = module.instructions[:]
        for _ in times:
            try:
                if roll < 0.6:
                    _change_instruction(rng, instructions)
                else:
                    _rearrange(rng, instructions, lambda: rng.choice(module.instructions))
            except shadercc.ShaderError:
                break
        return write_binary(replace(module, instructions=instructions))
    if roll < 0.85:
        words = list(memoryview(write_binary(module)).cast("I"))
        for _ in times:
            _rearrange(rng, words, lambda: rng.choice((*EDGES, rng.getrandbits(32))))
        return struct.pack(f"<{len(words)}I", *words)[: -1 if rng.random() < 0.02 else None]
    text = disassemble(module)
    parts = (
        text.splitlines(keepends=True)
        if roll < 0.9
        else [f"{each} " for each in text.replace("\n", " \n").split(" ") if each]
    )
    for _ in times:
        _rearrange(rng, parts, lambda: rng.choice((*parts[:200], *(f"{each} " for each in EDGES))))
    return "".join(parts).encode(errors="surrogateescape")


def count_translations(data, targets=TARGETS):
    """Returns how many targets accept the module, and checks that each refusal names its file."""
    try:
        module = shadercc.loads(data, file="damaged.spv", language="spirv")
    except shadercc.ShaderError as error:
        assert error.file and error.cause
        return 0
    count = 0
    for target in targets:
        try:
            shadercc.translate(module, target).reflection.to_json()
            count += 1
        except shadercc.ShaderError as error:
            assert error.file and error.cause, error
    return count


def damaged(seed, modules):
    rng = random.Random(seed)
    return mutated(rng.choice(modules), rng)


def main(first, end, *files):
    modules, outcomes = [Path(each).read_bytes() for each in files] or seed_modules(), Counter()
    for seed in range(int(first), int(end)):
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        try:
            outcomes["translated" if count_translations(damaged(seed, modules)) > 2 else "refused"] += 1
        except Exception:
            outcomes["faults"] += 1
            print(f"seed {seed}: {traceback.format_exc(limit=-3)}")
    print(dict(outcomes))
    return bool(outcomes["faults"])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
