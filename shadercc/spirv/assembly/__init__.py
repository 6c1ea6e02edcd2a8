"""SPIR-V as text: the PLY lexer and parser, the assembler and the disassembler."""
