"""The types of each instruction's result, if it has one, and operands, in the language of patterns.py.

A result that is a struct of two counts as two. What depends on an image, a pointer or a composite's
parts is checked where those are lifted.
"""

from shadercc.spirv.grammar import CORE

_INTS, _FLOATS = "int:w[n]", "float[n] = = ="
_RAY = "float:32[3] float:32 float:32[3] float:32"
_BALLOT = "int:32[4]"
_ORDERINGS = ("LessThan", "LessThanEqual", "GreaterThan", "GreaterThanEqual")


def _by_name(table: dict[str, str], prefix: str = "") -> dict[str, str]:
    return {prefix + name: signature for names, signature in table.items() for name in names.split()}


_ARITHMETIC = {
    "FNegate FAdd FSub FMul FDiv FRem FMod": _FLOATS,
    "DPdx DPdy Fwidth DPdxFine DPdyFine FwidthFine DPdxCoarse DPdyCoarse FwidthCoarse": _FLOATS,
    "VectorTimesScalar": "float:w[N] = float:w",
    "MatrixTimesScalar": "float:w[R,C] = float:w",
    "VectorTimesMatrix": "float:w[C] float:w[R] float:w[R,C]",
    "MatrixTimesVector": "float:w[R] float:w[R,C] float:w[C]",
    "MatrixTimesMatrix": "float:w[R,C] float:w[R,K] float:w[K,C]",
    "OuterProduct": "float:w[R,C] float:w[R] float:w[C]",
    "Transpose": "float:w[R,C] float:w[C,R]",
    "Dot": "float:w float:w[N] =",
    "QuantizeToF16": "float:32[n] =",
    "Any All": "bool bool[N]",
    "IsNan IsInf": "bool[n] float[n]",
    "LogicalEqual LogicalNotEqual LogicalOr LogicalAnd LogicalNot IsHelperInvocationEXT": "bool[n] = =",
    " ".join(f"F{kind}{name}" for kind in ("Ord", "Unord") for name in ("Equal", "NotEqual", *_ORDERINGS)): (
        "bool[n] float[n] ="
    ),
    " ".join(["IEqual INotEqual", *(kind + name for kind in "SU" for name in _ORDERINGS)]): (
        f"bool[n] {_INTS} {_INTS}"
    ),
    "SNegate IAdd ISub IMul UDiv SDiv UMod SRem SMod": f"{_INTS} {_INTS} {_INTS}",
    "Not BitwiseAnd BitwiseOr BitwiseXor BitReverse": f"{_INTS} {_INTS} {_INTS}",
    "IAddCarry ISubBorrow": "int[n] = = =",
    "UMulExtended SMulExtended": f"{_INTS} = {_INTS} {_INTS}",
    "ShiftLeftLogical ShiftRightLogical ShiftRightArithmetic": f"{_INTS} {_INTS} int[n]",
    "BitFieldInsert": f"{_INTS} {_INTS} {_INTS} int int",
    "BitFieldSExtract BitFieldUExtract": f"{_INTS} {_INTS} int int",
    "BitCount UConvert SConvert": "int[n] int[n]",
    "ConvertFToU ConvertFToS": "int[n] float[n]",
    "ConvertUToF ConvertSToF": "float[n] int[n]",
    "FConvert": "float[n] float[n]",
    "Bitcast": "number[n] number[m]",
    "VectorExtractDynamic": "T T[N] int",
    "VectorInsertDynamic": "T[N] = T int",
    "VectorShuffle": "T[N] T[A] T[B]",
    "SDot UDot SUDot": f"int {_INTS} {_INTS}",
    "SDotAccSat UDotAccSat SUDotAccSat": f"int:r {_INTS} {_INTS} int:r",
}
_MEMORY = {
    "ArrayLength ImageQueryLevels ImageQuerySamples PtrDiff": "int",
    "ConvertUToPtr": "int:32[2] int",
    "ConvertPtrToU": "int int:32[2]",
    "PtrEqual PtrNotEqual": "bool",
    "ImageQuerySize ImageQuerySizeLod": "int[n]",
    "ImageQueryLod": "float[2]",
    "ImageSparseTexelsResident": "bool int",
    "AtomicLoad AtomicExchange": "number _ _ _ =",
    "AtomicCompareExchange": "int _ _ _ _ = =",
    "AtomicIIncrement AtomicIDecrement AtomicIAdd AtomicISub AtomicAnd AtomicOr AtomicXor": "int _ _ _ =",
    "AtomicSMin AtomicUMin AtomicSMax AtomicUMax": "int _ _ _ =",
    "AtomicFAddEXT AtomicFMinEXT AtomicFMaxEXT": "float[n] _ _ _ =",
}
_SUBGROUPS = {
    "Elect All Any": "bool _ =",
    "AllEqual": "bool _ T[n]",
    "Broadcast BroadcastFirst QuadBroadcast QuadSwap RotateKHR": "T[n] _ = int int",
    "Shuffle ShuffleXor ShuffleUp ShuffleDown": "T[n] _ = int",
    "Ballot": f"{_BALLOT} _ bool",
    "InverseBallot BallotBitExtract": f"bool _ {_BALLOT} int",
    "BallotBitCount": f"int _ _ {_BALLOT}",
    "BallotFindLSB BallotFindMSB": f"int _ {_BALLOT}",
    "IAdd IMul SMin UMin SMax UMax BitwiseAnd BitwiseOr BitwiseXor": "int[n] _ _ =",
    "FAdd FMul FMin FMax": "float[n] _ _ =",
    "LogicalAnd LogicalOr LogicalXor": "bool[n] _ _ =",
    "QuadAllKHR QuadAnyKHR": "bool =",
}
_STAGES = {
    "SubgroupBallotKHR": f"{_BALLOT} bool",
    "SubgroupFirstInvocationKHR SubgroupReadInvocationKHR": "T[n] = int",
    "SubgroupAllKHR SubgroupAnyKHR": "bool =",
    "SubgroupAllEqualKHR": "bool T[n]",
    "SetMeshOutputsEXT EmitMeshTasksEXT": "int int int",
    "ReadClockKHR": "int[n]",
    "TraceRayKHR TraceNV": f"_ int int int int int {_RAY}",
    "ExecuteCallableKHR ExecuteCallableNV": "int",
    "ReportIntersectionKHR": "bool float:32 int",
    "RayQueryInitializeKHR": f"_ _ int int {_RAY}",
    "RayQueryProceedKHR": "bool",
    "RayQueryGenerateIntersectionKHR": "_ float:32",
}
_RAY_PROPERTIES = {
    "RayTMin T": "float:32",
    "RayFlags Type InstanceCustomIndex InstanceId GeometryIndex PrimitiveIndex": "int:32",
    "InstanceShaderBindingTableRecordOffset": "int:32",
    "Barycentrics": "float:32[2]",
    "FrontFace CandidateAABBOpaque": "bool",
    "ObjectRayDirection ObjectRayOrigin WorldRayDirection WorldRayOrigin": "float:32[3]",
    "ObjectToWorld WorldToObject": "float:32[3,4]",
    "TriangleVertexPositions": "float:32[3]*",
}

SIGNATURES = {
    **_by_name(_ARITHMETIC | _MEMORY | _STAGES, "Op"),
    **_by_name(_SUBGROUPS, "OpGroupNonUniform"),
    **{
        name: signature
        for what, signature in _by_name(_RAY_PROPERTIES).items()
        for name in (f"OpRayQueryGet{what}KHR", f"OpRayQueryGetIntersection{what}KHR")
        if name in CORE.by_name
    },
}
PAIRS = frozenset(
    {"OpIAddCarry", "OpISubBorrow", "OpUMulExtended", "OpSMulExtended", "ModfStruct", "FrexpStruct"}
)

EXTENDED_SIGNATURES = _by_name(
    {
        "Round RoundEven Trunc FAbs FSign Floor Ceil Fract Radians Degrees Sqrt InverseSqrt": _FLOATS,
        "Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Atan2 Pow Exp Log Exp2 Log2": _FLOATS,
        "FMin FMax FClamp NMin NMax NClamp FMix Step SmoothStep Fma": _FLOATS,
        "Normalize FaceForward Reflect ModfStruct": _FLOATS,
        "SAbs SSign SMin UMin SMax UMax SClamp UClamp": f"{_INTS} {_INTS} {_INTS} {_INTS}",
        "Determinant": "float:w float:w[N,N]",
        "MatrixInverse": "float[N,N] =",
        "Length Distance": "float:w float:w[n] =",
        "Cross": "float[3] = =",
        "Refract": "float[n] = = float",
        "Modf Frexp": "float[n] =",
        "FrexpStruct": "T[n] int[n] T[n]",
        "Ldexp": "float[n] = int[n]",
        "FindILsb FindSMsb FindUMsb": "int[n] int[n]",
        "PackSnorm4x8 PackUnorm4x8": "int:32 float:32[4]",
        "PackSnorm2x16 PackUnorm2x16 PackHalf2x16": "int:32 float:32[2]",
        "UnpackSnorm4x8 UnpackUnorm4x8": "float:32[4] int:32",
        "UnpackSnorm2x16 UnpackUnorm2x16 UnpackHalf2x16": "float:32[2] int:32",
        "PackDouble2x32": "float:64 int:32[2]",
        "UnpackDouble2x32": "int:32[2] float:64",
        "InterpolateAtCentroid InterpolateAtSample": "float[n] _ int",
        "InterpolateAtOffset": "float[n] _ float[2]",
    }
)

_SPACES = ("World", "Object")
# Any other is one 32-bit integer.
BUILTIN_TYPES = _by_name(
    {
        "Position FragCoord": "float:32[4]",
        "PointSize FragDepth RayTminKHR RayTmaxKHR": "float:32",
        "ClipDistance CullDistance TessLevelOuter TessLevelInner": "float:32*",
        "PointCoord SamplePosition": "float:32[2]",
        "TessCoord BaryCoordKHR BaryCoordNoPerspKHR": "float:32[3]",
        " ".join(
            f"{space}Ray{part}KHR" for space in _SPACES for part in ("Origin", "Direction")
        ): "float:32[3]",
        "ObjectToWorldKHR WorldToObjectKHR": "float:32[3,4]",
        "HitTriangleVertexPositionsKHR": "float:32[3]*",
        "FrontFacing HelperInvocation FullyCoveredEXT CullPrimitiveEXT": "bool",
        "SampleMask": "int:32*",
        "FragSizeEXT PrimitiveLineIndicesEXT": "int:32[2]",
        "NumWorkgroups WorkgroupSize WorkgroupId LocalInvocationId GlobalInvocationId": "int:32[3]",
        "LaunchIdKHR LaunchSizeKHR PrimitiveTriangleIndicesEXT": "int:32[3]",
        "SubgroupEqMask SubgroupGeMask SubgroupGtMask SubgroupLeMask SubgroupLtMask": _BALLOT,
    }
)
