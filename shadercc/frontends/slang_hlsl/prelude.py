"""Definitions that go before the source, for what Slang lacks or gets wrong.

Each is added only if the source has its name, since Slang takes time to check them.
"""

from collections.abc import Collection

INCREMENT, DECREMENT = 1001, 1002  # as the member of OpArrayLength, they mark the use of a buffer's counter

_BUFFER = "__generic<T, L : IBufferDataLayout> extension RWStructuredBuffer<T, L> {{ [ForceInline] {} }}"
_COUNT = "spirv_asm {{ result:$$uint = OpArrayLength $this {} }}"
_UP, _DOWN = _COUNT.format(INCREMENT), _COUNT.format(DECREMENT)
_DEMOTE = """spirv_asm {
    OpExtension "SPV_EXT_demote_to_helper_invocation";
    OpCapability DemoteToHelperInvocation;
    OpDemoteToHelperInvocation
};"""

_DEFINITIONS = {
    "shadercc_discard": f"[ForceInline] void shadercc_discard() {{ {_DEMOTE} }}",
    "clip": f"""
        [ForceInline] void clip(float x) {{ if (x < 0) {_DEMOTE} }}
        [ForceInline] void clip<let N : int>(vector<float, N> x) {{ if (any(x < 0)) {_DEMOTE} }}
        [ForceInline] void clip<let R : int, let C : int>(matrix<float, R, C> x) {{
            [ForceUnroll] for (int row = 0; row < R; row++) clip(x[row]);
        }}""",
    "shadercc_IncrementCounter": _BUFFER.format(f"uint shadercc_IncrementCounter() {{ return {_UP}; }}"),
    "shadercc_DecrementCounter": _BUFFER.format(f"uint shadercc_DecrementCounter() {{ return {_DOWN}; }}"),
    "Append": _BUFFER.format(f"void Append(T value) {{ uint at = {_UP}; this[at] = value; }}"),
    "Consume": _BUFFER.format(f"T Consume() {{ uint at = {_DOWN}; return this[at]; }}"),
}


def prelude(names: Collection[str]) -> str:
    return "\n".join(text for name, text in _DEFINITIONS.items() if name in names)
