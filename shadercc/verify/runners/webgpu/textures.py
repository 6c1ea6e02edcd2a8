"""Moves texels to and from WebGPU's textures, by drawing or computing where it allows no copy."""

from typing import Any

import numpy as np

from shadercc.verify.failures import CannotRun
from shadercc.verify.formats import DEPTH, Format
from shadercc.verify.runners.webgpu.device import Device, colour_attachment, depth_attachment
from shadercc.verify.scenario import HEIGHT, SAMPLES, WIDTH, Array, Texture

SCALARS = {"f": "f32", "i": "i32", "u": "u32"}  # by NumPy's kind
NUMERICS = {"f": "float", "i": "sint", "u": "uint"}
_IRREGULAR = {
    DEPTH.name: "depth32float",
    "R11fG11fB10f": "rg11b10ufloat",
    "Rgb10A2": "rgb10a2unorm",
    "Rgb10a2ui": "rgb10a2uint",
}
_PAINTER = """
@group(0) @binding(0) var<storage> texels: array<{texel}>;
@vertex fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {{
    return vec4f(f32(corner & 1) * 4 - 1, f32(corner & 2) * 2 - 1, 0, 1);
}}
@fragment fn paint(@builtin(position) at: vec4f, @builtin(sample_index) sample: u32) -> {output} {texel} {{
    return texels[(sample * {height} + u32(at.y)) * {width} + u32(at.x)];
}}"""
_SAMPLE_READER = f"""
@group(0) @binding(0) var image: texture_multisampled_2d<u32>;
@group(0) @binding(1) var<storage, read_write> samples: array<array<array<vec4u, {WIDTH}>, {HEIGHT}>>;
@compute @workgroup_size({WIDTH}, {HEIGHT}, {SAMPLES})
fn read(@builtin(local_invocation_id) at: vec3u) {{
    samples[at.z][at.y][at.x] = textureLoad(image, at.xy, at.z);
}}"""


def webgpu_format(format: Format) -> str:
    bits = 8 * np.dtype(format.dtype).itemsize
    numeric = format.numeric.lower().replace("sfloat", "float")
    return _IRREGULAR.get(format.name, f"{'rgba'[: format.channels]}{bits}{numeric}")


def blank(device: Device, format: str, size: tuple[int, int], samples: int = 1) -> Any:
    """Creates a texture to draw into."""
    usage = "RENDER_ATTACHMENT|TEXTURE_BINDING|COPY_SRC"
    return device.handle.create_texture(size=(*size, 1), format=format, usage=usage, sample_count=samples)


def upload(device: Device, texture: Texture, is_storage: bool) -> Any:
    if texture.info.multisampled:
        return _upload_samples(device, texture.levels[0])
    is_depth = texture.format == DEPTH
    extra_use = "|STORAGE_BINDING" * is_storage + "|RENDER_ATTACHMENT" * is_depth
    made = device.handle.create_texture(
        size=_size(texture.levels[0]),
        dimension="3d" if texture.info.dimension == "3d" else "2d",
        format=webgpu_format(texture.format),
        mip_level_count=len(texture.levels),
        usage=f"TEXTURE_BINDING|COPY_SRC|COPY_DST{extra_use}",
    )
    for level, texels in enumerate(texture.levels):
        if not is_depth:
            where, layout = {"texture": made, "mip_level": level}, {"bytes_per_row": texels[0, 0, 0].nbytes}
            device.queue.write_texture(where, texels.tobytes(), layout, _size(texels))
            continue
        for layer, picture in enumerate(texels):
            view = made.create_view(
                dimension="2d",
                base_mip_level=level,
                mip_level_count=1,
                base_array_layer=layer,
                array_layer_count=1,
            )
            _paint(device, view, picture)
    return made


def _size(texels: Array) -> tuple[int, int, int]:
    layers, depth, height, width, _ = texels.shape
    return width, height, layers * depth


def _upload_samples(device: Device, texels: Array) -> Any:
    """Creates a multisampled texture. Its channels have 16 bits, since four of 32 cannot be multisampled."""
    kind = texels.dtype.kind
    if not np.array_equal(texels.astype(f"{kind}2"), texels):
        raise CannotRun("WebGPU has no multisampled textures of four 32-bit integers")
    made = blank(device, f"rgba16{NUMERICS[kind]}", _size(texels)[:2], SAMPLES)
    _paint(device, made.create_view(), texels[0])
    return made


def _paint(device: Device, view: Any, texels: Array) -> None:
    """Fills a texture by drawing.

    `texels` is indexed by sample, y, x and channel; one channel means depth.
    """
    samples, height, width, channels = texels.shape
    is_depth, scalar, format = channels == 1, SCALARS[texels.dtype.kind], view.texture.format
    texel, output = (scalar, "@builtin(frag_depth)") if is_depth else (f"vec4<{scalar}>", "@location(0)")
    stage = device.stage(_PAINTER.format(texel=texel, output=output, width=width, height=height), "cover")
    pipeline = device.handle.create_render_pipeline(
        layout="auto",
        vertex=stage,
        fragment=stage | {"entry_point": "paint", "targets": [] if is_depth else [{"format": format}]},
        depth_stencil={"format": format, "depth_write_enabled": True} if is_depth else None,
        multisample={"count": samples},
    )
    group = device.group(pipeline.get_bind_group_layout(0), {0: device.buffer(texels.tobytes())})
    colours, depth = ([], depth_attachment(view)) if is_depth else ([colour_attachment(view)], None)
    with device.drawing(pipeline, [group], colours, depth) as commands:
        commands.draw(3)


def download(device: Device, texture: Any, dtype: str, channels: int, aspect: str = "all") -> Array:
    """Reads a texture's first level, indexed by layer or z, y, x and channel."""
    width, height, layers = texture.size
    layout = {"bytes_per_row": width * channels * np.dtype(dtype).itemsize}
    data = device.queue.read_texture({"texture": texture, "aspect": aspect}, layout, texture.size)
    return np.frombuffer(data, dtype).reshape(layers, height, width, channels)


def download_samples(device: Device, attachment: Any, aspect: str = "all") -> Array:
    """Reads the unsigned integers of a multisampled attachment, indexed by sample, y, x and channel."""
    pipeline = device.handle.create_compute_pipeline(
        layout="auto", compute=device.stage(_SAMPLE_READER, "read")
    )
    samples = device.buffer(bytes(16 * SAMPLES * HEIGHT * WIDTH))
    resources = {0: attachment.create_view(aspect=aspect), 1: samples}
    device.dispatch(pipeline, [device.group(pipeline.get_bind_group_layout(0), resources)])
    return np.frombuffer(device.queue.read_buffer(samples), "u4").reshape(SAMPLES, HEIGHT, WIDTH, 4)
