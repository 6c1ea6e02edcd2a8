"""A version of MSL on a platform, and what it refuses."""

from typing import NamedTuple

from shadercc.spirv.module import Instruction
from shadercc.targets.dialect import BaseDialect


class Feature(NamedTuple):
    """With the first version that has it on each platform."""

    what: str
    macos: int
    ios: int


INT64 = Feature("64-bit integers", 22, 22)
INT64_BUFFERS = Feature("64-bit integers in buffers", 23, 23)
SIMD_GROUPS = Feature("subgroup operations", 21, 22)
SIMD_REDUCTIONS = Feature("subgroup arithmetic", 21, 23)
FRAGMENT_SIMD_GROUPS = Feature("subgroup operations in a fragment shader", 22, 22)
HELPER_INVOCATION = Feature("the test for helper invocations", 21, 23)
PRIMITIVE_ID = Feature("the primitive's number", 22, 23)
INTERPOLANTS = Feature("interpolating an input explicitly", 23, 23)
FRAMEBUFFER_FETCH = Feature("framebuffer fetch", 23, 21)
SPARSE = Feature("sparse residency feedback", 23, 22)
MIN_LOD = Feature("a least level of detail", 22, 22)
QUERY_LOD = Feature("the level-of-detail query", 22, 23)
COMPARE_LEVELS = Feature("a depth comparison with a level, bias or gradients", 23, 21)
MULTISAMPLED_ARRAYS = Feature("arrays of multisampled layers", 21, 23)
VERTEX_IMAGE_WRITES = Feature("writing an image from a vertex shader", 22, 22)
IMAGE_ATOMICS = Feature("atomics on images", 31, 31)
SHARED_MATRICES = Feature("matrices in workgroup memory", 30, 30)
MATH_MODES = Feature("choosing the math mode in the source", 32, 32)
FENCES = Feature("memory barriers and coherent memory", 32, 32)
MESHES = Feature("mesh and task shaders", 30, 30)
RAY_QUERIES = Feature("ray queries", 24, 24)
DEVICE_ADDRESSES = Feature("buffer device addresses", 30, 30)
TABLES = Feature("an array of resources with no length", 30, 30)
BARYCENTRICS = Feature("barycentric coordinates", 22, 23)
POST_DEPTH_COVERAGE = Feature("coverage after the depth test", 23, 21)
QUAD_VOTES = Feature("votes within a quad", 23, 23)
FLOAT_SUMS = Feature("atomic sums of floats", 30, 30)
LOGGING = Feature("debug printf", 32, 32)


class Dialect(BaseDialect):
    def __init__(self, target: str, platform: str) -> None:
        super().__init__(target)
        self.version = int(target.removeprefix("msl"))
        self._is_ios = platform == "ios"

    def _first_version(self, feature: Feature) -> int:
        return feature.ios if self._is_ios else feature.macos

    def has(self, feature: Feature) -> bool:
        return self.version >= self._first_version(feature)

    def require(self, feature: Feature | None, origin: Instruction | None) -> None:
        if feature and not self.has(feature):
            what = f"{feature.what} on {'iOS' if self._is_ios else 'macOS'}"
            raise self.refuse(origin, what, f"msl{self._first_version(feature)} or later")
