"""Runs the invocations of one dispatch or draw in lockstep, and answers their requests."""

import ctypes
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from shadercc.verify.failures import CannotRun, Rejected
from shadercc.verify.runners.metal.binding import Bindings, address, memory
from shadercc.verify.runners.metal.fibers import Fiber
from shadercc.verify.runners.metal.requests import (
    SIMD_WIDTH,
    Exchange,
    LodSource,
    RequestKind,
    TextureRequest,
    Words,
)
from shadercc.verify.runners.metal.textures.sampling import Gradients, TextureLookup
from shadercc.verify.scenario import Array

_UNWRITTEN = b"\xcd"  # what threadgroup memory starts with
_NO_QUAD = "a derivative is taken where part of the quad is inactive, which is undefined"


class Pixel(Protocol):
    def answer(self, request: RequestKind, words: Array) -> Array: ...


class Lane:
    def __init__(self, fiber: Fiber, pixel: Pixel | None = None) -> None:
        self.fiber = fiber
        self.pixel = pixel
        self.is_helper = False
        self.request = RequestKind.CONVERGE

    def words(self) -> Array:
        return np.ctypeslib.as_array(Words.from_address(self.fiber.payload))

    def texture_request(self) -> TextureRequest:
        return TextureRequest.from_address(self.fiber.payload)


class Scheduler:
    """Runs each SIMD-group in turn up to the next barrier. In a group, the lanes furthest behind go first."""

    def __init__(self, bindings: Bindings, discard_demotes: bool) -> None:
        self._bindings = bindings
        self._discard_demotes = discard_demotes
        self._threadgroup_memory: dict[int, Array] = {}

    def run(self, lanes: Sequence[Lane]) -> None:
        while any(each.request for each in lanes):
            for first in range(0, len(lanes), SIMD_WIDTH):
                self._run_to_barrier(dict(enumerate(lanes[first : first + SIMD_WIDTH])))

    def _run_to_barrier(self, group: dict[int, Lane]) -> None:
        call_stacks: dict[int, list[int]] = {}
        ready = {number: lane for number, lane in group.items() if lane.request}
        while True:
            for number, lane in ready.items():
                self._advance(lane)
                if lane.request not in (RequestKind.FINISHED, RequestKind.BARRIER):
                    call_stacks[number] = lane.fiber.call_stack
            if not call_stacks:
                return
            earliest = min(call_stacks.values())
            ready = {
                number: group[number] for number in sorted(call_stacks) if call_stacks[number] == earliest
            }
            call_stacks = {
                number: call_stack for number, call_stack in call_stacks.items() if number not in ready
            }
            for number in ready:
                self._answer_together(number, ready)

    def _advance(self, lane: Lane) -> None:
        """Runs a lane until it makes a request that involves other lanes."""
        while True:
            saved = [(each, each.copy()) for each in self._bindings.memory] if lane.is_helper else []
            lane.request = lane.fiber.resume()
            for buffer, content in saved:  # a helper's stores have no effect
                buffer[:] = content
            if not self._answer_alone(lane):
                return

    def _answer_alone(self, lane: Lane) -> bool:
        match lane.request:
            case RequestKind.THREADGROUP_MEMORY:
                number, size = lane.words()[:2].tolist()
                if number not in self._threadgroup_memory:
                    self._threadgroup_memory[number] = memory(_UNWRITTEN * size)
                lane.words()[:2] = address(self._threadgroup_memory[number])
            case (
                RequestKind.DISCARD
                | RequestKind.IS_HELPER
                | RequestKind.INTERPOLATE
                | RequestKind.SAMPLE_POSITION
            ):
                return self._answer_fragment(lane)
            case RequestKind.WRITE:
                if not lane.is_helper:
                    self._bindings.texture(lane.texture_request().texture).write(lane.texture_request())
            case RequestKind.READ | RequestKind.EXTENT | RequestKind.GATHER:
                self._answer_texture(lane, None)
            case RequestKind.SAMPLE if (
                not lane.pixel or lane.texture_request().lod_from != LodSource.IMPLICIT
            ):
                self._answer_texture(lane, None)
            case _:
                return False
        return True

    def _answer_fragment(self, lane: Lane) -> bool:
        if not lane.pixel:
            raise Rejected("it calls a function that only fragment functions may")
        if lane.request is RequestKind.DISCARD:
            lane.is_helper = True
            if not self._discard_demotes:
                lane.request = RequestKind.FINISHED
            return self._discard_demotes
        words = lane.words()
        words[:] = (
            lane.is_helper
            if lane.request is RequestKind.IS_HELPER
            else lane.pixel.answer(lane.request, words)
        )
        return True

    def _answer_together(self, number: int, active: dict[int, Lane]) -> None:
        lane, corner = active[number], number & ~3
        has_quad = lane.pixel is not None and all(corner + each in active for each in range(4))
        if lane.request is RequestKind.EXCHANGE:
            exchange = Exchange.from_address(lane.fiber.payload)
            if exchange.needs_quad and not has_quad:
                raise CannotRun(_NO_QUAD)
            exchange.lane, exchange.active = number, sum(1 << each for each in active)
            for other, peer in active.items():
                exchange.of_lane[other] = Words.from_address(peer.fiber.payload)
        elif lane.request is not RequestKind.CONVERGE:
            if not has_quad:
                raise CannotRun(_NO_QUAD)
            quad = [self._lookup(active[corner + each]).coordinates for each in range(4)]
            # As on lavapipe, only cubes have a level of detail for each pixel, not each quad.
            own = number % 4 if self._bindings.texture(lane.texture_request().texture).is_cube else 0
            self._answer_texture(lane, (quad[own | 1] - quad[own & 2], quad[own | 2] - quad[own & 1]))

    def _lookup(self, lane: Lane) -> TextureLookup:
        request = lane.texture_request()
        return TextureLookup(
            self._bindings.texture(request.texture), self._bindings.sampler(request.sampler), request
        )

    def _answer_texture(self, lane: Lane, gradients: Gradients | None) -> None:
        request = lane.texture_request()
        match lane.request:
            case RequestKind.READ:
                answer = self._bindings.texture(request.texture).read(request)
            case RequestKind.EXTENT:
                answer = self._bindings.texture(request.texture).extent(request.index)
            case RequestKind.GATHER:
                answer = self._lookup(lane).gather()
            case RequestKind.SAMPLE:
                answer = self._lookup(lane).sample(gradients)
            case _:
                answer = self._lookup(lane).level_of_detail(
                    gradients, lane.request is RequestKind.CLAMPED_LOD
                )
        ctypes.memmove(request.texel, answer.tobytes(), ctypes.sizeof(Words))
