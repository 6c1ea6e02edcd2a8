"""Fuzzes the Python pack reader: python -m tests.fuzz.packs -max_total_time=600"""

import atheris

with atheris.instrument_imports(include=["shadercc"]):
    from tests.support.generators.damage import check_pack, fuzzer_arguments, pack_samples
    from tests.support.packaging.pack_forgery import Parts, joined, repaired, split
    from tests.support.packaging.pack_samples import VERSION_2

PARTS, (INDEX, STREAMS) = Parts.of(VERSION_2), split(VERSION_2)


def check(data):
    check_pack(data)
    check_pack(repaired(data))
    # A changed stream seldom inflates, so the input is also tried as what is inside one.
    check_pack(joined(data, STREAMS))
    check_pack(PARTS.with_block(1, data).pack())


if __name__ == "__main__":
    atheris.Setup(fuzzer_arguments("packs", [*pack_samples(), INDEX, PARTS.block(1)]), check)
    atheris.Fuzz()
