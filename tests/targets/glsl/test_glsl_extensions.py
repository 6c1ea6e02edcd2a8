"""Extensions that Mesa cannot run. Their GLSL is compiled back to SPIR-V, which is then inspected."""

import re

import pytest

import shadercc
from tests.support.native import assembled, spirv, tool
from tests.support.samples.snippets import extensions
from tests.support.shaders import kernel, kernel_1_4

COLOR = "layout(location = 0) out vec4 color;"
RATES = extensions("EXT_fragment_shading_rate")


def round_trip(binary, stage, **options):
    """Translates to Vulkan GLSL, compiles that, and returns its disassembly."""
    code = shadercc.translate(shadercc.loads(binary), "vkglsl", **options).code
    return tool("spirv-dis", "-", stdin=spirv(code, stage)).decode()


@pytest.mark.parametrize(
    ("stage", "source", "decorations"),
    [
        (
            "frag",
            f"""{extensions("EXT_fragment_shader_barycentric")} {COLOR}
            layout(location = 0) pervertexEXT in vec3 at[];
            layout(location = 1) pervertexEXT in B {{ float f; }} b[];
            void main() {{ color = vec4(at[2] * gl_BaryCoordEXT + gl_BaryCoordNoPerspEXT, b[1].f); }}""",
            ["BuiltIn BaryCoordKHR", "BuiltIn BaryCoordNoPerspKHR", "PerVertexKHR"],
        ),
        (
            "frag",
            f"{RATES} {COLOR} void main() {{ color.x = gl_ShadingRateEXT; }}",
            ["BuiltIn ShadingRateKHR"],
        ),
        (
            "vert",
            f"{RATES} void main() {{ gl_PrimitiveShadingRateEXT = 5; }}",
            ["BuiltIn PrimitiveShadingRateKHR"],
        ),
    ],
    ids=["barycentrics", "shading rate", "primitive shading rate"],
)
def test_decorations_survive(stage, source, decorations):
    before, after = (
        tool("spirv-dis", "-", stdin=spirv(source, stage)).decode(),
        round_trip(spirv(source, stage), stage),
    )
    assert [after.count(each) for each in decorations] == [before.count(each) for each in decorations]


@pytest.mark.parametrize(
    "mode",
    ["DenormPreserve", "DenormFlushToZero", "SignedZeroInfNanPreserve", "RoundingModeRTE", "RoundingModeRTZ"],
)
def test_float_controls_survive(mode):
    control = f"OpExecutionMode %main {mode} 32"
    binary = kernel_1_4("OpStore %at_0 %int_1", annotations=control, capabilities=f"OpCapability {mode}")
    assert {control, f"OpCapability {mode}"} <= {e.strip() for e in round_trip(binary, "comp").split("\n")}


@pytest.mark.parametrize(
    "text", ["%d", 'a "quoted" \\ %d\\', "%d\n\tnext\r", "/* %d */ // ??/", "%d é ☃", "\0017 \x7fa %d"]
)
def test_debug_printf_keeps_its_format(text):
    quoted = re.sub(r'["\\]', r"\\\g<0>", text)
    source = kernel(
        "%n = OpLoad %int %at_0 %said = OpExtInst %void %printf 1 %format %n",
        annotations=f'%format = OpString "{quoted}"',
        capabilities="""OpExtension "SPV_KHR_non_semantic_info"
        %printf = OpExtInstImport "NonSemantic.DebugPrintf" """,
    )
    module = shadercc.loads(source)
    assert text.encode() + b"\0" in spirv(shadercc.translate(module, "vkglsl").code)
    assert shadercc.translate(module, "glsl450").warnings


def test_valid_modules_that_vendors_allow_are_refused_as_unsupported():
    partitioned = """#extension GL_NV_shader_subgroup_partitioned : require
    layout(binding = 0) buffer B { uvec4 lanes; float x; };
    void main() { x = subgroupPartitionedAddNV(x, lanes); }"""
    trace = """#version 460
    #extension GL_NV_ray_tracing : require
    layout(binding = 0) uniform accelerationStructureNV scene; layout(location = 3) rayPayloadNV float p;
    void main() { traceNV(scene, 0u, 1u, 0u, 0u, 0u, vec3(0), 0.0, vec3(1), 9.0, 3); }"""
    text = tool("spirv-dis", "-", stdin=spirv(trace, "rgen")).decode()
    nowhere = assembled(text.replace("Location 3", "Location 4"))
    for binary, cause in ((spirv(partitioned), "group operation Partitioned"), (nowhere, "OpTraceNV names")):
        with pytest.raises(shadercc.UnsupportedError, match=cause):
            shadercc.translate(shadercc.loads(binary), "vkglsl")
