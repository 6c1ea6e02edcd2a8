"""Runs a target's list of passes. Dumps, timings and the checker's messages call each pass by its name."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Concatenate, Generic, ParamSpec

from shadercc.ir.nodes import InvalidIRError
from shadercc.ir.rewrite import Rules, rewrite
from shadercc.ir.shader import Form, Shader
from shadercc.passes.trace import Trace

_Arguments = ParamSpec("_Arguments")


@dataclass(slots=True, eq=False, repr=False)
class Pass:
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
    made = Pass(function.__name__, lambda shader: function(shader, *args, **options))
    if isinstance(function, TakesStatements):
        made.takes = Form.STATEMENTS
    return made


def rewriting(name: str, *tables: Rules) -> Pass:
    """Makes a pass that applies several tables of rules in one walk."""
    return Pass(name, lambda shader: rewrite(shader, *tables))


def run_passes(shader: Shader, passes: Sequence[Pass], trace: Trace | None = None) -> None:
    is_checking = bool(os.environ.get("SHADERCC_CHECK_IR"))
    for each in passes:
        if shader.form is not each.takes:
            raise InvalidIRError(
                f"{each.name} takes the {each.takes} form, but the shader is in the {shader.form} form"
            )
        start = perf_counter()
        each.run(shader)
        if trace:
            trace.record(each.name, perf_counter() - start, shader)
        if is_checking:
            _check_after(each.name, shader)


def _check_after(name: str, shader: Shader) -> None:
    from shadercc.ir.check import check  # which no user's build needs

    try:
        check(shader)
    except InvalidIRError as error:
        raise InvalidIRError(f"after {name}, {error}") from None
