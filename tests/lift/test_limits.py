"""A module is translated up to each limit and refused past it, within a gigabyte of memory."""

import os
import re
import resource
import subprocess
import sys
from pathlib import Path

import pytest

import shadercc
from shadercc.sources import limits as file_limits
from shadercc.spirv import limits
from tests.support.generators import large_modules as large
from tests.support.shaders import on_compute_targets, run_ints

TARGETS = ("essl310", "hlsl50", "msl30", "wgsl")


def compile_capped(folder, text, targets):
    (folder / "large.spvasm").write_text(text)
    flags = [each for target in targets for each in ("-t", target)]
    return subprocess.run(
        [sys.executable, "-m", "shadercc", "compile", "large.spvasm", "-o", "out", *flags],
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=600,
        env=os.environ | {"SHADERCC_CHECK_IR": ""},  # it would take several times as long
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30)),
    )


def named(case):
    return getattr(case, "__name__", None)


@pytest.mark.parametrize(
    ("make", "size"),
    [
        (large.nested_branches, (limits.MAX_NESTING,)),
        (large.nested_loops, (200,)),
        (large.nested_calls, (limits.MAX_NESTING,)),
        (large.nested_calls, (60, 2)),
        (large.chain, (100_000,)),
        (large.falling_switch, (5000,)),
        (large.null_array, (10**6,)),
        (large.nested_structs, (limits.MAX_TYPE_DEPTH - 1,)),
        (large.nested_structs, (14, 2)),
        (large.nested_arrays, (29,)),
        (large.nested_constants, (12,)),
        (large.computed_constants, (1000,)),
        (large.buffer_of_arrays, (25,)),
    ],
    ids=named,
)
@pytest.mark.hlsl_not_compiled("FXC and DXC take minutes on shaders of these sizes")
def test_a_large_module_is_translated_to_text_of_bounded_size(tmp_path, make, size):
    done = compile_capped(tmp_path, make(*size), TARGETS)
    assert done.returncode == 0, done.stderr
    sizes = [each.stat().st_size for each in tmp_path.glob("out/*/*") if each.suffix != ".json"]
    assert len(sizes) == len(TARGETS) and max(sizes) < 2_000_000


@pytest.mark.parametrize(
    ("make", "size", "cause"),
    [
        (large.nested_branches, (3000,), "nested more than 1023 deep"),
        (large.nested_calls, (5000,), "nested more than 1023 deep"),
        (large.nested_structs, (limits.MAX_TYPE_DEPTH,), "types are nested more than 255 deep"),
        (large.nested_structs, (20_000,), "depend on each other more than 1023 deep"),
        (large.computed_constants, (20_000,), "depend on each other more than 1023 deep"),
        (large.nested_structs, (40, 2), "more than 65,536 members"),
        (large.nested_arrays, (60,), "the limit is 1,073,741,824"),
        (large.null_array, (2**31 - 1,), "the limit is 1,073,741,824"),
        (large.nested_constants, (29,), "list more than 1,048,576 parts"),
        (large.descriptor_array, (10**8,), "more than 1,048,576 descriptors"),
        (large.ignoring_calls, (40,), "takes over 262,144 instructions"),
        (large.calls_with_paths, (24,), "more than 262,144 instructions"),
    ],
    ids=named,
)
def test_a_module_that_is_too_large_is_refused_with_the_limit_and_the_line(tmp_path, make, size, cause):
    done = compile_capped(tmp_path, make(*size), ["hlsl68"])
    assert done.returncode == 1
    assert re.search(rf"large\.spvasm:\d+:\d+: error: .*{cause}", done.stderr), done.stderr


@pytest.mark.parametrize(("depth", "outcome"), [(limits.MAX_NESTING, "translated"), (3000, "1023 deep")])
def test_a_large_module_does_not_overflow_the_small_stack_of_a_thread(depth, outcome):
    program = """import shadercc, sys, threading
def translate():
    try:
        shadercc.translate(shadercc.loads(sys.stdin.read()), "wgsl")
        print("translated")
    except shadercc.ShaderError as error:
        print(error.cause)
threading.stack_size(1 << 20)
threading.Thread(target=translate).start()"""
    environment, text = os.environ | {"SHADERCC_CHECK_IR": ""}, large.nested_branches(depth)
    said = subprocess.check_output([sys.executable, "-c", program], input=text, text=True, env=environment)
    assert said.endswith(f"{outcome}\n")


@on_compute_targets
@pytest.mark.parametrize(
    ("text", "given", "wanted"),
    [
        (large.nested_branches(60), 41, 41),
        (large.nested_loops(20), 33, 33),
        (large.nested_calls(20), 0, 7),
        (large.chain(1000), 3, 3003),
        (large.falling_switch(60), 17, 43),
        (large.null_array(2000), 5, 7),
        (large.null_array(2000), 1999, 0),
        (large.computed_constants(100), 0, 101),
    ],
    ids=range(8),
)
def test_the_same_shapes_compute_the_right_value(gl, target, text, given, wanted):
    binary = shadercc.translate(shadercc.loads(text), "spirv").code
    assert run_ints(gl, binary, target, [given, 0])[1] == wanted


def test_the_page_has_every_limit():
    page = (Path(__file__).parents[2] / "docs/limits.md").read_text(encoding="utf-8")
    values = {name: value for name, value in (vars(limits) | vars(file_limits)).items() if "MAX_" in name}
    numbers = [value >> 20 if name.endswith("_SIZE") else value for name, value in values.items()]
    assert [each for each in numbers if f"| {each:,} |" not in page] == []
