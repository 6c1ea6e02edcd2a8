"""Writes outputs so that nothing ever reads half of one."""

from pathlib import Path


def unfinished(path: Path) -> Path:
    """Always the same name, so that the next build finds what a killed one left."""
    return path.with_name(f".{path.name}.tmp")


def write_if_changed(path: Path, content: bytes) -> None:
    """An unchanged file keeps its time, so that nothing which watches it has to run."""
    if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
        path.write_bytes(content)
        return
    try:
        if not path.exists() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            unfinished(path).write_bytes(content)
            unfinished(path).replace(path)
    finally:
        unfinished(path).unlink(missing_ok=True)
