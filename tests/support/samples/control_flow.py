"""Compute shaders with difficult control flow, which read and write the eight ints of one buffer."""

from tests.support.cases import case
from tests.support.native import assembled, spirv
from tests.support.samples.snippets import BUFFER
from tests.support.shaders import kernel

# Each case is a shader, the numbers that it starts with, and those that it must end with.
FROM_GLSL = {
    "nested loops with break, continue and return": (
        case("targets/control_flow/nested_loops.comp"),
        [11],
        [11, 304],
    ),
    "do-while with continue": (
        "void main() { int i = 0; do { if (++i == 2) continue; d[1] += i; } while (i < d[0]); }",
        [4],
        [4, 8],
    ),
    "switch falling through default, with continue inside": (
        case("targets/control_flow/switch_fall_through.comp"),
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
    "a load is not moved past a call that writes": (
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
    "a variable keeps its value between iterations": (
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
        case("targets/control_flow/simultaneous_phis.spvasm"),
        [4],
        [4, 2, 1, 3, 4],
    ),
    "a loop is left from inside a switch": (
        case("targets/control_flow/loop_exit_in_switch.spvasm"),
        [],
        [2, 7],
    ),
    "an early exit from an if skips its remainder": (
        case("targets/control_flow/early_exit_from_if.spvasm"),
        [6],
        [6, 1, 0],
    ),
    "two arms meet before their merge": (
        case("targets/control_flow/arms_meet_early.spvasm"),
        [2],
        [2, 3, 9],
    ),
    "phis apply where a case falls through": (
        case("targets/control_flow/phis_at_fall_through.spvasm"),
        [1],
        [1, 6],
    ),
    "the continue block uses a value of the body": (
        case("targets/control_flow/continue_uses_body.spvasm"),
        [],
        [8, 15],
    ),
}


def glsl_with_inputs(name):
    """Compiles a case of FROM_GLSL that first stores its own inputs, since a verifier chooses others."""
    source, before, _ = FROM_GLSL[name]
    setup = "".join(f"d[{at}] = {number};" for at, number in enumerate(before))
    return spirv(BUFFER + source.replace("void main() {", f"void main() {{ {setup}"))


def assembly_with_inputs(name):
    """Assembles a case of FROM_ASSEMBLY that first stores its own inputs."""
    body, before, _ = FROM_ASSEMBLY[name]
    setup = "".join(f"OpStore %at_{at} %int_{number}\n" for at, number in enumerate(before))
    return assembled(kernel(setup + body))
