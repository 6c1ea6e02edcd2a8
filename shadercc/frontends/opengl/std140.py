"""The std140 layout of loose uniforms. A boolean is stored as a 32-bit integer."""

from shadercc.spirv.opengl_notes import UniformType


def round_up(number: int, multiple: int) -> int:
    return -(-number // multiple) * multiple


def _scalar_size(type: UniformType) -> int:
    return 8 if type.scalar == "double" else 4


def alignment_of(type: UniformType) -> int:
    if type.element:
        return max(16, alignment_of(type.element))
    if type.members:
        return max(16, *(alignment_of(member) for _, member in type.members))
    of_vector = _scalar_size(type) * (4 if type.rows == 3 else type.rows)
    return max(16, of_vector) if type.columns > 1 else of_vector


def stride_of(type: UniformType) -> int:
    """Returns the distance between the elements of an array, or between the columns of a matrix."""
    return round_up(size_of(type.element), alignment_of(type)) if type.element else alignment_of(type)


def offsets_of(struct: UniformType) -> list[int]:
    """Lists the offset of each member, and then the end of the last."""
    offsets, end = [], 0
    for _, member in struct.members:
        offsets.append(round_up(end, alignment_of(member)))
        end = offsets[-1] + size_of(member)
    return [*offsets, end]


def size_of(type: UniformType) -> int:
    if type.members:
        return round_up(offsets_of(type)[-1], alignment_of(type))
    if type.element or type.columns > 1:
        return (type.length or type.columns) * stride_of(type)
    return type.rows * _scalar_size(type)
