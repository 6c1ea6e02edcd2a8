"""Compiles translated HLSL back to SPIR-V with Slang, and adds what the stages need to link on Vulkan."""

import re

from shadercc.targets.hlsl.model import ShaderModel
from shadercc.verify.runners.hlsl_compilers import with_slang
from tests.support.native import tool


def compiled(code, reflection, work):
    stage = reflection["stage"]
    values = {"base_vertex": "int {} = 0", "workgroup_count": f"uint3 {{}} = uint3{work.groups}"}
    statics = "".join(f"static const {text.format(f'shadercc_{name}')};" for name, text in values.items())
    code = re.sub(r"cbuffer ShaderccHost [^}]*\};", statics, code)
    code = re.sub(r"(cbuffer \w+) : register\(b0, space1000\)", r"[[vk::shader_record]] \1", code)
    code = re.sub(r"^.* unused_\d+ : TEXCOORD.*$|^.*\.unused_\d+ = .*$", "", code, flags=re.MULTILINE)
    # Slang crashes on this parameter. It runs both functions in one invocation, so the value is still there.
    pattern = r"(patch_constants\([^)]*),\s+uint (\w+) : SV_PrimitiveID(.*?)\w+ = (int\()?\2\)?;"
    code = re.sub(pattern, r"\1\3", code, count=1, flags=re.DOTALL)
    binary = with_slang(code, stage, ShaderModel(reflection["target"]))
    if "TEXCOORD" not in code:
        return binary
    text = tool("spirv-dis", "-", stdin=binary).decode()
    version = re.search(r"Version: (\S+)", text)[1]
    return tool(
        "spirv-as",
        "--target-env",
        f"spv{version}",
        "-",
        "-o",
        "-",
        stdin=_with_locations(text, reflection).encode(),
    )


def _with_locations(text, reflection):
    """Gives each varying the location in its semantic, and its rate."""
    of_primitives = {each["semantic"] for each in reflection["inputs"] if each["rate"] == "primitive"}
    text = re.sub(r"(OpDecorate %(?:in|out)_var_TEXCOORD(\d+) Location) \d+", r"\1 \2", text)
    for semantic in of_primitives - {None}:
        text = re.sub(rf"(OpDecorate %in_var_{semantic}) Location", r"\1 PerPrimitiveEXT\n\g<0>", text)
    if of_primitives:
        text = text.replace("OpCapability Shader\n", "OpCapability Shader\nOpCapability MeshShadingEXT\n")
        text = re.sub(
            r"^(?=.*(OpExtension|OpExtInstImport|OpMemoryModel))",
            'OpExtension "SPV_EXT_mesh_shader"\n',
            text,
            count=1,
            flags=re.MULTILINE,
        )
    return text
