"""Passes on atomics, barriers, interlock and subgroups."""
