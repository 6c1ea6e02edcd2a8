"""Compiles translated stages back with Slang, and mends what it leaves out for them to link on Vulkan."""

import re

from native import tool

from shadercc.targets.hlsl.model import Model
from shadercc.verify.runners.hlsl_compilers import with_slang

_STRUCTS = {
    "stage_input": "StageInput",
    "output_points": "StageInput",
    "patch_input": "PatchConstants",
    "entryPointParam_patch_constants": "PatchConstants",
    "entryPointParam_main": "StageOutput",
    "out_vertices": "StageOutput",
    "stream": "StageOutput",
    "out_primitives": "PrimitiveOutput",
}


def members(code, struct):
    """The type, name, length and semantic of each."""
    text = code.partition(f"struct {struct} ")[2].partition("};")[0]
    return re.findall(r"(\w+) (\w+)(\[\d\])? : (\w+);", text)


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
    binary = with_slang(code, stage, Model(reflection["target"]))
    if "TEXCOORD" not in code and stage != "tessellation_evaluation":
        return binary
    text = tool("spirv-dis", "-", stdin=binary).decode()
    if stage == "tessellation_evaluation":  # Slang makes one up, though that is the hull shader's to say
        text = text.replace("OpExecutionMode %main SpacingEqual", "")
    version = re.search(r"Version: (\S+)", text)[1]
    return tool(
        "spirv-as",
        "--target-env",
        f"spv{version}",
        "-",
        "-o",
        "-",
        stdin=_placed(text, code, reflection).encode(),
    )


def _placed(text, code, reflection):
    """Gives each varying the location in its semantic, and its rate."""
    of_primitives = {each["semantic"] for each in reflection["inputs"] if each["rate"] == "primitive"}
    for prefix, struct in _STRUCTS.items():
        is_of_hull = prefix == "output_points" and reflection["stage"] == "tessellation_control"
        for _, name, _, semantic in members(code, "StageOutput" if is_of_hull else struct):
            if not semantic.startswith("TEXCOORD"):
                continue
            decorations = [f"Location {semantic.removeprefix('TEXCOORD')}"]
            decorations += ["Patch"] * (struct == "PatchConstants")
            decorations += ["PerPrimitiveEXT"] * (struct == "StageInput" and semantic in of_primitives)
            lines = "\n".join(rf"OpDecorate \1 {each}" for each in decorations)
            text = re.sub(rf"OpDecorate (%{prefix}_{name}) Location \d+", lines, text)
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
