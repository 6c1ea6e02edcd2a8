"""A target's own operations, which passes put in place of the IR's where a target has no direct match."""

from enum import Enum, auto


class Effect(Enum):
    """What an intrinsic does besides giving a value, and besides writing local variables that it is given."""

    NONE = auto()
    READ = auto()  # reads the memory of its first operand
    WRITE = auto()  # reads and writes that memory
    STORE = auto()  # writes its last operand to that memory, and gives no value
    CONVERGENT = auto()  # depends on which invocations run it together
    BARRIER = auto()  # may change anything that invocations or stages share


class Syntax(Enum):
    FUNCTION = auto()  # name(a, b)
    METHOD = auto()  # a.name(b)
    MEMBER = auto()  # a.name
    SUBSCRIPT = auto()  # a[b]


class Intrinsic:
    """A function or method of a target language. A target subclasses this to say more about its own."""

    __slots__ = ("effect", "name", "syntax")

    def __init__(self, name: str, effect: Effect = Effect.NONE, syntax: Syntax = Syntax.FUNCTION) -> None:
        self.name = name
        self.effect = effect
        self.syntax = syntax


def method(name: str, effect: Effect = Effect.NONE) -> Intrinsic:
    """Makes an intrinsic whose first operand is the object on which it is called."""
    return Intrinsic(name, effect, Syntax.METHOD)
