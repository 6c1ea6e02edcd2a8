"""Collects the `essl300` code that tests emit for WebGL, and links it all in one Chromium at the end."""

import json
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from shadercc.targets import glsl
from tests.support.runners.webgl import is_beyond_the_device, open_webgl


class EmittedEssl:
    def __init__(self):
        self._tests = {}  # the first test that emitted each pair of code and stage

    @contextmanager
    def recording(self, test):
        """Records what a test emits in this process, or into its `tmp_path`."""
        emit = glsl.emit

        def recording(unit, entry_point, target):
            result = emit(unit, entry_point, target)
            if target.language == "essl300" and target.options.webgl:
                self._tests.setdefault((result.code, result.reflection.stage), test.nodeid)
            return result

        with mock.patch.object(glsl, "emit", recording):
            yield
        if folder := (test.funcargs or {}).get("tmp_path"):
            for _, code, stage in written_under(folder):
                self._tests.setdefault((code, stage), test.nodeid)

    def check(self):
        if not self._tests:
            return
        with open_webgl() as webgl:
            logs = webgl.errors(self._tests)
        rejected = [
            f"{test}\n{log}\n{code}"
            for ((code, _), test), log in zip(self._tests.items(), logs, strict=True)
            if log and not is_beyond_the_device(log)
        ]
        assert not rejected, "WebGL 2 rejects what these tests emitted:\n\n" + "\n".join(rejected)


def written_under(folder):
    """Yields the path, code and stage of each `essl300` output in a folder, as its reflection tells."""
    for path in sorted(Path(folder).rglob("*.glsl")):
        beside = path.with_suffix(".json")
        if path.is_file() and beside.is_file() and (code := path.read_bytes()).startswith(b"#version 300 es"):
            yield path, code.decode(), json.loads(beside.read_bytes())["stage"]
