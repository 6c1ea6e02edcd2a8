"""Checks translations by running them beside the original. Needs `pip install ".[verify]"`."""

from shadercc.verify.linking import translate_program
from shadercc.verify.verifier import Outcome, Verdict, Verifier, verify

__all__ = ["Outcome", "Verdict", "Verifier", "translate_program", "verify"]
