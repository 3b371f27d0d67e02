"""The stopping rule: given the samples at each look, which comparisons are settled?"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial

from eet_bench.core.analysis import Analysis
from eet_bench.core.comparison import ComparisonRecord
from eet_bench.core.policy import Policy
from eet_bench.core.recorder import Names
from eet_bench.core.verdict import Verdict
from eet_bench.experimental.family import Family, Share
from eet_bench.experimental.stopping_plan import StoppingPlan
from eet_bench.model.samples import Sample
from eet_bench.model.steps import Step

Cell = tuple[str, str]  # (algorithm, problem)


def cells_of(members: Iterable[Names]) -> list[Cell]:
    return list(dict.fromkeys((x, n.problem) for n in members for x in (n.a, n.b)))


class StoppingRule:
    def __init__(
        self,
        members: Sequence[Names],
        policies: Mapping[str, Policy],
        stopping: StoppingPlan,
        stage: str | None = None,
    ) -> None:
        self._policies, self._stopping, self._stage = policies, stopping, stage
        self._family = Family(members, stopping)
        self._steps: dict[Names, list[Step]] = {names: [stopping.step()] for names in members}
        self._settled: dict[Names, ComparisonRecord] = {}
        self._latest: dict[Names, tuple[Analysis, Share]] = {}
        self._early: dict[int, dict[Names, Analysis]] = {}  # By look; made by `foresee`.
        self._look = 0

    @property
    def open(self) -> list[Names]:
        return [names for names in self._steps if names not in self._settled]

    @property
    def runs_wanted(self) -> int:
        return self._stopping.looks[self._look]

    @property
    def cells_wanted(self) -> list[Cell]:
        """Those that some open comparison still needs."""
        return cells_of(self.open)

    def comparisons(self, warnings: Sequence[str] = ()) -> list[ComparisonRecord]:
        """Every verdict. One that is still open stands as at the last look, with `warnings`."""
        return [
            self._settled.get(names) or self._conclude(names, warnings) for names in self._steps
        ]

    def look(self, sample_of: Callable[[str, str], Sample]) -> None:
        """Take the next look. `sample_of(algorithm, problem)` has `runs_wanted` runs."""
        samples, early = cache(sample_of), self._early.pop(self._look, {})
        analyzes = [early.get(names) or self._analyze(names, samples) for names in self.open]
        shares = self._family.assess(self._look, analyzes)
        for analysis, share in zip(analyzes, shares, strict=True):
            self._judge(analysis, share)
        self._look += 1

    def foresee(
        self,
        has_runs: Callable[[int, Cell], bool],
        sample_at: Callable[[int, str, str], Sample],
    ) -> Iterator[tuple[int, Cell]]:
        """Later looks (from 0) that a cell is sure to need, however the missing runs turn out.

        The others can only help a comparison to stop, by freeing alpha. So one that would go on
        even if every unseen comparison did that, will go on.
        """
        members = going = self.open
        for look in range(self._look, len(self._stopping.looks) - 1):
            samples, seen = cache(partial(sample_at, look)), self._early.setdefault(look, {})
            for names in (names for names in going if names not in seen):
                if all(has_runs(look, (x, names.problem)) for x in (names.a, names.b)):
                    seen[names] = self._analyze(names, samples)
            analyzes = list(seen.values())
            shares = self._family.assess(look, analyzes, (n for n in members if n not in seen))
            going = [x.names for x, y in zip(analyzes, shares, strict=True) if self._goes_on(x, y)]
            if not going:
                return
            yield from ((look + 1, cell) for cell in cells_of(going))

    def _analyze(self, names: Names, sample_of: Callable[[str, str], Sample]) -> Analysis:
        a, b = (sample_of(name, names.problem) for name in (names.a, names.b))
        return Analysis(a, b, names, self._policies[names.problem])

    def _is_precise(self, analysis: Analysis, share: Share) -> bool:
        if self._stopping.precision is None:
            return True
        low, high = analysis.root.interval(share.standing.level)
        return (high - low) / 2 <= self._stopping.precision

    def _goes_on(self, analysis: Analysis, share: Share) -> bool:
        verdict = analysis.verdict(share.standing)
        return verdict == "inconclusive" or not self._is_precise(analysis, share)

    def _judge(self, analysis: Analysis, share: Share) -> None:
        stopping, names, standing = self._stopping, analysis.names, share.standing
        verdict, precise = analysis.verdict(standing), self._is_precise(analysis, share)
        low, high = analysis.root.interval(standing.level)
        last = self._look + 1 == len(stopping.looks)
        stop = last or not self._goes_on(analysis, share)
        step = Step(
            node=f"look.{self._look + 1}",
            choice="stop" if stop else "continue",
            reason=_reason(verdict, precise=precise, last=last),
            evidence={
                "runs": self.runs_wanted,
                "delta": analysis.root.delta,
                "low": low,
                "high": high,
                "p_value": analysis.p_value,
                "boundary": standing.level,
                "equivalence_p": standing.equivalence_p,
            },
        )
        self._steps[names].append(step)
        self._latest[names] = analysis, share
        analysis.policy.template.emit("look_taken", names, step)
        if stop:
            self._family.close(analysis, standing)
            shortfall = (
                f"The runs ran out before the effect size settled: the interval's half-width is "
                f"{(high - low) / 2:.2f}, against precision = {stopping.precision}."
            )
            self._settled[names] = self._conclude(names, [] if precise else [shortfall])

    def _conclude(self, names: Names, warnings: Sequence[str]) -> ComparisonRecord:
        analysis, share = self._latest[names]
        steps = [*self._steps[names], *self._family.step(names, share)]
        return analysis.conclude(share.standing, steps=steps, warnings=warnings, stage=self._stage)


def _reason(verdict: Verdict, *, precise: bool, last: bool) -> str:
    if verdict == "inconclusive":
        return "Nothing is shown, and no look is left." if last else "Nothing is shown yet."
    shown = "Equivalence is shown" if verdict == "equivalent" else "A difference is shown"
    return f"{shown}." if precise else f"{shown}, but the interval is wider than asked."
