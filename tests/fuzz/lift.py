"""Fuzzes the lift, and the targets behind it: python tests/fuzz/lift.py -max_total_time=600"""

import random
import sys
from pathlib import Path

import atheris

sys.path[:1] = map(str, Path(__file__).resolve().parents[1:3])
with atheris.instrument_imports(include=["shadercc.lift"]):
    from damage import fuzzer_arguments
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


if __name__ == "__main__":
    atheris.Setup(
        [*fuzzer_arguments("lift", own_modules()), "-max_len=16384"], translate, custom_mutator=mutate
    )
    atheris.Fuzz()
