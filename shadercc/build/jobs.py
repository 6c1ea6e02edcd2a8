"""One source, read and lifted once, translated for each of its targets."""

from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from shadercc.api import load, translate
from shadercc.targets.target import LANGUAGES, Target


class Request(NamedTuple):
    target: Target
    entry_point: str | None = None

    def paths(self, source: PurePath) -> tuple[PurePath, PurePath]:
        """Where the code and the reflection of a relative source path go, under the output folder."""
        folders = ("__" if part == ".." else part for part in source.parent.parts if part != source.anchor)
        entry = "".join(f".{part}" for part in (self.entry_point or "").split(":") if part)
        stem = PurePath(self.target.name, *folders, source.name + entry.replace("/", "_").replace("\\", "_"))
        extension = LANGUAGES[self.target.language].extension
        return stem.with_name(f"{stem.name}.{extension}"), stem.with_name(f"{stem.name}.json")


class Job(NamedTuple):
    source: Path
    requests: Sequence[Request]
    include_path: Sequence[Path] = ()


class Product(NamedTuple):
    code: bytes
    reflection: bytes


def run(job: Job) -> tuple[list[Product], list[str]]:
    """A product for each request, and each warning once. If any target fails, all do."""
    module = load(job.source, include_path=job.include_path)
    results = [translate(module, *request) for request in job.requests]
    products = [
        Product(
            each.code.encode() if isinstance(each.code, str) else each.code,
            each.reflection.to_json().encode(),
        )
        for each in results
    ]
    return products, list(dict.fromkeys(warning for each in results for warning in each.warnings))
