"""Sources that make a front end crash, run out of memory or hang."""

HEAD = "#version 450\nlayout(location = 0) in vec4 i;\nlayout(location = 0) out vec4 o;\n"
GOOD = HEAD + "void main() { o = i; }"
# glslang walks the expression by recursion, and runs out of stack.
CRASHING = HEAD + "void main() { o = i" + "+i" * 100_000 + "; }"
_DOUBLING = "#define A0 i\n" + "".join(f"#define A{at + 1} A{at}+A{at}\n" for at in range(40))
GREEDY = f"#version 450\n{_DOUBLING}void main() {{ A40; }}"
# This hangs without using memory, since each macro expands to nothing.
ENDLESS = GREEDY.replace("A0 i", "A0").replace("+", " ")
