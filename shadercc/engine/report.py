"""Gathers a plan's messages, so that each is given once, with the variants and targets that it concerns."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from shadercc.engine.plans.plan import Plan
from shadercc.engine.plans.variants import Variant, axes_of
from shadercc.engine.plans.workspace import Workspace
from shadercc.errors import Message, OptionError, ShaderError, messages_of

_MOST_LISTED = 3


class Report:
    """One plan's errors and warnings, each with the numbers of the outputs that it concerns."""

    def __init__(self, workspace: Workspace, plan: Plan | None = None) -> None:
        self.status = 0  # the command line's exit status
        self._workspace = workspace
        self._plan = plan
        self._concerned: dict[Message, list[int]] = {}

    def add(self, messages: Iterable[Message], outputs: Iterable[int] = ()) -> None:
        outputs = list(outputs)
        for message in messages:
            self._concerned.setdefault(message, []).extend(outputs)
            self.status = max(self.status, message.severity == "error")

    def fail(self, error: ShaderError, outputs: Iterable[int] = ()) -> None:
        self.add(messages_of(error), outputs)
        self.status = max(self.status, 2 * isinstance(error, OptionError))

    def messages(self, severity: str | None = None) -> list[Message]:
        """Returns the messages in the order of their outputs, which does not depend on what was stored."""
        chosen = (each for each in self._concerned.items() if severity in (None, each[0].severity))
        return [self._in_context(*each) for each in sorted(chosen, key=lambda e: min(e[1], default=-1))]

    def text(self, format: str, severity: str | None = None) -> str:
        return "".join(f"{each.text(format)}\n" for each in self.messages(severity))

    def _in_context(self, message: Message, numbers: list[int]) -> Message:
        if self._plan and numbers:
            from shadercc.engine.mismatch_locations import with_declaration_lines  # only a message needs it

            message = with_declaration_lines(
                message, self._plan, self._workspace, self._plan.output(min(numbers))
            )
        file, cause = message.location.file, message.cause
        if self._plan and numbers:
            outputs = list(map(self._plan.output, sorted(numbers)))
            inputs = dict.fromkeys(e.input for e in outputs if e.input.file != file or e.input.label)
            context = [
                _listed("in", [f"{self._workspace.real_path(e.file)} {e.label}".strip() for e in inputs]),
                _variants(self._plan, list(dict.fromkeys(each.variant for each in outputs))),
                _listed("target", list(dict.fromkeys(each.target.name for each in outputs))),
            ]
            first, newline, rest = cause.partition("\n")
            cause = f"{first} [{'; '.join(filter(None, context))}]{newline}{rest}"
        location = replace(message.location, file=file and self._workspace.real_path(file))
        return Message(message.severity, cause, location)


def _variants(plan: Plan, variants: Sequence[Variant]) -> str:
    """Lists the variants, and the values that they share, since those are the likeliest cause."""
    if not variants[0].values:
        return ""
    varying = {axis for axis, values in axes_of(plan.variants).items() if len(values) > 1}
    shared = {each for each in variants[0].values if each[0] in varying}
    shared = shared.intersection(*(each.values for each in variants))
    listed = _listed("variant", variants)
    if len(variants) == 1 or len(variants) == len(plan.each_variant) or not shared:
        return listed
    return f"{listed}, which all have {Variant(tuple(sorted(shared)))}"


def _listed(word: str, items: Sequence[object]) -> str:
    names = ", ".join(map(str, items[:_MOST_LISTED]))
    more = f" and {len(items) - _MOST_LISTED} more" * (len(items) > _MOST_LISTED)
    return f"{word}{'s' * (len(items) > 1 and word != 'in')} {names}{more}" if items else ""
