"""Atomics on floats in MSL, which are native or a compare-and-exchange loop, by version."""

import numpy as np
import pytest

from tests.support.cases import case
from tests.support.runners.metal import (
    dispatched,
    msl,
)
from tests.support.samples.snippets import FLOAT_ATOMICS

SUMS = case("targets/msl/float_atomics/sums.comp")


@pytest.mark.parametrize("target", ["msl21", "msl30"])
def test_float_atomics(target):
    result = msl(SUMS, target=target)
    data = dispatched(result, {0: np.array([1, np.nan, -9, *[0] * 21], "f4").tobytes()}).tolist()
    assert data[:8] == [5, -13, -1, 120.5, 24, 28, 32, 36]
    assert sorted(data[8:]) == [1 + at / 4 for at in range(16)]
    assert ("atomic_float" in result.code) == (target == "msl30")


def test_a_helper_invocation_skips_the_loop_of_a_float_atomic(assert_accepted):
    source = (
        f"{FLOAT_ATOMICS} layout(binding = 0) buffer D {{ float f; }}; void main() {{ atomicMax(f, 1.0); }}"
    )
    assert_accepted(result := msl(source, "frag"))
    assert "simd_is_helper_thread" in result.code
