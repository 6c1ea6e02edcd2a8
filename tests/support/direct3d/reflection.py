"""What a Direct3D host depends on in a shader, read from DXC's listing of its bytecode."""

import re

from tests.support import direct3d
from tests.support.direct3d.signatures import parts, signatures


def host_view(bytecode):
    """Returns the resources' registers, kinds and layouts, the signatures and the root signature."""
    listing = direct3d.listing(bytecode)
    table = listing.partition("Resource Bindings:")[2].partition("target datalayout")[0]
    rows = re.findall(
        r"^; (\S*) +(\w+) +(\w+) +(\S+) +(?:CB|[TSU])\d+ +(\S+?) *(\d+|unbounded)$", table, re.MULTILINE
    )
    return {
        "resources": {
            register: (kind, format, shape, count) for _, kind, format, shape, register, count in rows
        },
        "layouts": dict(_layouts(listing, {name: register for name, *_, register, _ in rows})),
        "signatures": signatures(bytecode),
        "root signature": dict(parts(bytecode)).get(b"RTS0"),
    }


def _layouts(listing, registers):
    """Yields each buffer's size or stride, and the offset and the plain type of each value in it."""
    for name, body in re.findall(
        r"^; (?:[ct]buffer|Resource bind info for) (\S*)\n; \{\n(.*?)^; \}", listing, re.MULTILINE | re.DOTALL
    ):
        values = re.findall(r"^; +((?:\w+ )?\w+) \S+?((?:\[\d+\])*);+ +; Offset: +(\d+)", body, re.MULTILINE)
        plain = [
            (re.sub("bool|dword", "uint", type), lengths, int(offset)) for type, lengths, offset in values
        ]
        yield registers[name], (re.findall(r"Size: +(\d+)", body), plain)
