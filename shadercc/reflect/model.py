"""Reflection as users see it. docs/reflection.md describes each field."""

from dataclasses import dataclass

from shadercc.reflect.json_text import json_text
from shadercc.reflect.records import Record

FORMAT_VERSION = 1


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class DataType(Record):
    scalar: str  # "bool", "int32", "uint8", "float16"..., "struct", or a name for anything else
    components: int = 1  # of a vector, or of a matrix's column
    columns: int = 1
    array: tuple[int, ...] = ()  # outermost first; 0 for a run-time length


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Feedback(Record):
    """Where transform feedback puts an output."""

    buffer: int
    stride: int
    offset: int


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class StageVariable(Record):
    name: str
    emitted_name: str
    type: DataType
    location: int | None
    component: int
    index: int
    builtin: str | None
    interpolation: str
    sampling: str
    semantic: str | None
    rate: str = "vertex"  # or "patch", or "primitive"
    arrayed: bool = False  # the outermost array of its type counts vertices or primitives
    stream: int = 0
    feedback: Feedback | None = None
    source_semantic: str | None = None  # of an HLSL source


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class BlockMember(Record):
    name: str
    type: DataType
    offset: int  # in the struct that holds it
    size: int
    array_strides: tuple[int, ...]
    matrix_stride: int | None
    row_major: bool
    members: tuple["BlockMember", ...]
    type_name: str | None = None  # of a struct
    # Every scalar of a loose uniform that has an initialiser. The JSON leaves out None.
    initial_value: tuple[bool | int | float | str, ...] | None = None


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class BlockLayout(Record):
    name: str
    size: int  # without the elements of a run-time array
    members: tuple[BlockMember, ...]

    def __hash__(self) -> int:
        return hash((self.name, self.size))  # enough to tell most apart, and they may have many members


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class ImageInfo(Record):
    dimension: str
    arrayed: bool
    multisampled: bool
    scalar: str
    format: str | None


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Binding(Record):
    """A resource's set and binding in the source."""

    set: int
    binding: int
    register: str | None = None


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class BindingLayout(Record):
    """A slot's entry in a WebGPU bind group layout, in WebGPU's own terms."""

    visibility: str
    member: str  # of the layout's entry: "buffer", "sampler", "texture" or "storageTexture"
    type: str | None = None  # of a buffer or a sampler
    min_binding_size: int | None = None
    sample_type: str | None = None
    view_dimension: str | None = None
    multisampled: bool | None = None
    access: str | None = None
    format: str | None = None


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Slot(Record):
    """One declaration of a resource in the emitted code."""

    name: str
    kind: str
    set: int | None
    binding: int | None
    register: str | None
    count: int
    image: ImageInfo | None
    sampler: Binding | None  # the separate sampler that this slot's texture needs
    comparison: bool
    uniforms: tuple[BlockMember, ...]  # where push constants are set one by one
    element: int | None = None  # where each element of an array has a slot of its own
    layout: BindingLayout | None = None
    min_binding_size: int | None = None  # of a buffer in MSL


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class ReservedSlot(Record):
    """Where a resource is bound, or would be if it were used."""

    set: int | None
    binding: int
    register: str | None


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Resource(Record):
    name: str
    kind: str
    set: int | None
    binding: int | None
    count: int  # 0 for an array of run-time length
    used: bool
    access: str
    image: ImageInfo | None
    input_attachment: int | None
    block: BlockLayout | None
    slots: tuple[Slot, ...]
    reserved: ReservedSlot | None = None
    reserved_sampler: ReservedSlot | None = None  # where a combined sampler is split
    sdl3_slot: int | None = None
    register: str | None = None  # its class in an HLSL source: b, t, s, u, or "counter"
    counter: str | None = None  # the name of the resource that is this buffer's counter


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class SpecializationConstant(Record):
    name: str
    emitted_name: str
    id: int
    type: DataType
    default: bool | int | float | str  # "inf", "-inf" and "nan" are strings, which JSON can hold


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class HostValue(Record):
    """A value that Vulkan provides to a shader, and that the host must supply on this target."""

    emitted_name: str
    supplies: str
    type: DataType
    resource: Binding | None
    set: int | None  # set, binding and offset apply where the values share a buffer
    binding: int | None
    offset: int | None
    array_stride: int | None = None
    layout: BindingLayout | None = None  # of the shared buffer


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Sdl3Counts(Record):
    samplers: int
    storage_textures: int
    storage_buffers: int
    readwrite_storage_textures: int
    readwrite_storage_buffers: int
    uniform_buffers: int


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Primitives(Record):
    """The primitive modes of a geometry, tessellation or mesh shader. An unstated one is None."""

    input: str | None
    output: str | None
    vertices: int | None
    primitives: int | None
    invocations: int | None
    spacing: str | None
    winding: str | None


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Payload(Record):
    name: str
    emitted_name: str
    kind: str
    size: int


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class StageBuffer(Record):
    """A buffer that a Metal host binds to a stage of a tessellated draw."""

    role: str  # "draw", "indices", "vertices", "control_points", "patches" or "factors"
    binding: int
    access: str
    element_size: int


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class MetalTessellation(Record):
    """How to run a stage of a tessellated draw, in Metal's terms. What the stage does not know is None."""

    buffers: tuple[StageBuffer, ...]
    patch_type: str | None
    control_points: int | None
    partition_mode: str | None
    winding: str | None


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Reflection(Record):
    target: str
    stage: str
    source_entry_point: str
    entry_point: str
    workgroup_size: tuple[int, ...] | None
    workgroup_size_constants: tuple[int | None, ...] | None
    inputs: tuple[StageVariable, ...]
    outputs: tuple[StageVariable, ...]
    resources: tuple[Resource, ...]
    constants: tuple[SpecializationConstant, ...]
    host_values: tuple[HostValue, ...]
    extensions: tuple[str, ...]
    sdl3: Sdl3Counts | None = None
    primitives: Primitives | None = None
    payloads: tuple[Payload, ...] = ()
    shader_record: BlockLayout | None = None
    vulkan_features: tuple[str, ...] = ()
    compiler_flags: tuple[str, ...] = ()
    tessellation: MetalTessellation | None = None

    def to_json(self) -> str:
        return json_text(self, version=FORMAT_VERSION)
