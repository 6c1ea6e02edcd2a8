"""Types. All but structs are interned, so `is` compares them; a struct equals only itself.

Value types carry no layout. Offsets and strides sit on struct members, and count only in buffers.
"""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
from typing import NamedTuple
from weakref import WeakValueDictionary

from shadercc.native_classes import mypyc_attr


class Kind(StrEnum):
    BOOL = "bool"
    SINT = "int"
    UINT = "uint"
    FLOAT = "float"
    OTHER = "other"


@mypyc_attr(weakrefs=True)
class Type:
    """The base of all types.

    `kind`, `width` and `scalar` describe the components of a scalar, vector or matrix.

    `count` and `element` describe the parts of a composite; any other type is its own one part.
    `scalars` counts through all levels, with one element for an array of run-time length.
    """

    __slots__ = ("__weakref__", "count", "element", "kind", "scalar", "scalars", "width")

    def __init__(self, kind: Kind = Kind.OTHER, width: int = 0) -> None:
        self.kind = kind
        self.width = width
        self.count = self.scalars = 1
        self.element: Type = self
        self.scalar: Type = self

    def part(self, index: int) -> "Type":
        return self.element

    def with_scalar(self, scalar: "Type") -> "Type":
        return scalar

    def with_kind(self, kind: Kind) -> "Type":
        return self.with_scalar(scalar(kind, self.width))

    @property
    def is_integer(self) -> bool:
        return self.kind is Kind.SINT or self.kind is Kind.UINT

    def __str__(self) -> str:
        return "void"


@mypyc_attr(weakrefs=True, serializable=True)  # for interned constants, and for copies that skip `__init__`
@dataclass(slots=True, eq=False, repr=False)
class Value:
    """Anything that can be an operand. It is defined here since the length of an array may be one."""

    type: Type
    name: str = field(default="", kw_only=True)  # as the source has it; the namer makes it legal
    relaxed: bool = field(default=False, kw_only=True)  # may be held at medium precision


class Scalar(Type):
    __slots__ = ()

    def __str__(self) -> str:
        return f"{self.kind}{self.width}" if self.width not in (0, 32) else str(self.kind)


class MinimumPrecision(Scalar):
    """HLSL's `min16float`: a float that the driver may compute with in 16 bits."""

    __slots__ = ()

    def __str__(self) -> str:
        return "min16float"


class _Numbers(Type):
    __slots__ = ()

    def __init__(self, element: Type, count: int) -> None:
        super().__init__(element.kind, element.width)
        self.element = element
        self.count = count
        self.scalar = element.scalar
        self.scalars = count * element.scalars


class Vector(_Numbers):
    __slots__ = ()

    def with_scalar(self, scalar: Type) -> Type:
        return vector(scalar, self.count)

    def __str__(self) -> str:
        return f"vec{self.count}<{self.scalar}>"


class Packed(Vector):
    """How memory holds a vector that is aligned as its components are. BITCAST gives the vector."""

    __slots__ = ()


class Atomic(Scalar):
    """How memory holds an integer that only atomic operations may touch."""

    __slots__ = ()


class Matrix(_Numbers):
    """A matrix of `count` columns, each an `element`."""

    __slots__ = ()

    def with_scalar(self, scalar: Type) -> Type:
        return matrix(self.element.with_scalar(scalar), self.count)

    def __str__(self) -> str:
        return f"mat{self.count}x{self.element.count}<{self.scalar}>"


class Array(Type):
    """An array. `count` is 0 for a run-time length, and the default for a length that `specialised` sets."""

    __slots__ = ("specialised",)

    def __init__(self, element: Type, count: int, specialised: Value | None) -> None:
        super().__init__()
        self.element = element
        self.count = count
        self.specialised = specialised
        self.scalars = (count or 1) * element.scalars

    def with_element(self, element: Type) -> "Array":
        return array(element, self.count, self.specialised)

    def __str__(self) -> str:
        return f"array<{self.element}, {self.count}>" if self.count else f"array<{self.element}>"


class Feedback(NamedTuple):
    """Where transform feedback captures an output. Only one that has an offset is captured."""

    buffer: int | None = None
    stride: int | None = None
    offset: int | None = None


@dataclass(frozen=True, slots=True)
class Varying:
    """How a stage input or output meets the pipeline."""

    location: int | None = None
    component: int = 0
    index: int = 0  # for dual-source blending
    builtin: str = ""  # as SPIR-V names it
    interpolation: str = "smooth"  # or "flat", "noperspective"
    sampling: str = "center"  # or "centroid", "sample"
    invariant: bool = False
    semantic: str = ""  # set by targets that link by one
    source_semantic: str = ""  # of an HLSL source
    is_column_major: bool = False  # such a source passes this matrix, or its whole, by HLSL's columns
    arrayed: bool = False  # its outermost array counts vertices, or a mesh's primitives
    patch: bool = False
    per_primitive: bool = False
    stream: int | None = None  # of a geometry shader's output
    feedback: Feedback = Feedback()


class Strides(NamedTuple):
    """How the arrays and matrices of one member lie in a buffer."""

    arrays: tuple[int, ...] = ()  # outermost first
    matrix: int = 0
    row_major: bool = False

    def inner(self) -> "Strides":
        return Strides(self.arrays[1:], self.matrix, self.row_major)


@dataclass(frozen=True, slots=True)
class Member:
    name: str
    type: Type
    offset: int | None = None
    strides: Strides = Strides()
    relaxed: bool = False
    qualifiers: frozenset[str] = frozenset()  # readonly, writeonly, coherent, volatile, restrict
    varying: Varying = Varying()
    size: int = 0  # where it is stretched to take more bytes than its type
    is_address: bool = False  # the source has pointers for these pairs of words


class Struct(Type):
    __slots__ = ("members", "name")

    def __init__(self, name: str, members: tuple[Member, ...]) -> None:
        super().__init__()
        self.name = name
        self.members = members
        self.count = len(members)
        self.scalars = sum([each.type.scalars for each in members]) or 1

    def part(self, index: int) -> Type:
        return self.members[index].type

    def __str__(self) -> str:
        return self.name or "struct"


class Dimension(StrEnum):
    D1 = "1d"
    D2 = "2d"
    D3 = "3d"
    CUBE = "cube"
    BUFFER = "buffer"
    SUBPASS = "subpass"


class ImageForm(NamedTuple):
    dimension: Dimension
    component: Type
    arrayed: bool = False
    multisampled: bool = False
    storage: bool = False
    format: str = ""  # as SPIR-V names it; empty if unknown
    combined: bool = False  # brings its own sampler
    hlsl_texel: str = ""  # an HLSL source's qualifier and channels, such as "unorm 2"; set for that target
    comparison: bool = False  # set by passes, from use: SPIR-V's Depth flag is unreliable

    @property
    def coordinate_count(self) -> int:
        """Counts the components of a coordinate, without the layer."""
        if self.dimension is Dimension.CUBE:
            return 3
        return self.size_count

    @property
    def size_count(self) -> int:
        """Counts the components of a size, without the number of layers."""
        return {Dimension.D1: 1, Dimension.BUFFER: 1, Dimension.D3: 3}.get(self.dimension, 2)


class Image(Type):
    __slots__ = ("form",)

    def __init__(self, form: ImageForm) -> None:
        super().__init__()
        self.form = form

    def __str__(self) -> str:
        flags = ("arrayed", "multisampled", "storage", "combined", "comparison")
        shown = [self.form.dimension, self.form.component, *(f for f in flags if getattr(self.form, f))]
        return f"image<{', '.join(map(str, shown))}>"


class Sampler(Type):
    __slots__ = ()

    def __str__(self) -> str:
        return "sampler" if self is SAMPLER else "comparison_sampler"


class Opaque(Type):
    """An acceleration structure or a ray query. Like an image, it is only ever a place."""

    __slots__ = ()

    def __str__(self) -> str:
        return "acceleration_structure" if self is ACCELERATION_STRUCTURE else "ray_query"


class Foreign(Type):
    """A type that reflection can name, but that the IR cannot compute with."""

    __slots__ = ("description",)

    def __init__(self, description: str, width: int = 0) -> None:
        super().__init__(width=width)
        self.description = description

    def __str__(self) -> str:
        return self.description


@cache
def scalar(kind: Kind, width: int, /) -> Type:
    return Scalar(kind, width)


@cache
def vector(element: Type, count: int, /) -> Type:
    """Returns a vector type, or for one component the scalar."""
    return Vector(element, count) if count > 1 else element


@cache
def packed(type: Type, /) -> Type:
    return Packed(type.scalar, type.count)


@cache
def atomic(kind: Kind, /) -> Type:
    return Atomic(kind, 32)


@cache
def matrix(column: Type, count: int, /) -> Type:
    return Matrix(column, count)


@cache
def image(form: ImageForm, /) -> Image:
    return Image(form)


# Weak, so that a long-lived process does not keep every module's structs.
_ARRAYS: WeakValueDictionary[tuple[Type, int, Value | None], Array] = WeakValueDictionary()


def array(element: Type, count: int, specialised: Value | None = None) -> Array:
    return _ARRAYS.setdefault((element, count, specialised), Array(element, count, specialised))


def innermost(type: Type) -> Type:
    """Returns what an array, or an array of arrays, holds."""
    while isinstance(type, Array):
        type = type.element
    return type


def with_innermost(type: Type, element: Type) -> Type:
    return type.with_element(with_innermost(type.element, element)) if isinstance(type, Array) else element


def element_count(type: Type) -> int:
    return type.count * element_count(type.element) if isinstance(type, Array) else 1


def contained(type: Type) -> list[Type]:
    """Lists a type, and each distinct type in its arrays and structs."""
    if not isinstance(type, (Array, Struct)):
        return [type]
    found: list[Type] = []
    waiting: list[Type] = [type]
    seen = set(waiting)
    while waiting:
        found.append(type := waiting.pop())
        parts = [member.type for member in type.members] if isinstance(type, Struct) else []
        for part in [type.element] if isinstance(type, Array) else parts:
            if part not in seen:
                seen.add(part)
                waiting.append(part)
    return found


def location_count(type: Type) -> int:
    """Counts the locations that a stage input or output takes."""
    if isinstance(type, Struct):
        return sum(location_count(member.type) for member in type.members)
    if isinstance(type, Array | Matrix):
        return type.count * location_count(type.element)
    return 2 if type.width == 64 and type.count > 2 else 1


VOID = Type()
BOOL = scalar(Kind.BOOL, 0)
INT = scalar(Kind.SINT, 32)
UINT = scalar(Kind.UINT, 32)
FLOAT = scalar(Kind.FLOAT, 32)
HALF = scalar(Kind.FLOAT, 16)
MIN16_FLOAT = MinimumPrecision(Kind.FLOAT, 32)
SAMPLER = Sampler()
COMPARISON_SAMPLER = Sampler()
UINT64 = scalar(Kind.UINT, 64)
UVEC2 = vector(UINT, 2)
ACCELERATION_STRUCTURE, RAY_QUERY = Opaque(), Opaque()
