"""The comparisons that a set of tunings allows, each judged by the one stopping rule."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

from eet_bench.core.recorder import Names
from eet_bench.core.verdict import Verdict
from eet_bench.experimental.scored_problem import ScoredProblem
from eet_bench.experimental.screening import ByProblem
from eet_bench.experimental.stopping import StoppingRule
from eet_bench.experimental.stopping_plan import StoppingPlan
from eet_bench.model.samples import Sample
from eet_bench.sensitivity.closing import Closing, closing
from eet_bench.sensitivity.repeats import Repeat, Side
from eet_bench.sensitivity.scoring import best_of, one_after_another
from eet_bench.sensitivity.validation import Blocks, OnAllProblems, OnEachProblem, changes, pooled

# The winners; the searches' own best; winner against default; who gained more; and less effort.
Stage = Literal["tuned", "unaided", "gain", "change", "early", "late"]
_SIDES: tuple[Side, ...] = get_args(Side)


@dataclass(kw_only=True)
class Stages:
    """Under one measure."""

    names: Sequence[str]
    pairs: Sequence[tuple[str, str]]
    tunable: Sequence[str]  # Those that have a space.
    problems: Sequence[ScoredProblem]
    stopping: StoppingPlan  # Its looks count tunings.
    measure: int = 0
    _blocks: dict[tuple[str, Side], list[ByProblem]] = field(init=False)
    _leader: tuple[Stage, bool, StoppingRule[Any]] | None = field(default=None, init=False)
    _aided: set[str] = field(default_factory=set, init=False)
    _judged: dict[tuple[Stage, bool, int], StoppingRule[Any]] = field(
        default_factory=dict, init=False
    )

    def __post_init__(self) -> None:
        self._blocks = {(name, side): [] for name in self.names for side in _SIDES}

    def add(self, name: str, repeat: Repeat) -> None:
        for side in _SIDES:
            self._blocks[name, side].append(repeat.block(side, self.measure))
        if repeat.had_head_start:
            self._aided.add(name)

    def pooled(self, name: str, problem: str) -> Sample:
        """Return the fresh runs of all its winners."""
        return pooled(self._blocks[name, "tuned"], problem)

    @property
    def has_suite(self) -> bool:
        return len(self.problems) > 1 and self.stopping.looks != (1,)

    def lead(self) -> StoppingRule[Any]:
        """Return the rule that says when to stop: the pairs', or with one algorithm its gain's."""
        stage: Stage = "tuned" if self.pairs else "gain"
        on_suite = self.has_suite and self.stopping.question == "overall"
        self._leader = stage, on_suite, self._rule(stage, on_suite=on_suite, leads=True)
        return self._leader[2]

    def judged(self, stage: Stage, look: int, *, on_suite: bool) -> StoppingRule[Any]:
        """Return that stage's rule, with every comparison as it stands at this look."""
        if self._leader and self._leader[:2] == (stage, on_suite):
            return self._leader[2]
        if (key := (stage, on_suite, look)) not in self._judged:
            self._judged[key] = rule = self._rule(stage, on_suite=on_suite)
            rule.judge_at(look, rule.open)
        return self._judged[key]

    def without_head_start(self, look: int, names: Names, verdict: Verdict) -> Verdict:
        """Return a tuned verdict as it is between searches that were given no setting."""
        if {"better": names.a, "worse": names.b}.get(verdict) not in self._aided:
            return verdict
        on_suite = self.has_suite and not names.problem
        found: Verdict = self.judged("unaided", look, on_suite=on_suite).judged[names].verdict
        return found

    def closing(self, look: int, names: Names, verdict: Verdict) -> Closing | None:
        """Return whether more tuning is about to close the gap, if the verdict shows one."""
        order = {"better": (names.a, names.b), "worse": (names.b, names.a)}.get(verdict)
        if not order or (tunings := self.stopping.looks[look]) == 1:
            return None
        leader, rival = order
        sides: list[tuple[str, Side]] = [(leader, "unaided"), (rival, "unaided"), (rival, "late")]
        ahead, behind, earlier = (self._blocks[x][:tunings] for x in sides)
        problems = [x for x in self.problems if names.problem in ("", x.name)]
        return closing(ahead, behind, earlier, problems)

    def _doubt(self, look: int, names: Names, verdict: Verdict) -> str:
        found = self.closing(look, names, verdict)
        if not found or found.outlook == "closing":
            return ""
        if self.without_head_start(look, names, verdict) == "inconclusive":
            return "not that it holds without the head start of a default"
        return "not that more tuning would leave it" if found.outlook == "unknown" else ""

    def _rule(self, stage: Stage, *, on_suite: bool, leads: bool = False) -> StoppingRule[Any]:
        stopping = self.stopping
        if on_suite:
            stopping = replace(stopping, question="overall", correction="holm")
        elif not self.has_suite:
            stopping = replace(stopping, question="each")
        doubt = self._doubt if leads and stage == "tuned" else None
        kind = OnAllProblems if on_suite else OnEachProblem
        return StoppingRule(
            kind(stage, self._rivals(stage), self.problems, stopping, doubt), stopping
        )

    def _rivals(self, stage: Stage) -> Mapping[tuple[str, str], tuple[Blocks, Blocks]]:
        blocks = self._blocks
        if stage == "gain":
            return {(x, x): (blocks[x, "tuned"], blocks[x, "untuned"]) for x in self.tunable}
        own = {name: self._runs_of(name, stage) for name in self.names}
        return {(a, b): (own[a], own[b]) for a, b in self.pairs}

    def _runs_of(self, name: str, stage: Side | Literal["change"]) -> Blocks:
        untuned = self._blocks[name, "untuned"]
        if stage == "change":
            return changes(self._blocks[name, "tuned"], untuned, self.problems)
        if stage in ("early", "late"):  # With so little tuning, one may do better with none.
            both = untuned, self._blocks[name, stage]
            return both[best_of(list(map(one_after_another, both)), self.problems)]
        return self._blocks[name, stage]
