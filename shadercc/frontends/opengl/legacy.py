"""Rewrites the words of old GLSL as those of GLSL 3.30 and ES 3.10, in preprocessed text.

    varying vec2 uv; ... gl_FragColor = texture2D(texture, uv);
    in vec2 uv; ... shadercc_gl_FragColor = texture(shadercc_texture, uv);

Names that the newer version would misread get a prefix, which the module and the messages lose again.
"""

import re

from shadercc.frontends.opengl.tokens import Tokens
from shadercc.frontends.opengl_versions import Version

PREFIX = "shadercc_renamed_"

_KEYWORD = re.compile(
    r"uint|uvec[234]|mat[234]x[234]|flat|smooth|noperspective|centroid|invariant|layout|case|precision|precise"
    r"|(?:low|medium|high|super)p|patch|sample|subroutine|buffer|shared|coherent|restrict|readonly|writeonly"
    r"|common|partition|active|filter|resource|row_major|atomic_uint"
    r"|[iu]?(?:sampler|image)(?:[123]D|Cube|Buffer)\w*"
)
_TEXTURE_FUNCTION = r"texture(?:Size|Proj|Lod|Grad|Offset|Gather)*|texelFetch(?:Offset)?"
_NEW_IN_ES = re.compile(
    rf"{_TEXTURE_FUNCTION}|a?(?:sin|cos|tan)h|trunc|round|roundEven|modf|isnan|isinf|frexp|ldexp|fma"
    r"|floatBitsTo\w+|u?intBitsToFloat|(?:un)?pack(?:[SU]norm|Half)\w+|outerProduct|transpose|determinant|inverse"
    r"|bitCount|bitfield\w+|find[LM]SB|uaddCarry|usubBorrow|[ui]mulExtended|image(?:Size|Load|Store)"
    r"|atomic[A-Z]\w+|barrier|memoryBarrier\w*"
)
_IN_ES_100 = re.compile(
    r"radians|degrees|a?(?:sin|cos|tan)|pow|exp2?|log2?|(?:inverse)?sqrt|abs|sign|floor|ceil|fract|mod|min|max"
    r"|clamp|mix|(?:smooth)?step|length|distance|dot|cross|normalize|faceforward|reflect|refract|matrixCompMult"
    r"|(?:less|greater)Than(?:Equal)?|equal|notEqual|any|all|not|dFd[xy]|fwidth"
)
_OLD_TEXTURE = re.compile(
    r"(texture|shadow|texelFetch|textureSize)(?:[123]D|Cube|Buffer)(?:Array)?((?:Proj|Lod|Grad|Offset)*)(ARB|EXT)?"
)
_SYNONYMS = {
    "gl_FragDepthEXT": "gl_FragDepth",
    "gl_InstanceIDARB": "gl_InstanceID",
    "gl_InstanceIDEXT": "gl_InstanceID",
    "gl_FragColor": f"{PREFIX}gl_FragColor",
    "gl_FragData": f"{PREFIX}gl_FragData",
}
# An expression or a type follows these, and never a new name.
_NOT_TYPES = ("return", "else", "case", "do", "in", "const", "lowp", "mediump", "highp")
# The old shadow functions give a depth texture's luminance.
_LUMINANCE = "vec4 shadercc_luminance(float depth) { return vec4(depth, depth, depth, 1.0); } "


def modernise(tokens: Tokens, version: Version, stage: str) -> None:
    declared, prelude = _declared_names(tokens, version), set[str]()
    at = 0
    while at < len(tokens.words):
        word, is_call = tokens[at], tokens[at + 1] == "("
        if word == "layout" and is_call:
            at = _edit_layout(tokens, at + 1)
        elif (word, is_call) in declared:
            tokens[at] = PREFIX + word
        elif word in ("attribute", "varying"):
            is_output = word == "varying" and stage != "fragment"
            tokens[at] = "" if tokens[at + 1] in ("in", "out") else "out" if is_output else "in"
        elif word == "invariant" and version.number == 100 and stage == "fragment":
            _drop_invariant(tokens, at)
        elif word in _SYNONYMS:
            tokens[at] = _SYNONYMS[word]
        elif is_call and (old := _OLD_TEXTURE.fullmatch(word)):
            tokens[at] = old[1].replace("shadow", "texture") + old[2]
            if old[1] == "shadow" and not version.is_es:
                tokens.insert_before(at, "shadercc_luminance(")
                tokens.insert_before(tokens.closing(at + 1), ")")
                prelude.add(_LUMINANCE)
        at += 1
    _center_pixels(tokens)
    if tokens.words:
        tokens.insert_before(
            0, "".join(prelude) + (_colour_outputs(tokens, version) if stage == "fragment" else "")
        )


def _declared_names(tokens: Tokens, version: Version) -> set[tuple[str, bool]]:
    """Finds the source's own names that would be misread, each with whether it is used as a function."""
    found: set[tuple[str, bool]] = set()
    for at, word in enumerate(tokens.words):
        before, after = tokens[at - 1], tokens[at + 1]
        follows_type = (before.isidentifier() and before not in _NOT_TYPES) or before == "]"
        is_variable = (follows_type or before == ",") and after in (";", ",", "=", "[", ")", "{")
        is_function = follows_type and after == "(" and word != "layout"
        if not (is_variable or is_function):
            continue
        if _KEYWORD.fullmatch(word):
            is_array_type = after == "[" and tokens[tokens.closing(at + 1) + 1][:1].isalpha()
            is_constructor = after == "[" and tokens[tokens.closing(at + 1) + 1] == "("
            if not (is_array_type or is_constructor or _is_in_layout(tokens, at)):
                found |= {(word, False), (word, word != "layout")}
        elif _OLD_TEXTURE.fullmatch(word) or (version.is_es and _NEW_IN_ES.fullmatch(word)):
            found.add((word, is_function))
        elif is_variable and (
            re.fullmatch(_TEXTURE_FUNCTION, word) or (version.is_es and _IN_ES_100.fullmatch(word))
        ):
            found.add((word, False))  # it would hide a function that we call, or that ES 3 lets nothing hide
    return found


def _is_in_layout(tokens: Tokens, at: int) -> bool:
    while tokens[at] not in ("(", ";", ""):
        at -= 1
    return tokens[at - 1] == "layout"


def _edit_layout(tokens: Tokens, opening: int) -> int:
    """Returns the index of its end. A driver may lay out a `shared` or `packed` block as std140."""
    end = tokens.closing(opening)
    for at in range(opening, end):
        if tokens[at] in ("shared", "packed"):
            tokens[at] = "std140"
    return end


def _drop_invariant(tokens: Tokens, at: int) -> None:
    """Newer versions want it only on the output."""
    tokens[at] = ""
    while tokens[at + 1] != "varying" and tokens[at] not in (";", "") and tokens[at + 1]:
        at += 1
        tokens[at] = ""
        tokens.words[at] = ";" if tokens[at] == ";" else "_"


def _center_pixels(tokens: Tokens) -> None:
    """Does by arithmetic what `pixel_center_integer` asks for, since Vulkan has no such mode."""
    if "pixel_center_integer" in tokens.words:
        for at, word in enumerate(tokens.words):
            if word == "gl_FragCoord" and tokens[at - 1] != "vec4":
                tokens[at] = "(gl_FragCoord - vec4(0.5, 0.5, 0.0, 0.0))"


def _colour_outputs(tokens: Tokens, version: Version) -> str:
    """Declares gl_FragColor, or as much of gl_FragData as the source may write."""
    start = f"layout(location = 0) out highp vec4 {PREFIX}"
    if "gl_FragData" not in tokens.words:
        return f"{start}gl_FragColor; " * ("gl_FragColor" in tokens.words)
    uses = [tokens.words[at + 1 : at + 4] for at, word in enumerate(tokens.words) if word == "gl_FragData"]
    most = 4 if version.is_es else 8  # as many as OpenGL promises
    indices = (
        int(each[1]) if each[::2] == ["[", "]"] and each[1] in "01234567" else most - 1 for each in uses
    )
    return f"{start}gl_FragData[{max(indices) + 1}]; "
