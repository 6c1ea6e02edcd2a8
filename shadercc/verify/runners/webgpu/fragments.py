"""Draws with a fragment shader, and reads the colours, the depth and the number of samples drawn."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from shadercc.api import Result
from shadercc.targets.options import WgslOptions
from shadercc.verify.failures import CannotRun
from shadercc.verify.formats import Format
from shadercc.verify.runners.webgpu.bindings import Bindings
from shadercc.verify.runners.webgpu.device import Descriptor, Device, colour_attachment, depth_attachment
from shadercc.verify.runners.webgpu.entry_points import EntryPointWrapper
from shadercc.verify.runners.webgpu.textures import blank, download, download_samples, webgpu_format
from shadercc.verify.runners.webgpu.vertices import attribute_buffer
from shadercc.verify.scenario import (
    CLEAR_COLOUR,
    CLEAR_DEPTH,
    SAMPLES,
    Array,
    Observed,
    Scenario,
)

# An occlusion query may report only whether any sample passed, so the stencil counts the samples.
_COUNTING = {"compare": "always", "pass_op": "increment-clamp"}
_DEPTH_STENCIL: Descriptor = {
    "format": "depth32float-stencil8",
    "depth_write_enabled": True,
    "depth_compare": "always",
    "stencil_front": _COUNTING,
    "stencil_back": _COUNTING,
}
_BUILTIN_OUTPUTS = {"frag_depth": "f32", "sample_mask": "u32"}


class _ColourTarget(NamedTuple):
    format: str
    clear: int
    write_mask: int = 0xF


_UNUSED = _ColourTarget("r8unorm", 0, write_mask=0)  # wgpudawn takes no gaps between targets


def draw_picture(
    device: Device,
    bindings: Bindings,
    feeder: Result,
    shader: Result,
    scenario: Scenario,
    options: WgslOptions,
) -> Observed:
    if scenario.draws_point:
        raise CannotRun("WebGPU's points are one pixel wide")
    device.require(_DEPTH_STENCIL["format"])
    attributes, data = attribute_buffer(feeder.reflection.inputs, scenario)
    drawing = _Drawing(
        device, bindings, _flipped_feeder(device, feeder, options) | attributes, data, scenario
    )
    untouched = device.stage(str(shader.code), shader.reflection.entry_point)
    formats = [scenario.colours.get(at) for at in range(max(scenario.colours, default=-1) + 1)]
    targets = [_ColourTarget(webgpu_format(each), CLEAR_COLOUR) if each else _UNUSED for each in formats]
    if scenario.only_sample is not None:
        drawing.pipeline(untouched, targets, None)  # only to validate it
        return _draw_samples(device, drawing, shader, scenario)
    textures, depth = drawing.draw(untouched, targets, None)
    return Observed(
        colours={
            at: download(device, textures[at], each.dtype, 4)[0] for at, each in scenario.colours.items()
        },
        depth=download(device, depth, "f4", 1, "depth-only")[0, ..., 0],
        samples_passed=_count(download(device, depth, "u1", 1, "stencil-only")),
    )


def _flipped_feeder(device: Device, feeder: Result, options: WgslOptions) -> Descriptor:
    """Returns the feeder's stage with y flipped exactly once.

    WebGPU's clip space has y up, and its viewport cannot be inverted.
    """
    if options.flip_y:
        return device.stage(str(feeder.code), feeder.reflection.entry_point)
    entry = EntryPointWrapper(feeder)
    flip = f"{entry.output('position')}.y *= -1; return verifier_result;"
    return entry.wrapped(device, entry.result_type, flip)


def _count(stencil: Array) -> Array:
    return np.array([stencil[..., 0].sum()], "u4")


class _Drawing:
    def __init__(
        self, device: Device, bindings: Bindings, vertex: Descriptor, attributes: bytes, scenario: Scenario
    ) -> None:
        self._device = device
        self._bindings = bindings
        self._vertex = vertex
        self._attributes = attributes
        self._scenario = scenario

    def pipeline(
        self, fragment: Descriptor, targets: Sequence[_ColourTarget], only_sample: int | None
    ) -> Any:
        states = [{"format": each.format, "write_mask": each.write_mask} for each in targets]
        return self._device.handle.create_render_pipeline(
            layout=self._bindings.layout,
            vertex=self._vertex,
            fragment=fragment | {"targets": states},
            primitive={"front_face": "cw" if self._scenario.swaps_front_face else "ccw"},
            depth_stencil=_DEPTH_STENCIL,
            multisample=None if only_sample is None else {"count": SAMPLES, "mask": 1 << only_sample},
        )

    def draw(
        self, fragment: Descriptor, targets: Sequence[_ColourTarget], only_sample: int | None
    ) -> tuple[list[Any], Any]:
        """Draws, and returns the colour textures and the depth-stencil texture."""
        device, pipeline = self._device, self.pipeline(fragment, targets, only_sample)
        size, samples = (self._scenario.size,) * 2, 1 if only_sample is None else SAMPLES
        textures = [blank(device, each.format, size, samples) for each in targets]
        depth = blank(device, _DEPTH_STENCIL["format"], size, samples)
        colours = [
            colour_attachment(texture.create_view(), [target.clear] * 4)
            for texture, target in zip(textures, targets, strict=True)
        ]
        stencil = {"stencil_load_op": "clear", "stencil_store_op": "store"}
        depth_stencil = depth_attachment(depth.create_view(), CLEAR_DEPTH) | stencil
        with device.drawing(pipeline, self._bindings.groups(), colours, depth_stencil) as commands:
            if self._attributes:
                commands.set_vertex_buffer(0, device.buffer(self._attributes))
            draw = self._scenario.draw
            commands.draw(draw.vertices, draw.instances, draw.first_vertex, draw.first_instance)
        return textures, depth


def _draw_samples(device: Device, drawing: _Drawing, shader: Result, scenario: Scenario) -> Observed:
    """Draws with multisampling.

    No format of four 32-bit channels can be multisampled, so each colour is drawn as two of 16 bits.
    """
    entry = EntryPointWrapper(shader)
    formats = {at: format for at, format in scenario.colours.items() if entry.has_output(at)}
    if 2 * len(formats) > device.handle.limits["max-color-attachments"]:
        raise CannotRun("the WebGPU device has too few attachments for so many multisampled colours")
    targets = [_ColourTarget("rgba16uint", half) for each in formats.values() for half in _clear_halves(each)]
    fragment = (
        _split_into_halves(device, entry, list(formats))
        if formats
        else device.stage(str(shader.code), shader.reflection.entry_point)
    )
    textures, depth = drawing.draw(fragment, targets, scenario.only_sample)
    halves = [download_samples(device, each) for each in textures]
    return Observed(
        colours={
            at: _resolved((low | high << 16).view(format.dtype))
            for (at, format), low, high in zip(formats.items(), halves[::2], halves[1::2], strict=True)
        },
        samples_passed=_count(download_samples(device, depth, "stencil-only")),
    )


def _clear_halves(format: Format) -> list[int]:
    high, low = divmod(int(np.array(CLEAR_COLOUR, format.dtype).view("u4")), 1 << 16)
    return [low, high]


def _split_into_halves(device: Device, entry: EntryPointWrapper, locations: Sequence[int]) -> Descriptor:
    bits = [f"bitcast<vec4u>({entry.output(each)})" for each in locations]
    values = [f"{each} {half}" for each in bits for half in ("& vec4u(0xffff)", ">> vec4u(16)")]
    members = [f"@location({at}) half_{at}: vec4u" for at in range(len(values))]
    for builtin, type in _BUILTIN_OUTPUTS.items():
        if entry.has_output(builtin):
            members.append(f"@builtin({builtin}) {builtin}: {type}")
            values.append(entry.output(builtin))
    struct = f"struct VerifierHalves {{ {', '.join(members)} }}"
    return entry.wrapped(device, "VerifierHalves", f"return VerifierHalves({', '.join(values)});", struct)


def _resolved(samples: Array) -> Array:
    """Resolves samples as Vulkan does: the mean of floats, and the first sample of integers."""
    with np.errstate(all="ignore"):
        return np.asarray(samples.mean(axis=0) if samples.dtype.kind == "f" else samples[0])
