"""Holm's method over comparisons that stop at different looks (Maurer and Bretz, 2013).

Claims of a difference and claims of equivalence are two families. Only a rejected hypothesis
frees its share of alpha, and only within its family: if `equivalent` freed alpha for claims of
a difference, the last of many equal algorithms would be tested at the full level.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from eet_bench.core.analysis import Analysis
from eet_bench.core.comparison import ComparisonRecord
from eet_bench.core.multiplicity import holm
from eet_bench.core.recorder import Names
from eet_bench.core.verdict import Standing
from eet_bench.experimental.boundaries import boundaries
from eet_bench.experimental.stopping_plan import Correction, StoppingPlan
from eet_bench.model.steps import Step

# With fewer runs, a wide distribution falls wholly on one side of a narrow one more often than
# the permutation probability says, and more often than an early look can afford.
_TRUSTED_FROM = 8


@dataclass(frozen=True, slots=True)
class Share:
    """A comparison's standing, and how many comparisons it shares alpha with, itself included."""

    standing: Standing
    among: int


class Family:
    def __init__(self, members: Sequence[Names], stopping: StoppingPlan) -> None:
        self._stopping = stopping
        self._sizes = Counter(self._group(names) for names in members)
        self._open_differences, self._open_equivalences = self._sizes.copy(), self._sizes.copy()
        self._total = len(members)

    def assess(
        self, look: int, analyzes: Sequence[Analysis], unseen: Iterable[Names] = ()
    ) -> list[Share]:
        """Where each of the comparisons that are still open stands at this look (from 0).

        Open ones that are `unseen` count as rejected, which gives the best that can come of it.
        """
        freed = Counter(map(self._group, unseen))
        groups: dict[Hashable, list[int]] = defaultdict(list)
        for index, analysis in enumerate(analyzes):
            groups[self._group(analysis.names)].append(index)
        shares: dict[int, Share] = {}
        for group, indices in groups.items():
            found = self._assess_group(group, look, [analyzes[i] for i in indices], freed[group])
            shares.update(zip(indices, found, strict=True))
        return [shares[index] for index in range(len(analyzes))]

    def close(self, analysis: Analysis, standing: Standing) -> None:
        """A comparison has stopped. What it rejected passes to the others."""
        group, alpha = self._group(analysis.names), analysis.policy.alpha
        self._open_differences[group] -= standing.p_value <= alpha
        self._open_equivalences[group] -= standing.equivalence_p <= alpha

    def step(self, names: Names, share: Share) -> list[Step]:
        if self._total == 1:
            return []
        correction, size = self._stopping.correction, self._sizes[self._group(names)]
        reason = {
            "holm": f"Alpha holds over all {size} comparisons, by Holm's method.",
            "per_problem": f"Alpha holds over the {size} on this problem, not over the study.",
            "none": f"Each of the {self._total} comparisons has the whole of alpha.",
        }[correction]
        step = Step(
            node="multiplicity",
            choice=correction,
            reason=reason,
            evidence={"family": size, "sharing_alpha": share.among},
            decided_by="rule" if correction == "holm" else "config",
        )
        return [step]

    def _group(self, names: Names) -> Hashable:
        return {"holm": None, "per_problem": names.problem, "none": names}[
            self._stopping.correction
        ]

    def _assess_group(
        self, group: Hashable, look: int, analyzes: list[Analysis], freed: int
    ) -> list[Share]:
        stopping, policy = self._stopping, analyzes[0].policy
        two_sided, one_sided = (boundaries(stopping.looks, stopping.spending, n) for n in (2, 1))
        runs = stopping.looks[look]
        floor = 2.0 ** (1 - runs) if stopping.adaptive and runs < _TRUSTED_FROM else 0.0
        repeated = [two_sided.repeated_p(look, max(x.p_value, floor)) for x in analyzes]
        within = [one_sided.repeated_p(look, x.root.equivalence_p(policy.margin)) for x in analyzes]
        differences = self._open_differences[group] - freed
        adjusted = holm(repeated, differences)
        equivalence = holm(within, self._open_equivalences[group] - freed)
        # A rejected hypothesis keeps the level at which it fell; the rest share what is left.
        position = np.argsort(np.argsort(repeated, kind="stable"))
        rejected = int((adjusted <= policy.alpha).sum())
        among = (differences - np.minimum(position, rejected)).tolist()
        return [
            Share(
                Standing(
                    p_value=float(adjusted[i]),
                    equivalence_p=float(equivalence[i]),
                    level=two_sided.nominal(look, policy.alpha / among[i]),
                ),
                among[i],
            )
            for i in range(len(analyzes))
        ]


def conclude_together(
    analyzes: Sequence[Analysis],
    correction: Correction,
    *,
    steps: Sequence[Step] = (),
    stage: str | None = None,
) -> list[ComparisonRecord]:
    """Judge samples that are complete, as one family with one look."""
    family = Family([x.names for x in analyzes], StoppingPlan(looks=(0,), correction=correction))
    return [
        analysis.conclude(
            share.standing, steps=[*steps, *family.step(analysis.names, share)], stage=stage
        )
        for analysis, share in zip(analyzes, family.assess(0, analyzes), strict=True)
    ]


def pairs_among(algorithms: Sequence[str], baseline: str | None) -> list[tuple[str, str]]:
    """Each algorithm against the baseline, or else against each one that comes after it."""
    if baseline is not None:
        return [(name, baseline) for name in algorithms if name != baseline]
    return [(a, b) for index, a in enumerate(algorithms) for b in algorithms[index + 1 :]]
