"""Fuzzes the Python pack reader: python -m tests.fuzz.packs -max_total_time=600"""

import atheris

with atheris.instrument_imports(include=["shadercc"]):
    from tests.support.damage import check_pack, fuzzer_arguments, pack_samples, repaired


def check(data):
    check_pack(data)
    check_pack(repaired(data))


if __name__ == "__main__":
    atheris.Setup(fuzzer_arguments("packs", pack_samples()), check)
    atheris.Fuzz()
