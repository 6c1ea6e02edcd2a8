"""How an original and its translations are run when the original is for Vulkan."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from shadercc.api import Module, Result, translate
from shadercc.targets.target import Target
from shadercc.verify.companions import feeder
from shadercc.verify.inputs import Inputs
from shadercc.verify.linking import Stage
from shadercc.verify.scenario import Observed, Program, Scenario

Execute = Callable[[Program, Scenario], Observed]


class Original:
    """A lone shader, or the stages of a program in pipeline order, whose SPIR-V defines the right result."""

    def __init__(self, stages: Sequence[Stage], target: Target, execute: Execute) -> None:
        self.target = target  # "spirv", with the options that concern the source
        self.shaders = [each.translated(target) for each in stages]
        self.lifted = [each.module._lifted(each.entry_point, target.options) for each in stages]
        self.is_program = len(stages) > 1
        self._execute = execute
        self._feeder: Module | None = None

    @property
    def runs(self) -> int:
        """How many sets of inputs it is run with."""
        return 1 + self.is_program

    @property
    def has_reduced_precision(self) -> bool:
        values = (each for shader in self.lifted for node in shader.nodes() for each in (node, *node.args))
        return any(each.relaxed or each.type.width == 16 for each in values)

    def completed(self, scenario: Scenario, inputs: Inputs, run: int) -> Scenario:
        """Adds what only this kind of original needs. A lone fragment shader gets its feeder here."""
        if scenario.stage == "fragment" and not self.is_program:
            self._feeder = feeder(self.shaders[0].reflection.inputs, inputs)
        return scenario

    def observe(self, scenario: Scenario) -> Observed:
        return self.observe_translation(self.target, self.shaders, scenario)

    def observe_translation(self, target: Target, shaders: Sequence[Result], scenario: Scenario) -> Observed:
        stages = [translate(self._feeder, target), *shaders] if self._feeder else shaders
        is_from_direct3d = any(each.hlsl and each.hlsl.is_direct3d for each in self.lifted)
        program = Program.of(target, stages)._replace(is_from_direct3d=is_from_direct3d)
        return self._without_count(self._execute(program, scenario))

    def _without_count(self, observed: Observed) -> Observed:
        """A program's number of samples depends on every edge, and its picture shows what was drawn."""
        return replace(observed, samples_passed=None) if self.is_program else observed
