"""Random histories of a project, after each step of which real scons gives what a clean build would.

For a long run: python -m tests.scons.test_histories STEPS SEED
"""

import contextlib
import io
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from shadercc.cli import main
from tests.support.builds.projects import Project

STEPS_IN_A_HISTORY = 20
VERTEX = '#version 450\n#include "common.h"\nlayout(location = 0) out float v;\nvoid main() {{ v = K + {}; }}'
FRAGMENT = """#version 450
#include "common.h"
layout(location = 0) in float v; layout(location = 0) out vec4 o;
{}
void main() {{ o = vec4(v * K * D + A);
#if A == 2
o.x += {};
#endif
}}"""
TERMS = ["1.0", "2.0", "/* a remark\n*/ 1.0", "typo", "gl_PointCoord.x", "float(A)"]
TEXTS = {
    "fx/p.vert": [VERTEX.format(each) for each in (*TERMS[:4], "A")],
    "fx/p.frag": [
        *(FRAGMENT.format("", each) for each in TERMS),
        FRAGMENT.format("#if A == 2\nlayout(binding = 0) uniform U { float u; };\n#endif", "u"),
    ],
    "include/common.h": ["#define K 3.0", "#define K 4.0", "// a remark\n#define K 3.0", "#include <deep.h>"],
    "include/deep.h": ["#define K 5.0", "#define K 6.0", "#error broken"],
    "fx/common.h": [None, "#define K 7.0"],  # which shadows the other
}
OPTIONS = {
    "values": [[1, 2], [2, 1], [1], [1, 2, 3]],
    "define": [1, 2],
    "flip_y": [False, True],
    "targets": [["spirv", "wgsl"], ["wgsl"], ["glsl450", "wgsl"]],
    "decider": ["content", "make"],
    "is_cached": [False, True],
    "has_files": [True, False],
}
SCRIPT = """import os
if {is_cached}: CacheDir("cache")
env.Decider({decider!r})
nodes = env.ShaderProgram("p", ["fx/p.vert", {fragment!r}], variants=Variants({{"A": {values}}}),
    targets={targets}, defines={{"D": {define}}},
    options={{"flip_y": {flip_y}}}, SHADEROUT="#out" if {has_files} else None)
pack = env.ShaderPack("build/p.pack", nodes)
copy = env.Clone()
copy.Decider("content")
last = copy.Command("build/copy.pack", pack, Copy("$TARGET", "$SOURCE"))
if "die" in ARGUMENTS: env.AlwaysBuild(env.Alias("die", last, lambda target, source, env: os._exit(9)))
"""


class History(RuleBasedStateMachine):
    steps = 0

    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp())
        self.project = Project(self.root / "project")
        self.state = {name: choices[0] for name, choices in (TEXTS | OPTIONS).items()} | {
            "fragment": "fx/p.frag"
        }
        self.past, self.keeps_times = [], False
        self.save(self.project)

    def teardown(self):
        shutil.rmtree(self.root, ignore_errors=True)

    def save(self, project):
        texts = {name: self.state[name] for name in TEXTS} | {"fx/p.frag": None, "fx/q.frag": None}
        texts[self.state["fragment"]] = self.state["fx/p.frag"]
        for name, text in texts.items():
            if text is None:
                (project.folder / name).unlink(missing_ok=True)
            elif not (project.folder / name).exists() or project.read(name) != text:
                project.write(name, text)
                if self.keeps_times:
                    os.utime(project.folder / name, (1e9, 1e9))
        project.script(SCRIPT.format(**self.state), '["wgsl"]')

    def change(self, name, value):
        self.past.append(dict(self.state))
        self.state[name] = value
        self.save(self.project)

    edits = st.sampled_from([(name, each) for name, choices in TEXTS.items() for each in choices])

    @rule(edit=edits, keeps_times=st.booleans())
    def edit(self, edit, keeps_times):
        self.keeps_times = keeps_times
        self.change(*edit)

    @rule(option=st.sampled_from([(name, each) for name, choices in OPTIONS.items() for each in choices]))
    def change_an_option(self, option):
        self.change(*option)

    @rule()
    def rename(self):
        self.change("fragment", "fx/q.frag" if self.state["fragment"] == "fx/p.frag" else "fx/p.frag")

    @precondition(lambda self: self.past)
    @rule()
    def revert(self):
        self.state = self.past.pop()
        self.save(self.project)

    @rule(edit=edits, how=st.sampled_from(["-i", "die", 0.2, 0.35, 0.5, 0.7]), reverts=st.booleans())
    def build_badly(self, edit, how, reverts):
        """Builds with errors ignored, or kills the build at its end or after some seconds."""
        self.change(*edit)
        with self.project.start(*{"-i": ["-i"], "die": ["die=1", "die"]}.get(how, ["-j2"])) as build:
            if isinstance(how, float):
                time.sleep(how)
                build.kill()
            build.communicate()
        if reverts:
            self.revert()

    @rule(
        pattern=st.sampled_from(["out/*/*/*/*", "build/p.pack", ".shadercc/store*", ".shadercc/records/*"]),
        at=st.integers(0, 30),
        deletes=st.booleans(),
    )
    def damage(self, pattern, at, deletes):
        if found := sorted(self.project.folder.glob(pattern)):
            path = found[at % len(found)]
            data = path.read_bytes()
            path.unlink() if deletes else path.write_bytes(data[:-99] + data[-99:].swapcase()[::-1])

    def clean_build(self):
        """Builds with the command line, in a new folder and with no store."""
        shutil.rmtree(self.root / "clean", ignore_errors=True)
        clean, state = Project(self.root / "clean"), self.state
        self.save(clean)
        flags = [
            "fx/p.vert",
            state["fragment"],
            "--program=p",
            "-Iinclude",
            f"-DD={state['define']}",
            "--store=",
        ]
        flags += [f"--variant=A={','.join(map(str, state['values']))}", f"--option=flip_y={state['flip_y']}"]
        flags += (f"-t{each}" for each in state["targets"])
        with contextlib.chdir(clean.folder), contextlib.redirect_stderr(io.StringIO()):
            has_failed = main(["compile", *flags, "-o", "out"]) != 0
            for name in () if has_failed else ("p", "copy"):
                assert main(["pack", "create", *flags, "-o", f"build/{name}.pack"]) == 0
        return has_failed, clean.outputs()

    @invariant()
    def equals_a_clean_build(self):
        History.steps += 1
        has_failed, expected = self.clean_build()
        self.project.scons("-k", "-j2", status=2 * has_failed)
        found = self.project.outputs()
        if not self.state["has_files"]:
            found, expected = (
                {name: e for name, e in each.items() if name[:4] != "out/"} for each in (found, expected)
            )
        # What has failed keeps its last good files, and the build says that it has failed.
        assert {name: found.get(name) for name in expected} == expected if has_failed else found == expected


def run(histories, number):
    chosen = settings(
        max_examples=histories, stateful_step_count=STEPS_IN_A_HISTORY, deadline=None, database=None,
        suppress_health_check=list(HealthCheck), phases=[Phase.generate],
    )  # fmt: skip
    run_state_machine_as_test(seed(number)(History), settings=chosen)


@pytest.mark.usefixtures("shaderc")
def test_every_step_of_a_history_gives_a_clean_builds_outputs():
    run(3, 0)
    assert History.steps > STEPS_IN_A_HISTORY


if __name__ == "__main__":
    steps, number = map(int, sys.argv[1:])
    while History.steps < steps:
        run(10, number := number * 1000 + 1)
        print(f"{History.steps} steps", flush=True)
