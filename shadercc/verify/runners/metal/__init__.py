"""Checks and runs MSL with clang, against a stand-in for Metal's standard library."""
