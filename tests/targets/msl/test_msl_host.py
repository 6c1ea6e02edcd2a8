"""What Apple's compiler and Metal's validation ask for, beyond code that is valid C++.

Each test also takes its remedy away, to show that the stand-in would notice.
"""

import re
from dataclasses import replace

import pytest

import shadercc
from shadercc.verify.failures import Rejected
from shadercc.verify.runners.metal.stages import compute
from tests.support.cases import case
from tests.support.native import assembled, spirv
from tests.support.runners.metal import dispatched, loaded, module, msl
from tests.support.shaders import assert_same, plain_and_optimised

WORDS = "layout(binding = 0) buffer B { uint v[]; };"
COUNT = f"{WORDS} void main() {{ v[gl_LocalInvocationIndex] = 1u; }}"
LIMIT = re.compile(r"\[\[max_total_threads_per_threadgroup\((.*)\)\]\]")


def thread_limit(result):
    return loaded(result, {0: b""})[0].thread_limit


def test_a_large_workgroup_states_its_threads():
    result = msl(f"layout(local_size_x = 16, local_size_y = 2, local_size_z = 3) in; {COUNT}")
    assert LIMIT.search(result.code)[1] == "96"
    assert dispatched(result, {0: bytes(400)}, "u4").sum() == 96
    for wrong in ("", "[[max_total_threads_per_threadgroup(95)]]"):
        with pytest.raises(Rejected, match="96 threads need a higher max_total_threads"):
            dispatched(replace(result, code=LIMIT.sub(wrong, result.code)), {0: bytes(400)})


@pytest.mark.parametrize(
    ("stage", "rest"),
    [
        ("task", "void main() { EmitMeshTasksEXT(1, 1, 1); }"),
        ("mesh", "layout(points, max_vertices = 1, max_primitives = 1) out; void main() {}"),
    ],
)
def test_object_and_mesh_functions_state_their_threads(stage, rest):
    result = msl(f"#extension GL_EXT_mesh_shader : require\nlayout(local_size_x = 128) in; {rest}", stage)
    assert thread_limit(result) == 128


def test_a_size_from_a_function_constant_leaves_the_limit_to_the_host():
    source = f"layout(local_size_x = 64, local_size_x_id = 3) in; {COUNT}"
    result = msl(source)
    assert not LIMIT.search(result.code)
    assert result.reflection.workgroup_size_constants == (3, None, None)
    assert dispatched(result, {0: bytes(400)}, "u4").sum() == 64
    assert thread_limit(shadercc.translate(module(source), "msl30", constants={3: 80})) == 80


def test_a_size_from_a_macro_sets_the_limit():
    result = msl(f"""layout(local_size_x = 8, local_size_x_id = 3, local_size_y = 5) in; {WORDS}
    shared uint s[gl_WorkGroupSize.x]; void main() {{ s[0] = 1u; v[0] = s[0]; }}""")
    assert thread_limit(result) == 40
    defined = replace(result, code=f"#define SHADERCC_CONSTANT_3 20\n{result.code}")
    assert thread_limit(defined) == 100


def test_a_size_that_the_host_could_not_compute_is_fixed():
    source = shadercc.loads(case("targets/msl/program_scope/size_by_formula.spvasm"))
    result = shadercc.translate(source, "msl30")
    assert (result.reflection.workgroup_size, result.reflection.constants) == ((64, 1, 1), ())
    assert "'HALF_WIDTH' is in a formula for the workgroup's size" in result.warnings[0]
    assert thread_limit(shadercc.translate(source, "msl30", constants={7: 50})) == 100


@pytest.mark.parametrize(
    ("members", "in_source", "in_metal"),
    [
        ("mat4 m; float f;", 68, 80),
        ("float f; float g;", 8, 8),
        ("vec3 v; float f;", 16, 16),
        ("float f; vec3 v;", 28, 32),
        ("vec4 v; float f; float rest[];", 20, 32),
        ("float f; vec2 rest[];", 8, 16),
    ],
)
@pytest.mark.parametrize("argument_buffers", [False, True])
def test_a_buffer_has_the_size_that_validation_asks_for(members, in_source, in_metal, argument_buffers):
    source = f"layout(binding = 0) buffer B {{ {members} }}; void main() {{ f = 1.0; }}"
    result = msl(source, argument_buffers=argument_buffers)
    (resource,) = result.reflection.resources
    assert (resource.block.size, resource.slots[0].min_binding_size) == (in_source, in_metal)
    assert dispatched(result, {0: bytes(in_metal)}).sum() == 1
    short = replace(resource, slots=(replace(resource.slots[0], min_binding_size=in_metal - 1),))
    with pytest.raises(Rejected, match=f"needs {in_metal} bytes"):
        dispatched(replace(result, reflection=replace(result.reflection, resources=(short,))), {0: bytes(80)})


def test_push_constants_have_that_size_too(verifier):
    source = "layout(push_constant) uniform P { mat4 m; float s; }; void main() { gl_Position = m[0] * s; }"
    assert msl(source, "vert").reflection.resources[0].slots[0].min_binding_size == 80
    assert_same(verifier, spirv(source, "vert"), "msl30")


def test_a_ballot_fits_the_votes_of_ios():
    source = f"""#extension GL_KHR_shader_subgroup_ballot : require
    layout(local_size_x = 8) in; {WORDS}
    void main() {{ uvec4 b = subgroupBallot(gl_LocalInvocationIndex < 3u); v[0] = b.x; v[1] = b.y; }}"""
    function, bindings, size = loaded(msl(source, target="msl22", platform="ios"), {0: b"\1" * 8}, "ios")
    compute.dispatch(function, bindings, size)
    assert bindings.memory[0].view("u4").tolist() == [7, 0]
    with pytest.raises(Rejected, match="as_type"):
        loaded(msl(source, target="msl22"), platform="ios")


@plain_and_optimised
def test_tables_of_matrices_need_no_constructor(verifier, prepare):
    assert_same(verifier, prepare(spirv(case("targets/msl/program_scope/tables.comp"))), "msl21")


def test_derived_constants_need_no_constructor():
    result = shadercc.translate(
        shadercc.loads(assembled(case("targets/msl/program_scope/derived.spvasm"))), "msl21"
    )
    assert dispatched(result, {0: bytes(16)}).tolist() == [1, 3, 4, 5]
    flipped = replace(result, code=result.code.replace(": true;", ": false;"))
    assert dispatched(flipped, {0: bytes(16)}).tolist() == [1, 5, 6, 5]


IO = "layout(location = 0) in vec4 a; layout(location = 0) out vec4 b;"
SAFE, PRECISE_FUNCTIONS = "-fno-fast-math", "-fmetal-math-fp32-functions=precise"
MATH = {
    "plain": ("void main() { b = a * a + max(a, 0.0); }", (), (), ()),
    "precise": ("void main() { precise vec4 p = a * a + a; b = p; }", (SAFE,), (), ("safe", "OFF")),
    "isnan": ("void main() { b = vec4(isnan(a / a)); }", (SAFE,), (PRECISE_FUNCTIONS,), ("safe",)),
    "isinf": ("void main() { b = vec4(isinf(1.0 / a)); }", (SAFE,), (PRECISE_FUNCTIONS,), ("safe",)),
    "infinity": ("void main() { b = min(a, vec4(1.0 / 0.0)); }", (SAFE,), (PRECISE_FUNCTIONS,), ("safe",)),
    "invariant varying": ("invariant b; void main() { b = a * a + a; }", (SAFE,), (), ("safe", "OFF")),
    "invariant position": (
        "invariant gl_Position; void main() { gl_Position = a * a + a; }",
        ("-fpreserve-invariance",),
        ("-fpreserve-invariance",),
        (),
    ),
}


@pytest.mark.parametrize("name", MATH)
def test_what_the_compiler_must_be_told_is_in_the_code_or_the_reflection(name):
    source, old_flags, new_flags, pragmas = MATH[name]
    old, new = (msl(IO + source, "vert", target) for target in ("msl31", "msl32"))
    assert (old.reflection.compiler_flags, new.reflection.compiler_flags) == (old_flags, new_flags)
    assert not old.warnings
    assert not new.warnings
    assert "math_mode" not in old.code
    before_library = new.code.partition("#include")[0]
    assert tuple(re.findall(r"#pragma .*?(safe|OFF)", before_library)) == pragmas


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (IO + MATH["precise"][0], "msl30"),
        (IO + MATH["invariant position"][0], "msl30"),
        ('#extension GL_EXT_debug_printf : require\nvoid main() { debugPrintfEXT("here"); }', "msl32"),
    ],
)
def test_the_stand_in_asks_for_the_flags(source, target):
    result = msl(source, "vert", target)
    function = loaded(result)[0]
    function.require_flags(result.reflection.compiler_flags)
    with pytest.raises(Rejected, match=f"needs {result.reflection.compiler_flags[0]}"):
        function.require_flags(())
