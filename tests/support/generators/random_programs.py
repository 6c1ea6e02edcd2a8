"""Seeded compute shaders whose behaviour is fully defined, for comparing a translation with its source.

They are Vulkan GLSL 450, limited to what GLSL ES 3.10 also has. Dispatch one workgroup. Bindings 0 (uniform)
and 1 (storage) are inputs of at most BUFFER_BYTES, whose integers are arbitrary and whose floats must be
multiples of 1/8 in [-4, 4]. Compare bindings 1 and 2 afterwards.

Every stored float keeps to that range, so arithmetic on a few of them is exact in any order. Expressions
have no side effects, except in the few forms whose order of evaluation GLSL fixes.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

BUFFER_BYTES = 2048

_MEMBERS = """\
    uint u; int i; uvec3 u3; int after_u3; ivec4 i4; uint list[4]; Item item; Item items[2];
    vec3 v3; float f; vec2 v2; vec4 v4; mat2x3 m23; mat3x2 m32; mat4x3 m43;
    layout(row_major) mat2x3 r23; layout(row_major) mat3x2 r32[2]; layout(row_major) mat3x4 r34;
    layout(row_major) Pose turned; Pose pose;"""

PRELUDE = f"""\
#version 450
layout(local_size_x = 1) in;
struct Item {{ uint key; int pair[2]; vec3 position; float weight; }};
struct Pose {{ mat3x2 basis; vec3 origin; int tag; }};
layout(std140, set = 0, binding = 0) uniform Constants {{
{_MEMBERS}
}} constants;
layout(std430, set = 0, binding = 1) buffer Data {{
{_MEMBERS}
}} data;
layout(std430, set = 0, binding = 2) buffer Result {{ uint hash; uint count; uint trace[64]; }} result;
shared uint tally;
uint hash = 1u;
uint count = 0u;
uint total = 7u;
void note(uint x) {{ hash = (hash ^ x) * 16777619u + (hash >> 15); result.trace[count++ & 63u] = hash; }}
uint noted(uint x) {{ note(x); return x ^ hash; }}
uint bump() {{ data.u += 3u; return ++total; }}
// Going through an integer removes -0.0.
uint fixedPoint(float x) {{ return uint(int(x * 512.0)); }}
float small(uint x) {{ return float(int(x % 65u) - 32) * 0.125; }}
"""

_T = TypeVar("_T")
_SCALARS = ("uint", "int", "float")
_MATRICES = ("mat2x3", "mat3x2", "mat4x3", "mat3x4")
_LOCAL_TYPES = ("uvec3", "ivec4", "vec2", "vec3", "vec4", "uint[4]", "int[2]", "Item", "Item[2]", "Pose")
_COMPONENTS = {"u": "uint", "i": "int", "v": "float"}
_FIELDS = {
    "Item": {"key": "uint", "pair": "int[2]", "position": "vec3", "weight": "float"},
    "Pose": {"basis": "mat3x2", "origin": "vec3", "tag": "int"},
    "Block": {
        "u": "uint", "i": "int", "u3": "uvec3", "after_u3": "int", "i4": "ivec4", "list": "uint[4]",
        "item": "Item", "items": "Item[2]", "v3": "vec3", "f": "float", "v2": "vec2", "v4": "vec4",
        "m23": "mat2x3", "m32": "mat3x2", "m43": "mat4x3", "r23": "mat2x3", "r32": "mat3x2[2]",
        "r34": "mat3x4", "turned": "Pose", "pose": "Pose",
    },
}  # fmt: skip
_EDGE_VALUES = (0, 1, 2, 3, 7, 31, 32, 255, 0x10000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF)
_MAX_BLOCK_DEPTH = 4
_MAX_LOOP_DEPTH = 3


def program(seed: int) -> str:
    return _Generator(seed).program()


def _elements(type: str) -> tuple[str, int] | None:
    """Returns the type and the number of a type's elements, or None if it cannot be indexed."""
    if type.endswith("]"):
        return type[:-3], int(type[-2])
    if type.startswith("mat"):
        return f"vec{type[-1]}", int(type[3])
    return (_COMPONENTS[type[0]], int(type[-1])) if "vec" in type else None


def _contains(outer: str, inner: str) -> bool:
    if elements := _elements(outer):
        return outer == inner or _contains(elements[0], inner)
    return outer == inner or any(_contains(field, inner) for field in _FIELDS.get(outer, {}).values())


def _indent(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


@dataclass(frozen=True)
class _Scope:
    variables: tuple[tuple[str, str], ...]
    leave: str
    counters: tuple[str, ...] = ()  # Never assigned, which is what bounds the loops.
    depth: int = 0
    switches: int = 0  # Since the innermost loop.

    def plus(self, name: str, type: str) -> "_Scope":
        return replace(self, variables=(*self.variables, (name, type)))


class _Generator:
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._names = 0
        self._functions: list[tuple[str, str]] = []
        self._statements_left = 0

    def program(self) -> str:
        lines = [line for _ in range(self._random.randint(1, 2)) for line in self._function()]
        lines += ["void run() {", *_indent(self._body(_Scope((), "return;"), 26)), "}"]
        ending = "note(total); note(tally); result.hash = hash; result.count = count;"
        return PRELUDE + "\n".join([*lines, f"void main() {{ tally = 0u; run(); {ending} }}", ""])

    def _pick(self, *choices: _T) -> _T:
        return self._random.choice(choices)

    def _either(self, *makers: Callable[[], _T]) -> _T:
        return self._pick(*makers)()

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def _name(self, prefix: str) -> str:
        self._names += 1
        return f"{prefix}{self._names}"

    # Places

    def _place(self, scope: _Scope, type: str, *, writable: bool = False, depth: int = 1) -> str:
        roots = [each for each in scope.variables if _contains(each[1], type)]
        if not roots or self._chance(0.35):
            roots = [("data", "Block"), ("data" if writable else "constants", "Block")]
            roots += [("total", "uint")] * (type == "uint")
        text, current = self._pick(*roots)
        while current != type:
            if elements := _elements(current):
                current, length = elements
                text += f"[{self._index(scope, length, depth)}]"
            else:
                name, current = self._pick(*(f for f in _FIELDS[current].items() if _contains(f[1], type)))
                text += f".{name}"
        return text

    def _index(self, scope: _Scope, length: int, depth: int) -> str:
        if depth <= 0 or self._chance(0.55):
            return str(self._random.randrange(length))
        return f"{self._integer(scope, 'uint', depth - 1)} % {length}u"

    # Expressions

    def _value(self, scope: _Scope, type: str) -> str:
        """Generates a value that stays in the range that may be stored."""
        if type in ("uint", "int"):
            return self._integer(scope, type, 2)
        if self._chance(0.6):
            return self._place(scope, type)
        if type == "float":
            return f"small({self._integer(scope, 'uint', 1)})"
        if type in _MATRICES and self._chance(0.5):
            return f"transpose({self._place(scope, f'mat{type[5]}x{type[3]}')})"
        if "vec" in type and self._chance(0.5):
            swizzle = "".join(self._random.choices("xyzw"[: int(type[-1])], k=int(type[-1])))
            return f"{self._place(scope, type)}.{swizzle}"
        elements = _elements(type)
        parts = [elements[0]] * elements[1] if elements else _FIELDS[type].values()
        return f"{type}({', '.join(self._place(scope, part, depth=0) for part in parts)})"

    def _integer(self, scope: _Scope, type: str, depth: int) -> str:
        if depth <= 0 or self._chance(0.15):
            if scope.counters and self._chance(0.25):
                return f"{type}({self._pick(*scope.counters)})"
            return self._place(scope, type, depth=depth)

        def operand(of: str = type) -> str:
            return self._integer(scope, of, depth - 1)

        def literal() -> str:
            return f"{type}({self._pick(*_EDGE_VALUES, self._random.getrandbits(32))}u)"

        def divisor() -> str:
            return f"(({operand()} & {type}(255)) + {type}(1))"

        def field() -> str:
            return f"{operand('int')} & 15, {operand('int')} & 15"

        other = "int" if type == "uint" else "uint"
        positive = "0xFFFFFFFFu" if type == "uint" else "0x7FFFFFFF"
        vector = "uvec3" if type == "uint" else "ivec4"
        return self._either(
            lambda: f"({operand()} {self._pick(*'+-*&|^')} {operand()})",
            lambda: f"({operand()} {self._pick(*'+-*^')} {literal()})",
            lambda: f"({self._pick(*'-~')}{operand()})",
            lambda: f"{type}({operand(other)})",
            lambda: f"({operand()} {self._pick('<<', '>>')} ({operand(other)} & {other}(31)))",
            lambda: f"(({operand()} & {positive}) {self._pick(*'/%')} {divisor()})",
            lambda: f"{self._pick('min', 'max')}({operand()}, {operand()})",
            lambda: f"({self._condition(scope, depth - 1)} ? {operand()} : {operand()})",
            lambda: f"{type}({self._condition(scope, depth - 1)})",
            lambda: f"{type}({self._bit_query(operand(self._pick(type, other)))})",
            lambda: f"bitfieldExtract({operand()}, {field()})",
            lambda: f"bitfieldInsert({operand()}, {operand()}, {field()})",
            lambda: f"({self._place(scope, vector)} {self._pick(*'+*^')} {operand()}).{self._pick(*'xyz')}",
            lambda: f"{type}(fixedPoint({self._float(scope)}))",
        )

    def _bit_query(self, operand: str) -> str:
        # These return lowp in ES, which would spoil the product unless the translation widens them.
        return f"{self._pick('bitCount', 'findLSB', 'findMSB')}({operand}) * {self._pick(1, 4099)}"

    def _float(self, scope: _Scope) -> str:
        """Generates a float expression of at most three factors, so that it is a multiple of 1/512."""

        def place(type: str) -> str:
            return self._place(scope, type, depth=self._pick(0, 0, 1))

        matrix = self._pick(*_MATRICES)
        row, column, flipped = f"vec{matrix[3]}", f"vec{matrix[5]}", f"mat{matrix[5]}x{matrix[3]}"
        return self._either(
            lambda: f"{place('float')} {self._pick(*'+-*')} ({place('float')} - {place('float')})",
            lambda: f"dot({place(matrix)} * {place(row)}, {place(column)})",
            lambda: f"dot({place(column)} * {place(matrix)}, {place(row)})",
            lambda: f"({place(matrix)} * {place(flipped)})[{self._pick(0, 1)}].{self._pick(*'xy')}",
            lambda: f"({place(matrix)} * {place('float')} - {place(matrix)})[1].{self._pick(*'xy')}",
            lambda: f"outerProduct({place(column)}, {place(row)})[{self._pick(0, 1)}].y",
        )

    def _condition(self, scope: _Scope, depth: int) -> str:
        type, comparison = self._pick("uint", "int"), self._pick("<", "<=", ">", ">=", "!=")
        simple = [
            lambda: f"({self._integer(scope, type, depth)} {comparison} {self._integer(scope, type, 0)})",
            lambda: f"((({self._integer(scope, 'uint', depth)} ^ hash) & 3u) {self._pick('==', '!=')} 0u)",
            lambda: f"({f' {comparison} '.join(self._place(scope, 'float', depth=0) for _ in range(2))})",
        ]
        if depth <= 0 or self._chance(0.5):
            return self._either(*simple)
        first, whole = self._condition(scope, depth - 1), self._pick("uvec3", "int[2]", "Item")
        return self._either(
            lambda: f"({first} {self._pick('&&', '||', '^^')} {self._condition(scope, depth - 1)})",
            lambda: f"(!{first})",
            lambda: f"({self._place(scope, whole)} {self._pick('==', '!=')} {self._place(scope, whole)})",
        )

    def _effect(self, scope: _Scope) -> str:
        """Generates a `uint` with a side effect. Nothing else may read memory before a sequence point."""
        place = self._place(scope, "uint", writable=True, depth=0)
        return self._either(
            lambda: f"({place}{self._pick('++', '--')})",
            lambda: f"(++{place})",
            lambda: f"({place} += {self._integer(scope, 'uint', 1)})",
            lambda: f"noted({self._integer(scope, 'uint', 1)})",
            lambda: "bump()",
            lambda: self._atomic(scope),
        )

    def _atomic(self, scope: _Scope) -> str:
        type = self._pick("uint", "int")
        shared = {
            "uint": ("tally", "data.u", f"data.list[{self._index(scope, 4, 1)}]", "data.item.key"),
            "int": ("data.i", "data.after_u3", f"data.items[{self._index(scope, 2, 1)}].pair[1]"),
        }
        place, value = self._pick(*shared[type]), self._integer(scope, type, 1)
        name = self._pick("Add", "Min", "Max", "And", "Or", "Xor", "Exchange", "CompSwap")
        if name == "CompSwap":
            value = f"{self._pick(place, self._integer(scope, type, 0))}, {value}"
        return f"uint(atomic{name}({place}, {value}))"

    def _test(self, scope: _Scope) -> str:
        """Generates the whole condition of a statement, which may therefore have side effects."""

        def effect() -> str:
            return f"({self._effect(scope)} & {self._pick(1, 3)}u) == 0u"

        join, plain = self._pick("&&", "||"), self._condition(scope, 1)
        return self._either(
            lambda: plain,
            lambda: self._condition(scope, 0),
            effect,
            lambda: f"{plain} {join} {effect()}",
            lambda: f"{effect()} {join} {plain}",
            lambda: f"({effect()} {join} {effect()}) {self._pick('&&', '||')} {plain}",
            lambda: f"{plain} ? {effect()} : {effect()}",
        )

    # Statements

    def _function(self) -> list[str]:
        name, type = self._name("function"), self._pick("int", *_LOCAL_TYPES)
        scope = _Scope((("a", "uint"), ("b", type), ("c", "int")), "return a ^ hash;")
        body = [*self._body(scope, 8), "return a + uint(c);"]
        self._functions.append((name, type))
        return [f"uint {name}(inout uint a, inout {type} b, int c) {{", *_indent(body), "}"]

    def _body(self, scope: _Scope, statements: int) -> list[str]:
        self._statements_left, lines = statements, []
        for type in ("uint", "uint", "int", *self._random.sample(_LOCAL_TYPES + _MATRICES, 2)):
            name = self._name("v")
            lines.append(f"{type} {name} = {self._place(scope, type)};")
            scope = scope.plus(name, type)
        while self._statements_left > 0:
            lines += self._statement(scope)
        return lines + [self._note(scope, *variable) for variable in scope.variables]

    def _block(self, scope: _Scope) -> list[str]:
        scope, lines = replace(scope, depth=scope.depth + 1), []
        if self._chance(0.25):
            name, type = self._name("v"), self._any_type()
            lines.append(f"{type} {name} = {self._value(scope, type)};")
            scope = scope.plus(name, type)
        for _ in range(self._random.randint(1, 3)):
            lines += self._statement(scope)
        return _indent(lines)

    def _statement(self, scope: _Scope) -> list[str]:
        self._statements_left -= 1
        kinds = [self._assignment, self._assignment, self._swap, self._stale_load, self._indexed_effect]
        kinds += [self._call] * bool(self._functions and len(scope.counters) < 2)
        kinds += [self._jump] * (3 if scope.counters else scope.depth > 1)
        if self._statements_left > 0 and scope.depth < _MAX_BLOCK_DEPTH:
            kinds += [self._if, self._if, self._switch, self._switch]
            kinds += [self._loop] * (4 * (len(scope.counters) < _MAX_LOOP_DEPTH))
        return self._pick(*kinds)(scope)

    def _any_type(self) -> str:
        return self._pick(*self._pick(_SCALARS, _SCALARS, _LOCAL_TYPES, _LOCAL_TYPES + _MATRICES))

    def _note(self, scope: _Scope, text: str, type: str) -> str:
        """Hashes one scalar of a value."""
        while type not in _SCALARS:
            if elements := _elements(type):
                text, type = f"{text}[{self._index(scope, elements[1], 1)}]", elements[0]
            else:
                name, type = self._pick(*_FIELDS[type].items())
                text += f".{name}"
        return f"note({'fixedPoint' if type == 'float' else 'uint'}({text}));"

    def _assignment(self, scope: _Scope) -> list[str]:
        type = self._any_type()
        place = self._place(scope, type, writable=True)
        operator = self._pick("=", "+=", "^=", "-=") if type in ("uint", "int", "uvec3", "ivec4") else "="
        value = self._value(scope, type)
        if "[" not in type and self._chance(0.15):  # ES leaves `?:` on arrays optional.
            value = f"{self._condition(scope, 0)} ? {value} : {self._value(scope, type)}"
        elif "vec" in type and self._chance(0.3):
            return [f"{place}.yx = {value}.xy;", self._note(scope, place, type)]
        return [f"{place} {operator} {value};", self._note(scope, place, type)]

    def _swap(self, scope: _Scope) -> list[str]:
        """Swaps two variables. In a loop, an optimiser turns this into phis that read one another."""
        type, held = self._pick("uint", self._any_type()), self._name("held")
        first, second = (self._place(scope, type, writable=True, depth=0) for _ in range(2))
        return [f"{type} {held} = {first}; {first} = {second}; {second} = {held};"]

    def _stale_load(self, scope: _Scope) -> list[str]:
        type, old = self._any_type(), self._name("old")
        place = self._place(scope, type, writable=True)
        store = self._either(
            lambda: f"{place} = {self._value(scope, type)};", lambda: f"{self._effect(scope)};"
        )
        return [f"{type} {old} = {place};", store, self._note(scope, old, type)]

    def _indexed_effect(self, scope: _Scope) -> list[str]:
        """Generates an assignment whose index has a side effect, which cannot reach the other operand."""
        value, array = self._name("t"), self._place(scope, "uint[4]", writable=True, depth=0)
        element = f"{array}[{self._effect(scope)} & 3u]"
        if array in element[len(array) :] or "atomic" in element:
            element = f"{array}[{self._pick('bump()', 'total++', 'noted(total)')} & 3u]"
        use = self._pick(f"{element} = {value};", f"{element} += {value};", f"{value} ^= {element};")
        return [f"uint {value} = {self._integer(scope, 'uint', 2)};", use, f"note({value});"]

    def _call(self, scope: _Scope) -> list[str]:
        (function, type), argument = self._pick(*self._functions), self._name("t")
        # The order of copying out is undefined, so the two references must not overlap.
        counter = self._pick("total", *(name for name, each in scope.variables if each == "uint"))
        place = self._place(scope, type, writable=True, depth=0)
        return [
            f"int {argument} = {self._integer(scope, 'int', 1)};",
            f"note({function}({counter}, {place}, {argument}));",
        ]

    def _jump(self, scope: _Scope) -> list[str]:
        jumps = ["break;"] * (3 * bool(scope.counters or scope.switches))
        # Mesa hangs on `continue` inside two switches.
        jumps += ["continue;"] * (3 * bool(scope.counters and scope.switches < 2))
        jump, test = self._pick(scope.leave, *jumps), self._test(scope)
        if jump == scope.leave:
            test = f"({test}) && (hash & 48u) == 0u"  # Rare, so that most of the program runs.
        before = self._pick("", f"note({self._integer(scope, 'uint', 0)}); ")
        return [f"if ({test}) {{ {before}{jump} }}"]

    def _if(self, scope: _Scope) -> list[str]:
        lines = [f"if ({self._test(scope)}) {{", *self._block(scope)]
        if scope.counters and scope.switches < 2 and self._chance(0.2):
            lines.append(self._pick("    break;", "    continue;"))
        if self._chance(0.5):
            lines += ["} else {", *self._block(scope)]
        return [*lines, "}"]

    def _switch(self, scope: _Scope) -> list[str]:
        selector = self._either(lambda: self._effect(scope), lambda: self._integer(scope, "uint", 1))
        if self._chance(0.5):
            selector, labels = f"{selector} % 5u", [f"case {value}u:" for value in range(5)]
        else:
            selector, labels = f"int({selector} % 5u) - 2", [f"case {value}:" for value in range(-2, 3)]
        labels = self._random.sample(labels, self._random.randint(1, 4))
        if self._chance(0.75):
            labels.insert(self._random.randint(0, len(labels)), "default:")
        inner, lines = replace(scope, switches=scope.switches + 1), [f"switch ({selector}) {{"]
        endings = ["", "", "break;", "break;"] + ["continue;"] * bool(scope.counters and inner.switches < 2)
        for label in labels:
            if label != labels[-1] and self._chance(0.2):
                lines.append(label)
            else:
                lines += [f"{label} {{", *self._block(inner), f"}} {self._pick(*endings)}".rstrip()]
        return [*lines, "}"]

    def _loop(self, scope: _Scope) -> list[str]:
        counter = self._name("n")
        limit = self._either(
            lambda: str(self._pick(2, 3, 4)), lambda: f"1 + ({self._place(scope, 'int')} & 3)"
        )
        inner = replace(scope, counters=(*scope.counters, counter), switches=0)
        extra = f" && ({self._test(inner)})" if self._chance(0.25) else ""
        step = self._either(
            lambda: "", lambda: f", {self._effect(inner)}", lambda: f", ({self._test(inner)})"
        )
        start, body = f"int {counter} = 0;", self._block(inner)
        if self._chance(0.4):
            body += _indent(self._swap(inner))
        after = f"note(uint({counter}));"
        return self._pick(
            [f"for ({start} {counter} < {limit}{extra}; {counter}++{step}) {{", *body, "}"],
            [start, f"for (; {counter} < {limit}; ++{counter}{step}) {{", *body, "}", after],
            [start, f"while ({counter}++ < {limit}{extra}) {{", *body, "}", after],
            [start, "do {", *body, f"}} while (++{counter} < {limit}{extra});", after],
            [start, "for (;;) {", f"    if (++{counter} > {limit}) break;", *body, "}", after],
        )
