"""Writes reflection as JSON, with a line for each variable, member and slot.

`json.dumps` with an indent gives up its C encoder, and took an eighth of a small shader's time.
"""

import json
from collections.abc import Hashable
from functools import lru_cache
from typing import Any

_SPREAD = frozenset(
    {"inputs", "outputs", "resources", "constants", "host_values", "members", "slots", "payloads"}
)


def _fields(record: Any) -> dict[str, Any]:
    """Of a dataclass, or of what JSON has been read as."""
    return record if isinstance(record, dict) else {name: getattr(record, name) for name in record.__slots__}


_in_one_line = json.JSONEncoder(default=_fields, check_circular=False).encode


def json_text(record: object, **first: object) -> str:
    lines = (
        f"  {_in_one_line(name)}: {_value(name, value, '  ')}"
        for name, value in (first | _fields(record)).items()
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _value(name: str, value: Any, indent: str) -> str:
    if name in ("block", "shader_record") and value:
        return _block(value, indent) if isinstance(value, Hashable) else _record(value, indent)
    if name in _SPREAD and value and isinstance(value, tuple | list):
        inner = f"{indent}  "
        lines = ",\n".join([inner + _record(each, inner) for each in value])
        return f"[\n{lines}\n{indent}]"
    return _in_one_line(value)


def _record(record: object, indent: str) -> str:
    """What takes several lines comes last. A pack from elsewhere may have anything in place of a record."""
    if record is None or isinstance(record, (str, int, float, list)):
        return _in_one_line(record)
    fields = _fields(record)
    long = [name for name in ("block", "members", "slots") if fields.get(name)]
    if not long:
        return _in_one_line(fields)
    short = _in_one_line({name: value for name, value in fields.items() if name not in long})
    rest = [f'"{name}": {_value(name, fields[name], indent)}' for name in long]
    return "{" + ", ".join(filter(None, [short[1:-1], *rest])) + "}"


_block = lru_cache(256, typed=True)(_record)  # the same in every target, and in many shaders
