"""Gives an error between two stages the line of each declaration. The search runs only for an error."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from shadercc.engine.plans.plan import Output, Plan
from shadercc.engine.plans.workspace import Workspace
from shadercc.errors import Message, ShaderError, SourceLocation
from shadercc.frontends.logs import with_excerpt
from shadercc.targets.target import with_source_options

if TYPE_CHECKING:
    from shadercc.frontends.declaration_lines import Role


class StageDeclaration(NamedTuple):
    """An input, an output or a resource of one stage."""

    file: str  # the real path of the stage's source
    stage: str
    role: "Role"
    names: Sequence[str]

    @property
    def mention(self) -> str:
        return stage_mention(self.stage, self.file)


@dataclass(frozen=True, slots=True)
class MismatchLocation(SourceLocation):
    """The location of an error between two stages, before its lines are known."""

    own: StageDeclaration | None = None
    other: StageDeclaration | None = None


def stage_mention(stage: str, file: str) -> str:
    return f"the {stage.replace('_', ' ')} shader {file}"


def with_declaration_lines(message: Message, plan: Plan, workspace: Workspace, output: Output) -> Message:
    """Moves a mismatch to its own declaration, and adds a line to its mention of the other stage."""
    severity, cause, location = message
    if not isinstance(location, MismatchLocation):
        return message
    own, other = (each and _line_of(each, plan, workspace, output) for each in (location.own, location.other))
    if other and location.other:
        line = f"{workspace.real_path(other.file or '')}:{other.line}"
        cause = cause.replace(location.other.mention, stage_mention(location.other.stage, line), 1)
    return Message(
        severity, cause, with_excerpt(own, workspace.read) if own else SourceLocation(location.file)
    )


def _line_of(
    declaration: StageDeclaration, plan: Plan, workspace: Workspace, output: Output
) -> SourceLocation | None:
    from shadercc.frontends.declaration_lines import declaration_line

    inputs = [
        each
        for each in plan.inputs
        if workspace.real_path(each.file) == declaration.file
        and each.known_stage in (None, declaration.stage)
    ]
    with suppress(ShaderError, OSError):  # the message matters more than its lines
        for input in inputs[:1]:
            files = workspace.files_of(plan, input)
            recipe = plan.recipe(input, files[input.file] or b"", workspace.include_path)
            recipe = output.variant.with_defines(with_source_options(recipe, output.target.options))
            if recipe.language != "spirv":
                return declaration_line(
                    recipe, workspace.files.with_reader(files.get), declaration.role, declaration.names
                )
    return None
