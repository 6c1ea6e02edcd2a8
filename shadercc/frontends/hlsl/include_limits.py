"""Makes DXC's preprocessor enforce the limits on includes, since it requests each file only once.

Each file is wrapped in a test of the depth and of `__COUNTER__`, which a large file advances several times.
"""

import re

from shadercc.errors import ShaderError, SourceLocation
from shadercc.frontends.hlsl.paths import from_dxc
from shadercc.sources.file_system import FileSystem
from shadercc.sources.includes import TOO_DEEP, TOO_MANY, too_large
from shadercc.sources.limits import MAX_INCLUDE_DEPTH, MAX_INCLUDED_SIZE, MAX_INCLUDES

_MARK = "shadercc-limit "
_INCLUDER = re.compile(r"^In file included from (.+):(\d+):$", re.MULTILINE)


def limited(content: bytes) -> bytes:
    weight = max(1, len(content) * MAX_INCLUDES // MAX_INCLUDED_SIZE)
    head = (
        f"#if __INCLUDE_LEVEL__ > {MAX_INCLUDE_DEPTH}\n#error {_MARK}{TOO_DEEP}\n"
        f"#elif {'0 * __COUNTER__ + ' * (weight - 1)}__COUNTER__ >= {MAX_INCLUDES}\n"
        f"#error {_MARK}{TOO_MANY if weight == 1 else too_large()}\n#else\n#line 1\n"
    )
    return head.encode() + content + b"\n#endif\n"


def check_limits(log: str, files: FileSystem) -> None:
    """Raises an error, located at the include that exceeded a limit, if the log reports one."""
    before, found, after = log.replace("\r", "").partition(f"error: {_MARK}")
    if found:
        file, line = _INCLUDER.findall(before)[-1]
        raise ShaderError(after.partition("\n")[0], SourceLocation(files.resolve(from_dxc(file)), int(line)))
