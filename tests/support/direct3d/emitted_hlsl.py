"""Collects the HLSL that a test emits, and gives it to FXC or DXC in one batch when the test has passed."""

import json
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from shadercc.targets import hlsl
from tests.support import direct3d

_accepted = set()


@contextmanager
def compiled_afterwards(folder):
    emitted, emit = {}, hlsl.emit

    def recording(*arguments):
        result = emit(*arguments)
        reflection = result.reflection
        emitted[result.code, reflection.stage, reflection.target, *reflection.compiler_flags] = None
        return result

    with mock.patch.object(hlsl, "emit", recording):
        yield
    for translation in [*emitted, *(_written_under(folder) if folder else ())]:
        if translation not in _accepted:
            direct3d.compiled(*translation)
            _accepted.add(translation)


def _written_under(folder):
    """Yields the translations in a folder. Unlike a source, a translation has its reflection beside it."""
    for path in Path(folder).rglob("*.hlsl"):
        if path.is_file() and path.with_suffix(".json").is_file():
            reflection = json.loads(path.with_suffix(".json").read_bytes())
            yield (
                path.read_text("utf-8"),
                reflection["stage"],
                reflection["target"],
                *reflection.get("compiler_flags", ()),  # which a released pack lacks
            )
