import subprocess
from pathlib import Path

import pytest

from tests.support.native import tool

CHECK_MSL = Path(__file__).parents[2] / "check-msl"


@pytest.fixture
def assert_accepted(tmp_path):
    """A function that checks that clang accepts a translation, with the stand-in for Metal's library."""
    tool("clang", "--version")

    def check(result):
        (path := tmp_path / "shader.metal").write_text(result.code)
        version = "--version={}.{}".format(*result.reflection.target.removeprefix("msl"))
        done = subprocess.run([CHECK_MSL, version, path], capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")

    return check
