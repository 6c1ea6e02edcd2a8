"""WGSL has one version."""

from shadercc.targets.dialect import BaseDialect

WGSL = BaseDialect("wgsl")
refuse = WGSL.refuse
