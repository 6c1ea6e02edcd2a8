"""Runs the programs that users name: their own front ends, and the native compilers of targets."""
