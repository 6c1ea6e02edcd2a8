"""Loads HLSL text, and runs a translation of it on given bytes."""

import numpy as np

import shadercc
from shadercc.verify.formats import named_format
from shadercc.verify.scenario import Key, Program, Scenario


def load(text, stage, front_end=None):
    return shadercc.loads(text, file="a.hlsl", stage=stage, front_end=front_end)


def key(register):
    """Returns the key of the resource at a register of space 0, such as "t1"."""
    kind = register.rstrip("0123456789")
    return Key(0, int(register[len(kind) :]), 0, kind)


def counting(count):
    return np.arange(count, dtype="f4").tobytes()


def run(verifier, module, target, stage, buffers=(), feeder=None, attributes=(), **options):
    """Translates and runs a module, with `buffers` keyed by register.

    A fragment shader needs a vertex shader's module as `feeder`, and has one render target.
    """
    target = shadercc.Target(target, **options)
    scenario = Scenario(stage, {key(name): data for name, data in dict(buffers).items()})
    scenario.attributes = dict(attributes)
    scenario.colours = {0: named_format("Rgba32f")} if feeder else {}
    stages = (shadercc.translate(each, target) if each else None for each in (module, feeder))
    return verifier._execute(
        Program(target, *stages, is_from_direct3d=target.options.hlsl_layout == "direct3d"), scenario
    )


def floats(observed, register):
    return np.frombuffer(observed.buffers[key(register)], "f4").tolist()
