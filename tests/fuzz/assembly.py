"""Fuzzes the assembler: python -m tests.fuzz.assembly -max_total_time=600"""

import difflib
from random import Random

import atheris

with atheris.instrument_imports(include=["shadercc"]):
    from tests.support.generators.damage import assembly_samples, check_assembly, fuzzer_arguments, reworded


def mutate(data, max_size, seed):
    changed = reworded(data, Random(seed)) if seed % 3 else atheris.Mutate(data, max_size)
    return changed[:max_size]


if __name__ == "__main__":
    # Looking for the nearest spelling would take nearly all of the time.
    difflib.get_close_matches = lambda word, valid, n=3, cutoff=0.6: list(valid)[:n]
    atheris.Setup(fuzzer_arguments("assembly", assembly_samples()), check_assembly, custom_mutator=mutate)
    atheris.Fuzz()
