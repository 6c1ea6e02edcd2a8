"""The stages and extensions that WGSL lacks, each with what to do instead."""

from shadercc.ir.features import Feature
from shadercc.ir.shader import Shader, Stage
from shadercc.passes.stages.features import refuse_features
from shadercc.targets.wgsl.dialect import refuse

_STAGES = "WebGPU has only vertex, fragment and compute stages"
_REMEDIES = {
    **dict.fromkeys(
        (Feature.GEOMETRY, Feature.TESSELLATION, Feature.MESH),
        f"{_STAGES}, so make the vertices in a compute shader",
    ),
    Feature.PER_PRIMITIVE_INPUTS: f"{_STAGES}, so use flat inputs",
    **dict.fromkeys((Feature.RAY_TRACING, Feature.RAY_QUERIES), "WebGPU has no acceleration structures"),
    Feature.DEVICE_ADDRESSES: "WebGPU has no pointers to memory, so index a storage buffer",
    Feature.PER_VERTEX_INPUTS: "WebGPU has none, so read a buffer by the primitive's number",
    Feature.INTERLOCK: "WebGPU does not order fragments' writes to memory, so use atomics or blending",
    Feature.FLOAT_CONTROLS: "WebGPU leaves rounding, denormals, NaN and infinity to the GPU",
    Feature.TRANSFORM_FEEDBACK: "WebGPU has none, so write a storage buffer in a compute shader",
}


def require_features(shader: Shader) -> None:
    refuse_features(shader, "wgsl", [Feature.FLOAT_ATOMICS], _REMEDIES)
    if Feature.FLOAT_ATOMICS in shader.features and shader.stage is Stage.FRAGMENT:
        # They become loops, which a helper invocation has to skip, and WGSL cannot detect one.
        what = f"{Feature.FLOAT_ATOMICS} in a fragment shader"
        raise refuse(shader.features[Feature.FLOAT_ATOMICS], what, "integers")
