"""Writes reflection as JSON, with a line for each variable, member and slot.

`json.dumps` cannot use its C encoder when it indents, and would take an eighth of a small shader's time.
"""

import json
from functools import lru_cache
from typing import Any

from shadercc.reflect.records import Record, fields_of

_MULTILINE_LISTS = frozenset(
    {"inputs", "outputs", "resources", "constants", "host_values", "members", "slots", "payloads"}
)
_RECURRING_LISTS = frozenset({"inputs", "outputs", "resources", "slots"})
_MOST_TEXTS = 512
_texts: dict[tuple[object, str], str] = {}


def _fields(record: Any) -> dict[str, Any]:
    """Returns the fields of a dataclass, or of a dict that was parsed from JSON."""
    if isinstance(record, dict):
        return record
    fields = fields_of(record)
    if fields.get("initial_value", ()) is None:  # as for nearly every member
        del fields["initial_value"]
    return fields


_on_one_line = json.JSONEncoder(default=_fields, check_circular=False).encode
_simple = lru_cache(256, typed=True)(_on_one_line)  # setting the encoder up takes longer than such a value


def json_text(record: object, **first: object) -> str:
    """Returns a record as JSON text, with the keyword arguments as its first fields."""
    lines = [
        f"  {_simple(name)}: {_value(name, value, '  ')}" for name, value in (first | _fields(record)).items()
    ]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _value(name: str, value: Any, indent: str) -> str:
    if value is None or value == () or isinstance(value, (str, int)):
        return _simple(value)
    if name in ("block", "shader_record") and value:
        return _recurring(value, indent)
    if name in _MULTILINE_LISTS and value and isinstance(value, tuple | list):
        inner, write = f"{indent}  ", _recurring if name in _RECURRING_LISTS else _record
        lines = ",\n".join([inner + write(each, inner) for each in value])
        return f"[\n{lines}\n{indent}]"
    return _on_one_line(value)


def _record(record: object, indent: str) -> str:
    """Formats a record, multi-line fields last. A pack from another tool may hold any value here."""
    if record is None or isinstance(record, (str, int, float, list)):
        return _on_one_line(record)
    fields = _fields(record)
    long = [name for name in ("block", "members", "slots") if fields.get(name)]
    if not long:
        return _on_one_line(fields)
    short = _on_one_line({name: value for name, value in fields.items() if name not in long})
    rest = [f'"{name}": {_value(name, fields[name], indent)}' for name in long]
    return "{" + ", ".join(filter(None, [short[1:-1], *rest])) + "}"


def _recurring(record: object, indent: str) -> str:
    """Formats a record that other targets and shaders are likely to have too."""
    if not isinstance(record, Record):  # it was parsed from JSON
        return _record(record, indent)
    if (text := _texts.get((record, indent))) is None:
        text = _record(record, indent)
        if len(_texts) >= _MOST_TEXTS:
            _texts.clear()
        if "initial_value" not in text:  # which may be 0.0 in one record, and -0.0 in an equal one
            _texts[record, indent] = text
    return text
