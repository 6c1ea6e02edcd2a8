"""The geometry of a cube texture."""

import numpy as np

from shadercc.verify.scenario import Array

# For each face, the directions of its u axis, its v axis and its centre.
_FACES = np.array(
    [
        [(0, 0, -1), (0, -1, 0), (1, 0, 0)],
        [(0, 0, 1), (0, -1, 0), (-1, 0, 0)],
        [(1, 0, 0), (0, 0, 1), (0, 1, 0)],
        [(1, 0, 0), (0, 0, -1), (0, -1, 0)],
        [(1, 0, 0), (0, -1, 0), (0, 0, 1)],
        [(-1, 0, 0), (0, -1, 0), (0, 0, -1)],
    ],
    "f4",
)


def project(direction: Array) -> tuple[int, Array]:
    """Returns the face that a direction points at, and coordinates on it from 0 to 1.

    On a tie z wins, and then y.
    """
    axis = 2 - int(np.argmax(np.abs(direction[::-1])))
    face = 2 * axis + int(np.signbit(direction[axis]))
    local = _FACES[face] @ direction
    return face, local[:2] / local[2] / 2 + 0.5


def project_gradient(direction: Array, gradient: Array) -> Array:
    basis = _FACES[project(direction)[0]]
    local, change = basis @ direction, basis @ gradient
    return np.asarray((change[:2] * local[2] - local[:2] * change[2]) / (2 * local[2] ** 2))


def across_edge(face: int, texel: list[int], size: int) -> tuple[int, list[int]]:
    """The face and texel that continue a face, one texel past its edge."""
    direction = np.append((np.array(texel) + 0.5) / size * 2 - 1, 1) @ _FACES[face]
    face, uv = project(direction)
    return face, [int(each * size) for each in uv]
