"""Compiles a translation from HLSL to SPIR-V: with DXC where it is installed, and otherwise with Slang."""

import re
from collections.abc import Callable
from contextlib import suppress

from shadercc.errors import ShaderError, UnsupportedError
from shadercc.frontends import slang_hlsl
from shadercc.frontends.dispatch import identity
from shadercc.frontends.dxc import AS_ON_DIRECT3D, library
from shadercc.frontends.hlsl.comparisons import repair_comparisons
from shadercc.frontends.hlsl.declarations import PreprocessedHlsl, uses_16bit_types
from shadercc.frontends.hlsl.image_formats import forget_guessed_formats
from shadercc.frontends.hlsl.registers import SHIFT_OF_CLASS
from shadercc.frontends.recipe import STAGES, Recipe
from shadercc.sources.file_system import NO_FILES
from shadercc.sources.includes import Includes
from shadercc.spirv.binary import read_binary, write_binary
from shadercc.spirv.editing import Editor
from shadercc.spirv.hlsl_notes import without_notes
from shadercc.targets.hlsl.model import ShaderModel
from shadercc.verify.failures import CannotRun, Rejected

Compiler = Callable[[str, str, ShaderModel], bytes]  # takes the text, its stage and its shader model

# Direct3D numbers each class of register by itself; in Vulkan they share a set.
_SHIFTS = {"b": 0, "t": 1000, "s": 2000, "u": 3000}
_FOR_DXC = [
    *("-spirv", "-fspv-target-env=vulkan1.3", *AS_ON_DIRECT3D),
    *(word for register, shift in _SHIFTS.items() for word in (f"-fvk-{register}-shift", str(shift), "all")),
]
# Valid HLSL that Slang refuses: vectors of clip distances, and sample positions.
_SLANG_LACKS = re.compile(r"not valid for system value|features that are not available")


def vulkan_binding(register: str, number: int) -> int:
    return _SHIFTS[register] + number


def installed_compiler() -> Compiler:
    """Chooses DXC or Slang, and loads it now so that loading counts against no shader's time limit."""
    compiler = with_dxc if identity("dxc.library") else with_slang
    compiler("[numthreads(1, 1, 1)] void main() {}", "compute", ShaderModel("hlsl60"))
    return compiler


def _refuse_counters(source: str) -> None:
    if re.search(r"\.(?:In|De)crementCounter\(|\b(?:Append|Consume)StructuredBuffer<", source):
        raise CannotRun("the counter in a Direct3D buffer has no binding on Vulkan")


def with_dxc(source: str, stage: str, model: ShaderModel) -> bytes:
    _refuse_counters(source)
    words = ["shader.hlsl", "-T", f"{STAGES[stage].profile}_6_{max(model.version - 60, 0)}"]
    words += ["-HV", "2018"] if model.is_fxc else []
    words += ["-enable-16bit-types"] * uses_16bit_types(source)
    if not model.is_fxc:  # first as a user would compile it
        bytecode, log = library.run(source.encode(), words)
        if bytecode is None:
            raise Rejected(_last_error(log))
    binary, log = library.run(source.encode(), [*words, *_FOR_DXC])
    if binary is None:
        with suppress(Rejected, CannotRun):  # DXC's SPIR-V generator fails on some valid HLSL
            if identity("slang"):
                return with_slang(source, stage, model)
        raise CannotRun(f"DXC cannot make SPIR-V of it: {_last_error(log)}")
    editor = Editor(read_binary(binary, words[0]))
    repair_comparisons(editor)
    try:
        forget_guessed_formats(editor, PreprocessedHlsl(source), words[0])
    except UnsupportedError as error:
        raise CannotRun(error.cause) from None
    return write_binary(editor.finish())


def _last_error(log: str) -> str:
    return str([log.strip(), *re.findall(r"error: (.*)", log)][-1])


def with_slang(source: str, stage: str, model: ShaderModel) -> bytes:
    _refuse_counters(source)
    recipe = Recipe("shader.hlsl", "hlsl", "slang", stage, hlsl_version=2018 if model.is_fxc else 2021)
    try:
        compiled, *_ = slang_hlsl.repaired(recipe, source.encode(), Includes(files=NO_FILES))
    except ShaderError as error:
        is_lacking = isinstance(error, UnsupportedError) or _SLANG_LACKS.search(error.cause)
        raise (CannotRun(f"Slang lacks it: {error.cause}") if is_lacking else Rejected(error.cause)) from None
    editor = Editor(without_notes(read_binary(compiled.binary, recipe.file)))
    for decorations in (each for each in editor.decorations.values() if "Binding" in each):
        kind, number = divmod(decorations["Binding"][0], SHIFT_OF_CLASS["b"])
        decorations["Binding"] = [vulkan_binding("btsu"[kind - 1], number) if kind else number]
    return write_binary(editor.finish())
