"""Keeps those of Slang's messages that mean something to the author of HLSL."""

import re

from shadercc.frontends.logs import parse_log
from shadercc.frontends.slang_hlsl.source.rendering import Rendered

# Slang's advice on what is ordinary in HLSL.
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
# Its lexer has an older form, which starts with the place.
_MESSAGE = re.compile(r"^(?=(?:.*\(\d+\): )?(?:warning|error|fatal error|internal error)\b)", re.MULTILINE)
_WARNING = re.compile(r"(?:.*\(\d+\): )?warning(?:\[E| )(\d+)")
_OUR_NAMES = re.compile(r"\bshadercc_|SLANG_ParameterGroup_")


def relevant(log: str) -> str:
    messages = _MESSAGE.split(log)
    return "".join(
        each for each in messages if not (code := _WARNING.match(each)) or code[1] not in _ORDINARY
    )


def placed(log: str, rendered: Rendered, file: str) -> str:
    """Gives the log again with the user's places, one message a line."""
    lines = []
    for each in parse_log(relevant(log), file, lambda _: None):
        place = rendered.original(each.location)
        if place or each.severity == "error":  # a warning about the prelude is not the user's concern
            cause = _OUR_NAMES.sub("", each.cause)
            lines.append(f"{place or file}: {each.severity}: {cause}\n")
    return "".join(lines)
