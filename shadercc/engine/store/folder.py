"""Where the store lies, and how large it may grow."""

from contextlib import suppress
from pathlib import Path

STORE_FOLDER = ".shadercc"
STORE_SIZE = 2048  # MiB


def make_store_folder(folder: Path) -> None:
    with suppress(FileExistsError):  # one that was there before may hold what Git should see
        folder.mkdir(parents=True)
        (folder / ".gitignore").write_text("*\n")
