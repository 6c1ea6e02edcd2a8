"""Other compilers, which turn source text into SPIR-V."""
