"""Reads SPIR-V, as assembly or binary, into one list of instructions, and writes it in either form."""
