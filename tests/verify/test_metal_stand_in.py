"""What the stand-in for Metal rejects. Each mistake is paired with the same code without the mistake."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.cases import case

CHECK = Path(__file__).parents[1] / "check-msl"
HEADER = "#include <metal_stdlib>\nusing namespace metal;\n"
KERNEL = case("verify/metal_stand_in/kernel.metal")

# Each is code in which «wrong|right» marks the choice.
STATEMENTS = {
    "implicit vector conversion": "uv = «i2|float2(i2)»",
    "signedness of vectors": "u2 = u2 + «i2|uint2(i2)»",
    "half and float vectors": "uv = uv * «h2|float2(h2)»",
    "truncation": "d.w = float3(«v|v.xyz»)",
    "too few components": "v = float4(uv, 1.0«|, 2»)",
    "components of another type": "v = float4(«h2|float2(h2)», uv)",
    "comparison gives bool": "«int2|bool2» less = uv < uv.yx",
    "vector condition": "uv = «uv < 1.0|all(uv < 1.0)» ? uv : c.v.xy",
    "remainder of floats": "uv = «uv % uv|fmod(uv, uv)»",
    "scalar shifted by vector": "u2 = «1u|uint2(1u)» << i2",
    "component past the end": "f = uv.«z|y»",
    "mixed swizzle": "uv = v.«xg|rg»",
    "repeated component assigned": "v.«xx|wx» += uv",
    "reference to component": "by_scalar(«v.x|f»)",
    "reference to indexed component": "by_scalar(«v[1]|f»)",
    "address of component": "device float* p = «&d.v.x|(device float*)&d.v»",
    "address of indexed component": "auto p = (device atomic_uint*)&d.«v[1]|u»",
    "double": "«double|float» x = 1.0",
    "size of float3": 'static_assert(sizeof(float3) == «12|16» && alignof(half3) == 8, "")',
    "size of packed": 'static_assert(sizeof(packed_float3) == «16|12» && alignof(packed_float3) == 4, "")',
    "size of matrix": 'static_assert(sizeof(float2x3) == «24|32» && sizeof(float3x2) == 24, "")',
    "as_type of another size": "d.u = as_type<uint>(«uv|h2»)",
    "mixed arguments": "d.u = max(d.u, «1|1u»)",
    "select with scalar types mixed": "uv = select(uv, uv, «i2|i2 != 0»)",
    "scalar length": "f = length(«f|uv»)",
    "scalar normalize": "v = fast::normalize(«f|v»)",
    "scalar dot": "f = dot(«f, f|d.p, c.w»)",
    "precise halves": "h2 = «precise::|»clamp(h2, h2, h2)",
    "radians": "f = «radians|sinpi»(f)",
    "inverse": "d.m = «inverse|transpose»(c.m)",
    "matrix product": "v = c.m * «uv|v»",
    "matrix of integers": "«int2x2|half2x2» m",
    "array assigned": "«float a[2] = {}, e[2]|array<float, 2> a = {}, e»; e = a",
    "device as thread": "by_«thread|device»(d.v)",
    "constant as device": "by_«device|constant»(c.m[1])",
    "device as constant": "by_«constant|device»(d.m[1])",
    "threadgroup as device": "by_«device|threadgroup»(g.m[1])",
    "thread as threadgroup": "by_«threadgroup|thread»(v)",
    "cast between spaces": "((volatile «threadgroup|device» float*)&d.v)[d.i] = f",
    "store to constant": "«c|d».pair = b ? c.pair : g.pair",
    "swizzle stored to constant": "«c|g».v.zy = b ? uv : -d.v.xy",
    "volatile store to constant": "volatile «constant Data& r = c|device Data& r = d»; v = r.v; r.p = r.w",
    "pointer without space": "«|thread »float* p = &f",
    "reference without space": "const «|device »Pair& p = d.pair",
    "cast without space": "f = *(«|thread »float*)&v",
    "local in device": "«device|thread» float x",
    "atomic on plain type": "atomic_store_explicit(«|(device atomic_uint*)»&d.u, 1u, memory_order_relaxed)",
    "atomic order": "atomic_load_explicit((threadgroup atomic_int*)&g.i, memory_order_«seq_cst|relaxed»)",
    "threadgroup float atomic": (
        "atomic_fetch_add_explicit(«(threadgroup atomic_float*)&g|(device atomic_float*)&d».f, f, "
        "memory_order_relaxed)"
    ),
    "strong exchange": (
        "int e; atomic_compare_exchange_«strong|weak»_explicit((device atomic_int*)&d.i, &e, 1, "
        "memory_order_relaxed, memory_order_relaxed)"
    ),
    "bool across lanes": "b = simd_shuffle(«b|ushort(b)», 1)",
    "64 bits across lanes": "d.u = quad_sum(«ulong|uint»(d.u))",
    "bitwise floats across lanes": "f = simd_«xor|max»(f)",
    "ballot as integer": "ulong bits = «|simd_vote::vote_t»(simd_ballot(b))",
    "signed read": "v = t.read(«i2|u2», 1)",
    "variable gather component": "v = t.gather(s, uv, i2, «component(d.i)|component::z»)",
    "gather without offset": "v = t.gather(s, uv, «|int2(0), »component::y)",
    "depth gather component": "v = z.gather(s, uv, i2«, component::x|»)",
    "cube offset": "v = cube.sample(s, v.xyz, level(f)«, int3(0)|»)",
    "cube read without face": "v = cube.read(u2«|, 3u»)",
    "depth is scalar": "f = «t|z».sample(s, uv)",
    "colour compared": "f = «t|z».sample_compare(s, uv, f, level(0))",
    "level with clamp": "v = t.sample(s, uv, «level|bias»(f), min_lod_clamp(f))",
    "gradient of other shape": "v = t.sample(s, uv, gradient«3d(d.w, d.w)|2d(uv, uv)»)",
    "write-only read": "uint4 x = «w|rw».read(u2)",
    "read-only written": "«t.write(v|w.write(uint4(v)», u2)",
    "storage sampled": "«rw|t».sample(s, uv)",
    "read without sample": "v = ms.read(u2, 1u«|, 2u»)",
    "level of multisampled": "d.u = ms.get_width(«0|») + ms.get_array_size() + ms.get_num_samples()",
    "level of buffer": "d.i = texels.read(d.u«, 0u|»).x",
    "level of 1D": "d.u = line.get_width(«d.u|0»)",
    "sparse result": "v = t.sparse_sample(s, uv)«|.value()»",
    "fence": "«w|rw».fence()",
    "cube atomic": "«faces.atomic_load(u2, 0u)|rw.atomic_load(u2)»",
    "atomic store order": "rw.atomic_store(«u2, uint4(1)|uint4(1), u2»)",
    "address as a vector": "f = *reinterpret_cast<device float*>(«u2|as_type<ulong>(u2)»)",
    "atomic minimum of floats": (
        "atomic_fetch_«min|sub»_explicit((device atomic_float*)&d.f, f, memory_order_relaxed)"
    ),
}
USE = " kernel void k() {}"
PROGRAMS = {
    "main": "kernel void «main|main0»() {}",
    "keyword as name": "kernel void k() { int «vertex|global, local» = 0; }",
    "library name": "struct «level|height» { int i; }; kernel void k() { «level|height» x; }",
    "mutable global": "«|constant »float4 g = float4(1);" + USE,
    "const global": "«const|constant» float g[2] = {1, 2};" + USE,
    "table of matrices": "constant «float2x2|float2» g[2] = {«float2x2|float2»(1), {}};" + USE,
    "matrix in a constant struct": "struct S { «half3x3|half3» m; }; struct T { S s; }; constant T g = {};"
    + USE,
    "call in a constant": (
        "constant int a [[function_constant(0)]]; constant int b = «max(a, 1)|a > 1 ? a : int(1)»;" + USE
    ),
    "function constant as thread limit": (
        "constant uint n «[[function_constant(0)]]|= 64»;"
        "[[max_total_threads_per_threadgroup(n * 2)]] kernel void k() {}"
    ),
    "names that begin like types": (
        "constant int operator_1 = 1; kernel void k() { int atomic_1 = 1, texture2d_1 = 2, int3_t = 3;"
        "int x = atomic_1 * texture2d_1 & int3_t * operator_1; «|device »atomic_int* p; }"
    ),
    "threadgroup in helper": "«|kernel »void f() { threadgroup int x[4]; }" + USE,
    "parameter without space": "struct S { int i; }; void f(«|thread »S& s) {}" + USE,
    "missing return": "int f(bool b) { if (b) return 1; «|return 0;» }" + USE,
    "function constant as size": "constant int n «[[function_constant(0)]]|= 2»; struct S { int a[n]; };"
    + USE,
    "function constant twice": (
        "constant int a [[function_constant(1)]]; constant bool b [[function_constant(«1|2»)]];"
        "constant int c = is_function_constant_defined(a) ? a : 3;" + USE
    ),
    "kernel with result": "kernel «int|void» k() { return «1|»; }",
    "misspelt": "kernel void k(uint i [[thread_«indx|index»_in_threadgroup]]) {}",
    "other stage's": "kernel void k(uint i [[«vertex_id|thread_index_in_simdgroup»]]) {}",
    "signed built-in": "kernel void k(«int3|uint3» i [[thread_position_in_grid]]) {}",
    "grid sizes mixed": (
        "kernel void k(uint3 i [[thread_position_in_grid]], «uint2|uint3» n [[threads_per_grid]]) {}"
    ),
    "no attribute": "kernel void k(uint i«| [[thread_index_in_threadgroup]]») {}",
    "attribute on helper": "«|kernel »void f(device int* p [[buffer(0)]]) {}" + USE,
    "buffer in thread": "kernel void k(«thread|constant» int& p [[buffer(0)]]) {}",
    "texture as buffer": "kernel void k(texture2d<float> t [[«buffer|texture»(0)]]) {}",
    "buffer twice": "kernel void k(device int* a [[buffer(1)]], constant int& b [[buffer(«1|2»)]]) {}",
    "arrays overlap": (
        "kernel void k(array<texture2d<float>, 3> a [[texture(0)]], depth2d<float> b [[texture(«2|3»)]]) {}"
    ),
    "buffer limit": "kernel void k(device int* a [[buffer(«31|30»)]]) {}",
    "sampler limit": "kernel void k(array<sampler, 2> a [[sampler(«15|14»)]]) {}",
    "id twice": (
        "struct Set { coherent(device) device int* a [[id(0)]]; texture2d<float> t [[id(«0|1»)]]; };"
        "kernel void k(constant Set& set [[buffer(0)]]) { *set.a = set.t.get_width(); }"
    ),
    "written depth": "kernel void k(«depth2d|texture2d»<float, access::write> t [[texture(0)]]) {}",
    "no position": "struct O { float4 p [[«user(p)|position, invariant»]]; }; vertex O v() { return {}; }",
    "matrix varying": (
        "struct O { float4 p [[position]]; «float2x2|float2» m [[user(m)]]; }; vertex O v() { return {}; }"
    ),
    "array varying": (
        "struct O { float4 p [[position]]; float a [[«user(a)|clip_distance»]] [2]; };"
        "vertex O v() { return {}; }"
    ),
    "patch of lines": "[[patch(«isoline|quad», 4)]] vertex void v() {}",
    "patch of no size": "[[patch(quad«|, 0»)]] vertex void v() {}",
    "patch too large": "[[patch(triangle, «33|32»)]] vertex void v() {}",
    "patch on a kernel": "[[patch(quad, 4)]] «kernel|vertex» void v() {}",
    "patch's number without a patch": "«|[[patch(quad, 4)]] »vertex void v(uint i [[patch_id]]) {}",
    "vertex's number in a patch": "[[patch(quad, 4)]] vertex void v(uint i [[«vertex_id|instance_id»]]) {}",
    "position in a quad": "[[patch(quad, 4)]] vertex void v(float«3|2» at [[position_in_patch]]) {}",
    "position in a triangle": "[[patch(triangle, 3)]] vertex void v(float«2|3» at [[position_in_patch]]) {}",
    "vertex input without index": (
        "struct I { float4 p«| [[attribute(0)]]»; }; vertex float4 v(I i [[stage_in]]) { return i.p; }"
    ),
    "varying twice": (
        "struct I { float a [[user(locn0)]]; float b [[user(locn0«|_1»)]]; };"
        "fragment void f(I i [[stage_in]]) {}"
    ),
    "interpolated integer": (
        "struct I { int a [[user(a), «center_perspective|flat»]]; }; fragment void f(I i [[stage_in]]) {}"
    ),
    "interpolant as value": (
        "struct I { interpolant<float, interpolation::perspective> a [[user(a)]]; };"
        "fragment float f(I i [[stage_in]]) { return i.a«|.interpolate_at_sample(1)»; }"
    ),
    "colour twice": (
        "struct O { float4 a [[color(0)]]; float4 b [[color(0)«|, index(1)»]]; };"
        "fragment O f() { return {}; }"
    ),
    "depth mode": "struct O { float d [[depth(«unchanged|any»)]]; }; fragment O f() { return {}; }",
    "early depth": (
        "struct O { float d [[«depth(any)|color(0)»]]; };"
        "[[early_fragment_tests]] fragment O f() { return {}; }"
    ),
    "signed sample mask": "struct O { «int|uint» m [[sample_mask]]; }; fragment O f() { return {}; }",
}
MESH = case("verify/metal_stand_in/mesh.metal")
RAYS = case("verify/metal_stand_in/rays.metal")
# The code, a part of it, and a mistake to put in that part's place.
CHANGES = {
    "mesh without position": (MESH, "[[position]]", "[[user(p)]]"),
    "layer of a mesh's vertex": (MESH, "float a [[user(a)]]", "uint a [[render_target_array_index]]"),
    "point size of a primitive": (MESH, "bool culled [[primitive_culled]]", "float size [[point_size]]"),
    "culled as integer": (MESH, "bool culled", "uint culled"),
    "name in vertex and primitive": (MESH, "uint layer", "uint a"),
    "too many vertices": (MESH, "P, 3,", "P, 257,"),
    "primitive of none": (MESH, "V, P, 3", "V, void, 3"),
    "strips": (MESH, "topology::triangle", "topology::triangle_strip"),
    "mesh in a kernel": (MESH, "[[mesh]]", "kernel"),
    "grid in a mesh": (MESH, "uint i [[", "mesh_grid_properties grid, uint i [["),
    "vertex number in a mesh": (MESH, "thread_index_in_threadgroup", "vertex_id"),
    "writable payload in a mesh": (MESH, "const object_data", "object_data"),
    "payload in device": (MESH, "object_data Load& given", "device Load& given"),
    "signed grid": (MESH, "uint3(1)", "int3(1)"),
    "atomic in a payload": (
        MESH,
        "given.n = 1",
        "atomic_store_explicit((object_data atomic_uint*)&given.n, 1u, memory_order_relaxed)",
    ),
    "rays without their header": (RAYS, "#include <metal_raytracing>", ""),
    "scene as texture": (RAYS, "[[buffer(0)]]", "[[texture(0)]]"),
    "scene without instances": (RAYS, "structure<instancing>", "structure<>"),
    "triangles without their tag": (RAYS, ", triangle_data>", ">"),
    "flags as a number": (RAYS, "1, params)", "1, 4u)"),
    "setting of another kind": (RAYS, "forced_opacity::opaque", "opacity_cull_mode::opaque"),
    "kind as a number": (RAYS, "intersection_type::triangle", "1u"),
    "candidate's distance": (RAYS, "candidate_triangle_distance", "candidate_distance"),
    "query copied": (RAYS, "q; ", "q; auto other = q; "),
    "query as member": (RAYS, "kernel", "struct S { intersection_query<instancing> q; }; kernel"),
}
PROGRAMS |= {
    name: code.replace(right, f"«{wrong}|{right}»") for name, (code, right, wrong) in CHANGES.items()
}
LOG = '#include <metal_logging>\nkernel void k() {{ os_log_default.log("{{ double; {}", float2(1)); }}'
PROGRAMS |= {
    "logged vector without width": LOG.format("%v2«|hl»f"),
    "logged string": LOG.format("«%s|%%s» %v2hlf"),
    "ordered constants": "fragment void f(«constant|device» int& i [[buffer(0), raster_order_group(0)]]) {}",
    "late coverage": (
        "«|[[early_fragment_tests]] »fragment void f(uint m [[sample_mask, post_depth_coverage]]) {}"
    ),
    "early stencil": (
        "struct O { uint s [[stencil]]; }; «[[early_fragment_tests]] |»fragment O f() { return {}; }"
    ),
    "barycentrics at a sample": (
        "fragment void f(float3 b [[barycentric_coord, «sample|center»_no_perspective]]) {}"
    ),
}
CASES = {name: KERNEL.replace("BODY", body) for name, body in STATEMENTS.items()} | PROGRAMS
# Statements, by the first version of Metal that allows them.
LATER = {
    "2.2": "v = t.sample(s, uv, min_lod_clamp(f)) + t.calculate_clamped_lod(s, uv)",
    "3.0": "atomic_fetch_add_explicit((device atomic_float*)&d.f, f, memory_order_relaxed)",
    "3.1": "rw.atomic_fetch_add(u2, uint4(1))",
    "3.2": (
        "coherent(device) device float& r = d.f;"
        "atomic_thread_fence(mem_flags::mem_device, memory_order_seq_cst)"
    ),
}
EARLIER = {"2.2": "2.1", "3.0": "2.4", "3.1": "3.0", "3.2": "3.1"}


def chosen(code, right):
    first, *parts = code.split("«")
    for part in parts:
        choices, rest = part.split("»")
        first += choices.split("|")[right] + rest
    return first


def check(folder, code, *flags):
    if not shutil.which("clang"):
        pytest.skip("clang is not installed; tests/run installs it")
    (folder / "shader.frag").write_text(HEADER + code)
    # -S leaves out site-packages, which the script must not need.
    command = [sys.executable, "-S", "-E", CHECK, *flags, "shader.frag"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize("name", CASES)
def test_a_mistake_is_rejected_and_its_correction_accepted(tmp_path, name):
    right, wrong = (check(tmp_path, chosen(CASES[name], each)) for each in (True, False))
    assert (right.returncode, right.stderr) == (0, "")
    assert wrong.returncode == 1
    assert "error: " in wrong.stderr


@pytest.mark.parametrize("version", LATER)
def test_a_feature_needs_its_version(tmp_path, version):
    code = KERNEL.replace("BODY", LATER[version])
    assert check(tmp_path, code, f"--version={version}").stderr == ""
    assert check(tmp_path, code, f"--version={EARLIER[version]}").returncode == 1


@pytest.mark.parametrize(
    ("code", "first", "before"), [(MESH, "3.0", "2.4"), (RAYS, "2.4", "2.3"), (LOG.format(""), "3.2", "3.1")]
)
def test_a_header_needs_its_version(tmp_path, code, first, before):
    assert check(tmp_path, code, f"--version={first}").stderr == ""
    assert check(tmp_path, code, f"--version={before}").returncode == 1


@pytest.mark.parametrize(
    ("body", "on_ios"),
    [
        ("u2 = as_type<uint2>(simd_vote::vote_t(simd_ballot(b)))", None),
        ("b = simd_any(b)", "2.2"),
        ("f = simd_sum(f)", "2.3"),
    ],
)
def test_ios_differs_from_macos(tmp_path, body, on_ios):
    code = KERNEL.replace("BODY", body)
    assert check(tmp_path, code, "--version=2.1").stderr == ""
    rejected = {None: "2.3", "2.2": "2.1", "2.3": "2.2"}[on_ios]
    assert check(tmp_path, code, f"--version={rejected}", "--ios").returncode == 1
    assert not on_ios or check(tmp_path, code, f"--version={on_ios}", "--ios").stderr == ""


def test_errors_have_the_lines_and_words_of_the_source(tmp_path):
    code = "void f(device int& i) {}\nkernel void k(\n    uint i [[oops]]) {\n    int x; f(x);\n}"
    errors = check(tmp_path, code).stderr
    assert "shader.frag:5: error: unknown attribute 'oops'" in errors
    assert "shader.frag:6:" in errors
    assert "'device'" in errors


def test_an_empty_or_missing_file_is_not_accepted(tmp_path):
    assert check(tmp_path, "").returncode == 1
    assert check(tmp_path, USE, "absent.metal").returncode == 2
