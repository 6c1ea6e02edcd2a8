"""What the engine takes from its store, and that the store never changes a result."""

import pickle
import random
import sqlite3
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from shadercc.cli import main
from shadercc.engine.store.database import Store
from shadercc.engine.workers import jobs
from tests.support.builds.projects import Project
from tests.support.builds.shader_projects import shader

pytestmark = pytest.mark.usefixtures("shaderc")

SKINNED = "\n#if SKINNED\n{}\n#else\n2\n#endif\n+ LIGHTS"
HLSL = "RWStructuredBuffer<int> d : register(u0);\n[numthreads(1, 1, 1)] void main() {{ d[0] = {}; }}"
VARIANTS = ["--variant", "SKINNED=0,1", "--variant", "LIGHTS=1,2,3"]
STORE = Path(".shadercc/store.sqlite")


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SHADERSTORE", raising=False)
    project = Project(tmp_path)
    project.write("a.comp", shader(SKINNED.format(10)))
    return project


@pytest.fixture
def build(project, monkeypatch):
    """Returns how many modules were compiled, and how many translations were made."""
    done, run = [], jobs.run
    monkeypatch.setattr(jobs, "run", lambda job, files: done.append(job) or run(job, files))

    def build(*arguments, file="a.comp", command=("compile", "-o", "out")):
        done.clear()
        assert main([*command, file, "-t", "wgsl", "-t", "essl310", *arguments]) == 0
        compiled = sum(not (each.compiled or each.defines_to_preprocess) for each in done)
        return compiled, sum(len(each.requests) for each in done)

    return build


def as_a_clean_build_gives(project, *arguments, file="a.comp"):
    assert main(["compile", file, "-t", "wgsl", "-t", "essl310", *arguments, "-o", "build", "--store="]) == 0
    outputs = project.outputs()
    return all(outputs[name.replace("build/", "out/")] == each for name, each in outputs.items())


def check_edits(project, build, file, source, *flags):
    flags = (*VARIANTS, *flags)
    project.write(file, source(SKINNED.format(10)))
    assert build(*flags, file=file) == (6, 12)
    assert build(*flags, file=file) == (0, 0)
    project.write(file, source("/* two\nlines */" + SKINNED.format("10 // a remark")))
    assert build(*flags, file=file) == (0, 0)
    project.write(file, source(SKINNED.format(20)))
    assert build(*flags, file=file) == (3, 6)
    assert as_a_clean_build_gives(project, *flags, file=file)


@pytest.mark.parametrize("flags", [(), ("--option", "optimize")], ids=str)
def test_an_edit_redoes_only_the_variants_that_see_it(project, build, flags):
    check_edits(project, build, "a.comp", shader, *flags)


def test_an_edit_to_hlsl_redoes_only_the_variants_that_see_it(project, build, hlsl_front_end):
    check_edits(project, build, "a.cs.hlsl", HLSL.format, "--front-end", hlsl_front_end)


@pytest.mark.parametrize("test", ["#ifdef GL_COMPUTE_SHADER", "#ifndef GL_VERTEX_SHADER"])
def test_code_that_only_one_stage_sees_counts(project, build, test):
    for value in (10, 20):
        project.write("a.comp", shader(f"0\n{test}\n+ {value} + LIGHTS\n#endif\n"))
        build(*VARIANTS)
        assert f"= {value + 3}i" in project.read("out/wgsl/a.comp.LIGHTS-3+SKINNED-0.wgsl")


@pytest.mark.usefixtures("dxc")
@pytest.mark.parametrize("macro", ["__HLSL_ENABLE_16_BIT", "__spirv__", "__SPIRV_MAJOR_VERSION__"])
def test_code_under_a_macro_that_dxc_defines_counts(project, macro):
    for value in (10, 20):
        project.write("a.cs.hlsl", HLSL.format(f"(int16_t)0\n#ifdef {macro}\n+ {value} + LIGHTS\n#endif\n"))
        assert main(["compile", "a.cs.hlsl", "-t", "vkglsl", "-o", "out", "--front-end=dxc", *VARIANTS]) == 0
        assert f"= {value + 3};" in project.read("out/vkglsl/a.cs.hlsl.LIGHTS-3+SKINNED-0.glsl")


def test_a_new_variant_or_option_redoes_only_its_own_steps(project, build):
    build(*VARIANTS)
    assert build(*VARIANTS[:3], "LIGHTS=1,2,3,4") == (2, 4)
    assert build(*VARIANTS, "--option", "wgsl:strip_names") == (0, 6)
    assert as_a_clean_build_gives(project, *VARIANTS, "--option", "wgsl:strip_names")


def test_debug_info_follows_a_comment(project, build):
    build(*VARIANTS, "-t", "spirv", "--option", "debug_info")
    project.write("a.comp", shader("/* a remark */" + SKINNED.format(10)))
    build(*VARIANTS, "-t", "spirv", "--option", "debug_info")
    assert b"a remark" in Path("out/spirv/a.comp.LIGHTS-1+SKINNED-0.spv").read_bytes()


def test_the_builders_and_the_commands_share_one_store(project, build):
    project.script(
        'env.Shader("a.comp", variants=Variants({"SKINNED": [0, 1], "LIGHTS": [1, 2, 3]}))',
        '["wgsl", "essl310"]',
    )
    project.scons()
    assert build(*VARIANTS, "-I", "include") == (0, 0)
    assert build(*VARIANTS, "-I", "include", command=("pack", "create", "-o", "a.pack")) == (0, 0)


def test_warnings_come_back_with_their_lines_as_they_are_now(project, build, capfd):
    text = """#version 450\n{}#extension GL_no_such : warn
    #extension GL_EXT_debug_printf : require
    void main() {{ debugPrintfEXT("%d", LIGHTS); }}"""
    for blank_lines in (0, 0, 2):
        project.write("a.vert", text.format("\n" * blank_lines))
        build(*VARIANTS, file="a.vert")
        said = capfd.readouterr().err
        assert f"a.vert:{2 + blank_lines}: warning" in said
        assert "debug printf" in said
    assert build(*VARIANTS, file="a.vert") == (0, 0)


def flipped(data):
    chance, data = random.Random(0), bytearray(data)
    for _ in range(200):
        data[chance.randrange(4096, len(data))] ^= 0xFF
    return data


@pytest.mark.parametrize("damage", [flipped, lambda data: data[:9000], lambda _: b"not a database" * 99])
def test_a_damaged_store_costs_only_time(project, build, damage):
    build(*VARIANTS)
    STORE.write_bytes(damage(STORE.read_bytes()))
    assert build(*VARIANTS) != (0, 0)
    assert as_a_clean_build_gives(project, *VARIANTS)
    build(*VARIANTS)
    assert build(*VARIANTS) == (0, 0)


def test_a_store_that_cannot_be_made_costs_only_time(project, build):
    assert build(*VARIANTS, "--store", "a.comp/store") == (6, 12)


def test_a_store_holds_only_data(project, build):
    class Call:
        def __reduce__(self):
            return open, ("called", "w")

    build(*VARIANTS)
    with closing(sqlite3.connect(STORE)) as database, database:
        value = pickle.dumps(Call())
        for (key,) in database.execute("SELECT key FROM results").fetchall():
            row = value, zlib.crc32(value, zlib.crc32(key)), key
            database.execute("UPDATE results SET value = ?, checksum = ? WHERE key = ?", row)
    assert (build(*VARIANTS), Path("called").exists()) == ((6, 12), False)


def test_one_shader_leaves_no_store_behind(project, build):
    build("-DSKINNED", "-DLIGHTS")
    assert not STORE.parent.exists()


def test_the_store_keeps_to_its_size_and_drops_the_oldest(project, monkeypatch):
    for day in range(4):
        monkeypatch.setattr("time.time", lambda day=day: day * 86400)
        with closing(Store("store", 1)) as store:
            store.put({bytes([day, each]): random.randbytes(4000) for each in range(100)})
            assert dict(store.get([bytes([0, 0])]))
        assert sum(each.stat().st_size for each in Path("store").iterdir()) < 1 << 20
    with closing(Store("store", 1)) as store:
        assert [len(dict(store.get(bytes([day, e]) for e in range(100)))) for day in (0, 1, 3)] == [1, 0, 100]


def test_a_value_is_found_at_once_and_by_others_after_the_build(project):
    values = {bytes([each]): bytes(each) for each in range(5)}
    with closing(Store("store", 9)) as store, closing(Store("store", 9)) as other:
        for key, value in values.items():
            store.put({key: value})
        assert dict(store.get(values)) == values
        store.trim()
        assert dict(other.get(values)) == values


def test_two_writers_keep_all_of_both(project):
    def write(name):
        with closing(Store("store", 9)) as store:
            for each in range(200):
                store.put({bytes([name, each]): bytes(each)})

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(write, (1, 2)))
    with closing(Store("store", 9)) as store:
        assert len(dict(store.get(bytes([name, each]) for name in (1, 2) for each in range(200)))) == 400
