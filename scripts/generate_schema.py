"""Prints the JSON Schema of reflection: python scripts/generate_schema.py > docs/reflection.schema.json"""

import json
from dataclasses import MISSING, fields
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from shadercc.reflect.model import FORMAT_VERSION, Reflection

_PLAIN = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}


def _describe(hint: Any, definitions: dict[str, Any]) -> dict[str, Any]:
    if hint in _PLAIN:
        return {"type": _PLAIN[hint]}
    if get_origin(hint) is tuple:
        return {"type": "array", "items": _describe(get_args(hint)[0], definitions)}
    if get_origin(hint) is UnionType:
        choices = get_args(hint)
        if all(each in _PLAIN for each in choices):
            return {"type": [_PLAIN[each] for each in choices]}
        return {"anyOf": [_describe(each, definitions) for each in choices]}
    if hint.__name__ not in definitions:
        properties: dict[str, Any] = {}
        names = [each.name for each in fields(hint) if each.default is MISSING]  # older files lack the others
        definitions[hint.__name__] = {"type": "object", "required": names, "properties": properties}
        properties |= {name: _describe(each, definitions) for name, each in get_type_hints(hint).items()}
    return {"$ref": f"#/$defs/{hint.__name__}"}


def schema() -> dict[str, Any]:
    definitions: dict[str, Any] = {}
    _describe(Reflection, definitions)
    top = definitions.pop("Reflection")
    top["required"].insert(0, "version")
    top["properties"] = {"version": {"const": FORMAT_VERSION}, **top["properties"]}
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": dialect, "title": "shadercc reflection", **top, "$defs": definitions}


if __name__ == "__main__":
    print(json.dumps(schema(), indent=1))
