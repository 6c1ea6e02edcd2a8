"""The names that MSL reserves. Those of its library would be ambiguous under `using namespace`."""

from shadercc.targets.namer import CLANG_KEYWORDS, Reserved

_KEYWORDS = """
alignas alignof and and_eq asm auto bitand bitor break case catch class co_await co_return co_yield coherent
compl concept const const_cast consteval constexpr constinit constant continue decltype default defined delete
device do dynamic_cast else enum explicit export extern false final for fragment friend goto if inline kernel
main mesh metal mutable namespace new noexcept not not_eq nullptr object object_data operator or or_eq
override patch private protected public ray_data register reinterpret_cast requires restrict return signed
sizeof static static_assert static_cast std struct switch template this thread thread_local threadgroup
threadgroup_imageblock throw true try typedef typeid typename typeof union unsigned using vertex virtual
visible void volatile while xor xor_eq
as_type assert is_function_constant_defined offsetof NULL NAN INFINITY MAX(FLOAT|HALF|BFLOAT|DOUBLE)
HUGE_VAL(F|H|BF)? M_[A-Z0-9_]+_(F|H|BF) M_(E|LOG2E|LOG10E|LN2|LN10|[12]_PI|2_SQRTPI|SQRT2)
(FLT|HALF|DBL|BFLT)_(MAX|MIN)_10_EXP TARGET_(OS|IPHONE)_[A-Z_]*[A-Z] _LP64 _GNU_SOURCE M_PI(_[24])? M_SQRT1_2
(FLT|HALF|DBL|BFLT|FP|[US]?CHAR|U?SHRT|U?INT|U?LL?ONG)_[A-Z][A-Z0-9]*(_[A-Z0-9]*[A-Z])*
"""
_TYPES = r"""
(packed_|vector_|matrix_|simd_|simd_packed_|simdgroup_)?
    (bool|u?char|u?short|u?int|u?ll?ong|half|float|double|bfloat|quad)([2-48](x[2-48])?|16)?
|interpolant|complex|imaginary|patch_control_point|MTL[A-Za-z]*
|u?int(8|16|32|64|ptr)_t|size_t|ptrdiff_t|w?char(8|16|32)?_t|Array|Stage(In|Out)put
"""
_FUNCTIONS = r"""
abs|absdiff|a?(sin|cos|tan)(h|pi)?|addsat|all|any|atan2|ceil|clamp|clz|copysign|cross|ctz|determinant
|dfd[xy]|discard_fragment|distance(_squared)?|divide|dot|exp(2|10)?|extract_bits|fabs|faceforward|fdim|floor
|f?(max|min|median)3?|fma|fmod|fract|frexp|fwidth|r?hadd|ilogb|insert_bits|is(finite|inf|nan|normal|(un)?ordered)
|ldexp|length(_squared)?|log(2|10)?|mad(24|hi|sat)|mix|modf|mul(24|hi)|nextafter|normalize|popcount|powr?
|reflect|refract|reverse_bits|rint|rotate|round|r?sqrt|saturate|select|sign(bit)?|sincos|smoothstep|step|subsat
|transpose|trunc|(un)?pack_[a-z0-9_]*[a-z][0-9]*|(de)?interleave|get_(num_samples|sample_position)
|(atomic|simd|simdgroup|quad|memory|is|threadgroup|thread)_[a-z_]*[a-z]|compare_exchange
|access|address|array(_ref)?|atomic|bias|border_color|compare_func|component|coord|fast|(mag_|min_|mip_)?filter
|gradient([23]d|cube)|imageblock|interpolation|level|lod_clamp|matrix|max_anisotropy|mem_flags
|min_lod_clamp|numeric_limits|precise|primitive|raytracing|reduction|sampler|simd|sparse_color|tensor|topology
|uniform|(packed_)?vec|[rst]_address|(texture|depth)([123]d|cube|_buffer)(_ms)?(_array)?|make_[a-z_]*[a-z]
|conditional|enable_if|extent|rank|declval|forward|move|swap|begin|end|size|data|empty|fence|command_buffer
|winding|cull_mode|primitive_type|triangle_fill_mode|depth_clip_mode|depth_stencil_state|os_log(_default)?
|log_type(_[a-z]+)?|mesh_grid_properties|params_from_ray_flags
|(render|compute)_(command|pipeline_state)|(visible|intersection)_function_table
|r(g|gba)?(8|16)[su]norm|rgb10a2|rg11b10f|rgb9e5|srgba8unorm|(bezier|bspline|hermite|catmull_rom)(_derivative|_second_derivative)?
|imageblock_(slice|layout_explicit|layout_implicit|data_rate)|rasterization_rate_map_(data|decoder)
|function_handle|tensor_(handle|inline|offset)|cooperative_tensor|d?extents|dynamic_extent
|execution_(thread|simdgroup)s?|vertex_(value|index)|nullptr_t|initializer_list
|float_(round|denorm)_style|round_(indeterminate|to_nearest|toward_(zero|infinity|neg_infinity))
|denorm_(indeterminate|absent|present)|(integral|bool)_constant|(true|false)_type|void_t
|(conjunction|disjunction|negation|alignment_of|extent|rank)(_v)?
|(conditional|enable_if|decay|common_type|underlying_type|remove_extent|remove_all_extents)(_t)?
|(add|remove)_(const|volatile|cv|pointer|reference|[lr]value_reference)(_t)?
"""

RESERVED = Reserved(
    _KEYWORDS + CLANG_KEYWORDS, _TYPES, _FUNCTIONS, prefixes="SHADERCC_|Shadercc|METAL_|spvSwizzle"
)
