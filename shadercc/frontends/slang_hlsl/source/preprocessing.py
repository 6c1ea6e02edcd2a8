"""Runs Slang's preprocessor, and finds the source location of each token in its output.

That output has no line numbers. So each file gets a numbered mark before every statement, and the tokens
between two marks are matched with those that the file has there.
"""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from shadercc.errors import Message
from shadercc.frontends import slang
from shadercc.frontends.hlsl.syntax.tokens import PACKING, STRING, TOKEN, Token, split
from shadercc.frontends.logs import check_code_size, outcome, parse_log
from shadercc.frontends.recipe import STAGES, Recipe
from shadercc.frontends.slang_hlsl.messages import without_ordinary_warnings
from shadercc.frontends.slang_hlsl.source.outer_includes import OuterIncludes
from shadercc.sources.file_system import Reader, clean_path
from shadercc.sources.includes import Includes
from shadercc.sources.reading import as_saved

_MARK = "shadercc_mark_"
_MARKS = re.compile(rf"{_MARK}\d+ ?")
_COMMENT = r"//(?:\\\r?\n|[^\n])*+|/\*(?s:.*?)(?:\*/|\Z)"
_PIECE = re.compile(
    rf"(?P<skipped>{_COMMENT}|\\\r?\n|\n)|(?P<directive>\#(?:{STRING}|{_COMMENT}|\\\r?\n|[^\n])*+)|{TOKEN}"
)
_PACK_MATRIX = re.compile(r"#\s*pragma\s+pack_matrix\s*\(\s*(row_major|column_major)\s*\)")
_ANGLED = re.compile(r"#[ \t]*include[ \t]*<[^>\n]*>")
_LINE = re.compile(r'#\s*line\s+(\d{1,9})(?:[ \t]+"(.*)")?')
_STAGE_NUMBERS = {"ps": 0, "vs": 1, "gs": 2, "hs": 3, "ds": 4, "cs": 5, "lib": 6, "ms": 13, "as": 14}
_STAGE_NAMES = "PIXEL VERTEX GEOMETRY HULL DOMAIN COMPUTE LIBRARY MESH AMPLIFICATION"
_LONGEST_TO_ALIGN = 400


def preprocess(recipe: Recipe, read: Reader, includes: Includes) -> tuple[list[Token], tuple[Message, ...]]:
    """Preprocesses a source, and returns its tokens and the warnings."""
    statements: list[list[Token]] = []
    outer = OuterIncludes(read, includes)

    def read_marked(path: str) -> bytes | None:
        if (content := read(path)) is None:
            return outer.stand_in(path)
        text = as_saved(content, path).decode("utf-8-sig", "replace")
        outer.enter(path, text)
        return "".join(_marked(text, clean_path(path), statements)).encode()

    words = [*slang.file_arguments(recipe), "-E", *_predefined(recipe)]
    output, log, _ = slang.run(
        [*words, *slang.preprocessor_arguments(recipe, includes)], includes.files.with_reader(read_marked)
    )
    if any(each.severity == "error" for each in parse_log(log, recipe.file, lambda _: None)):
        output = None  # with -E, Slang succeeds whatever it reports
    text, warnings, *_ = outcome(output, without_ordinary_warnings(log), recipe.file, read)
    check_code_size(re.sub(_MARKS.pattern.encode(), b"", text), recipe.file)
    return list(_located(split(text.decode(errors="replace")), statements, recipe.file)), warnings


def _predefined(recipe: Recipe) -> Iterator[str]:
    """Yields flags that define DXC's predefined macros, which a source may test."""
    stage = recipe.compiled_stage
    macros = dict(
        zip((f"__SHADER_STAGE_{e}" for e in _STAGE_NAMES.split()), _STAGE_NUMBERS.values(), strict=True)
    )
    macros["__SHADER_TARGET_STAGE"] = _STAGE_NUMBERS[STAGES[stage].profile if stage else "lib"]
    macros |= {"__SHADER_TARGET_MAJOR": 6, "__SHADER_TARGET_MINOR": 8, "__spirv__": 1}
    macros |= {"__HLSL_VERSION": recipe.hlsl_version or 2021}
    macros |= {"__HLSL_ENABLE_16_BIT": 1} if recipe.hlsl_16bit_types else {}
    return (f"-D{name}={value}" for name, value in macros.items())


def _marked(text: str, file: str, statements: list[list[Token]]) -> Iterator[str]:
    """Yields the text with marks inserted, and adds the tokens that follow each mark to `statements`."""
    line, line_start, copied, needs_mark = 1, 0, 0, True
    for match in _PIECE.finditer(text):
        piece, start = match[0], match.start()
        if match.lastgroup == "directive":
            needs_mark = True
            if packing := _PACK_MATRIX.match(piece):
                yield text[copied:start] + PACKING + packing[1] + "\n" * piece.count("\n")
                copied = match.end()
            elif (include := _ANGLED.match(piece)) and "\\" in include[0]:  # which Slang's lexer refuses
                yield text[copied:start] + include[0].replace("\\", "/")
                copied = start + include.end()
            elif renumbering := _LINE.match(piece):
                line, file = int(renumbering[1]) - 1, renumbering[2] or file
        elif not match.lastgroup:
            if needs_mark:
                yield f"{text[copied:start]} {_MARK}{len(statements)} "
                copied = start
                statements.append([])
            statements[-1].append(Token(piece, file, line, start - line_start + 1))
            needs_mark = piece in (";", "{", "}")
        if "\n" in piece:
            line, line_start = line + piece.count("\n"), start + piece.rindex("\n") + 1
    yield text[copied:]


def _located(words: list[str], statements: list[list[Token]], file: str) -> Iterator[Token]:
    written, given = [Token("", file, 1, 1)], list[str]()
    for word in words:
        if _MARKS.fullmatch(word) and (number := int(word.removeprefix(_MARK))) < len(statements):
            yield from _aligned(given, written)
            written, given = statements[number], []
        else:
            given.append(_MARKS.sub("", word) if word[0] == '"' else word)
    yield from _aligned(given, written)


def _aligned(given: list[str], written: list[Token]) -> Iterator[Token]:
    """Locates output tokens by matching them with the written ones.

    An expansion gets its macro's location.
    """
    texts = [each.text for each in written]
    if given == texts:
        yield from written
    elif max(len(given), len(texts)) > _LONGEST_TO_ALIGN:
        yield from (written[0]._replace(text=each) for each in given)
    else:
        for kind, start, end, first, last in SequenceMatcher(
            None, texts, given, autojunk=False
        ).get_opcodes():
            nearest = written[min(start, len(written) - 1)]
            replaced = (nearest._replace(text=each) for each in given[first:last])
            yield from written[start:end] if kind == "equal" else replaced
