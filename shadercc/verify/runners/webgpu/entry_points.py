"""Wraps a shader's entry point in one of the verifier's, to record or change what it returns."""

import re

from shadercc.api import Result
from shadercc.verify.failures import Rejected
from shadercc.verify.runners.webgpu.device import Descriptor, Device

_ATTRIBUTE = re.compile(r"@\w+(\([^)]*\))?")
_OUTPUT = re.compile(r"@(?:location|builtin)\((\w+)\)[^:]*?(\w+)\s*:")


class EntryPointWrapper:
    """Reads a vertex or fragment shader whose result, if it has one, is a struct."""

    def __init__(self, shader: Result) -> None:
        self._stage, self._name = shader.reflection.stage, shader.reflection.entry_point
        code = str(shader.code)
        found = re.search(rf"@{self._stage}\s+fn {self._name}\(([^{{]*?)\)\s*(?:->\s*(\w+)\s*)?\{{", code)
        if not found:
            raise Rejected(f"there is no {self._stage} entry point '{self._name}'")
        self._parameters, self.result_type = found[1], found[2] or ""
        # WGSL lets nothing call an entry point. Without its attributes, it is a function like any other.
        self._callable = code[: found.start()] + _ATTRIBUTE.sub("", found[0]) + code[found.end() :]
        struct = re.search(rf"struct {self.result_type}\s*\{{([^}}]*)", code)
        self._members = dict(_OUTPUT.findall(struct[1])) if struct else {}

    def has_output(self, where: int | str) -> bool:
        return str(where) in self._members

    def output(self, where: int | str) -> str:
        """The expression for a location or a built-in, by the attributes in the text."""
        if not self.has_output(where):
            raise Rejected(f"the reflection has an output that the code lacks: {where}")
        return f"verifier_result.{self._members[str(where)]}"

    def wrapped(
        self, device: Device, result_type: str, statements: str, declarations: str = ""
    ) -> Descriptor:
        """Returns a stage that calls the shader and then runs `statements`, which see `verifier_result`."""
        arguments = ", ".join(re.findall(r"(\w+)\s*:", self._parameters))
        code = f"""{self._callable}
            {declarations}
            @{self._stage} fn verifier_main({self._parameters}) -> {result_type} {{
                var verifier_result = {self._name}({arguments});
                {statements}
            }}"""
        return device.stage(code, "verifier_main")
