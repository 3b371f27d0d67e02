"""Shares alpha among comparisons that stop at different looks.

Holm's method is in its group-sequential form (Maurer and Bretz, 2013). The false discovery rate
is held by Benjamini and Hochberg's step-up on the repeated p-values, counting earlier rejections.

Claims of a difference and claims of equivalence are two families. Only a rejected hypothesis
frees its share of alpha, and only within its family: if `equivalent` freed alpha for claims of
a difference, the last of many equal algorithms would be tested at the full level.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from eet_bench.core.analysis import Analysis
from eet_bench.core.cliff import Dominance
from eet_bench.core.comparison import ComparisonRecord
from eet_bench.core.multiplicity import share_alpha
from eet_bench.core.policy import Policy
from eet_bench.core.recorder import Names
from eet_bench.core.verdict import Significance, Verdict
from eet_bench.experimental.stopping_plan import Correction, StoppingPlan
from eet_bench.model.steps import Step


class Tested(Protocol):
    """What one look has found of a pair: on one problem, or on the whole suite."""

    names: Names
    policy: Policy

    @property
    def root(self) -> Dominance: ...
    @property
    def p_value(self) -> float: ...
    @property
    def has_fair_instances(self) -> bool:
        """Whether the runs so far are a fair sample of what the verdict is to be about."""

    def p_values(self, *, adaptive: bool) -> tuple[float, float]: ...
    def verdict(self, significance: Significance) -> Verdict: ...
    def cannot_tell(self, significance: Significance) -> bool: ...
    def interval(self, significance: Significance) -> tuple[float, float]: ...


@dataclass(frozen=True, slots=True)
class Share:
    """A comparison's significance, and how many share alpha with it, itself included."""

    significance: Significance
    among: float


class Family:
    def __init__(self, members: Sequence[Names], stopping: StoppingPlan) -> None:
        self._stopping = stopping
        self._sizes = Counter(self._group(names) for names in members)
        self._differences, self._equivalences = Counter[Hashable](), Counter[Hashable]()  # Shown.
        self._total = len(members)

    def assess(
        self, look: int, analyses: Sequence[Tested], unseen: Iterable[Names] = ()
    ) -> list[Share]:
        """Where each of the comparisons that are still open stands at this look (from 0).

        Open ones that are `unseen` count as rejected, which gives the best that can come of it.
        """
        freed = Counter(map(self._group, unseen))
        groups: dict[Hashable, list[int]] = defaultdict(list)
        for index, analysis in enumerate(analyses):
            groups[self._group(analysis.names)].append(index)
        shares: dict[int, Share] = {}
        for group, indices in groups.items():
            found = self._assess_group(group, look, [analyses[i] for i in indices], freed[group])
            shares.update(zip(indices, found, strict=True))
        return [shares[index] for index in range(len(analyses))]

    def close(self, analysis: Tested, significance: Significance) -> None:
        """A comparison has stopped. What it rejected passes to the others."""
        group, alpha = self._group(analysis.names), analysis.policy.alpha
        self._differences[group] += significance.p_value <= alpha
        self._equivalences[group] += significance.equivalence_p <= alpha

    def step(self, names: Names, share: Share) -> list[Step]:
        if self._total == 1:
            return []
        correction, size = self._stopping.correction, self._sizes[self._group(names)]
        reason = {
            "holm": f"Alpha holds over all {size} comparisons, by Holm's method.",
            "fdr": f"The false discovery rate is held over all {size} comparisons.",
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
        return {"per_problem": names.problem, "none": names}.get(self._stopping.correction)

    def _assess_group(
        self, group: Hashable, look: int, analyses: list[Tested], freed: int
    ) -> list[Share]:
        stopping, size, alpha = self._stopping, self._sizes[group], analyses[0].policy.alpha
        alone = [x.p_values(adaptive=stopping.adaptive) for x in analyses]
        parts = analyses[0].policy.shares
        two_sided, one_sided = stopping.tables(analyses[0].policy)
        (differences, among), (equivalences, among_alike) = (
            share_alpha(
                np.minimum(parts * table.repeated_p(look, p_values), 1),
                size,
                shown[group] + freed,
                alpha,
                fdr=stopping.correction == "fdr",
            )
            for table, p_values, shown in zip(
                (two_sided, one_sided),
                zip(*alone, strict=True),
                (self._differences, self._equivalences),
                strict=True,
            )
        )
        return [
            Share(
                Significance(
                    p_value=float(differences[i]),
                    equivalence_p=float(equivalences[i]),
                    level=two_sided.nominal(look, alpha / parts / among[i]),
                    equivalence_level=one_sided.nominal(look, alpha / parts / among_alike[i]),
                ),
                among[i].item(),
            )
            for i in range(len(analyses))
        ]


def conclude_together(
    analyses: Sequence[Analysis],
    correction: Correction,
    *,
    steps: Sequence[Step] = (),
    stage: str | None = None,
) -> list[ComparisonRecord]:
    """Judge samples that are complete, as one family with one look."""
    family = Family([x.names for x in analyses], StoppingPlan(looks=(0,), correction=correction))
    return [
        analysis.conclude(
            share.significance, steps=[*steps, *family.step(analysis.names, share)], stage=stage
        )
        for analysis, share in zip(analyses, family.assess(0, analyses), strict=True)
    ]


def pairs_among(algorithms: Sequence[str], baseline: str | None) -> list[tuple[str, str]]:
    """Each algorithm against the baseline, or else against each one that comes after it."""
    if baseline is not None:
        return [(name, baseline) for name in algorithms if name != baseline]
    return [(a, b) for index, a in enumerate(algorithms) for b in algorithms[index + 1 :]]
