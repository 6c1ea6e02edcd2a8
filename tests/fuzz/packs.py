"""Fuzzes the Python pack reader: python tests/fuzz/packs.py -max_total_time=600"""

import sys
from pathlib import Path

import atheris

sys.path[:1] = map(str, Path(__file__).resolve().parents[1:3])  # or this file would hide tests/packs.py
with atheris.instrument_imports(include=["shadercc"]):
    from damage import check_pack, fuzzer_arguments, pack_samples, repaired


def check(data):
    check_pack(data)
    check_pack(repaired(data))


if __name__ == "__main__":
    atheris.Setup(fuzzer_arguments("packs", pack_samples()), check)
    atheris.Fuzz()
