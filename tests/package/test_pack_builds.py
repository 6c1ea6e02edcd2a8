"""`env.ShaderPack` under real scons, and `shadercc pack`."""

import json
import sys
from pathlib import Path

import pytest

import shadercc
from shadercc.cli import main
from tests.support.builds.projects import Project
from tests.support.cases import case
from tests.support.native import tool
from tests.support.packaging.packs import FOLDER, every_variant, item, packed, with_checksum
from tests.support.shaders import kernel

VERTEX = "#version 450\nvoid main() { gl_Position = vec4(LIGHTS); }\n"
FRAGMENT = '#version 450\n#include "tint.glsl"\nlayout(location = 0) out vec4 c;\nvoid main() { c = TINT; }\n'
KERNEL = kernel("OpStore %at_0 %int_7")
PROGRAM = 'pbr = env.ShaderProgram("pbr", ["a.vert", "a.frag"], variants=Variants({"LIGHTS": [4, 1]}))\n'
BOTH = PROGRAM + 'env.ShaderPack("out/a.pack", [pbr, env.Shader("fx/k.spvasm")])\n'
TARGETS = ["-t", "spirv", "-t", "mobile=essl310"]
UPPER = "import sys; open(sys.argv[2], 'w').write(open(sys.argv[1]).read().upper())"
NATIVE = [sys.executable, "-c", UPPER, "{source}", "{output}"]


@pytest.fixture
def project(tmp_path, monkeypatch):
    project = Project(tmp_path / "project")
    project.write("a.vert", VERTEX)
    project.write("a.frag", FRAGMENT)
    project.write("include/tint.glsl", "#define TINT vec4(1)\n")
    project.write("fx/k.spvasm", KERNEL)
    monkeypatch.chdir(project.folder)
    return project


def create(*arguments):
    return main(["pack", "create", *arguments])


def files(folder):
    return sorted(each.relative_to(folder).as_posix() for each in Path(folder).rglob("*") if each.is_file())


def test_a_pack_holds_the_loose_files_and_the_command_line_gives_the_same_bytes(project, shaderc):
    project.script(BOTH)
    project.scons("-j2")
    pack = shadercc.Pack("out/a.pack")
    assert (pack.names, pack.targets, len(pack)) == (("fx/k.spvasm", "pbr"), ("mobile", "spirv"), 10)
    entry = pack.find("pbr", "vertex", target="mobile")
    assert (entry.format, entry.code.decode()) == (
        "glsl",
        project.read("out/mobile/pbr/a.vert.LIGHTS-4.glsl"),
    )
    assert entry.reflection == json.loads(project.read("out/mobile/pbr/a.vert.LIGHTS-4.json"))

    program = ["a.frag", "a.vert", "--program", "pbr", "--variant", "LIGHTS=4,1", "-I", "include"]
    assert create(*program, *TARGETS, "-o", "pbr.bin") == 0
    assert create("pbr.bin", "fx/k.spvasm", *TARGETS, "-o", "all.pack", "--depfile", "all.d") == 0
    assert Path("all.pack").read_bytes() == Path("out/a.pack").read_bytes()
    assert project.read("all.d").startswith("all.pack: fx/k.spvasm pbr.bin\n")

    assert main(["pack", "extract", "all.pack", "-o", "loose"]) == 0
    for suffix in ("glsl", "json"):
        extracted = project.read(f"loose/mobile/pbr/vertex.LIGHTS-1.{suffix}")
        assert extracted == project.read(f"out/mobile/pbr/a.vert.LIGHTS-1.{suffix}")


def test_a_pack_is_rewritten_when_it_would_differ_and_only_then(project, shaderc):
    project.script(BOTH)
    project.scons()
    assert (project.scons(), "Packing" in project.output) == ([], False)
    project.write("include/tint.glsl", "#define TINT vec4(1) // white\n")
    assert project.scons() == []
    project.write("include/tint.glsl", "#define TINT vec4(0.25)\n")
    assert "out/a.pack" in project.scons()

    project.script(BOTH.replace("[4, 1]", "[1, 4]"))  # the same files, with another default
    assert project.scons() == ["out/a.pack"]
    assert shadercc.Pack("out/a.pack").find("pbr", "vertex", target="spirv").variant == {"LIGHTS": "1"}

    whole = Path("out/a.pack").read_bytes()
    Path("out/a.pack").write_bytes(packed([]))  # as a killed build of other sources would leave it
    assert (project.scons(), Path("out/a.pack").read_bytes()) == (["out/a.pack"], whole)


def test_compression_can_be_turned_off_and_a_merge_converts_either_way(project):
    call = 'env.ShaderPack("out/a.pack", env.Shader("fx/k.spvasm"){})'
    project.script(call.format(""))
    project.scons()
    compressed = Path("out/a.pack").read_bytes()
    project.script(call.format(", compress=False"))
    assert project.scons() == ["out/a.pack"]
    assert (compressed[8], Path("out/a.pack").read_bytes()[8]) == (2, 1)
    assert create("out/a.pack", "-o", "b.pack") == create("b.pack", "--no-compress", "-o", "c.pack") == 0
    assert Path("b.pack").read_bytes() == compressed
    assert Path("c.pack").read_bytes() == Path("out/a.pack").read_bytes()


def test_the_commands_read_a_released_pack_whole(project, capsys):
    released = str(FOLDER / "released.pack")
    assert create(released, "-o", "new.pack") == main(["pack", "check", released]) == 0
    assert "28 shaders, undamaged" in capsys.readouterr().out
    results = []
    for pack, folder in ((released, "old"), ("new.pack", "new")):
        assert main(["pack", "list", pack]) == main(["pack", "extract", pack, "-o", folder]) == 0
        rows = capsys.readouterr().out.splitlines()[1:-1]
        results.append((rows, {each: Path(folder, each).read_bytes() for each in files(folder)}))
    assert results[0] == results[1]
    assert tuple(map(len, results[0])) == (28, 56)


def test_another_checkout_takes_the_pack_from_the_cache(project, tmp_path):
    project.script(
        f'CacheDir({str(tmp_path / "cache")!r})\nenv.ShaderPack("out/a.pack", env.Shader("fx/k.spvasm"))'
    )
    project.scons()
    other = project.copy(tmp_path / "other")
    other.scons()
    assert "Retrieved `out/a.pack'" in other.output
    assert other.outputs() == project.outputs()


def test_chosen_targets_go_in_with_their_native_binaries(project):
    target = f'Target("wgsl", name="loud", native={NATIVE!r}, native_suffix="upper")'
    calls = (
        'env.ShaderPack("out/a.pack", env.Shader("fx/k.spvasm"), ["loud"], SHADERPACKCOMSTR="Into $TARGET")'
    )
    project.script(calls, f'["spirv", {target}]')
    project.scons()
    assert "Into out/a.pack" in project.output
    entry = shadercc.Pack("out/a.pack").find("fx/k.spvasm", "compute")
    assert (entry.format, entry.code.decode()) == ("upper", project.read("out/loud/fx/k.spvasm.wgsl").upper())
    options = ["--option", f"native={NATIVE!r}", "--option", "native_suffix=upper"]
    assert create("fx/k.spvasm", "-t", "loud=wgsl", *options, "-o", "b.pack") == 0
    assert Path("b.pack").read_bytes() == Path("out/a.pack").read_bytes()


def test_an_odd_name_goes_through_the_builder(project):
    name = "é \"'\n.spvasm"
    project.write(name, KERNEL)
    project.script(f'env.ShaderPack("out/a.pack", env.Shader({name!r}))')
    project.scons()
    assert shadercc.Pack("out/a.pack").names == (name,)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ('"a.pack", k, targets=["mobil"]', "no shader here is built for 'mobil'; did you mean 'mobile'?"),
        ('"a.pack", k, target_names=[]', "there is no argument 'target_names'"),
        ('"a.pack", k, compress="no"', "compress is True or False, not 'no'"),
        ('"a.pack", ["a.vert"]', "a.vert does not come from env.Shader"),
        ('"a.pack", []', "there are no shaders to put in a.pack"),
        ('["a.pack", "b.pack"], k', "one file, not 2"),
        ('env.ShaderPack("a.pack", k), k', "a.pack would be made twice"),
        (
            '"a.pack", [k, env.Shader("fx/k.spvasm", SHADEROUT="#again")], "spirv"',
            "fx/k.spvasm and fx/k.spvasm are both the compute shader",
        ),
    ],
)
def test_a_wrong_call_of_the_builder_is_explained(project, call, message):
    project.script(f'k = env.Shader("fx/k.spvasm")\nenv.ShaderPack({call})')
    project.scons(status=2)
    assert message in project.output


def test_list_gives_sizes_and_keeps_each_shader_on_one_line(project, capsys):
    Path("a.pack").write_bytes(packed([item("a\n\x1b"), *every_variant("é", {"N": ("1", "16")})]))
    assert main(["pack", "list", "a.pack"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "name       target  stage   variant  format  code  reflection",
        "'a\\n\\x1b'  spirv   vertex  -        spv        4          30",
        "é          spirv   vertex  N=1      spv        1          30",
        "é          spirv   vertex  N=16     spv        2          30",
        f"3 shaders of 97 bytes, in a pack of {Path('a.pack').stat().st_size}",
    ]


def test_extract_keeps_every_shader_and_stays_in_its_folder(project, tmp_path):
    names = ["../../up", str(tmp_path / "absolute"), "..\\back", "C:", "", ".", "..", "a", "A", "a/", "NUL.x"]
    names += ["a/vertex.spv", "a/vertex.spv/x", "b\n", "b'", "é" * 999, "d/" * 999]
    items = [item(each) for each in names]
    items += [item("e", target="../.."), item("f", stage="../../../x"), item("g", format="/../../../../x")]
    items += [item("h", format="json"), *every_variant("i", {"../": ("/../../../../x",)})]
    items = [each._replace(code=b"code %d" % index) for index, each in enumerate(items)]
    Path("a.pack").write_bytes(packed(items))
    before = files(tmp_path)
    assert main(["pack", "extract", "a.pack", "-o", "one/two"]) == 0
    written = files("one/two")
    assert files(tmp_path) == sorted([*before, *(f"project/one/two/{each}" for each in written)])
    assert len({each.lower() for each in written}) == 2 * len(items)
    assert {Path("one/two", each).read_bytes() for each in written} >= {each.code for each in items}
    assert "spirv/_NUL.x/vertex.spv" in written


@pytest.mark.parametrize(
    "odd", [{"inputs": [1, [2]]}, {"slots": 3, 'a"b': 1}, {"resources": [{"block": "x"}]}]
)
def test_extract_keeps_any_json_as_a_reflection(project, odd):
    reflection = {"stage": "vertex", **odd}
    Path("a.pack").write_bytes(packed([item("a")._replace(reflection=json.dumps(reflection).encode())]))
    assert main(["pack", "extract", "a.pack", "-o", "loose"]) == 0
    assert [json.loads(each.read_text()) for each in Path("loose").rglob("*.json")] == [reflection]


def test_extract_follows_no_link_out_of_its_folder(project, capsys):
    Path("a.pack").write_bytes(packed([item("a")]))
    Path("loose").mkdir()
    Path("loose/spirv").symlink_to("../include")
    assert main(["pack", "extract", "a.pack", "-o", "loose"]) == 2
    assert "a link would take" in capsys.readouterr().err
    assert files("include") == ["tint.glsl"]


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("check a.pack", 0, "a.pack: 1 shader, undamaged"),
        ("check cut.pack a.pack", 1, "cut.pack: error: the pack is cut short"),
        ("check forged.pack", 1, "reflection is wrong"),
        ("check a.vert", 1, "not a shader pack"),
        ("check absent.pack", 2, "absent.pack: error"),
        ("list cut.pack", 1, "cut short"),
        ("extract forged.pack -o new", 1, "reflection is wrong"),
        ("create cut.pack -o new", 1, "cut short"),
        ("create a.pack copy.pack -o new", 1, "a.pack and copy.pack are both the vertex shader of 'a'"),
        ("create fx/k.spvasm bad.spvasm -t spirv -o new", 1, "bad.spvasm:1"),
        ("create fx/k.spvasm -o new", 2, "needs a target"),
        ("create fx/k.spvasm -t a=spirv -t a=wgsl -o new", 2, "two targets are named 'a'"),
        ("create a.pack -t spirv -o new", 2, "need sources"),
        ("create a.pack -o a.pack", 2, "would overwrite the input"),
    ],
)
def test_the_exit_status_tells_whose_fault_it_is(project, capsys, command, status, message):
    pack = packed([item("a")])
    forged = with_checksum(packed([item("a")], compress=False).replace(b'{"version"', b'["version"'))
    for name, content in {"a": pack, "copy": pack, "cut": pack[:-1], "forged": forged}.items():
        Path(f"{name}.pack").write_bytes(content)
    project.write("bad.spvasm", "OpNope")
    assert main(["pack", *command.split()]) == status
    assert message in "".join(capsys.readouterr())
    assert not Path("new").exists()


def test_the_readers_are_printed_or_copied(project, capfd):
    folder = Path(shadercc.reader_folder())
    assert main(["pack", "reader", "js"]) == main(["pack", "reader", "c", "-o", "vendor/"]) == 0
    assert capfd.readouterr().out == (folder / "shadercc_pack.js").read_text()
    assert project.read("vendor/shadercc_pack.h") == (folder / "shadercc_pack.h").read_text()


def test_a_c_program_built_by_scons_uses_spirv_in_place(project):
    tool("gcc", "--version")
    source = case("package/packs/mapped_pack.c")
    project.write("main.c", source)
    project.script(
        'env.ShaderPack("out/a.pack", env.Shader("fx/k.spvasm"), "spirv", compress=False)\n'
        "import os\n"
        'Environment(ENV=os.environ, CPPPATH=[shadercc.reader_folder()]).Program("out/main", "main.c")'
    )
    project.scons()
    assert tool("out/main") == b"spv 07230203"
