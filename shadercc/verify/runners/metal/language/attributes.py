"""Which attributes Metal allows where, and on what types."""

import re
from typing import NamedTuple


class Use(NamedTuple):
    type: str = ".*"  # a pattern for the type, followed by any dimensions
    argument: str = ""  # a pattern too
    since: int = 0

    def fits(self, type: str) -> bool:
        return bool(re.fullmatch(self.type, type))


TEXTURE = r"texture(?:[123]d|cube|_buffer)\w*|depth(?:2d|cube)\w*"
BUFFER = (
    r".*\b(?:device|constant)\b.*[*&].*|(?:raytracing::)?(?:instance_|primitive_)?acceleration_structure.*"
)

_ANY = ".+"
_INDEX, _GRID = Use("uint|ushort"), Use("(?:uint|ushort)[23]?")
_SMALL_INDEX = Use("uint|ushort|uchar")
_NUMBER = r"(?:half|float|u?char|u?short|u?int)[234]?"
_COLOUR = r"(?:half|float|u?short|u?int)[234]?"
_CONDITIONAL = {"function_constant": Use(argument=_ANY), "maybe_unused": Use()}
_ORDERED = {"raster_order_group": Use(r"(?!.*\b(?:constant|threadgroup|sampler)\b).*", _ANY)}
_RESOURCES = {
    "buffer": Use(BUFFER, _ANY),
    "texture": Use(rf"(?:array<)?(?:{TEXTURE})<.*", _ANY),
    "sampler": Use(r"sampler|array<sampler,.*", _ANY),
    "stage_in": Use(r"\w+"),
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
    "position": Use("float4"),
    "front_facing": Use("bool"),
    "point_coord": Use("float2"),
    "sample_id": Use("uint"),
    "sample_mask": Use("uint"),
    "post_depth_coverage": Use("uint"),
    "primitive_id": Use("uint", since=220),
    "barycentric_coord": Use("float[23]?", since=220),
    "color": Use(_COLOUR, _ANY),
    **_LAYERS,
}
INTERPOLATIONS = (
    "flat",
    *(f"{at}_{how}" for at in ("center", "centroid", "sample") for how in ("perspective", "no_perspective")),
)
_QUALIFIERS = dict.fromkeys(INTERPOLATIONS, Use(_NUMBER))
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
_ATTRIBUTE = {"attribute": Use(_NUMBER, _ANY), **_CONDITIONAL}
_THREADS = {**dict.fromkeys(GRID, _GRID), **dict.fromkeys(_KERNEL_INDICES, _INDEX), **_LANES}
_OF_MESH_PIPELINES = {
    **{
        name: use
        for name, use in _THREADS.items()
        if name not in ("grid_origin", "grid_size", "thread_execution_width")
    },
    **{name: use for name, use in _RESOURCES.items() if name not in ("stage_in", *_ORDERED)},
}
_THREADGROUP = {"threadgroup": Use(r".*\bthreadgroup\b.*[*&].*", _ANY)}
_PAYLOAD = Use(r".*\bobject_data\b.*[*&]")
_LIMITED = {"max_total_threads_per_threadgroup": Use(argument=_ANY), "host_name": Use(argument=_ANY)}
_OF_VERTICES = {
    "position": Use("float4"),
    "invariant": Use("float4"),
    "point_size": Use("float"),
    "clip_distance": Use(r"float(?:\[.*\])?"),
    "user": Use(_NUMBER, r"\w+"),
    **_QUALIFIERS,
    **_CONDITIONAL,
}

# Each of these is by stage.
ON_FUNCTION = {
    "kernel": _LIMITED,
    "object": {
        "object": Use(since=300),
        "max_total_threadgroups_per_mesh_grid": Use(argument=_ANY),
        **_LIMITED,
    },
    "mesh": {"mesh": Use(since=300), **_LIMITED},
    "vertex": {"patch": Use(argument=_ANY), "host_name": Use(argument=_ANY)},
    "fragment": {"early_fragment_tests": Use(), "host_name": Use(argument=_ANY)},
}
ON_PARAMETER = {
    "kernel": {**_THREADGROUP, **_THREADS, **_RESOURCES},
    "object": {"payload": _PAYLOAD, "amplification_count": _INDEX, **_THREADGROUP, **_OF_MESH_PIPELINES},
    "mesh": {"payload": _PAYLOAD, **_AMPLIFICATION, **_OF_MESH_PIPELINES},
    "vertex": {
        **dict.fromkeys(("vertex_id", "instance_id", "base_vertex", "base_instance", "patch_id"), _INDEX),
        "position_in_patch": Use("float[23]"),
        **_AMPLIFICATION,
        **_RESOURCES,
    },
    "fragment": {
        **{name: use._replace(since=220) for name, use in _LANES.items()},
        **_AMPLIFICATION,
        **_FRAGMENT_BUILTINS,
        **_QUALIFIERS,
        **_RESOURCES,
    },
}
ON_INPUT: dict[str, dict[str, Use]] = {
    "object": {},
    "mesh": {},
    "kernel": _ATTRIBUTE,
    "vertex": _ATTRIBUTE,
    "fragment": {
        "user": Use(rf"{_NUMBER}|interpolant<.*", r"\w+"),
        "point_size": Use("float"),
        "invariant": Use("float4"),
        **_FRAGMENT_BUILTINS,
        **_QUALIFIERS,
        **_CONDITIONAL,
        **_ORDERED,
    },
}
ON_OUTPUT: dict[str, dict[str, Use]] = {
    "kernel": {},
    "vertex": {**_OF_VERTICES, **_LAYERS},
    "mesh's vertex": _OF_VERTICES,
    "mesh's primitive": {
        "primitive_culled": Use("bool"),
        "primitive_id": Use("uint"),
        "user": Use(_NUMBER, r"\w+"),
        **_LAYERS,
        **_QUALIFIERS,
    },
    "fragment": {
        "color": Use(_COLOUR, _ANY),
        "index": Use(argument="[01]"),
        "depth": Use("float", "any|greater|less"),
        "stencil": Use("uint"),
        "sample_mask": Use("uint"),
        **_CONDITIONAL,
        **_ORDERED,
    },
}
IN_ARGUMENT_BUFFER = {"id": Use(argument=_ANY), **_CONDITIONAL, **_ORDERED}
ELSEWHERE = {*_CONDITIONAL, "fallthrough", "nodiscard", "deprecated", "noreturn", "visible"}

# These add to another attribute, and do not say what a value is.
MODIFIERS = {"invariant", "index", "post_depth_coverage", *INTERPOLATIONS, *_CONDITIONAL, *_ORDERED}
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
