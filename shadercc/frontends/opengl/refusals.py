"""Refuses the parts of OpenGL's GLSL that depend on state which no other API has."""

import re

_FIXED_FUNCTION = (
    "is OpenGL's fixed-function state, which is not translated; "
    "declare a uniform, an attribute or a varying in its place"
)
_CAUSES = {
    r"ftransform|gl_(?:Vertex|Normal|Color|SecondaryColor|FogCoord|MultiTexCoord\d|TexCoord|FogFragCoord|ClipVertex"
    r"|(?:Front|Back)(?:Secondary)?Color|(?:ModelView|Projection|ModelViewProjection|Texture|Normal)Matrix\w*"
    r"|NormalScale|ClipPlane|Point|Fog|(?:Front|Back)(?:Material|Light\w*Product)|LightSource|LightModel"
    r"|TextureEnvColor|(?:Eye|Object)Plane[STRQ]|DepthRange|NumSamples)": _FIXED_FUNCTION,
    r"[iu]?(?:sampler|image)2DRect\w*": "is a rectangle texture, which is not translated; use a 2D texture",
    "samplerExternalOES": "is an external texture, which is not translated; use a 2D texture",
    "atomic_uint": "is an atomic counter, which is not translated; use atomicAdd on a storage buffer",
    "subroutine": "is not translated; use a switch on a uniform",
    "origin_upper_left": "is not translated; subtract gl_FragCoord.y from a uniform with the height",
}
_REFUSED = re.compile("|".join(f"({each})" for each in _CAUSES))


def refusal_for(word: str) -> str:
    """Returns why a word of the source is refused, or "" if it is not."""
    found = _REFUSED.fullmatch(word)
    return f"'{word}' {list(_CAUSES.values())[(found.lastindex or 1) - 1]}" if found else ""
