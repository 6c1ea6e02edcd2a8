"""Draws with the program in use: points to record a vertex shader, or a picture for a fragment shader."""

from collections.abc import Sequence

import numpy as np
from OpenGL import GL

from shadercc.reflect.model import StageVariable
from shadercc.targets.options import GlslOptions
from shadercc.verify.formats import DEPTH, Format
from shadercc.verify.runners.opengl.objects import (
    Objects,
    internal_format,
    read_buffer,
    read_texture,
    transfer,
)
from shadercc.verify.scenario import (
    CLEAR_COLOUR,
    CLEAR_DEPTH,
    FIRST_INSTANCE,
    FIRST_VERTEX,
    SAMPLES,
    VERTEX_COUNT,
    Array,
    Observed,
    Scenario,
    record_size,
    split_record,
)


def draw_points(
    objects: Objects, scenario: Scenario, outputs: Sequence[StageVariable], options: GlslOptions
) -> Observed:
    _framebuffer(objects, {}, scenario.size, samples=0)
    _bind_attributes(objects, scenario)
    size = 4 + 4 * VERTEX_COUNT * record_size(outputs)
    record = objects.buffer(bytes(size))
    GL.glBindBufferBase(GL.GL_TRANSFORM_FEEDBACK_BUFFER, 0, record)
    GL.glEnable(GL.GL_RASTERIZER_DISCARD)
    objects.callback(GL.glDisable, GL.GL_RASTERIZER_DISCARD)
    if outputs:
        GL.glBeginTransformFeedback(GL.GL_POINTS)
    GL.glDrawArraysInstancedBaseInstance(GL.GL_POINTS, FIRST_VERTEX, VERTEX_COUNT, 1, FIRST_INSTANCE)
    if outputs:
        GL.glEndTransformFeedback()
    return Observed(vertices=split_record(np.frombuffer(read_buffer(record, size), "u4"), outputs, options))


def draw_picture(objects: Objects, scenario: Scenario, options: GlslOptions) -> Observed:
    is_multisampled, size, draw = scenario.only_sample is not None, scenario.size, scenario.draw
    resolved, textures = _framebuffer(objects, scenario.colours, size, samples=0)
    drawn = _framebuffer(objects, scenario.colours, size, samples=SAMPLES)[0] if is_multisampled else resolved
    _bind_attributes(objects, scenario)
    GL.glViewportIndexedf(0, *scenario.shift, size, size)
    GL.glClipControl(
        GL.GL_LOWER_LEFT, GL.GL_NEGATIVE_ONE_TO_ONE if options.remap_depth else GL.GL_ZERO_TO_ONE
    )
    GL.glFrontFace(GL.GL_CCW if options.flip_y != scenario.swaps_front_face else GL.GL_CW)
    GL.glSampleMaski(0, 1 << (scenario.only_sample or 0))
    query, passed = objects.create("Queries", GL.GL_SAMPLES_PASSED), np.zeros(1, "u4")
    GL.glBeginQuery(GL.GL_SAMPLES_PASSED, query)
    GL.glPatchParameteri(GL.GL_PATCH_VERTICES, draw.patch_size or 3)
    mode = getattr(GL, f"GL_{draw.topology.upper()}")
    GL.glDrawArraysInstancedBaseInstance(
        mode, draw.first_vertex, draw.vertices, draw.instances, draw.first_instance
    )
    GL.glEndQuery(GL.GL_SAMPLES_PASSED)
    GL.glGetQueryObjectuiv(query, GL.GL_QUERY_RESULT, passed)

    def read(location: int | None, format: Format) -> Array:
        if is_multisampled and location is not None:
            GL.glNamedFramebufferReadBuffer(drawn, GL.GL_COLOR_ATTACHMENT0 + location)
            GL.glNamedFramebufferDrawBuffer(resolved, GL.GL_COLOR_ATTACHMENT0 + location)
            GL.glBlitNamedFramebuffer(
                drawn, resolved, *(0, 0, size, size) * 2, GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST
            )
        return read_texture(textures[location], format, (size, size, format.channels))[
            :: -1 if options.flip_y else 1
        ]

    colours = {location: read(location, format) for location, format in scenario.colours.items()}
    return Observed(
        colours=colours, depth=None if is_multisampled else read(None, DEPTH)[..., 0], samples_passed=passed
    )


def _bind_attributes(objects: Objects, scenario: Scenario) -> None:
    GL.glBindVertexArray(objects.create("VertexArrays"))
    for location, values in scenario.attributes.items():
        GL.glBindVertexBuffer(location, objects.buffer(values.tobytes()), 0, 16)
        GL.glEnableVertexAttribArray(location)
        GL.glVertexBindingDivisor(location, int(location in scenario.instanced))
        if values.dtype.kind == "f":
            GL.glVertexAttribFormat(location, 4, GL.GL_FLOAT, False, 0)
        else:
            GL.glVertexAttribIFormat(
                location, 4, GL.GL_INT if values.dtype.kind == "i" else GL.GL_UNSIGNED_INT, 0
            )


def _framebuffer(
    objects: Objects, colours: dict[int, Format], size: int, samples: int
) -> tuple[int, dict[int | None, int]]:
    """Binds a new, cleared framebuffer. Returns it and its textures by location, with depth under None."""
    framebuffer, textures = objects.create("Framebuffers"), {}
    formats: list[tuple[int | None, Format]] = [(None, DEPTH), *colours.items()]
    for location, format in formats:
        name = textures[location] = objects.create(
            "Textures", GL.GL_TEXTURE_2D_MULTISAMPLE if samples else GL.GL_TEXTURE_2D
        )
        if samples:
            GL.glTextureStorage2DMultisample(name, samples, internal_format(format), size, size, True)
        else:
            GL.glTextureStorage2D(name, 1, internal_format(format), size, size)
        GL.glClearTexImage(
            name,
            0,
            *transfer(format),
            np.full(4, CLEAR_DEPTH if location is None else CLEAR_COLOUR, format.dtype),
        )
        GL.glNamedFramebufferTexture(
            framebuffer,
            GL.GL_DEPTH_ATTACHMENT if location is None else GL.GL_COLOR_ATTACHMENT0 + location,
            name,
            0,
        )
    drawn = [
        GL.GL_COLOR_ATTACHMENT0 + at if at in colours else GL.GL_NONE
        for at in range(max(colours, default=0) + 1)
    ]
    GL.glNamedFramebufferDrawBuffers(framebuffer, len(drawn), drawn)
    GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
    return framebuffer, textures
