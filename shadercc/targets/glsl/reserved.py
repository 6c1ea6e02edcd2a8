"""The names that GLSL reserves, in any version or any extension that we request."""

from shadercc.targets.namer import Reserved

_KEYWORDS = """
active asm atomic_uint attribute break buffer case cast centroid class coherent common const continue
default demote discard do else enum extern external false filter fixed flat for goto half highp if in
inline inout input interface invariant layout long lowp main mediump namespace noinline nonuniformEXT
noperspective out output packed partition patch precise precision public readonly resource restrict
return row_major sample sampler samplerShadow shared short sizeof smooth static struct subroutine superp
switch template this true typedef uniform union unsigned using varying void volatile while writeonly
defined length VULKAN nonprivate devicecoherent queuefamilycoherent workgroupcoherent subgroupcoherent
shadercallcoherent nontemporal pervertexEXT pervertexNV perprimitiveEXT perprimitiveNV perviewNV taskNV
taskPayloadSharedEXT terminateInvocation rayQueryEXT accelerationStructureEXT accelerationStructureNV
rayPayloadEXT rayPayloadInEXT hitAttributeEXT callableDataEXT callableDataInEXT shaderRecordEXT
spirv_[a-z_]*[a-z] ignoreIntersectionEXT terminateRayEXT
"""
_TYPES = r"""
bool|u?int|float|double|(u?int|float)(8|16|32|64)_t|([bidufh]|[iuf](8|16|32|64))?vec[234]
|(d|f16|f32|f64)?mat[234](x[234])?|(f16|[iu](64)?)?subpassInput(MS)?|[iu]?attachmentEXT|tileImageEXT
|(f16|[iu](64)?)?(sampler|texture|image)([123]D|Cube|Buffer|External[^_]*)(Rect)?(MS)?(Array)?(Shadow)?
"""
_FUNCTIONS = r"""
abs|a?(sin|cos|tan)h?|all|any|barrier|bitCount|bitfield(Extract|Insert|Reverse)|ceil|clamp|cross|degrees
|determinant|distance|dot|equal|notEqual|(less|greater)Than(Equal)?|exp2?|log2?|faceforward|find[LM]SB|floor
|fma|fract|frexp|ftransform|inverse|inversesqrt|isinf|isnan|ldexp|matrixCompMult|max|min|mix|mod|modf|noise[1-4]
|normalize|not|outerProduct|pow|radians|reflect|refract|round|roundEven|sign|smoothstep|sqrt|step|transpose|trunc
|uaddCarry|usubBorrow|[iu]mulExtended|(dFd[xy]|fwidth)(Fine|Coarse)?|interpolateAt(Centroid|Sample|Offset)
|(min|max|mid)3|[^_]+BitsTo(Int|Uint|Float|Double|Half)\d*|(un)?pack((Unorm|Snorm|Half|Double|Float|Int|Uint)\dx)?\d+
|(texture|shadow(?=[123]D))([123]D|Cube)?(Rect)?(Array)?(Proj)?(Lod|Grad|Gather)?(Offsets?)?(Clamp)?(ARB|EXT)?
|texture(Size|Samples|QueryLod|QueryLOD|QueryLevels)|image(Load|Store|Size|Samples)
|(imageA|a)tomic(Add|Min|Max|And|Or|Xor|Exchange|CompSwap|Load|Store|Counter[^_]*)|subpassLoad
|(groupM|m)emoryBarrier(AtomicCounter|Buffer|Shared|Image)?|controlBarrier|subgroup[A-Z][^_]*
|(any|all)Invocations?(Equal)?|Emit(Stream)?Vertex|End(Stream)?Primitive
|[^_]+[a-z0-9](ARB|EXT|NV|AMD|ANGLE|WEBGL)|[^_]+QCOM|tensor(Read|Write|Size)ARM|controlBarrier(Arrive|Wait)
|rayQuery[^_]+EXT|coopMat(Load|Store|MulAdd)|texel(Proj)?(Grad)?Fetch(Offset)?
"""
# glslang declares these even where their extension is off. Drivers do not.
ONLY_IN_GLSLANG = (
    *("absoluteDifference", "addSaturate", "subtractSaturate", "average", "averageRounded", "multiply32x16"),
    *("countLeadingZeros", "countTrailingZeros"),
)

# Compilers take a struct's name for a type even inside `layout(...)`.
_LAYOUT_QUALIFIERS = r"""
location|component|index|binding|set|offset|std140|std430|scalar|push_constant|constant_id|num_views
|input_attachment_index|buffer_reference(_align)?|xfb_(buffer|offset|stride)|stream|invocations|vertices
|max_(vertices|primitives)|points|(lines|triangles)(_adjacency)?|(line|triangle)_strip|quads|isolines|cw|ccw
|(equal|fractional_(even|odd))_spacing|point_mode|early_fragment_tests|post_depth_coverage
|(pixel|sample)_interlock_(un)?ordered|derivative_group_(quads|linear)NV|local_size_[xyz](_id)?
|depth_(greater|less|unchanged)|(r|rg|rgba)(8|16|32|64)(f|u?i|_snorm)?|r11f_g11f_b10f|rgb10_a2(ui)?
|extensions|capabilities
"""

RESERVED = Reserved(
    _KEYWORDS,
    _TYPES,
    "|".join((_FUNCTIONS, *ONLY_IN_GLSLANG)),
    prefixes="gl_|GL_|_?webgl_|SHADERCC_",
    not_types=_LAYOUT_QUALIFIERS,
)
