"""Lifts the instructions of a function. Each file has a table from opcode to handler."""
