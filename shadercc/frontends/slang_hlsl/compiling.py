"""Has Slang compile the respelled source."""

from shadercc.frontends import slang
from shadercc.frontends.hlsl.syntax.source import Source, Type
from shadercc.frontends.hlsl.syntax.tokens import Token
from shadercc.frontends.logs import Compiled, outcome
from shadercc.frontends.recipe import Recipe
from shadercc.frontends.slang_hlsl.messages import placed
from shadercc.frontends.slang_hlsl.source.prelude import PRELUDE, prelude
from shadercc.frontends.slang_hlsl.source.rendering import Rendered
from shadercc.frontends.slang_hlsl.source.spelling import respelled
from shadercc.sources.file_system import FileSystem, Reader

# As Slang's own language, a loop's variable ends with the loop. As HLSL, it lives on as in HLSL 2018.
_LANGUAGES = {2021: ("slang",), 2018: ("hlsl", "slang"), None: ("slang", "hlsl")}


def run_slang(recipe: Recipe, tokens: list[Token], source: Source, read: Reader) -> Compiled:
    spelled, definitions = respelled(tokens, source, recipe)
    rendered, logs = Rendered(spelled), []
    text = f'{rendered.text}#line 1 "{PRELUDE}"\n{prelude(rendered.text)}\n{definitions}'
    for language in _LANGUAGES[recipe.hlsl_version]:
        binary, log = _run(recipe._replace(language=language), text.encode())
        log = placed(log, rendered, recipe.file)
        if binary is not None:
            return outcome(binary, log, recipe.file, read)
        logs.append(log)
    log = min(logs, key=lambda each: each.count(": error: "))
    if "1 column or row" in log or "features that are not available" in log:
        _refuse_thin_matrices(tokens)
    if "unexpected member flavor" in log:
        _refuse_inheritance(source)
    return outcome(None, log, recipe.file, read)


def _run(recipe: Recipe, text: bytes) -> tuple[bytes | None, str]:
    words = [*slang.entry_arguments(recipe, text), *slang.target_arguments(recipe)]
    words += ["-preserve-params", "-fspv-reflect", "-fvk-use-dx-layout", "-unscoped-enum"]
    words += ["-fvk-use-dx-position-w"] * (recipe.hlsl_layout == "direct3d")
    words += ["-disable-short-circuit"] * (recipe.hlsl_version == 2018)
    return slang.run(words, FileSystem(lambda _: text))[:2]


def _refuse_thin_matrices(tokens: list[Token]) -> None:
    """Slang's own message has no place."""
    for each in tokens:
        if Type(each.text).is_thin:
            raise each.refusal(f"Slang cannot compile {each.text}, a matrix of one row or one column")


def _refuse_inheritance(source: Source) -> None:
    """Slang's own message names neither the cause nor the place."""
    for each in source.globals:
        type = each.type.element or each.type
        if source.bases.keys() & {type.name, *(member.type.name for member in source.members_within(type))}:
            raise each.token.refusal(f"Slang cannot read '{each.name}', which holds a struct that inherits")
