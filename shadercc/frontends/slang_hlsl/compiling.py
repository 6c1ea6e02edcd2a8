"""Compiles the respelled source with Slang, and reports errors at the user's locations."""

import re

from shadercc.frontends import slang
from shadercc.frontends.hlsl.intrinsics import overloads
from shadercc.frontends.hlsl.syntax.source import HlslType, ParsedHlsl
from shadercc.frontends.hlsl.syntax.tokens import Token
from shadercc.frontends.logs import Compiled, outcome, parse_log
from shadercc.frontends.recipe import Recipe
from shadercc.frontends.slang_hlsl.messages import without_ordinary_warnings
from shadercc.frontends.slang_hlsl.source.prelude import PRELUDE, prelude
from shadercc.frontends.slang_hlsl.source.rendering import RenderedSource
from shadercc.frontends.slang_hlsl.source.spelling import respelled
from shadercc.sources.file_system import FileSystem, Reader

# The languages to try, by HLSL version. Compiled as Slang, a loop's variable ends with the loop. Compiled
# as HLSL, it stays in scope, as in HLSL 2018.
_LANGUAGES = {2021: ("slang",), 2018: ("hlsl", "slang"), None: ("slang", "hlsl")}
_GENERATED_PREFIXES = re.compile(r"\bshadercc_|SLANG_ParameterGroup_")


def run_slang(recipe: Recipe, tokens: list[Token], source: ParsedHlsl, read: Reader) -> Compiled:
    spelled, definitions = respelled(tokens, source, recipe)
    rendered, logs = RenderedSource(spelled), []
    text = f'{rendered.text}#line 1 "{PRELUDE}"\n{prelude(rendered.text)}\n{definitions}{overloads(source)}'
    for language in _LANGUAGES[recipe.hlsl_version]:
        binary, log = _run(recipe._replace(language=language), text.encode())
        log = _with_user_locations(log, rendered, recipe.file)
        if binary is not None:
            return outcome(binary, log, recipe.file, read)
        logs.append(log)
    log = min(logs, key=lambda each: each.count(": error: "))
    if "1 column or row" in log or "features that are not available" in log:
        _refuse_single_row_or_column(tokens)
    if "unexpected member flavor" in log:
        _refuse_inheritance(source)
    return outcome(None, log, recipe.file, read)


def _run(recipe: Recipe, text: bytes) -> tuple[bytes | None, str]:
    words = [*slang.entry_arguments(recipe, text), *slang.target_arguments(recipe)]
    words += ["-preserve-params", "-fspv-reflect", "-fvk-use-dx-layout", "-unscoped-enum"]
    words += ["-fvk-use-dx-position-w"] * (recipe.hlsl_layout == "direct3d")
    words += ["-disable-short-circuit"] * (recipe.hlsl_version == 2018)
    return slang.run(words, FileSystem(lambda _: text))[:2]


def _with_user_locations(log: str, rendered: RenderedSource, file: str) -> str:
    """Rewrites Slang's log with locations in the user's files, one message on each line."""
    lines = []
    for each in parse_log(without_ordinary_warnings(log), file, lambda _: None):
        location = rendered.original(each.location)
        if location or each.severity == "error":  # a warning about the prelude is not the user's concern
            cause = _GENERATED_PREFIXES.sub("", each.cause)
            lines.append(f"{location or file}: {each.severity}: {cause}\n")
    return "".join(lines)


def _refuse_single_row_or_column(tokens: list[Token]) -> None:
    """Reports a matrix of one row or column at its location, which Slang's own message lacks."""
    for each in tokens:
        if HlslType(each.text).is_single_row_or_column:
            raise each.refusal(f"Slang cannot compile {each.text}, a matrix of one row or one column")


def _refuse_inheritance(source: ParsedHlsl) -> None:
    """Reports a global that holds a derived struct. Slang's own message has neither cause nor location."""
    for each in source.globals:
        type = each.type.element or each.type
        if source.bases.keys() & {type.name, *(member.type.name for member in source.members_within(type))}:
            raise each.token.refusal(f"Slang cannot read '{each.name}', which holds a struct that inherits")
