"""`--dump-ir-after` and `--time-passes`, which show what the compiler does to a shader."""

import argparse
import sys
from collections import defaultdict
from threading import Lock

from shadercc.engine.plans.plan import Output
from shadercc.errors import OptionError, suggestion
from shadercc.passes.trace import EVERY_PASS, Trace

_STEPS_WITHOUT_IR = {"print"}


def add_tracing_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--dump-ir-after", metavar="PASS", action="append", default=[],
        help=f"prints the IR on standard error after this pass, after 'lift', or after '{EVERY_PASS}'",
    )  # fmt: skip
    parser.add_argument(
        "--time-passes", action="store_true", help="prints the time that each pass takes on standard error"
    )


class TracePrinter:
    """Prints each dump as it arrives, and adds up the times for each target."""

    def __init__(self, dump_after: list[str]) -> None:
        self.dump_after = tuple(dump_after)
        self._milliseconds: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        self._lock = Lock()  # plans are built in several threads

    def report(self, output: Output, trace: Trace) -> None:
        variant = f" {output.variant.name}" if output.variant.name else ""
        with self._lock:
            for name, seconds in trace.seconds.items():
                self._milliseconds[output.target.name][name] += 1000 * seconds
            for name, text in trace.dumps:
                sys.stderr.write(
                    f"; {output.input.file}{variant} for {output.target.name}, after {name}\n{text}\n"
                )

    def check_names(self) -> None:
        """Which passes run depends on the target and its options, so this can be known only afterwards."""
        ran = [name for each in self._milliseconds.values() for name in each if name not in _STEPS_WITHOUT_IR]
        for name in self.dump_after:
            if name not in (EVERY_PASS, *ran):
                hint = suggestion(name, ran) or "; --time-passes lists those that run"
                raise OptionError(
                    f"no pass called '{name}' has run{hint if ran else ': spirv has no passes'}"
                )

    def print_times(self) -> None:
        for target, times in self._milliseconds.items():
            total = sum(times.values())
            lines = (f"{each:9.2f} ms {each / total:4.0%}  {name}\n" for name, each in times.items() if total)
            sys.stderr.write(f"{target}: {total:.2f} ms\n{''.join(lines)}")
