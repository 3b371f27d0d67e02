"""Seeds that depend on what a run is, never on when or where it happens."""

import hashlib
import json

# CMA-ES treats 0 as "pick a random seed", and C libraries want a signed 32-bit integer.
_LARGEST_SEED = 2**31 - 1


def digest(*identity: object) -> str:
    """A stable 128-bit hash of JSON values."""
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def derive_seed(*identity: object) -> int:
    """A seed in 1..2**31-1 for the thing that `identity` names."""
    return int(digest(*identity), 16) % _LARGEST_SEED + 1
