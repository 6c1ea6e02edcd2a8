"""Runs an original and its translation on the same inputs, and judges the results."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

import numpy as np

from shadercc.api import Module, Result, translate
from shadercc.errors import UnsupportedError
from shadercc.ir.nodes import ImageOp, Role, root
from shadercc.ir.ops import Op
from shadercc.ir.shader import Shader
from shadercc.spirv.binary import read_binary, write_binary
from shadercc.targets.target import Target, as_target
from shadercc.verify.companions import feeder
from shadercc.verify.failures import CannotRun, Rejected
from shadercc.verify.inputs import Inputs
from shadercc.verify.picture import difference_png
from shadercc.verify.poison import poisoned
from shadercc.verify.process import RunnerProcess
from shadercc.verify.results import Values, differs, interpret, written
from shadercc.verify.runners import RUNNERS
from shadercc.verify.scenario import Array, Program, Scenario

TOLERANCE, REDUCED_TOLERANCE = 1e-4, 2e-2
_PER_SAMPLE = ("SampleMask", "SampleId", "SamplePosition")

_Results = dict[str, Values]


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
    """Keeps the drivers' processes between shaders. Close it, or use it in a `with` statement."""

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
        """`translation` stands in for shadercc's own, to check one that was edited."""
        target = as_target(target)
        try:
            translation = translation or translate(module, target, entry_point)
            return self._verify(module, target, entry_point, translation)
        except UnsupportedError as refusal:
            return Verdict(Outcome.NOT_COMPARABLE, refusal.cause)
        except CannotRun as reason:
            return Verdict(Outcome.NOT_COMPARABLE, str(reason))

    def _verify(
        self, module: Module, target: Target, entry_point: str | None, translation: Result
    ) -> Verdict:
        unchanged = Target("spirv", constants=target.options.constants)
        original = Program(unchanged, translate(module, unchanged, entry_point))
        translated = Program(target, translation)
        lifted = module._source(target.options.constants).lowered(module._choose(entry_point), ())
        reflection, inputs = original.shader.reflection, Inputs(self._seed, self._any_integers)
        is_sparse = any(isinstance(node, ImageOp) and Role.RESIDENCY in node.roles for node in lifted.nodes())
        scenarios = [inputs.scenario(reflection, _compared(lifted), is_sparse)]
        if reflection.stage == "fragment":
            vertex = feeder(reflection.inputs, inputs)
            original, translated = (
                each._replace(feeder=translate(vertex, each.target)) for each in (original, translated)
            )
            variables = (*reflection.inputs, *reflection.outputs)
            if Op.INTERPOLATE_AT_SAMPLE in lifted.ops or any(
                e.builtin in _PER_SAMPLE or e.sampling == "sample" for e in variables
            ):
                scenarios = [replace(scenarios[0], only_sample=sample) for sample in range(4)]
        comparison = _Comparison(self, original, scenarios, self._tolerance_for(lifted))
        return comparison.judge(translated)

    def _tolerance_for(self, shader: Shader) -> float:
        if self._tolerance is not None:
            return self._tolerance
        is_reduced = any(
            each.relaxed or each.type.width == 16 for node in shader.nodes() for each in (node, *node.args)
        )
        return REDUCED_TOLERANCE if is_reduced else TOLERANCE

    def _process(self, target: Target) -> RunnerProcess:
        name = RUNNERS[target.language.rstrip("0123456789")]
        return self._processes.setdefault(name, RunnerProcess(name, self._timeout))


def verify(module: Module, target: str | Target, entry_point: str | None = None, *, seed: int = 0) -> Verdict:
    """Checks one translation. For many, or for more settings, use a Verifier."""
    with Verifier(seed=seed) as verifier:
        return verifier.verify(module, target, entry_point)


def _compared(shader: Shader) -> set[tuple[int, int]]:
    """The textures and samplers that compare depth, which SPIR-V's declarations do not say."""
    uses: dict[bool, set[tuple[int, int]]] = {True: set(), False: set()}
    for node in shader.nodes():
        if isinstance(node, ImageOp) and node.op in (Op.SAMPLE, Op.GATHER):
            operands = node.operands()
            compares, sampler = Role.REFERENCE in operands, operands.get(Role.SAMPLER, operands[Role.IMAGE])
            handles = [
                root(each).resource for each in ((sampler, operands[Role.IMAGE]) if compares else (sampler,))
            ]
            uses[compares].update((each.set, each.binding) for each in handles if each)
    if uses[True] & uses[False]:
        raise CannotRun("one sampler is used both with and without comparison, which Vulkan leaves undefined")
    return uses[True]


class _Comparison:
    def __init__(
        self, verifier: Verifier, original: Program, scenarios: Sequence[Scenario], tolerance: float
    ) -> None:
        self._verifier = verifier
        self._original = original
        self._scenarios = scenarios
        self._tolerance = tolerance

    def judge(self, translated: Program) -> Verdict:
        expected = self._reference(self._original)
        if not any(written(each).any() for each in expected.values()):
            raise CannotRun("the original has no observable output")
        try:
            actual = self._run(translated)
        except Rejected as failure:
            return Verdict(Outcome.DIFFERENT, f"the translation does not run: {failure}")
        wrong = self._differences(expected, actual)
        if not _any(wrong):
            return Verdict(Outcome.SAME)
        if _any(self._differences(expected, self._reference(self._original))):
            raise CannotRun("the original gives different results from run to run")
        undefined = self._undefined(expected)
        for name, values in expected.items():
            if (mask := wrong[name] & ~undefined[name]).any():
                return _different(values, actual.get(name), mask)
        if not any((written(values) & ~undefined[name]).any() for name, values in expected.items()):
            raise CannotRun("all of the original's results depend on uninitialised values")
        # Outputs that are declared but never written, as most of gl_PerVertex is, need no mention.
        is_partial = any(mask.any() and name in actual for name, mask in wrong.items())
        return Verdict(Outcome.SAME, "apart from results that depend on uninitialised values" * is_partial)

    def _run(self, program: Program) -> _Results:
        process, reflection = self._verifier._process(program.target), self._original.shader.reflection
        results: _Results = {}
        for scenario in self._scenarios:
            results |= interpret(reflection, scenario, process.run(program, scenario))
        return results

    def _reference(self, program: Program) -> _Results:
        try:
            return self._run(program)
        except Rejected as failure:
            raise CannotRun(f"the original does not run: {failure}") from None

    def _differences(self, expected: _Results, actual: _Results) -> dict[str, Array]:
        """An output that the translation lacks differs everywhere."""
        return {
            name: differs(each.array, actual[name].array, self._tolerance)
            if name in actual
            else np.ones(each.array.shape, bool)
            for name, each in expected.items()
        }

    def _undefined(self, expected: _Results) -> dict[str, Array]:
        shader = self._original.shader
        assert isinstance(shader.code, bytes)
        module = read_binary(shader.code, "")
        variants = (replace(shader, code=write_binary(poisoned(module, number))) for number in (0, 1, 2))
        changes = [
            self._differences(expected, self._reference(self._original._replace(shader=each)))
            for each in variants
        ]
        return {name: np.logical_or.reduce([each[name] for each in changes]) for name in expected}


def _any(masks: dict[str, Array]) -> bool:
    return any(mask.any() for mask in masks.values())


def _different(expected: Values, actual: Values | None, wrong: Array) -> Verdict:
    first = tuple(np.argwhere(wrong)[0])
    found = actual.array[first] if actual else "missing"
    detail = f"{expected.name.format(*first)} is {found!s}, not {expected.array[first]!s}"
    picture = difference_png(expected.array, actual.array, wrong) if actual and expected.is_picture else None
    return Verdict(Outcome.DIFFERENT, detail, picture)
