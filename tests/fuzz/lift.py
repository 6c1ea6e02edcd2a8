"""Fuzzes the lift, and the targets behind it: python -m tests.fuzz.lift -max_total_time=600"""

import random

import atheris

with atheris.instrument_imports(include=["shadercc.lift"]):
    from shadercc import ShaderError
    from tests.mutations import TARGETS, mutated, own_modules, translations
    from tests.support.damage import fuzzer_arguments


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
