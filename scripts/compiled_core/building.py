"""Compiles the core with mypyc. `python -m scripts.compiled_core.building FOLDER` puts the result there."""

import os
import sys
from pathlib import Path

from scripts.compiled_core.staging import stage
from shadercc.engine.store.fingerprint import COMPILED_SOURCES, source_digests

ROOT = Path(__file__).parents[2]
PACKAGES = ("spirv", "ir", "lift", "reflect", "passes", "targets")
EXCLUDED = {
    "spirv/assembly/lexer.py": "PLY reads its rules from the code objects and docstrings of functions",
    "spirv/assembly/parser.py": "PLY reads its rules from the code objects and docstrings of functions",
    "reflect/model.py": "its classes are public, and their pickles must be the same in both builds",
    "reflect/records.py": "it has the base of those classes",
    "targets/backend.py": "it copies its objects, and the tests of passes patch its functions",
    "targets/options.py": "its classes are public, and their annotations are read at run time",
    "targets/option_values.py": "it checks users' values, which may be of any type",
    "targets/target.py": "it checks users' values, which may be of any type",
}
# Code that mypy takes to be unreachable is compiled to raise an error.
_MYPY_OPTIONS = (
    "--config-file=",
    "--follow-imports=silent",
    "--ignore-missing-imports",
    "--warn-unreachable",
)


def compiled_files() -> list[str]:
    """Lists the files to compile. An `__init__.py` stays plain, so that packages import as usual."""
    package = ROOT / "shadercc"
    files = (each for name in PACKAGES for each in (package / name).rglob("*.py") if each.stem != "__init__")
    names = sorted(each.relative_to(package).as_posix() for each in files)
    return [f"shadercc/{each}" for each in names if each not in EXCLUDED]


def record_of_sources(root: Path) -> str:
    """Makes the file from which the fingerprint learns what was compiled."""
    files, digests = compiled_files(), source_digests(str(root / "shadercc"))
    return "".join(f"{name} {digests[name]}\n" for name in sorted(digests) if f"shadercc/{name}" in files)


def build(folder: Path) -> None:
    """Fills `folder`/lib with what a wheel needs besides the plain package."""
    from mypyc.build import mypycify
    from setuptools import setup

    files = compiled_files()
    stage(ROOT, files, folder)
    record = record_of_sources(ROOT)
    os.chdir(folder)
    # One library lets calls between modules be direct. Each module still starts only when it is imported.
    extensions = mypycify(
        [*_MYPY_OPTIONS, *files],
        group_name="shadercc_core",  # inside the package, it would give modules a wrong `__file__`
        opt_level=os.environ.get("MYPYC_OPT_LEVEL", "1"),  # most of the time goes to CPython in any case
        debug_level="0",
    )
    command = ["--quiet", "build_ext", "--build-lib=lib", f"--parallel={os.cpu_count() or 1}"]
    setup(name="core", packages=[], ext_modules=extensions, script_args=command)
    Path("lib/shadercc", COMPILED_SOURCES).write_text(record, "utf-8")


if __name__ == "__main__":
    build(Path(sys.argv[1]).resolve())
