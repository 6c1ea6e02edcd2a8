"""Turns users' names and text into valid C and C++ identifiers and string literals."""

import re

from shadercc.targets.namer import Reserved

# These include the object-like macros of common compilers and system headers.
_KEYWORDS = """
alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await co_return
co_yield compl concept const const_cast consteval constexpr constinit continue decltype default defined
delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int
long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register
reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct switch
template this thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned using
virtual void volatile while xor xor_eq NULL EOF NAN INFINITY TRUE FALSE IN OUT complex errno far near
interface small linux unix i386 offsetof stdin stdout stderr
"""
_TYPES = r"u?int(8|16|32|64|ptr|max)_t|(size|ptrdiff|wchar|char(8|16|32))_t|U?INT[A-Z0-9]*_(MIN|MAX)|SIZE_MAX"

RESERVED = Reserved(_KEYWORDS, _TYPES, "main|std|shadercc_[a-z_]*[a-z]", prefixes="SHADERCC_")


def joined(*parts: str) -> str:
    """Joins the parts into an identifier. It never starts with an underscore, since C reserves those."""
    name = re.sub(r"[\W_]+", "_", "_".join(parts), flags=re.ASCII).strip("_")
    return f"n{name}" if name[:1].isdigit() else name


def string_literal(text: str) -> str:
    """Quotes text as a C string literal.

    Escapes are octal, so that a following digit cannot extend them. A question mark is escaped because it
    could start a trigraph.
    """
    escaped = re.sub(
        rb'[^ -~]|["\\?*]', lambda match: b"\\%03o" % match[0][0], text.encode(errors="surrogateescape")
    )
    return f'"{escaped.decode()}"'
