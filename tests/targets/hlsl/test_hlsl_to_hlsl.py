"""A Direct3D host needs no change: DXC reports the same of an HLSL source and of its translation."""

import re

import pytest

import shadercc
from tests.support import direct3d
from tests.support.cases import case
from tests.support.direct3d.reflection import host_view
from tests.support.runners.hlsl_sources import load

SOURCES = {
    "vertex": case("targets/hlsl/round_trip/vertex.hlsl"),
    "fragment": case("targets/hlsl/round_trip/fragment.hlsl"),
    "compute": case("targets/hlsl/round_trip/compute.hlsl"),
    "geometry": case("targets/hlsl/round_trip/geometry.hlsl"),
}


@pytest.mark.parametrize("stage", SOURCES)
def test_dxc_reports_the_same_of_both(hlsl_front_end, stage):
    result = shadercc.translate(load(SOURCES[stage], stage, hlsl_front_end), "hlsl66")
    original, translated = (
        host_view(direct3d.compiled(e, stage, "hlsl66")) for e in (SOURCES[stage], result.code)
    )
    assert any(original["signatures"].values()) or original["resources"]
    assert translated == original, result.code
    assert not result.reflection.host_values


@pytest.mark.parametrize(
    ("stage", "target"), [("vertex", "hlsl51"), ("fragment", "hlsl51"), ("compute", "hlsl50")]
)
def test_fxc_accepts_them_too(dxc, stage, target):
    assert "register(" in shadercc.translate(load(SOURCES[stage], stage), target).code


def test_the_position_is_passed_on_untouched(hlsl_front_end):
    module = load(
        "float4 main(float4 p : SV_Position) : SV_Target { return p.w; }", "fragment", hlsl_front_end
    )
    dxbc = direct3d.run_compiler(shadercc.translate(module, "hlsl50").code, "fragment", "hlsl50")[0]
    assert "mov o0.xyzw, v0.wwww" in direct3d.disassembled(dxbc)


@pytest.mark.parametrize("target", ["hlsl50", "hlsl60"])
def test_hints_stay(hlsl_front_end, target):
    text = """Texture2D t; SamplerState s; float4 main(float2 uv : UV) : SV_Target {
        float4 c = 0;
        [unroll] for (int i = 0; i < 4; i++) { c += t.Sample(s, uv + i); [flatten] if (c.a > 1) c *= 2; }
        [loop] for (int j = 0; j < 4; j++) { [branch] if (c.a > j) c *= c; }
        return c;
    }"""
    code = shadercc.translate(load(text, "fragment", hlsl_front_end), target).code
    assert re.findall(r"\[(\w+)\] (?:for|while|if)", code) == ["unroll", "flatten", "loop", "branch"]


def test_counters_stay_in_their_buffers(dxc):
    code = shadercc.translate(load(SOURCES["compute"], "compute"), "hlsl60").code
    assert re.findall(r"\w+\.(?:Append|Consume|\w+Counter)\(", code) == [
        "items.IncrementCounter(",
        "freed.Consume(",
        "born.Append(",
    ]


def test_a_root_signature_is_left_out_if_registers_move(dxc):
    result = shadercc.translate(load(SOURCES["vertex"], "vertex"), "hlsl60", bindings="compact")
    assert "RootSignature" not in result.code
    assert "the root signature is left out" in result.warnings[0]


def test_a_constant_buffer_keeps_its_name(hlsl_front_end):
    text = """struct T { float a; }; ConstantBuffer<T> view : register(b2);
        float4 main() : SV_Target { return view.a; }"""
    code = shadercc.translate(load(text, "fragment", hlsl_front_end), "hlsl60").code
    assert "cbuffer view : register(b2" in code


def test_an_unused_position_keeps_its_register(hlsl_front_end):
    text = "float4 main(float4 p : SV_Position, float2 uv : UV) : SV_Target { return uv.xyxy; }"
    code = shadercc.translate(load(text, "fragment", hlsl_front_end), "hlsl66").code
    original, translated = (host_view(direct3d.compiled(e, "fragment", "hlsl66")) for e in (text, code))
    assert translated == original
