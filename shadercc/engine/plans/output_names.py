"""Restricts the names of outputs to those that Windows can store and distinguish."""

import re
import sys
from pathlib import PurePath

from shadercc.engine.plans.plan import Plan
from shadercc.errors import OptionError, SourceLocation

WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|(com|lpt)[0-9¹²³])(\.|$)", re.IGNORECASE)


def check_output_names(plan: Plan) -> None:
    """Checks the parts of the names that the caller chooses. A source's own name is on the disk already."""
    _check_distinct("targets", [(each.name, each.name) for each in plan.targets], None)
    for file in dict.fromkeys(each.file for each in plan.inputs):
        labels = [(each.entry_point or "", each.label) for each in plan.inputs if each.file == file]
        _check_distinct("entry points", labels, file)
    if sys.platform == "win32":
        for name in filter(None, (plan.program, *(each.name for each in plan.targets))):
            if WINDOWS_DEVICE.match(name) or name.endswith("."):
                raise OptionError(f"Windows allows no folder named '{name}'; choose another name")


def _check_distinct(what: str, names_and_labels: list[tuple[str, str]], file: str | None) -> None:
    """Rejects labels that differ only in case, on every system, so that a project builds on all of them."""
    seen: dict[str, str] = {}
    for name, label in names_and_labels:
        if (other := seen.setdefault(label.lower(), name)) != name:
            cause = f"the {what} '{other}' and '{name}' would have the same outputs on Windows; rename one"
            raise OptionError(cause, SourceLocation(file))


def drive_as_folder(path: PurePath) -> PurePath:
    """Makes an absolute path relative: `D:/fx/a.frag` becomes `D/fx/a.frag`."""
    return PurePath(*re.findall(r"[^\\/:?]+", path.drive), *path.parts[1:])
