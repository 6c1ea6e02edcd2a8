"""The store's default folder and size."""

from contextlib import suppress
from pathlib import Path

STORE_FOLDER = ".shadercc"
STORE_SIZE = 2048  # MiB


def make_store_folder(folder: Path) -> None:
    with suppress(FileExistsError):  # an existing folder may hold files that Git should see
        folder.mkdir(parents=True)
        (folder / ".gitignore").write_text("*\n")
