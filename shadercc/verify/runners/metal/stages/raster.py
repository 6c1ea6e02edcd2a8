"""Gives each fragment its inputs, from the one triangle or point that covers the framebuffer."""

import numpy as np
from numpy.typing import ArrayLike

from shadercc.verify.failures import Rejected
from shadercc.verify.runners.metal.binding import Bindings
from shadercc.verify.runners.metal.harness import Port
from shadercc.verify.runners.metal.requests import SIMD_WIDTH, Interpolation, RequestKind
from shadercc.verify.runners.metal.stages.vertices import Outputs, components, link_name, scalar_kind
from shadercc.verify.scenario import HEIGHT, WIDTH, Array

_CENTRE = (0.5, 0.5)
_SAMPLE_POSITIONS = ((0.375, 0.125), (0.875, 0.375), (0.125, 0.625), (0.625, 0.875))
# In the order of their lanes: a SIMD-group is two quads side by side.
PIXELS = [
    (left + lane // 4 * 2 + lane % 2, top + lane // 2 % 2)
    for top in range(0, HEIGHT, 2)
    for left in range(0, WIDTH, 4)
    for lane in range(SIMD_WIDTH)
]


class Primitive:
    """The triangle or point that is drawn.

    The viewport undoes `flip_y`; without it, y points down as in Vulkan.
    """

    def __init__(self, outputs: Outputs, is_flipped: bool) -> None:
        self._outputs = outputs
        x, y, z, w = outputs["position"].view("f4").T.astype(float)
        self._depths, self._inverse_w = z / w, 1 / w
        self.corners = np.array([(x / w + 1) * WIDTH / 2, ((-y if is_flipped else y) / w + 1) * HEIGHT / 2]).T
        self._to_screen = np.vstack([self.corners.T, np.ones(len(w))]) if len(w) == 3 else None
        self.faces_front = self._to_screen is None or bool(np.linalg.det(self._to_screen) < 0)
        if any((self._weights(np.add(each, _CENTRE)) < 0).any() for each in PIXELS):
            raise Rejected("the verifier's triangle does not cover the framebuffer")

    def depth_and_inverse_w(self, at: Array) -> tuple[float, float]:
        weights = self._weights(at)
        return float(weights @ self._depths), float(weights @ self._inverse_w)

    def point_coordinates(self, at: Array) -> Array | None:
        if self._to_screen is not None or "point_size" not in self._outputs:
            return None
        return np.asarray((at - self.corners[0]) / self._outputs["point_size"].view("f4")[0] + 0.5)

    def varying(self, port: Port, at: Array) -> Array:
        words, declaration = self._outputs.get(link_name(port)), port.declaration
        if words is None or words.shape[1] != components(port):
            raise Rejected(
                f"the vertex function gives no [[{link_name(port)}]] of the type {declaration.type}"
            )
        if "flat" in declaration.attributes or scalar_kind(port) != "f":
            return np.asarray(words[0]).view(f"{scalar_kind(port)}4")
        weights = self._weights(at)
        if not any("no_perspective" in each for each in (declaration.type, *declaration.attributes)):
            weights = weights * self._inverse_w / (weights @ self._inverse_w)
        return np.asarray(weights @ words.view("f4"), "f4")

    def _weights(self, at: Array) -> Array:
        return np.ones(1) if self._to_screen is None else np.linalg.solve(self._to_screen, [*at, 1])


class Fragment:
    """The inputs of one fragment.

    `sample` is the only enabled sample of four, or None without multisampling.
    """

    def __init__(
        self, primitive: Primitive, lane: int, sample: int | None, inputs: list[Port], bindings: Bindings
    ) -> None:
        self._primitive, self._lane, self._sample = primitive, lane, sample
        self._inputs, self._bindings = inputs, bindings
        self._corner = np.array(PIXELS[lane])

    def depth(self) -> float:
        return self._primitive.depth_and_inverse_w(self._corner + _CENTRE)[0]

    def supply(self, port: Port) -> ArrayLike | None:
        centre = self._corner + _CENTRE
        match port.attribute:
            case "user" if port.declaration.base_type == "interpolant":
                return self._inputs.index(port)
            case "user":
                qualifiers = port.declaration.attributes
                moves = any(each.startswith(("sample_", "centroid_")) for each in qualifiers)
                return self._primitive.varying(port, self._centroid() if moves else centre)
            case "position":
                return np.array([*centre, *self._primitive.depth_and_inverse_w(centre)])
            case "point_coord":
                return self._primitive.point_coordinates(centre)
            case "color" if port.number in self._bindings.attachments:
                return self._bindings.attachments[port.number].at(0, 0, list(self._corner))
        return {
            "front_facing": self._primitive.faces_front,
            "sample_id": self._sample or 0,
            "sample_mask": 1 << (self._sample or 0),
            "thread_index_in_simdgroup": self._lane % SIMD_WIDTH,
            "thread_index_in_quadgroup": self._lane % 4,
            "threads_per_simdgroup": SIMD_WIDTH,
            **dict.fromkeys(("primitive_id", "render_target_array_index", "viewport_array_index"), 0),
        }.get(port.attribute)

    def answer(self, request: RequestKind, words: Array) -> Array:
        answer = np.zeros(4, "f4")
        if request is RequestKind.SAMPLE_POSITION:
            answer[:2] = self._at_sample(words[0]) - self._corner
            answer.view("u4")[2] = 1 if self._sample is None else len(_SAMPLE_POSITIONS)
            return answer.view("u4")
        sample_points = {
            Interpolation.CENTER: self._corner + _CENTRE,
            Interpolation.CENTROID: self._centroid(),
            Interpolation.SAMPLE: self._at_sample(words[2]),
            Interpolation.OFFSET: self._corner + words[2:].view("f4"),
        }
        value = self._primitive.varying(self._inputs[words[0]], sample_points[Interpolation(words[1])])
        answer[: len(value)] = value
        return answer.view("u4")

    def _centroid(self) -> Array:
        """The centroid of the covered samples, which is the one that is enabled."""
        return self._at_sample(self._sample or 0)

    def _at_sample(self, sample: int) -> Array:
        offset = _CENTRE if self._sample is None else _SAMPLE_POSITIONS[sample % len(_SAMPLE_POSITIONS)]
        return np.asarray(self._corner + offset)
