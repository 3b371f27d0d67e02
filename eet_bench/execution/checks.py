"""The tests assume independent runs of the stated problem. No verdict is given until that holds."""

import time
from collections import defaultdict
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, field

from eet_bench.execution.attribution import name_of
from eet_bench.execution.clean_room import SHARED, CleanRoom
from eet_bench.execution.independence import CarriedState, IndependenceCheck
from eet_bench.execution.loaded_code import LoadedCode
from eet_bench.execution.precautions import Precautions, RemakeError, Run
from eet_bench.execution.referee import Referee
from eet_bench.execution.refusals import refusal
from eet_bench.experimental.audit import BrokenAlgorithmError
from eet_bench.measures.scoring import Scorer
from eet_bench.model.errors import StudyError
from eet_bench.model.numbers import listing, shortened
from eet_bench.model.runs import RunResult, RunSpec
from eet_bench.problems.objective import Objective

# A long study is also checked early: after so many seconds of runs, and runs of each algorithm.
_EARLY_SECONDS, _EARLY_RUNS = 120, 100
_WORTH_A_PROCESS = 2.0  # Seconds of a run, from which algorithms are checked side by side.
_FILE_CLOCK = 0.02  # Seconds by which the time of a file may lag.
# The states in which runs have left objects of this process, and which no fresh one would undo.
_spoilt: set[str] = set()


@dataclass(slots=True, kw_only=True)
class RunChecks:
    code: LoadedCode
    scorers: Mapping[str, Scorer]
    referee: Referee
    precautions: Precautions
    users: Collection[str]  # The algorithms that have code or files of the user's.
    jobs: int
    in_process: bool
    is_local: bool  # The runs are made on this machine.
    trusts_stored: bool = False  # The stored runs have passed these checks, or are vouched for.
    _began: float = field(default_factory=lambda: time.time() - _FILE_CLOCK, init=False)
    _made: list[Run] = field(default_factory=list, init=False)
    _reused: list[Run] = field(default_factory=list, init=False)
    _seen_problems: set[str] = field(default_factory=set, init=False)
    _optima: dict[tuple[str, int], float | None] = field(default_factory=dict, init=False)
    _seconds_to_early_check: float = field(default=_EARLY_SECONDS, init=False)
    _rooms: list[CleanRoom] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        self.referee.noisy |= self.precautions.noisy
        if self.users:
            with suppress(Exception):  # Runs in this process may change what would be packed.
                _ = self.code.parcel

    def admit(self, spec: RunSpec, result: RunResult) -> None:
        """Stop the study rather than store a run that cannot count. Any thread may call it."""
        if reason := self._refusal(spec, result):
            raise BrokenAlgorithmError(f"{name_of(spec)} {reason}")
        self.referee.admit(spec, result)

    def reused(self, spec: RunSpec, result: RunResult) -> RunResult | None:
        """Return a stored run, unless it would not be stored today."""
        lacks_mean = self._is_noisy(spec.problem) and result.refereed != "averaged"
        if (lacks_mean and result.solutions) or self._refusal(spec, result):
            return None
        self._reused.append((spec, result))
        self._seen_problems.add(spec.problem)
        return result

    def note(self, spec: RunSpec, result: RunResult) -> None:
        """Hear of a run that was made."""
        self._made.append((spec, result))
        self._seen_problems.add(spec.problem)
        if self.referee.noisy and len(self._seen_problems) == len(self.scorers):
            self._require_means()
        self._seconds_to_early_check -= result.seconds
        if self._seconds_to_early_check < 0 and len(self._made) > _EARLY_RUNS * len(self.users):
            self._seconds_to_early_check = float("inf")
            self.conclude()

    def conclude(self) -> None:
        """Raise unless the runs so far are what the tests assume."""
        by_problem, by_algorithm = defaultdict(list), defaultdict(list)
        for run in self._made if self.trusts_stored else (*self._reused, *self._made):
            by_problem[run[0].problem].append(run)
            if _can_repeat(run):
                by_algorithm[run[0].algorithm].append(run)
        for problem, runs in by_problem.items():
            self.referee.review(problem, runs)
        self._require_means()
        self._require_independence(by_algorithm)

    def close(self) -> None:
        self.referee.close()
        for room in self._rooms:
            room.shut()

    def _is_noisy(self, problem: str) -> bool:
        return problem in self.precautions.noisy or self.code.problems[problem].noisy

    def _refusal(self, spec: RunSpec, result: RunResult) -> str:
        scorer, problem = self.scorers[spec.problem], self.code.problems[spec.problem]
        optimum = scorer.optimum
        if problem.source and optimum is None and not (result.evaluations or scorer.best_known):
            if (place := (spec.problem, problem.instance_of(spec.run))) not in self._optima:
                built = problem.source.build(place[1])
                self._optima[place] = built.optimum if isinstance(built, Objective) else None
            optimum = self._optima[place]
        return refusal(result, scorer, optimum)

    def _require_means(self) -> None:
        if noisy := sorted(x for x in self.referee.noisy.copy() if not self._is_noisy(x)):
            specs = [spec for spec, _ in (*self._reused, *self._made) if spec.problem in noisy]
            what = f"The values of {listing(shortened(noisy, 6))} are noisy, so"
            if any(x.deterministic for x in self.code.algorithms.values()):
                raise BrokenAlgorithmError(
                    f"{what} one run is not the result of a deterministic algorithm. Say "
                    "noisy = true in the problem's table.",
                    specs,
                )
            raise RemakeError(
                f"{what} a run's result is the mean of fresh evaluations of the solution that it "
                "chose. The runs so far are made again; noisy = true spares that.",
                specs,
                Precautions(noisy=frozenset(noisy)),
            )

    def _require_independence(self, by_algorithm: Mapping[str, list[Run]]) -> None:
        due = {
            name: runs
            for name, runs in by_algorithm.items()
            if name in self.users or self.code.algorithms[name].deterministic
        }
        is_slow = any(runs[-1][1].seconds > _WORTH_A_PROCESS for runs in due.values())
        if is_slow and self.jobs > 1 and len(due) > 1:
            self._rooms = [CleanRoom() for _ in due]
            with ThreadPoolExecutor(self.jobs) as pool, closing(self):
                found = list(pool.map(self._examine, due.values(), self._rooms))
        else:
            found = [self._examine(runs, SHARED) for runs in due.values()]
        if carried := {name: x for name, x in zip(due, found, strict=True) if x}:
            if self.in_process:
                spoilt = (name for name, x in carried.items() if x.is_in_variables)
                _spoilt.update(self.code.state(name, due[name][-1][0].problem) for name in spoilt)
            raise RemakeError(
                f"The runs of {listing(shortened(list(carried), 6))} depend on the process that "
                f"makes them: {next(iter(carried.values())).sign}. They are made again, each in a "
                "fresh one.",
                [spec for spec, _ in (*self._reused, *self._made) if spec.algorithm in carried],
                Precautions(isolated=frozenset(self.users)),  # Others may share its variables.
            )

    def _examine(self, runs: list[Run], room: CleanRoom) -> CarriedState | None:
        name = runs[0][0].algorithm
        made = [run for run in self._made if run[0].algorithm == name and _can_repeat(run)]
        check = IndependenceCheck(
            code=self.code,
            scorers=self.scorers,
            runs=made or runs,
            are_local=bool(made) and self.is_local,
            in_process=self.in_process,
            precautions=self.precautions,
            began=self._began,
            room=room,
        )
        carried = check.carried_state() if name in self.users else None
        if not carried and self.code.algorithms[name].deterministic:
            check.require_no_randomness()
        if room is not SHARED:
            room.shut()
        return carried


def _can_repeat(run: Run) -> bool:
    """Whether a run with a cap is cut off depends on the clock."""
    return not (run[1].failed or run[0].cap)


def require_unspoilt(code: LoadedCode, algorithms: Collection[str]) -> None:
    """Refuse live objects that hold what the runs of an earlier study have left in them."""
    for name in algorithms if _spoilt else ():
        if any(code.state(name, problem) in _spoilt for problem in code.problems):
            raise StudyError(
                f"'{name}' still holds what its earlier runs in this process left behind, so every "
                "run would start from that. Define it again, or restart Python."
            )
