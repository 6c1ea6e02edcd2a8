"""Replaces DXC's generated names, such as `in.var.NORMAL`, with the names in the source."""

import re

from shadercc.frontends.hlsl.paths import from_dxc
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
    files = {each.words[0] for each in (*editor.globals, *editor.code) if each.name == "OpLine"}
    for at, each in enumerate(editor.head):
        if each.id in files:
            editor.head[at] = each.changed(each.entry, encode_string(from_dxc(each.string(0))))
