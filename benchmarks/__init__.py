"""Benchmarks shadercc against glslc and spirv-cross. Run `python -m benchmarks --help`."""
