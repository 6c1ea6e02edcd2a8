"""Gives an OpenGL source's meaning to each target: its depth range, its rows, and its links by name."""

from collections.abc import Iterable

from shadercc.errors import SourceLocation, UnsupportedError, suggestion
from shadercc.passes.interface.coordinates import mirror_fragments
from shadercc.passes.runner import call
from shadercc.spirv.conventions.opengl import with_vulkan_conventions
from shadercc.spirv.opengl_notes import OpenGlNotes
from shadercc.targets.backend import TranslationUnit
from shadercc.targets.options import MslOptions, TextOptions
from shadercc.targets.target import LANGUAGES, Target

_Y_POINTS_TO_ROW_0 = ("hlsl", "msl", "wgsl")
_BEFORE_RASTERISER = ("vertex", "tessellation_evaluation", "geometry")
_AS_PROGRAM = "build the stages as one program"


def adapted(unit: TranslationUnit, target: Target, notes: OpenGlNotes) -> tuple[TranslationUnit, Target]:
    """Returns the unit and the options with which a target draws what OpenGL draws. It may change `unit`."""
    options, stage = target.options, notes.interface.stage
    is_opengl = target.language.startswith(("glsl", "essl"))
    is_flipped = isinstance(options, TextOptions) and options.flip_y
    # SDL3 turns Vulkan's viewport over, so that y points there as it does in Direct3D and Metal.
    is_y_to_row_0 = LANGUAGES[target.language].package in _Y_POINTS_TO_ROW_0 or options.bindings == "sdl3"
    negates_y = is_y_to_row_0 and not isinstance(options, TextOptions)
    if is_opengl:
        target = target.with_options(remap_depth=False, flip_fragment_y=False)
    else:
        is_kernel = stage == "vertex" and isinstance(options, MslOptions) and options.vertex_for_tessellation
        if (
            is_kernel or stage not in ("vertex", "fragment", "compute")
        ) and not notes.numbering.is_in_program:
            cause = (
                f"a lone {stage.replace('_', ' ')} shader cannot know its neighbours' varyings, or whether "
                f"it is the stage that converts OpenGL's depth for {target.language}; {_AS_PROGRAM}"
            )
            raise UnsupportedError(cause)
        is_last = stage in _BEFORE_RASTERISER and (unit.linkage is None or unit.linkage.is_last)
        unit = unit.rewritten(with_vulkan_conventions, is_last, not is_flipped, negates_y)
    if is_y_to_row_0 and not negates_y:
        target = target.with_options(flip_y=not is_flipped)
    unit.first_passes = [call(mirror_fragments)] * is_flipped
    unit.warnings = unit.warnings | _warnings_of_typos(unit, notes, options.locations)
    if not is_opengl:
        unit.warnings = unit.warnings | _warning_of_lone_varyings(unit, notes)
    return unit, target


def _warnings_of_typos(
    unit: TranslationUnit, notes: OpenGlNotes, locations: Iterable[str]
) -> dict[str, SourceLocation]:
    """One set of `locations` may serve many shaders, so only a near miss is reported."""
    varyings = (*notes.interface.inputs, *notes.interface.outputs)
    unnumbered = [each.name for each in varyings if each.location is None]
    hints = {name: suggestion(name, unnumbered, cutoff=0.8) for name in locations}
    return {
        f"'locations' names no input or output '{name}'{hint}": SourceLocation(unit.module.file)
        for name, hint in hints.items()
        if hint and all(each.name != name for each in varyings)
    }


def _warning_of_lone_varyings(unit: TranslationUnit, notes: OpenGlNotes) -> dict[str, SourceLocation]:
    stage, numbering = notes.interface.stage, notes.numbering
    numbered = numbering.outputs if stage == "vertex" else numbering.inputs
    if numbering.is_in_program or not numbered:
        return {}
    names = ", ".join(f"'{name}' {location}" for name, location in sorted(numbered, key=lambda each: each[1]))
    cause = (
        f"a lone stage's varyings get locations in the order of their names ({names}), so its partner must "
        f"declare the same ones; {_AS_PROGRAM}, or give the option 'locations'"
    )
    return {cause: SourceLocation(unit.module.file)}
