"""C++ definitions that the printer adds to a file that uses them."""

from shadercc.ir.intrinsics import Effect, Intrinsic


class SupportFunction(Intrinsic):
    """A function that Metal lacks, so that the file has to define it."""

    __slots__ = ("code",)

    def __init__(self, name: str, effect: Effect, code: str) -> None:
        super().__init__(name, effect)
        self.code = code


# C's arrays can be neither assigned nor returned.
ARRAY = """
template <typename T, size_t N>
struct Array {
    T at[N];
};
"""

# Metal's weak compare-exchange may fail though the values are equal.
COMPARE_EXCHANGE = """
template <typename Pointer, typename T>
T compare_exchange(Pointer pointer, T expected, T value) {
    T seen = expected;
    while (!atomic_compare_exchange_weak_explicit(
        pointer, &seen, value, memory_order_relaxed, memory_order_relaxed) && seen == expected) {
    }
    return seen;
}
"""

# Without it, a read may miss the invocation's own writes. The method needs a texture that is not const.
_FENCE = """
template <typename Texture>
void fence(Texture texture) {
    texture.fence();
}
"""

# A buffer can hold resources only as the members of a struct.
DESCRIPTOR = """
template <typename T>
struct ShaderccDescriptor {
    T value;
};
"""

# Vulkan lets a ray have one flag at most from each pair, as Metal's settings need.
_RAY_PARAMS = """
static raytracing::intersection_params params_from_ray_flags(uint flags) {
    raytracing::intersection_params params;
    if (flags & 0x001u) params.force_opacity(raytracing::forced_opacity::opaque);
    if (flags & 0x002u) params.force_opacity(raytracing::forced_opacity::non_opaque);
    if (flags & 0x004u) params.accept_any_intersection(true);
    if (flags & 0x010u) params.set_triangle_cull_mode(raytracing::triangle_cull_mode::back);
    if (flags & 0x020u) params.set_triangle_cull_mode(raytracing::triangle_cull_mode::front);
    if (flags & 0x040u) params.set_opacity_cull_mode(raytracing::opacity_cull_mode::opaque);
    if (flags & 0x080u) params.set_opacity_cull_mode(raytracing::opacity_cull_mode::non_opaque);
    if (flags & 0x100u) params.set_geometry_cull_mode(raytracing::geometry_cull_mode::triangle);
    if (flags & 0x200u) params.set_geometry_cull_mode(raytracing::geometry_cull_mode::bounding_box);
    return params;
}
"""

FENCE = SupportFunction("fence", Effect.WRITE, _FENCE)
PARAMS_FROM_RAY_FLAGS = SupportFunction("params_from_ray_flags", Effect.NONE, _RAY_PARAMS)
