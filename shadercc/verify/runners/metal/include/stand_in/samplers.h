// Samplers, and the options that texture methods take.
#pragma once
#include <stand_in/vectors.h>

namespace metal {

enum class access { sample, read, write, read_write };
enum class component { x, y, z, w };
enum memory_coherence {
    memory_coherence_threadgroup,
#if __METAL_VERSION__ >= 320
    memory_coherence_device,
#endif
};

enum class coord { normalized, pixel };
enum class filter { nearest, linear };
enum class min_filter { nearest, linear };
enum class mag_filter { nearest, linear };
enum class mip_filter { none, nearest, linear };
enum class address { clamp_to_zero, clamp_to_edge, repeat, mirrored_repeat, clamp_to_border };
enum class s_address { clamp_to_zero, clamp_to_edge, repeat, mirrored_repeat, clamp_to_border };
enum class t_address { clamp_to_zero, clamp_to_edge, repeat, mirrored_repeat, clamp_to_border };
enum class r_address { clamp_to_zero, clamp_to_edge, repeat, mirrored_repeat, clamp_to_border };
enum class compare_func { none, less, less_equal, greater, greater_equal, equal, not_equal, always, never };
enum class border_color { transparent_black, opaque_black, opaque_white };
struct lod_clamp { constexpr lod_clamp(float, float) {} };
struct max_anisotropy { constexpr max_anisotropy(int) {} };

struct sampler {
    alignas(8) uint __handle = ~0u;  // the default marks a sampler that the shader declares itself
    template <class... Option,
              __stand_in::when<(__stand_in::is_one_of<
                  Option, coord, filter, min_filter, mag_filter, mip_filter, address, s_address, t_address,
                  r_address, compare_func, border_color, lod_clamp, max_anisotropy> && ...)> = 0>
    constexpr sampler(Option...) {}
};

struct bias { float __value; explicit constexpr bias(float value) : __value(value) {} };
struct level { float __value; explicit constexpr level(float value) : __value(value) {} };
struct min_lod_clamp {
    float __value;
    explicit constexpr min_lod_clamp(float value) STAND_IN_SINCE(220) : __value(value) {}
};

#define STAND_IN_GRADIENT(name, Vector)                                            \
    struct name {                                                                  \
        Vector __across, __down;                                                   \
        constexpr name(Vector dPdx, Vector dPdy) : __across(dPdx), __down(dPdy) {} \
    };
STAND_IN_GRADIENT(gradient2d, float2)
STAND_IN_GRADIENT(gradient3d, float3)
STAND_IN_GRADIENT(gradientcube, float3)

template <class T> struct sparse_color {
    T __value;
    T value() const { return __value; }
    bool resident() const { return true; }
};

}  // namespace metal
