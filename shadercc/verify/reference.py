"""The reference for a comparison: the original shader, its inputs, and its results on Vulkan."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from shadercc.api import Module, Result, translate
from shadercc.ir.features import Feature
from shadercc.ir.nodes import ImageOp, Role, root
from shadercc.ir.ops import Op
from shadercc.ir.shader import Shader
from shadercc.spirv.binary import read_binary, write_binary
from shadercc.targets.target import Target
from shadercc.verify.companions import feeder
from shadercc.verify.failures import CannotRun, Rejected
from shadercc.verify.inputs import Inputs
from shadercc.verify.poison import poisoned
from shadercc.verify.results import NamedValues, differs, interpret, written
from shadercc.verify.scenario import SAMPLES, Array, Key, Observed, Program, Scenario

TOLERANCE, REDUCED_TOLERANCE = 1e-4, 2e-2
_PER_SAMPLE = ("SampleMask", "SampleId", "SamplePosition")
_WITHOUT_INPUTS = (Feature.DEVICE_ADDRESSES, Feature.RAY_QUERIES, Feature.PER_PRIMITIVE_INPUTS, Feature.CLOCK)

Results = dict[str, NamedValues]
Masks = dict[str, Array]


class Reference:
    """Runs the original once, and compares any number of translations with it.

    Raises CannotRun if the original gives nothing to compare.
    """

    def __init__(
        self,
        module: Module,
        entry_point: str | None,
        original: Target,
        inputs: Inputs,
        tolerance: float | None,
        execute: Callable[[Program, Scenario], Observed],
    ) -> None:
        self._execute = execute
        self._target = original
        self._original = translate(module, self._target, entry_point)
        lifted, reflection = module._lifted(entry_point, original.options), self._original.reflection
        if reflection.stage not in ("vertex", "fragment", "compute"):
            raise CannotRun(f"{reflection.stage.replace('_', ' ')} shaders cannot be run by themselves")
        for feature in filter(lifted.features.__contains__, _WITHOUT_INPUTS):
            raise CannotRun(f"there are no inputs for {feature}")
        self._tolerance = _tolerance_for(lifted) if tolerance is None else tolerance
        is_sparse = any(isinstance(node, ImageOp) and Role.RESIDENCY in node.roles for node in lifted.nodes())
        self._scenarios = [inputs.scenario(reflection, _depth_comparison_keys(lifted), is_sparse)]
        self._feeder = feeder(reflection.inputs, inputs) if reflection.stage == "fragment" else None
        variables = (*reflection.inputs, *reflection.outputs)
        is_per_sample = any(each.builtin in _PER_SAMPLE or each.sampling == "sample" for each in variables)
        if self._feeder and (is_per_sample or Op.INTERPOLATE_AT_SAMPLE in lifted.ops):
            self._scenarios = [replace(self._scenarios[0], only_sample=sample) for sample in range(SAMPLES)]
        self.expected = self._run_original(self._original)
        if not any(written(each).any() for each in self.expected.values()):
            raise CannotRun("the original has no observable output")
        # Agreement on nothing but undefined values would be luck.
        self._first_changes = self._changes_with_poison(2)
        if any_set(self._first_changes):
            _ = self.undefined

    def run(self, target: Target, shader: Result) -> Results:
        program = Program(target, shader, translate(self._feeder, target) if self._feeder else None)
        results: Results = {}
        for scenario in self._scenarios:
            results |= interpret(self._original.reflection, scenario, self._execute(program, scenario))
        return results

    def differences(self, actual: Results) -> Masks:
        """Returns masks of the values that differ from the expected ones.

        A missing output differs everywhere.
        """
        return {
            name: differs(each.array, actual[name].array, self._tolerance)
            if name in actual
            else np.ones(each.array.shape, bool)
            for name, each in self.expected.items()
        }

    @cached_property
    def undefined(self) -> Masks:
        """Masks of the results that depend on uninitialised variables."""
        if any_set(self.differences(self._run_original(self._original))):
            raise CannotRun("the original gives different results from run to run")
        changes = [self._first_changes, self._changes_with_poison(0), self._changes_with_poison(1)]
        masks = {name: np.logical_or.reduce([each[name] for each in changes]) for name in self.expected}
        if not any((written(values) & ~masks[name]).any() for name, values in self.expected.items()):
            raise CannotRun("all of the original's results depend on uninitialised values")
        return masks

    def _changes_with_poison(self, number: int) -> Masks:
        assert isinstance(self._original.code, bytes)
        code = write_binary(poisoned(read_binary(self._original.code, ""), number))
        return self.differences(self._run_original(replace(self._original, code=code)))

    def _run_original(self, shader: Result) -> Results:
        try:
            return self.run(self._target, shader)
        except Rejected as failure:
            raise CannotRun(f"the original does not run: {failure}") from None


def any_set(masks: Masks) -> bool:
    return any(mask.any() for mask in masks.values())


def _tolerance_for(shader: Shader) -> float:
    values = (each for node in shader.nodes() for each in (node, *node.args))
    return REDUCED_TOLERANCE if any(each.relaxed or each.type.width == 16 for each in values) else TOLERANCE


def _depth_comparison_keys(shader: Shader) -> set[Key]:
    """Finds the textures and samplers that compare depth, which SPIR-V's declarations do not say."""
    uses: dict[bool, set[Key]] = {True: set(), False: set()}
    for node in shader.nodes():
        if isinstance(node, ImageOp) and node.op in (Op.SAMPLE, Op.GATHER):
            operands = node.operands()
            compares, sampler = Role.REFERENCE in operands, operands.get(Role.SAMPLER, operands[Role.IMAGE])
            handles = [
                root(each).resource for each in ((sampler, operands[Role.IMAGE]) if compares else (sampler,))
            ]
            uses[compares].update(
                Key(*each.source_numbers, 0, each.register and each.register.kind) for each in handles if each
            )
    if uses[True] & uses[False]:
        raise CannotRun("one sampler is used both with and without comparison, which Vulkan leaves undefined")
    return uses[True]
