"""Installs shadercc with its compiled core in a fresh virtual environment, and checks that build.

It runs the quick tests and those of the limits, and compares what `tests/outputs.py` prints in both builds.
The tests' compilers must be on the path: `source tests/tools.sh` puts them there.
"""

import argparse
import difflib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

from scripts.compiled_core.building import ROOT

_MUTATIONS = "1000"
# The checkout must not be on the path, or its plain package would be tested.
_ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m scripts.compiled_core.check", description=__doc__)
    parser.add_argument("venv", type=Path, help="the virtual environment to make, which is kept")
    parser.add_argument("--reuse", action="store_true", help="check what an earlier run installed there")
    options = parser.parse_args()
    python = options.venv.absolute() / ("Scripts" if os.name == "nt" else "bin") / "python"
    if not options.reuse:
        if options.venv.exists():
            parser.error(f"{options.venv} exists; remove it, or give --reuse")
        venv.create(options.venv, with_pip=True)
        # The shader tools' libraries would replace those of pip and the C compiler.
        _run(
            ROOT,
            python,
            "-m",
            "pip",
            "install",
            ".[quick-test]",
            HATCH_BUILD_HOOKS_ENABLE="1",
            LD_LIBRARY_PATH="",
        )
    with TemporaryDirectory() as folder:
        checkout = _checkout_around_installation(python, Path(folder))
        if "compiled with mypyc" not in _output(checkout, python, "-m", "shadercc", "doctor"):
            sys.exit("the core is not compiled")
        _run(checkout, python, "-m", "pytest", "--quick", SHADERCC_NO_SKIPS="1")
        _run(checkout, python, "-m", "pytest", "tests/lift/test_limits.py", "-k", "large_module or too_large")
        plain, compiled = (
            _output(each, python, "-m", "tests.outputs", _MUTATIONS).splitlines() for each in (ROOT, checkout)
        )
    differences = list(difflib.unified_diff(plain, compiled, "plain", "compiled", n=0, lineterm=""))
    print("\n".join(differences) or f"All {len(plain):,} outcomes are the same in both builds.")
    return bool(differences)


def _checkout_around_installation(python: Path, folder: Path) -> Path:
    """Copies the checkout, with the installed package in place of its own."""
    installed = _output(folder, python, "-c", "import shadercc; print(shadercc.__path__[0])").strip()
    checkout = shutil.copytree(ROOT, folder / "checkout", ignore=shutil.ignore_patterns(".*", "build"))
    shutil.rmtree(checkout / "shadercc")
    shutil.copytree(installed, checkout / "shadercc")
    return checkout


def _run(folder: Path, *command: str | Path, **variables: str) -> None:
    if status := subprocess.run(command, cwd=folder, env=_ENVIRONMENT | variables).returncode:
        sys.exit(status)


def _output(folder: Path, *command: str | Path) -> str:
    return subprocess.check_output(command, cwd=folder, env=_ENVIRONMENT, encoding="utf-8")


if __name__ == "__main__":
    sys.exit(main())
