"""Which of many is best? An algorithm stops running once another is shown to be better.

Every pair's delta has one-sided bounds that hold at all looks together, at alpha / (k - 1). An
algorithm has k - 1 rivals, so one that none of them truly beats is dropped with a chance of at
most alpha. That holds whichever pairs are looked at, so only those with a leader are.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from eet_bench.core.analysis import Analysis
from eet_bench.core.blindness import Blindness
from eet_bench.core.comparison import ComparisonRecord
from eet_bench.core.policy import Policy
from eet_bench.core.recorder import Names
from eet_bench.core.verdict import Significance
from eet_bench.experimental.findings import Best, Entrant
from eet_bench.experimental.questions import Cell, OnSuite
from eet_bench.experimental.stopping_plan import StoppingPlan
from eet_bench.model.samples import Sample
from eet_bench.model.steps import Step
from eet_bench.suite.ranks import shares_beaten

_NO_VERDICT = "The question is which algorithm is best, so no pair gets a verdict."
_LEADERS = 2  # Each is set against all the rest. Every pair would cost the square.


@dataclass(frozen=True, slots=True, kw_only=True)
class _Match:
    """A against B, at the last look that both have reached."""

    look: int
    runs: int
    delta: float
    low: float
    high: float
    has_cleared: bool  # A is shown not to trail B by more than the margin.
    blindness: Blindness | None  # Why no number of runs can tell them apart.
    counts: bool  # Its runs are a fair sample of the instances, or all that there will be.


class Race:
    def __init__(
        self, algorithms: Sequence[str], policies: Mapping[str, Policy], stopping: StoppingPlan
    ) -> None:
        self._algorithms, self._policies, self._stopping = algorithms, policies, stopping
        self._policy = next(iter(policies.values()))
        self._cells: Mapping[Cell, Sample] = {}
        self._reached: dict[str, int] = {}  # The last look (from 0) for which each has its runs.
        self._lost: dict[str, tuple[str, int]] = {}  # To whom, and after how many runs.
        self._matches: dict[tuple[str, str], _Match] = {}
        self._order = list(algorithms)  # The best first, as far as the runs show.

    @classmethod
    def judged(
        cls, cells: Mapping[Cell, Sample], policies: Mapping[str, Policy], stopping: StoppingPlan
    ) -> "Race":
        """Return it as these runs leave it. Why there are just so many does not matter."""
        race = cls(list(dict.fromkeys(name for name, _ in cells)), policies, stopping)
        race.judge(cells)
        return race

    @property
    def leader(self) -> str:
        return self._order[0]

    def wanted(self) -> dict[str, int]:
        """Return the algorithms that need more runs, each with the look that it is to reach."""
        if not self._reached:
            return dict.fromkeys(self._algorithms, 0)
        running, reached = self._running, self._reached
        if not running or not self._doubts(self.leader):
            return {}
        doubts = [x for x in self._doubts(self.leader) if not self._match(self.leader, x).blindness]
        if set(doubts) & set(running):
            look = min(reached[x] for x in running) + 1
            looks = dict.fromkeys(running, look)
        else:  # Wins need not be transitive, so one who lost to another may yet beat the leader.
            looks = {x: self._match(self.leader, x).look + 1 for x in doubts}
            looks[self.leader] = max(looks.values(), default=0)
        return {x: n for x, n in looks.items() if reached[x] < n < len(self._stopping.looks)}

    def runs_at(self, look: int, problem: str) -> int:
        return self._stopping.runs_on(self._policies[problem].instances)[look]

    def judge(self, cells: Mapping[Cell, Sample]) -> None:
        """Take the runs so far, drop those who are shown to be worse, and find the leader."""
        before, self._cells = (dict(self._reached), set(self._lost)), cells
        self._reached = {name: self._last_look(name) for name in self._algorithms}
        self._order = self._by_share_beaten(self._running)
        met: list[str] = []
        while leaders := [x for x in self._running[:_LEADERS] if x not in met]:
            met += leaders
            for leader in leaders:
                self._meet_all(leader)
        winners = [x for x in self._running[:_LEADERS] if not self._doubts(x)]
        losers = sorted(self._lost, key=lambda name: -self._lost[name][1])
        self._order = list(dict.fromkeys([*winners, *self._running, *losers]))
        self._announce(*before)

    def outcome(self) -> Best:
        causes = [self._match(self.leader, x).blindness for x in self._doubts(self.leader)]
        runs = (self._cells[self.leader, problem].instances for problem in self._policies)
        seen = sum(len(set(x.tolist())) for x in runs if x is not None)
        return Best(
            winner=self.leader if self.leader not in self._lost and not causes else None,
            remaining=tuple(x for x in self._order if x not in self._lost),
            margin=self._margin,
            entrants=tuple(map(self._entrant, self._order)),
            problems=tuple(self._policies),
            instances=(seen, sum(x.instances for x in self._policies.values())),
            blindness=causes[0] if causes and all(causes) else None,
        )

    def estimates(self, reference: str) -> list[ComparisonRecord]:
        """Return every other algorithm against this one, on each problem."""
        rows = [self._on_each_problem(x, reference) for x in self._algorithms if x != reference]
        return [x.estimate(_NO_VERDICT) for column in zip(*rows, strict=True) for x in column]

    def _on_each_problem(self, a: str, b: str) -> list[Analysis]:
        look = min(self._reached[a], self._reached[b])
        return [
            Analysis(self._sample(a, x, look), self._sample(b, x, look), Names(a, b, x), policy)
            for x, policy in self._policies.items()
        ]

    @property
    def _running(self) -> list[str]:
        return [name for name in self._order if name not in self._lost]

    @property
    def _margin(self) -> float:
        return self._policy.overall_margin if len(self._policies) > 1 else self._policy.margin

    def _last_look(self, name: str) -> int:
        if not self._stopping.adaptive:
            return 0
        looks = range(len(self._stopping.looks))
        if self._cells[name, next(iter(self._policies))].is_fixed:
            return looks[-1]
        return min(
            sum(self.runs_at(look, problem) <= len(self._cells[name, problem]) for look in looks)
            - 1
            for problem in self._policies
        )

    def _sample(self, name: str, problem: str, look: int) -> Sample:
        own = self._cells[name, problem]
        return own.first(self.runs_at(look, problem)) if self._stopping.adaptive else own

    def _by_share_beaten(self, names: Sequence[str]) -> list[str]:
        by_problem = [
            shares_beaten([self._cells[x, problem] for x in names], first.samples.rules)
            for problem, first in zip(
                self._policies, self._on_each_problem(*self._algorithms[:2]), strict=True
            )
        ]
        scores = {x: fmean(own[i].mean() for own in by_problem) for i, x in enumerate(names)}
        return sorted(names, key=lambda name: -scores[name])

    def _meet_all(self, leader: str) -> None:
        for rival in (x for x in self._algorithms if x != leader):
            match = self._match(leader, rival)
            if match.counts and (match.low > 0 or match.high < 0):
                winner, loser = (leader, rival) if match.low > 0 else (rival, leader)
                self._lost.setdefault(loser, (winner, match.runs))

    def _doubts(self, name: str) -> list[str]:
        """Return those whom it may trail by more than the margin, or at all if it stands alone."""
        rivals = {x: self._match(name, x) for x in self._algorithms if x != name}
        if self._running == [name]:  # Wins need not be transitive, so it must beat each itself.
            return [x for x, match in rivals.items() if not (match.counts and match.low > 0)]
        return [x for x, match in rivals.items() if not match.has_cleared]

    def _match(self, a: str, b: str) -> _Match:
        look, known = min(self._reached[a], self._reached[b]), self._matches.get((a, b))
        if known and known.look == look:
            return known
        cells = self._on_each_problem(a, b)
        found = OnSuite(Names(a, b), cells) if len(cells) > 1 else cells[0]
        tail = self._stopping.race_level(
            look, self._policy.alpha / self._policy.shares, len(self._algorithms)
        )
        low, high = found.bounds(tail)
        counts = found.has_fair_instances or look + 1 == len(self._stopping.looks)
        level = Significance(p_value=1, equivalence_p=1, level=2 * tail, equivalence_level=tail)
        self._matches[a, b] = match = _Match(
            look=look,
            runs=max(max(x.samples.sizes) for x in cells),
            delta=found.root.delta,
            low=low,
            high=high,
            # A tie that the measure is blind to may hide a loss.
            has_cleared=counts and low > min(found.blindness.share - self._margin, 0),
            blindness=found.blindness if found.cannot_tell(level) else None,
            counts=counts,
        )
        return match

    def _entrant(self, name: str) -> Entrant:
        match = None if name == self.leader else self._match(self.leader, name)
        lost_to, lost_after = self._lost.get(name, (None, None))
        return Entrant(
            algorithm=name,
            runs=max(len(self._cells[name, problem]) for problem in self._policies),
            lost_to=lost_to,
            lost_after=lost_after,
            delta=0.0 - match.delta if match else 0.0,
            delta_ci=(0.0 - match.high, 0.0 - match.low) if match else (0.0, 0.0),
        )

    def _announce(self, reached: Mapping[str, int], lost: set[str]) -> None:
        """As a look at each algorithm that has run or lost: against its winner, or the leader."""
        for name in self._order if self._stopping.races else ():
            if reached.get(name) != self._reached[name] or name in self._lost.keys() - lost:
                x = self._entrant(name)
                (low, high), verdict = x.delta_ci, "lost" if x.lost_to else "open"
                rival = x.lost_to or (self.leader if name != self.leader else "")
                step = Step(
                    node=f"look.{self._reached[name] + 1}",
                    choice="stop" if x.lost_to else "continue",
                    reason=f"{x.lost_to} is shown to be better."
                    if x.lost_to
                    else "It may be best.",
                    evidence={
                        "runs": x.runs,
                        "delta": x.delta,
                        "low": low,
                        "high": high,
                        "verdict": verdict,
                    },
                )
                self._policy.emit("look_taken", Names(name, rival), step)
