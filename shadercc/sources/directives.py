"""Finds the preprocessor directives of GLSL, HLSL or Slang, without obeying them."""

import re
from functools import lru_cache
from typing import NamedTuple

from shadercc.sources.reading import readable_text

# An unterminated comment still matches, or the search would go over the same text again and again.
_COMMENT_OR_STRING = re.compile(r'("[^"\n]*")|//(?:\\\n|[^\n])*+|/\*.*?(?:\*/|\Z)', re.DOTALL)
_DIRECTIVE = re.compile(r"^[ \t]*+#[ \t]*+(\w+)((?:\\\n|.)*+)", re.MULTILINE)


class Directive(NamedTuple):
    line: int
    name: str  # such as "ifdef"
    text: str  # what follows the name
    depth: int  # how many conditionals are open before it


def without_comments(data: bytes) -> str:
    """Returns a file's text with a space for each comment. Every line keeps its number."""
    return _COMMENT_OR_STRING.sub(
        lambda match: match[1] or " " + "\n" * match[0].count("\n"), readable_text(data)
    )


def has_version(data: bytes) -> bool:
    return any(match[1] == "version" for match in _DIRECTIVE.finditer(without_comments(data)))


@lru_cache(256)
def directives(data: bytes) -> list[Directive]:
    text, found = without_comments(data), []
    line, counted, depth = 1, 0, 0
    for match in _DIRECTIVE.finditer(text):
        line, counted = line + text.count("\n", counted, match.start()), match.start()
        found.append(Directive(line, match[1], match[2].replace("\\\n", "").strip(), depth))
        depth += (match[1] in ("if", "ifdef", "ifndef")) - (match[1] == "endif")
    return found
