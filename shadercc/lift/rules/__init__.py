"""The rules of SPIR-V that the lift checks, so that passes may assume valid code."""
