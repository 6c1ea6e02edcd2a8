"""Operations. Types decide signedness: DIV on signed integers is signed division.

Operands have the type of the result unless a comment says otherwise.
"""

from enum import IntEnum, auto


class Op(IntEnum):
    # Places. Each is made afresh for its one user, and never holds a value.
    ACCESS = auto()  # variable, indices...
    TEXEL = auto()  # an ImageOp that names one texel, for atomics
    INTRINSIC_PLACE = auto()  # an IntrinsicCall that names a place, or a view of one
    LOAD = auto()  # place
    STORE = auto()  # place, value
    ARRAY_LENGTH = auto()  # place; unsigned

    # Composites and conversions.
    CONSTRUCT = auto()  # parts; a vector also takes vectors, or one scalar to repeat
    EXTRACT = auto()  # composite, index
    SWIZZLE = auto()
    CONVERT = auto()  # keeps the number
    BITCAST = auto()  # keeps the bits; one side may be a vector and the other a wider scalar
    SELECT = auto()  # condition, if true, if false; a vector condition selects by component
    COPY = auto()  # always gets a temporary

    # Arithmetic, by component. Integers wrap.
    NEG = auto()
    ADD = auto()
    SUB = auto()
    MUL = auto()  # the second operand may be a scalar
    DIV = auto()
    REM = auto()  # sign of the dividend
    MOD = auto()  # sign of the divisor; never unsigned
    MATMUL = auto()  # two matrices, or a matrix and a vector in either order
    MUL_EXTENDED = auto()  # a, b, place for the high half, place for the low half

    # Bits. Shift counts, offsets and lengths are any integers; counts and positions come back signed.
    BIT_NOT = auto()
    BIT_AND = auto()
    BIT_OR = auto()
    BIT_XOR = auto()
    SHL = auto()
    SHR = auto()
    BIT_COUNT = auto()
    BIT_REVERSE = auto()
    BIT_EXTRACT = auto()  # base, offset, length
    BIT_INSERT = auto()  # base, insert, offset, length
    FIND_LSB = auto()
    FIND_MSB = auto()

    # Logic. With a NaN, only NE is true.
    EQ = auto()
    NE = auto()
    LT = auto()
    LE = auto()
    GT = auto()
    GE = auto()
    NOT = auto()
    AND = auto()
    OR = auto()
    AND_THEN = auto()  # evaluates its second operand only if it must
    OR_ELSE = auto()  # likewise; both occur only in the statement form
    ANY = auto()
    ALL = auto()
    IS_NAN = auto()
    IS_INF = auto()

    # As GLSL.std.450 defines them.
    ROUND = auto()
    ROUND_EVEN = auto()
    TRUNC = auto()
    ABS = auto()
    SIGN = auto()
    FLOOR = auto()
    CEIL = auto()
    FRACT = auto()
    RADIANS = auto()
    DEGREES = auto()
    SIN = auto()
    COS = auto()
    TAN = auto()
    ASIN = auto()
    ACOS = auto()
    ATAN = auto()
    SINH = auto()
    COSH = auto()
    TANH = auto()
    ASINH = auto()
    ACOSH = auto()
    ATANH = auto()
    ATAN2 = auto()
    POW = auto()
    EXP = auto()
    LOG = auto()
    EXP2 = auto()
    LOG2 = auto()
    SQRT = auto()
    INVERSE_SQRT = auto()
    MIN = auto()
    MAX = auto()
    CLAMP = auto()
    NAN_MIN = auto()  # prefers the operand that is a number
    NAN_MAX = auto()
    NAN_CLAMP = auto()  # gives the lower bound for a NaN; the bounds are finite constants
    MIX = auto()
    STEP = auto()
    SMOOTH_STEP = auto()
    FMA = auto()
    MODF = auto()  # x, place for the whole part
    FREXP = auto()  # x, place for the exponent
    LDEXP = auto()
    QUANTIZE_F16 = auto()
    DOT = auto()
    LENGTH = auto()
    DISTANCE = auto()
    CROSS = auto()
    NORMALIZE = auto()
    FACE_FORWARD = auto()
    REFLECT = auto()
    REFRACT = auto()
    TRANSPOSE = auto()
    OUTER_PRODUCT = auto()
    DETERMINANT = auto()
    INVERSE = auto()
    PACK_SNORM_4X8 = auto()
    PACK_UNORM_4X8 = auto()
    PACK_SNORM_2X16 = auto()
    PACK_UNORM_2X16 = auto()
    PACK_HALF_2X16 = auto()
    UNPACK_SNORM_4X8 = auto()
    UNPACK_UNORM_4X8 = auto()
    UNPACK_SNORM_2X16 = auto()
    UNPACK_UNORM_2X16 = auto()
    UNPACK_HALF_2X16 = auto()

    # Fragments.
    DDX = auto()
    DDY = auto()
    FWIDTH = auto()
    DDX_FINE = auto()
    DDY_FINE = auto()
    FWIDTH_FINE = auto()
    DDX_COARSE = auto()
    DDY_COARSE = auto()
    FWIDTH_COARSE = auto()
    INTERPOLATE_AT_CENTROID = auto()  # place
    INTERPOLATE_AT_SAMPLE = auto()  # place, sample
    INTERPOLATE_AT_OFFSET = auto()  # place, offset
    DEMOTE = auto()  # the invocation goes on as a helper
    IS_HELPER = auto()

    # Images: each of these is an ImageOp, except for RESIDENT.
    SAMPLE = auto()
    GATHER = auto()
    FETCH = auto()  # from a sampled image
    READ = auto()  # from a storage image or a subpass input
    WRITE = auto()
    QUERY_SIZE = auto()  # queries give signed integers, except for QUERY_LOD
    QUERY_LEVELS = auto()
    QUERY_SAMPLES = auto()
    QUERY_LOD = auto()
    RESIDENT = auto()  # residency code

    # Atomics take a place first, and are relaxed; ordering is a BARRIER beside them. The place has
    # the node's type, except where the two would compare or add differently.
    ATOMIC_LOAD = auto()
    ATOMIC_STORE = auto()
    ATOMIC_EXCHANGE = auto()
    ATOMIC_COMPARE_EXCHANGE = auto()  # place, expected, value
    ATOMIC_ADD = auto()
    ATOMIC_MIN = auto()
    ATOMIC_MAX = auto()
    ATOMIC_AND = auto()
    ATOMIC_OR = auto()
    ATOMIC_XOR = auto()
    BARRIER = auto()

    # Subgroups. Invocation numbers are unsigned.
    ELECT = auto()
    VOTE_ALL = auto()
    VOTE_ANY = auto()
    VOTE_EQUAL = auto()
    BROADCAST = auto()
    BROADCAST_FIRST = auto()
    BALLOT = auto()
    INVERSE_BALLOT = auto()
    BALLOT_BIT = auto()
    BALLOT_COUNT = auto()
    BALLOT_INCLUSIVE_COUNT = auto()
    BALLOT_EXCLUSIVE_COUNT = auto()
    BALLOT_LSB = auto()
    BALLOT_MSB = auto()
    SHUFFLE = auto()
    SHUFFLE_XOR = auto()
    SHUFFLE_UP = auto()
    SHUFFLE_DOWN = auto()
    QUAD_ALL = auto()
    QUAD_ANY = auto()
    QUAD_BROADCAST = auto()
    QUAD_SWAP_HORIZONTAL = auto()
    QUAD_SWAP_VERTICAL = auto()
    QUAD_SWAP_DIAGONAL = auto()
    REDUCE = auto()

    # Stages. Their integers are unsigned, except for streams.
    EMIT_VERTEX = auto()  # constant stream; leaves every output undefined
    END_PRIMITIVE = auto()  # constant stream
    SET_MESH_OUTPUTS = auto()  # vertices, primitives
    BEGIN_INTERLOCK = auto()
    END_INTERLOCK = auto()
    SUBGROUP_CLOCK = auto()  # two words, the low one first
    DEVICE_CLOCK = auto()
    PRINTF = auto()

    # Rays. A scene is a place, or the address of one. Integers are unsigned.
    TRACE_RAY = auto()  # scene, flags, mask, table offset, stride, miss, origin, min, direction, max, payload
    EXECUTE_CALLABLE = auto()  # index, place of its data
    REPORT_INTERSECTION = auto()  # distance, kind
    RAY_QUERY_START = auto()  # place, scene, flags, mask, origin, min, direction, max
    RAY_QUERY_PROCEED = auto()  # place, as for all that follow
    RAY_QUERY_TERMINATE = auto()
    RAY_QUERY_GENERATE = auto()  # place, distance
    RAY_QUERY_CONFIRM = auto()
    RAY_QUERY_GET = auto()

    # Control.
    CALL = auto()
    INTRINSIC = auto()  # an IntrinsicCall
    IF = auto()
    SWITCH = auto()
    LOOP = auto()
    SCOPE = auto()
    BREAK = auto()
    CONTINUE = auto()
    RETURN = auto()
    KILL = auto()  # ends the invocation, as do the next three, from any function
    EMIT_MESH_TASKS = auto()  # x, y, z, and the payload if there is one
    IGNORE_INTERSECTION = auto()
    TERMINATE_RAY = auto()
    UNREACHABLE = auto()
    DEFINE = auto()  # specialisation constant, value
    DECLARE = auto()  # local variable, optional first value; only in the statement form


# The commonest, for code that looks at every node. Python 3.11 is slow to look up the member of an enum.
ACCESS = Op.ACCESS
LOAD = Op.LOAD
STORE = Op.STORE
COPY = Op.COPY
DECLARE = Op.DECLARE


def _span(first: Op, last: Op) -> frozenset[Op]:
    return frozenset(op for op in Op if first <= op <= last)


PLACES = frozenset({Op.ACCESS, Op.TEXEL, Op.INTRINSIC_PLACE})
CONSTRUCTS = _span(Op.IF, Op.SCOPE)
COMPARISONS = _span(Op.EQ, Op.GE)
DERIVATIVES = _span(Op.DDX, Op.FWIDTH_COARSE)
INTERPOLATIONS = _span(Op.INTERPOLATE_AT_CENTROID, Op.INTERPOLATE_AT_OFFSET)
IMAGE_OPS = _span(Op.SAMPLE, Op.QUERY_LOD) | {Op.TEXEL}
ATOMICS = _span(Op.ATOMIC_LOAD, Op.ATOMIC_XOR)
SUBGROUP_OPS = _span(Op.ELECT, Op.REDUCE)
RAY_QUERY_OPS = _span(Op.RAY_QUERY_START, Op.RAY_QUERY_GET)
STAGE_OPS = _span(Op.EMIT_VERTEX, Op.REPORT_INTERSECTION) | _span(Op.EMIT_MESH_TASKS, Op.TERMINATE_RAY)
STATEMENT_FORM_OPS = frozenset({Op.AND_THEN, Op.OR_ELSE, Op.DECLARE})
TERMINATORS = _span(Op.BREAK, Op.UNREACHABLE)
