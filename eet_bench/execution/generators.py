"""The generators of random numbers that users' code draws from without being given them."""

import gc
import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from eet_bench.model.seeds import derive_seed


def seed_global_generators(seed: int) -> None:
    """Users' operators, CMA-ES and DEAP draw from them."""
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002


@contextmanager
def restored_global_generators() -> Iterator[None]:
    states = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])  # noqa: NPY002


def seed_every_generator(seed: int) -> None:
    """Seed those of modules too, which would start alike in every fresh process.

    Each one's own next draw enters its seed, so that no two give the same stream.
    """
    for generator in gc.get_objects():
        if type(generator) is random.Random:
            generator.seed(derive_seed(seed, generator.getrandbits(32)))
        elif type(generator) is np.random.RandomState:
            generator.seed(derive_seed(seed, int(generator.randint(2**31))))
        elif type(generator) is np.random.Generator:
            bits = generator.bit_generator
            bits.state = type(bits)(derive_seed(seed, int(bits.random_raw()))).state
    seed_global_generators(seed)
