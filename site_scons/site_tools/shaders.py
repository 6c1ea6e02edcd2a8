"""shadercc's SCons tool, by name: `Environment(tools=["shaders"])`."""

from shadercc import generate

__all__ = ["exists", "generate"]


def exists(env: object) -> bool:
    return True
