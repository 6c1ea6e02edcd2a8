"""Runs an original and its translation on the same inputs, and judges the results."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import numpy as np

from shadercc.api import Module, Result, translate
from shadercc.errors import UnsupportedError
from shadercc.targets.target import SOURCE_OPTIONS, Target, as_target
from shadercc.verify.failures import CannotRun, Misread, Rejected
from shadercc.verify.inputs import Inputs
from shadercc.verify.linking import Stage, linked, numbered
from shadercc.verify.opengl_sources.original import OpenGlOriginal
from shadercc.verify.originals import Original
from shadercc.verify.picture import difference_png
from shadercc.verify.process import RunnerProcess
from shadercc.verify.reference import Reference, any_set
from shadercc.verify.results import NamedValues
from shadercc.verify.runners import RUNNERS
from shadercc.verify.scenario import Array, Observed, Program, Scenario
from shadercc.verify.scenes import SceneInputs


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
        self._last_program: dict[object, list[Stage]] = {}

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
            return _judge(self._reference([Stage(module, entry_point)], target), target, [translation])
        except (UnsupportedError, CannotRun, Misread) as reason:
            return _without_comparison(reason)

    def verify_program(
        self, modules: Sequence[Module], target: str | Target, *, translations: Sequence[Result] | None = None
    ) -> Verdict:
        """Links the stages of a program, draws with them, and compares the picture with the original's.

        Pass `translations`, in pipeline order, to check edited results of `translate_program`.
        """
        target = as_target(target)
        try:
            original = _original_target(target)
            key = (*modules, original) if isinstance(modules, Sequence) else None
            if key not in self._last_program:
                self._last_program = {key: linked(numbered(modules, original), original)}
            stages = self._last_program[key]
            translations = translations or [
                each.translated(target) for each in linked([each.module for each in stages], target)
            ]
            return _judge(self._reference(stages, target), target, translations)
        except (UnsupportedError, CannotRun, Misread) as reason:
            return _without_comparison(reason)

    def _reference(self, stages: Sequence[Stage], target: Target) -> Reference:
        """Returns the reference for a shader or a program.

        The last one is cached, since a shader's targets come in a row.
        """
        original, first = _original_target(target), stages[0]
        is_opengl = first.module._recipe_for(first.entry_point, target.options).language == "opengl"
        swizzles = getattr(target.options, "swizzle_textures", False)
        if swizzles and is_opengl:
            raise CannotRun("an OpenGL source is not run with component mappings")
        keeps_precision = is_opengl and target.language.startswith("essl")
        key = (*stages, original, swizzles, keeps_precision)
        if key not in self._last:
            inputs = (SceneInputs if stages[1:] else Inputs)(self._seed, self._any_integers, swizzles)
            source = (
                OpenGlOriginal(stages, original, self._execute, keeps_precision)
                if is_opengl
                else Original(stages, original, self._execute)
            )
            self._last = {key: Reference(source, inputs, self._tolerance)}
        return self._last[key]

    def _execute(self, program: Program, scenario: Scenario) -> Observed:
        name = RUNNERS[program.target.language.rstrip("0123456789")]
        return self._processes.setdefault(name, RunnerProcess(name, self._timeout)).run(program, scenario)


def verify(module: Module, target: str | Target, entry_point: str | None = None, *, seed: int = 0) -> Verdict:
    """Checks one translation. For many, or for more settings, use a Verifier."""
    with Verifier(seed=seed) as verifier:
        return verifier.verify(module, target, entry_point)


def _original_target(target: Target) -> Target:
    return Target("spirv", **{name: getattr(target.options, name) for name in ("constants", *SOURCE_OPTIONS)})


def _without_comparison(reason: Exception) -> Verdict:
    outcome = Outcome.DIFFERENT if isinstance(reason, Misread) else Outcome.NOT_COMPARABLE
    return Verdict(outcome, reason.cause if isinstance(reason, UnsupportedError) else str(reason))


def _judge(reference: Reference, target: Target, translations: Sequence[Result]) -> Verdict:
    try:
        actual = reference.run(target, translations)
    except Rejected as failure:
        return Verdict(Outcome.DIFFERENT, f"the translation does not run: {failure}")
    wrong = reference.differences(actual)
    for name in (name for name in actual if name in wrong and wrong[name].any()):
        wrong[name] &= ~reference.explained_by_rounding(name, actual[name].array)
    if not any_set(wrong):
        return Verdict(Outcome.SAME)
    for name, values in reference.expected.items():
        if (mask := wrong[name] & ~reference.undefined[name]).any():
            if _assumes_zero_bases(target, translations):
                raise CannotRun(
                    "the draw has a first vertex and instance, which SDL3 forbids if indices are read"
                )
            return _different(values, actual.get(name), mask)
    # Outputs that are declared but never written, as most of gl_PerVertex is, need no mention.
    is_partial = any(wrong[name].any() for name in wrong if name in actual and not actual[name].is_assumed)
    return Verdict(Outcome.SAME, "apart from results that depend on uninitialised values" * is_partial)


def _assumes_zero_bases(target: Target, translations: Sequence[Result]) -> bool:
    inputs = {each.builtin for translation in translations for each in translation.reflection.inputs}
    reads_index = not inputs.isdisjoint(("VertexIndex", "InstanceIndex", "VertexId", "InstanceId"))
    return reads_index and target.options.bindings == "sdl3" and target.language.startswith(("spirv", "hlsl"))


def _different(expected: NamedValues, actual: NamedValues | None, wrong: Array) -> Verdict:
    first = tuple(np.argwhere(wrong)[0])
    found = actual.array[first] if actual else "missing"
    detail = f"{expected.name.format(*first)} is {found!s}, not {expected.array[first]!s}"
    picture = difference_png(expected.array, actual.array, wrong) if actual and expected.is_picture else None
    return Verdict(Outcome.DIFFERENT, detail, picture)
