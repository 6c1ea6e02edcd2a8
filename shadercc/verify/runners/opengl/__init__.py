"""Runs GLSL and GLSL ES on an OpenGL 4.5 context, which compiles both."""

import ctypes
import os
import sys
from typing import Any

if sys.platform == "linux":  # with no window, the context comes from EGL; PyOpenGL has to know at import
    os.environ.setdefault("PYOPENGL_PLATFORM", "egl")

import moderngl
from OpenGL import GL
from OpenGL.error import GLError

from shadercc.frontends.opengl_versions import version_of
from shadercc.reflect.model import StageVariable
from shadercc.targets.glsl.dialect import Dialect
from shadercc.targets.options import GlslOptions
from shadercc.verify.failures import Rejected
from shadercc.verify.runners.opengl.binding import Bindings
from shadercc.verify.runners.opengl.drawing import draw_picture, draw_points
from shadercc.verify.runners.opengl.introspection import SourceBindings
from shadercc.verify.runners.opengl.legacy import for_desktop_driver, with_float_attributes
from shadercc.verify.runners.opengl.objects import Objects, failure
from shadercc.verify.scenario import Observed, Program, Scenario, captured


def start() -> "OpenGl":
    return OpenGl()


class OpenGl:
    def __init__(self) -> None:
        backend: dict[str, Any] = {"backend": "egl"} if os.environ.get("PYOPENGL_PLATFORM") == "egl" else {}
        try:
            self._context = moderngl.create_context(require=450, standalone=True, share=False, **backend)
        except Exception as error:  # moderngl raises nothing narrower
            raise OSError(f"there is no OpenGL 4.5 driver ({error})") from None
        # Match Vulkan's behaviour.
        for capability in (
            GL.GL_TEXTURE_CUBE_MAP_SEAMLESS,
            GL.GL_DEPTH_TEST,
            GL.GL_SAMPLE_MASK,
            GL.GL_PROGRAM_POINT_SIZE,
        ):
            GL.glEnable(capability)
        GL.glProvokingVertex(GL.GL_FIRST_VERTEX_CONVENTION)
        GL.glDepthFunc(GL.GL_ALWAYS)
        GL.glPixelStorei(GL.GL_PACK_ALIGNMENT, 1)
        GL.glPixelStorei(GL.GL_UNPACK_ALIGNMENT, 1)

    def run(self, program: Program, scenario: Scenario) -> Observed:
        options = program.target.options
        assert isinstance(options, GlslOptions)
        try:
            with Objects() as objects:
                name, outputs = _link(objects, program)
                if not program.is_source and Dialect(program.target.language).is_legacy:
                    scenario = with_float_attributes(scenario, program.stages[0].reflection)
                reflections, observed = [each.reflection for each in program.stages], Observed()
                bindings = (
                    SourceBindings(objects, name, program.stages, scenario)
                    if program.is_source
                    else Bindings(objects, name, reflections, scenario, program.links_by_name)
                )
                if scenario.stage == "compute":
                    GL.glDispatchCompute(1, 1, 1)
                elif scenario.stage == "vertex":
                    observed = draw_points(objects, scenario, outputs, options)
                else:
                    observed = draw_picture(objects, scenario, options)
                bindings.read_back(observed)
                return observed
        except GLError as error:
            raise Rejected(f"OpenGL reports error {error.err:#x} in {error.baseOperation.__name__}") from None


def _link(objects: Objects, program: Program) -> tuple[int, list[StageVariable]]:
    """Links a program, and returns it with the outputs that transform feedback records."""
    sources = {each.reflection.stage: str(each.code) for each in program.stages}
    if "vertex" in sources:  # ES links no program that lacks a fragment shader
        version = version_of(sources["vertex"].encode(), "")
        sources.setdefault("fragment", f"#version {version.number} {version.profile}\nvoid main() {{}}\n")
    sources = sources if program.is_source else for_desktop_driver(sources)
    name, outputs = objects.program(sources), captured(program.shader.reflection)
    if program.is_source or program.links_by_name or Dialect(program.target.language).is_legacy:
        _bind_locations(name, program)
    if not _links(name, outputs):
        # An output that is never written cannot be recorded.
        outputs = [each for each in outputs if _links(name, [each])]
        if not _links(name, outputs):
            raise failure(GL.glGetProgramInfoLog(name))
    return name, outputs


def _bind_locations(name: int, program: Program) -> None:
    """Asks for the reflection's locations of attributes and colours. One that the code states wins."""
    for reflection in (each.reflection for each in program.stages):
        variables = {"vertex": reflection.inputs, "fragment": reflection.outputs}.get(reflection.stage, ())
        bind = GL.glBindAttribLocation if reflection.stage == "vertex" else GL.glBindFragDataLocation
        for each in variables:
            own_name = each.name if program.is_source else each.emitted_name
            if each.location is not None and not own_name.startswith("gl_"):
                bind(name, each.location, own_name.encode())


def _links(program: int, recorded: list[StageVariable]) -> bool:
    names = (ctypes.c_char_p * len(recorded))(*(each.emitted_name.encode() for each in recorded))
    pointers = ctypes.cast(names, ctypes.POINTER(ctypes.POINTER(ctypes.c_char)))
    GL.glTransformFeedbackVaryings(program, len(recorded), pointers, GL.GL_INTERLEAVED_ATTRIBS)
    GL.glLinkProgram(program)
    return bool(GL.glGetProgramiv(program, GL.GL_LINK_STATUS))
