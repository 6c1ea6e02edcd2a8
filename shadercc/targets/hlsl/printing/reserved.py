"""The names that HLSL reserves."""

from functools import cache

from shadercc.targets.namer import CLANG_KEYWORDS, Reserved

_KEYWORDS = """
(?i:asm|decl|pass) D3D10_COMPILER D3DX D3DX_VERSION DIRECT3D HLSL_VERSION String
asm_fragment auto break case catch cbuffer centroid char class column_major compile compile_fragment
const const_cast continue default defined delete discard do dynamic_cast else enum explicit export extern
false for friend fxgroup globallycoherent goto groupshared if in indices inline inout interface let line
lineadj linear long main matrix mutable namespace new nointerpolation noperspective NULL operator out
packoffset payload pixelfragment point precise primitives private protected public
register reinterpret_cast return row_major sample sampler sampler_state shared short signed sizeof snorm
stateblock stateblock_state static static_cast string struct switch tbuffer (?i:technique)(10|11)? template
this This throw triangle triangleadj true try typedef typeid typename uniform union unorm unsigned using var
vector vertexfragment vertices virtual void volatile wchar_t while
"""
_TYPES = r"""
(bool|u?int|dword|half|float|double|min1[026](float|u?int)|(u?int|float)(8|16|32|64)_t)([1-4](x[1-4])?)?
|(RW|RasterizerOrdered|Feedback)?([Tt]exture|sampler)([123]D|Cube|CUBE)?(MS)?(Array)?
|(RW|RasterizerOrdered|Append|Consume)?(ByteAddress|Structured|Constant|Texture)?Buffer
|(Sampler|SamplerComparison|Blend|DepthStencil|Rasterizer)State|(DepthStencil|RenderTarget)View
|(Input|Output)Patch|(Point|Line|Triangle)Stream|(Vertex|Pixel|Compute|Domain|Geometry|Hull|Compile)Shader
|BuiltInTriangleIntersectionAttributes|(vertex|pixel)shader|RayDesc|RayQuery|RaytracingAccelerationStructure
"""
_FUNCTIONS = r"""
abort|abs|a?(sin|cos|tan)h?|all|and|any|as(double|float|int|uint)(16)?|atan2|ceil|clamp|clip|countbits|cross
|(ddx|ddy)(_coarse|_fine)?|degrees|determinant|distance|dot|dst|exp2?|f16tof32|f32tof16|faceforward
|firstbit(high|low)|floor|fma|fmod|frac|frexp|fwidth|isfinite|isinf|isnan|ldexp|length|lerp|lit|log(2|10)?
|mad|max|min|modf|mul|noise|normalize|or|pow|printf|radians|rcp|reflect|refract|reversebits|round|rsqrt
|saturate|select|sign|sincos|smoothstep|sqrt|step|transpose|trunc|tex([123]D|CUBE)[a-z]*
|(All|Device|Group)MemoryBarrier(WithGroupSync)?|Interlocked[A-Z][^_]*|(Wave|Quad)[A-Z][^_]*
|CheckAccessFullyMapped|NonUniformResourceIndex|IsHelperLane|GetRenderTargetSample(Count|Position)
|EvaluateAttribute(Centroid|AtSample|Snapped)|GetAttributeAtVertex|SetMeshOutputCounts|DispatchMesh
"""
# DXC declares these at global scope, in every stage.
_GLOBALS = r"""
|dx|std|vk|u?int8_t4_packed|(Resource|Sampler)DescriptorHeap|SubpassInput(MS)?
|(RAY_FLAG|RAYQUERY_FLAG|RAYTRACING_PIPELINE_FLAG|STATE_OBJECT_FLAGS?|HIT_KIND|SAMPLER_FEEDBACK)(_[A-Z_2]*[A-Z])?
|COMMITTED_(NOTHING|STATUS|(TRIANGLE|PROCEDURAL_PRIMITIVE)_HIT)
|CANDIDATE_(TYPE|NON_OPAQUE_TRIANGLE|PROCEDURAL_PRIMITIVE)|(BARRIER_SEMANTIC|MEMORY_TYPE)_FLAG
|(ALL|UAV|GROUP_SHARED|NODE_INPUT|NODE_OUTPUT)_MEMORY|(DEVICE|GROUP|REORDER)_SCOPE|GROUP_SYNC
|(RW)?(Dispatch|Group|Thread)Node(In|Out)putRecords?|EmptyNodeInput|(Empty)?NodeOutput(Array)?
|(Global|Local)RootSignature|(Triangle|ProceduralPrimitive)HitGroup|Raytracing(Pipeline|Shader)Config1?
|StateObjectConfig|SubobjectToExportsAssociation
"""
# DXC takes these for qualifiers where a type's name would be.
_NOT_TYPES = "center|reordercoherent"
# The translation never calls these, but DXC would call them in place of a function of the same name.
_UNUSED_FUNCTIONS = """
AddUint64|Barrier|ClusterID|D3DCOLORtoUBYTE4|DebugBreak|GetGroupWave(Count|Index)|GetRemainingRecursionLevels
|Process(2DQuad|Quad|Tri)TessFactors(Avg|Max|Min)|ProcessIsolineTessFactors|TriangleObjectPositions?
|dot2add|dot4add_[iu]8packed|errorf|isnormal|msad4|pack_(clamp_)?[su]8|unpack_[su]8[su](16|32)|source_mark
"""
# Other stages never call these, so their variables may hide them.
_RAY_FUNCTIONS = """
|TraceRay|CallShader|ReportHit|IgnoreHit|AcceptHitAndEndSearch|DispatchRays(Index|Dimensions)|HitKind
|(World|Object)Ray(Origin|Direction)|Ray(TMin|TCurrent|Flags)|InstanceID|(Instance|Geometry|Primitive)Index
|(ObjectToWorld|WorldToObject)(3x4|4x3)?
"""


@cache
def reserved(is_ray_stage: bool) -> Reserved:
    return Reserved(
        _KEYWORDS + CLANG_KEYWORDS,
        _TYPES,
        _FUNCTIONS + _GLOBALS + _RAY_FUNCTIONS * is_ray_stage,
        prefixes="SHADERCC_|SV_",
        not_types=_NOT_TYPES,
        not_functions=_UNUSED_FUNCTIONS + _RAY_FUNCTIONS,
    )
