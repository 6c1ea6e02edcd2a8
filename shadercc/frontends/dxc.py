"""Compiles HLSL with DXC's library."""

import re
from collections.abc import Iterator

from shadercc.errors import MissingToolError, OptionError, Place, ShaderError
from shadercc.frontends import dxc_library, hlsl
from shadercc.frontends.dxc_library import files, identity
from shadercc.frontends.hlsl.include_limits import check_limits, limited
from shadercc.frontends.hlsl.paths import for_dxc, from_dxc
from shadercc.frontends.logs import Compiled, check_code_size, outcome
from shadercc.frontends.recipe import STAGES, Recipe
from shadercc.spirv.includes import Includes, Tally, as_on_disk, followed
from shadercc.spirv.source_files import as_saved

__all__ = ["compile_source", "files", "identity"]

# Those that DXC uses unasked where the source needs them, and demotion, which it would not before Vulkan 1.3.
_EXTENSIONS = """KHR SPV_EXT_demote_to_helper_invocation SPV_EXT_descriptor_indexing
SPV_EXT_fragment_fully_covered SPV_EXT_fragment_invocation_density SPV_EXT_fragment_shader_interlock
SPV_EXT_mesh_shader SPV_EXT_shader_image_int64 SPV_EXT_shader_stencil_export
SPV_EXT_shader_viewport_index_layer SPV_GOOGLE_hlsl_functionality1 SPV_GOOGLE_user_type"""
AS_ON_DIRECT3D = (
    "-fvk-use-dx-layout",
    "-fvk-use-dx-position-w",
    "-fvk-support-nonzero-base-vertex",
    "-fvk-support-nonzero-base-instance",
)
_ONCE = re.compile(rb"^[ \t]*#[ \t]*pragma[ \t]+once\b", re.MULTILINE)
_NOT_FOUND = re.compile(r"^(.+?)(:\d+:\d+: (?:fatal )?error: )'(.*)' file not found.*", re.MULTILINE)
_PLACE = re.compile(r"^(?!In file included)(.+?)(?=:\d+:\d+: )", re.MULTILINE)


def compile_source(recipe: Recipe, data: bytes, includes: Includes) -> Compiled:
    """A source that is not HLSL 2021 is tried as 2018: what only one of them accepts has only one meaning."""
    text, failures = as_saved(data, recipe.file), []
    for version in [recipe.hlsl_version] if recipe.hlsl_version else (2021, 2018):
        binary, log, preprocessed = _run(recipe, text, includes, version)
        if binary is not None:
            return hlsl.finish(outcome(binary, log, recipe.file, includes.read), preprocessed, recipe)
        failures.append(log)
    log = min(failures, key=lambda each: each.count("error: "))
    if lack := re.search(r"Unknown argument.*|SPIR-V CodeGen not available|invalid profile.*", log):
        raise MissingToolError(
            f"{files()[0]} cannot be used ({lack[0]}); install DXC 1.8.2505 or later, with SPIR-V"
        )
    return outcome(None, log, recipe.file, includes.read)


def _run(recipe: Recipe, text: bytes, includes: Includes, version: int) -> tuple[bytes | None, str, str]:
    """The module, the log, and the preprocessed source."""
    arguments = [*_arguments(recipe, text, includes), "-HV", str(version)]
    arguments += ["-enable-16bit-types"] * recipe.hlsl_16bit_types
    output, log = _preprocess(recipe, text, includes, arguments)
    preprocessed = (output or b"").decode(errors="replace")
    if output is not None and "error: " not in log:
        check_code_size(output, recipe.file)
        arguments += ["-enable-16bit-types"] * hlsl.uses_16bit_types(preprocessed)
        output, log = dxc_library.run(text, arguments, _Includer(recipe, text, includes).read)
    else:
        output = None
    log = _PLACE.sub(lambda match: followed(from_dxc(match[1])), log.replace("\r", ""))
    return (
        output,
        _NOT_FOUND.sub(lambda m: f"{m[1]}{m[2]}{includes.not_found(m[3], m[1])}", log),
        preprocessed,
    )


def _preprocess(
    recipe: Recipe, text: bytes, includes: Includes, arguments: list[str]
) -> tuple[bytes | None, str]:
    includer = _Includer(recipe, text, includes)
    output, log = dxc_library.run(text, [*arguments, "-P"], includer.read_limited)
    check_limits(log)
    if includer.uses_counter:  # whose values the limits have changed
        return dxc_library.run(text, [*arguments, "-P"], _Includer(recipe, text, includes).read)
    return output, log


def _arguments(recipe: Recipe, text: bytes, includes: Includes) -> Iterator[str]:
    stage = recipe.compiled_stage
    if stage is None and not re.search(rb"\[\s*shader\s*\(", text):
        cause = 'the name does not tell the stage; give it, or mark entry points with [shader("...")]'
        raise OptionError(cause, Place(recipe.file))
    profile = STAGES[stage].profile if stage else "lib"
    yield for_dxc(recipe.file)
    yield from ("-T", f"{profile}_6_8", *(("-E", recipe.entry_point or "main") if profile != "lib" else ()))
    yield from (
        "-spirv",
        f"-fspv-target-env=vulkan1.{max(recipe.vulkan_minor, 2 * (stage is None and b'Ray' in text))}",
    )
    yield from (f"-fspv-extension={each}" for each in _EXTENSIONS.split())
    yield from ("-fspv-reflect", "-fspv-preserve-bindings", "-fspv-preserve-interface", *hlsl.REGISTER_SHIFTS)
    yield from AS_ON_DIRECT3D if recipe.hlsl_layout == "direct3d" else ()
    yield from ["-disable-payload-qualifiers"] * (profile == "lib")  # 6.7 began to demand them
    yield "-O3" if recipe.optimize else "-O0"
    yield from ["-fspv-debug=line"] * recipe.debug_info
    yield from (word for name, value in recipe.defines for word in ("-D", f"{name}={value}"))
    yield from (word for folder in includes.folders for word in ("-I", for_dxc(folder)))


class _Includer:
    """DXC asks for each spelling of a path once, and takes two spellings for two files."""

    def __init__(self, recipe: Recipe, text: bytes, includes: Includes) -> None:
        self._includes = includes
        self._tally = Tally(len(text))
        self._served = {as_on_disk(recipe.file): text}

    @property
    def uses_counter(self) -> bool:
        return any(b"__COUNTER__" in each for each in self._served.values())

    def read_limited(self, spelling: str) -> bytes | None:
        content = self.read(spelling)
        return content and limited(content)

    def read(self, spelling: str) -> bytes | None:
        path = followed(from_dxc(spelling))
        if path in self._served:
            content: bytes | None = b"\n" if _ONCE.search(self._served[path]) else self._served[path]
        elif (content := self._includes.content(path)) is not None:
            content = self._served[path] = as_saved(content, path) + b"\n"
        if content is not None and (excess := self._tally.add(len(content))):
            raise ShaderError(excess, Place(path))
        return content
