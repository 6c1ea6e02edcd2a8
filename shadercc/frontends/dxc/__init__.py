"""Compiles HLSL with DXC's library."""

import re
from collections.abc import Iterator

from shadercc.errors import MissingToolError, ShaderError, SourceLocation
from shadercc.frontends import hlsl
from shadercc.frontends.dxc import library
from shadercc.frontends.dxc.library import files, identity
from shadercc.frontends.hlsl import interface
from shadercc.frontends.hlsl.comparisons import repair_comparisons
from shadercc.frontends.hlsl.declarations import PreprocessedHlsl
from shadercc.frontends.hlsl.entry_points import suggesting_entry_points, with_source_options
from shadercc.frontends.hlsl.include_limits import check_limits, limited
from shadercc.frontends.hlsl.interpolation import inherit_interpolation
from shadercc.frontends.hlsl.intrinsics import with_definitions
from shadercc.frontends.hlsl.paths import for_dxc, from_dxc
from shadercc.frontends.logs import Compiled, check_code_size, outcome
from shadercc.frontends.recipe import STAGES, Recipe
from shadercc.sources.includes import Includes, Tally
from shadercc.sources.reading import as_saved
from shadercc.spirv.binary import read_binary
from shadercc.spirv.editing import Editor

__all__ = ["compile_source", "files", "identity", "preprocessed_text"]

# The extensions that DXC enables by default where a source needs them, plus demotion to a helper invocation,
# which it would not use before Vulkan 1.3.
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
_FILE_IN_MESSAGE = re.compile(r"^(?!In file included)(.+?)(?=:\d+:\d+: )", re.MULTILINE)
_LOST_WAVE_SIZE = "Wave size is not supported"  # the HLSL notes keep it
_PLAIN, _OPTIMIZED, _NOT_LEGALIZED = "-O0", "-O3", "-fcgl"


def compile_source(recipe: Recipe, data: bytes, includes: Includes) -> Compiled:
    """Compiles a source as HLSL 2021, and as 2018 if that fails, unless the recipe gives the version.

    This is safe because a source that only one version accepts has only one meaning.
    """
    text, failures = as_saved(data, recipe.file), []
    for version in [recipe.hlsl_version] if recipe.hlsl_version else (2021, 2018):
        attempt = recipe._replace(hlsl_version=version)
        preprocessed, log = preprocess(attempt, text, includes)
        declared = PreprocessedHlsl(preprocessed or "")
        if preprocessed is not None:
            compilation = _Compilation(with_source_options(attempt, declared), text, includes, declared)
            binary, log = compilation.run(_OPTIMIZED if recipe.optimize else _PLAIN)
            if binary is not None:
                return compilation.finish(outcome(binary, log, recipe.file, includes.files.read))
        failures.append((log, declared))
    log, declared = min(failures, key=lambda each: each[0].count("error: "))
    if missing_feature := re.search(
        r"Unknown argument.*|SPIR-V CodeGen not available|invalid profile.*", log
    ):
        raise MissingToolError(
            f"{files()[0]} cannot be used ({missing_feature[0]}); install DXC 1.8.2505 or later, with SPIR-V"
        )
    with suggesting_entry_points(recipe, declared):
        return outcome(None, log, recipe.file, includes.files.read)


def preprocessed_text(recipe: Recipe, data: bytes, includes: Includes) -> bytes | None:
    """Returns the preprocessed text, for both HLSL versions if the source tests `__HLSL_VERSION`."""
    contents = [text := as_saved(data, recipe.file)]

    def read(path: str) -> bytes | None:
        contents.append((content := includes.files.read(path)) or b"")
        return content

    results = _preprocess_with_final_flags(
        recipe, text, includes._replace(files=includes.files.with_reader(read))
    )
    contents += (value.encode(errors="replace") for _, value in recipe.defines)
    if not recipe.hlsl_version and any(b"__HLSL_VERSION" in each for each in contents):
        results += _preprocess_with_final_flags(recipe._replace(hlsl_version=2018), text, includes)
    if any(output is None or log for output, log in results):
        return None
    return "\0".join(output or "" for output, _ in results).encode()


def _preprocess_with_final_flags(
    recipe: Recipe, text: bytes, includes: Includes
) -> list[tuple[str | None, str]]:
    """Preprocesses a source, and again if what it declares turns on flags, which define further macros."""
    first = preprocess(recipe, text, includes)
    final = with_source_options(recipe, PreprocessedHlsl(first[0] or ""))
    is_same = list(_arguments(final, includes)) == list(_arguments(recipe, includes))
    return [first] if is_same else [first, preprocess(final, text, includes)]


def preprocess(recipe: Recipe, text: bytes, includes: Includes) -> tuple[str | None, str]:
    """Returns the preprocessed source, or None on failure, and the log. `text` comes from `as_saved`."""
    arguments, includer = [*_arguments(recipe, includes), "-P"], _Includer(recipe, text, includes)
    output, log = library.run(text, arguments, includer.read_limited)
    check_limits(log, includes.files)
    if includer.uses_counter:  # the limit checks have advanced __COUNTER__, so run without them
        output, log = library.run(text, arguments, _Includer(recipe, text, includes).read)
    if output is None or "error: " in log:
        return None, _with_project_paths(log, includes)
    check_code_size(output, recipe.file)
    return output.decode(errors="replace"), _with_project_paths(log, includes)


class _Compilation:
    """A preprocessed source, which some repairs compile again at another level of optimisation."""

    def __init__(self, recipe: Recipe, text: bytes, includes: Includes, declared: PreprocessedHlsl) -> None:
        self._recipe = recipe
        self._text = text
        self._includes = includes
        self._declared = declared

    def run(self, *flags: str) -> tuple[bytes | None, str]:
        binary, log = library.run(
            with_definitions(self._text, self._declared),
            [*_arguments(self._recipe, self._includes), *flags],
            _Includer(self._recipe, self._text, self._includes).read,
        )
        return binary, _with_project_paths(log, self._includes)

    def finish(self, compiled: Compiled) -> Compiled:
        recipe, editor = self._recipe, self._editor(compiled.binary)
        if recipe.optimize:
            plain = self._editor(self._binary(_PLAIN))
            self._restore_interfaces(plain)
            interface.copy_interfaces(editor, plain)
            interface.copy_requirements(editor, plain)
        else:
            self._restore_interfaces(editor)
        inherit_interpolation(editor, self._declared, recipe.file)
        repair_comparisons(editor)
        warnings = tuple(each for each in compiled.warnings if not each.cause.startswith(_LOST_WAVE_SIZE))
        return hlsl.finish(editor, warnings, self._declared, recipe, lambda: self._binary(_OPTIMIZED))

    def _restore_interfaces(self, plain: Editor) -> None:
        if len(interface.entry_points(plain)) == 1:
            interface.list_all_variables(plain)
            return
        # Only the module from before legalising shows which entry point owns each variable.
        # That module need not be valid.
        interface.copy_interfaces(plain, self._editor(self._binary(_NOT_LEGALIZED, "-Vd")))

    def _binary(self, *flags: str) -> bytes:
        return outcome(*self.run(*flags), self._recipe.file, self._includes.files.read).binary

    def _editor(self, binary: bytes) -> Editor:
        return Editor(read_binary(binary, self._recipe.file))


def _with_project_paths(log: str, includes: Includes) -> str:
    log = _FILE_IN_MESSAGE.sub(
        lambda match: includes.files.resolve(from_dxc(match[1])), log.replace("\r", "")
    )
    return _NOT_FOUND.sub(lambda m: f"{m[1]}{m[2]}{includes.not_found(m[3], m[1])}", log)


def _arguments(recipe: Recipe, includes: Includes) -> Iterator[str]:
    stage = recipe.compiled_stage
    profile = STAGES[stage].profile if stage else "lib"
    yield for_dxc(recipe.file)
    yield from ("-T", f"{profile}_6_8", *(("-E", recipe.entry_point or "main") if profile != "lib" else ()))
    yield from ("-HV", str(recipe.hlsl_version or 2021))
    yield from ["-enable-16bit-types"] * recipe.hlsl_16bit_types
    yield from ("-spirv", f"-fspv-target-env=vulkan1.{recipe.vulkan_minor}")
    yield from (f"-fspv-extension={each}" for each in _EXTENSIONS.split())
    yield from ("-fspv-reflect", "-fspv-preserve-bindings", "-fspv-preserve-interface", *hlsl.REGISTER_SHIFTS)
    yield from AS_ON_DIRECT3D if recipe.hlsl_layout == "direct3d" else ()
    yield from ["-disable-payload-qualifiers"] * (profile == "lib")  # 6.7 began to demand them
    yield from ["-fspv-debug=line"] * recipe.debug_info
    yield from (word for name, value in recipe.defines for word in ("-D", f"{name}={value}"))
    yield from (word for folder in includes.folders for word in ("-I", for_dxc(folder)))


class _Includer:
    """Serves DXC its includes. DXC requests each spelling of a path once, and treats each as its own file."""

    def __init__(self, recipe: Recipe, text: bytes, includes: Includes) -> None:
        self._includes = includes
        self._tally = Tally(len(text))
        self._served = {includes.files.stored_case(recipe.file): text}

    @property
    def uses_counter(self) -> bool:
        return any(b"__COUNTER__" in each for each in self._served.values())

    def read_limited(self, spelling: str) -> bytes | None:
        content = self.read(spelling)
        return content and limited(content)

    def read(self, spelling: str) -> bytes | None:
        path = self._includes.files.resolve(from_dxc(spelling))
        if path in self._served:
            content: bytes | None = b"\n" if _ONCE.search(self._served[path]) else self._served[path]
        elif (content := self._includes.files.content(path)) is not None:
            content = self._served[path] = as_saved(content, path) + b"\n"
        if content is not None and (excess := self._tally.add(len(content))):
            raise ShaderError(excess, SourceLocation(path))
        return content
