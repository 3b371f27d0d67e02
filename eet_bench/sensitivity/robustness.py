"""What is lost by a setting that is drawn from the ranges? A search's own trials cluster."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import stats

from eet_bench.core.analysis import Analysis
from eet_bench.core.comparison import ComparisonRecord
from eet_bench.core.policy import Policy
from eet_bench.core.recorder import Names
from eet_bench.experimental.family import conclude_together
from eet_bench.experimental.scored_problem import ScoredProblem
from eet_bench.experimental.screening import ByProblem, Screened, Standard, screen
from eet_bench.experimental.stopping_plan import Correction
from eet_bench.model.procedures import Procedure, Propose, together
from eet_bench.model.samples import Floats, Sample
from eet_bench.model.seeds import derive_seed, digest
from eet_bench.model.steps import Step
from eet_bench.sensitivity.candidates import Candidate, on_panel, scored
from eet_bench.sensitivity.tunable import Tunable
from eet_bench.sensitivity.validation import changes


@dataclass(frozen=True, slots=True)
class Landscape:
    sample: list[Candidate]
    best: Candidate  # Its n-th run is on the instance of the n-th sampled setting's first.
    as_good_as_tuned: list[Screened]
    on_target: list[Screened]

    @property
    def drawn(self) -> ByProblem:
        """The first run of each sampled setting."""
        return scored(self.sample, slice(1))

    @property
    def losses(self) -> ByProblem:
        """Each has a run of the best setting to itself, so that they are independent."""
        best = self.best.samples(slice(len(self.sample)))
        return changes([self.drawn], [best], self.best.problems)[0]


def even_sample(
    tunable: Tunable, size: int, problems: Sequence[ScoredProblem], seed: int
) -> Procedure[list[Candidate]]:
    """They have had no run yet."""
    name, own_seed = tunable.name, derive_seed(seed, tunable.name, "sample")
    stages = [f"sample.{n + 1}" for n in range(size)]
    settings = yield Propose(
        algorithm=name,
        stages=stages,
        inputs=digest(tunable.space.description, own_seed),
        make=partial(tunable.space.fill, size, own_seed),
    )
    return [
        Candidate(
            algorithm=name,
            setting=setting,
            problems=problems,
            stage=stages[place],
            seed=seed,
            numbering=on_panel,
            skipped=place,
        )
        for place, setting in enumerate(settings)
    ]


def explore(
    sample: list[Candidate],
    best: Candidate,
    standards: tuple[Standard, Standard],
    looks: tuple[int, ...],
) -> Procedure[Landscape]:
    """The standards are the algorithm's own tuned setting, and the common target."""
    judged = yield from together([screen(x.reach, standards, x.problems, looks) for x in sample])
    return Landscape(sample, best, [own for own, _ in judged], [common for _, common in judged])


def share_meeting(judged: Sequence[Screened], alpha: float) -> tuple[float, tuple[float, float]]:
    """With Wilson's interval."""
    test = stats.binomtest(sum(screened.meets for screened in judged), len(judged))
    low, high = test.proportion_ci(1 - alpha, method="wilson")
    return float(test.statistic), (float(low), float(high))


def compare_robustness(
    landscapes: Mapping[str, Landscape],
    pairs: Sequence[tuple[str, str]],
    problems: Sequence[ScoredProblem],
    correction: Correction,
) -> list[ComparisonRecord]:
    """The more robust one loses less against its own best, and its drawn settings are no worse."""
    alpha, margin = problems[0].policy.alpha, problems[0].policy.margin
    policy = Policy(alpha=alpha, margin=margin, paired=any(x.instances for x in problems))
    analyses = []
    for a, b in (pair for pair in pairs if set(pair) <= landscapes.keys()):
        ranks = _ranks(landscapes[a].losses, landscapes[b].losses, problems, paired=policy.paired)
        analyses.append(Analysis(Sample.of(ranks[0]), Sample.of(ranks[1]), Names(a, b), policy))

    def without_false_praise(x: ComparisonRecord) -> ComparisonRecord:
        ranks = _ranks(landscapes[x.a].drawn, landscapes[x.b].drawn, problems, paired=policy.paired)
        if x.verdict != ("worse" if ranks[0].mean() < ranks[1].mean() else "better"):
            return x
        reason = "The one that loses less has the worse results at the drawn settings."
        step = Step(node="robustness.level", choice="mixed", reason=reason)
        return replace(x, verdict="mixed", trace=(*x.trace, step))

    found = conclude_together(analyses, correction, stage="robustness")
    return list(map(without_false_praise, found))


def _ranks(
    a: ByProblem, b: ByProblem, problems: Sequence[ScoredProblem], *, paired: bool | None
) -> Floats:
    """Return a row for each, of mean ranks over the problems. A pair shares its instance."""
    ranks = []
    for problem in problems:
        maximize = problem.policy.maximize
        both = np.array([x[problem.name].scores(maximize=maximize) for x in (a, b)])
        costs = -both if maximize else both
        ranks.append(stats.rankdata(costs, axis=0 if paired else None).reshape(both.shape))
    return np.asarray(np.mean(ranks, axis=0))
