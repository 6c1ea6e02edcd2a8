"""Records a vertex shader's outputs, though WebGPU has no transform feedback.

A wrapper calls the shader and passes on the bits of its outputs as flat integers, four at a time. Each
four, of each vertex, are drawn as one point into a pixel of their own.
"""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from shadercc.api import Result
from shadercc.reflect.model import StageVariable
from shadercc.targets.options import WgslOptions
from shadercc.verify.failures import Rejected
from shadercc.verify.runners.webgpu.bindings import Bindings
from shadercc.verify.runners.webgpu.device import Descriptor, Device, colour_attachment
from shadercc.verify.runners.webgpu.entry_points import EntryPointWrapper
from shadercc.verify.runners.webgpu.textures import SCALARS, blank, download
from shadercc.verify.scenario import (
    FIRST_INSTANCE,
    FIRST_VERTEX,
    VERTEX_COUNT,
    Array,
    Row,
    Scenario,
    captured,
    rows,
    split_record,
)

_BUILTINS = {"Position": "position", "ClipDistance": "clip_distances"}
_ATTRIBUTE_FORMATS = {"float32": "float32x4", "int32": "sint32x4", "uint32": "uint32x4"}
_WORDS_IN_A_PASS = 4 * 15  # points may have 15 varyings on every device
_RECORD_FORMAT = "rgba32uint"


def record_vertices(
    device: Device, bindings: Bindings, shader: Result, scenario: Scenario, options: WgslOptions
) -> dict[Row, Array]:
    outputs = captured(shader.reflection)
    attributes, data = attribute_buffer(shader.reflection.inputs, scenario)
    # The untouched text must fit the reflected layout, attributes and varyings.
    device.handle.create_render_pipeline(
        layout=bindings.layout,
        vertex=device.stage(str(shader.code), shader.reflection.entry_point) | attributes,
        fragment=_consumer(device, outputs),
    )
    entry, groups = EntryPointWrapper(shader), bindings.groups()
    words, pictures = [word for each in outputs for word in _words(entry, each)], []
    for first in range(0, len(words), _WORDS_IN_A_PASS):
        some = words[first : first + _WORDS_IN_A_PASS]
        some += ["0"] * (-len(some) % 4)
        vertex, fragment = _recorder(device, entry, some)
        pipeline = device.handle.create_render_pipeline(
            layout=bindings.layout,
            vertex=vertex | attributes,
            fragment=fragment,
            primitive={"topology": "point-list"},
        )
        picture = blank(device, _RECORD_FORMAT, (len(some) // 4, VERTEX_COUNT))
        with device.drawing(pipeline, groups, [colour_attachment(picture.create_view())], None) as commands:
            if data:
                commands.set_vertex_buffer(0, device.buffer(data))
            for x, y in product(range(picture.width), range(VERTEX_COUNT)):
                commands.set_viewport(x, y, 1, 1, 0, 1)
                commands.draw(1, 1, FIRST_VERTEX + y, FIRST_INSTANCE)
        pictures.append(download(device, picture, "u4", 4).reshape(VERTEX_COUNT, -1))
    if not pictures:
        raise Rejected("the reflection has no outputs, not even the position")
    return split_record(np.hstack(pictures)[:, : len(words)].ravel(), outputs, options)


def attribute_buffer(inputs: Sequence[StageVariable], scenario: Scenario) -> tuple[Descriptor, bytes]:
    """Returns the vertex buffer layout and data.

    Attributes share one buffer: a device may allow only eight.
    """
    scalars = {each.location: each.type.scalar for each in inputs if each.location is not None}
    if not scalars:
        return {}, b""
    if unknown := scalars.keys() - scenario.attributes.keys():
        raise Rejected(f"the reflection has an attribute that the original lacks: location {min(unknown)}")
    attributes = [
        {"shader_location": location, "format": _ATTRIBUTE_FORMATS[scalar], "offset": 16 * at}
        for at, (location, scalar) in enumerate(scalars.items())
    ]
    data = np.hstack([scenario.attributes[location].view("u4") for location in scalars]).tobytes()
    return {"buffers": [{"array_stride": 16 * len(scalars), "attributes": attributes}]}, data


def _words(entry: EntryPointWrapper, variable: StageVariable) -> Iterator[str]:
    (row,) = rows(variable)
    whole = entry.output(_BUILTINS.get(str(row.where), row.where))
    for at in range(row.size):
        yield f"bitcast<u32>({whole}{f'[{at}]' * (row.size > 1 or bool(variable.type.array))})"


def _recorder(
    device: Device, entry: EntryPointWrapper, words: Sequence[str]
) -> tuple[Descriptor, Descriptor]:
    """Returns the vertex and fragment stages that draw the given words."""
    fours = [f"vec4u({', '.join(words[at : at + 4])})" for at in range(0, len(words), 4)]
    members = "".join(f"@location({at}) @interpolate(flat) bits_{at}: vec4u, " for at in range(len(fours)))
    struct = f"struct VerifierBits {{ @builtin(position) pixel: vec4f, {members}}}"
    result = f"return VerifierBits(vec4f(0, 0, 0.5, 1), {', '.join(fours)});"
    chooser = f"""{struct}
        @fragment fn choose(given: VerifierBits) -> @location(0) vec4u {{
            return array({", ".join(f"given.bits_{at}" for at in range(len(fours)))})[u32(given.pixel.x)];
        }}"""
    return entry.wrapped(device, "VerifierBits", result, struct), _fragment_stage(device, chooser, "choose")


def _consumer(device: Device, outputs: Sequence[StageVariable]) -> Descriptor:
    """Makes a fragment shader that declares each varying as the reflection has it."""
    parameters = ", ".join(_varying(each) for each in outputs if each.location is not None)
    code = f"@fragment fn consume({parameters}) -> @location(0) vec4u {{ return vec4u(); }}"
    return _fragment_stage(device, code, "consume")


def _varying(variable: StageVariable) -> str:
    scalar, count = SCALARS[np.dtype(variable.type.scalar).kind], variable.type.components
    kind = "linear" if variable.interpolation == "noperspective" else "perspective"
    mode = "flat" if variable.interpolation == "flat" or scalar != "f32" else f"{kind}, {variable.sampling}"
    type = f"vec{count}<{scalar}>" if count > 1 else scalar
    return f"@location({variable.location}) @interpolate({mode}) at_{variable.location}: {type}"


def _fragment_stage(device: Device, code: str, entry_point: str) -> Descriptor:
    return device.stage(code, entry_point) | {"targets": [{"format": _RECORD_FORMAT}]}
