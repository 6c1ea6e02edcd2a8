"""Derives compiler options from a source's entry points, and suggests entry points when one is missing."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from shadercc.errors import OptionError, ShaderError, SourceLocation, messages_of
from shadercc.frontends.hlsl.declarations import PreprocessedHlsl
from shadercc.frontends.hlsl.syntax.source import HlslFunction, ParsedHlsl
from shadercc.frontends.recipe import STAGES, Recipe

_MISSING = re.compile(r"missing entry point|no function found matching entry point")  # DXC's and Slang's
_ATTRIBUTES = {"shader", "numthreads", "maxvertexcount", "domain"}
_MOST_TO_LIST = 16


def with_source_options(recipe: Recipe, declared: PreprocessedHlsl) -> Recipe:
    """Returns the recipe with the options that the preprocessed source implies."""
    recipe = recipe._replace(hlsl_16bit_types=recipe.hlsl_16bit_types or declared.uses_16bit_types)
    if recipe.compiled_stage:
        return recipe
    if not (marked := declared.marked_stages):
        cause = 'the name does not tell the stage; give it, or mark entry points with [shader("...")]'
        raise OptionError(cause, SourceLocation(recipe.file))
    minors = [recipe._replace(stage=e).vulkan_minor for e, names in STAGES.items() if names.slang in marked]
    return recipe._replace(vulkan_version=1 + max([recipe.vulkan_minor, *minors]) / 10)


@contextmanager
def suggesting_entry_points(recipe: Recipe, declared: PreprocessedHlsl) -> Iterator[None]:
    """Rewords a front end's error that the entry point is missing."""
    try:
        yield
    except ShaderError as error:
        # A mistake in the source may be why it is missing, and then matters more.
        missing = [each for each in messages_of(error) if _MISSING.match(each.cause)]
        if not missing or any(each.location.line and each not in missing for each in messages_of(error)):
            raise
        names = _candidates(declared)
        listed = ", ".join(names[:_MOST_TO_LIST]) + ", ..." * (len(names) > _MOST_TO_LIST)
        hint = f"; the source has {listed}" if names else ""
        cause = f"missing entry point '{recipe.entry_point or 'main'}'{hint}"
        raise ShaderError(cause, SourceLocation(recipe.file)) from None


def _candidates(declared: PreprocessedHlsl) -> list[str]:
    """Lists the functions that look like entry points. Those that nothing calls come first."""
    source, mentions = declared.source, Counter(each.text.strip('"') for each in declared.tokens)
    names = dict.fromkeys(e.result.name for e in source.functions if _looks_like_entry_point(source, e))
    return sorted(names, key=lambda name: mentions[name] > 1)


def _looks_like_entry_point(source: ParsedHlsl, function: HlslFunction) -> bool:
    """Whether a function has a stage's attribute, or semantics on its result and all its parameters."""
    result = function.result
    if not _ATTRIBUTES.isdisjoint(map(str.lower, result.attributes)):
        return True
    parts = [*function.parameters, *[result] * (result.type.name != "void")]
    return bool(parts) and all(
        any(each.semantic for each in (part, *source.members_within(part.type))) for part in parts
    )
