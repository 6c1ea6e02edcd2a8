"""Makes the source's names legal and distinct."""

import re
from collections.abc import Callable, Hashable
from functools import cache, lru_cache

_LONGEST = 120
_CHOICE = re.compile(r"(?:[^|()]|\((?:[^()]|\([^()]*\))*\))+")  # with groups up to two deep
# A group, a class, an escape, a count, a character that may be absent, or any other operator.
_NOT_LITERAL = re.compile(r"\((?:[^()]|\([^()]*\))*\)|\[[^]]*\]|\\.|\w?\{[^}]*\}|\w[?*]|\W")
_compiled = cache(re.compile)

# DXC and Apple's compiler are both built on clang.
CLANG_KEYWORDS = """
_Alignas _Alignof _Atomic _BitInt _Bool _Complex _Decimal32 _Decimal64 _Decimal128 _ExtInt _Float16 _Generic
_Imaginary _Nonnull _Noreturn _Null_unspecified _Nullable _Nullable_result _Pragma _Static_assert
_Thread_local
"""


class Reserved:
    """The names that a language keeps: a list of words, and verbose patterns.

    No pattern may take an underscore and any number, which is how the namer gets away from them.
    """

    def __init__(
        self,
        keywords: str,
        types: str,
        functions: str,
        prefixes: str,
        not_types: str = "",
        not_functions: str = "",
    ) -> None:
        # Anything else may have one of these names.
        self.is_no_type, self.is_no_function = _matcher([not_types]), _matcher([not_functions])
        self._for_members = _matcher([*keywords.split(), types])
        self._for_others = _matcher([functions])
        self._prefixes = re.compile(prefixes)
        # Shaders use the same names again and again.
        self.is_reserved = lru_cache(4096)(self._is_reserved)
        self.legal = lru_cache(4096)(self._legal)
        self.name_and_stem = lru_cache(4096)(self._name_and_stem)

    def _name_and_stem(self, preferred: str, fallback: str, is_member: bool) -> tuple[str, str]:
        """Returns the name to try first, which is empty if it is reserved, and what precedes a number."""
        wanted = self.legal(preferred)
        name = wanted or (fallback if len(fallback) > 1 else "")  # one letter is always numbered
        stem = f"{name.rstrip('_')}_" if name else fallback
        if wanted:
            stem = self.legal(stem).rstrip("_") + "_"  # `gl` must not become `gl_1`
        return "" if name and self.is_reserved(name, is_member) else name, stem

    def _is_reserved(self, name: str, is_member: bool) -> bool:
        return self._for_members(name) or (not is_member and self._for_others(name))

    def _legal(self, preferred: str) -> str:
        name = re.sub(r"[\W_]+", "_", preferred[:_LONGEST], flags=re.ASCII)
        if not name.strip("_"):
            return ""
        if not name[0].isdigit() and not self._prefixes.match(name):
            return name
        is_enough = name[0] != "_" and not self._prefixes.match(f"_{name}")
        return f"_{name}" if is_enough else f"x_{name.lstrip('_')}"


def _matcher(patterns: list[str]) -> Callable[[str], bool]:
    """Makes a test for reserved names.

    Compiling them all would slow every start. So plain words go in a set, and a pattern is compiled only once
    a name holds the longest text that the pattern requires.
    """
    choices = _CHOICE.findall("".join("|".join(patterns).split()))
    words = frozenset(filter(str.isidentifier, choices))
    others = [(max(_NOT_LITERAL.split(each), key=len), each) for each in choices if each not in words]
    return lambda name: (
        name in words or any(_compiled(each).fullmatch(name) for text, each in others if text in name)
    )


class Namer:
    """Names things as they are first asked for, so whatever the host looks up should be asked for first."""

    def __init__(self, reserved: Reserved, of_members: bool = False) -> None:
        self._reserved = reserved
        self._of_members = of_members
        self._names: dict[Hashable, str] = {}
        self._global: set[str] = set()
        self._local: set[str] = set()
        self._everywhere: set[str] = set()
        self._suffixes: dict[str, int] = {}

    def get(self, thing: Hashable) -> str | None:
        return self._names.get(thing)

    def fix(self, thing: Hashable, name: str) -> None:
        """Gives a thing one of the target's own names, as it is."""
        self._names[thing] = name

    def name_global(self, thing: Hashable, preferred: str, fallback: str) -> str:
        # Globals are also named late, so they avoid the locals of every function so far.
        name = self._name(thing, preferred, fallback, self._everywhere)
        self._global.add(name)
        return name

    def name_type(self, thing: Hashable, preferred: str, fallback: str) -> str:
        return self.name_global(thing, self._avoiding(self._reserved.is_no_type, preferred), fallback)

    def name_function(self, thing: Hashable, preferred: str, fallback: str) -> str:
        return self.name_global(thing, self._avoiding(self._reserved.is_no_function, preferred), fallback)

    def _avoiding(self, is_taken: Callable[[str], bool], preferred: str) -> str:
        name = self._reserved.legal(preferred)
        return f"{name}_1" if name and is_taken(name) else preferred

    def enter_function(self) -> None:
        self._local.clear()
        self._suffixes.clear()

    def name_local(self, thing: Hashable, preferred: str, fallback: str) -> str:
        name = self._name(thing, preferred, fallback, self._local)
        self._local.add(name)
        return name

    def _name(self, thing: Hashable, preferred: str, fallback: str, taken: set[str]) -> str:
        name, stem = self._reserved.name_and_stem(preferred, fallback, self._of_members)
        while not name or name in taken or name in self._global:
            number = self._suffixes[stem] = self._suffixes.get(stem, 0) + 1
            numbered = f"{stem}{number}"
            name = "" if self._reserved.is_reserved(numbered, self._of_members) else numbered
        self._everywhere.add(name)
        self._names[thing] = name
        return name
