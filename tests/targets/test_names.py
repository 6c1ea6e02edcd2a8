"""Any name works in any role, on HLSL, MSL and WGSL. tests/cases/names has each language's own words.

A shader has many names, and is split only if it fails. It must also compile to what it does with neutral
names, since a macro or an overload could change its meaning silently.
"""

import re
from functools import partial
from unittest import mock

import pytest

import shadercc
from shadercc.targets.hlsl.printing.reserved import reserved as hlsl_reserved
from shadercc.targets.msl.printing.reserved import RESERVED as MSL_RESERVED
from shadercc.targets.namer import Namer, Reserved
from shadercc.targets.wgsl.printing.reserved import RESERVED as WGSL_RESERVED
from shadercc.verify.failures import Rejected
from shadercc.verify.runners.metal.binding import Bindings
from shadercc.verify.runners.metal.clang import Standard
from shadercc.verify.runners.metal.function import CompiledFunction
from shadercc.verify.runners.metal.stages import compute
from shadercc.verify.scenario import Key, Scenario
from tests.support import direct3d
from tests.support.cases import case
from tests.support.generators.named_shaders import ROLES, named_shader, neutral_names
from tests.support.runners.metal import clang_and_runtime

pytestmark = pytest.mark.hlsl_not_compiled("each shader is compiled here, and some are meant to fail")


def words(file):
    return list(dict.fromkeys(re.sub(r"#.*", "", case(f"names/{file}.txt")).split()))


def candidates(role, reserved, *files):
    """Returns the words to try. One that is renamed is the same in every role, so one role tries those."""
    names = [each for file in files for each in words(file)]
    is_member = role in ("member", "block member", "input", "output")
    return [each for each in names if role == "constant" or not reserved.is_reserved(each, is_member)]


def failing(names, role, target, meaning):
    """Returns the names that `meaning` rejects, by giving None, or that change what it gives."""
    size = min(role.most, len(names))

    def meaning_with(names):
        padded = [*names, *neutral_names(size)[len(names) :]]
        return meaning(shadercc.translate(named_shader(role, padded), target))

    def among(names):
        if meaning_with(names) == expected:
            return []
        half = len(names) // 2
        return (among(names[:half]) + among(names[half:]) or [" with ".join(names)]) if half else names

    expected = meaning_with([])
    assert expected is not None
    return [each for at in range(0, len(names), size) for each in among(names[at : at + size])]


def instructions(result):
    """Returns the code that FXC or DXC makes, without the comments and metadata that hold names."""
    target = result.reflection.target
    bytecode, _ = direct3d.run_compiler(
        result.code, result.reflection.stage, target, *result.reflection.compiler_flags
    )
    if not bytecode:
        return None
    if target < "hlsl60":
        return re.sub(r"//.*\n", "", direct3d.disassembled(bytecode))
    return re.search(r"^define void @main.*?^}", direct3d.listing(bytecode), re.DOTALL | re.MULTILINE)[0]


def on_stand_in(result):
    """Returns what a compute shader writes. Other stages are only compiled."""
    reflection = result.reflection
    try:
        function = CompiledFunction(
            *clang_and_runtime(), result.code, reflection.stage, reflection.entry_point, Standard()
        )
    except Rejected:
        return None
    if reflection.stage != "compute":
        return True
    content = bytes(range(1, 251)) * 16
    buffers = {Key(each.set, each.binding, 0): content for each in reflection.resources}
    compute.dispatch(function, bindings := Bindings(reflection, Scenario("compute", buffers)), (1, 1, 1))
    return bindings.observed().buffers[Key(0, 0, 0)][:4]


def on_webgpu(devices, result):
    """Returns what a compute shader with one buffer writes on each device. Others are only compiled."""
    errors = tuple(pytest.importorskip(name).GPUError for name in ("wgpudawn", "wgpu"))
    can_run = result.reflection.stage == "compute" and len(result.reflection.resources) == 1
    try:
        modules = {each: each.create_shader_module(code=result.code) for each in devices}
        return [_written(*each) for each in modules.items() if can_run]
    except errors:
        return None


def _written(device, module):
    pipeline = device.create_compute_pipeline(
        layout="auto", compute={"module": module, "entry_point": "main"}
    )
    buffer = device.create_buffer_with_data(data=b"\1\2\3\4", usage="STORAGE|COPY_SRC")
    entries = [{"binding": 0, "resource": {"buffer": buffer, "offset": 0, "size": 4}}]
    commands = (encoder := device.create_command_encoder()).begin_compute_pass()
    commands.set_pipeline(pipeline)
    commands.set_bind_group(
        0, device.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries)
    )
    commands.dispatch_workgroups(1)
    commands.end()
    device.queue.submit([encoder.finish()])
    return bytes(device.queue.read_buffer(buffer))


@pytest.fixture(autouse=True)
def _without_ir_checks(monkeypatch):
    """The checker would take most of the time, and names are nothing to it."""
    monkeypatch.delenv("SHADERCC_CHECK_IR")


@pytest.mark.parametrize("role", ROLES)
@pytest.mark.parametrize("target", ["hlsl50", "hlsl68"])
def test_hlsl(target, role):
    names = candidates(role, hlsl_reserved(is_ray_stage=False), "hlsl")
    assert failing(names, ROLES[role], target, instructions) == []


@pytest.mark.parametrize("role", ROLES)
def test_msl(role):
    # The stand-in takes any number of these, and each run of clang is slow.
    target = shadercc.Target("msl32", argument_buffers=role in ("block", "buffer"))
    names = candidates(role, MSL_RESERVED, "msl", "msl_library", "msl_macros")
    assert failing(names, ROLES[role]._replace(most=1000), target, on_stand_in) == []


@pytest.mark.parametrize("role", ROLES)
def test_wgsl(tint_and_naga, role):
    names = candidates(role, WGSL_RESERVED, "wgsl")
    assert failing(names, ROLES[role], "wgsl", partial(on_webgpu, tint_and_naga)) == []


@pytest.mark.parametrize(
    ("file", "role"), [("msl_macros", "member"), ("msl_macros", "constant"), ("msl_library", "constant")]
)
def test_msl_avoids_what_only_apples_headers_define(file, role):
    names = words(file)
    code = shadercc.translate(named_shader(ROLES[role], names), "msl32").code
    declared = re.findall(r"^(?:constant|   ) uint (\w+)(?: =|;)", code, re.MULTILINE)
    assert len(declared) >= len(names)
    assert not set(declared) & set(names)


def test_names_that_hosts_look_up_are_kept_where_they_are_legal():
    module = named_shader(ROLES["block member"], ["center", "_MainTex", "position"])
    for target in ("hlsl50", "hlsl68", "msl30", "wgsl"):
        code = shadercc.translate(module, target).code
        assert all(re.search(rf"(\b|zq_\w+_){each}\b", code) for each in ("center", "_?MainTex", "position"))


def test_a_name_that_is_not_avoided_is_found(tint_and_naga):
    cases = [
        ("hlsl50", instructions, "member", "PASS"),
        ("hlsl68", instructions, "function of floats", "isnormal"),  # which compiles, to DXC's own
        ("msl32", on_stand_in, "member", "INFINITY"),
        ("wgsl", partial(on_webgpu, tint_and_naga), "constant", "RAY_FLAG_NONE"),  # which naga takes for 0
    ]
    nothing, init = Reserved("zq_none", "zq_no.e", "zq_no.e", prefixes="zq_none"), Namer.__init__
    with mock.patch.object(Namer, "__init__", lambda self, _, **rest: init(self, nothing, **rest)):
        for target, meaning, role, name in cases:
            assert failing(["first", name, "last"], ROLES[role], target, meaning) == [name]
