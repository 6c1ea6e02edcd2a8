"""Prints a line for each translation of the project's shaders, so that two builds can be compared by `diff`.

`python -m tests.outputs MUTATIONS [FILE...]` also takes that many seeds of `tests.mutations`, and more files.
A line has the error, or else a digest of the code, the reflection and the warnings.
"""

import hashlib
import sys
from functools import partial
from pathlib import Path

import shadercc
from tests.mutations import ROOT, TARGETS, damaged, seed_modules
from tests.support.cases import CASES

_TARGETS = (*TARGETS, shadercc.Target("essl100"), shadercc.Target("glsl120"))
_SUFFIXES = (".vert", ".tesc", ".tese", ".geom", ".frag", ".comp", ".mesh", ".task", ".spvasm")


def outcomes(load):
    try:
        module = load()
    except shadercc.ShaderError as error:
        yield repr(str(error))
        return
    for target in _TARGETS:
        try:
            result = shadercc.translate(module, target)
            parts = (result.code, result.reflection.to_json(), result.warnings)
            yield f"{target.name} {hashlib.sha256(repr(parts).encode()).hexdigest()[:16]}"
        except shadercc.ShaderError as error:
            yield f"{target.name} {type(error).__name__} {str(error)!r}"


def main(mutations, *files):
    cases = sorted(each.relative_to(ROOT) for each in CASES.rglob("*") if each.suffix in _SUFFIXES)
    loads = {each.as_posix(): partial(shadercc.load, each) for each in (*cases, *map(Path, files))}
    modules = seed_modules()
    binaries = {f"module {number}": each for number, each in enumerate(modules)}
    binaries |= {f"mutation {seed}": damaged(seed, modules) for seed in range(int(mutations))}
    loads |= {name: partial(shadercc.loads, data, language="spirv") for name, data in binaries.items()}
    for name, load in loads.items():
        for outcome in outcomes(load):
            print(f"{name}: {outcome}")


if __name__ == "__main__":
    main(*sys.argv[1:])
