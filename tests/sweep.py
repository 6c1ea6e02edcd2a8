"""Verifies a range of random programs, plain and optimised: python -m tests.sweep 0 500 [TARGET...]"""

import argparse
import sys
from collections import Counter

import shadercc
from shadercc.frontends.shaderc import compile_text
from shadercc.verify import Outcome
from tests.support.direct3d.verifier import Direct3d11Verifier
from tests.support.generators import random_control_flow, random_fragments, random_programs
from tests.support.native import optimised

TARGETS = ("vkglsl", "glsl450", "essl310", "hlsl50", "hlsl60", "msl30", "wgsl")
# These have no compute shaders. The programs hash with all 32 bits, and no loop of theirs is long.
AS_FRAGMENTS = {
    each: shadercc.Target(each, allow=["wide_integers"], loop_bound=40) for each in ("essl100", "glsl120")
}


def verdicts(seeds, targets, generator=random_programs):
    """Yields a description and a verdict for each run. Odd seeds lose their names, which changes the lift."""
    with Direct3d11Verifier(tolerance=0, any_integers=True) as verifier:
        for seed in seeds:
            source, stage = generator.program(seed), "compute"
            if AS_FRAGMENTS.keys() >= set(targets):
                convert = (
                    random_fragments.program
                    if generator is random_programs
                    else random_fragments.control_flow
                )
                source, stage = convert(seed), "fragment"
            plain = shadercc.loads(compile_text(source, stage))
            binary = shadercc.translate(plain, "spirv", strip_names=bool(seed % 2)).code
            for form, code in (("plain", binary), ("optimised", optimised(binary))):
                module = shadercc.loads(code)
                for target in targets:
                    yield (
                        f"seed {seed}, {form}, {target}",
                        verifier.verify(module, AS_FRAGMENTS.get(target, target)),
                    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int)
    parser.add_argument("end", type=int, help="the seed after the last")
    parser.add_argument("targets", nargs="*", default=TARGETS)
    parser.add_argument("--control-flow", action="store_true", help="small programs of loops and exits")
    arguments, counts = parser.parse_args(), Counter()
    generator = random_control_flow if arguments.control_flow else random_programs
    for run, verdict in verdicts(range(arguments.first, arguments.end), arguments.targets, generator):
        counts[str(verdict.outcome) if verdict.outcome is not Outcome.SAME else str(verdict)] += 1
        if str(verdict) != "same":
            print(f"{run}: {verdict}", flush=True)
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.items()))
    return set(counts) != {"same"}


if __name__ == "__main__":
    sys.exit(main())
