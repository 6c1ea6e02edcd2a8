"""Filters out Slang's warnings about things that are ordinary in HLSL."""

import re

# What each of those warnings is about, by its code.
_ORDINARY = {
    "10002": "an octal number",
    "15205": "an undefined macro in #if",
    "15601": "an unknown pragma",
    "30081": "an implicit conversion",
    "30082": "an implicit conversion to double",
    "30816": "a struct that inherits",
    "31106": "a resource in a cbuffer",
    "31107": "a resource in a cbuffer",
    "38040": "a parameter of an entry point",
    "39001": "registers that overlap, to which we give other bindings",
    "39013": "a register with no Vulkan binding",
    "39019": "a loose global",
    "39029": "a register with no Vulkan binding",
    "41012": "a capability that it adds",
}
# The messages of Slang's lexer have an older form, which starts with the location.
_MESSAGE = re.compile(r"^(?=(?:.*\(\d+\): )?(?:warning|error|fatal error|internal error)\b)", re.MULTILINE)
_WARNING = re.compile(r"(?:.*\(\d+\): )?warning(?:\[E| )(\d+)")


def without_ordinary_warnings(log: str) -> str:
    messages = _MESSAGE.split(log)
    return "".join(
        each for each in messages if not (code := _WARNING.match(each)) or code[1] not in _ORDINARY
    )
