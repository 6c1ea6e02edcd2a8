"""The rules of Metal that clang cannot apply: where attributes go, and what needs an address space."""

import re
from collections.abc import Iterator, Mapping, Sequence

from shadercc.verify.runners.metal.language import attributes as table
from shadercc.verify.runners.metal.language.attributes import AttributeRule
from shadercc.verify.runners.metal.language.source import (
    ATTRIBUTES,
    LOG_FORMAT,
    OPERATOR,
    THREADGROUP_STAGES,
    MeshType,
    MslDeclaration,
    MslEntryPoint,
    MslSource,
    attributes,
)

Violations = Iterator[tuple[int, str]]  # each is an offset and a message

_SPACE = re.compile(r"\b(?:object_data|device|constant|thread|threadgroup)\b")
_BUILT_IN = r"(?:packed_)?(?:bool|half|float|u?char|u?short|u?int|u?long)(?:[234](?:x[234])?)?"
_OTHER_TYPES = r"void|u?int(?:8|16|32|64)_t|size_t|atomic_(?:u?int|bool|ulong|float)|sampler"
_TEMPLATES = rf"atomic|array|vec|matrix|{table.TEXTURE}"
_MATRIX = r"(?:half|float)[234]x[234]|matrix"
_CALL = re.compile(r"\b(\w+)\s*\(")
_CONSTANT_CALLS = re.compile(rf"{_BUILT_IN}|{_OTHER_TYPES}|is_function_constant_defined|sizeof")
_VARYING = re.compile(r"(?:half|float|u?char|u?short|u?int)[234]?|interpolant<.*")
_FORBIDDEN = re.compile(r"\b(?:double|long\s+long|goto|new|virtual|try|throw|register|main(?=\s*\())\b")
_NOT_VARIABLES = re.compile(
    r"\s*(?:using|typedef|template|struct|class|union|enum|static_assert|namespace)\b"
)
# Group 1 matches a conversion that is not valid.
_CONVERSION = re.compile(r"%%|%[-+ #0]*\d*(?:\.\d*)?(?:v[234](?:hh|hl|h|l)|hh|h|l)?[diouxXaAeEfFgGcp]|(%)")
_EXPORTS = {"mesh": "mesh", "mesh_grid_properties": "object"}  # the stage that takes each type
_TABLES = (table.ON_FUNCTION, table.ON_PARAMETER, table.ON_INPUT, table.ON_OUTPUT)
_KNOWN = {name for each in _TABLES for rules in each.values() for name in rules} | {"id", *table.ELSEWHERE}


def violations(source: MslSource, version: int) -> list[tuple[int, str]]:
    found = [
        *_forbidden_words(source),
        *_program_scope(source),
        *_address_spaces(source),
        *_stray_attributes(source),
        *_log_formats(source),
        *(each for entry in source.entry_points for each in _entry_point(source, entry, version)),
    ]
    for members in source.structs.values():
        if any("id" in each.attributes for each in members):
            found += _attribute_violations(
                members, table.IN_ARGUMENT_BUFFER, "a member of an argument buffer", version
            )
        queries = (each for each in members if re.search(r"\bintersection_query\s*<", each.type))
        found += ((each.at, "an intersection query cannot be a member") for each in queries)
    return sorted(set(found))


def needed_flags(source: MslSource, version: int) -> dict[str, str]:
    """Returns the compiler flags without which some of the code has no effect, each with that code."""
    flags = {}
    if any("invariant" in member.attributes for each in source.structs.values() for member in each):
        flags["-fpreserve-invariance"] = "[[invariant]]"
    if LOG_FORMAT.search(source.text):
        flags["-fmetal-enable-logging"] = "logging"
    if version < 320 and re.search(r"#\s*pragma\s+STDC\s+FP_CONTRACT\s+OFF", source.text):
        flags["-fno-fast-math"] = "#pragma STDC FP_CONTRACT OFF"
    return flags


def _forbidden_words(source: MslSource) -> Violations:
    for word in _FORBIDDEN.finditer(source.code):
        yield (
            word.start(),
            "no function can be named 'main'" if word[0] == "main" else f"Metal has no '{word[0]}'",
        )
    if (use := re.search(r"\bmetal\b", source.code)) and not re.search(r"#\s*include\s*<metal_", source.text):
        yield use.start(), "<metal_stdlib> is not included"
    if not source.entry_points:
        yield 0, "there is no kernel, vertex, fragment, object or mesh function"


def _log_formats(source: MslSource) -> Violations:
    for call in LOG_FORMAT.finditer(source.text):
        if any(each[1] for each in _CONVERSION.finditer(call[1])):
            yield (
                call.start(),
                "the format has a conversion that logging lacks, or a vector with no length modifier",
            )


def _program_scope(source: MslSource) -> Violations:
    indices = set()
    for head, at, body in source.others:
        declared = re.sub(r"__attribute__\(\(.*?\)\)", "", head).partition("=")[0]
        if "(" in declared or OPERATOR.search(declared) or _NOT_VARIABLES.match(head):
            continue
        if not (variable := source.declaration(at, at + len(head))):
            continue
        # What follows the last star qualifies the variable itself.
        if not re.search(r"\bconstant\b|\bconstexpr sampler\b", variable.type.rpartition("*")[2]):
            yield (
                variable.at,
                f"'{variable.name}' is at program scope, so it must be in the constant address space",
            )
        initializer = source.code[at + len(head.partition("=")[0]) : body.stop if body else at + len(head)]
        if "sampler" not in variable.type.split() and (
            part := _constructed_part(source, variable, initializer)
        ):
            yield variable.at, f"'{variable.name}' would need a global constructor, for '{part}'"
        if "function_constant" in variable.attributes:
            index = variable.number("function_constant")
            if not re.fullmatch(r"[a-z]+[234]?|u?int\d+_t", variable.base_type) or variable.dimensions:
                yield variable.at, "a function constant must be a scalar or a vector"
            if index is not None and (index in indices or index > 65535):
                yield variable.at, f"function constant {index} is declared twice, or is past 65535"
            indices.add(index)


def _constructed_part(source: MslSource, variable: MslDeclaration, initializer: str) -> str:
    """Returns a matrix type or a function that keeps a constant from being computed before it runs."""
    waiting = [variable.type, initializer]
    seen: set[str] = set()
    while waiting:
        for word in sorted({*re.findall(r"(?<![.\w])\w+", waiting.pop())} - seen):
            seen.add(word)
            if re.fullmatch(_MATRIX, word):
                return str(word)
            waiting += (each.type for each in source.structs.get(word, ()))
    called = (each[1] for each in _CALL.finditer(initializer))
    return next(
        (each for each in called if not (_CONSTANT_CALLS.fullmatch(each) or each in source.structs)), ""
    )


def _address_spaces(source: MslSource) -> Violations:
    """Finds pointers and references with no address space: any type's name that * or & follows."""
    types = "|".join([_BUILT_IN, _OTHER_TYPES, rf"(?:{_TEMPLATES})(?=\s*<)", *source.structs])
    words = r"(?:(?:const|volatile|object_data|device|constant|thread|threadgroup|coherent\(\w+\))\s*)*"
    indirect = (
        rf"(?<![\w.>]){words}(?:metal::)?\b(?:{types})\b(?:<[^;(){{}}]*?>)?\s*{words}(?:[*&]|\([*&]\w*\)\[)"
    )
    for match in re.finditer(indirect, source.code):
        if not _SPACE.search(match[0]):
            yield match.start(), f"'{match[0]}' needs an address space"


def _stray_attributes(source: MslSource) -> Violations:
    for group in ATTRIBUTES.finditer(source.code):
        names = [name for name, _ in attributes(group[0])]
        for name in names:
            if name not in _KNOWN and "::" not in name:
                yield group.start(), f"unknown attribute '{name}'"
            elif names.count(name) > 1:
                yield group.start(), f"'{name}' is repeated"
    # Whole functions and variables, and the bodies of entry points, have none of the attributes of a stage.
    spans = [range(each.at, (each.body or range(each.at + len(each.head))).stop) for each in source.others]
    for span in (*spans, *(each.body for each in source.entry_points)):
        for group in ATTRIBUTES.finditer(source.code, span.start, span.stop):
            for name, _ in attributes(group[0]):
                if name in _KNOWN and name not in table.ELSEWHERE:
                    yield group.start(), f"'{name}' belongs to an entry point or a struct"


def _entry_point(source: MslSource, entry: MslEntryPoint, version: int) -> Violations:
    stage = entry.stage
    itself = MslDeclaration("", entry.name, "", entry.attributes, entry.at)
    yield from _attribute_violations([itself], table.ON_FUNCTION[stage], f"a {stage} function", version)
    patch = re.match("triangle|quad", entry.attributes.get("patch", "")) if stage == "vertex" else None
    kind = f"{patch[0]} patch" if patch else stage
    yield from _attribute_violations(
        entry.parameters, table.ON_PARAMETER[kind], f"a {kind} function's parameter", version
    )
    inputs: list[MslDeclaration] = []
    for parameter in entry.parameters:
        if "stage_in" in parameter.attributes:
            inputs += source.structs.get(parameter.base_type, ())
            if not source.structs.get(parameter.base_type):
                yield parameter.at, "stage_in must be a struct with members"
        elif parameter.base_type in _EXPORTS:
            if _EXPORTS[parameter.base_type] != stage or parameter.is_indirect:
                yield parameter.at, f"a {stage} function cannot take '{parameter.type}'"
            elif parameter.mesh:
                yield from _mesh(source, parameter.mesh, parameter.at, version)
        elif "payload" in parameter.attributes and stage == "mesh" and "const" not in parameter.type.split():
            yield parameter.at, "a mesh function's payload must be const"
        elif not _main_attributes(parameter) and not _is_resource(parameter):
            yield parameter.at, f"'{parameter.name}' needs an attribute"
    yield from _attribute_violations(inputs, table.ON_INPUT[stage], f"a {stage} function's input", version)
    yield from _members(inputs, "" if stage == "fragment" else "attribute")
    for member in inputs if stage == "fragment" else ():
        qualifiers = member.attributes.keys() & table.INTERPOLATIONS
        if len(qualifiers) > 1 or (qualifiers - {"flat"} and not re.match("half|float", member.base_type)):
            yield member.at, f"'{member.name}' cannot be interpolated in this way"
    for each in (*entry.parameters, *inputs):
        if "post_depth_coverage" in each.attributes and "early_fragment_tests" not in entry.attributes:
            yield each.at, "post_depth_coverage needs early_fragment_tests"
        sample_points = {name.partition("_")[0] for name in each.attributes if name in table.INTERPOLATIONS}
        if "barycentric_coord" in each.attributes and sample_points - {"center"}:
            yield each.at, "barycentric coordinates are only taken at the centre"
    if (
        len(
            {
                re.sub(r"\D", "", each.base_type)
                for each in entry.parameters
                if _main_attributes(each) & {*table.GRID}
            }
        )
        > 1
    ):
        yield entry.at, "the grid's positions and sizes must all have the same number of components"
    yield from _result(source, entry, version)


def _mesh(source: MslSource, mesh: MeshType, at: int, version: int) -> Violations:
    vertex, primitive = (source.structs.get(each, []) for each in (mesh.vertex, mesh.primitive))
    for context, members in (("mesh's vertex", vertex), ("mesh's primitive", primitive)):
        yield from _attribute_violations(members, table.ON_OUTPUT[context], f"a {context}", version)
        yield from _members(members, "")
    if mesh.vertex != "float4" and not any("position" in each.attributes for each in vertex):
        yield at, "a mesh's vertex must have a position"
    for name in {each.name for each in vertex} & {each.name for each in primitive}:
        yield at, f"'{name}' is a member of both the vertex and the primitive"


def _result(source: MslSource, entry: MslEntryPoint, version: int) -> Violations:
    stage, outputs = entry.stage, source.structs.get(entry.result)
    if entry.result == "void":
        return
    if stage in THREADGROUP_STAGES or outputs == []:
        yield entry.at, f"a {stage} function cannot return '{entry.result}'"
    elif outputs is None:
        if not table.ON_OUTPUT[stage]["position" if stage == "vertex" else "color"].fits(entry.result):
            yield entry.at, f"a {stage} function cannot return '{entry.result}'"
    else:
        yield from _attribute_violations(
            outputs, table.ON_OUTPUT[stage], f"a {stage} function's output", version
        )
        yield from _members(outputs, "color, depth, stencil or sample_mask" if stage == "fragment" else "")
        present = {name for each in outputs for name in each.attributes}
        if stage == "vertex" and "position" not in present:
            yield entry.at, "a vertex function that returns a struct must give a position"
        for name in present & {"depth", "stencil"} if "early_fragment_tests" in entry.attributes else ():
            yield entry.at, f"a function with early_fragment_tests cannot give a {name}"


def _members(members: Sequence[MslDeclaration], required: str) -> Violations:
    for member in (each for each in members if not _main_attributes(each)):
        if required:
            yield member.at, f"'{member.name}' needs the attribute {required}"
        elif not _VARYING.fullmatch(_plain_type(member)):
            yield member.at, f"'{_plain_type(member)}' cannot pass between stages"


def _attribute_violations(
    declarations: Sequence[MslDeclaration], rules: Mapping[str, AttributeRule], context: str, version: int
) -> Violations:
    """Checks declarations that share one set of indices."""
    taken: set[tuple[str, object, object]] = set()
    for each in declarations:
        if len(_main_attributes(each)) > 1:
            yield each.at, f"'{each.name}' cannot be both {' and '.join(sorted(_main_attributes(each)))}"
        for name, argument in each.attributes.items():
            if name in _KNOWN and (problem := _misuse(rules.get(name), argument, each, context, version)):
                yield each.at, f"'{name}' {problem}"
            first = each.number(name)
            if first is not None and first + each.elements > table.LIMITS.get(name, 1 << 32):
                yield each.at, f"the highest {name} index is {table.LIMITS.get(name, 1 << 32) - 1}"
            if name in table.MODIFIERS or "function_constant" in each.attributes:
                continue
            indices = [argument] if first is None else range(first, first + min(each.elements, 1 << 20))
            claimed = {(name, index, each.number("index") or 0) for index in indices}
            if claimed & taken:
                yield each.at, f"{name}{f'({argument})' if argument else ''} is taken already"
            taken |= claimed


def _misuse(rule: AttributeRule | None, argument: str, on: MslDeclaration, context: str, version: int) -> str:
    if not rule:
        return f"cannot be on {context}"
    if version < rule.since:
        return "needs a later Metal"
    if not re.fullmatch(rule.argument, argument) or argument.startswith("-"):
        return f"cannot take ({argument})"
    return "" if rule.fits(_plain_type(on)) else f"cannot be on the type '{_plain_type(on)}'"


def _main_attributes(declaration: MslDeclaration) -> set[str]:
    return {name for name in declaration.attributes if name not in table.MODIFIERS and "::" not in name}


def _is_resource(parameter: MslDeclaration) -> bool:
    """Whether a parameter has a resource's type. Such a parameter with no index takes the first free one."""
    rules = table.ON_PARAMETER["kernel"]
    return any(
        rules[each].fits(_plain_type(parameter)) for each in ("buffer", "texture", "sampler", "threadgroup")
    )


def _plain_type(declaration: MslDeclaration) -> str:
    type = re.sub(r"\bconst\b|\bmetal::", "", declaration.type).strip()
    for sized, name in (("int32_t", "int"), ("int16_t", "short"), ("int8_t", "char")):
        type = re.sub(rf"\b(u?){sized}\b", rf"\g<1>{name}", type)
    return type + declaration.dimensions
