// Metal's keywords and scalar types, in terms of C++ for OpenCL: the dialect of clang that knows
// address spaces, copies structs between them, and has `half` but no `double`.
#pragma once
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// OpenCL's __constant cannot be copied from, and only its __global may be at program scope.
#define constant const __global
#define device __local
#define thread __private
#define threadgroup __attribute__((address_space(3)))
#if __METAL_VERSION__ >= 300
#define object_data __global  // so when it is const, it passes for `constant`
#endif
// Where a vector's components appear to be, so that no pointer or reference can take one.
#define STAND_IN_COMPONENT __attribute__((address_space(4)))

#define kernel __attribute__((used))
#define vertex __attribute__((used))
#define fragment __attribute__((used))
#define is_function_constant_defined(name) (__stand_in::is_defined(name))
#if __METAL_VERSION__ >= 320
#define coherent(scope)
#endif

// Names that OpenCL takes, and that in Metal are free or mean something else.
#define addrspace_cast addrspace_cast_in_metal
#define atomic_flag atomic_flag_in_metal
#define atomic_float atomic_float_in_metal
#define atomic_int atomic_int_in_metal
#define atomic_uint atomic_uint_in_metal
#define atomic_ulong atomic_ulong_in_metal
#define clk_event_t clk_event_t_in_metal
#define event_t event_t_in_metal
#define generic generic_in_metal
#define global global_in_metal
#define image1d_array_t image1d_array_t_in_metal
#define image1d_buffer_t image1d_buffer_t_in_metal
#define image1d_t image1d_t_in_metal
#define image2d_array_depth_t image2d_array_depth_t_in_metal
#define image2d_array_msaa_depth_t image2d_array_msaa_depth_t_in_metal
#define image2d_array_msaa_t image2d_array_msaa_t_in_metal
#define image2d_array_t image2d_array_t_in_metal
#define image2d_depth_t image2d_depth_t_in_metal
#define image2d_msaa_depth_t image2d_msaa_depth_t_in_metal
#define image2d_msaa_t image2d_msaa_t_in_metal
#define image2d_t image2d_t_in_metal
#define image3d_t image3d_t_in_metal
#define local local_in_metal
#define pipe pipe_in_metal
#define queue_t queue_t_in_metal
#define read_only read_only_in_metal
#define read_write read_write_in_metal
#define reserve_id_t reserve_id_t_in_metal
#define sampler_t sampler_t_in_metal
#define vec_step vec_step_in_metal
#define write_only write_only_in_metal
#undef cl_khr_fp16
#undef CL_VERSION_1_0
#undef CL_VERSION_1_1
#undef CL_VERSION_1_2
#undef CL_VERSION_2_0
#undef CL_VERSION_3_0
#undef CL_VERSION_3_1
#undef linux
#undef unix

#define STAND_IN_ONLY_IF(condition, message) __attribute__((enable_if(condition, message)))
#define STAND_IN_SINCE(version) STAND_IN_ONLY_IF(__METAL_VERSION__ >= version, "needs a later Metal")

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
typedef uchar uint8_t;
typedef ushort uint16_t;
typedef uint uint32_t;
typedef ulong uint64_t;
typedef ulong size_t;
typedef long ptrdiff_t;
typedef ulong uintptr_t;
typedef long intptr_t;

namespace __stand_in {

template <bool> struct only_if {};
template <> struct only_if<true> { using type = int; };
template <bool Condition> using when = typename only_if<Condition>::type;

template <bool, class Yes, class No> struct choice { using type = No; };
template <class Yes, class No> struct choice<true, Yes, No> { using type = Yes; };
template <bool Condition, class Yes, class No> using choose = typename choice<Condition, Yes, No>::type;
template <class T> using not_deduced = typename choice<true, T, T>::type;

template <class T, class... Any> constexpr bool is_one_of = (__is_same(T, Any) || ...);
template <class T> constexpr bool is_real = is_one_of<T, half, float>;

// clang finds no common type for objects in different address spaces, so dialect.py puts `arm() =` before
// each arm of `?:`, to copy it.
struct arm {
    template <class T> constexpr T operator=(T value) const { return value; }
};

// A function constant: it has no value, and is no constant expression.
struct undefined {
    template <class T> operator T() const { return T(); }
};
template <class T> bool is_defined(const T&) { return false; }

}  // namespace __stand_in

template <class To, class From, __stand_in::when<sizeof(To) == sizeof(From)> = 0,
          __stand_in::when<!__is_same(To, bool) && !__is_same(From, bool)> = 0>
constexpr To as_type(From value) {
    return __builtin_bit_cast(To, value);
}
