"""Follows the includes of assembly before any of it is parsed, so that too much is refused at once."""

from collections.abc import Iterator
from typing import NamedTuple

from shadercc.sources.includes import Includes, Tally
from shadercc.sources.limits import MAX_FILE_SIZE
from shadercc.spirv.assembly.text import Text


class Passage(NamedTuple):
    """A stretch of one file with no #include in it."""

    source: Text
    start: int
    end: int


def passages(data: bytes, file: str, includes: Includes) -> list[Passage]:
    tally = Tally(len(data), MAX_FILE_SIZE)

    def walk(source: Text, open_files: tuple[str, ...]) -> Iterator[Passage]:
        start = source.start
        for directive in source.includes():
            yield Passage(source, start, directive.start())
            name, position, start = directive[1][1:-1], directive.start(1), directive.end()
            found = includes.find(name, source.file)
            if found is None:
                raise source.error(position, includes.not_found(name, source.file))
            path, content = found
            if path in open_files:
                raise source.error(position, f"'{name}' includes itself, through this line")
            if excess := tally.add(len(content), len(open_files)):
                raise source.error(position, excess)
            yield from walk(Text(content, path), (*open_files, path))
        yield Passage(source, start, len(source.text))

    return list(walk(Text(data, file), (file,)))
