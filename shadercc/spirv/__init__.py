"""The SPIR-V format: assembly and binary in, one instruction list, assembly and binary out."""
