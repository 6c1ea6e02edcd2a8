"""Reads and runs the cases in tests/cases/passes, each of which shows what one pass does to a shader's IR.

A file has any number of cases in this form:

    === What the case shows
    run: PASS on STAGE for TARGET [OPTION=LITERAL ...]
    the source, to which `#version 450` is added if it is GLSL and has no version
    ---
    the IR before and after the pass, as a diff; or `unchanged`; or `refused: CAUSE`

STAGE is a file's extension, such as `frag`, `spvasm` or `ps.hlsl`. The passes that come earlier in the
target's list run first. `python -m tests.passes.pass_cases FILE...` writes what follows each `---`.
"""

import difflib
import re
import sys
from ast import literal_eval
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import shadercc
from shadercc.ir.dump import dump
from shadercc.passes.runner import run_passes
from tests.support.cases import CASES

FOLDER = CASES / "passes"
_CASE = re.compile(r"=== (.+)\nrun: (\w+) on (\S+) for (\w+)(.*)\n((?s:.*?))^---\n((?s:.*))", re.MULTILINE)


class PassCase(NamedTuple):
    title: str
    name: str
    stage: str
    target: str
    options: str
    source: str
    expected: str


class _Done(Exception):
    pass


def read_cases(file):
    texts = re.split(r"^(?==== )", file.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]
    found = {text.partition("\n")[0]: _CASE.fullmatch(text.rstrip() + "\n") for text in texts}
    assert len(found) == len(texts), f"{file} has two cases of one title"
    assert all(found.values()), f"in {file}, {[t for t in found if not found[t]]} lack `run:` or `---`"
    return [PassCase(*each.groups()) for each in found.values()]


def outcome(case):
    """Translates the case's source up to its pass, and describes what that pass did."""

    def run_one(shader, passes, trace):
        names = [each.name for each in passes]
        assert case.name in names, f"{case.target} has no pass {case.name}, only {', '.join(names)}"
        position, numbers = names.index(case.name), {}
        run_passes(shader, passes[:position])
        before = dump(shader, numbers)
        try:
            run_passes(shader, [passes[position]])
        except shadercc.UnsupportedError as error:
            raise _Done(f"refused: {error.cause}\n") from None
        raise _Done(_difference(before, dump(shader, numbers)))

    is_complete = case.stage.endswith(("spvasm", "hlsl")) or "#version" in case.source
    front_end = "slang" if case.stage.endswith("hlsl") else None  # which, unlike DXC, needs no Wine
    module = shadercc.loads(
        ("" if is_complete else "#version 450\n") + case.source,
        file=f"case.{case.stage}",
        front_end=front_end,
    )
    options = {name: literal_eval(text) for name, text in re.findall(r" (\w+)=(\S+)", case.options)}
    with mock.patch("shadercc.targets.backend.run_passes", _skipping_surveys(run_one)):
        try:
            shadercc.translate(module, case.target, **options)
        except _Done as done:
            return str(done)
    raise AssertionError(f"{case.target} runs no passes")


def _skipping_surveys(run):
    """A survey runs a short list of its own, which does not end in the statement form."""
    return lambda shader, passes, trace: (
        run if any(each.name == "inline_values" for each in passes) else run_passes
    )(shader, passes, trace)


def _difference(before, after):
    lines = list(difflib.unified_diff(before.splitlines(), after.splitlines(), n=2, lineterm=""))[3:]
    return "".join(" ...\n" if line.startswith("@@") else f"{line}\n" for line in lines) or "unchanged\n"


def _update(file):
    texts = (
        f"=== {each.title}\nrun: {each.name} on {each.stage} for {each.target}{each.options}\n"
        f"{each.source}---\n{outcome(each)}"
        for each in read_cases(file)
    )
    file.write_text("\n".join(texts), encoding="utf-8")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        _update(Path(name))
