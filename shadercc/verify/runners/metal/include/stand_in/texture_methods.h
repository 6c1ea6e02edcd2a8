// Groups of methods, from which each texture type is composed. `Layer...` is one uint for arrays, and empty
// otherwise; `Slice...` also holds a cube's face.
#pragma once
#include <metal_atomic>
#include <stand_in/samplers.h>

namespace __stand_in {

using metal::access;
using metal::component;
using metal::sampler;

struct no_offset {};  // for cubes

enum class detail : uint { implicit, level, gradient };

// requests.py mirrors this.
struct texture_request {
    uint texture, sampler;
    words position;  // floats to sample, integers to read and write
    uint slice[2], slices;
    detail lod_from;
    float lod;  // a level, or a bias
    float least_lod;
    words across, down, offset;
    uint index;  // a level, a sample or a component
    uint compares;
    float reference;
    words texel;

    template <class... Slice> void set_slices(Slice... each) { ((slice[slices++] = each), ...); }
    void add(metal::bias option) { lod = option.__value; }
    void add(metal::level option) { lod_from = detail::level, lod = option.__value; }
    void add(metal::min_lod_clamp option) { least_lod = option.__value; }
    template <class Gradient> auto add(Gradient option) -> decltype(void(option.__across)) {
        lod_from = detail::gradient, store(option.__across, &across), store(option.__down, &down);
    }
    template <int N> void add(vector<int, N> option) { store(option, &offset); }
    void add(no_offset) {}
    void add(component option) { index = uint(option); }
    void add(float compared) { compares = true, reference = compared; }

    template <class Result> Result answer(request kind) {
        Result result;
        return stand_in_ask(kind, this), load(result, &texel), result;
    }
};

template <class T, access Access, bool IsDepth> struct handle {
    static_assert(IsDepth ? __is_same(T, float) : is_one_of<T, half, float, short, ushort, int, uint, ulong>,
                  "a texture cannot hold this type");
    static_assert(!IsDepth || Access == access::sample || Access == access::read, "depth cannot be written");
    using __scalar = T;
    using __four = vector<T, 4>;
    using __texel = choose<IsDepth, T, __four>;
    static constexpr access __access = Access;
    static constexpr bool __is_depth = IsDepth;
    alignas(8) uint __handle;  // as large as a resource id

    template <class Position, class... Slice> texture_request __at(Position position, Slice... slice) const {
        texture_request made{__handle};
        return store(position, &made.position), made.set_slices(slice...), made;
    }
    template <class Result, class... Option>
    static Result __filtered(request kind, texture_request made, sampler with, Option... option) {
        made.sampler = with.__handle, (made.add(option), ...);
        return made.answer<Result>(kind);
    }
    // Width, height, depth or layers, and levels or samples.
    uint __extent(int which, uint lod = 0) const {
        texture_request made{__handle};
        return made.index = lod, made.answer<uint4>(request::extent).__at[which];
    }
};

#define STAND_IN_SAMPLED STAND_IN_ONLY_IF(Base::__access == access::sample, "needs access::sample")
#define STAND_IN_READABLE STAND_IN_ONLY_IF(Base::__access != access::write, "a write-only texture")
#define STAND_IN_WRITABLE                                                                     \
    STAND_IN_ONLY_IF(Base::__access == access::write || Base::__access == access::read_write, \
        "a read-only texture")
#define STAND_IN_COLOUR STAND_IN_SAMPLED STAND_IN_ONLY_IF(!Base::__is_depth, "not for depth textures")
#define STAND_IN_DEPTH STAND_IN_SAMPLED STAND_IN_ONLY_IF(Base::__is_depth, "only for depth textures")
#define STAND_IN_LIST(...) __VA_ARGS__

// A method that takes a sampler, and its sparse version.
#define STAND_IN_FILTERED(Result, name, kind, condition, parameters, ...)                              \
    Result name(sampler s, Position coord, Layer... array, STAND_IN_LIST parameters) const condition { \
        return Base::template __filtered<Result>(request::kind, this->__at(coord, array...), s,        \
            __VA_ARGS__);                                                                              \
    }                                                                                                  \
    metal::sparse_color<Result> sparse_##name(sampler s, Position coord, Layer... array,               \
                                              STAND_IN_LIST parameters) const                          \
        condition STAND_IN_SINCE(220) {                                                                \
        return {Base::template __filtered<Result>(request::kind, this->__at(coord, array...), s,       \
            __VA_ARGS__)};                                                                             \
    }

#define STAND_IN_SAMPLE(parameters, ...)                                                  \
    STAND_IN_FILTERED(__texel, sample, sample, STAND_IN_SAMPLED, parameters, __VA_ARGS__) \
    STAND_IN_FILTERED(__texel, sample_compare, sample, STAND_IN_DEPTH,                    \
                      (float compare_value, STAND_IN_LIST parameters), compare_value, __VA_ARGS__)

template <class Base, class Position, class Gradient, class Offset, class... Layer> struct sampling : Base {
    using typename Base::__texel;
    STAND_IN_SAMPLE((Offset offset = {}), offset)
    STAND_IN_SAMPLE((metal::bias lod, Offset offset = {}), lod, offset)
    STAND_IN_SAMPLE((metal::level lod, Offset offset = {}), lod, offset)
    STAND_IN_SAMPLE((Gradient lod, Offset offset = {}), lod, offset)
    STAND_IN_SAMPLE((metal::min_lod_clamp least, Offset offset = {}), least, offset)
    STAND_IN_SAMPLE((metal::bias lod, metal::min_lod_clamp least, Offset offset = {}), lod, least, offset)
    STAND_IN_SAMPLE((Gradient lod, metal::min_lod_clamp least, Offset offset = {}), lod, least, offset)

    float calculate_clamped_lod(sampler s, Position coord) const STAND_IN_SAMPLED STAND_IN_SINCE(220) {
        return Base::template __filtered<float>(request::clamped_lod, this->__at(coord), s);
    }
    float calculate_unclamped_lod(sampler s, Position coord) const STAND_IN_SAMPLED STAND_IN_SINCE(220) {
        return Base::template __filtered<float>(request::unclamped_lod, this->__at(coord), s);
    }
};

template <class Base, class... Layer> struct sampling_1d : Base {
    using typename Base::__texel;
    __texel sample(sampler s, float coord, Layer... array) const STAND_IN_SAMPLED {
        return Base::template __filtered<__texel>(request::sample, this->__at(coord, array...), s,
            metal::level(0));
    }
    metal::sparse_color<__texel> sparse_sample(sampler s, float coord, Layer... array) const
        STAND_IN_SAMPLED STAND_IN_SINCE(220) {
        return {sample(s, coord, array...)};
    }
};

#define STAND_IN_KNOWN(c) STAND_IN_COLOUR STAND_IN_ONLY_IF(c == c, "the component must be a constant")

template <class Base, class... Layer> struct gathering_2d : Base {
    using typename Base::__four;
    using Position = float2;
    STAND_IN_FILTERED(__four, gather, gather, STAND_IN_SAMPLED, (int2 offset = {}), offset)
    STAND_IN_FILTERED(__four, gather, gather, STAND_IN_KNOWN(c), (int2 offset, component c), offset, c)
    STAND_IN_FILTERED(__four, gather_compare, gather, STAND_IN_DEPTH, (float value, int2 offset = {}),
        value, offset)
};

template <class Base, class... Layer> struct gathering_cube : Base {
    using typename Base::__four;
    using Position = float3;
    STAND_IN_FILTERED(__four, gather, gather, STAND_IN_SAMPLED, (no_offset offset = {}), offset)
    STAND_IN_FILTERED(__four, gather, gather, STAND_IN_KNOWN(c), (component c), c)
    STAND_IN_FILTERED(__four, gather_compare, gather, STAND_IN_DEPTH, (float value), value)
};

template <class T, int N> using coordinates = choose<N == 1, T, vector<T, N == 1 ? 2 : N>>;
template <class, class T> using each_as = T;

// What follows a texel's coordinates.
enum class last { level, level_zero, sample, nothing };

#define STAND_IN_POSITION(Index) coordinates<Index, N> coord, each_as<Slice, Index>... slice
#define STAND_IN_TEXEL_METHODS(Index, condition, index, ...)                                           \
    __texel read(STAND_IN_POSITION(Index) __VA_ARGS__) const STAND_IN_READABLE condition {             \
        return __read(this->__at(coord, slice...), index);                                             \
    }                                                                                                  \
    metal::sparse_color<__texel> sparse_read(STAND_IN_POSITION(Index) __VA_ARGS__) const               \
        STAND_IN_READABLE condition STAND_IN_ONLY_IF(Last != last::nothing, "never sparse")            \
        STAND_IN_SINCE(220) {                                                                          \
        return {__read(this->__at(coord, slice...), index)};                                           \
    }                                                                                                  \
    void write(__four color, STAND_IN_POSITION(Index) __VA_ARGS__) const STAND_IN_WRITABLE condition { \
        __write(this->__at(coord, slice...), index, color);                                            \
    }
#define STAND_IN_TEXEL_FORMS(Index)                                                                        \
    STAND_IN_TEXEL_METHODS(Index, STAND_IN_ONLY_IF(Last != last::sample, "needs a sample"), 0)             \
    STAND_IN_TEXEL_METHODS(Index, STAND_IN_ONLY_IF(Last == last::level || Last == last::sample ||          \
                                                   (Last == last::level_zero && index == 0), "no levels"), \
                           index, , Index index)

template <class Base, int N, last Last, class... Slice> struct texels : Base {
    using typename Base::__four;
    using typename Base::__texel;
    static_assert(Last != last::sample || Base::__access == access::read, "samples can only be read");
    static_assert(Last != last::nothing || Base::__access != access::sample, "a buffer cannot be sampled");

    STAND_IN_TEXEL_FORMS(uint)
    STAND_IN_TEXEL_FORMS(ushort)
    void fence() STAND_IN_ONLY_IF(Base::__access == access::read_write, "needs access::read_write") {}

    uint get_width() const { return this->__extent(0); }
    uint get_width(uint lod) const
        STAND_IN_ONLY_IF(Last == last::level || (Last == last::level_zero && lod == 0), "no levels") {
        return this->__extent(0, lod);
    }
    uint get_height() const STAND_IN_ONLY_IF(N > 1, "no height") { return this->__extent(1); }
    uint get_height(uint lod) const STAND_IN_ONLY_IF(Last == last::level, "no levels") {
        return this->__extent(1, lod);
    }
    uint get_depth(uint lod = 0) const STAND_IN_ONLY_IF(N == 3, "no depth") { return this->__extent(2, lod); }
    uint get_num_mip_levels() const
        STAND_IN_ONLY_IF(Last == last::level || Last == last::level_zero, "no levels") {
        return this->__extent(3);
    }
    uint get_num_samples() const STAND_IN_ONLY_IF(Last == last::sample, "no samples") {
        return this->__extent(3);
    }

    static __texel __read(texture_request made, uint index) {
        return made.index = index, made.answer<__texel>(request::read);
    }
    static void __write(texture_request made, uint index, __four color) {
        made.index = index, store(color, &made.texel), stand_in_ask(request::write, &made);
    }
};

#define STAND_IN_ATOMIC_ON(...)                                                                            \
    STAND_IN_SINCE(310) STAND_IN_ONLY_IF(Base::__access == access::read_write, "needs access::read_write") \
    STAND_IN_ONLY_IF((is_one_of<T, __VA_ARGS__>), "not for this type")
#define STAND_IN_TEXEL_UPDATE(Index, name, ...)                                                 \
    __four name(STAND_IN_POSITION(Index), __four operand) const STAND_IN_ATOMIC_ON(int, uint) { \
        T a = atomic_load(coord, slice...).__at[0], b = operand.__at[0];                        \
        return this->write(__VA_ARGS__, coord, slice...), a;                                    \
    }
#define STAND_IN_TEXEL_ATOMICS(Index)                                                                    \
    __four atomic_load(STAND_IN_POSITION(Index)) const STAND_IN_ATOMIC_ON(int, uint) {                   \
        return ask(request::converge), this->read(coord, slice...);                                      \
    }                                                                                                    \
    void atomic_store(__four color, STAND_IN_POSITION(Index)) const STAND_IN_ATOMIC_ON(int, uint) {      \
        atomic_exchange(coord, slice..., color);                                                         \
    }                                                                                                    \
    bool atomic_compare_exchange_weak(STAND_IN_POSITION(Index), thread __four* expected, __four desired) \
        const STAND_IN_ATOMIC_ON(int, uint) {                                                            \
        T value = atomic_load(coord, slice...).__at[0];                                                  \
        bool done = exchange_weakly<T>(value, expected->__at[0], desired.__at[0]);                       \
        return this->write(value, coord, slice...), done;                                                \
    }                                                                                                    \
    STAND_IN_TEXEL_UPDATE(Index, atomic_exchange, b)                                                     \
    STAND_IN_TEXEL_UPDATE(Index, atomic_fetch_add, wrapping_sum(a, b))                                   \
    STAND_IN_TEXEL_UPDATE(Index, atomic_fetch_sub, wrapping_difference(a, b))                            \
    STAND_IN_TEXEL_UPDATE(Index, atomic_fetch_and, a & b)                                                \
    STAND_IN_TEXEL_UPDATE(Index, atomic_fetch_or, a | b)                                                 \
    STAND_IN_TEXEL_UPDATE(Index, atomic_fetch_xor, a ^ b)                                                \
    STAND_IN_TEXEL_UPDATE(Index, atomic_fetch_max, a < b ? b : a)                                        \
    STAND_IN_TEXEL_UPDATE(Index, atomic_fetch_min, b < a ? b : a)                                        \
    /* Only declared: the verifier makes no images of 64 bits. */                                        \
    void atomic_max(STAND_IN_POSITION(Index), __four operand) const STAND_IN_ATOMIC_ON(ulong);           \
    void atomic_min(STAND_IN_POSITION(Index), __four operand) const STAND_IN_ATOMIC_ON(ulong);

template <class Base, int N, last Last, class... Slice>
struct atomic_texels : texels<Base, N, Last, Slice...> {
    using __four = typename Base::__four;
    using T = typename Base::__scalar;
    STAND_IN_TEXEL_ATOMICS(uint)
    STAND_IN_TEXEL_ATOMICS(ushort)
};

template <class Base> struct layered : Base {
    uint get_array_size() const { return this->__extent(2); }
};

}  // namespace __stand_in
