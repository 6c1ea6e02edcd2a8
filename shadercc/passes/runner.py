"""Runs a target's list of passes. Dumps, timings and the checker's messages call each pass by its name."""

import os
from collections.abc import Callable, Sequence
from time import perf_counter
from typing import Concatenate, Generic, NamedTuple, ParamSpec

from shadercc.ir.check import check
from shadercc.ir.nodes import InvalidIRError
from shadercc.ir.rewrite import Rules, rewrite
from shadercc.ir.shader import Form, Shader
from shadercc.passes.trace import Trace

_Arguments = ParamSpec("_Arguments")


class Pass(NamedTuple):
    name: str
    run: Callable[[Shader], object]
    takes: Form = Form.SSA


class TakesStatements(Generic[_Arguments]):
    """Decorates a pass that takes the statement form. Any other pass takes the SSA form."""

    def __init__(self, function: Callable[Concatenate[Shader, _Arguments], object]) -> None:
        self._function = function
        self.__name__ = function.__name__

    def __call__(self, shader: Shader, /, *args: _Arguments.args, **options: _Arguments.kwargs) -> object:
        return self._function(shader, *args, **options)


def call(
    function: Callable[Concatenate[Shader, _Arguments], object],
    *args: _Arguments.args,
    **options: _Arguments.kwargs,
) -> Pass:
    """Makes a pass that calls a function with the shader and these arguments, and has the function's name."""
    takes = Form.STATEMENTS if isinstance(function, TakesStatements) else Form.SSA
    return Pass(function.__name__, lambda shader: function(shader, *args, **options), takes)


def rewriting(name: str, *tables: Rules) -> Pass:
    """Makes a pass that applies several tables of rules in one walk."""
    return Pass(name, lambda shader: rewrite(shader, *tables))


def run_passes(shader: Shader, passes: Sequence[Pass], trace: Trace | None = None) -> None:
    is_checking = bool(os.environ.get("SHADERCC_CHECK_IR"))
    for name, run, takes in passes:
        if shader.form is not takes:
            raise InvalidIRError(
                f"{name} takes the {takes} form, but the shader is in the {shader.form} form"
            )
        start = perf_counter()
        run(shader)
        if trace:
            trace.record(name, perf_counter() - start, shader)
        if is_checking:
            try:
                check(shader)
            except InvalidIRError as error:
                raise InvalidIRError(f"after {name}, {error}") from None
