"""Reads from preprocessed HLSL the few things that neither front end puts into its SPIR-V."""

import re
from collections.abc import Iterator
from functools import cached_property

from shadercc.frontends.hlsl.paths import from_dxc
from shadercc.frontends.hlsl.syntax.parser import parse
from shadercc.frontends.hlsl.syntax.source import ParsedHlsl
from shadercc.frontends.hlsl.syntax.tokens import STRING, Token, split
from shadercc.sources.file_system import clean_path
from shadercc.spirv.hlsl_notes import Register

_VK_ATTRIBUTE = r"\[\s*(?:\[\s*)?(?:[^\[\];]*,\s*)?vk\s*::\s*{}\s*\("
# What follows an attribute: the rest of its brackets, any others, and then the declaration up to its end.
_DECLARATION = r"[^\]]*+[\]\s]++(?:\[[^\]]*+[\]\s]++)*+([^;{]*)"
_DECLARED_NAME = re.compile(r"(\w++)\s*+(?:\[[^\]]*+\]\s*+)*+(?::(?!:)|,|$)")
_REGISTER = re.compile(
    r"register\s*\(\s*(?:\w+\s*,\s*)??([btsu])(\d+)\s*(?:,\s*space(\d+)\s*)?\)", re.IGNORECASE
)
_ROOT_SIGNATURE = re.compile(
    rf"\[\s*RootSignature\s*\(((?:\s*{STRING})++)\s*\)\s*\](?:\s*\[(?:{STRING}|[^\]\"])*+\])*+[^(;{{]*?(\w+)\s*\(",
    re.IGNORECASE,
)
_PACK_MATRIX = re.compile(r"#\s*pragma\s+pack_matrix\s*\(\s*(row_major|column_major)")
_TYPEDEF = re.compile(r"\btypedef\b([^;{]*?)(\w+)\s*(?:\[[^\]]*\]\s*)*;")
_INTERPOLATED = re.compile(
    r"\b(?:nointerpolation|noperspective|centroid|sample|linear)\s+(?:(?:in|out|inout|const|precise)\s+)*+"
    r"(?!(?:float|half|u?int|bool|min16float)[1-4x]*\b)[\w:]++\s*+[\w<]"
)
_LINE = re.compile(r'#line (\d{1,10}) "(.*)"')
_MARKED_STAGE = re.compile(r'\[\s*shader\s*\(\s*"(\w*)"', re.IGNORECASE)
_MATRIX = re.compile(r"\bmatrix\b|[a-z_][a-z0-9_]*[1-4]x[1-4]\b")


def uses_16bit_types(preprocessed: str) -> bool:
    """Whether the source names a type that exists only if 16-bit types are enabled."""
    return bool(re.search(r"\b(?:float|u?int)16_t", preprocessed))


def _tokens_of(preprocessed: str) -> Iterator[Token]:
    """Splits DXC's preprocessed text into tokens, which have lines but no columns."""
    file, line = "", 1
    for text in preprocessed.split("\n"):
        if renumbering := _LINE.match(text):
            file, line = clean_path(from_dxc(renumbering[2].replace("\\\\", "/"))), int(renumbering[1]) - 1
        elif not text.lstrip().startswith("#"):
            yield from (Token(each, file, line, 0) for each in split(text))
        line += 1


class PreprocessedHlsl:
    """A preprocessed source, with queries for what it declares."""

    def __init__(self, preprocessed: str, tokens: list[Token] | None = None) -> None:
        """If `tokens` is not given, locations come from the text's #line directives."""
        self._preprocessed = preprocessed
        self._tokens = tokens
        self._text = re.sub(r"(?m)^[ \t]*#[ \t]*(?:line\b|\d).*", "", preprocessed)

    @cached_property
    def tokens(self) -> list[Token]:
        return list(_tokens_of(self._preprocessed)) if self._tokens is None else self._tokens

    @cached_property
    def source(self) -> ParsedHlsl:
        return parse(self.tokens)[1]

    def _with_attribute(self, attribute: str) -> dict[str, str]:
        """Returns the text of each declaration that has a `vk::` attribute, by the declared name."""
        if attribute not in self._text:
            return {}
        declarations = re.findall(_VK_ATTRIBUTE.format(attribute) + _DECLARATION, self._text)
        named = ((_DECLARED_NAME.search(re.sub(r"<.*>", " ", each.strip())), each) for each in declarations)
        return {name[1]: each for name, each in named if name}

    @cached_property
    def has_locations(self) -> bool:
        return bool(re.search(_VK_ATTRIBUTE.format("location"), self._text))

    @cached_property
    def with_formats(self) -> set[str]:
        return set(self._with_attribute("image_format"))

    @cached_property
    def with_counter_bindings(self) -> set[str]:
        return set(self._with_attribute("counter_binding"))

    @cached_property
    def with_bindings(self) -> dict[str, Register | None]:
        """The resources that have `vk::binding`, with the register that they may have too."""
        found = {name: _REGISTER.search(each) for name, each in self._with_attribute("binding").items()}
        return {
            name: Register(each[1].lower(), int(each[2]), int(each[3] or 0)) if each else None
            for name, each in found.items()
        }

    @property
    def may_interpolate_structs(self) -> bool:
        """Whether a struct may have an interpolation modifier. This quick test saves parsing most sources."""
        return bool(_INTERPOLATED.search(self._text))

    @property
    def may_have_wave_size(self) -> bool:
        return "wavesize" in self._text.lower()

    @property
    def marked_stages(self) -> set[str]:
        """The stages that `[shader("...")]` gives, as the source spells them."""
        return set(_MARKED_STAGE.findall(self._text))

    @property
    def uses_16bit_types(self) -> bool:
        return uses_16bit_types(self._text)

    def calls(self, name: str) -> bool:
        return name in self._text and bool(re.search(rf"\b{name}\s*\(", self._text))

    def root_signature(self, entry_point: str) -> str:
        found = (each[1] for each in _ROOT_SIGNATURE.finditer(self._text) if each[2] == entry_point)
        return " ".join(re.findall(STRING, next(found, "")))

    def are_row_major(self, semantic: str) -> set[bool]:
        """Whether each matrix with this semantic is row-major. A set of two means that they disagree."""
        name = re.escape(semantic[:-1]) + "0?" if re.search(r"\D0$", semantic) else re.escape(semantic) + "0?"
        found = set()
        for match in re.finditer(rf":\s*{name}\b", self._text, re.IGNORECASE):
            before = self._text[max(0, match.start() - 500) : match.start()]
            declaration = re.split(r"[;,(){}]", re.sub(r"<[^<>;]*>", " ", before))[-1]
            type = re.sub(r"\w+\s*(?:\[[^\]]*\]\s*)*$", "", declaration)
            if (is_row_major := self._is_row_major(type, match.start())) is not None:
                found.add(is_row_major)
        return found

    def _is_row_major(self, type: str, position: int) -> bool | None:
        """Whether a type is a row-major matrix at this position in the text; None if it is not a matrix."""
        words = re.findall(r"\w+", type)
        if "row_major" in words or "column_major" in words:
            return "row_major" in words
        for typedef in _TYPEDEF.finditer(self._text, 0, position):
            if typedef[2] in words:
                return self._is_row_major(typedef[1], typedef.start())
        if not _MATRIX.search(type):
            return None
        return _PACK_MATRIX.findall(self._text, 0, position)[-1:] == ["row_major"]
