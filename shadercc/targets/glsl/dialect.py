"""The GLSL versions and extensions that provide each language feature."""

from typing import NamedTuple

from shadercc.spirv.module import Instruction
from shadercc.targets.dialect import BaseDialect
from shadercc.targets.glsl.webgl.limits import beyond_webgl

NEVER = 1000


class Support(NamedTuple):
    """The first version that has a feature in core, and the extension that provides it earlier."""

    core: int = NEVER
    extension: str = ""
    extension_from: int = 0

    @property
    def earliest(self) -> int:
        return self.extension_from if self.extension else self.core


class Requirement(NamedTuple):
    """A language feature that code may need, with its support in each kind of GLSL."""

    what: str
    desktop: Support = Support()
    es: Support = Support()
    vulkan: str | None = None  # its extension, "" for none; None for the same as on the desktop


def _core_since(what: str, desktop: int, es: int = NEVER) -> Requirement:
    return Requirement(what, Support(desktop), Support(es))


def _extension(name: str, since: int, core: int = NEVER) -> Support:
    return Support(core, f"GL_{name}", since)


def _arithmetic_type(what: str, name: str, desktop: Support) -> Requirement:
    return Requirement(what, desktop, vulkan=f"GL_EXT_shader_explicit_arithmetic_types_{name}")


def subgroup(name: str) -> Requirement:
    extension = f"KHR_shader_subgroup_{name}"
    return Requirement("subgroup operations", _extension(extension, 430), _extension(extension, 310))


def subgroup_types(name: str) -> Requirement:
    return Requirement(
        f"subgroup operations on {name}", vulkan=f"GL_EXT_shader_subgroup_extended_types_{name}"
    )


_GPU_SHADER5 = _extension("ARB_gpu_shader5", 330, core=400)
_ES_GPU_SHADER5 = _extension("EXT_gpu_shader5", 310, core=320)
_SAMPLE_VARIABLES = _extension("OES_sample_variables", 310, core=320)
_ES_INTERPOLATION = _extension("OES_shader_multisample_interpolation", 310, core=320)
_ES_CLIP_CULL = _extension("EXT_clip_cull_distance", 300)

# Declarations
BINDINGS = _core_since("binding qualifiers", 420, 310)
UNIFORM_LOCATIONS = _core_since("locations on uniforms", 430, 310)
VARYING_LOCATIONS = _core_since("locations on varyings", 410, 310)
EXPLICIT_OFFSETS = _core_since("offset qualifiers", 440)
COMPONENTS = _core_since("inputs and outputs that share a location", 440)
ARRAYS_OF_ARRAYS = _core_since("arrays of arrays", 430, 310)
COMPUTE = _core_since("compute shaders", 430, 310)
STORAGE_BUFFERS = _core_since("storage buffers", 430, 310)
SCALAR_LAYOUT = Requirement("scalar block layout", vulkan="GL_EXT_scalar_block_layout")
DESCRIPTOR_INDEXING = Requirement(
    "unsized or non-uniformly indexed resource arrays", vulkan="GL_EXT_nonuniform_qualifier"
)
DYNAMIC_SAMPLER_INDEX = Requirement(
    "samplers or uniform blocks chosen at run time", Support(400), _ES_GPU_SHADER5
)
DYNAMIC_STORAGE_INDEX = _core_since("storage buffers or images chosen at run time", 400)
DEVICE_ADDRESSES = Requirement("buffer device addresses", vulkan="GL_EXT_buffer_reference_uvec2")
BUFFER_REFERENCES = DEVICE_ADDRESSES._replace(vulkan="GL_EXT_buffer_reference")
PRECISE = Requirement("arithmetic that must not be contracted", _GPU_SHADER5, _ES_GPU_SHADER5)
FLOAT16 = _arithmetic_type("16-bit floats", "float16", _extension("AMD_gpu_shader_half_float", 450))
FLOAT64 = _core_since("64-bit floats", 400)
INT8 = _arithmetic_type("8-bit integers", "int8", Support())
INT16 = _arithmetic_type("16-bit integers", "int16", _extension("AMD_gpu_shader_int16", 450))
INT64 = _arithmetic_type("64-bit integers", "int64", _extension("ARB_gpu_shader_int64", 400))
DOUBLE_ATTRIBUTES = _core_since("64-bit vertex inputs", 410)

# Stages. One between two others needs locations, since linking by name would give its inputs and outputs the
# same names.
GEOMETRY = Requirement("geometry shaders", Support(410), _extension("EXT_geometry_shader", 310, core=320))
STREAMS = _core_since("geometry streams", 410)
TESSELLATION = Requirement(
    "tessellation shaders", Support(410), _extension("EXT_tessellation_shader", 310, core=320)
)
GEOMETRY_POINT_SIZE = Requirement("the point size", Support(330), _extension("EXT_geometry_point_size", 310))
TESSELLATION_POINT_SIZE = Requirement(
    "the point size", Support(330), _extension("EXT_tessellation_point_size", 310)
)
GEOMETRY_VIEWPORT = Requirement(
    "the viewport as an output", Support(410), _extension("OES_viewport_array", 320)
)
MESH = Requirement("mesh and task shaders", vulkan="GL_EXT_mesh_shader")
RAY_TRACING = Requirement("ray-tracing stages", vulkan="GL_EXT_ray_tracing")
RAY_QUERIES = Requirement("ray queries", vulkan="GL_EXT_ray_query")
POSITION_FETCH = Requirement(
    "the positions of a triangle that was hit", vulkan="GL_EXT_ray_tracing_position_fetch"
)
CULL_MASK = Requirement("a ray's cull mask", vulkan="GL_EXT_ray_cull_mask")
TRANSFORM_FEEDBACK = _core_since("transform feedback", 440)
MULTIVIEW = Requirement(
    "multiview", _extension("OVR_multiview2", 330), _extension("OVR_multiview2", 300), "GL_EXT_multiview"
)
DEVICE_GROUP = Requirement("the device's index", vulkan="GL_EXT_device_group")
BARYCENTRICS = Requirement(
    "barycentrics and inputs by vertex", _extension("EXT_fragment_shader_barycentric", 450)
)
SHADING_RATE = Requirement("the shading rate", vulkan="GL_EXT_fragment_shading_rate")
DENSITY = Requirement("fragment density", vulkan="GL_EXT_fragment_invocation_density")
FULL_COVERAGE = Requirement(
    "the test for full coverage", _extension("NV_conservative_raster_underestimation", 450)
)
STENCIL_EXPORT = Requirement("writing the stencil reference", _extension("ARB_shader_stencil_export", 330))
INTERLOCK = Requirement("fragment interlock", _extension("ARB_fragment_shader_interlock", 450))
POST_DEPTH_COVERAGE = Requirement("coverage after the depth test", _extension("ARB_post_depth_coverage", 420))
COMPUTE_DERIVATIVES = Requirement(
    "derivatives outside fragment shaders", vulkan="GL_NV_compute_shader_derivatives"
)
QUAD_VOTES = Requirement("votes within a quad", vulkan="GL_EXT_shader_quad_control")
EXECUTION_MODES = Requirement("this execution mode", vulkan="GL_EXT_spirv_intrinsics")
EARLY_TESTS = _core_since("early fragment tests", 420, 310)
CONSERVATIVE_DEPTH = _core_since("conservative depth", 420)
DUAL_SOURCE = Requirement("dual-source blending", Support(330), _extension("EXT_blend_func_extended", 300))
NO_PERSPECTIVE = Requirement(
    "noperspective", Support(330), _extension("NV_shader_noperspective_interpolation", 300)
)
INTERPOLATION = Requirement("per-sample and explicit interpolation", _GPU_SHADER5, _ES_INTERPOLATION)
SAMPLE_VARIABLES = Requirement(
    "sample variables", _extension("ARB_sample_shading", 330, core=400), _SAMPLE_VARIABLES
)
SAMPLE_MASK_IN = Requirement("the incoming sample mask", Support(400), _SAMPLE_VARIABLES)
CLIP_DISTANCE = Requirement("clip distances", Support(330), _ES_CLIP_CULL)
CULL_DISTANCE = Requirement("cull distances", Support(450), _ES_CLIP_CULL)
HELPER_INVOCATION = _core_since("the test for helper invocations", 450, 310)
PRIMITIVE_ID = Requirement(
    "the primitive's number", Support(330), _extension("EXT_geometry_shader", 310, core=320)
)
LAYER_INPUT = Requirement(
    "the layer as an input", Support(430), _extension("EXT_geometry_shader", 310, core=320)
)
VIEWPORT_INPUT = _core_since("the viewport as an input", 430)
LAYER_OUTPUT = Requirement(
    "the layer or viewport as a vertex output", _extension("ARB_shader_viewport_layer_array", 450)
)
DRAW_PARAMETERS = Requirement(
    "native draw parameters", _extension("ARB_shader_draw_parameters", 440, core=460)
)
DEMOTE = Requirement("demotion", vulkan="GL_EXT_demote_to_helper_invocation")
FINE_DERIVATIVES = Requirement("fine derivatives", _extension("ARB_derivative_control", 400, core=450))

# Functions
BIT_FUNCTIONS = _core_since("bit-field functions", 400, 310)
INTEGER_MIX = _core_since("mix on integers", 450, 310)
FMA = _core_since("fma", 400, 320)
PACK_2X16 = _core_since("packing to 16 bits", 420, 300)
PACK_HALF = Requirement(
    "half-float packing", _extension("ARB_shading_language_packing", 330, core=420), Support(300)
)
MEMORY_BARRIERS = _core_since("memory barriers", 430, 310)
ATOMIC_INT64 = Requirement("64-bit atomics", vulkan="GL_EXT_shader_atomic_int64")
ATOMIC_FLOAT = Requirement("atomics on floats", vulkan="GL_EXT_shader_atomic_float")
ATOMIC_FLOAT_2 = Requirement(
    "atomics on halves, or the least of floats", vulkan="GL_EXT_shader_atomic_float2"
)
SUBGROUP_CLOCK = Requirement("the shader clock", _extension("ARB_shader_clock", 450))
DEVICE_CLOCK = Requirement("the device's clock", _extension("EXT_shader_realtime_clock", 450))
PRINTF = Requirement("debug printf", vulkan="GL_EXT_debug_printf")
NAMED_LINES = Requirement("file names in #line", vulkan="GL_GOOGLE_cpp_style_line_directive")

# Textures and images
STORAGE_IMAGES = _core_since("storage images", 420, 310)
EXTENDED_FORMATS = _core_since("this image format", 420)
FORMATLESS_WRITE = _core_since("storage images with no format", 420)
FORMATLESS_READ = Requirement(
    "reading storage images with no format", _extension("EXT_shader_image_load_formatted", 420)
)
READ_WRITE_FORMATS = _core_since("both reading and writing an image, unless it is r32f, r32i or r32ui", 420)
MULTISAMPLED_IMAGES = _core_since("multisampled storage images", 420)
IMAGE_ATOMICS = Requirement(
    "image atomics", Support(420), _extension("OES_shader_image_atomic", 310, core=320)
)
FLOAT_IMAGE_EXCHANGE = _core_since("atomics on float images", 450, 310)
IMAGE_SIZE = _core_since("the size of a storage image", 430, 310)
IMAGE_INT64 = Requirement("64-bit images", vulkan="GL_EXT_shader_image_int64")
TEXEL_BUFFERS = Requirement("texel buffers", Support(330), _extension("EXT_texture_buffer", 310, core=320))
CUBE_ARRAYS = Requirement(
    "cube map arrays",
    _extension("ARB_texture_cube_map_array", 330, core=400),
    _extension("EXT_texture_cube_map_array", 310, core=320),
)
MULTISAMPLED = _core_since("multisampled textures", 330, 310)
MULTISAMPLED_ARRAYS = Requirement(
    "multisampled array textures",
    Support(330),
    _extension("OES_texture_storage_multisample_2d_array", 310, core=320),
)
GATHER = Requirement("texture gathers", _GPU_SHADER5, Support(310))
GATHER_OFFSETS = _core_since("gathers with four offsets", 400, 320)
DYNAMIC_GATHER_OFFSET = Requirement("gather offsets that are not constant", _GPU_SHADER5, _ES_GPU_SHADER5)
DYNAMIC_OFFSET = Requirement(
    "texture offsets that are not constant", vulkan="GL_EXT_texture_offset_non_const"
)
SHADOW_LOD = Requirement(
    "this level or bias on an array or cube shadow sampler",
    _extension("EXT_texture_shadow_lod", 330),
    _extension("EXT_texture_shadow_lod", 300),
)
SHADOW_ARRAY_OFFSET = _core_since("an offset on an array shadow sampler", 430)
QUERY_LOD = _core_since("the level-of-detail query", 400)
QUERY_LEVELS = _core_since("the query for the number of levels", 430)
QUERY_SAMPLES = Requirement(
    "the query for the number of samples", _extension("ARB_shader_texture_image_samples", 430, core=450)
)
SPARSE = Requirement("sparse residency", _extension("ARB_sparse_texture2", 450))
LOD_CLAMP = Requirement("a minimum level of detail", _extension("ARB_sparse_texture_clamp", 450))
SAMPLERLESS = Requirement("textures with no sampler", vulkan="GL_EXT_samplerless_texture_functions")

# The extensions of OpenGL ES that WebGL has under another name, or lacks.
_IN_WEBGL = {_ES_CLIP_CULL.extension: "GL_ANGLE_clip_cull_distance", SHADOW_LOD.es.extension: None}
_IN_WEBGL |= dict.fromkeys(("GL_OES_texture_3D", "GL_EXT_shadow_samplers"))
NATIVE_NAMES = {webgl: native for native, webgl in _IN_WEBGL.items() if webgl}


class Dialect(BaseDialect):
    """One GLSL version. It collects the extensions that a shader turns out to need."""

    usual_remedy = "the target 'spirv'"

    def __init__(self, target: str, for_webgl: bool = False) -> None:
        super().__init__(target)
        self.is_vulkan = target == "vkglsl"
        self.is_es = target.startswith("essl")
        self.is_webgl = for_webgl and target in ("essl100", "essl300")
        self.version = 460 if self.is_vulkan else int(target[4:])
        self.is_legacy = self.version < 300
        self.extensions: set[str] = set()

    def _extension_for(self, requirement: Requirement) -> str | None:
        """Returns the extension to enable: "" if the feature is core, and None if it is unavailable."""
        if self.is_vulkan and requirement.vulkan is not None:
            return requirement.vulkan
        support = requirement.es if self.is_es else requirement.desktop
        if self.version >= support.core:
            return ""
        if self.is_webgl and self.version >= support.earliest and support.extension in _IN_WEBGL:
            return _IN_WEBGL[support.extension]
        return support.extension if self.version >= support.earliest else None

    def has(self, requirement: Requirement) -> bool:
        return self._extension_for(requirement) is not None

    def require(self, requirement: Requirement | None, origin: Instruction | None) -> None:
        if requirement is None:
            return
        extension = self._extension_for(requirement)
        if extension is None and self.is_webgl and self.version >= requirement.es.earliest:
            raise beyond_webgl(origin, requirement.what)
        if extension is None:
            supports = (("essl", requirement.es), ("glsl", requirement.desktop))
            others = [f"{name}{each.earliest} or later, " for name, each in supports if each.earliest < NEVER]
            raise self.refuse(origin, requirement.what, f"{''.join(others)}or vkglsl" if others else "vkglsl")
        if extension:
            self.extensions.add(extension)
