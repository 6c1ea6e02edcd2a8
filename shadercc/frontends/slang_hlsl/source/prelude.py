"""Definitions that are added to the source, for what Slang lacks or gets wrong.

Each is added only if the source has its name or its operator, since Slang takes time to check them.
"""

from collections.abc import Iterator

from shadercc.frontends.hlsl.intrinsics import DEFINITIONS
from shadercc.frontends.hlsl.syntax.tokens import split

PRELUDE = "shadercc-prelude"  # the file name that Slang is given for these definitions

# As the member of an OpArrayLength, these mark a use of a buffer's counter, and a word that is loaded only so
# that Slang declares its buffer.
INCREMENT, DECREMENT, KEEP = 1001, 1002, 1003

_BUFFER = "__generic<T, L : IBufferDataLayout> extension RWStructuredBuffer<T, L> {{ [ForceInline] {} }}"
_COUNT = "spirv_asm {{ result:$$uint = OpArrayLength $this {} }}"
_UP, _DOWN = _COUNT.format(INCREMENT), _COUNT.format(DECREMENT)
_DEMOTE = """spirv_asm {
    OpExtension "SPV_EXT_demote_to_helper_invocation";
    OpCapability DemoteToHelperInvocation;
    OpDemoteToHelperInvocation
};"""


def _for_vectors(name: str, result: str, parameter: str) -> str:
    return "".join(
        f"[ForceInline] {result}{count} shadercc_{name}({parameter}{count} x) {{ return {result}{count}("
        f"{', '.join(f'shadercc_{name}(x.{each})' for each in 'xyzw'[:count])}); }}\n"
        for count in (2, 3, 4)
    )


# These replace Slang's functions of the same names.
INTRINSICS = {
    **DEFINITIONS,
    "clip": f"""
        [ForceInline] void shadercc_clip(float x) {{ if (x < 0) {_DEMOTE} }}
        [ForceInline] void shadercc_clip<let N : int>(vector<float, N> x) {{ if (any(x < 0)) {_DEMOTE} }}
        [ForceInline] void shadercc_clip<let R : int, let C : int>(matrix<float, R, C> x) {{
            [ForceUnroll] for (int row = 0; row < R; row++) shadercc_clip(x[row]);
        }}""",
    # Slang's own need 16-bit types.
    "f16tof32": _for_vectors("f16tof32", "float", "uint")
    + """[ForceInline] float shadercc_f16tof32(uint x) {
            return (spirv_asm { result:$$float2 = OpExtInst glsl450 UnpackHalf2x16 $x }).x;
        }""",
    "f32tof16": _for_vectors("f32tof16", "uint", "float")
    + """[ForceInline] uint shadercc_f32tof16(float x) {
            float2 pair = float2(x, 0);
            return spirv_asm { result:$$uint = OpExtInst glsl450 PackHalf2x16 $pair };
        }""",
    # Before SPIR-V 1.4, Slang makes a plain store of an exchange in a buffer.
    "InterlockedExchange": "".join(
        f"[ForceInline] void shadercc_InterlockedExchange(__ref {type} place, {type} value, out {type} old) "
        f"{{ old = spirv_asm {{ result:$${type} = OpAtomicExchange &place Device None $value }}; }}\n"
        for type in ("int", "uint", "float", "int64_t", "uint64_t")
    )
    + "extension RWByteAddressBuffer {"
    + "".join(
        f"[ForceInline] void shadercc_InterlockedExchange(uint at, {type} value, out {type} old) "
        "{ uint was; ::shadercc_InterlockedExchange("
        f"__getEquivalentStructuredBuffer<uint>(this)[at / 4], asuint(value), was); old = as{type}(was); }}\n"
        for type in ("int", "uint")
    )
    + "}",
    "dst": "float4 shadercc_dst(float4 a, float4 b) { return float4(1, a.y * b.y, a.z, b.w); }",
    "frexp": "".join(
        f"float{n} shadercc_frexp(float{n} x, out float{n} exponent) "
        f"{{ int{n} whole; float{n} fraction = frexp(x, whole); exponent = whole; return fraction; }}\n"
        f"float{n} shadercc_frexp(float{n} x, out int{n} exponent) {{ return frexp(x, exponent); }}\n"
        for n in ("", 2, 3, 4)
    ),
    "asdouble": "".join(
        f"double{n} shadercc_asdouble(uint{n} low, uint{n} high) {{ return double{n}("
        f"{', '.join(f'asdouble(low.{each}, high.{each})' for each in 'xyzw'[: int(n or 1)])}); }}\n"
        for n in ("", "2", "3", "4")
    ),
}


def _compound_assignments(operator: str) -> Iterator[str]:
    """Defines a compound assignment for mixed types.

    Slang converts the right side to the left's type first, so that `count *= 0.5` would give 0.
    """
    pairs = [("int", "float"), ("uint", "float"), *[("int", "uint")] * (operator in "/%")]
    for left, right in pairs:
        vector = f"vector<{left}, N>"
        for generic, target, source, common in (
            ("", left, right, right),
            ("<let N : int>", vector, right, f"vector<{right}, N>"),
            ("<let N : int>", vector, f"vector<{right}, N>", f"vector<{right}, N>"),
        ):
            yield (
                f"[ForceInline] {target} operator{operator}={generic}(inout {target} a, {source} b) "
                f"{{ a = {target}({common}(a) {operator} b); return a; }}\n"
            )


def _signed_atomics(name: str) -> str:
    """Defines a signed atomic minimum or maximum on raw buffers, where Slang always compares as unsigned."""
    call = f"::{name}(__getEquivalentStructuredBuffer<int>(this)[at / 4], value"
    return f"""extension RWByteAddressBuffer {{
        [ForceInline] void {name}(uint at, int value) {{ {call}); }}
        [ForceInline] void {name}(uint at, int value, out int old) {{ {call}, old); }}
        [ForceInline] void {name}(uint at, int value, out uint old) {{ int was; {call}, was); old = was; }}
    }}"""


_DEFINITIONS = {
    **{f"shadercc_{name}": text for name, text in INTRINSICS.items()},
    **{f"{operator}=": "".join(_compound_assignments(operator)) for operator in "+-*/%"},
    **{name: _signed_atomics(name) for name in ("InterlockedMin", "InterlockedMax")},
    "~": """
        [ForceInline] __prefix int operator~(bool x) { return ~int(x); }
        [ForceInline] __prefix vector<int, N> operator~<let N : int>(vector<bool, N> x) {
            return ~vector<int, N>(x);
        }""",
    "shadercc_choose": """
        [ForceInline] T shadercc_choose<T>(bool is_a, T a, T b) { return is_a ? a : b; }
        [ForceInline] vector<T, N> shadercc_choose<T, let N : int>(
            vector<bool, N> is_a, vector<T, N> a, vector<T, N> b
        ) { return select(is_a, a, b); }""",
    "shadercc_discard": f"[ForceInline] void shadercc_discard() {{ {_DEMOTE} }}",
    "shadercc_keep": "[ForceInline] void shadercc_keep(uint word) "
    f"{{ spirv_asm {{ %length:$$uint = OpArrayLength $word {KEEP} }}; }}",
    "shadercc_IncrementCounter": _BUFFER.format(f"uint shadercc_IncrementCounter() {{ return {_UP}; }}"),
    "shadercc_DecrementCounter": _BUFFER.format(f"uint shadercc_DecrementCounter() {{ return {_DOWN}; }}"),
    "Append": _BUFFER.format(f"void Append(T value) {{ uint at = {_UP}; this[at] = value; }}"),
    "Consume": _BUFFER.format(f"T Consume() {{ uint at = {_DOWN}; return this[at]; }}"),
}


def prelude(source: str) -> str:
    names = set(split(source))
    return "\n".join(text for name, text in _DEFINITIONS.items() if name in names)
