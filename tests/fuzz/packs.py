"""Fuzzes the Python pack reader: python tests/fuzz/packs.py -max_total_time=600 [CORPUS_FOLDER]"""

import sys
import tempfile
from pathlib import Path

import atheris

sys.path[:1] = map(str, Path(__file__).resolve().parents[1:3])  # or this file would hide tests/packs.py
with atheris.instrument_imports(include=["shadercc"]):
    from damage import check_pack, pack_samples, repaired


def check(data):
    check_pack(data)
    check_pack(repaired(data))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for index, sample in enumerate(pack_samples()):
            Path(folder, str(index)).write_bytes(sample)
        atheris.Setup([sys.argv[0], "-timeout=10", *sys.argv[1:], folder], check)
        atheris.Fuzz()
