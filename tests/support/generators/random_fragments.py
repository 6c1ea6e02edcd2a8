"""The random programs as fragment shaders, for targets that have no compute shaders or storage buffers.

Each writes the four bytes of its hash as its colour. Memory that a program writes is the invocation's own.
"""

import re

from tests.support.generators import random_control_flow, random_programs

_UPDATES = {"Add": "a + b", "Min": "min(a, b)", "Max": "max(a, b)", "And": "a & b", "Or": "a | b"}
_UPDATES |= {"Xor": "a ^ b", "Exchange": "b"}
_IN_PLACE_OF_ATOMICS = "".join(
    f"{type} plain{name}(inout {type} a, {type} b) {{ {type} old = a; a = {new}; return old; }}\n"
    for type in ("int", "uint")
    for name, new in _UPDATES.items()
) + "".join(
    f"{type} plainCompSwap(inout {type} a, {type} b, {type} c) "
    f"{{ {type} old = a; a = a == b ? c : a; return old; }}\n"
    for type in ("int", "uint")
)
_COLOUR = "color = vec4(uvec4(hash, hash >> 8, hash >> 16, hash >> 24) & 255u);"


def program(seed):
    source = _as_fragment(random_programs.program(seed)).replace("atomic", "plain")
    members = re.search(r"buffer Data \{(.*?)\} data;", source, re.DOTALL)[1].replace(
        "layout(row_major) ", ""
    )
    names = re.findall(r"(\w+)(?:\[\d\])?;", members)
    source = re.sub(r"layout.*buffer Data \{(?s:.*?)\} data;", f"struct Data {{{members}}} data;", source)
    source = re.sub(r"layout.*buffer Result .*\n", _IN_PLACE_OF_ATOMICS, source)
    source = source.replace("result.trace[count++ & 63u] = hash;", "").partition("void main()")[0]
    start = f"data = Data({', '.join(f'constants.{each}' for each in names)}); tally = 0u;"
    return f"{source}void main() {{ {start} run(); note(total); note(tally); note(data.u); {_COLOUR} }}\n"


def control_flow(seed):
    source = _as_fragment(random_control_flow.program(seed)).replace("barrier();", "")
    source = re.sub(r"layout.*buffer Data .*\n", "", source).replace("trace[me][count++ & 31u] = hash;", "")
    source = source.replace("board[me ^ 5u]", "board[me]").partition("void main()")[0]
    start = "me = uint(gl_FragCoord.x); state = bits.x + me * 77777u + uint(gl_FragCoord.y) * 999331u;"
    return f"{source}void main() {{ {start} note(run(1)); {_COLOUR} }}\n"


def _as_fragment(source):
    return re.sub(r"layout\(local_size.*", "layout(location = 0) out vec4 color;", source).replace(
        "shared ", ""
    )
