"""Which attributes Metal allows where, and on what types."""

import re
from typing import NamedTuple


class AttributeRule(NamedTuple):
    """What Metal requires where an attribute is used."""

    type: str = ".*"  # a pattern for the type, followed by any dimensions
    argument: str = ""  # a pattern for the attribute's argument
    since: int = 0  # the first version that allows it, as __METAL_VERSION__ has it

    def fits(self, type: str) -> bool:
        return bool(re.fullmatch(self.type, type))


TEXTURE = r"(?:texture(?:[123]d|cube|_buffer)|depth(?:2d|cube))(?:_ms)?(?:_array)?"
BUFFER = (
    r".*\b(?:device|constant)\b.*[*&].*|(?:raytracing::)?(?:instance_|primitive_)?acceleration_structure.*"
)

_ANY = ".+"
_INDEX, _GRID = AttributeRule("uint|ushort"), AttributeRule("(?:uint|ushort)[23]?")
_SMALL_INDEX = AttributeRule("uint|ushort|uchar")
_NUMBER = r"(?:half|float|u?char|u?short|u?int)[234]?"
_COLOUR = r"(?:half|float|u?short|u?int)[234]?"
_CONDITIONAL = {"function_constant": AttributeRule(argument=_ANY), "maybe_unused": AttributeRule()}
_ORDERED = {"raster_order_group": AttributeRule(r"(?!.*\b(?:constant|threadgroup|sampler)\b).*", _ANY)}
_RESOURCES = {
    "buffer": AttributeRule(BUFFER, _ANY),
    "texture": AttributeRule(rf"(?:array<)?(?:{TEXTURE})<.*", _ANY),
    "sampler": AttributeRule(r"sampler|array<sampler,.*", _ANY),
    "stage_in": AttributeRule(r"\w+"),
    **_CONDITIONAL,
    **_ORDERED,
}
_LANES = {
    "thread_index_in_simdgroup": _INDEX,
    "thread_index_in_quadgroup": _INDEX,
    "threads_per_simdgroup": _INDEX,
}
_AMPLIFICATION = dict.fromkeys(("amplification_id", "amplification_count"), _INDEX._replace(since=220))
_LAYERS = dict.fromkeys(("render_target_array_index", "viewport_array_index"), _SMALL_INDEX)
_FRAGMENT_BUILTINS = {
    "position": AttributeRule("float4"),
    "front_facing": AttributeRule("bool"),
    "point_coord": AttributeRule("float2"),
    "sample_id": AttributeRule("uint"),
    "sample_mask": AttributeRule("uint"),
    "post_depth_coverage": AttributeRule("uint"),
    "primitive_id": AttributeRule("uint", since=220),
    "barycentric_coord": AttributeRule("float[23]?", since=220),
    "color": AttributeRule(_COLOUR, _ANY),
    **_LAYERS,
}
INTERPOLATIONS = (
    "flat",
    *(f"{at}_{how}" for at in ("center", "centroid", "sample") for how in ("perspective", "no_perspective")),
)
_QUALIFIERS = dict.fromkeys(INTERPOLATIONS, AttributeRule(_NUMBER))
GRID = (
    *("thread_position_in_grid", "thread_position_in_threadgroup", "threadgroup_position_in_grid"),
    *("threads_per_grid", "threads_per_threadgroup", "threadgroups_per_grid"),
    *("dispatch_threads_per_threadgroup", "grid_origin", "grid_size"),
)
_KERNEL_INDICES = (
    *("thread_index_in_threadgroup", "thread_execution_width"),
    *("simdgroup_index_in_threadgroup", "simdgroups_per_threadgroup", "dispatch_simdgroups_per_threadgroup"),
    *("quadgroup_index_in_threadgroup", "quadgroups_per_threadgroup", "dispatch_quadgroups_per_threadgroup"),
)
_ATTRIBUTE = {"attribute": AttributeRule(_NUMBER, _ANY), **_CONDITIONAL}
_THREADS = {**dict.fromkeys(GRID, _GRID), **dict.fromkeys(_KERNEL_INDICES, _INDEX), **_LANES}
_MESH_PIPELINE_PARAMETERS = {
    **{
        name: use
        for name, use in _THREADS.items()
        if name not in ("grid_origin", "grid_size", "thread_execution_width")
    },
    **{name: use for name, use in _RESOURCES.items() if name not in ("stage_in", *_ORDERED)},
}
_THREADGROUP = {"threadgroup": AttributeRule(r".*\bthreadgroup\b.*[*&].*", _ANY)}
_PAYLOAD = AttributeRule(r".*\bobject_data\b.*[*&]")
_LIMITED = {
    "max_total_threads_per_threadgroup": AttributeRule(argument=_ANY),
    "host_name": AttributeRule(argument=_ANY),
}
_VERTEX_OUTPUTS = {
    "position": AttributeRule("float4"),
    "invariant": AttributeRule("float4"),
    "point_size": AttributeRule("float"),
    "clip_distance": AttributeRule(r"float(?:\[.*\])?"),
    "user": AttributeRule(_NUMBER, r"\w+"),
    **_QUALIFIERS,
    **_CONDITIONAL,
}

# Each of these tables gives the allowed attributes by stage.
ON_FUNCTION = {
    "kernel": _LIMITED,
    "object": {
        "object": AttributeRule(since=300),
        "max_total_threadgroups_per_mesh_grid": AttributeRule(argument=_ANY),
        **_LIMITED,
    },
    "mesh": {"mesh": AttributeRule(since=300), **_LIMITED},
    # Only iOS lets the number of control points be left out.
    "vertex": {
        "patch": AttributeRule(argument=r"(?:triangle|quad)\s*,\s*(?:[12]?\d|3[012])"),
        "host_name": AttributeRule(argument=_ANY),
    },
    "fragment": {"early_fragment_tests": AttributeRule(), "host_name": AttributeRule(argument=_ANY)},
}
ON_PARAMETER = {
    "kernel": {**_THREADGROUP, **_THREADS, **_RESOURCES},
    "object": {
        "payload": _PAYLOAD,
        "amplification_count": _INDEX,
        **_THREADGROUP,
        **_MESH_PIPELINE_PARAMETERS,
    },
    "mesh": {"payload": _PAYLOAD, **_AMPLIFICATION, **_MESH_PIPELINE_PARAMETERS},
    "vertex": {
        **dict.fromkeys(("vertex_id", "instance_id", "base_vertex", "base_instance"), _INDEX),
        **_AMPLIFICATION,
        **_RESOURCES,
    },
    **{
        f"{patch} patch": {
            **dict.fromkeys(("instance_id", "base_instance", "patch_id"), _INDEX),
            "position_in_patch": AttributeRule(coordinate),
            **_RESOURCES,
        }
        for patch, coordinate in (("triangle", "float3"), ("quad", "float2"))
    },
    "fragment": {
        **{name: use._replace(since=220) for name, use in _LANES.items()},
        **_AMPLIFICATION,
        **_FRAGMENT_BUILTINS,
        **_QUALIFIERS,
        **_RESOURCES,
    },
}
ON_INPUT: dict[str, dict[str, AttributeRule]] = {
    "object": {},
    "mesh": {},
    "kernel": _ATTRIBUTE,
    "vertex": _ATTRIBUTE,
    "fragment": {
        "user": AttributeRule(rf"{_NUMBER}|interpolant<.*", r"\w+"),
        "point_size": AttributeRule("float"),
        "invariant": AttributeRule("float4"),
        **_FRAGMENT_BUILTINS,
        **_QUALIFIERS,
        **_CONDITIONAL,
        **_ORDERED,
    },
}
ON_OUTPUT: dict[str, dict[str, AttributeRule]] = {
    "kernel": {},
    "vertex": {**_VERTEX_OUTPUTS, **_LAYERS},
    "mesh's vertex": _VERTEX_OUTPUTS,
    "mesh's primitive": {
        "primitive_culled": AttributeRule("bool"),
        "primitive_id": AttributeRule("uint"),
        "user": AttributeRule(_NUMBER, r"\w+"),
        **_LAYERS,
        **_QUALIFIERS,
    },
    "fragment": {
        "color": AttributeRule(_COLOUR, _ANY),
        "index": AttributeRule(argument="[01]"),
        "depth": AttributeRule("float", "any|greater|less"),
        "stencil": AttributeRule("uint"),
        "sample_mask": AttributeRule("uint"),
        **_CONDITIONAL,
        **_ORDERED,
    },
}
IN_ARGUMENT_BUFFER = {"id": AttributeRule(argument=_ANY), **_CONDITIONAL, **_ORDERED}
ELSEWHERE = {*_CONDITIONAL, "fallthrough", "nodiscard", "deprecated", "noreturn", "visible"}

# These add to another attribute, and do not say what a value is.
MODIFIERS = {
    *_LIMITED,
    "max_total_threadgroups_per_mesh_grid",
    "invariant",
    "index",
    "post_depth_coverage",
    *INTERPOLATIONS,
    *_CONDITIONAL,
    *_ORDERED,
}
# One more than the highest index, on the most capable GPUs.
LIMITS = {
    "buffer": 31,
    "threadgroup": 31,
    "texture": 128,
    "sampler": 16,
    "attribute": 31,
    "color": 8,
    "raster_order_group": 8,
}
