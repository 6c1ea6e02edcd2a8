"""The variants that a game says it is drawing, which are built first."""

import json
import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import BinaryIO, NamedTuple

from shadercc.engine.plans.plan import Plan
from shadercc.engine.plans.variants import AxisValue, value_text

_USAGE = 'a request is a line such as {"drawing": [{"program": "pbr", "variant": {"LIGHTS": 4}}]}'


class DrawnVariant(NamedTuple):
    """A pattern for the variants in use. A field that is left out matches anything."""

    program: str | None = None
    source: str | None = None
    target: str | None = None
    variant: Mapping[str, AxisValue] = {}


def outputs_drawn(plan: Plan, drawn: Sequence[DrawnVariant]) -> list[int]:
    return plan.with_other_stages(each for one in drawn for each in _matches(plan, one))


def _matches(plan: Plan, drawn: DrawnVariant) -> Iterator[int]:
    if drawn.program not in (None, plan.program) or drawn.source not in (
        None,
        *(e.file for e in plan.inputs),
    ):
        return
    wanted = {(axis, value_text(value)) for axis, value in drawn.variant.items()}
    targets = [
        plan.outputs_of(at) for at, each in enumerate(plan.targets) if drawn.target in (None, each.name)
    ]
    for at, variant in enumerate(plan.each_variant):
        if wanted <= {(axis, value_text(value)) for axis, value in variant.values}:
            yield from (each[at] for each in targets)


def listen(accept: Callable[[list[DrawnVariant]], None], refuse: Callable[[str], None]) -> None:
    """Reads requests from standard input, in a thread, until that ends."""

    def read(requests: BinaryIO) -> None:
        for line in filter(bytes.strip, requests):
            try:
                drawn = [DrawnVariant(**each) for each in json.loads(line)["drawing"]]
                if not all(isinstance(each.variant, dict) for each in drawn):
                    raise TypeError
            except (ValueError, TypeError, KeyError, RecursionError):
                refuse(_USAGE)
            else:
                accept(drawn)

    requests = os.fdopen(os.dup(0), "rb")
    # On Windows, whatever looks at standard input would wait for this thread's read.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=read, args=(requests,), daemon=True).start()
