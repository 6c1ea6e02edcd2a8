"""Surveys what each stage and variant declares, and then links them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from shadercc.engine.steps.compiling import Compilation, Compilations
from shadercc.engine.steps.linking import link_plan
from shadercc.engine.steps.opengl_programs import numberings_for
from shadercc.engine.steps.stage_checks import SurveyedStage
from shadercc.engine.steps.stage_registers import bindings_to_move
from shadercc.engine.steps.state import BuildState
from shadercc.engine.store.keys import key_of
from shadercc.reflect.linkage import Linkage
from shadercc.targets.survey import Survey


class Surveys(NamedTuple):
    """The surveyed stage of each output, or None if it failed or was not needed."""

    as_declared: list[SurveyedStage | None]
    as_moved: list[SurveyedStage | None]  # after clashing HLSL registers got separate bindings


def survey_and_link(
    state: BuildState, compilations: Compilations, outputs: Sequence[int], earlier: Surveys | None
) -> tuple[Surveys, dict[int, Linkage]]:
    """Returns the surveys and each output's linkage, unless the output's variant has failed in any stage."""
    plan, surveyor = state.plan, _Surveyor(state, compilations)
    declared, moved = surveys = Surveys(*map(list, earlier or [[None] * plan.output_count] * 2))
    needed = plan.with_other_stages(outputs) if earlier else plan.with_same_targets(outputs)
    compilations.find(needed)
    surveyor.fill_in(declared, needed)
    for each in needed:
        moved[each] = declared[each]
    moves, numberings = bindings_to_move(plan, declared), numberings_for(plan, declared)
    if to_move := [each for each in needed if (each in moves or each in numberings) and declared[each]]:
        compilations.find(to_move, moves, numberings)
        surveyor.fill_in(moved, to_move)
    return surveys, link_plan(plan, moved, outputs, state.report)


class _Surveyor:
    def __init__(self, state: BuildState, compilations: Compilations) -> None:
        self._state = state
        self._compilations = compilations
        self._surveys: dict[Survey, Survey] = {}
        self._stages: dict[SurveyedStage, SurveyedStage] = {}

    def fill_in(self, stages: list[SurveyedStage | None], outputs: Sequence[int]) -> None:
        of_output = self._compilations.of_output
        found = self._survey(dict.fromkeys(of_output[each] for each in outputs if each in of_output))
        for each in outputs:
            stages[each] = found.get(of_output[each]) if each in of_output else None

    def _survey(self, compilations: Iterable[Compilation]) -> dict[Compilation, SurveyedStage]:
        state, found = self._state, dict[Compilation, SurveyedStage]()
        by_key: dict[bytes, list[Compilation]] = defaultdict(list)
        groups = []
        for each in compilations:
            if each.module_key:
                by_key[_key(each)].append(each)
            elif not each.has_failed:
                groups.append([each])
        for key, survey in state.results.get(list(by_key)):
            found |= self._as_stages(by_key.pop(key), survey)
        groups += by_key.values()
        for group, reply in state.run(groups, lambda group: self._compilations.job(group[0]), 0.5):
            for each in group:
                self._compilations.accept(each, reply)
            if reply.survey:
                state.results.put(_key(group[0]), reply.survey)
                found |= self._as_stages(group, reply.survey)
        return found

    def _as_stages(self, group: Sequence[Compilation], survey: Survey) -> dict[Compilation, SurveyedStage]:
        survey, found = self._surveys.setdefault(survey, survey), {}
        for each in group:
            recipe = each.recipe
            is_direct3d = recipe.language == "hlsl" and recipe.hlsl_layout == "direct3d"
            file = self._state.workspace.real_path(recipe.file)
            stage = SurveyedStage(file, survey, recipe.language, each.semantics, is_direct3d)
            found[each] = self._stages.setdefault(stage, stage)
        return found


def _key(compilation: Compilation) -> bytes:
    return key_of("survey", compilation.module_key, compilation.recipe.selector)
