"""The reference for a comparison: the original's inputs and results, and which of these are certain."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from shadercc.api import Result
from shadercc.ir.features import Feature
from shadercc.ir.nodes import ImageOp, Role, root
from shadercc.ir.ops import Op
from shadercc.ir.shader import Shader
from shadercc.spirv.binary import read_binary, write_binary
from shadercc.spirv.hlsl_notes import TEXEL_TYPE
from shadercc.targets.target import Target
from shadercc.verify import scenes
from shadercc.verify.failures import CannotRun, Rejected
from shadercc.verify.inputs import Inputs
from shadercc.verify.originals import Original
from shadercc.verify.poison import poisoned
from shadercc.verify.results import NamedValues, differs, interpret, written
from shadercc.verify.scenario import SAMPLES, Array, Key, Observed, Scenario, restore_integers

TOLERANCE, REDUCED_TOLERANCE = 1e-4, 2e-2
_PER_SAMPLE = ("SampleMask", "SampleId", "SamplePosition")
_WITHOUT_INPUTS = (Feature.DEVICE_ADDRESSES, Feature.RAY_QUERIES, Feature.PER_PRIMITIVE_INPUTS, Feature.CLOCK)
# In pixels. Rasterisers round each corner to 1/256 of a pixel, and clipping makes further corners.
_SHIFTS = [(x / parts, y / parts) for parts in (64, 512) for x in (-1, 1) for y in (-1, 1)]

Results = dict[str, NamedValues]
Masks = dict[str, Array]


class Reference:
    """Runs the original once, and compares any number of translations with it.

    Raises CannotRun if the original gives nothing to compare.
    """

    def __init__(self, original: Original, inputs: Inputs, tolerance: float | None) -> None:
        self._original = original
        self._reflection = scenes.merged([each.reflection for each in original.shaders])
        stage = self._reflection.stage
        if stage not in ("vertex", "fragment", "compute") and not original.is_program:
            raise CannotRun(f"{stage.replace('_', ' ')} shaders cannot be run by themselves")
        self._channels = _declared_channels(original.lifted)
        for feature in (e for e in _WITHOUT_INPUTS if any(e in each.features for each in original.lifted)):
            raise CannotRun(f"there are no inputs for {feature}")
        default = REDUCED_TOLERANCE if original.has_reduced_precision else TOLERANCE
        self._tolerance = default if tolerance is None else tolerance
        self._scenarios: list[Scenario] = []
        self.expected: Results = {}
        with _running_original():
            for scenario, observed in self._first_runs(inputs):
                self._scenarios.append(scenario)
                self.expected |= interpret(self._reflection, scenario, observed, self._channels)
        if not any(written(each).any() for each in self.expected.values()):
            raise CannotRun(
                f"the original {'draws nothing' if original.is_program else 'has no observable output'}"
            )
        # Agreement on nothing but undefined values would be luck.
        self._with_first_poison = self._with_poison(2)
        if any_set(self.differences(self._with_first_poison)):
            _ = self.undefined

    def _first_runs(self, inputs: Inputs) -> Iterator[tuple[Scenario, Observed]]:
        original, reflections = self._original, [each.reflection for each in self._original.shaders]
        nodes = (node for each in original.lifted for node in each.nodes() if isinstance(node, ImageOp))
        is_sparse = any(Role.RESIDENCY in node.roles for node in nodes)
        compared = _depth_comparison_keys(original.lifted)
        variables = (*reflections[-1].inputs, *reflections[-1].outputs)
        is_per_sample = self._reflection.stage == "fragment" and (
            any(each.builtin in _PER_SAMPLE or each.sampling == "sample" for each in variables)
            or Op.INTERPOLATE_AT_SAMPLE in original.lifted[-1].ops
        )
        for run in range(original.runs):
            complete, observed = partial(original.completed, inputs=inputs, run=run), None
            if isinstance(inputs, scenes.SceneInputs):
                attempts = scenes.attempts(inputs, reflections, compared, is_sparse, run)
                scenario, observed = scenes.most_varied(map(complete, attempts), original.observe)
            else:
                scenario = complete(inputs.scenario(self._reflection, compared, is_sparse))
            scenario.is_second = run == 1
            if not is_per_sample:
                yield scenario, observed or original.observe(scenario)
            for each in (replace(scenario, only_sample=at) for at in range(SAMPLES * is_per_sample)):
                yield each, original.observe(each)

    def run(self, target: Target, shaders: Sequence[Result]) -> Results:
        def observe(scenario: Scenario) -> Observed:
            observed = self._original.observe_translation(target, shaders, scenario)
            restore_integers(observed, self._reflection, shaders[-1].reflection)
            return observed

        return self._results(observe)

    def _results(self, observe: Callable[[Scenario], Observed]) -> Results:
        results: Results = {}
        for scenario in self._scenarios:
            results |= interpret(self._reflection, scenario, observe(scenario), self._channels)
        return results

    def differences(self, actual: Results, expected: Results | None = None) -> Masks:
        """Returns masks of the values that differ from the expected ones.

        A missing output differs everywhere.
        """
        return {
            name: differs(each.array, actual[name].array, self._tolerance)
            if name in actual
            else np.ones(each.array.shape, bool)
            for name, each in (expected or self.expected).items()
        }

    def explained_by_rounding(self, name: str, actual: Array) -> Array:
        """Returns a mask of the values that differ by at most twice as much as a slightly moved picture's.

        At an edge that allows for the pixel on either side, and elsewhere for a tiny part of the gradient.
        """
        expected = self.expected[name].array
        if not (self._original.is_program and self.expected[name].is_picture):
            return np.zeros(expected.shape, bool)
        moved = np.array([each[name].array for each in self._moved])
        with np.errstate(all="ignore"):
            wide = expected.astype(float)
            changes = np.where(
                differs(np.broadcast_to(expected, moved.shape), moved, 0), abs(moved - wide), 0
            )
            reach = 2 * changes.max(axis=0)  # not finite where a value is on the verge of being so
            allowed = reach + self._tolerance * np.maximum(1, np.abs(wide))
            return np.asarray(~np.isfinite(reach) | (np.abs(actual - wide) <= allowed))

    @cached_property
    def _moved(self) -> list[Results]:
        """The original's results with the viewport shifted, and with other last bits in its uniforms."""

        def moved(at: int, scenario: Scenario) -> Observed:
            buffers = scenes.with_other_last_bits(scenario.buffers, self._reflection, seed=at)
            return self._original.observe(replace(scenario, shift=_SHIFTS[at], buffers=buffers))

        with _running_original():
            return [self._results(partial(moved, each)) for each in range(len(_SHIFTS))]

    @cached_property
    def undefined(self) -> Masks:
        """Masks of the results that depend on uninitialised variables."""
        with _running_original():
            if any_set(self.differences(self._results(self._original.observe))):
                raise CannotRun("the original gives different results from run to run")
        first = self._with_first_poison
        changes = [self.differences(self._with_poison(number), first) for number in (0, 1)]
        masks = {
            name: changes[0][name] | changes[1][name] if name in first else np.zeros(each.array.shape, bool)
            for name, each in self.expected.items()
        }
        if not any((written(values) & ~masks[name]).any() for name, values in self.expected.items()):
            raise CannotRun("all of the original's results depend on uninitialised values")
        return masks

    def _with_poison(self, number: int) -> Results:
        """Runs the SPIR-V on Vulkan, whatever the source: only there can the variables be filled."""

        def filled(shader: Result) -> Result:
            assert isinstance(shader.code, bytes)
            return replace(shader, code=write_binary(poisoned(read_binary(shader.code, ""), number)))

        try:
            return self.run(self._original.target, list(map(filled, self._original.shaders)))
        except (Rejected, CannotRun):  # an OpenGL source's SPIR-V may be at fault, which excuses nothing
            return self.expected


@contextmanager
def _running_original() -> Iterator[None]:
    try:
        yield
    except Rejected as failure:
        raise CannotRun(f"the original does not run: {failure}") from None


def any_set(masks: Masks) -> bool:
    return any(mask.any() for mask in masks.values())


def _declared_channels(shaders: Sequence[Shader]) -> dict[Key, int]:
    """Counts the channels of an HLSL source's textures. A write leaves any further ones undefined."""
    return {
        Key(*each.source_numbers, 0, each.register and each.register.kind): int(texel[2] or 1)
        for shader in shaders
        for each in shader.resources
        if (texel := TEXEL_TYPE.search(each.hlsl_type))
    }


def _depth_comparison_keys(shaders: Sequence[Shader]) -> set[Key]:
    """Finds the textures and samplers that compare depth, which SPIR-V's declarations do not say."""
    uses: dict[bool, set[Key]] = {True: set(), False: set()}
    for node in (node for shader in shaders for node in shader.nodes()):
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
