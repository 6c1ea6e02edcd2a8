"""Builds examples/ into build/, as far as the tools at hand allow."""

import os

env = Environment(tools=["default", "shaders"], ENV=os.environ.copy(), SHADEROUT="#build/shaders")
SConscript("examples/assembly/SConscript", exports="env")

if env.HasShaderFrontEnd("glsl"):
    SConscript("examples/renderer/SConscript", exports="env")
else:
    print("Left out examples/renderer and its C program, which need libshaderc; see `shadercc doctor`.")

if env.HasShaderFrontEnd("hlsl"):
    SConscript("examples/hlsl/SConscript", exports="env")
else:
    print("Left out examples/hlsl, which needs DXC or Slang; see `shadercc doctor`.")
