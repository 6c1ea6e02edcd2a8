"""Mutations of assembly and of packs, and checks that hold for any input.

The property tests and the fuzzers in tests/fuzz share them.
"""

import re
import sys
from pathlib import Path

import shadercc
from shadercc.package.pack.reader import items_of
from shadercc.sources.file_system import FileSystem
from shadercc.sources.includes import Includes
from shadercc.spirv import grammar
from shadercc.spirv.assembly.assembler import assemble
from shadercc.spirv.assembly.disassembler import disassemble
from shadercc.spirv.binary import write_binary
from tests.support.cases import case
from tests.support.packaging.pack_samples import VERSION_1, VERSION_2
from tests.support.packaging.packs import every_variant, item, packed

_ROOT = Path(__file__).parents[3]
_EXAMPLES = _ROOT / "examples/assembly"
_INCLUDED = {each.name: each.read_bytes() for each in _EXAMPLES.glob("include/*")}
_INCLUDES = Includes(files=FileSystem(lambda path: _INCLUDED.get(path.rpartition("/")[2])))
_COUNTS = ["0", "1", "-1", "8", "16", "32", "64", "65"]
_WORDS = [
    *_COUNTS, "4294967295", "4294967296", "-0", ".5", "1e39", "1e-9999", "0x1p-149", "0x1.fp+99999", "09",
    "0x", "!", "!0", "!1", "!4294967295", '""', '"a"', '"GLSL.std.450"', '"NonSemantic.X"', '"\\', "|", "=",
    "%", ";", "#", "#include", '"types.spvasm"', "None",
]  # fmt: skip


def _operand(kind, ids, random):
    if grammar.is_enumerated(kind):
        entry = random.choice(list(grammar.enumerants(kind).by_number.values()))
        return " ".join([entry.name, *(_operand(each.kind, ids, random) for each in entry.operands)])
    if kind == "LiteralSpecConstantOpInteger":
        return _instruction(ids, random, is_nested=True).removeprefix("Op")
    if kind.startswith("Id"):
        return random.choice(ids)
    return '"a"' if kind == "LiteralString" else random.choice(_COUNTS + ids[: kind.startswith("Pair")])


def _instruction(ids, random, is_nested=False):
    entry = random.choice(list(grammar.CORE.by_number.values()))
    kinds = ["IdRef"] * (entry.has_type and not is_nested)
    kinds += (kind for kind, quantifier in entry.operands if not quantifier or random.random() < 0.5)
    result = f"%new{random.randrange(9999)} = " * (entry.has_result and not is_nested)
    return " ".join([result + entry.name, *(_operand(kind, ids, random) for kind in kinds)])


def reworded(data, random):
    """Changes one word or line, which reaches deeper into the assembler than changing a byte."""
    lines = [line.split(" ") for line in data.decode("latin-1").split("\n")]
    words = [word for line in lines for word in line if word]
    ids = [line[line.index("=") - 1] for line in lines if "=" in line] or ["%a"]
    line = random.choice(lines)
    at = random.randrange(len(line))
    match random.randrange(6):
        case 0:
            line[at : at + random.randrange(2)] = [random.choice(_WORDS)]
        case 1:
            line[at : at + random.randrange(2)] = [random.choice(words or ids)]
        case 2:
            line[at:] = [f"!{random.randrange(70)}" for _ in range(random.randrange(4))]
        case 3:
            lines.remove(line)
        case _:
            lines.insert(random.randrange(len(lines) + 1), [_instruction(ids, random)])
    return "\n".join(map(" ".join, lines)).encode("latin-1")


def fuzzer_arguments(name, samples):
    """Writes the samples as a corpus in build/fuzz, and returns the command line for libFuzzer."""
    corpus = _ROOT / "build/fuzz" / name
    corpus.mkdir(parents=True, exist_ok=True)
    for index, sample in enumerate(samples):
        (corpus / f"sample{index}").write_bytes(sample)
    return [sys.argv[0], "-timeout=10", f"-artifact_prefix={corpus}-", *sys.argv[1:], str(corpus)]


def assembly_samples():
    examples = [each.read_bytes() for each in sorted(_EXAMPLES.glob("*.spvasm"))]
    whole = [disassemble(assemble(each, "a", _INCLUDES)).encode() for each in examples]
    rarer_forms = case("fuzz/rarer_forms.spvasm").encode()
    return [*examples, *whole, rarer_forms, b"%int = OpTypeInt 32 1\n%one = OpConstant %int 1"]


def check_assembly(data):
    """Checks that the text is refused with a location, or that its disassembly gives the same module."""
    try:
        module = assemble(data, "a", _INCLUDES)
    except shadercc.ShaderError as error:
        assert error.file and b": error: " in str(error).encode()
        return
    binary, text = write_binary(module), disassemble(module).encode(errors="surrogateescape")
    if not re.search(rb"![-+\d]", data):  # a raw word may stand for an id that nothing defines
        assert write_binary(assemble(text, "b")) == binary


def pack_samples():
    axes = {"LIGHTS": ("4", "1.5"), "FOG": ("0", "1")}
    items = [*every_variant("pbr", axes), *every_variant("pbr", axes, target="web"), item("sky", "fragment")]
    made = [packed(each, compress) for each in (items, [item("a")], []) for compress in (False, True)]
    return [VERSION_1, VERSION_2, *made]


def check_pack(data):
    """Checks that the pack is refused, or that each shader that it lists can be looked up."""
    try:
        pack = shadercc.Pack(data)
        entries = list(pack)
    except shadercc.ShaderError as error:
        assert "pack" in str(error) and not isinstance(error, LookupError)
        return
    assert len(entries) == len(pack) == len(list(items_of(pack)))
    for each in entries:
        if all(len(set(values)) == len(values) for values in pack.axes(each.name, each.target).values()):
            assert pack.find(each.name, each.stage, each.variant, each.target).code == each.code
