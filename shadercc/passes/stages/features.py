"""Refuses what a target lacks, before any pass could meet it. Only debug printf is left out instead."""

from collections.abc import Collection, Mapping

from shadercc.ir.features import Feature
from shadercc.ir.nodes import unsupported
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import NOTHING, rewrite
from shadercc.ir.shader import Shader


def refuse_features(
    shader: Shader, target: str, has: Collection[Feature], remedies: Mapping[Feature, str] | None = None
) -> None:
    for feature in (each for each in Feature if each in shader.features and each not in has):  # stages first
        origin = shader.features[feature]
        if feature is not Feature.PRINTF:
            remedy = (remedies or {}).get(feature, "use vkglsl or spirv")
            raise unsupported(origin, f"{target} cannot express {feature}; {remedy}")
        shader.warn(origin, "debug printf is left out")
        rewrite(shader, {Op.PRINTF: lambda _, __: NOTHING})
