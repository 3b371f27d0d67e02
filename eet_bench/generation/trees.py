"""Taking expressions apart, and putting them together."""

from collections.abc import Iterator

from eet_bench.generation.primitives import CONSTANT, LEAVES, OPERATIONS, Expression, Kind

Path = tuple[int, ...]  # From the root: 1 for a first argument, 2 for a second.


def name_of(tree: Expression) -> str:
    return tree[0] if isinstance(tree, tuple) else tree if isinstance(tree, str) else CONSTANT


def kind_of(name: str) -> Kind:
    return "number" if name == CONSTANT else (LEAVES.get(name) or OPERATIONS[name]).kind


def subtrees(tree: Expression, path: Path = ()) -> Iterator[tuple[Path, Expression]]:
    """From left to right, each before its own parts."""
    yield path, tree
    if isinstance(tree, tuple):
        yield from subtrees(tree[1], (*path, 1))
        yield from subtrees(tree[2], (*path, 2))


def size_of(tree: Expression) -> int:
    return sum(1 for _ in subtrees(tree))


def grafted(tree: Expression, path: Path, branch: Expression) -> Expression:
    if not (path and isinstance(tree, tuple)):
        return branch
    name, left, right = tree
    if path[0] == 1:
        return name, grafted(left, path[1:], branch), right
    return name, left, grafted(right, path[1:], branch)
