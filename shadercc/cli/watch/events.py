"""Prints the events of `watch`. Games read the JSON, so keys and events may be added but never removed."""

import json
import sys
import threading
from collections.abc import Sequence
from typing import NamedTuple

from shadercc.engine.plans.plan import Output, Plan
from shadercc.engine.plans.variants import value_text
from shadercc.errors import Message

_SHADER_KEYS = ("target", "source", "program", "stage", "entry_point")
_LOCK = threading.Lock()


class Written(NamedTuple):
    path: str
    kind: str
    plan: Plan | None = None  # a pack or a header has none of these
    output: Output | None = None
    stage: str | None = None


class Rebuild(NamedTuple):
    """The files and messages from one plan; or, with no sources, from a pack, a header or the scripts."""

    sources: tuple[str, ...]
    written: list[Written]
    messages: list[Message]


class EventPrinter(NamedTuple):
    is_json: bool
    error_format: str

    def ready(self, built: Sequence[Rebuild]) -> None:
        self._print_messages(built)
        _print(json.dumps({"event": "ready"}) if self.is_json else f"watching: {_summary(built)}")

    def change(
        self, changed: set[str], built: Sequence[Rebuild], failing: set[str], is_complete: bool = True
    ) -> None:
        self._print_messages(built)
        if not self.is_json:
            names = ", ".join(sorted(changed)[:3]) + f" and {len(changed) - 3} more" * (len(changed) > 3)
            _print(f"{names}: {_summary(built)}")
            return
        event = {
            "event": "change",
            "changed": sorted(changed),
            "outputs": [_output(file) for each in built for file in each.written],
            "errors": _messages(built, "error"),
            "warnings": _messages(built, "warning"),
            "failing": sorted(failing),
        }
        _print(json.dumps(event if is_complete else {**event, "complete": False}))

    def drawing(self, errors: Sequence[str]) -> None:
        _print(json.dumps({"event": "drawing", "errors": errors}))

    def _print_messages(self, built: Sequence[Rebuild]) -> None:
        for message in (message for each in built for message in each.messages):
            print(message.text(self.error_format), file=sys.stderr)


def _summary(built: Sequence[Rebuild]) -> str:
    written = sum(len(each.written) for each in built)
    failed = sum(any(message.severity == "error" for message in each.messages) for each in built)
    return f"{len(built) - failed} built, {failed} failed, {written} file{'s' * (written != 1)} written"


def _output(file: Written) -> dict[str, object]:
    if file.plan is None or file.output is None:
        return {**dict.fromkeys(_SHADER_KEYS), "path": file.path, "kind": file.kind, "variant": {}}
    input, variant, target = file.output
    return {
        "path": file.path,
        "kind": file.kind,
        "target": target.name,
        "source": input.file,
        "program": file.plan.program,
        "stage": file.stage,
        "entry_point": input.entry_point,
        "variant": {axis: value_text(value) for axis, value in variant.values},
    }


def _messages(built: Sequence[Rebuild], severity: str) -> list[dict[str, object]]:
    return [
        {
            "file": location.file,
            "line": location.line,
            "column": location.column,
            "message": cause,
            "sources": sources,
        }
        for sources, _, messages in built
        for kind, cause, location in messages
        if kind == severity
    ]


def _print(line: str) -> None:
    with _LOCK:
        print(line.encode(errors="replace").decode(), flush=True)
