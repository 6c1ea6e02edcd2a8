"""Reading and writing SPIR-V."""

import pickle
import struct
import subprocess
import sys
from pathlib import Path

import pytest

import shadercc
from shadercc.sources.includes import Includes
from shadercc.spirv.assembly.disassembler import disassemble
from shadercc.spirv.binary import write_binary
from shadercc.spirv.reader import read_module
from tests.support.native import spirv, tool
from tests.support.shaders import kernel

NAMED = "; SPIR-V\n; Version: 1.3\n" + kernel("", annotations='OpName %data "größe; \\"大\\"\nnext"')


def binary(text, file="a.spvasm", include_path=()):
    return write_binary(
        read_module(text if isinstance(text, bytes) else text.encode(), str(file), Includes(include_path))
    )


def constant_words(type, literal):
    return list(read_module(f"%t = {type}\n%c = OpConstant %t {literal}".encode(), "a").instructions[1].words)


@pytest.mark.parametrize(
    ("type", "literal", "words"),
    [
        ("OpTypeInt 32 0", "010", [8]),
        ("OpTypeInt 32 1", "0xffffffff", [0xFFFFFFFF]),
        ("OpTypeInt 16 1", "0xfffe", [0xFFFFFFFE]),
        ("OpTypeInt 16 0", "65535", [0xFFFF]),
        ("OpTypeInt 64 1", "-4294967296", [0, 0xFFFFFFFF]),
        ("OpTypeFloat 32", "-0", [0x80000000]),
        ("OpTypeFloat 32", "0x1p+128", [0x7F800000]),
        ("OpTypeFloat 32", "0x1.8p+128", [0x7FC00000]),
        ("OpTypeFloat 32", "1e-45", [1]),
        ("OpTypeFloat 32", "-1e-9999", [0x80000000]),
        ("OpTypeFloat 64", "0x1.8p-99999", [0, 0]),
        ("OpTypeFloat 64", "0x0.001p+99999", [0, 0x7FF00000]),
        # Just above halfway between two floats, but exactly halfway once rounded to a double.
        ("OpTypeFloat 32", "1.00000005960464477539062500001", [0x3F800001]),
        ("OpTypeFloat 32", "!0x7fc00001", [0x7FC00001]),
        ("OpTypeFloat 16", "0.3", [0x34CC]),
        ("OpTypeFloat 16 BFloat16KHR", "0.3", [0x3E99]),
        ("OpTypeFloat 64", "0.1", [0x9999999A, 0x3FB99999]),
    ],
)
def test_literals_take_the_format_of_their_type(type, literal, words):
    assert constant_words(type, literal) == words
    module = read_module(f"%t = {type}\n%c = OpConstant %t {literal}".encode(), "a")
    assert binary(disassemble(module)) == write_binary(module)


def test_gives_the_same_words_as_spirv_as():
    text = kernel(
        """%wide = OpUndef %long
        %loaded = OpLoad %int %at_0 Aligned|Volatile 4
        %05 = OpExtInst %int %glsl SMax %loaded %5
        OpSelectionMerge %done DontFlatten
        OpSwitch %wide %done -1 %case 4294967296 %case
        %case = OpLabel OpBranch %done %done = OpLabel""",
        declarations="%long = OpTypeInt 64 1 %5 = OpSpecConstantOp %int IAdd %int_1 %int_2",
        annotations='OpName %5 "a\\nb;\n" OpDecorate %data LinkageAttributes "x" Export',
    )
    assert binary(text)[12:] == tool("spirv-as", "-", "-o", "-", stdin=text.encode())[12:]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace(" %", "\t%"),
        lambda text: text.replace(" %", "\xa0%"),
        lambda text: text.replace(" = ", "="),
        lambda text: text.rstrip(),
        lambda text: text.replace("%data", "%données"),
        lambda text: text.encode().replace(b"OpReturn", b"; caf\xe9\nOpReturn"),
    ],
    ids=[
        "crlf",
        "bom",
        "tabs",
        "no-break spaces",
        "tight",
        "no final newline",
        "non-ascii id",
        "latin-1 comment",
    ],
)
def test_text_as_people_save_it_gives_the_same_module(save):
    assert binary(save(NAMED)) == binary(NAMED)


def test_text_from_a_web_page_gives_the_same_module_and_one_warning():
    clean = "; SPIR-V\n; Version: 1.4\n" + kernel("")
    pasted = "OpImage isn't \"easy.\n82 lines\n" + clean.replace("\n", "\n|\n|\n").rstrip()
    result = shadercc.translate(shadercc.loads(pasted), "spirv")
    assert result.code == binary(clean)
    assert len(result.warnings) == 1
    with pytest.raises(shadercc.ShaderError, match="web page"):
        shadercc.translate(shadercc.loads(pasted), "spirv", warnings_as_errors=True)


def test_code_above_a_spirv_comment_is_not_prose():
    assert binary(kernel("; SPIR-V\n")) == binary(kernel(""))


def test_both_byte_orders_read_alike():
    little = binary(NAMED)
    count = len(little) // 4
    assert binary(struct.pack(f">{count}I", *struct.unpack(f"<{count}I", little))) == little


def test_content_determines_the_kind_of_input(tmp_path):
    (tmp_path / "text.spv").write_text(NAMED, encoding="utf-8")
    (tmp_path / "binary.spvasm").write_bytes(binary(NAMED))
    assert {shadercc.translate(shadercc.load(each), "spirv").code for each in tmp_path.iterdir()} == {
        binary(NAMED)
    }


def test_disassembly_has_friendly_names_and_reads_back():
    module = read_module(NAMED.replace("next", "\r\\\nnext").encode(), "a")
    text = disassemble(module)
    assert "%int_8 = OpConstant %int 8" in text
    assert "%_ptr_Function_int = OpTypePointer Function %int" in text
    assert binary(text) == write_binary(module)


def test_disassembly_of_compiled_code_is_valid_for_spirv_as():
    original = spirv("layout(location = 0) out vec4 c; void main() { c = sin(gl_FragCoord) * 0.1; }", "frag")
    theirs = tool("spirv-dis", "-", stdin=original)
    ours = disassemble(read_module(original, "a")).encode()
    assert tool("spirv-as", "-", "-o", "-", stdin=ours) == tool("spirv-as", "-", "-o", "-", stdin=theirs)


@pytest.mark.parametrize(
    ("text", "version"),
    [
        ("OpCapability Shader", 0),
        (kernel(""), 3),
        (kernel("", capabilities='OpExtension "SPV_KHR_storage_buffer_storage_class"'), 0),
        (kernel("", interface="%data"), 4),
        (kernel("%a = OpLoad %ints %at_0 %t = OpUndef %bool %b = OpSelect %ints %t %a %a"), 4),
        (kernel("", capabilities="OpCapability DemoteToHelperInvocation"), 6),
        ("; Version: 1.5\nOpCapability Shader", 5),
    ],
    ids=["plain", "storage buffer", "extension", "interface", "select", "capability", "comment"],
)
def test_version_is_the_lowest_that_the_content_needs(text, version):
    assert binary(text)[4:8] == bytes([0, version, 1, 0])


@pytest.mark.parametrize(
    ("line", "column", "cause"),
    [
        ("%a = OpLaod %int %at_0", 6, "unknown opcode 'OpLaod'; did you mean 'OpLoad'?"),
        ("opStore %at_0 %int_1", 1, "did you mean 'OpStore'?"),
        ("OpStore %at_0 %int_1 Volatile|Alinged 4", 31, "did you mean 'Aligned'?"),
        ("%a = OpExtInst %int %glsl SAbz %int_1", 27, "did you mean 'SAbs'?"),
        ("OpStore %at_0", 1, "OpStore lacks an id"),
        ("OpStore %at_0 1", 15, "expects an id"),
        ("OpStore %at_0 %int_100", 15, "%int_100 is never defined; did you mean '%int_10'?"),
        ("%int = OpLabel", 1, "%int is already defined, at a.spvasm:"),
        ("OpLabel", 1, "needs a result"),
        ("%a = OpConstant %uint -1", 23, "does not fit in a 32-bit unsigned integer"),
        ("%a = OpConstant %float 1e39", 24, "does not fit in a 32-bit float"),
        ('OpName %int "open', 13, "no closing quote"),
        ('#include "missing"', 10, "cannot find 'missing'"),
        ("#version 450", 1, "give source a suffix such as .frag"),
    ],
)
def test_a_mistake_names_its_location_and_cause(line, column, cause):
    text = kernel(line)
    with pytest.raises(shadercc.ShaderError) as raised:
        shadercc.loads(text, file="a.spvasm")
    error, number = raised.value, text.splitlines().index(line) + 1
    assert (error.file, error.line, error.column) == ("a.spvasm", number, column)
    assert cause in error.cause
    expected = f"a.spvasm:{number}:{column}: error: {error.cause}\n  {line}\n  {' ' * (column - 1)}^"
    assert str(error) == str(pickle.loads(pickle.dumps(error))) == expected


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data[:-2], "cut short"),
        (lambda data: data[:24], "cut short"),
        (lambda data: data[:22] + b"\0\0" + data[24:], "word count of 0"),
        (lambda data: data[:20] + b"\xff\xff" + data[22:], "not an opcode"),
        (lambda data: data[:24] + b"\xff\xff\xff\x00" + data[28:], "not a Capability"),
        (lambda data: b"", "no instructions"),
        (lambda data: NAMED.encode("utf-16")[:-1], "UTF-16"),
    ],
)
def test_a_damaged_file_is_refused(damage, cause):
    with pytest.raises(shadercc.ShaderError, match=cause):
        shadercc.loads(damage(binary(NAMED)))


def test_includes_are_found_beside_the_file_first_and_then_on_the_path(tmp_path):
    files = {
        "src/main": '#include "near"\n; #include "commented"\n#include "sub\\far"',
        "src/near": "OpCapability Shader",
        "lib/near": "OpCapability Geometry",
        "lib/sub/far": '#include "near"',
        "lib/sub/near": "OpCapability Int64",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    found = binary(files["src/main"], str(tmp_path / "src/main"), [tmp_path / "lib"])
    assert found == binary("OpCapability Shader OpCapability Int64")


@pytest.mark.parametrize(
    ("content", "cause"), [('\n#include "main"', "includes itself"), ("\nOpNope", "OpNop")]
)
def test_an_error_in_an_include_names_that_file(tmp_path, content, cause):
    (tmp_path / "main").write_text('#include "part"')
    (tmp_path / "part").write_text(content)
    with pytest.raises(shadercc.ShaderError, match=cause) as raised:
        shadercc.load(tmp_path / "main")
    assert (raised.value.file, raised.value.line) == (str(tmp_path / "part"), 2)


def test_the_parser_needs_no_docstrings_and_writes_no_tables(tmp_path):
    root = Path(shadercc.__file__).parent
    code = f"import sys; sys.path.insert(0, {str(root.parent)!r}); import shadercc; shadercc.loads('OpNop')"
    done = subprocess.run([sys.executable, "-OO", "-B", "-c", code], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    assert [*tmp_path.iterdir(), *root.rglob("parsetab.py"), *root.rglob("parser.out")] == []
