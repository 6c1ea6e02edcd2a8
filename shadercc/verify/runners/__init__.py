"""One runner for each runtime. Its module has a function `start() -> Runner`."""

# The runner's module for each language, named without its version.
RUNNERS = {
    "spirv": "vulkan",
    "vkglsl": "vulkan_glsl",
    "glsl": "opengl",
    "essl": "opengl",
    "hlsl": "hlsl",
    "msl": "metal",
    "wgsl": "webgpu",
}
