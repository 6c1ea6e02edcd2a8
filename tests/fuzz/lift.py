"""Fuzzes the lift, and the targets behind it: python -m tests.fuzz.lift -max_total_time=600"""

import random

import atheris

with atheris.instrument_imports(include=["shadercc.lift"]):
    from shadercc import ShaderError
    from tests.mutations import TARGETS, count_translations, mutated, seed_modules
    from tests.support.generators.damage import fuzzer_arguments


def translate(data):
    count_translations(data, random.Random(data).sample(TARGETS, 2))


def mutate(data, max_size, seed):
    """Mutates whole instructions, since few changes of bytes get past the reader."""
    try:
        return mutated(data, random.Random(seed))[:max_size]
    except ShaderError:
        return random.Random(seed).choice(seed_modules())[:max_size]


if __name__ == "__main__":
    atheris.Setup(
        [*fuzzer_arguments("lift", seed_modules()), "-max_len=16384"], translate, custom_mutator=mutate
    )
    atheris.Fuzz()
