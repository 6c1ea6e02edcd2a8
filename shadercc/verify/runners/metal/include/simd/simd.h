// The names that shaders share with host code.
#pragma once
#include <metal_matrix>

namespace simd = metal;

#define STAND_IN_SHARED_VECTOR(N, T) typedef T##N vector_##T##N, simd_##T##N;
#define STAND_IN_SHARED_VECTORS(T) STAND_IN_SIZES(STAND_IN_SHARED_VECTOR, T)
STAND_IN_INTEGERS(STAND_IN_SHARED_VECTORS)
STAND_IN_REALS(STAND_IN_SHARED_VECTORS)

#define STAND_IN_SHARED_MATRIX(R, C) \
    typedef metal::matrix<float, C, R> matrix_float##C##x##R, simd_float##C##x##R;
STAND_IN_SIZES(STAND_IN_SHARED_MATRIX, 2)
STAND_IN_SIZES(STAND_IN_SHARED_MATRIX, 3)
STAND_IN_SIZES(STAND_IN_SHARED_MATRIX, 4)
