"""Seeds that depend on what a run is, never on when or where it happens."""

import hashlib
import json
from collections.abc import Callable, Iterable

# CMA-ES treats 0 as "pick a random seed", and C libraries want a signed 32-bit integer.
_LARGEST_SEED = 2**31 - 1
_encode = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def digest(*identity: object) -> str:
    """A stable 128-bit hash of JSON values."""
    return hashlib.sha256(_encode(identity).encode()).hexdigest()[:32]


def derive_seed(*identity: object) -> int:
    """A seed in 1..2**31-1 for the thing that `identity` names."""
    return int(digest(*identity), 16) % _LARGEST_SEED + 1


def digester(*prefix: object) -> Callable[[bytes], str]:
    """`digest(*prefix, *rest)` as a function of the JSON of `rest`. Far quicker in bulk."""
    opening = _encode(prefix)[:-1].encode()
    return lambda rest: hashlib.sha256(b"%s,%s]" % (opening, rest)).hexdigest()[:32]


def numbered_seeds(prefix: tuple[object, ...], numbers: Iterable[int]) -> list[int]:
    """`derive_seed(*prefix, number)` for each number."""
    digest_of = digester(*prefix)
    return [int(digest_of(b"%d" % number), 16) % _LARGEST_SEED + 1 for number in numbers]
