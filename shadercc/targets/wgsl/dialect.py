"""WGSL's dialect, which is a constant since the language has one version."""

from shadercc.targets.dialect import BaseDialect

WGSL = BaseDialect("wgsl")
refuse = WGSL.refuse
