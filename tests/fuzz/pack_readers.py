"""Compares the three pack readers on random damage: python -m tests.fuzz.pack_readers FIRST_SEED END_SEED

Each seed makes 1,000 packs of each version. The C reader runs under the address sanitiser.
"""

import sys
import tempfile
from pathlib import Path
from random import Random

from tests.support.packaging.pack_forgery import mutated
from tests.support.packaging.pack_samples import LOOKUPS, VERSION_1, VERSION_2
from tests.support.packaging.packs import SANITIZED, CReader, JavaScriptReader, agreed_answers

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        c, javascript = CReader(Path(folder), "gcc", *SANITIZED), JavaScriptReader(Path(folder))
        for seed in range(int(sys.argv[1]), int(sys.argv[2])):
            chance = Random(seed)
            packs = [mutated(each, chance) for each in (VERSION_1, VERSION_2) for _ in range(1000)]
            answers = agreed_answers(packs, LOOKUPS[:10], c, javascript)
            print(f"seed {seed}: the readers agree, and open {sum(isinstance(e, list) for e in answers)}")
