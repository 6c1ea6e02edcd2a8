"""A Direct3D host needs no change: DXC reports the same of an HLSL source and of its translation."""

import re

import pytest

import shadercc
from tests.support import direct3d
from tests.support.direct3d_reflection import host_view
from tests.support.hlsl_sources import load

SOURCES = {
    "vertex": """
        #define ROOT "RootFlags(ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT)," \\
            "CBV(b3, space = 1), SRV(t0)"
        struct Bone { float3 shift; bool on; float3x3 turn; row_major float2x3 more; };
        cbuffer View : register(b3, space1) { float gain; float3 eye; float w[2]; float tail;
        float4x4 mvp; Bone first; };
        StructuredBuffer<Bone> bones : register(t0);
        struct In { float3 p : POSITION; uint id : SV_VertexID; float3x4 world : WORLD;
        uint2 ids : BLENDINDICES1; float un : UNUSED; };
        struct Out { float2 uv[2] : TEXCOORD3; float4 p : SV_Position; float2x3 m : BASIS;
        nointerpolation float k : K; };
        [RootSignature(ROOT)]
        Out main(In i, uint instance : SV_InstanceID) {
            Out o = (Out)0; o.m = bones[i.id + instance].more * w[1] * tail * first.turn[1].z;
            o.p = mul(mvp, float4(mul(i.world, float4(i.p + eye, i.ids.y)), gain)); return o;
        }""",
    "fragment": """
        Texture2D<float4> maps[4] : register(t2); Texture2D<float4> all[] : register(t0, space3);
        SamplerState s : register(s1); SamplerComparisonState c : register(s0);
        Texture2D<float> depth : register(t9);
        Texture2D<float4> unused : register(t9); ByteAddressBuffer raw;
        tbuffer Extra : register(t1) { float2 extra; };
        float4 main(noperspective centroid float4 p : SV_Position, float2 uv : UV, uint n : N,
                    float skipped : SKIPPED, bool front : SV_IsFrontFace,
                    out float z : SV_DepthLessEqual, out uint id : SV_Target2) : SV_Target {
            z = p.w; id = raw.Load(0) + front;
            return maps[1].Sample(s, uv + extra) + all[NonUniformResourceIndex(n)].Load(0)
                + depth.SampleCmp(c, uv, 1);
        }""",
    "compute": """
        struct Item { float3 at; uint id; float2 size; };
        RWStructuredBuffer<Item> items : register(u0); AppendStructuredBuffer<Item> born : register(u1);
        ConsumeStructuredBuffer<float2> freed : register(u2);
        RWStructuredBuffer<float4x3> matrices : register(u3);
        RWTexture2D<unorm float2> ldr : register(u4); RWBuffer<uint> counts : register(u5);
        RWByteAddressBuffer raw : register(u6);
        [numthreads(8, 1, 1)] void main(uint i : SV_DispatchThreadID) {
            uint count, stride; items.GetDimensions(count, stride);
            Item item = items[items.IncrementCounter()]; item.size = freed.Consume() + ldr[uint2(i, 0)];
            born.Append(item); items[i].at[i % 3] = count + stride; InterlockedMax(items[0].id, i);
            matrices[i][1] = item.at; ldr[uint2(i, 1)] = item.size; InterlockedAdd(counts[0], 1);
            raw.Store(4 * i, 1);
        }""",
    "geometry": """
        struct V { float2 uv : UV; float4 p : SV_Position; }; struct G { V v;
        uint layer : SV_RenderTargetArrayIndex; };
        [maxvertexcount(1)] void main(point V given[1], inout PointStream<G> s) { G g = {given[0], 1};
        s.Append(g); }""",
}  # fmt: skip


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
def test_fxc_takes_them_too(dxc, stage, target):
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


def test_a_root_signature_goes_where_registers_move(dxc):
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
