"""What an HLSL source declares outside its functions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from shadercc.frontends.hlsl.syntax.tokens import Token

_RESOURCE = re.compile(
    r"(?:RW|RasterizerOrdered|Append|Consume|Feedback)?"
    r"(?:Texture(?:[123]D|Cube)(?:MS)?(?:Array)?|(?:Structured|ByteAddress|Constant|Texture)?Buffer)"
    r"|Sampler(?:Comparison)?State|sampler|RaytracingAccelerationStructure|SubpassInput(?:MS)?|[ct]buffer"
)
_MATRIX = re.compile(r"matrix|(?:float|half|double|bool|dword|u?int|min1[026][a-z]+)(?:\d\d_t)?[1-4]x[1-4]")


@dataclass(frozen=True)
class HlslType:
    """A type with its typedefs resolved."""

    name: str  # for a struct, this includes its namespaces, joined by dots as in Slang
    arguments: tuple[str, ...] = ()  # the tokens between < and >
    element: "HlslType | None" = None  # the first argument, where that is a type
    dimensions: int = 0
    is_row_major: bool | None = None  # None in a typedef that leaves it open

    @property
    def is_matrix(self) -> bool:
        return bool(_MATRIX.fullmatch(self.name))

    @property
    def is_single_row_or_column(self) -> bool:
        """Whether it is a matrix of one row or one column."""
        return self.is_matrix and (bool(re.search(r"1x\d$|x1$", self.name)) or "1" in self.arguments)

    @property
    def is_resource(self) -> bool:
        return bool(_RESOURCE.fullmatch(self.name))

    @property
    def scalar(self) -> str:
        """The name of its components' type."""
        if self.name in ("vector", "matrix"):
            return self.element.name if self.element else "float"
        return re.sub(r"[1-4](?:x[1-4])?$", "", self.name)


@dataclass
class HlslVariable:
    """A global, a member, a parameter or a function's result. Indices are those of tokens."""

    token: Token
    type: HlslType
    modifiers: dict[str, int] = field(default_factory=dict)
    attributes: dict[str, list[str]] = field(default_factory=dict)  # the arguments of each
    semantic: str = ""
    register: list[str] = field(default_factory=list)  # the arguments of register()
    packoffset: list[str] = field(default_factory=list)
    placement: list[int] = field(default_factory=list)  # the tokens of register() and packoffset()
    initializer: range = range(0)
    scopes: tuple[str, ...] = ()  # the namespaces and structs around it

    @property
    def name(self) -> str:
        return self.token.text

    def number(self, attribute: str) -> int:
        """Returns the only argument of an attribute, which must be a decimal number."""
        digits = re.fullmatch(r"(\d{1,9})[uU]?", "".join(self.attributes[attribute]).strip("()"))
        if not digits:
            raise self.token.refusal(f"with Slang, {attribute} takes only a decimal number")
        return int(digits[1])

    @property
    def is_external(self) -> bool:
        """Whether a global is given by the host."""
        is_constant = "vk::constant_id" in self.attributes
        return not is_constant and self.modifiers.keys().isdisjoint(("static", "groupshared"))


@dataclass
class HlslFunction:
    result: HlslVariable  # also holds the function's name and attributes
    parameters: list[HlslVariable]
    body: int | None  # the index of its opening brace


@dataclass
class ParsedHlsl:
    """The declarations of a source, as the parser reads them."""

    # A cbuffer is a global too. The element of its type is the struct of its members.
    globals: list[HlslVariable] = field(default_factory=list)
    structs: dict[str, list[HlslVariable]] = field(default_factory=dict)
    bases: dict[str, HlslType] = field(default_factory=dict)
    typedefs: dict[str, HlslType] = field(default_factory=dict)
    functions: list[HlslFunction] = field(default_factory=list)

    @property
    def resources(self) -> list[HlslVariable]:
        return [each for each in self.globals if each.is_external and each.type.is_resource]

    def members_within(self, type: HlslType) -> Iterator[HlslVariable]:
        """The members of a struct, at any depth."""
        pending, seen = [type.name], {type.name}
        while pending:
            name = pending.pop()
            members = self.structs.get(name, [])
            yield from members
            inner = {each.type.name for each in members} | {self.bases.get(name, type).name}
            pending += sorted(inner - seen)
            seen |= inner
