"""The names that WGSL reserves, and the predeclared ones that the code must not hide.

naga takes its `RAY_` constants for its own, whatever the code declares.
"""

from shadercc.targets.namer import Reserved

_KEYWORDS = """
alias break case const const_assert continue continuing default diagnostic discard else enable false fn for if
let loop override requires return struct switch true var while
NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto await become
binding_array cast catch class co_await co_return co_yield coherent column_major common compile
compile_fragment concept const_cast consteval constexpr constinit crate debugger decltype delete demote
demote_to_helper do dynamic_cast enum explicit export extends extern external fallthrough filter final
finally friend from fxgroup get goto groupshared highp impl implements import inline instanceof interface
layout lowp macro macro_rules match mediump meta mod module move mut mutable namespace new nil noexcept
noinline nointerpolation non_coherent noncoherent noperspective null nullptr of operator package packoffset
partition pass patch pixelfragment precise precision premerge priv protected pub public readonly ref
regardless register reinterpret_cast require resource restrict self set shared sizeof smooth snorm static
static_assert static_cast std subroutine super target template this thread_local throw trait try type
typedef typeid typename typeof union unless unorm unsafe unsized use using varying virtual volatile wgsl
where with writeonly yield
"""
_TYPES = r"""
bool|[fiu](16|32|64)|(vec[2-4]|mat[2-4]x[2-4])[fhiu]?|array|atomic|ptr|sampler(_comparison)?
|texture_((depth|storage|multisampled|depth_multisampled)_)?([123]d|cube|external)(_array)?|Stage(In|Out)put
"""
_FUNCTIONS = r"""
abs|a?(sin|cos|tan)h?|all|any|arrayLength|atan2|bitcast|ceil|clamp|count(Leading|Trailing)Zeros|countOneBits
|cross|degrees|determinant|distance|dot|(dpd[xy]|fwidth)(Coarse|Fine)?|exp2?|(extract|insert|reverse)Bits
|faceForward|first(Leading|Trailing)Bit|floor|fma|fract|frexp|inverseSqrt|ldexp|length|log2?|max|min|mix|modf
|normalize|pow|quantizeToF16|radians|reflect|refract|round|saturate|select|sign|smoothstep|sqrt|step|transpose
|trunc|(un)?pack[24]x[^_]*|(storage|texture|workgroup)Barrier|workgroupUniformLoad|float_from_bits
|texture(Dimensions|Gather|Load|Num|Sample|Store)[^_]*|quad(Broadcast|Swap)[^_]*
|atomic(Load|Store|Add|Sub|Max|Min|And|Or|Xor|Exchange|CompareExchangeWeak)
|subgroup(Add|All|And|Any|Ballot|Broadcast|Elect|Exclusive|Inclusive|Max|Min|Mul|Or|Shuffle|Xor)[^_]*
|read|write|read_write|function|private|workgroup|uniform|storage
|(r|rg|rgb|rgba|bgra)[0-9][0-9ab]*[su]?(norm|int|float)
|RAY_(FLAG|QUERY_INTERSECTION)_[A-Z_]*[A-Z]
"""

RESERVED = Reserved(_KEYWORDS, _TYPES, _FUNCTIONS, prefixes="Shadercc")
