"""Seeds that depend on what a run is, never on when or where it happens."""

import hashlib
import json
from functools import lru_cache

# CMA-ES treats 0 as "pick a random seed", and C libraries want a signed 32-bit integer.
_LARGEST_SEED = 2**31 - 1
_encode = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def digest(*identity: object) -> str:
    """A stable 128-bit hash of JSON values."""
    return hashlib.sha256(_encode(identity).encode()).hexdigest()[:32]


def derive_seed(*identity: object) -> int:
    """A seed in 1..2**31-1 for the thing that `identity` names."""
    return int(digest(*identity), 16) % _LARGEST_SEED + 1


def numbered_digest(prefix: tuple[str | int | None, ...], rest: str) -> str:
    """As `digest(*prefix, ...)`, where `rest` is the JSON of the others. Far quicker in bulk."""
    return hashlib.sha256(f"{_opening(prefix)},{rest}]".encode()).hexdigest()[:32]


def numbered_seed(prefix: tuple[str | int | None, ...], number: int) -> int:
    """As `derive_seed(*prefix, number)`."""
    return int(numbered_digest(prefix, str(number)), 16) % _LARGEST_SEED + 1


@lru_cache(maxsize=4096)
def _opening(prefix: tuple[str | int | None, ...]) -> str:
    return _encode(prefix)[:-1]
