"""Seeded properties of the assembler and the pack reader. tests/fuzz checks the same for longer."""

import struct
from random import Random

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from shadercc.spirv.numbers import FLOAT_FORMATS
from tests.support.generators.damage import (
    assembly_samples,
    check_assembly,
    check_pack,
    pack_samples,
    reworded,
)
from tests.support.packaging.pack_forgery import mutated, repaired

ASSEMBLY, PACKS = assembly_samples(), pack_samples()
seeded = settings(
    derandomize=True, deadline=None, database=None, max_examples=200, suppress_health_check=list(HealthCheck)
)


@st.composite
def spliced(draw, samples):
    """A sample with a few bytes replaced, or its end cut off."""
    data = samples[draw(st.integers(0, len(samples) - 1))]
    at = draw(st.integers(0, len(data)))
    return data[:at] + draw(st.binary(max_size=4)) + data[at + draw(st.sampled_from([0, 1, 4, len(data)])) :]


@seeded
@given(spliced(ASSEMBLY))
def test_assembly_with_other_bytes_is_refused_or_reads_back(data):
    check_assembly(data)


@seeded
@given(st.integers(0, len(ASSEMBLY) - 1), st.lists(st.integers(), min_size=1, max_size=3))
def test_assembly_with_other_words_is_refused_or_reads_back(sample, seeds):
    data = ASSEMBLY[sample]
    for seed in seeds:
        data = reworded(data, Random(seed))
    check_assembly(data)


@seeded
@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_double_has_the_same_bits_in_either_notation(value):
    double, (bits,) = FLOAT_FORMATS[64, ""], struct.unpack("<Q", struct.pack("<d", value))
    assert double.parse(repr(value)) == double.parse(value.hex()) == bits


@seeded
@given(spliced(PACKS))
def test_a_pack_with_other_bytes_is_refused_or_whole(data):
    check_pack(data)
    check_pack(repaired(data))


@seeded
@given(st.integers(0, len(PACKS) - 1), st.data())
def test_a_pack_with_other_numbers_in_its_tables_is_refused_or_whole(sample, data):
    pack = bytearray(PACKS[sample])
    numbers = st.integers(0, 12) | st.integers(0, len(pack)) | st.sampled_from([1 << 31, (1 << 32) - 1])
    for word, number in data.draw(
        st.lists(st.tuples(st.integers(5, len(pack) // 4 - 1), numbers), max_size=3)
    ):
        struct.pack_into("<I", pack, 4 * word, number)
    check_pack(repaired(bytes(pack)))


@seeded
@given(st.integers(0, len(PACKS) - 1), st.integers())
def test_a_pack_with_other_bytes_inside_its_streams_is_refused_or_whole(sample, seed):
    check_pack(mutated(PACKS[sample], Random(seed)))
