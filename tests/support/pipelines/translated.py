"""Builds the stages of a pipeline together, and runs the translation: on Vulkan, or on OpenGL."""

import json
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

import shadercc
from shadercc.cli import main
from shadercc.frontends.shaderc import compile_text
from shadercc.ir.shader import RAY_STAGES
from shadercc.targets.target import LANGUAGES
from shadercc.verify.runners.opengl import GL
from shadercc.verify.runners.opengl.objects import Objects, read_buffer
from tests.support.pipelines import vulkan
from tests.support.pipelines.vulkan import LAYERS, NUMBERS, RESULTS, SIZE, WORDS, Outputs
from tests.support.pipelines.work import Shader

_KINDS = {"tessellation_control": "tess_control", "tessellation_evaluation": "tess_evaluation"}
_TOPOLOGIES = {
    "point_list": GL.GL_POINTS,
    "line_list": GL.GL_LINES,
    "triangle_list": GL.GL_TRIANGLES,
    "line_list_with_adjacency": GL.GL_LINES_ADJACENCY,
    "triangle_list_with_adjacency": GL.GL_TRIANGLES_ADJACENCY,
}


class Translation(NamedTuple):
    stage: str
    code: str
    reflection: dict


def build(shaders, target, **options):
    """Translates graphics stages together as a program, and other stages separately."""
    if shaders[0].stage in ("compute", *RAY_STAGES):
        results = [
            shadercc.translate(shadercc.loads(e.code), target, entry_point=e.entry_point, **options)
            for e in shaders
        ]
        return [Translation(e.reflection.stage, e.code, json.loads(e.reflection.to_json())) for e in results]
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{each.stage}.spv") for each in shaders]
        for path, shader in zip(paths, shaders, strict=True):
            path.write_bytes(shader.code)
        flags = [f"--option={name}={str(value).lower()}" for name, value in options.items()]
        assert main(["compile", *map(str, paths), "--program", "p", "-t", target, "-o", folder, *flags]) == 0
        return [_read(each.stage, Path(folder, target, "p"), LANGUAGES[target].extension) for each in shaders]


def _read(stage, folder, suffix):
    code, reflection = (next(folder.glob(f"{stage}*.{each}")).read_text() for each in (suffix, "json"))
    return Translation(stage, code, json.loads(reflection))


def run(translations, work):
    """Runs the translations on the API of their target. OpenGL needs the `gl` fixture."""
    if translations[0].reflection["target"] == "vkglsl":
        return vulkan.run([Shader(e.stage, compile_text(e.code, e.stage)) for e in translations], work)
    with Objects() as objects:
        return _on_opengl(objects, translations, work)


def assert_same(shaders, work, target, **options):
    """Checks that the translation gives the same outputs as the original, and returns them."""
    expected, translations = vulkan.run(shaders, work), build(shaders, target, **options)
    assert expected.picture.any() or expected.results.any() or expected.captured.any()
    found = expected.differences(run(translations, work._replace(flipped=options.get("flip_y", False))))
    assert not found, "\n".join([*found, *(each.code for each in translations)])
    return expected


def _on_opengl(objects, translations, work):
    program = objects.program({_KINDS.get(each.stage, each.stage): each.code for each in translations})
    assert GL.glGetProgramiv(program, GL.GL_LINK_STATUS), GL.glGetProgramInfoLog(program)
    GL.glUseProgram(program)
    contents = {RESULTS: bytes(4 * WORDS), NUMBERS: work.numbers}
    buffers = {binding: objects.buffer(data) for binding, data in contents.items()}
    for resource in (each for stage in translations for each in stage.reflection["resources"]):
        for slot in resource["slots"]:
            GL.glBindBufferBase(GL.GL_SHADER_STORAGE_BUFFER, slot["binding"], buffers[resource["binding"]])
    captured, picture = objects.buffer(bytes(8 * WORDS)), np.zeros((LAYERS, SIZE, SIZE, 4), "f4")
    if translations[0].stage == "compute":
        GL.glDispatchCompute(*work.groups)
    else:
        texture = _framebuffer(objects, work)
        _set_state(objects, work, translations)
        _draw(objects, work, captured)
        GL.glGetTextureImage(texture, 0, GL.GL_RGBA, GL.GL_FLOAT, picture.nbytes, picture)
    GL.glMemoryBarrier(GL.GL_ALL_BARRIER_BITS)
    written = (np.frombuffer(read_buffer(buffers[at], len(data)), "f4") for at, data in contents.items())
    return Outputs(
        picture[:, :: -1 if work.flipped else 1],
        *written,
        np.frombuffer(read_buffer(captured, 8 * WORDS), "f4").reshape(2, -1),
    )


def _framebuffer(objects, work):
    framebuffer, textures = objects.create("Framebuffers"), []
    GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
    for attachment, format in (
        (GL.GL_COLOR_ATTACHMENT0, GL.GL_RGBA32F),
        (GL.GL_STENCIL_ATTACHMENT, GL.GL_STENCIL_INDEX8),
    ):
        textures.append(objects.create("Textures", GL.GL_TEXTURE_2D_ARRAY))
        GL.glTextureStorage3D(textures[-1], 1, format, SIZE, SIZE, LAYERS)
        GL.glFramebufferTexture(GL.GL_FRAMEBUFFER, attachment, textures[-1], 0)
    GL.glClearBufferfv(GL.GL_COLOR, 0, np.zeros(4, "f4"))
    GL.glClearBufferiv(GL.GL_STENCIL, 0, np.array([vulkan.STENCIL], "i4"))
    return textures[0]


def _set_state(objects, work, translations):
    """Sets the state that docs/glsl.md asks of a host. It is restored, since tests share the context."""
    last = [each for each in translations if each.stage != "fragment"][-1].reflection
    distances = sum(each["type"]["array"][0] for each in last["outputs"] if each["builtin"] == "ClipDistance")
    enabled = [GL.GL_BLEND, *[GL.GL_CULL_FACE] * work.culls, *[GL.GL_STENCIL_TEST] * work.tests_stencil]
    for capability in (*enabled, *range(GL.GL_CLIP_DISTANCE0, GL.GL_CLIP_DISTANCE0 + distances)):
        GL.glEnable(capability)
        objects.callback(GL.glDisable, capability)
    GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE)
    GL.glStencilFunc(GL.GL_EQUAL, 0, 255)
    GL.glFrontFace(GL.GL_CCW if work.flipped else GL.GL_CW)
    objects.callback(GL.glFrontFace, GL.GL_CCW)
    GL.glClipControl(GL.GL_LOWER_LEFT, GL.GL_ZERO_TO_ONE)
    objects.callback(GL.glClipControl, GL.GL_LOWER_LEFT, GL.GL_NEGATIVE_ONE_TO_ONE)
    GL.glProvokingVertex(GL.GL_FIRST_VERTEX_CONVENTION)
    objects.callback(GL.glProvokingVertex, GL.GL_LAST_VERTEX_CONVENTION)
    for at, width in enumerate((SIZE, SIZE // 2)):
        GL.glViewportIndexedf(at, 0, 0, width, SIZE)


def _draw(objects, work, captured):
    GL.glBindVertexArray(objects.create("VertexArrays"))
    GL.glPatchParameteri(GL.GL_PATCH_VERTICES, work.patch_size or 3)
    if work.captures:
        for at in range(2):
            GL.glBindBufferRange(GL.GL_TRANSFORM_FEEDBACK_BUFFER, at, captured, 4 * WORDS * at, 4 * WORDS)
        GL.glBeginTransformFeedback(GL.GL_POINTS)
    GL.glDrawArrays(GL.GL_PATCHES if work.patch_size else _TOPOLOGIES[work.topology], 0, work.vertices)
    if work.captures:
        GL.glEndTransformFeedback()
