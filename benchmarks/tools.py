"""The command lines of shadercc and of the native tools."""

import os
import sys
from pathlib import Path

import shadercc

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
SHADERCC = [sys.executable, "-m", "shadercc"]
SCONS = [sys.executable, "-m", "SCons", "-Q", f"-j{CORES}"]
NINJA = ["ninja", f"-j{CORES}"]
GLSLC = ["glslc", "--target-env=vulkan1.1", "-Iinclude"]  # the version that shadercc compiles for

SUFFIXES = {"glsl450": "glsl", "essl310": "glsl", "hlsl60": "hlsl", "msl30": "metal"}
TARGETS = list(SUFFIXES)
TARGET_FLAGS = [word for target in TARGETS for word in ("-t", target)]
SPIRV_CROSS_FLAGS = {
    "glsl450": "--version 450 --no-es",
    "essl310": "--version 310 --es",
    "hlsl60": "--hlsl --shader-model 60",
    "msl30": "--msl --msl-version 30000",
    "reflection": "--reflect",
}

# Commands run in other folders, and must find the shadercc that this process has.
_PYTHON_PATH = [str(Path(shadercc.__file__).parents[1]), os.environ.get("PYTHONPATH")]
ENVIRONMENT = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, _PYTHON_PATH))}
