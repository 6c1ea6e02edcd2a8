"""Runs an original and its translation on the same inputs, and judges the results."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import numpy as np

from shadercc.api import Module, Result, translate
from shadercc.errors import UnsupportedError
from shadercc.targets.target import SOURCE_OPTIONS, Target, as_target
from shadercc.verify.failures import CannotRun, Rejected
from shadercc.verify.inputs import Inputs
from shadercc.verify.picture import difference_png
from shadercc.verify.process import RunnerProcess
from shadercc.verify.reference import Reference, any_set
from shadercc.verify.results import NamedValues
from shadercc.verify.runners import RUNNERS
from shadercc.verify.scenario import Array, Observed, Program, Scenario


class Outcome(StrEnum):
    SAME = "same"
    DIFFERENT = "different"
    NOT_COMPARABLE = "not comparable"


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    detail: str = ""  # the first difference, or why there is no comparison
    picture: bytes | None = None  # a PNG of expected, actual and difference, where an image differs

    def __str__(self) -> str:
        return f"{self.outcome}: {self.detail}" if self.detail else str(self.outcome)


class Verifier:
    """Verifies translations, and keeps the drivers' processes running between shaders.

    Close it, or use it in a `with` statement.
    """

    def __init__(
        self,
        *,
        seed: int = 0,
        tolerance: float | None = None,
        any_integers: bool = False,
        timeout: float = 30,
    ) -> None:
        self._seed = seed
        self._tolerance = tolerance
        self._any_integers = any_integers
        self._timeout = timeout
        self._processes: dict[str, RunnerProcess] = {}
        self._last: dict[object, Reference] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for process in self._processes.values():
            process.close()

    def verify(
        self,
        module: Module,
        target: str | Target,
        entry_point: str | None = None,
        *,
        translation: Result | None = None,
    ) -> Verdict:
        """Compares a translation with the original.

        Pass `translation` to check one that was edited, in place of shadercc's own.
        """
        target = as_target(target)
        try:
            translation = translation or translate(module, target, entry_point)
            return _judge(self._reference(module, entry_point, target), target, translation)
        except UnsupportedError as refusal:
            return Verdict(Outcome.NOT_COMPARABLE, refusal.cause)
        except CannotRun as reason:
            return Verdict(Outcome.NOT_COMPARABLE, str(reason))

    def _reference(self, module: Module, entry_point: str | None, target: Target) -> Reference:
        """Returns the reference for a shader.

        The last one is cached, since a shader's targets come in a row.
        """
        original = Target(
            "spirv", **{name: getattr(target.options, name) for name in ("constants", *SOURCE_OPTIONS)}
        )
        swizzles = getattr(target.options, "swizzle_textures", False)
        key = (module, entry_point, original, swizzles)
        if key not in self._last:
            inputs = Inputs(self._seed, self._any_integers, swizzles)
            self._last = {
                key: Reference(module, entry_point, original, inputs, self._tolerance, self._execute)
            }
        return self._last[key]

    def _execute(self, program: Program, scenario: Scenario) -> Observed:
        name = RUNNERS[program.target.language.rstrip("0123456789")]
        return self._processes.setdefault(name, RunnerProcess(name, self._timeout)).run(program, scenario)


def verify(module: Module, target: str | Target, entry_point: str | None = None, *, seed: int = 0) -> Verdict:
    """Checks one translation. For many, or for more settings, use a Verifier."""
    with Verifier(seed=seed) as verifier:
        return verifier.verify(module, target, entry_point)


def _judge(reference: Reference, target: Target, translation: Result) -> Verdict:
    try:
        actual = reference.run(target, translation)
    except Rejected as failure:
        return Verdict(Outcome.DIFFERENT, f"the translation does not run: {failure}")
    wrong = reference.differences(actual)
    if not any_set(wrong):
        return Verdict(Outcome.SAME)
    for name, values in reference.expected.items():
        if (mask := wrong[name] & ~reference.undefined[name]).any():
            return _different(values, actual.get(name), mask)
    # Outputs that are declared but never written, as most of gl_PerVertex is, need no mention.
    is_partial = any(wrong[name].any() for name in wrong if name in actual and not actual[name].is_assumed)
    return Verdict(Outcome.SAME, "apart from results that depend on uninitialised values" * is_partial)


def _different(expected: NamedValues, actual: NamedValues | None, wrong: Array) -> Verdict:
    first = tuple(np.argwhere(wrong)[0])
    found = actual.array[first] if actual else "missing"
    detail = f"{expected.name.format(*first)} is {found!s}, not {expected.array[first]!s}"
    picture = difference_png(expected.array, actual.array, wrong) if actual and expected.is_picture else None
    return Verdict(Outcome.DIFFERENT, detail, picture)
