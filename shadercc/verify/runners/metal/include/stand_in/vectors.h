// Vectors and packed vectors, with Metal's sizes, conversions and operators.
#pragma once
#include <stand_in/swizzles.h>

// Returns a vector whose component i is the expression.
#define STAND_IN_EACH(T, N, ...)                              \
    __stand_in::vector<T, N> result{};                        \
    for (int i = 0; i < N; i++) result.__at[i] = __VA_ARGS__; \
    return result;

namespace __stand_in {

// Components are not promoted to int, where a product of two ushorts could overflow.
template <class T> using operand = choose<__is_same(T, ushort), uint, T>;

#define STAND_IN_BINARY(Result, op)                                  \
    friend constexpr vector<Result, N> operator op(V a, V b) {       \
        STAND_IN_EACH(Result, N, operand<T>(a.__at[i]) op b.__at[i]) \
    }
#define STAND_IN_UNARY(Result, op) \
    friend constexpr vector<Result, N> operator op(V a) { STAND_IN_EACH(Result, N, op a.__at[i]) }
#define STAND_IN_ASSIGNING(op)                                                    \
    STAND_IN_BINARY(T, op)                                                        \
    template <bool P> friend V operator op##=(volatile vector<T, N, P>& a, V b) { \
        return (vector<T, N, P>&)a = V((vector<T, N, P>&)a) op b;                 \
    }
// The count may be of any integer type, and only its low bits matter. A scalar takes no vector count.
#define STAND_IN_SHIFT(op)                                                        \
    template <bool P, class U, bool Q, when<!is_real<U>> = 0>                     \
    friend constexpr V operator op(vector<T, N, P> a, vector<U, N, Q> b) {        \
        STAND_IN_EACH(T, N, a.__at[i] op (b.__at[i] & (8 * sizeof(T) - 1)))       \
    }                                                                             \
    friend constexpr V operator op(V a, int b) { return a op vector<int, N>(b); } \
    template <bool P, class U> friend V operator op##=(vector<T, N, P>& a, U b) { return a = a op b; }

// These are friends, not templates, so that scalars and packed vectors convert.
template <class T, int N> struct logical_operators : swizzles<T, N> {
    using V = vector<T, N>;
    STAND_IN_BINARY(bool, ==) STAND_IN_BINARY(bool, !=) STAND_IN_BINARY(bool, <) STAND_IN_BINARY(bool, >)
    STAND_IN_BINARY(bool, <=) STAND_IN_BINARY(bool, >=) STAND_IN_BINARY(bool, &&) STAND_IN_BINARY(bool, ||)
    STAND_IN_UNARY(bool, !)
};

template <class T, int N> struct bool_operators : logical_operators<T, N> {
    using V = vector<T, N>;
    STAND_IN_ASSIGNING(&) STAND_IN_ASSIGNING(|) STAND_IN_ASSIGNING(^)
};

template <class T, int N> struct real_operators : logical_operators<T, N> {
    using V = vector<T, N>;
    STAND_IN_ASSIGNING(+) STAND_IN_ASSIGNING(-) STAND_IN_ASSIGNING(*) STAND_IN_ASSIGNING(/)
    STAND_IN_UNARY(T, +) STAND_IN_UNARY(T, -)
    friend V operator++(V& a) { return a += T(1); }
    friend V operator--(V& a) { return a -= T(1); }
    friend V operator++(V& a, int) { V old = a; return ++a, old; }
    friend V operator--(V& a, int) { V old = a; return --a, old; }
};

template <class T, int N> struct integer_operators : real_operators<T, N> {
    using V = vector<T, N>;
    STAND_IN_ASSIGNING(%) STAND_IN_ASSIGNING(&) STAND_IN_ASSIGNING(|) STAND_IN_ASSIGNING(^)
    STAND_IN_SHIFT(<<) STAND_IN_SHIFT(>>) STAND_IN_UNARY(T, ~)
};

template <class T, int N>
using operators = choose<__is_same(T, bool), bool_operators<T, N>,
                         choose<is_real<T>, real_operators<T, N>, integer_operators<T, N>>>;

// How many components an argument gives to a vector of T. A vector of another type makes any total invalid.
template <class T, class Part>
constexpr int components_in = __is_arithmetic(Part) || __is_enum(Part) ? 1 : 99;
template <class T, int N, bool P> constexpr int components_in<T, vector<T, N, P>> = N;

template <class T, int N, bool Packed> struct vector : operators<T, N> {
    static constexpr int __stored = N == 3 && !Packed ? 4 : N;
    alignas(Packed ? sizeof(T) : __stored * sizeof(T)) T __at[__stored];

    vector() = default;
    constexpr vector(T all) : __at{} {
        for (int i = 0; i < N; i++) __at[i] = all;
    }
    template <class... Part, when<(sizeof...(Part) > 1) && (components_in<T, Part> + ... + 0) == N> = 0>
    constexpr vector(Part... parts) : __at{} {
        int next = 0;
        (__append(next, parts), ...);
    }
    constexpr vector(const vector<T, N, !Packed>& other) : __at{} {
        for (int i = 0; i < N; i++) __at[i] = other.__at[i];
    }
    template <class U, bool P, when<!__is_same(T, U)> = 0>
    explicit constexpr vector(vector<U, N, P> other) : __at{} {
        for (int i = 0; i < N; i++) __at[i] = T(other.__at[i]);
    }

    // Templates, so that the class stays trivial to copy.
    template <bool P> vector(const volatile vector<T, N, P>& other) : vector((const vector<T, N, P>&)other) {}
    template <class = void> vector operator=(vector other) volatile { return *(vector*)this = other; }

    STAND_IN_COMPONENT T& operator[](long index) volatile {
        return *(STAND_IN_COMPONENT T*)((T*)this + index);
    }
    T operator[](long index) const volatile { return ((const T*)this)[index]; }

#define STAND_IN_ACCESSORS(name, index)                                                      \
    constexpr T __get_##name() const volatile { return ((const vector*)this)->__at[index]; } \
    T __put_##name(T value) volatile { return __at[index] = value, value; }
    STAND_IN_ACCESSORS(x, 0) STAND_IN_ACCESSORS(y, 1) STAND_IN_ACCESSORS(z, 2) STAND_IN_ACCESSORS(w, 3)

    constexpr void __append(int& next, T part) { __at[next++] = part; }
    template <int M, bool P> constexpr void __append(int& next, vector<T, M, P> part) {
        for (int i = 0; i < M; i++) __at[next++] = part.__at[i];
    }
};

}  // namespace __stand_in

#define STAND_IN_SIZES(macro, ...) macro(2, __VA_ARGS__) macro(3, __VA_ARGS__) macro(4, __VA_ARGS__)
#define STAND_IN_REALS(macro) macro(half) macro(float)
#define STAND_IN_INTEGERS(macro) \
    macro(char) macro(uchar) macro(short) macro(ushort) macro(int) macro(uint) macro(long) macro(ulong)

// The assertions also put each class into the precompiled header.
#define STAND_IN_VECTOR_NAMES(N, T)                                                                \
    typedef __stand_in::vector<T, N> T##N;                                                         \
    typedef __stand_in::vector<T, N, true> packed_##T##N;                                          \
    static_assert(alignof(T##N) == (N == 3 ? 4 : N) * sizeof(T) && sizeof(T##N) == alignof(T##N)); \
    static_assert(alignof(packed_##T##N) == sizeof(T) && sizeof(packed_##T##N) == N * sizeof(T));
#define STAND_IN_VECTORS(T) STAND_IN_SIZES(STAND_IN_VECTOR_NAMES, T)
STAND_IN_VECTORS(bool)
STAND_IN_INTEGERS(STAND_IN_VECTORS)
STAND_IN_REALS(STAND_IN_VECTORS)

namespace metal {
template <class T, int N> using vec = __stand_in::vector<T, N>;
template <class T, int N> using packed_vec = __stand_in::vector<T, N, true>;
}  // namespace metal

// Each defines a function for a scalar and for its vectors. As in Metal they are overloads, not templates,
// so arguments of mixed types are ambiguous.
#define STAND_IN_VECTOR_1(N, R, T, name) inline R##N name(T##N x) { STAND_IN_EACH(R, N, name(x.__at[i])) }
#define STAND_IN_VECTOR_2(N, R, T, U, name) \
    inline R##N name(T##N x, U##N y) { STAND_IN_EACH(R, N, name(x.__at[i], y.__at[i])) }
#define STAND_IN_VECTOR_3(N, T, U, name) \
    inline T##N name(T##N x, T##N y, U##N z) { STAND_IN_EACH(T, N, name(x.__at[i], y.__at[i], z.__at[i])) }
#define STAND_IN_FUNCTION_1(R, T, name, ...) \
    inline R name(T x) { return __VA_ARGS__; } STAND_IN_SIZES(STAND_IN_VECTOR_1, R, T, name)
#define STAND_IN_FUNCTION_2(R, T, U, name, ...) \
    inline R name(T x, U y) { return __VA_ARGS__; } STAND_IN_SIZES(STAND_IN_VECTOR_2, R, T, U, name)
#define STAND_IN_FUNCTION_3(T, U, name, ...) \
    inline T name(T x, T y, U z) { return __VA_ARGS__; } STAND_IN_SIZES(STAND_IN_VECTOR_3, T, U, name)
