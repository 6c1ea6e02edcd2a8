"""Builds examples/ into build/shaders/, for every target."""

from shadercc import Target

env = Environment(
    tools=["shaders"],
    SHADERPATH=["#examples/include"],
    SHADEROUT="#build/shaders",
    SHADERTARGETS=[
        "spirv",
        "vkglsl",
        *(f"glsl{version}" for version in (330, 400, 410, 420, 430, 440, 450, 460)),
        *(f"essl{version}" for version in (300, 310, 320)),
        *(f"hlsl{version}" for version in (50, 51, *range(60, 69))),
        *(f"msl{version}" for version in (21, 22, 23, 24, 30, 31, 32)),
        "wgsl",
        Target("msl30", name="ios", platform="ios", swizzle_textures=True),
        Target("essl300", name="webgl2", flip_y=True, remap_depth=True, strip_names=True),
    ],
)
SConscript("examples/SConscript", exports="env")
