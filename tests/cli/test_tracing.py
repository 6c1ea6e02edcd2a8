"""`--dump-ir-after` and `--time-passes`."""

import re
from pathlib import Path

import pytest

from shadercc.cli import main
from shadercc.ir.nodes import InvalidIRError
from shadercc.ir.ops import Op
from shadercc.targets.msl.operations.functions import FUNCTIONS
from tests.support.shaders import kernel

COMPILE = ["compile", "a.spvasm", "-t", "msl30", "-o", "a.metal"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    body = "%x = OpLoad %int %at_0 %y = OpIMul %int %x %x OpStore %at_1 %y"
    Path("a.spvasm").write_text(kernel(body))


def dumps(text):
    return dict(re.findall(r"^; a.spvasm for msl30, after (\w+)\n((?:.+\n)+)", text, re.MULTILINE))


@pytest.mark.parametrize("workers", [[], ["-j", "1"]], ids=["in this process", "in a worker"])
def test_the_ir_is_dumped_after_each_named_pass(workers, capfd):
    assert main([*COMPILE, *workers, "--dump-ir-after", "lift", "--dump-ir-after", "lower_operations"]) == 0
    found = dumps(capfd.readouterr().err)
    assert list(found) == ["lift", "lower_operations"]
    assert ": int = mul" in found["lift"]
    assert ": uint = mul" in found["lower_operations"]


def test_a_stored_result_is_traced_too_and_the_code_is_the_same(capfd):
    assert main([*COMPILE, "--store", "store"]) == 0
    code = Path("a.metal").read_bytes()
    assert main([*COMPILE, "--store", "store", "--dump-ir-after", "all", "--time-passes"]) == 0
    printed = capfd.readouterr().err
    timed = re.findall(r"^ +[\d.]+ ms +\d+%  (\w+)$", printed, re.MULTILINE)
    assert timed == [*dumps(printed), "print"]
    assert {"lift", "inline_values"} < set(timed)
    assert Path("a.metal").read_bytes() == code


def test_the_dumps_before_a_refusal_are_printed(capfd):
    double = "%x = OpLoad %int %at_0 %y = OpConvertSToF %wide %x %z = OpConvertFToS %int %y OpStore %at_1 %z"
    Path("a.spvasm").write_text(kernel(double, "%wide = OpTypeFloat 64"))
    assert main([*COMPILE, "--dump-ir-after", "lift"]) == 1
    assert "float64 = convert" in dumps(capfd.readouterr().err)["lift"]


def test_a_misspelt_pass_is_an_error(capfd):
    assert main([*COMPILE, "--dump-ir-after", "inline_value"]) == 2
    assert "no pass called 'inline_value' has run; did you mean 'inline_values'?" in capfd.readouterr().err


def test_the_dumps_before_an_internal_error_are_printed(monkeypatch, capfd):
    monkeypatch.delitem(FUNCTIONS, Op.ABS)
    body = "%x = OpLoad %int %at_0 %y = OpExtInst %int %glsl SAbs %x OpStore %at_1 %y"
    Path("a.spvasm").write_text(kernel(body))
    with pytest.raises(InvalidIRError, match="ABS has reached a printer that has no name for it"):
        main([*COMPILE, "--dump-ir-after", "lift"])
    assert "= abs" in capfd.readouterr().err
