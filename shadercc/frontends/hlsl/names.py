"""Gives things the names that they have in the source, in place of DXC's, such as `in.var.NORMAL`."""

import re

from shadercc.spirv.editing import Editor
from shadercc.spirv.module import encode_string

_RENAMINGS = (
    (r"param\.var\..*", "param"),
    (r"temp\.var\..*|bb\..*", ""),
    (r"counter\.var\.(.*)", r"\1_counter"),
    (r"type\.ACSBuffer\.counter", "Counter"),
    (r"type\.(?:ConstantBuffer|TextureBuffer|PushConstant|ShaderRecordBuffer\w*)\.(.*)", r"\1"),
    (r"(?:(?:in|out)\.var|src|type)\.(.*)", r"\1"),
)


def restore_names(editor: Editor) -> None:
    for id, name in editor.names.items():
        if "." in name:
            matches = ((re.fullmatch(pattern, name), new) for pattern, new in _RENAMINGS)
            name = next((match.expand(new) for match, new in matches if match), name)
            editor.names[id] = name.replace(".", "_")
    for at, each in enumerate(editor.head):
        if each.name == "OpString" and re.match(
            r"\.[\\/]", path := each.string(0)
        ):  # a file that DXC included
            editor.head[at] = each.changed(each.entry, encode_string(path[2:].replace("\\", "/")))
