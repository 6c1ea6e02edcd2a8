"""Respells the expressions to which Slang gives another value.

a << b          becomes    a << ((b) & 31)          Slang folds a long shift to 0
(S)1            becomes    (S)0 * 1                 it would set the first member only
a ? f() : g()   becomes    choose(a, f(), g())      in HLSL 2018, which evaluates both
"""

import re
from collections.abc import Iterator

from shadercc.frontends.hlsl.syntax.source import HlslType, ParsedHlsl
from shadercc.frontends.hlsl.syntax.tokens import Token, closers
from shadercc.frontends.recipe import Recipe

_ASSIGNMENTS = frozenset(f"{each}=" for each in ("", "+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"))
_ENDS = frozenset((")", "]", "}", ";", ",", ":"))
_ENDS_OF_SHIFT = _ENDS | {"<<", ">>", "<", ">", "<=", ">=", "==", "!=", "&", "^", "|", "&&", "||", "?"}
_BEFORE_CONDITION = _ASSIGNMENTS | {"(", "[", "{", "}", ";", ",", "?", ":", "return", "else", "do"}
_OTHER_WIDTH = re.compile(r"u?int(?:64|16|8)_t.*|(?:\d+|0[xX]\w+?)[uU]?[lL]{1,2}[uU]?")
_ZERO = re.compile(r"0\.?0*[fFuU]?")


class ExpressionRewriter:
    """Respells expressions by editing `texts`, which has the text of each token."""

    def __init__(self, tokens: list[Token], texts: list[str]) -> None:
        self._tokens = tokens
        self._words = [*(each.text for each in tokens), "", "", ""]
        self._texts = texts
        self._closers = closers(tokens)
        self._openers = {end: start for start, end in self._closers.items()}

    def respell(self, source: ParsedHlsl, recipe: Recipe) -> str:
        """Applies every respelling, and returns the definitions that the new code needs."""
        if not any(map(_OTHER_WIDTH.fullmatch, set(self._texts))):
            self._mask_shifts()
        self._compare_literals_as_unsigned()
        self._reverse_dimensions()
        if recipe.hlsl_version == 2018:
            self._evaluate_both_arms()
        return "".join(
            text for name in sorted(set(self._cast_to_structs(source))) for text in _casts(source, name)
        )

    def _end(self, start: int, ends: frozenset[str]) -> int:
        """Finds the first token in `ends` that is outside brackets and is not the colon of a `?:`."""
        at, conditionals = start, 0
        while self._words[at] and (self._words[at] not in ends or (conditionals and self._words[at] == ":")):
            conditionals += {"?": 1, ":": -1}.get(self._words[at], 0)
            at = self._closers.get(at, at) + 1
        return at

    def _mask_shifts(self) -> None:
        words = self._words
        for at, word in enumerate(words):
            if word in ("<<", ">>") and not {"vector", "matrix"} & {words[at - 5], words[at - 7]}:
                end = self._end(at + 1, _ENDS_OF_SHIFT)
                is_short = end == at + 2 and re.fullmatch(r"(?:[12]?\d|3[01])[uU]?", words[at + 1])
                if not is_short and end > at + 1:
                    self._texts[at] += " (("
                    self._texts[end - 1] += " ) & 31)"

    def _compare_literals_as_unsigned(self) -> None:
        """Makes the literal in `buffer.InterlockedMax(address, 5)` unsigned, as DXC does."""
        for at, word in enumerate(self._words):
            if word in ("InterlockedMin", "InterlockedMax") and self._words[at - 1] == ".":
                value = self._end(at + 2, _ENDS) + 1
                if re.fullmatch(r"(?:\d+|0[xX][\da-fA-F]+)[,)]", "".join(self._words[value : value + 2])):
                    self._texts[value] += "u"

    def _reverse_dimensions(self) -> None:
        """Reverses the dimensions in `(float[3][2])0`, since Slang reads them from the right."""
        for start, end in self._closers.items():
            if (self._words[start], self._words[end - 1], self._words[end + 1]) == ("(", "]", "0"):
                at, sizes = end, []
                while self._words[at - 1] == "]" and at - 1 in self._openers:
                    at, last = self._openers[at - 1], at
                    sizes += self._texts[at:last]
                self._texts[at:end] = sizes

    def _evaluate_both_arms(self) -> None:
        words = self._words
        for at in (at for at, word in enumerate(words) if word == "?"):
            colon = self._end(at + 1, _ENDS)
            end = self._end(colon + 1, _ENDS)
            calls = any(words[e].isidentifier() and words[e + 1] == "(" for e in range(at, end))
            if words[colon] == ":" and (calls or not {"++", "--", *_ASSIGNMENTS}.isdisjoint(words[at:end])):
                start = self._start_of_condition(at)
                self._texts[start] = f"shadercc_choose(({self._texts[start]}"
                self._texts[at], self._texts[colon] = ") != 0,", ","
                self._texts[end - 1] += ")"

    def _start_of_condition(self, at: int) -> int:
        while at and self._words[at - 1] not in _BEFORE_CONDITION:
            start = self._openers.get(at - 1, at - 1)
            if self._words[start] == "(" and self._words[start - 1] in ("if", "for", "while"):
                break
            at = start
        return at

    def _cast_to_structs(self, source: ParsedHlsl) -> Iterator[str]:
        """Respells casts of values other than zero to structs, and yields the names of those structs."""
        words = self._words
        structs = {words[at + 1] for at, word in enumerate(words) if word in ("struct", "class")}
        structs |= {name for name, type in source.typedefs.items() if type.name in source.structs}
        for start, end in self._closers.items():
            name, following = words[end - 1], words[end + 1]
            is_cast = (
                words[start] == "("
                and name in structs
                and not re.search(r"\w \w|,", " ".join(words[start:end]))
            )
            is_call = words[start - 1].isidentifier() and words[start - 1] != "return"
            if is_cast and not is_call and not _ZERO.fullmatch(following):
                written = "".join(words[start + 1 : end]).replace("::", ".")
                type = source.typedefs.get(written, HlslType(written))
                if type.name not in source.structs or type.dimensions:
                    raise self._tokens[start].refusal(f"Slang can cast only 0 to '{name}' here")
                self._texts[end] += "0 *"
                yield type.name


def _casts(source: ParsedHlsl, name: str) -> Iterator[str]:
    type, stores = name.replace(".", "::"), "".join(_stores(source, HlslType(name), "result", 0))
    yield f"[ForceInline] {type} operator*({type} zero, {type} value) {{ return value; }}\n"
    for scalar in ("float", "int", "uint"):
        yield f"{type} operator*({type} zero, {scalar} value) "
        yield f"{{ {type} result = zero; {stores}return result; }}\n"


def _stores(source: ParsedHlsl, type: HlslType, lvalue: str, depth: int) -> Iterator[str]:
    """Yields the statements that set every component of `lvalue` to `value`."""
    for each in range(depth, depth + type.dimensions):
        yield f"for (int i{each} = 0; i{each} < {lvalue}.getCount(); i{each}++) "
        lvalue += f"[i{each}]"
    yield "{ "
    if type.name not in source.structs or depth > 64:
        is_float = type.is_matrix and "int" not in type.scalar  # for which Slang converts no integer
        value = "value != 0" if type.scalar == "bool" else "float(value)" if is_float else "value"
        yield f"{lvalue} = {value}; "
    else:
        if type.name in source.bases:
            yield from _stores(source, source.bases[type.name], lvalue, depth + type.dimensions + 1)
        for member in source.structs[type.name]:
            yield from _stores(source, member.type, f"{lvalue}.{member.name}", depth + type.dimensions + 1)
    yield "} "
