"""Links the `essl300` outputs of a folder in Chromium's WebGL 2: python -m tests.webgl_sweep FOLDER"""

import argparse
import sys
from collections import Counter
from pathlib import Path

import shadercc
from tests.support.emitted_essl import written_under
from tests.support.runners.webgl import is_beyond_the_device, open_webgl

_SOURCES = {".vert", ".frag", ".vs", ".fs", ".spv", ".spvasm"}


def translated(folder, language, counts):
    """Yields the path, code and stage of each translation, and counts the shaders that have none."""
    for path in sorted(each for each in folder.rglob("*") if each.suffix in _SOURCES):
        try:
            result = shadercc.translate(shadercc.load(path, language=language), "essl300")
        except shadercc.UnsupportedError:
            counts["refused"] += 1
        except shadercc.ShaderError:
            counts["not valid sources"] += 1
        else:
            yield path, result.code, result.reflection.stage


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--language", help="of the sources, such as 'opengl'")
    parser.add_argument("--outputs", action="store_true", help="the folder holds a build's outputs")
    arguments, counts = parser.parse_args(), Counter()
    folder = arguments.folder
    found = list(
        written_under(folder) if arguments.outputs else translated(folder, arguments.language, counts)
    )
    with open_webgl() as webgl:
        logs = webgl.errors([(code, stage) for _, code, stage in found])
    for (path, _, _), log in zip(found, logs, strict=True):
        counts["beyond the device" if is_beyond_the_device(log) else "rejected" if log else "linked"] += 1
        if log:
            print(f"{path}: {log.splitlines()[0]}")
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.items()))
    return bool(counts["rejected"]) or not found


if __name__ == "__main__":
    sys.exit(main())
