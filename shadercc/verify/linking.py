"""Links loaded shaders as the stages of one program, with the steps that a build takes."""

from collections.abc import Sequence
from typing import NamedTuple

from shadercc.api import Module, Result
from shadercc.engine.plans.plan import Input, Plan
from shadercc.engine.plans.workspace import Workspace
from shadercc.engine.report import Report
from shadercc.engine.steps.linking import link_plan
from shadercc.engine.steps.opengl_programs import numberings_for
from shadercc.engine.steps.stage_checks import SurveyedStage, in_pipeline_order
from shadercc.engine.steps.stage_registers import bindings_to_move
from shadercc.errors import OptionError, ShaderError
from shadercc.reflect.linkage import Linkage
from shadercc.targets.survey import survey
from shadercc.targets.target import Target, as_target


class Stage(NamedTuple):
    """One shader to verify: a lone one, or a stage of a program."""

    module: Module
    entry_point: str | None = None
    linkage: Linkage | None = None

    def translated(self, target: Target) -> Result:
        emitted, warnings = self.module._translate(target, self.entry_point, self.linkage)
        return Result(emitted.code, emitted.reflection, [each.text() for each in warnings])


def translate_program(modules: Sequence[Module], target: str | Target) -> list[Result]:
    """Translates the stages of one program as a build does, and returns them in pipeline order."""
    target = as_target(target)
    return [each.translated(target) for each in linked(numbered(modules, target), target)]


def numbered(modules: Sequence[Module], target: Target) -> list[Module]:
    """Returns the stages in pipeline order, each compiled again if it needs other numbers in the program.

    Only the target's options for sources matter.
    """
    if not (isinstance(modules, Sequence) and modules and all(isinstance(e, Module) for e in modules)):
        raise OptionError("a program is a list of what load or loads returns, with one for each stage")
    surveyed = {_surveyed(each, target): each for each in modules}
    stages = in_pipeline_order(surveyed)
    plan = _plan([surveyed[each] for each in stages], target)
    moves, numberings = bindings_to_move(plan, stages), numberings_for(plan, stages)

    def again(at: int, module: Module) -> Module:
        if at not in moves and at not in numberings:
            return module
        recipe = module._recipe_for(None, target.options)
        recipe = recipe._replace(moved_bindings=moves.get(at, ()), numbering=numberings.get(at))
        return Module(recipe, module._data, module._files, module._compiler)

    return [again(at, surveyed[each]) for at, each in enumerate(stages)]


def linked(modules: Sequence[Module], target: Target) -> list[Stage]:
    """Takes what `numbered` returns. Raises ShaderError if the stages do not fit together."""
    plan = _plan(modules, target)
    report = Report(Workspace(modules[0]._recipe.include_path), plan)
    linkages = link_plan(plan, [_surveyed(each, target) for each in modules], range(len(modules)), report)
    if report.status:
        first, *more = report.messages("error")
        raise ShaderError(first.cause, first.location, more)
    return [Stage(each, None, linkages[at]) for at, each in enumerate(modules)]


def _plan(modules: Sequence[Module], target: Target) -> Plan:
    inputs = (Input(each._recipe.file, each._recipe.stage, each._recipe.entry_point) for each in modules)
    return Plan(tuple(inputs), (target,), program="program")


def _surveyed(module: Module, target: Target) -> SurveyedStage:
    recipe = module._recipe_for(None, target.options)
    found = survey(module._unit(recipe), recipe.selector)
    semantics = () if recipe.language == "spirv" else module._compile(recipe).semantics
    is_direct3d = recipe.language == "hlsl" and recipe.hlsl_layout == "direct3d"
    return SurveyedStage(recipe.file, found, recipe.language, semantics, is_direct3d)
