"""OpenGL notes: what an OpenGL source says that its SPIR-V cannot. They travel beside the module."""

from typing import NamedTuple

# OpenGL numbers each class of resource separately, so each class gets a descriptor set.
UNIFORM_BLOCKS, TEXTURES, STORAGE_BLOCKS, IMAGES = range(4)
# The block that holds the loose uniforms has the second name if the source uses the first. Its instance has
# the same name in lower case.
DEFAULT_BLOCK_NAMES = ("Uniforms", "loose_Uniforms")
DEFAULT_BLOCK = ""  # its key among the bindings, which is no name that a source can have

Number = bool | int | float


class UniformType(NamedTuple):
    """The type of a loose uniform, or of a part of one, without any samplers."""

    scalar: str = ""  # float, double, int, uint or bool; empty for an array or a struct
    rows: int = 1
    columns: int = 1
    length: int = 0  # of an array
    element: "UniformType | None" = None
    name: str = ""  # of a struct
    members: "tuple[tuple[str, UniformType], ...]" = ()
    relaxed: bool = False


class Uniform(NamedTuple):
    """A loose uniform: one that is in no block."""

    name: str
    type: UniformType
    initial_value: tuple[Number, ...] | None = None  # every scalar, with matrices by column
    location: int | None = None  # if the source gives one
    offset: int = 0  # in the default block


class NamedVarying(NamedTuple):
    """A stage input or output. An interface block has its block's name, since it links by that."""

    name: str
    locations: int  # how many it takes
    location: int | None  # if the source or the option `locations` gives one
    members: tuple[str, ...] = ()  # of a block or a struct


class NamedResource(NamedTuple):
    """A block, sampler or image. A block has its block's name."""

    name: str
    set: int
    elements: int
    binding: int | None  # if the source gives one


class Interface(NamedTuple):
    """All that one stage declares by name, in the order of the source."""

    stage: str
    inputs: tuple[NamedVarying, ...]
    outputs: tuple[NamedVarying, ...]
    resources: tuple[NamedResource, ...]
    uniforms: tuple[Uniform, ...]


class Numbering(NamedTuple):
    """The numbers that one stage gives to its names, so that it agrees with its program."""

    inputs: tuple[tuple[str, int], ...]
    outputs: tuple[tuple[str, int], ...]
    bindings: tuple[tuple[tuple[int, str], int], ...]  # by set and name
    uniforms: tuple[Uniform, ...]  # the members of the default block, with those of other stages
    is_in_program: bool = False


class OpenGlNotes(NamedTuple):
    interface: Interface
    numbering: Numbering
    default_block: int  # the id of its variable, or 0 if there is none
    unlocated: tuple[int, ...]  # the ids of the inputs and outputs that OpenGL would find by name
    structs: tuple[int, ...]  # the ids of those among them that are blocks or hold structs
    unbound: tuple[int, ...]  # the ids of the resources that have no binding in the source
    reads_base_instance: bool
