"""Writes outputs so that nothing ever reads half of one."""

import os
from pathlib import Path


def write_if_changed(path: Path, content: bytes) -> None:
    """An unchanged file keeps its time, so that nothing which watches it has to run."""
    if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
        path.write_bytes(content)
    elif not path.exists() or path.read_bytes() != content:
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_name(f".{path.name}.{os.getpid()}.tmp")
        try:
            unfinished.write_bytes(content)
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)
