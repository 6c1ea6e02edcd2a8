"""Resolves the includes of assembly before parsing, so that an exceeded limit is reported at once."""

from collections.abc import Iterator
from typing import NamedTuple

from shadercc.sources.includes import Includes, Tally
from shadercc.sources.limits import MAX_FILE_SIZE
from shadercc.spirv.assembly.text import AssemblyText


class Segment(NamedTuple):
    """A range of one file's text that has no #include in it."""

    source: AssemblyText
    start: int
    end: int


def segments(data: bytes, file: str, includes: Includes) -> list[Segment]:
    """Returns the segments of a file and of its includes, in the order in which they are assembled."""
    tally = Tally(len(data), MAX_FILE_SIZE)

    def walk(source: AssemblyText, open_files: tuple[str, ...]) -> Iterator[Segment]:
        start = source.start
        for directive in source.includes():
            yield Segment(source, start, directive.start())
            name, position, start = directive[1][1:-1], directive.start(1), directive.end()
            found = includes.find(name, source.file)
            if found is None:
                raise source.error(position, includes.not_found(name, source.file))
            path, content = found
            if path in open_files:
                raise source.error(position, f"'{name}' includes itself, through this line")
            if excess := tally.add(len(content), len(open_files)):
                raise source.error(position, excess)
            yield from walk(AssemblyText(content, path), (*open_files, path))
        yield Segment(source, start, len(source.text))

    return list(walk(AssemblyText(data, file), (file,)))
