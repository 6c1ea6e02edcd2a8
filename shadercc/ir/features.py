"""What a shader may use that not every target has. The lift notes each, and a target refuses the rest."""

from enum import StrEnum


class Feature(StrEnum):
    GEOMETRY = "geometry shaders"
    STREAMS = "geometry streams"
    TESSELLATION = "tessellation shaders"
    MESH = "mesh and task shaders"
    RAY_TRACING = "ray-tracing stages"
    RAY_QUERIES = "ray queries"
    DEVICE_ADDRESSES = "buffer device addresses"
    PER_VERTEX_INPUTS = "fragment inputs by vertex"
    PER_PRIMITIVE_INPUTS = "fragment inputs from a mesh's primitives"
    INTERLOCK = "fragment interlock"
    POST_DEPTH_COVERAGE = "coverage after the depth test"
    COMPUTE_DERIVATIVES = "derivatives outside fragment shaders"
    FLOAT_ATOMICS = "atomic arithmetic on floats"
    FLOAT_CONTROLS = "float controls"
    RECONVERGENCE = "promises about quads and reconvergence"
    QUAD_VOTES = "votes within a quad"
    TRANSFORM_FEEDBACK = "transform feedback"
    CLOCK = "the shader clock"
    PRINTF = "debug printf"
