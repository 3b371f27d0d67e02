"""The two things that a study can ask: about each problem, or about the suite as a whole."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

from eet_bench.core.analysis import Analysis
from eet_bench.core.comparison import ComparisonRecord, samples_of
from eet_bench.core.policy import Policy
from eet_bench.core.recorder import Names
from eet_bench.core.samples import Samples
from eet_bench.experimental.family import Family, Tested
from eet_bench.experimental.spending import ON_A_SUITE
from eet_bench.experimental.stopping import Hypotheses, Judged, StoppingRule
from eet_bench.experimental.stopping_plan import StoppingPlan
from eet_bench.model.samples import Sample
from eet_bench.model.steps import Step
from eet_bench.suite.overall import FirstLook, Overall, SuiteAnalysis

Pairs = Sequence[tuple[str, str]]
Cell = tuple[str, str]  # (algorithm, problem)
SampleAt = Callable[[int, str, str], Sample]  # (look, algorithm, problem)
_ONCE = StoppingPlan(looks=(0,))
T = TypeVar("T", bound=Tested)


class OfRuns(Hypotheses[T]):
    """Hypotheses about algorithms as they are, which get more runs at each look."""

    def __init__(
        self,
        pairs: Pairs,
        policies: Mapping[str, Policy],
        stopping: StoppingPlan,
        sample_at: SampleAt,
        stage: str | None,
        absent: Container[Cell],
    ) -> None:
        self._policies, self._stopping = policies, stopping
        self._sample_at, self._stage = sample_at, stage
        self._shared = {  # By pair, the problems that both can take.
            (a, b): dict.fromkeys(
                x for x in policies if (a, x) not in absent and (b, x) not in absent
            )
            for a, b in pairs
        }
        self.members = self._members()

    @abstractmethod
    def _members(self) -> list[Names]: ...

    @abstractmethod
    def cells_of(self, names: Names) -> Iterable[Cell]: ...

    @abstractmethod
    def conclude(
        self, judged: Mapping[Names, Judged[T]]
    ) -> tuple[list[ComparisonRecord], list[Overall]]:
        """Return each pair's records on each problem, and over all the problems."""

    def cells(self, members: Iterable[Names]) -> list[Cell]:
        return list(dict.fromkeys(cell for names in members for cell in self.cells_of(names)))

    def looked(self, found: Judged[T]) -> None:
        found.analysis.policy.emit("look_taken", found.analysis.names, found.looks[-1])

    def _on_problem(self, look: int, names: Names) -> Analysis:
        a, b = (self._sample_at(look, name, names.problem) for name in (names.a, names.b))
        return Analysis(a, b, names, self._policies[names.problem])

    def _steps(self, found: Judged[T]) -> list[Step]:
        return [self._stopping.step(), *found.looks, *found.sharing]


def rule_for(
    pairs: Pairs,
    policies: Mapping[str, Policy],
    stopping: StoppingPlan,
    sample_at: SampleAt,
    stage: str | None = None,
    absent: Container[Cell] = (),
) -> StoppingRule[OfRuns[Any]]:
    if stopping.question == "each":
        return StoppingRule(
            _EachProblem(pairs, policies, stopping, sample_at, stage, absent), stopping
        )
    stopping = replace(stopping, correction="holm")
    return StoppingRule(_WholeSuite(pairs, policies, stopping, sample_at, stage, absent), stopping)


def overall_of(
    comparisons: Sequence[ComparisonRecord],
    policy: Policy,
    stopping: StoppingPlan = _ONCE,
    reached: Mapping[Names, int] | None = None,
) -> list[Overall]:
    """Judge each pair on the runs of its comparisons, at the last look that all of them `reached`.

    Repeated p-values hold at every planned look together, so it does not matter that the problems'
    own rules chose that one. But later runs of some problems must be left out.
    """
    by_pair: dict[Names, dict[str, Samples]] = defaultdict(dict)
    for record in comparisons:
        by_pair[Names(record.a, record.b)][record.problem] = samples_of(record)
    looks = {names: (reached or {}).get(names, 0) for names, own in by_pair.items() if len(own) > 1}
    stopping = replace(stopping, question="overall", correction="holm")
    if stopping.is_open_ended:
        stopping = replace(stopping, spending=ON_A_SUITE)

    def analysis(names: Names) -> SuiteAnalysis:
        runs, every = stopping.looks[looks[names]], by_pair[names]
        common = {k: x.first(runs) for k, x in every.items()} if reached else every
        return SuiteAnalysis(names, common, policy)

    family, verdicts = Family(list(looks), stopping), dict[Names, Overall]()
    for look in sorted(set(looks.values())):
        analyses = [analysis(names) for names in looks if looks[names] == look]
        for x, share in zip(analyses, family.assess(look, analyses), strict=True):
            family.close(x, share.significance)
            overall = x.conclude(share.significance, family.step(x.names, share))
            most = max(max(samples.sizes) for samples in by_pair[x.names].values())
            overall = overall.on_basis(leaves_runs_out=most > overall.runs)
            verdicts[x.names] = _with_first_look(overall, x, stopping) if look else overall
    return [verdicts[names] for names in looks]


def _with_first_look(overall: Overall, analysis: SuiteAnalysis, stopping: StoppingPlan) -> Overall:
    first = stopping.looks[0]
    return overall.on_basis(first_look=FirstLook(first, analysis.first_deltas(first)))


class _EachProblem(OfRuns[Analysis]):
    def _members(self) -> list[Names]:
        shared = self._shared.items()
        return [Names(*pair, x) for x in self._policies for pair, own in shared if x in own]

    def cells_of(self, names: Names) -> Iterable[Cell]:
        return (names.a, names.problem), (names.b, names.problem)

    def analyze(self, look: int, names: Names) -> Analysis:
        return self._on_problem(look, names)

    def looked(self, found: Judged[Analysis]) -> None:
        """Conclude it as soon as it stops, so that its verdict is announced then."""
        super().looked(found)
        if found.looks[-1].choice == "stop":
            self._record_of(found)

    def conclude(
        self, judged: Mapping[Names, Judged[Analysis]]
    ) -> tuple[list[ComparisonRecord], list[Overall]]:
        records = [self._record_of(judged[names]) for names in self.members if names in judged]
        reached: dict[Names, int] = {}
        for names, x in judged.items() if self._stopping.adaptive else ():
            pair = Names(names.a, names.b)
            reached[pair] = min(reached.get(pair, x.look), x.look)
        policy = next(iter(self._policies.values()))
        return records, overall_of(records, policy, self._stopping, reached)

    @cached_property
    def _records(self) -> dict[Names, ComparisonRecord]:
        return {}

    def _record_of(self, found: Judged[Analysis]) -> ComparisonRecord:
        names = found.analysis.names
        if names not in self._records:
            self._records[names] = found.analysis.conclude(
                found.significance,
                steps=self._steps(found),
                warnings=found.shortfalls,
                stage=self._stage,
            )
        return self._records[names]


class OnSuite(SuiteAnalysis):
    """With the analyses of its problems, which become estimates if it is the last look."""

    def __init__(self, names: Names, cells: Sequence[Analysis]) -> None:
        super().__init__(names, {x.names.problem: x.samples for x in cells}, cells[0].policy)
        self.cells = cells

    @property
    def has_fair_instances(self) -> bool:
        return all(x.has_fair_instances for x in self.cells)


class _WholeSuite(OfRuns[OnSuite]):
    def _members(self) -> list[Names]:
        return [Names(*pair) for pair, own in self._shared.items() if own]

    def cells_of(self, names: Names) -> Iterable[Cell]:
        return ((name, x) for x in self._shared[names.a, names.b] for name in (names.a, names.b))

    def analyze(self, look: int, names: Names) -> OnSuite:
        problems = self._shared[names.a, names.b]
        return OnSuite(names, [self._on_problem(look, replace(names, problem=x)) for x in problems])

    def conclude(
        self, judged: Mapping[Names, Judged[OnSuite]]
    ) -> tuple[list[ComparisonRecord], list[Overall]]:
        found = [judged[names] for names in self.members if names in judged]
        places = {problem: place for place, problem in enumerate(self._policies)}
        cells = sorted(
            (x for own in found for x in own.analysis.cells), key=lambda x: places[x.names.problem]
        )
        estimates = [replace(x.estimate(), stage=self._stage) for x in cells]
        return estimates, [self._overall(x) for x in found]

    def _overall(self, found: Judged[OnSuite]) -> Overall:
        overall = found.analysis.conclude(found.significance, self._steps(found))
        if overall.runs > self._stopping.looks[0]:
            overall = _with_first_look(overall, found.analysis, self._stopping)
        return overall.on_basis(shortfalls=tuple(found.shortfalls))
