"""Fuzzes the lift, and the targets behind it: python tests/fuzz/lift.py -max_total_time=600"""

import random
import sys
import tempfile
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parent.parent))

with atheris.instrument_imports(include=["shadercc.lift"]):
    from mutations import TARGETS, mutated, own_modules, translations

    from shadercc import ShaderError


def translate(data):
    translations(data, random.Random(data).sample(TARGETS, 2))


def mutate(data, most_bytes, seed):
    """By instructions, since few changes of bytes get past the reader."""
    try:
        return mutated(data, random.Random(seed))[:most_bytes]
    except ShaderError:
        return random.Random(seed).choice(own_modules())[:most_bytes]


with tempfile.TemporaryDirectory() as corpus:
    for number, binary in enumerate(own_modules()):
        Path(corpus, str(number)).write_bytes(binary)
    atheris.Setup([*sys.argv, "-timeout=60", "-max_len=16384", corpus], translate, custom_mutator=mutate)
    atheris.Fuzz()
