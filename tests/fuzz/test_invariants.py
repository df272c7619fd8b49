"""The fuzzer's invariants on seeded mutations, and on inputs that once broke them."""

import random

import pytest

from fuzz.invariants import TARGETS
from fuzz.seeds import SEEDS

PIECES = "\n|\n\n|\r|\t|    |- |## |### |> |```|<!--|-->|---|§|[|](|:|\0|é|中|2026-01-02|TTL: "
ONCE_BROKEN = [("entries", b"Date:\r"), ("entries", b"TTL:\x0b"), ("entries", b"  \n\n \x0b")]


def mutated(rng, seeds):
    data = rng.choice(seeds)
    for _ in range(rng.randint(1, 5)):
        other = rng.choice(seeds)
        spliced = other[rng.randrange(len(other)) :][:60]
        piece = rng.choice([rng.choice(PIECES.split("|")).encode(), spliced, rng.randbytes(1), b""])
        at = rng.randint(0, len(data))
        data = data[:at] + piece + data[at + rng.choice((0, 0, 1, 9)) :]
    return data


@pytest.mark.parametrize("target", TARGETS)
def test_mutations(target):
    rng = random.Random(target)
    for _ in range(500):
        TARGETS[target](mutated(rng, SEEDS[target]))


@pytest.mark.parametrize(("target", "data"), ONCE_BROKEN)
def test_inputs_that_once_broke_a_parser(target, data):
    TARGETS[target](data)
