"""The nodes that the shader builders returned, as the input of a pack or a header."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from SCons.Util import flatten

from shadercc.build.plan import describe_item
from shadercc.errors import OptionError, suggestion
from shadercc.package.items import Item
from shadercc.scons.outputs import origin_of


class Translation(NamedTuple):
    item: Item  # with no content
    code: Any  # the native step's node, if there is one
    reflection: Any

    def read(self, with_code: bool = True) -> Item:
        code = self.code.get_contents() if with_code else b""
        return self.item._replace(code=code, reflection=self.reflection.get_contents())


def translations(nodes: Any, targets: Any) -> list[Translation]:
    """Any one of a translation's nodes stands for all of them. `targets` are names, or None for all."""
    found = list({id(each.code): each for each in _translations(nodes)}.values())
    known = {each.item.target for each in found}
    listed = targets.split() if isinstance(targets, str) else flatten(targets)
    wanted = known if targets is None else {getattr(each, "name", each) for each in listed}
    for name in sorted(wanted - known):
        raise OptionError(f"no shader here is built for '{name}'{suggestion(name, known, cutoff=0)}")
    return [each for each in found if each.item.target in wanted]


def _translations(nodes: Any) -> Iterator[Translation]:
    for node in flatten(nodes):
        origin = origin_of(node) if hasattr(node, "attributes") else None
        if origin is None:
            raise OptionError(f"{node} does not come from env.Shader or env.ShaderProgram")
        item = describe_item(origin.plan, origin.output, origin.source)
        yield Translation(item, origin.files.get("native", origin.files["code"]), origin.files["reflection"])
