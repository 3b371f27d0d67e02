"""The verdicts of several pairs in one sentence, for a screen."""

from collections.abc import Sequence
from itertools import groupby

from eet_bench.core.comparison import ComparisonRecord
from eet_bench.model.layout import Printed
from eet_bench.model.numbers import listing, p_text, percent
from eet_bench.report.wording.verdicts import be, is_rough
from eet_bench.suite.overall import Overall

Pair = ComparisonRecord | Overall
_NO_WINNER = {"equivalent": "equivalent to", "inconclusive": "inconclusive against"}


def is_plain(x: Pair) -> bool:
    """Whether its verdict needs no more words than the headline has."""
    basis = x.basis
    if isinstance(x, Overall):
        is_unusual = bool(x.basis.shortfalls or (x.differs_on and x.verdict == "equivalent"))
    else:
        is_unusual = bool(x.covers or x.stage or x.estimate_only or basis.of_problems)
    side = {"better": 1, "worse": -1}.get(x.verdict, 0)
    has_caveat = (
        any(c.qualifies_a_win and c.side != side for c in basis.contrasts) or side * x.delta < 0
    )
    is_small = basis.is_small and x.verdict != "equivalent"
    failures = any(basis.failures.failed)
    return not any((is_unusual, has_caveat, is_small, failures, basis.blindness, basis.same_seed))


def headline(pairs: Sequence[Pair], where: str, printed: Printed = str) -> str:
    """Word plain verdicts, which are all about the same problems."""
    first = next((x for x in pairs if x.verdict in ("better", "worse")), None)
    verb = be(tentative=pairs[0].basis.is_tentative)
    claims = []
    for name, of_one in groupby(pairs, key=lambda x: x.a):
        own = list(of_one)
        parts = [_difference(x, printed, x is first) for x in own if x.verdict not in _NO_WINNER]
        for verdict, words in _NO_WINNER.items():
            if rivals := [printed(x.b) for x in own if x.verdict == verdict]:
                parts.append(f"{words} {listing(rivals)}")
        claims.append(f"{printed(name)} {verb} {listing(parts)}")
    return f"{where}{'; '.join(claims)}."


def _difference(x: Pair, printed: Printed, spelled_out: bool) -> str:
    wins = percent((1 + x.delta) / 2)
    if isinstance(x, Overall) and is_rough(x):
        wins = " to ".join(percent((1 + end) / 2) for end in x.delta_ci)
    if spelled_out:
        wins = f"it wins {wins} of run-to-run comparisons"
    return f"{x.verdict} than {printed(x.b)} ({wins}, p = {p_text(x.p_value)})"
