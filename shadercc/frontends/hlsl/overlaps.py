"""Refuses two resources at one register if an entry point uses both, as Direct3D's compilers do.

Shared headers often declare several at one register, for different shaders. That is legal.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache

from shadercc.errors import ShaderError, SourceLocation
from shadercc.frontends.hlsl.declarations import PreprocessedHlsl
from shadercc.frontends.hlsl.interface import entry_points
from shadercc.frontends.hlsl.registers import register_count
from shadercc.spirv.binary import read_binary
from shadercc.spirv.editing import Editor
from shadercc.spirv.hlsl_notes import COUNTER, Register, parse_register

# The operands that may be a resource or a function. Others may be literals, which could be mistaken for ids.
_USES = {
    **dict.fromkeys(("OpLoad", "OpCopyObject", "OpArrayLength", "OpImageTexelPointer"), slice(1)),
    **dict.fromkeys(("OpAccessChain", "OpInBoundsAccessChain"), slice(1)),
    **dict.fromkeys(("OpFunctionCall", "OpSelect", "OpPhi"), slice(None)),
    "OpStore": slice(2),
}


def check_overlaps(
    editor: Editor, declared: PreprocessedHlsl, optimized: Callable[[], bytes], file: str
) -> None:
    """Raises an error if an entry point uses two resources at one register.

    Uses in dead code do not count, so `optimized` compiles the source again before anything is refused.
    """
    overlaps = list(_overlaps(editor, declared))
    used = _used_names(editor).values() if overlaps else ()
    live = cache(lambda: _used_names(Editor(read_binary(optimized(), file))).values())
    for first, second, register in overlaps:
        pair = {first.rpartition(".")[2], second.rpartition(".")[2]}
        if any(pair <= each for each in used) and any(pair <= each for each in live()):
            locations = [each.token.location for each in declared.source.globals if each.name in pair]
            cause = f"'{first}' and '{second}' are both used, and both have the register {register}"
            raise ShaderError(
                f"{cause}; move one of them", locations[-1] if locations else SourceLocation(file)
            )


def _overlaps(editor: Editor, declared: PreprocessedHlsl) -> Iterator[tuple[str, str, Register]]:
    """Yields pairs of names, with the first register that they share. `vk::binding` overrides a register."""
    resources = []
    for each in editor.globals:
        if "Binding" in editor.decorations[each.id]:
            register, name = (
                parse_register(editor.text(each.id, "UserSemantic")),
                editor.names.get(each.id, ""),
            )
            if register and register.kind != COUNTER and name not in declared.with_bindings:
                resources.append((register, name, register.number + register_count(editor, each)))
    open_runs: dict[tuple[str, int], list[tuple[str, int]]] = defaultdict(list)
    for register, name, end in sorted(resources, key=lambda each: each[0]):
        runs = open_runs[register.kind, register.space]
        runs[:] = (each for each in runs if each[1] > register.number)
        yield from ((other, name, register) for other, _ in runs)
        runs.append((name, end))


def _used_names(editor: Editor) -> dict[int, set[str]]:
    """Returns the names, without namespaces, of the globals that each entry point's function reaches."""
    mentions: dict[int, set[int]] = {}
    for each in editor.code:
        if each.name == "OpFunction":
            current = mentions[each.id] = set()
        elif each.name in _USES:
            current.update(each.words[_USES[each.name]])
    names = {
        e.id: editor.names.get(e.id, "").rpartition(".")[2] for e in editor.globals if e.name == "OpVariable"
    }
    used = {}
    for entry in entry_points(editor):
        reached, waiting = set[int](), [entry.words[1]]
        while waiting:
            new = mentions.get(waiting.pop(), set()) - reached
            reached |= new
            waiting += new
        used[entry.words[1]] = {names[id] for id in reached & names.keys()}
    return used
