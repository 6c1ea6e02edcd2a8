"""Takes an image operation apart, to make it a call. Each target says which function takes which operands."""

from abc import ABC, abstractmethod
from typing import Generic, TypeVar

from shadercc.ir.builder import Builder
from shadercc.ir.intrinsics import Effect, Intrinsic
from shadercc.ir.nodes import ImageOp, Node, Role
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.types import INT, Dimension, Value
from shadercc.ir.values import Constant, zero
from shadercc.targets.dialect import FIX_CONSTANT, BaseDialect

_Dialect = TypeVar("_Dialect", bound=BaseDialect)
_LEVEL_SUFFIXES = {Role.LOD: "Level", Role.BIAS: "Bias", Role.DDX: "Grad"}
_EFFECTS = {
    Op.SAMPLE: Effect.CONVERGENT,
    Op.QUERY_LOD: Effect.CONVERGENT,
    Op.READ: Effect.READ,
    Op.WRITE: Effect.WRITE,
    Op.TEXEL: Effect.WRITE,
}


class ImageCall(ABC, Generic[_Dialect]):
    def __init__(self, dialect: _Dialect, builder: Builder, node: Node) -> None:
        assert isinstance(node, ImageOp)
        self.dialect = dialect
        self.builder = builder
        self.node = node
        self.form = node.form
        self.effect = _EFFECTS.get(node.op, Effect.NONE)  # of the call that does the operation
        self.operands = node.operands()  # a copy, which a target may change

    @classmethod
    def rules(cls, dialect: _Dialect) -> Rules:
        """Makes the rules for every image operation except TEXEL, which belongs to its atomic."""
        methods = {
            Op.SAMPLE: cls.sample,
            Op.GATHER: cls.gather,
            Op.FETCH: cls.load,
            Op.READ: cls.load,
            Op.WRITE: cls.write,
            Op.QUERY_SIZE: cls.size,
            Op.QUERY_LEVELS: cls.count,
            Op.QUERY_SAMPLES: cls.count,
            Op.QUERY_LOD: cls.level_of_detail,
        }
        return dict.fromkeys(methods, lambda builder, node: methods[node.op](cls(dialect, builder, node)))

    @abstractmethod
    def sample(self) -> Value: ...

    @abstractmethod
    def gather(self) -> Value: ...

    @abstractmethod
    def load(self) -> Value: ...

    @abstractmethod
    def write(self) -> Value: ...

    @abstractmethod
    def size(self) -> Value: ...

    @abstractmethod
    def count(self) -> Value:
        """Builds the query for the number of levels or of samples."""

    @abstractmethod
    def level_of_detail(self) -> Value: ...

    def call(self, name: str, args: list[Value]) -> Value:
        """Builds the call of a function that gives the operation's own result."""
        return self.builder.intrinsic(Intrinsic(name, self.effect), self.node.type, args)

    def present(self, *roles: Role) -> list[Value]:
        return [self.operands[role] for role in roles if role in self.operands]

    def position(self) -> Value:
        """Returns the coordinate and the layer, in one vector."""
        return self.builder.vector(self.present(Role.COORDINATE, Role.LAYER))

    @property
    def has_levels(self) -> bool:
        return not self.form.multisampled and self.form.dimension is not Dimension.BUFFER

    @property
    def level(self) -> Value:
        """Returns the level to fetch from, or to measure."""
        return self.operands.get(Role.LOD, zero(INT))

    @property
    def level_suffix(self) -> str:
        return next((suffix for role, suffix in _LEVEL_SUFFIXES.items() if role in self.operands), "")

    @property
    def has_variable_offset(self) -> bool:
        return not isinstance(self.operands.get(Role.OFFSET, zero(INT)), Constant)

    def gathered_channel(self) -> int:
        component = self.operands.get(Role.COMPONENT, zero(INT))
        if not isinstance(component, Constant):
            raise self.refuse("a gather whose component may change", FIX_CONSTANT)
        return component.bits % 4

    def refuse(self, what: str, remedy: str = "") -> Exception:
        return self.dialect.refuse(self.node.origin, what, remedy)

    def refuse_operands(self, *roles: Role) -> None:
        for role in roles:
            if role in self.operands:
                raise self.refuse(f"an image {self.node.op.name.lower()} with the operand '{role}'")
