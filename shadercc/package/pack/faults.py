"""The error that the parts of the Python reader raise, to which `Pack` adds the file's name."""


class UnreadableError(Exception):
    pass


def check(condition: bool, fault: str, *details: object) -> None:
    if not condition:
        raise UnreadableError(f"the pack is damaged: {fault.format(*details)}")


def check_limit(declared: int, limit: int, unit: str) -> None:
    if declared > limit:
        raise UnreadableError(f"the pack declares {declared:,} {unit}, over the limit of {limit:,}")
