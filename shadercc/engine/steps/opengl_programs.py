"""Links the stages and variants of OpenGL sources by name. Each is then compiled again, with its numbers."""

from collections.abc import Iterator, Sequence

from shadercc.engine.mismatch_locations import MismatchLocation, StageDeclaration
from shadercc.engine.plans.plan import Plan
from shadercc.engine.steps.stage_checks import SurveyedStage, in_pipeline_order
from shadercc.errors import Message, SourceLocation
from shadercc.frontends.opengl.numbering import Linker, conflicts
from shadercc.spirv.opengl_notes import Interface, Numbering

_Row = tuple[SurveyedStage | None, ...]  # the stages of one variant


def numberings_for(plan: Plan, stages: Sequence[SurveyedStage | None]) -> dict[int, Numbering]:
    """Numbers each output whose variant has only OpenGL sources. Equal numberings are one object."""
    found: dict[int, Numbering] = {}
    distinct: dict[Numbering, Numbering] = {}
    if not any(each and each.survey.opengl for each in set(stages)):
        return found
    for target in range(len(plan.targets)):
        runs = [plan.outputs_of(target, each) for each in range(len(plan.inputs))]
        for group in [runs] if plan.program is not None else [[each] for each in runs]:
            rows = [tuple(stages[each] for each in outputs) for outputs in zip(*group, strict=True)]
            linker = Linker(
                (e for row in dict.fromkeys(rows) for e in _interfaces(row)), plan.program is not None
            )
            by_row = {row: _numbered(linker, row, distinct) for row in dict.fromkeys(rows)}
            for row, outputs in zip(rows, zip(*group, strict=True), strict=True):
                found |= zip(outputs, by_row[row], strict=False)
    return found


def _interfaces(row: _Row) -> list[Interface]:
    return [each.survey.opengl for each in in_pipeline_order(filter(None, row)) if each.survey.opengl]


def _numbered(linker: Linker, row: _Row, distinct: dict[Numbering, Numbering]) -> list[Numbering]:
    """Returns them in the order of the row, or none if a stage has failed or is in another language."""
    interfaces = _interfaces(row)
    if len(interfaces) < len(row):
        return []
    numbered = dict(zip(interfaces, linker.number(interfaces), strict=True))
    own = (numbered[each.survey.opengl] for each in row if each and each.survey.opengl)
    return [distinct.setdefault(each, each) for each in own]


def link_errors(stages: Sequence[SurveyedStage]) -> Iterator[Message]:
    """Yields what keeps OpenGL sources from linking by name. The stages must be in pipeline order."""
    of_opengl = {each.survey.opengl: each for each in stages if each.survey.opengl}
    for other in (each for each in stages if of_opengl and not each.survey.opengl):
        cause = f"{next(iter(of_opengl.values()))} is GLSL for plain OpenGL, so this stage must be too"
        yield Message(
            "error", f"{cause}; give language='opengl' or --language opengl", SourceLocation(other.file)
        )
    for first, second, name, cause, is_varying in conflicts(list(of_opengl)):
        earlier, later = of_opengl[first], of_opengl[second]
        own = StageDeclaration(later.file, second.stage, "input" if is_varying else "resource", (name,))
        theirs = StageDeclaration(earlier.file, first.stage, "output" if is_varying else "resource", (name,))
        yield Message("error", f"{cause} in {earlier}", MismatchLocation(later.file, own=own, other=theirs))
