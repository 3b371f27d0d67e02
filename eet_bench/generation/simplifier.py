"""Smaller expressions with the same distribution.

A candidate is simplified before it is run, not after it has won. Dropping a term drops its random
draws, so only in this order does the published operator repeat the runs that were judged.
"""

import math

from eet_bench.generation.primitives import LEAVES, OPERATIONS, Expression
from eet_bench.generation.trees import subtrees

_NO_STEP = "no step"  # Lasts only until the point that it would have moved absorbs it.


def simplified(tree: Expression) -> Expression:
    if not isinstance(tree, tuple):
        return tree
    tree = tree[0], simplified(tree[1]), simplified(tree[2])
    shorter = _rewritten(tree)
    return tree if shorter == tree else simplified(shorter)


def _rewritten(tree: tuple[str, Expression, Expression]) -> Expression:
    match tree:
        case (name, float(a), float(b)) if b or name != "over":
            folded = float(f"{OPERATIONS[name].apply(a, b):.12g}")
            return folded if math.isfinite(folded) else tree
        case ("difference", a, b) if a == b and _is_fixed(a):
            return _NO_STEP
        case ("scale", factor, step) if factor == 0 or step == _NO_STEP:
            return _NO_STEP
        case ("move" | "sum", kept, gone) if gone == _NO_STEP:
            return kept
        case ("sum", gone, kept) if gone == _NO_STEP:
            return kept
        case ("scale" | "times", 1, kept) | ("over", kept, 1) | ("plus", 0, kept):
            return kept
        case ("times", 0, _):
            return 0.0
        case ("times" | "plus" as name, a, float(b)):  # Constants go first, where they can meet.
            return name, b, a
        case ("times" | "plus" as name, a, (inner, b, c)) if inner == name:
            return name, (name, a, b), c
        case ("scale", a, ("scale", b, step)):
            return "scale", ("times", a, b), step
        case ("move", start, ("difference", end, back)) if start == back and _is_fixed(start):
            return end
        case ("move", start, ("sum", a, b)):
            return "move", ("move", start, a), b
        case ("sum", a, ("sum", b, c)):
            return "sum", ("sum", a, b), c
    return tree


def _is_fixed(tree: Expression) -> bool:
    return not any(
        x in LEAVES and LEAVES[x].is_random for _, x in subtrees(tree) if isinstance(x, str)
    )
