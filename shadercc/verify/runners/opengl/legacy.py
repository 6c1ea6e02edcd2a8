"""What it takes to run `essl100` and `glsl120` on a desktop driver."""

import re
from dataclasses import replace

import numpy as np

from shadercc.reflect.model import Reflection
from shadercc.verify.scenario import FIRST_INSTANCE, FIRST_VERTEX, VERTEX_COUNT, Draw, Scenario

_POINTS = Draw("points", FIRST_VERTEX, VERTEX_COUNT, FIRST_INSTANCE)
_ES_HEADER = re.compile(r"#version 100\n(#extension .*\n)*")
_NOT_ON_THE_DESKTOP = re.compile(r"^#extension GL_EXT_(shader_texture_lod|shadow_samplers) ", re.MULTILINE)
_DESKTOP_HEADER = """#version 140
#define texture2DLodEXT textureLod
#define textureCubeLodEXT textureLod
#define texture2DGradEXT textureGrad
#define textureCubeGradEXT textureGrad
#define shadow2DEXT(sampler, position) shadow2D(sampler, position).x
#define gl_FragDepthEXT gl_FragDepth
"""


def for_desktop_driver(sources: dict[str, str]) -> dict[str, str]:
    """Gives a program the header of GLSL 1.40 if it uses an extension that only drivers for ES have."""
    if not any(_ES_HEADER.match(each) and _NOT_ON_THE_DESKTOP.search(each) for each in sources.values()):
        return sources
    return {stage: _ES_HEADER.sub(_DESKTOP_HEADER, code, 1) for stage, code in sources.items()}


def with_float_attributes(scenario: Scenario, vertex: Reflection) -> Scenario:
    """Converts integers, and adds the attributes that count vertices and instances."""
    attributes = {location: values.astype("f4") for location, values in scenario.attributes.items()}
    draw, instanced = _POINTS if scenario.stage == "vertex" else scenario.draw, set()
    for each in vertex.inputs:
        if each.builtin and each.location is not None:
            numbers = np.arange(draw.first_vertex + draw.vertices)
            if each.builtin == "InstanceId":  # this driver starts to read at the first instance
                numbers = np.arange(-draw.first_instance, draw.instances)
                instanced.add(each.location)
            attributes[each.location] = np.repeat(numbers, 4).reshape(-1, 4).astype("f4")
    return replace(scenario, attributes=attributes, instanced=frozenset(instanced))
