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
|texelFetch(Offset)?|texture(Size|Samples|QueryLod|QueryLOD|QueryLevels)|image(Load|Store|Size|Samples)
|(imageA|a)tomic(Add|Min|Max|And|Or|Xor|Exchange|CompSwap|Load|Store|Counter[^_]*)|subpassLoad|sparse[^_]+ARB
|(groupM|m)emoryBarrier(AtomicCounter|Buffer|Shared|Image)?|controlBarrier|helperInvocationEXT|subgroup[A-Z][^_]*
|(any|all)Invocations?(Equal)?|Emit(Stream)?Vertex|End(Stream)?Primitive
|rayQuery[^_]+EXT|(traceRay|executeCallable|reportIntersection|SetMeshOutputs|EmitMeshTasks|debugPrintf)EXT
|(begin|end)InvocationInterlockARB|clock(Realtime)?(2x32)?(ARB|EXT)
|read(First)?InvocationARB|(add|min|max)Invocations[^_]*AMD
"""

RESERVED = Reserved(_KEYWORDS, _TYPES, _FUNCTIONS, prefixes="gl_|GL_|_?webgl_|SHADERCC_")
