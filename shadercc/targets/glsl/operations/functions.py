"""GLSL's built-in functions, one row for each operation."""

from shadercc.ir.ops import Op
from shadercc.targets.function_names import ATOMIC_VERBS, COMMON_FUNCTIONS, as_named
from shadercc.targets.glsl import dialect as needs
from shadercc.targets.glsl.dialect import Requirement

ATOMIC_NAMES = ATOMIC_VERBS | {Op.ATOMIC_COMPARE_EXCHANGE: "CompSwap"}

# Where the operands are vectors, these take the place of the operators.
VECTOR_OPERATORS = {
    Op.EQ: "equal",
    Op.NE: "notEqual",
    Op.LT: "lessThan",
    Op.LE: "lessThanEqual",
    Op.GT: "greaterThan",
    Op.GE: "greaterThanEqual",
    Op.NOT: "not",
}

_BY_REQUIREMENT: dict[Requirement | None, dict[Op, str]] = {
    None: {
        **COMMON_FUNCTIONS,
        **as_named(Op.MOD, Op.ROUND, Op.SIGN, Op.FRACT, Op.RADIANS, Op.DEGREES, Op.ASINH, Op.ACOSH, Op.ATANH),
        **as_named(Op.MIX, Op.MODF, Op.REFLECT, Op.INVERSE),
        Op.IS_NAN: "isnan",
        Op.IS_INF: "isinf",
        Op.ROUND_EVEN: "roundEven",
        Op.ATAN2: "atan",
        Op.INVERSE_SQRT: "inversesqrt",
        Op.FACE_FORWARD: "faceforward",
        Op.OUTER_PRODUCT: "outerProduct",
        Op.DDX: "dFdx",
        Op.DDY: "dFdy",
        **{op: f"atomic{name}" for op, name in ATOMIC_NAMES.items()},
    },
    needs.FMA: {Op.FMA: "fma"},
    needs.BIT_FUNCTIONS: {
        Op.BIT_COUNT: "bitCount",
        Op.BIT_REVERSE: "bitfieldReverse",
        Op.BIT_EXTRACT: "bitfieldExtract",
        Op.BIT_INSERT: "bitfieldInsert",
        Op.FIND_LSB: "findLSB",
        Op.FIND_MSB: "findMSB",
        Op.FREXP: "frexp",
        Op.LDEXP: "ldexp",
        Op.PACK_SNORM_4X8: "packSnorm4x8",
        Op.PACK_UNORM_4X8: "packUnorm4x8",
        Op.UNPACK_SNORM_4X8: "unpackSnorm4x8",
        Op.UNPACK_UNORM_4X8: "unpackUnorm4x8",
    },
    needs.PACK_2X16: {
        Op.PACK_SNORM_2X16: "packSnorm2x16",
        Op.PACK_UNORM_2X16: "packUnorm2x16",
        Op.UNPACK_SNORM_2X16: "unpackSnorm2x16",
        Op.UNPACK_UNORM_2X16: "unpackUnorm2x16",
    },
    needs.PACK_HALF: {Op.PACK_HALF_2X16: "packHalf2x16", Op.UNPACK_HALF_2X16: "unpackHalf2x16"},
    needs.FINE_DERIVATIVES: {
        Op.DDX_FINE: "dFdxFine",
        Op.DDY_FINE: "dFdyFine",
        Op.FWIDTH_FINE: "fwidthFine",
        Op.DDX_COARSE: "dFdxCoarse",
        Op.DDY_COARSE: "dFdyCoarse",
        Op.FWIDTH_COARSE: "fwidthCoarse",
    },
    needs.INTERPOLATION: {
        Op.INTERPOLATE_AT_CENTROID: "interpolateAtCentroid",
        Op.INTERPOLATE_AT_SAMPLE: "interpolateAtSample",
        Op.INTERPOLATE_AT_OFFSET: "interpolateAtOffset",
    },
    needs.DEMOTE: {Op.IS_HELPER: "helperInvocationEXT"},
    needs.subgroup("basic"): {Op.ELECT: "subgroupElect"},
    needs.subgroup("vote"): {
        Op.QUAD_ALL: "subgroupQuadAll",
        Op.QUAD_ANY: "subgroupQuadAny",
        Op.VOTE_ALL: "subgroupAll",
        Op.VOTE_ANY: "subgroupAny",
        Op.VOTE_EQUAL: "subgroupAllEqual",
    },
    needs.subgroup("ballot"): {
        Op.BROADCAST: "subgroupBroadcast",
        Op.BROADCAST_FIRST: "subgroupBroadcastFirst",
        Op.BALLOT: "subgroupBallot",
        Op.INVERSE_BALLOT: "subgroupInverseBallot",
        Op.BALLOT_BIT: "subgroupBallotBitExtract",
        Op.BALLOT_COUNT: "subgroupBallotBitCount",
        Op.BALLOT_INCLUSIVE_COUNT: "subgroupBallotInclusiveBitCount",
        Op.BALLOT_EXCLUSIVE_COUNT: "subgroupBallotExclusiveBitCount",
        Op.BALLOT_LSB: "subgroupBallotFindLSB",
        Op.BALLOT_MSB: "subgroupBallotFindMSB",
    },
    needs.subgroup("shuffle"): {Op.SHUFFLE: "subgroupShuffle", Op.SHUFFLE_XOR: "subgroupShuffleXor"},
    needs.subgroup("shuffle_relative"): {
        Op.SHUFFLE_UP: "subgroupShuffleUp",
        Op.SHUFFLE_DOWN: "subgroupShuffleDown",
    },
    needs.MESH: {Op.SET_MESH_OUTPUTS: "SetMeshOutputsEXT"},
    needs.INTERLOCK: {
        Op.BEGIN_INTERLOCK: "beginInvocationInterlockARB",
        Op.END_INTERLOCK: "endInvocationInterlockARB",
    },
    needs.SUBGROUP_CLOCK: {Op.SUBGROUP_CLOCK: "clock2x32ARB"},
    needs.DEVICE_CLOCK: {Op.DEVICE_CLOCK: "clockRealtime2x32EXT"},
    needs.RAY_TRACING: {
        Op.TRACE_RAY: "traceRayEXT",
        Op.EXECUTE_CALLABLE: "executeCallableEXT",
        Op.REPORT_INTERSECTION: "reportIntersectionEXT",
    },
    needs.RAY_QUERIES: {
        Op.RAY_QUERY_START: "rayQueryInitializeEXT",
        Op.RAY_QUERY_PROCEED: "rayQueryProceedEXT",
        Op.RAY_QUERY_TERMINATE: "rayQueryTerminateEXT",
        Op.RAY_QUERY_GENERATE: "rayQueryGenerateIntersectionEXT",
        Op.RAY_QUERY_CONFIRM: "rayQueryConfirmIntersectionEXT",
    },
    needs.subgroup("quad"): {
        Op.QUAD_BROADCAST: "subgroupQuadBroadcast",
        Op.QUAD_SWAP_HORIZONTAL: "subgroupQuadSwapHorizontal",
        Op.QUAD_SWAP_VERTICAL: "subgroupQuadSwapVertical",
        Op.QUAD_SWAP_DIAGONAL: "subgroupQuadSwapDiagonal",
    },
}

FUNCTIONS = {
    op: (name, requirement) for requirement, names in _BY_REQUIREMENT.items() for op, name in names.items()
}
