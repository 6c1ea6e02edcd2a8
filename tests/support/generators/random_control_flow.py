"""Seeded compute shaders that are almost all control flow, which is where FXC goes wrong most.

Each of 16 threads takes its own path, and records it. In every third program all take one path, which they
read from writable memory, and exchange values through shared memory between barriers.
"""

import random

_PRELUDE = """\
#version 450
layout(local_size_x = 16) in;
layout(std430, binding = 0) buffer Data { uint seeds[16], hashes[16], trace[16][32]; };
layout(std140, binding = 1) uniform Constants { uvec4 bits; };
shared uint board[16];
uint me, state, hash = 1u, count = 0u;
void note(uint x) { hash = hash * 31u + x; trace[me][count++ & 31u] = hash; }
uint draw() { state = state * 1664525u + 1013904223u; return state >> 24; }
void exchange() { board[me] = hash + me; barrier(); note(board[me ^ 5u]); barrier(); }
"""
_MAX_DEPTH = 4


def program(seed):
    return _Generator(seed).program()


class _Generator:
    def __init__(self, seed):
        self._random = random.Random(seed)
        self._is_uniform = seed % 3 == 2
        self._numbers = iter(range(1, 10_000))
        self._functions = []
        self._statements_left = 0

    def program(self):
        lines = []
        for name in ("f", "g", "run")[self._random.randrange(3) :]:
            self._statements_left = 14 if name == "run" else 8
            lines += [f"uint {name}(int p) {{", *self._block(0, ()), "    return 0u;", "}"]
            self._functions.append(name)
        start = f"me = gl_LocalInvocationIndex; state = seeds[{'0' if self._is_uniform else 'me'}];"
        return _PRELUDE + "\n".join(
            [*lines, f"void main() {{ {start} note(run(1)); hashes[me] = hash; }}", ""]
        )

    def _condition(self):
        bit = f"(bits[{self._random.randrange(4)}] & {1 << self._random.randrange(8)}u) != 0u"
        drawn = f"draw() < {self._random.choice((40, 128, 200))}u"
        return self._random.choice(
            [drawn, drawn, drawn, bit, f"{bit} && {drawn}", f"{drawn} || {bit}", "p > 0"]
        )

    def _block(self, depth, exits):
        """Generates a block. `exits` are the statements that may leave it, besides a return."""
        lines = []
        for _ in range(self._random.randint(0 if depth > 1 else 2, 3)):
            self._statements_left -= 1
            makers = [self._simple, self._exit, self._exit]
            makers += [self._branch, self._loop, self._loop, self._switch] * (
                depth < _MAX_DEPTH and self._statements_left > 0
            )
            lines += self._random.choice(makers)(depth + 1, exits)
        return [f"    {line}" for line in lines]

    def _simple(self, *_):
        choices = [f"note({next(self._numbers)}u);", f"hash += {next(self._numbers)}u;"]
        choices += [
            f"note({each}({self._random.choice(('0', '1', '-1', 'p'))}));" for each in self._functions
        ]
        return [self._random.choice(choices + ["exchange();"] * 2 * self._is_uniform)]

    def _exit(self, _, exits):
        work = self._simple() * self._random.randrange(2)
        leave = self._random.choice([*exits, *exits, f"return {next(self._numbers)}u;"])
        return [f"if ({self._condition()}) {{", *(f"    {each}" for each in [*work, leave]), "}"]

    def _branch(self, depth, exits):
        otherwise = ["} else {", *self._block(depth, exits)] * self._random.randrange(2)
        return [f"if ({self._condition()}) {{", *self._block(depth, exits), *otherwise, "}"]

    def _loop(self, depth, _):
        n, limit = f"n{next(self._numbers)}", self._random.choice(("1", "3", "int(bits.x & 3u)", "p + 1"))
        test = f"    if (++{n} > {limit}) break;"
        opening, first, last, closing, may_continue = self._random.choice([
            (f"for (; {n} < {limit}; {n}++) {{", [], [], "}", True),
            (f"while ({n}++ < {limit}) {{", [], [], "}", True),
            ("do {", [], [], f"}} while (++{n} < {limit});", True),
            ("do {", [], [], "} while (false);", True),
            ("for (;;) {", [test], [], "}", True),
            ("for (;;) {", [], [test], "}", False),
            (f"for (; uint({n}) >= 0u; hash++) {{", [], [test], "}", False),
        ])  # fmt: skip
        body = self._block(depth, ("break;", *["continue;"] * may_continue))
        return [f"int {n} = 0;", opening, *first, *body, *last, closing]

    def _switch(self, depth, exits):
        labels = self._random.sample(
            ["case -1:", "case 0:", "case 2:", "default:"], self._random.randint(1, 3)
        )
        lines = [f"switch ({self._random.choice(('int(draw() & 3u) - 1', 'int(draw() & 3u) - 1', 'p'))}) {{"]
        for label in labels:
            body = self._block(depth, tuple(dict.fromkeys(("break;", *exits))))
            lines += [f"{label} {{", *body, *["    break;"] * (self._random.random() < 0.7), "}"]
        return [*lines, "}"]
