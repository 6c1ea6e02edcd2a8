"""Options, as one frozen dataclass for each language. The CLI, builders and docs derive from these."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeVar

_Item = TypeVar("_Item")
_Default = TypeVar("_Default")


def option(default: _Default, help: str) -> _Default:
    return field(default=default, metadata={"help": help})


class Table(Mapping[str, _Item]):
    """An option that maps names or numbers to values. Immutable, so that targets can be keys."""

    def __init__(self, values: Mapping[Any, _Item]) -> None:
        self._values = dict(sorted((str(key), value) for key, value in values.items()))

    def __getitem__(self, key: str) -> _Item:
        return self._values[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)

    def __eq__(self, other: object) -> bool:
        """Compares by spelling, since 0.0 and -0.0 make different shaders."""
        return isinstance(other, Mapping) and repr(self) == repr(Table(other))

    def __hash__(self) -> int:
        return hash(repr(self))


class Constants(Table[float]):
    """Values of specialisation constants, by name or by id."""


class BindingMap(Table[tuple[int, ...]]):
    """A binding, or a set and a binding, by resource."""


class Defines(Table[str | None]):
    """Macros, by name. None takes back one that an earlier layer defined."""


class StageMacros(Table[str]):
    """A macro's name, or NAME=value, by stage."""


class Semantics(Table[str]):
    """HLSL semantics, by location."""


class Locations(Table[int]):
    """Locations of inputs and outputs, by name."""


class Formats(Table[str]):
    """Texel formats, by resource."""


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Options:
    constants: Constants = option(Constants({}), "Fixes specialisation constants, by name or id.")
    strip_names: bool = option(False, "Leaves the source's names out of the code.")
    warnings_as_errors: bool = option(False, "Fails on the first warning.")
    allow: tuple[str, ...] = option((), "Accepts named departures from the source's meaning.")
    half_precision: bool = option(True, "Lets mediump and min16float values be computed in 16 bits.")
    bindings: str | BindingMap = option("keep", "Numbers resources: 'keep', 'compact', 'sdl3' or a mapping.")
    defines: Defines = option(Defines({}), "Macros for the front end.")
    stage_macros: StageMacros = option(StageMacros({}), "Names the macro that is defined in each stage.")
    glsl_version: str | None = option(None, "The version of a GLSL source that has no #version.")
    optimize: bool = option(False, "Has the front end optimise the SPIR-V.")
    debug_info: bool = option(False, "Has the front end put source lines in the SPIR-V.")
    vulkan_version: float | None = option(None, "What the front end compiles for.")
    hlsl_layout: Literal["direct3d", "vulkan"] = option(
        "direct3d", "Whether an HLSL source was written for 'direct3d' or for 'vulkan'."
    )
    hlsl_version: Literal[2018, 2021, None] = option(
        None, "Of an HLSL source; by default 2021, or else 2018."
    )
    hlsl_16bit_types: bool = option(False, "Makes an HLSL source's half and min16 types 16 bits wide.")
    locations: Locations = option(
        Locations({}), "Gives locations to an OpenGL source's inputs and outputs, by name."
    )
    native: tuple[str, ...] = option((), "A command that the build runs on the code.")
    native_suffix: str = option("bin", "Of the files that the native command makes.")

    # Once for all languages, since generating these for each would slow every start.
    def __init__(self, **values: object) -> None:
        defaults = {each.name: each.default for each in fields(self)}
        if unknown := values.keys() - defaults.keys():
            raise TypeError(f"{type(self).__name__} has no option {min(unknown)!r}")
        vars(self).update(defaults | values)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(tuple(vars(self).values()))

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in vars(self).items())})"
        )


@dataclass(frozen=True, init=False, eq=False, repr=False)
class SpirvOptions(Options):
    pass


@dataclass(frozen=True, init=False, eq=False, repr=False)
class TextOptions(Options):
    flip_y: bool = option(False, "Negates the y of the vertex position.")


@dataclass(frozen=True, init=False, eq=False, repr=False)
class PatchOptions(TextOptions):
    """What a tessellation stage leaves to the other one, for a stage that is built alone."""

    control_points: int | None = option(None, "How many control points the control stage writes.")
    tessellation_domain: Literal["auto", "triangles", "quads", "isolines"] = option(
        "auto", "'triangles', 'quads' or 'isolines'."
    )
    tessellation_spacing: Literal["auto", "equal", "fractional_even", "fractional_odd"] = option(
        "auto", "'equal', 'fractional_even' or 'fractional_odd'."
    )
    tessellation_winding: Literal["auto", "cw", "ccw"] = option("auto", "'cw' or 'ccw'.")
    tessellation_point_mode: bool = option(False, "Has the tessellator make points.")


@dataclass(frozen=True, init=False, eq=False, repr=False)
class HlslOptions(PatchOptions):
    line_directives: bool = option(False, "Marks each statement with its line in the source.")
    vertex_semantics: Semantics = option(
        Semantics({}), "Names vertex inputs, by location, in place of TEXCOORDn."
    )
    patch_vertices: int | None = option(None, "How many vertices a drawn patch has, for a hull shader.")
    shader_record_space: int = option(1000, "The space whose register b0 holds the shader record.")


@dataclass(frozen=True, init=False, eq=False, repr=False)
class SwizzleOptions(TextOptions):
    swizzle_textures: bool = option(False, "Applies a component mapping from the host to each texture.")


@dataclass(frozen=True, init=False, eq=False, repr=False)
class MslOptions(SwizzleOptions, PatchOptions):
    line_directives: bool = option(False, "Marks each statement with its line in the source.")
    platform: Literal["macos", "ios"] = option("macos", "Decides which version of MSL has which feature.")
    argument_buffers: bool = option(False, "Passes each descriptor set as an argument buffer.")
    framebuffer_fetch: bool = option(False, "Reads subpass inputs from the colour attachments.")
    swizzle_buffer_index: int = option(30, "Where the buffer of component mappings is bound.")
    vertex_for_tessellation: bool = option(
        False, "Makes a lone vertex shader the kernel before a control stage."
    )


@dataclass(frozen=True, init=False, eq=False, repr=False)
class WgslOptions(SwizzleOptions):
    image_formats: Formats = option(
        Formats({}), "Gives storage images WebGPU formats, by name or as 'set.binding'."
    )
    half_precision: bool = option(False, "Says that the device has shader-f16, for relaxed values.")
    texel_buffer_width: int = option(4096, "Of the 2D textures that stand in for texel buffers.")


@dataclass(frozen=True, init=False, eq=False, repr=False)
class GlslOptions(SwizzleOptions, PatchOptions):
    flip_fragment_y: bool = option(False, "Lets fragment shaders see a flipped picture as in Vulkan.")
    remap_depth: bool = option(False, "Maps clip-space depth from Vulkan's 0..1 to OpenGL's -1..1.")
    native_draw_parameters: bool = option(
        False, "Takes base vertex, base instance and draw index from the driver."
    )
    push_constant_binding: int | None = option(None, "Makes push constants a uniform block at this binding.")
    image_formats: Formats = option(
        Formats({}), "Gives storage images WebGPU formats, by name or as 'set.binding'."
    )
    view_count: int | None = option(None, "How many views OpenGL draws at once, for multiview.")
    webgl: bool = option(True, "Keeps essl100 and essl300 to the limits and extensions of WebGL.")
    loop_bound: int | None = option(
        None, "The most iterations of an essl100 loop that has no constant bound."
    )
    line_directives: bool = option(False, "Marks each statement with its line in the source.")
