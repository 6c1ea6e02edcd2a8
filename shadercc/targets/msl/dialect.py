"""The MSL version that provides each language feature on each platform."""

from typing import NamedTuple

from shadercc.spirv.module import Instruction
from shadercc.targets.dialect import BaseDialect


class Requirement(NamedTuple):
    """A language feature that code may need, with the first version that has it on each platform."""

    what: str
    macos: int
    ios: int


INT64 = Requirement("64-bit integers", 22, 22)
INT64_BUFFERS = Requirement("64-bit integers in buffers", 23, 23)
SIMD_GROUPS = Requirement("subgroup operations", 21, 22)
SIMD_REDUCTIONS = Requirement("subgroup arithmetic", 21, 23)
FRAGMENT_SIMD_GROUPS = Requirement("subgroup operations in a fragment shader", 22, 22)
HELPER_INVOCATION = Requirement("the test for helper invocations", 21, 23)
PRIMITIVE_ID = Requirement("the primitive's number", 22, 23)
INTERPOLANTS = Requirement("interpolating an input explicitly", 23, 23)
FRAMEBUFFER_FETCH = Requirement("framebuffer fetch", 23, 21)
SPARSE = Requirement("sparse residency feedback", 23, 22)
MIN_LOD = Requirement("a least level of detail", 22, 22)
QUERY_LOD = Requirement("the level-of-detail query", 22, 23)
COMPARE_LEVELS = Requirement("a depth comparison with a level, bias or gradients", 23, 21)
MULTISAMPLED_ARRAYS = Requirement("arrays of multisampled layers", 21, 23)
VERTEX_IMAGE_WRITES = Requirement("writing an image from a vertex shader", 22, 22)
IMAGE_ATOMICS = Requirement("atomics on images", 31, 31)
SHARED_MATRICES = Requirement("matrices in workgroup memory", 30, 30)
MATH_MODES = Requirement("choosing the math mode in the source", 32, 32)
FENCES = Requirement("memory barriers and coherent memory", 32, 32)
MESHES = Requirement("mesh and task shaders", 30, 30)
RAY_QUERIES = Requirement("ray queries", 24, 24)
DEVICE_ADDRESSES = Requirement("buffer device addresses", 30, 30)
TABLES = Requirement("an array of resources with no length", 30, 30)
BARYCENTRICS = Requirement("barycentric coordinates", 22, 23)
POST_DEPTH_COVERAGE = Requirement("coverage after the depth test", 23, 21)
QUAD_VOTES = Requirement("votes within a quad", 23, 23)
FLOAT_SUMS = Requirement("atomic sums of floats", 30, 30)
LOGGING = Requirement("debug printf", 32, 32)


class Dialect(BaseDialect):
    def __init__(self, target: str, platform: str) -> None:
        super().__init__(target)
        self.version = int(target.removeprefix("msl"))
        self.is_ios = platform == "ios"

    def _first_version(self, requirement: Requirement) -> int:
        return requirement.ios if self.is_ios else requirement.macos

    def has(self, requirement: Requirement) -> bool:
        return self.version >= self._first_version(requirement)

    def require(self, requirement: Requirement | None, origin: Instruction | None) -> None:
        if requirement and not self.has(requirement):
            what = f"{requirement.what} on {'iOS' if self.is_ios else 'macOS'}"
            raise self.refuse(origin, what, f"msl{self._first_version(requirement)} or later")
