"""Control flow, phis and the order of effects, checked by running them."""

import pytest

from tests.support.native import assembled, assert_compiles, spirv, translated
from tests.support.shaders import kernel, on_compute_targets, plain_and_optimised, run_ints

BUFFER = "layout(binding = 0) buffer Data { int d[8]; };\n"

# Each has the shader, the numbers that it starts with, and those that it must end with.
FROM_GLSL = {
    "nested loops with break, continue and return": (
        """int find(int limit) {
            for (int i = 1; ; i++) {
                for (int j = 1; j < 10; j++) {
                    if (j == i) continue;
                    if (j > i + 1) break;
                    if (i * j > limit) return 100 * i + j;
                }
            }
        }
        void main() { d[1] = find(d[0]); }""",
        [11],
        [11, 304],
    ),
    "do-while with continue": (
        "void main() { int i = 0; do { if (++i == 2) continue; d[1] += i; } while (i < d[0]); }",
        [4],
        [4, 8],
    ),
    "switch falling through default, with continue inside": (
        """void main() {
            for (int i = 0; i < d[0]; i++) {
                switch (uint(i)) {
                case 0u: d[1] += 1;
                default: d[2] += 1;
                case 2u: d[3] += 1; break;
                case 3u: continue;
                }
                d[4] += 1;
            }
        }""",
        [5],
        [5, 1, 3, 4, 4],
    ),
    "return from a switch in a loop": (
        """int f() { for (int i = 0; i < 9; i++) { switch (d[i]) { case 7: return i; case 1: break; } }
        return -1; }
        void main() { d[3] = f(); }""",
        [1, 0, 7],
        [1, 0, 7, 2],
    ),
    "loop-carried swap": (
        """void main() {
            int a = d[1], b = d[2];
            for (int i = 0; i < d[0]; i++) { int t = a; a = b; b = t + 1; }
            d[1] = a; d[2] = b;
        }""",
        [3, 10, 20],
        [3, 21, 12],
    ),
    "a load is not moved past a store that may alias it": (
        "void main() { int old = d[d[0]]; d[2] = 5; d[3] = old; }",
        [2, 0, 9],
        [2, 0, 5, 9],
    ),
    "an index is taken before its increment": (
        "void main() { int i = d[0]; d[i++] = 7; d[i++] = 8; d[0] = i; }",
        [1],
        [3, 7, 8],
    ),
    "a call's writes are not passed by a load": (
        "int g; int bump() { return ++g; }"
        "void main() { g = d[0]; int a = g; d[1] = a * 10 + bump(); d[2] = g; }",
        [4],
        [4, 45, 5],
    ),
    "short circuits skip their effects": (
        """bool mark(int i) { d[i] = 1; return true; }
        void main() { if (d[0] > 5 && mark(1)) d[2] = 1; if (d[0] > 5 || mark(3)) d[4] = 1; }""",
        [2],
        [2, 0, 0, 1, 1],
    ),
    "a step that branches runs after continue": (
        """void main() {
            for (int i = 0; i < d[0]; i += i > 1 && d[3]++ >= 0 ? 2 : 1) { if (i == 1) continue; d[1] += i; }
        }""",
        [7],
        [7, 12, 0, 3],
    ),
    "a variable keeps its value between passes": (
        "void main() { int kept;"
        "for (int i = 0; i < d[0]; i++) { if (i == 0) kept = 6; else d[i] = kept++; } }",
        [3],
        [3, 6, 7],
    ),
    "inout parameters, and arrays and structs by value": (
        """struct S { int a[2]; int b; };
        void change(inout S s, S copy) { s.a[1] = 9; copy.b = 1; s.b += copy.a[1]; }
        void main() { S s = S(int[2](d[0], d[1]), 10); S t = s; change(s, s); d[2] = s.a[1]; d[3] = s.b;
        d[4] = t.a[1]; }""",
        [1, 2],
        [1, 2, 9, 12, 2],
    ),
}

FROM_ASSEMBLY = {
    "phis copy simultaneously, and the last values outlive the loop": (
        """%n = OpLoad %int %at_0 OpBranch %loop
        %loop = OpLabel
        %a = OpPhi %int %int_1 %entry %b %loop
        %b = OpPhi %int %int_2 %entry %a %loop
        %i = OpPhi %int %int_0 %entry %next %loop
        %next = OpIAdd %int %i %int_1
        %more = OpSLessThan %bool %next %n
        OpLoopMerge %done %loop None
        OpBranchConditional %more %loop %done
        %done = OpLabel OpStore %at_1 %a OpStore %at_2 %b OpStore %at_3 %i OpStore %at_4 %next""",
        [4],
        [4, 2, 1, 3, 4],
    ),
    "a loop is left from inside a switch": (
        """OpBranch %loop
        %loop = OpLabel %i = OpPhi %int %int_0 %entry %next %step
        OpLoopMerge %done %step None OpBranch %body
        %body = OpLabel OpSelectionMerge %after None OpSwitch %i %after 3 %leave
        %leave = OpLabel OpBranch %done
        %after = OpLabel OpStore %at_0 %i OpBranch %step
        %step = OpLabel %next = OpIAdd %int %i %int_1 %more = OpSLessThan %bool %next %int_10
        OpBranchConditional %more %loop %done
        %done = OpLabel %how = OpPhi %int %int_7 %leave %int_8 %step OpStore %at_1 %how""",
        [],
        [2, 7],
    ),
    "an early exit from an if skips its remainder": (
        """%x = OpLoad %int %at_0 %some = OpSGreaterThan %bool %x %int_0
        %many = OpSGreaterThan %bool %x %int_5
        OpSelectionMerge %done None OpBranchConditional %some %first %done
        %first = OpLabel OpStore %at_1 %int_1 OpBranchConditional %many %done %second
        %second = OpLabel OpStore %at_2 %int_1 OpBranch %done
        %done = OpLabel""",
        [6],
        [6, 1, 0],
    ),
    "two arms meet before their merge": (
        """%x = OpLoad %int %at_0 %some = OpSGreaterThan %bool %x %int_0
        %many = OpSGreaterThan %bool %x %int_5
        OpSelectionMerge %done None OpBranchConditional %some %then %else
        %then = OpLabel OpBranchConditional %many %done %shared
        %else = OpLabel OpBranch %shared
        %shared = OpLabel %from = OpPhi %int %int_3 %then %int_4 %else OpStore %at_1 %from OpBranch %done
        %done = OpLabel %last = OpPhi %int %int_8 %then %int_9 %shared OpStore %at_2 %last""",
        [2],
        [2, 3, 9],
    ),
    "phis apply where a case falls through": (
        """%x = OpLoad %int %at_0 OpSelectionMerge %done None OpSwitch %x %done 1 %one 2 %two
        %one = OpLabel OpBranch %two
        %two = OpLabel %from = OpPhi %int %int_5 %entry %int_6 %one OpStore %at_1 %from OpBranch %done
        %done = OpLabel""",
        [1],
        [1, 6],
    ),
    "the continue block uses a value of the body": (
        """OpBranch %loop
        %loop = OpLabel %i = OpPhi %int %int_1 %entry %next %step %more = OpSLessThan %bool %i %int_10
        OpLoopMerge %done %step None OpBranchConditional %more %body %done
        %body = OpLabel %twice = OpIMul %int %i %int_2 %skips = OpIEqual %bool %i %int_3
        OpBranchConditional %skips %step %rest
        %rest = OpLabel %sum = OpLoad %int %at_0 %total = OpIAdd %int %sum %i OpStore %at_0 %total
        OpBranch %step
        %step = OpLabel %next = OpIAdd %int %twice %int_1 OpBranch %loop
        %done = OpLabel OpStore %at_1 %i""",
        [],
        [8, 15],
    ),
}


def padded(numbers):
    return [*numbers, *[0] * (8 - len(numbers))]


@on_compute_targets
@plain_and_optimised
@pytest.mark.parametrize("name", FROM_GLSL)
def test_compiled(gl, name, prepare, target):
    source, before, after = FROM_GLSL[name]
    assert run_ints(gl, prepare(spirv(BUFFER + source)), target, before) == padded(after)


@on_compute_targets
@pytest.mark.parametrize("name", FROM_ASSEMBLY)
def test_assembled(gl, name, target):
    """Not optimised: spirv-opt itself miscompiles arms that meet before their merge."""
    body, before, after = FROM_ASSEMBLY[name]
    assert run_ints(gl, assembled(kernel(body)), target, before) == padded(after)


@on_compute_targets
def test_pointer_arguments_alias(gl, target):
    text = kernel(
        """%x = OpVariable %ptr_local Function %int_1 ; code
        %both = OpFunctionCall %int %set_then_get %x %x OpStore %at_0 %both
        %global = OpFunctionCall %int %set_then_get_global %g OpStore %at_1 %global""",
        declarations="""%ptr_private = OpTypePointer Private %int %g = OpVariable %ptr_private Private %int_2
        %fn_2 = OpTypeFunction %int %ptr_local %ptr_local %fn_1 = OpTypeFunction %int %ptr_private""",
        functions="""%set_then_get = OpFunction %int None %fn_2
        %a = OpFunctionParameter %ptr_local %b = OpFunctionParameter %ptr_local %l1 = OpLabel
        OpStore %a %int_7 %got = OpLoad %int %b OpReturnValue %got OpFunctionEnd
        %set_then_get_global = OpFunction %int None %fn_1 %p = OpFunctionParameter %ptr_private %l2 = OpLabel
        OpStore %p %int_9 %seen = OpLoad %int %g OpReturnValue %seen OpFunctionEnd""",
    )
    assert run_ints(gl, assembled(text), target, []) == padded([7, 9])


@on_compute_targets
@plain_and_optimised
def test_workgroup_memory_barriers_and_atomics(gl, prepare, target):
    source = """layout(local_size_x = 4) in; shared int mine[4]; shared uint largest;
    void main() {
        int me = int(gl_LocalInvocationIndex);
        mine[me] = d[me]; largest = 0u;
        barrier();
        atomicMax(largest, uint(mine[me])); atomicAdd(d[4], mine[me]); atomicMin(d[5], mine[me]);
        barrier();
        d[me] = mine[3 - me];
        if (me == 0) { d[6] = int(largest); d[7] = atomicCompSwap(d[7], 0, 5) + 1; }
    }"""
    assert run_ints(gl, prepare(spirv(BUFFER + source)), target, [1, -2, 3, 4]) == [4, 3, -2, 1, 6, -2, -2, 1]


def test_deep_nesting():
    """Compiled only: llvmpipe ignores conditions that are nested this deep."""
    source = "void main() {" + "".join(f"if (d[0] > {n}) {{ d[1]++;" for n in range(300)) + "}" * 301
    result = translated(BUFFER + source, "glsl450")
    assert result.code.count("if (") == 300
    assert_compiles(result)
