"""Rewrites the few parts of MSL that no macro can turn into C++ for OpenCL. Lines keep their numbers."""

import re
from collections.abc import Iterator

from shadercc.verify.runners.metal.language.source import ATTRIBUTES, THREADGROUP_STAGES, MslSource, blank

_Edit = tuple[int, int, str]

_THREADGROUP_VARIABLE = re.compile(
    r"(?<=[;{}])(\s*(?:volatile\s+)?)threadgroup\s+([^;*&=(){}]*?[\s>])(\w+)\s*((?:\[[^\]]*\])*)\s*;"
)
_METHOD_QUALIFIER = re.compile(r"\)\s*(?:const\s+)?(device|constant|threadgroup)\s*\{")
_LOOP = re.compile(r"\b(?:for|while)\s*\(|\bdo\s*\{")


def as_cpp(source: MslSource, *, converging_loops: bool = False) -> str:
    edits = [*_attributes(source), *_threadgroup_variables(source), *_qualified_methods(source)]
    edits += [*_conditionals(source), *_thread_limits(source)]
    if converging_loops:
        edits += _iterations(source)
    pieces, done = [], 0
    for start, end, replacement in sorted(edits):
        pieces += [source.text[done:start], replacement]
        done = end
    return "".join(pieces) + source.text[done:]


def _attributes(source: MslSource) -> Iterator[_Edit]:
    constants = [
        range(each.at, each.at + len(each.head)) for each in source.others if "constant" in each.head.split()
    ]
    for match in ATTRIBUTES.finditer(source.code):
        is_constant = "function_constant" in match[1] and any(match.start() in each for each in constants)
        yield *match.span(), "= __stand_in::undefined()" if is_constant else blank(match[0])


def _thread_limits(source: MslSource) -> Iterator[_Edit]:
    """Has clang check that each limit is a constant expression, which a function constant is not."""
    for entry in source.entry_points:
        if limit := entry.attributes.get("max_total_threads_per_threadgroup"):
            check = f' static_assert(({limit}) > 0 && ({limit}) <= 0xffffffffu, "a bad number of threads");'
            yield entry.body.start, entry.body.start, check


def _threadgroup_variables(source: MslSource) -> Iterator[_Edit]:
    """Rewrites the threadgroup variables of entry points. Those elsewhere are left for clang to reject."""
    for body in (each.body for each in source.entry_points if each.stage in THREADGROUP_STAGES):
        for match in _THREADGROUP_VARIABLE.finditer(source.code, body.start, body.stop):
            _, type, name, dimensions = match.groups()
            memory = f"__stand_in::threadgroup_variable<{type.strip()}{dimensions}>({match.start()})"
            yield match.end(1), match.end(), f"threadgroup {type}(&{name}){dimensions} = {memory};"


def _qualified_methods(source: MslSource) -> Iterator[_Edit]:
    """Rewrites methods that have an address space, in the way that <metal_array> declares subscripts."""
    for qualifier in _METHOD_QUALIFIER.finditer(source.code):
        start = max(source.code.rfind(mark, 0, qualifier.start()) for mark in ";{}") + 1
        if not re.search(r"\btemplate\b", source.code[start : qualifier.start()]):
            yield start, start, " template <class = void> "
        if qualifier[1] == "threadgroup":
            for word in re.compile(r"\bthreadgroup\b").finditer(source.code, start, qualifier.end()):
                yield *word.span(), blank(word[0])


def _conditionals(source: MslSource) -> Iterator[_Edit]:
    open_conditionals = 0
    for mark in re.finditer(r"\?|::?", source.code):
        if mark[0] == "?" or (mark[0] == ":" and open_conditionals):
            open_conditionals += 1 if mark[0] == "?" else -1
            yield mark.end(), mark.end(), " __stand_in::arm() ="


def _iterations(source: MslSource) -> Iterator[_Edit]:
    for loop in _LOOP.finditer(source.code):
        after = loop.end() - 1 if loop[0].endswith("{") else source.closing(loop.end() - 1) + 1
        if brace := re.compile(r"\s*\{").match(source.code, after):
            yield brace.end(), brace.end(), " __stand_in::iteration __iteration;"
