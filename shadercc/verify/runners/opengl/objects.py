"""OpenGL buffers, textures and samplers, for one run."""

import re
from collections.abc import Mapping
from contextlib import ExitStack
from ctypes import c_void_p
from typing import Any

import numpy as np
from OpenGL import GL

from shadercc.api import translate
from shadercc.reflect.model import ImageInfo
from shadercc.targets.glsl.types import format_name
from shadercc.verify.companions import sample_writer
from shadercc.verify.failures import CannotRun, Rejected
from shadercc.verify.formats import DEPTH, Format
from shadercc.verify.scenario import Array, Sampler, Texture

_TYPES = {
    "f4": GL.GL_FLOAT,
    "f2": GL.GL_HALF_FLOAT,
    "u4": GL.GL_UNSIGNED_INT,
    "u2": GL.GL_UNSIGNED_SHORT,
    "u1": GL.GL_UNSIGNED_BYTE,
    "i4": GL.GL_INT,
    "i2": GL.GL_SHORT,
    "i1": GL.GL_BYTE,
}
_SPECIAL_TRANSFERS = {
    "Depth": (GL.GL_DEPTH_COMPONENT, GL.GL_FLOAT),
    "R11fG11fB10f": (GL.GL_RGB, GL.GL_UNSIGNED_INT_10F_11F_11F_REV),
    "Rgb10A2": (GL.GL_RGBA, GL.GL_UNSIGNED_INT_2_10_10_10_REV),
    "Rgb10a2ui": (GL.GL_RGBA_INTEGER, GL.GL_UNSIGNED_INT_2_10_10_10_REV),
}
_BY_TEXEL_SIZE = {1: GL.GL_R8UI, 2: GL.GL_R16UI, 4: GL.GL_R32UI, 8: GL.GL_RG32UI, 16: GL.GL_RGBA32UI}
# A shader may be right and still ask for more than this driver has.
_BEYOND_DRIVER = re.compile(
    r"extension .* (unsupported|not supported)|too many|exceed|invalid location", re.IGNORECASE
)
_WRAPS = {"repeat": GL.GL_REPEAT, "mirror": GL.GL_MIRRORED_REPEAT, "clamp": GL.GL_CLAMP_TO_EDGE}


def internal_format(format: Format) -> Any:
    return (
        GL.GL_DEPTH_COMPONENT32F if format == DEPTH else getattr(GL, f"GL_{format_name(format.name).upper()}")
    )


def transfer(format: Format) -> tuple[Any, Any]:
    """The pixel format and type with which texels are uploaded and read back unconverted."""
    channels = {1: "RED", 2: "RG", 4: "RGBA"}[format.channels] + "_INTEGER" * format.is_integer
    return _SPECIAL_TRANSFERS.get(format.name, (getattr(GL, f"GL_{channels}"), _TYPES[format.dtype]))


def _extent(info: ImageInfo, texels: Array) -> tuple[int, ...]:
    """The size of a texture as OpenGL takes it, with the number of layers after the image's own axes."""
    layers, depth, height, width = texels.shape[:4]
    axes = {"1d": (width,), "3d": (width, height, depth)}.get(info.dimension, (width, height))
    return (*axes, layers) if info.arrayed or info.dimension == "cube" else axes


class Objects(ExitStack):
    """Creates OpenGL objects, and deletes them all on exit."""

    def create(self, kind: str, *target: object) -> int:
        names = np.zeros(1, "u4")
        getattr(GL, f"glCreate{kind}")(*target, 1, names)
        self.callback(getattr(GL, f"glDelete{kind}"), 1, names)
        return int(names[0])

    def buffer(self, data: bytes) -> int:
        name = self.create("Buffers")
        GL.glNamedBufferData(name, len(data), np.frombuffer(data, "u1"), GL.GL_DYNAMIC_COPY)
        return name

    def texture(self, info: ImageInfo, texture: Texture) -> int:
        """Creates and fills a texture. `info` is the translation's declaration; the source's may differ."""
        kind = (
            info.dimension.upper().replace("CUBE", "CUBE_MAP")
            + "_MULTISAMPLE" * info.multisampled
            + "_ARRAY" * info.arrayed
        )
        name, first = self.create("Textures", getattr(GL, f"GL_TEXTURE_{kind}")), texture.levels[0]
        internal, extent = internal_format(texture.format), _extent(info, first)
        if info.dimension == "buffer":
            # Buffer textures have few formats, but an image may view any of the same size.
            stored_as = _BY_TEXEL_SIZE[first[0, 0, 0, 0].nbytes] if info.format else internal
            GL.glTextureBuffer(name, stored_as, self.buffer(first.tobytes()))
        elif info.multisampled:
            getattr(GL, f"glTextureStorage{len(extent)}DMultisample")(
                name, texture.samples, internal, *extent, True
            )
            self._write_samples(name, texture)
        else:
            stored = extent[:2] if kind == "CUBE_MAP" else extent
            getattr(GL, f"glTextureStorage{len(stored)}D")(name, len(texture.levels), internal, *stored)
            for level, texels in enumerate(texture.levels):
                size = _extent(info, texels)
                upload = getattr(GL, f"glTextureSubImage{len(size)}D")
                upload(name, level, *[0] * len(size), *size, *transfer(texture.format), texels.view("u1"))
            # Without a sampler, integer textures are complete only if they do not filter.
            GL.glTextureParameteri(name, GL.GL_TEXTURE_MIN_FILTER, GL.GL_NEAREST_MIPMAP_NEAREST)
            GL.glTextureParameteri(name, GL.GL_TEXTURE_MAG_FILTER, GL.GL_NEAREST)
        return name

    def _write_samples(self, name: int, texture: Texture) -> None:
        """Fills a multisampled texture with a compute shader.

        Overwrites the current program and some bindings.
        """
        GL.glUseProgram(self.program({"compute": str(translate(sample_writer(texture), "glsl450").code)}))
        GL.glBindBufferBase(GL.GL_SHADER_STORAGE_BUFFER, 0, self.buffer(texture.levels[0].tobytes()))
        GL.glBindImageTexture(1, name, 0, True, 0, GL.GL_WRITE_ONLY, internal_format(texture.format))
        GL.glDispatchCompute(1, 1, 1)
        GL.glMemoryBarrier(GL.GL_ALL_BARRIER_BITS)

    def program(self, sources: Mapping[str, str]) -> int:
        """Compiles and links a program from its source for each stage. The caller checks that it linked."""
        name: int = GL.glCreateProgram()
        self.callback(GL.glDeleteProgram, name)
        for stage, source in sources.items():
            shader = GL.glCreateShader(
                getattr(GL, f"GL_{stage.upper().replace('TESSELLATION', 'TESS')}_SHADER")
            )
            self.callback(GL.glDeleteShader, shader)
            GL.glShaderSource(shader, source)
            GL.glCompileShader(shader)
            if not GL.glGetShaderiv(shader, GL.GL_COMPILE_STATUS):
                raise failure(GL.glGetShaderInfoLog(shader))
            GL.glAttachShader(name, shader)
        GL.glLinkProgram(name)
        return name

    def sampler(self, sampler: Sampler, comparison: bool) -> int:
        name = self.create("Samplers")
        settings = {
            GL.GL_TEXTURE_MAG_FILTER: GL.GL_LINEAR if sampler.linear else GL.GL_NEAREST,
            GL.GL_TEXTURE_MIN_FILTER: GL.GL_LINEAR_MIPMAP_LINEAR
            if sampler.linear
            else GL.GL_NEAREST_MIPMAP_NEAREST,
            **dict.fromkeys(
                (GL.GL_TEXTURE_WRAP_S, GL.GL_TEXTURE_WRAP_T, GL.GL_TEXTURE_WRAP_R), _WRAPS[sampler.wrap]
            ),
            GL.GL_TEXTURE_COMPARE_MODE: GL.GL_COMPARE_REF_TO_TEXTURE if comparison else GL.GL_NONE,
        }
        for setting, value in settings.items():
            GL.glSamplerParameteri(name, setting, value)
        return name


def read_buffer(name: int, size: int) -> bytes:
    data = np.zeros(size, "u1")
    GL.glGetNamedBufferSubData(name, 0, size, data)
    return data.tobytes()


def read_texture(name: int, format: Format, shape: tuple[int, ...]) -> Array:
    texels, buffer = np.zeros(shape, format.dtype), np.zeros(1, "i4")
    GL.glGetTextureLevelParameteriv(name, 0, GL.GL_TEXTURE_BUFFER_DATA_STORE_BINDING, buffer)
    if buffer[0]:
        return np.frombuffer(read_buffer(int(buffer[0]), texels.nbytes), format.dtype).reshape(shape)
    GL.glGetTextureImage(name, 0, *transfer(format), texels.nbytes, c_void_p(texels.ctypes.data))
    return texels


def failure(log: bytes) -> Exception:
    lines = log.decode(errors="replace").splitlines() or ["no reason given"]
    first = next((line for line in lines if "error" in line.lower()), lines[0])
    return (
        CannotRun(f"the OpenGL driver lacks what it needs: {first}")
        if _BEYOND_DRIVER.search(first)
        else Rejected(first)
    )
