"""Text that is damaged, huge or endless. Each huge case is sized so that quadratic work would never end."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import shadercc
from shadercc.cli import main
from shadercc.frontends.logs import parse_log
from shadercc.frontends.scanning import reachable
from shadercc.sources.includes import Includes
from shadercc.sources.limits import MAX_FILE_SIZE, MAX_INCLUDE_DEPTH, MIB
from tests.support.builds.projects import ROOT, Project
from tests.support.shaders import kernel

HEAD = "#version 450\nlayout(binding = 0) buffer Data { int d[8]; };\n"
FLOAT = "%f = OpTypeFloat 32 %c = OpConstant %f "
INCLUDERS = {
    "a.spvasm": '#include "NAME"\n' + kernel(""),
    "a.comp": HEAD + '#include "NAME"\nvoid main() {}',
    "a.cs.hlsl": '#include "NAME"\n[numthreads(1, 1, 1)] void main() {}',
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=INCLUDERS)
def including(request):
    """Writes a source that includes one name, and gives its path."""
    if request.param != "a.spvasm":
        request.getfixturevalue("shaderc")

    def write(name):
        Path(request.param).write_text(INCLUDERS[request.param].replace("NAME", name))
        return request.param

    return write


def refusal(function, *arguments, **settings):
    with pytest.raises(shadercc.ShaderError) as raised:
        function(*arguments, **settings)
    assert len(str(raised.value)) < 5000
    return raised.value


def write_doubling(leaf, depth=40):
    for level in range(depth):
        Path(f"{level}.h").write_text(f'#include "{level + 1}.h"\n' * 2)
    Path(f"{depth}.h").write_text(leaf)


def write_sparse(path, size):
    with Path(path).open("wb") as file:
        file.truncate(size)


def found_by_scanner(text, language="glsl", defines=()):
    Path("source").write_text(text)
    return {path for path, content in reachable("source", language, Includes(), defines).items() if content}


HUGE_ASSEMBLY = {
    "empty lines": (lambda: "\n" * MIB + "prose\n; SPIR-V\n", "no instructions"),
    "empty comments": (lambda: "%a " + ";\n" * MIB, "expected a SPIR-V opcode"),
    "punctuation": (lambda: "#\n" * MIB, "no directive"),
    "bars": (lambda: "OpNop " + "| " * MIB, "longer than 65535 words"),
    "opcode": (lambda: "Op" + "A" * MIB, "unknown opcode 'OpAAA"),
    "word": (lambda: "a" * MIB, "expected a SPIR-V opcode"),
    "enumerant": (lambda: "OpCapability " + "a" * MIB, "is not a Capability"),
    "ids": (lambda: f"%{'ab' * MIB} = OpLabel OpBranch %{'ba' * MIB}", "never defined"),
    "open string": (lambda: 'OpExtension "include' + '\\"' * MIB, "no closing quote"),
    "string": (lambda: f'OpExtension "{"a" * MIB}"', "longer than 65535 words"),
    "integer": (lambda: "%i = OpTypeInt " + "1" * MIB, "longer than 1100 characters"),
    "long integer": (lambda: "%i = OpTypeInt " + "1" * 200, "does not fit"),
    "float": (lambda: FLOAT + "1" * MIB + "x", "longer than 1100 characters"),
    "exponent": (lambda: FLOAT + "1e9999", "does not fit"),
}


@pytest.mark.parametrize("case", HUGE_ASSEMBLY)
def test_huge_assembly_gets_a_short_message(case):
    text, cause = HUGE_ASSEMBLY[case]
    assert cause in refusal(shadercc.loads, text()).cause


@pytest.mark.parametrize(
    ("text", "location", "cause"),
    [
        ("OpNop\n#include <a>", (2, 1), 'write an include as #include "name"'),
        ('OpNop\n#include "a', (2, 1), 'write an include as #include "name"'),
        ('%a =\n#include "empty"\nOpLabel', (1, 5), "found an #include"),
        ('#include "empty" 5', (1, 18), "found '5'"),
    ],
)
def test_a_mistake_around_an_include(text, location, cause):
    Path("empty").touch()
    error = refusal(shadercc.loads, text)
    assert ((error.line, error.column), cause in error.cause) == (location, True)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("name", ["a.spvasm", "a.comp", "a.glsl", "a.hlsl", "a.slang", "a.txt"])
def test_utf_16_that_is_cut_short_is_named_before_anything_else(name, encoding):
    error = refusal(shadercc.loads, HEAD.encode(encoding)[:-1], file=name)
    assert (error.file, "as UTF-16" in error.cause) == (name, True)


@pytest.mark.usefixtures("shaderc")
@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.comp", "", "the source must begin with a line such as #version 460"),
        ("a.mesh", "#version 140\n", "the source must begin with"),
        ("a.cs.hlsl", "", "missing entry point"),
        ("a.comp", HEAD + "void\xa0main() {}", "a character here, such as a no-break space"),
        ("a.comp", HEAD + '#include "shadercc macro 7"', "cannot find"),
        ("a.comp", HEAD + '#line 1 "big"\n#error stop', "'#error' : stop"),
    ],
    ids=["empty", "old", "empty HLSL", "space", "made-up name", "line"],
)
def test_bad_source_is_refused_quietly(capfd, name, text, cause):
    write_sparse("big", MAX_FILE_SIZE + 1)
    assert refusal(shadercc.loads, text, file=name).cause.startswith(cause)
    assert capfd.readouterr() == ("", "")


def test_a_compilers_log_gives_only_so_many_messages():
    lines = [f"a({'9' * 5000}): error: odd", *(f"a:{line}: error: bad" for line in range(1, 5000))]
    messages = parse_log("\n".join(lines), "a", {"a": b"x" * MIB + b"\n" * MIB}.get)
    assert [each.location.line for each in messages] == [None, *range(1, 100)]
    assert messages[1].location.excerpt == "x" * 1000 + "..."


def test_a_file_over_the_limit_is_refused_unread(including, capfd):
    write_sparse("big.spv", 1 << 40)
    for path in ("big.spv", including("big.spv")):
        assert str(refusal(shadercc.load, path)).startswith("big.spv: error: this file is larger than 16 MiB")
        assert main(["compile", path, "-t", "spirv", "-o", "out"]) == 1
        assert "larger than 16 MiB" in capfd.readouterr().err
    Path("big.spv").unlink()


def test_data_is_measured_in_bytes_and_may_reach_the_limit():
    text = kernel("") + ";"
    assert shadercc.loads(text.ljust(MAX_FILE_SIZE, "x")).entry_points == ["main"]
    for data in (text.ljust(MAX_FILE_SIZE, "é"), b"\x03\x02\x23\x07".ljust(MAX_FILE_SIZE + 4, b"\0")):
        assert "larger than 16 MiB" in refusal(shadercc.loads, data).cause


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe")
@pytest.mark.parametrize("padding", [0, MAX_FILE_SIZE])
def test_a_pipe_is_read_to_its_end_or_to_the_limit(padding):
    Path("text").write_text(kernel("") + " " * padding)
    os.mkfifo("pipe")
    with subprocess.Popen(["sh", "-c", "cat text > pipe"]):
        if padding:
            assert "larger than 16 MiB" in refusal(shadercc.load, "pipe").cause
        else:
            assert shadercc.load("pipe").entry_points == ["main"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("sub", "'sub' is a folder"),
        ("x" * 300, "cannot find"),
        ("x/" * 600, "longer than 1,024 characters|name too long"),
        ("loop/../x", "cannot find"),
        ("a\0b", "has a NUL"),
    ],
    ids=["folder", "long part", "long", "loop of links", "NUL"],
)
def test_an_include_that_names_no_file(including, name, cause):
    Path("sub").mkdir()
    Path("loop").symlink_to("loop")
    path = including(name)
    with pytest.raises(shadercc.ShaderError, match=f"{path}.*({cause})"):
        shadercc.load(path)
    assert main(["compile", path, "-t", "spirv", "-o", "out"]) == 1


def test_an_include_that_cannot_be_read(including, monkeypatch):
    def refuse(path, _):  # root may read any file, whatever its mode
        raise PermissionError(13, "Permission denied", path)

    Path("b.h").touch()
    monkeypatch.setattr("shadercc.sources.file_system.read_file", refuse)
    error = refusal(shadercc.load, including("b.h"))
    assert str(error) == "b.h: error: this file cannot be read: Permission denied"


def test_includes_nest_to_the_limit_and_no_further(including):
    for level in range(MAX_INCLUDE_DEPTH):
        Path(f"{level}.h").write_text(f'#include "{level + 1}.h"\n')
    Path(f"{MAX_INCLUDE_DEPTH}.h").touch()
    assert shadercc.load(including("1.h")).entry_points == ["main"]
    error = refusal(shadercc.load, including("0.h"))
    assert (error.file, error.line, "more than 64 deep" in error.cause) == ("63.h", 1, True)


@pytest.mark.parametrize(
    ("size", "cause"), [(0, "included more than 10,000 times"), (MIB, "its includes come to more than")]
)
def test_includes_that_double_are_refused_once(including, size, cause):
    write_doubling(" " * size)
    error = refusal(shadercc.load, including("0.h"))
    assert (cause in error.cause, error.file[-2:], str(error).count("error:")) == (True, ".h", 1)


@pytest.mark.usefixtures("shaderc")
def test_the_limit_on_code_counts_no_comments_and_nothing_behind_a_guard():
    Path("b.h").write_text(f"#ifndef B\n#define B 77\n/*{'x' * MIB}*/\n#endif\n")
    source = HEAD + '#define NAME "b.h"\n' + "#include NAME\n" * 3 + "void main() { d[0] = B; }"
    assert "d[0] = 77;" in shadercc.translate(shadercc.loads(source, file="a.comp"), "glsl450").code
    error = refusal(shadercc.loads, source.replace("= B;", "= C;"), file="a.comp")
    assert (error.line, error.cause) == (7, "'C' : undeclared identifier")


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on address space")
@pytest.mark.usefixtures("shaderc")
def test_too_much_code_is_refused_before_it_takes_a_gigabyte():
    Path("a.comp").write_text(HEAD + "void main() {\n" + "d[0]=d[1]+d[2];\n" * 250_000 + "}")
    command = ["sh", "-c", 'ulimit -v 1000000; exec "$@"', "-", sys.executable, "-m", "shadercc"]
    done = subprocess.run(
        [*command, "compile", "a.comp", "-t", "spirv"],
        capture_output=True, text=True, env={**os.environ, "PYTHONPATH": str(ROOT)},
    )  # fmt: skip
    assert (done.returncode, "more than 2 MiB of code" in done.stderr) == (1, True)


@pytest.mark.usefixtures("shaderc")
@pytest.mark.parametrize("count", [101, 100_000])
def test_only_so_many_includes_are_named_by_macros(count):
    Path("b.h").touch()
    source = HEAD + '#define NAME "b.h"\n' + "#include NAME\n" * count
    assert (
        "more than 100 includes are named by macros" in refusal(shadercc.loads, source, file="a.comp").cause
    )


@pytest.mark.usefixtures("shaderc")
def test_an_include_by_macro_may_be_commented_out():
    module = shadercc.loads(HEAD + "/*\n#include OLD */ void main() { d[0] = 77; }", file="a.comp")
    assert "d[0] = 77;" in shadercc.translate(module, "glsl450").code


@pytest.mark.usefixtures("slang")
def test_slang_is_given_no_file_over_the_limit():
    write_sparse("big.slang", MAX_FILE_SIZE + 1)
    error = refusal(shadercc.loads, "import big; void main() {}", file="a.cs.slang")
    assert (error.file, "larger than 16 MiB" in error.cause) == ("big.slang", True)


SLOW_TO_SCAN = {
    "open comments": lambda: "/* " * MIB,
    "open names": lambda: "#include<" * 200_000,
    "imports": lambda: "import " * 200_000,
    "spaces": lambda: "import" + " " * MIB,
    "doubling": lambda: "".join(f"#define M{n} M{n + 1} M{n + 1}\n" for n in range(40)) + "#include M0",
    "chain": lambda: "".join(f"#define M{n} M{n + 1}\n" for n in range(30_000)) + "#include M0",
    "tripling": lambda: "#define F(x) x x x\n#include " + "F(" * 40 + "a" + ")" * 40,
    "choices": lambda: "".join(f"#define M{n // 2} {n}\n#include M0 M1 M{n // 2}\n" for n in range(2000)),
    "malformed": lambda: '#define A"a"\n#define B(1) b\n#define C(..., c) c\n#include A B(1) C(1)',
}


@pytest.mark.parametrize("case", SLOW_TO_SCAN)
def test_the_scanner_gets_through_any_text_quietly(capfd, case):
    Path("b.h").write_text("b")
    assert found_by_scanner('#include "b.h"\n' + SLOW_TO_SCAN[case]()) == {"source", "b.h"}
    assert capfd.readouterr() == ("", "")


def test_the_scanner_reads_assembly_as_the_assembler_does():
    for name in ("used", "quoted", "commented"):
        Path(name).write_text("OpNop")
    text = 'A 5" disk\n; SPIR-V\n#include "used" ; #include "commented"\nOpExtension "#include \\"quoted\\""'
    assert found_by_scanner(text, "spirv") == {"source", "used"}


def test_the_scanner_stops_where_links_give_a_file_endless_names():
    for name in "ab":
        Path(name).symlink_to(".")
    error = refusal(found_by_scanner, '#include "a/source"\n#include "b/source"')
    assert (error.file, "more than 10,000 times" in error.cause) == ("source", True)


def test_the_scanner_looks_for_only_so_many_names():
    text = "".join(f'#include "{each}"\n' for each in range(60_000))
    assert "more than 50,000 files" in refusal(found_by_scanner, text).cause


@pytest.mark.parametrize(
    ("name", "cause"),
    [("0.h", "more than 10,000 times"), ("big", "larger than 16 MiB"), ("x/" * 500 + "x", "cannot find")],
    ids=["doubling", "large", "deep"],
)
def test_scons_reports_a_limit_without_a_traceback(tmp_path, name, cause):
    write_doubling("")
    write_sparse("big", MAX_FILE_SIZE + 1)
    project = Project(tmp_path)
    project.write("a.spvasm", INCLUDERS["a.spvasm"].replace("NAME", name))
    project.script('env.Shader("a.spvasm")', '["spirv"]')
    assert (project.scons(status=2), cause in project.output) == ([], True)
