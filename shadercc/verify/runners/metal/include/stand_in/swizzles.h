// Every swizzle is a property, which can be read and assigned but has no address.
#pragma once
#include <stand_in/language.h>

namespace __stand_in {

template <class T, int N, bool Packed = false> struct vector;
template <class T, int N> struct swizzles;

template <int... Index> constexpr bool are_distinct = ((1 << Index) + ...) == ((1 << Index) | ...);

template <class T, int... Index> vector<T, sizeof...(Index)> pick(const volatile void* components) {
    return {((const T*)components)[Index]...};
}

template <class T, int... Index> void scatter(volatile void* components, vector<T, sizeof...(Index)> value) {
    static_assert(are_distinct<Index...>, "a swizzle that is assigned cannot repeat a component");
    int from = 0;
    ((((T*)components)[Index] = value.__at[from++]), ...);
}

#define STAND_IN_PROPERTY(Type, position, colour)                                       \
    __declspec(property(get = __get_##position, put = __put_##position)) Type position; \
    __declspec(property(get = __get_##position, put = __put_##position)) Type colour;

// The result is const, since assigning to a part of it would change only a copy.
#define STAND_IN_SEVERAL(Type, position, colour, ...)                                   \
    STAND_IN_PROPERTY(Type, position, colour)                                           \
    const Type __get_##position() const volatile { return pick<T, __VA_ARGS__>(this); } \
    Type __put_##position(Type value) volatile { return scatter<T, __VA_ARGS__>(this, value), value; }

// A macro cannot expand itself, so each position in a swizzle has its own loop over the components.
#define STAND_IN_HAS_Z_2(...)
#define STAND_IN_HAS_Z_3(...) __VA_ARGS__
#define STAND_IN_HAS_Z_4(...) __VA_ARGS__
#define STAND_IN_HAS_W_2(...)
#define STAND_IN_HAS_W_3(...)
#define STAND_IN_HAS_W_4(...) __VA_ARGS__
#define STAND_IN_FOURTH(p, c, ...) STAND_IN_SEVERAL(__four, p, c, __VA_ARGS__)
#define STAND_IN_THIRD(N, p, c, ...)                                                        \
    STAND_IN_SEVERAL(__three, p, c, __VA_ARGS__)                                            \
    STAND_IN_FOURTH(p##x, c##r, __VA_ARGS__, 0) STAND_IN_FOURTH(p##y, c##g, __VA_ARGS__, 1) \
    STAND_IN_HAS_Z_##N(STAND_IN_FOURTH(p##z, c##b, __VA_ARGS__, 2))                         \
    STAND_IN_HAS_W_##N(STAND_IN_FOURTH(p##w, c##a, __VA_ARGS__, 3))
#define STAND_IN_SECOND(N, p, c, ...)                                                           \
    STAND_IN_SEVERAL(__two, p, c, __VA_ARGS__)                                                  \
    STAND_IN_THIRD(N, p##x, c##r, __VA_ARGS__, 0) STAND_IN_THIRD(N, p##y, c##g, __VA_ARGS__, 1) \
    STAND_IN_HAS_Z_##N(STAND_IN_THIRD(N, p##z, c##b, __VA_ARGS__, 2))                           \
    STAND_IN_HAS_W_##N(STAND_IN_THIRD(N, p##w, c##a, __VA_ARGS__, 3))
#define STAND_IN_FIRST(N, p, c, index)                                                \
    STAND_IN_PROPERTY(T, p, c) /* vector has its accessors, to be constexpr */        \
    STAND_IN_SECOND(N, p##x, c##r, index, 0) STAND_IN_SECOND(N, p##y, c##g, index, 1) \
    STAND_IN_HAS_Z_##N(STAND_IN_SECOND(N, p##z, c##b, index, 2))                      \
    STAND_IN_HAS_W_##N(STAND_IN_SECOND(N, p##w, c##a, index, 3))

// An empty base class, so `this` is also the address of the first component.
#define STAND_IN_SWIZZLES(N)                                  \
    template <class T> struct swizzles<T, N> {                \
        using __two = vector<T, 2>;                           \
        using __three = vector<T, 3>;                         \
        using __four = vector<T, 4>;                          \
        STAND_IN_FIRST(N, x, r, 0) STAND_IN_FIRST(N, y, g, 1) \
        STAND_IN_HAS_Z_##N(STAND_IN_FIRST(N, z, b, 2))        \
        STAND_IN_HAS_W_##N(STAND_IN_FIRST(N, w, a, 3))        \
    };
STAND_IN_SWIZZLES(2)
STAND_IN_SWIZZLES(3)
STAND_IN_SWIZZLES(4)

}  // namespace __stand_in
