"""Dispatches one threadgroup."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from shadercc.reflect.model import Reflection
from shadercc.verify.failures import CannotRun, Rejected
from shadercc.verify.runners.metal.binding import Bindings, address
from shadercc.verify.runners.metal.function import CompiledFunction
from shadercc.verify.runners.metal.harness import Port
from shadercc.verify.runners.metal.requests import SIMD_WIDTH
from shadercc.verify.runners.metal.scheduler import Lane
from shadercc.verify.scenario import Array

_FEWEST_THREADS, _MOST_THREADS = 32, 1024  # that a pipeline may allow


def host_sets_limit(reflection: Reflection) -> bool:
    """Whether the host must put the workgroup's size in the pipeline's descriptor."""
    return any(each is not None for each in reflection.workgroup_size_constants or ())


def dispatch(
    kernel: CompiledFunction,
    bindings: Bindings,
    size: tuple[int, ...],
    payload: Array | None = None,
    *,
    host_sets_limit: bool = False,
    supply: Callable[[int, Port], ArrayLike | None] | None = None,
) -> list[Lane]:
    """`supply` gives a thread's inputs where they differ from those of a lone threadgroup."""

    def input_of(index: int, port: Port) -> ArrayLike | None:
        given = supply(index, port) if supply else None
        return _builtin(size, payload, index, port) if given is None else given

    if math.prod(size) > _MOST_THREADS:
        raise CannotRun(f"a threadgroup has at most {_MOST_THREADS} threads")
    # With no stated limit, a pipeline allows as many threads as its registers do, which may be few.
    limit = kernel.thread_limit or (_MOST_THREADS if host_sets_limit else _FEWEST_THREADS)
    if math.prod(size) > limit:
        raise Rejected(
            f"{math.prod(size)} threads need a higher max_total_threads_per_threadgroup than {limit}"
        )
    return kernel.run(bindings, [partial(input_of, index) for index in range(math.prod(size))])


def _builtin(size: tuple[int, ...], payload: Array | None, index: int, port: Port) -> ArrayLike | None:
    name = port.attribute.removeprefix("dispatch_")
    if name == "payload" and payload is not None:
        return address(payload)
    if name in ("thread_position_in_grid", "thread_position_in_threadgroup"):
        return np.array(np.unravel_index(index, size, order="F"))
    values: dict[str, ArrayLike] = {
        "threads_per_grid": size,
        "threads_per_threadgroup": size,
        "threadgroups_per_grid": (1, 1, 1),
        "threadgroup_position_in_grid": (0, 0, 0),
        "thread_index_in_threadgroup": index,
        "threads_per_simdgroup": SIMD_WIDTH,
        "thread_execution_width": SIMD_WIDTH,
    }
    for group, width in (("simdgroup", SIMD_WIDTH), ("quadgroup", 4)):
        values[f"{group}_index_in_threadgroup"], values[f"thread_index_in_{group}"] = divmod(index, width)
        values[f"{group}s_per_threadgroup"] = math.ceil(math.prod(size) / width)
    return values.get(name)
