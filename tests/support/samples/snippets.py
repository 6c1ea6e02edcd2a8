"""Declarations and expressions in GLSL, from which tests assemble shaders."""

from tests.support.cases import case

RESULTS = "layout(binding = 0) buffer Results { float results[]; };\n"
NUMBERS = "layout(binding = 1) buffer Numbers { float numbers[]; };\n"
SCENE = "layout(binding = 2) uniform accelerationStructureEXT scene;\n"


def extensions(*names):
    return "".join(f"#extension GL_{name} : require\n" for name in names)


MESHES = extensions("EXT_mesh_shader")
DEVICE_ADDRESSES = extensions(
    "EXT_buffer_reference2", "EXT_buffer_reference_uvec2", "EXT_scalar_block_layout"
)
FLOAT_ATOMICS = extensions("EXT_shader_atomic_float", "EXT_shader_atomic_float2")
BINDLESS = extensions("EXT_nonuniform_qualifier")
SUBGROUPS = case("targets/include/subgroup_extensions.glsl")
SCALAR = "#extension GL_EXT_scalar_block_layout : require\n"
ATOMICS = """#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_atomic_float : require
#define LOAD(place) atomicLoad(place, gl_ScopeDevice, 0, 0)
"""
BUFFER = "layout(binding = 0) buffer Data { int d[8]; };\n"

# Each is the arguments of a `vec4`, made from a `mat4 m` and a `vec4 v`.
FUNCTIONS = {
    "inverse": "inverse(m + mat4(9))[1] + inverse(mat3(m) + mat3(9))[2].xyzz"
    " + inverse(mat2(m) + mat2(9))[0].xyxy",
    "products": "(m * v) + (v * m) + outerProduct(v, v.wzy)[1] + transpose(m * m)[3]",
    "hyperbolics": "asinh(v) + acosh(abs(v) + 1) + atanh(v / 5) + mod(v, m[0] + 4.5) + sign(v)",
    "selects": "faceforward(v, m[0], vec4(0)) + mix(v, m[1], lessThan(v, m[2])) + vec4(isnan(v))",
    "packing": "unpackHalf2x16(packHalf2x16(v.xy)), unpackSnorm2x16(packSnorm2x16(v.zw))",
    "bits": "ldexp(v, ivec4(-2, 0, 1, 5)) + findMSB(ivec4(v * 8)) + findLSB(ivec4(v * 8))"
    " - bitCount(ivec4(v))",
}
