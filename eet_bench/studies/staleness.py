"""Are the stored runs today's? A few are made again, to see what no fingerprint can."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from eet_bench.execution.attribution import name_of
from eet_bench.execution.loaded_code import LoadedCode
from eet_bench.execution.referee import Referee
from eet_bench.model.numbers import listing, shortened
from eet_bench.model.runs import DamagedRunError, RunResult, RunSpec, run_difference
from eet_bench.store.runs import Stored
from eet_bench.store.versions import HiddenChange, Owner, Versions, owners_of

SAMPLE = 10_000  # Of the stored runs, among which the cheapest are looked for.
# What repeating may cost: a share of the stored runs' time, or so many seconds if that is more.
ALLOWANCES = {"algorithms": (0.05, 10.0), "problems": (0.02, 1.0)}
# Before code is taken to repeat. A coin that ignores its seed often falls the same way twice.
_LEAST_REPEATS, _MOST_REPEATS, _QUICK_SECONDS = 2, 10, 5.0
_ERRATIC = "the algorithm or its problem does not repeat under a seed"


@dataclass(kw_only=True)
class Staleness:
    """Finds the algorithms and problems whose stored runs no longer come out as they did."""

    versions: Versions
    code: LoadedCode
    users: Collection[Owner]  # Those with code or files of the user's.
    referee: Referee
    make: Callable[[RunSpec], RunResult]
    shards: int = 1  # That share the cost.
    stale: dict[Owner, HiddenChange] = field(default_factory=dict, init=False)
    notices: list[str] = field(default_factory=list, init=False)
    _runs: dict[Owner, list[Stored]] = field(default_factory=dict, init=False)  # Cheapest first.
    _made: dict[str, RunResult] = field(default_factory=dict, init=False)  # By key.
    _skipped: dict[str, list[str]] = field(default_factory=dict, init=False)  # By reason.

    def find(self) -> Mapping[Owner, HiddenChange]:
        seconds = self._gather() / self.shards
        for group, (share, least) in ALLOWANCES.items():
            allowance = max(share * seconds, least)
            for owner, runs in self._runs.items():
                if owner[0] == group and (group == "algorithms" or owner in self.users):
                    with suppress(DamagedRunError):
                        allowance -= self._repeat_one(owner, runs, allowance)
        for owner, runs in self._runs.items():
            if owner[0] == "problems":
                with suppress(DamagedRunError):
                    self._revalue_one(owner, runs)
        self.notices += [
            f"The stored runs of {listing(shortened(names, 6))} are reused, but none could be "
            f"checked by making it again: {reason}. A change that the fingerprint cannot see, as "
            "in a data file, could go unnoticed: name such files in depends_on."
            for reason, names in self._skipped.items()
        ]
        return self.stale

    def _gather(self) -> float:
        """Return the seconds that the current runs took."""
        folder, found = self.versions.folder, defaultdict(list)
        sample = folder.store.sample(SAMPLE)
        current = [x for x in sample if x.source == folder.source(x.spec)]
        for run in sorted(current, key=lambda x: x.result.seconds):
            if not (run.result.failed or self.versions.was_vouched_for(run)):
                for owner in owners_of(run.spec)[1:3]:
                    found[owner].append(run)
        self._runs = {owner: found[owner] for owner in self.versions.now if owner in found}
        return sum(x.result.seconds for x in current) * len(folder.store) / max(len(sample), 1)

    def _standing(self, runs: list[Stored]) -> Iterator[Stored]:
        return (x for x in runs if self.stale.keys().isdisjoint(owners_of(x.spec)))

    def _untimed(self, runs: list[Stored]) -> Iterator[Stored]:
        problems = self.code.problems
        return (x for x in self._standing(runs) if not problems[x.spec.problem].budget.seconds)

    def _repeat_one(self, owner: Owner, runs: list[Stored], allowance: float) -> float:
        """Return what it cost. If the other party to a run was to blame, another run is tried."""
        if any(x.key in self._made for x in self._standing(runs)):
            return 0
        for run in self._untimed(runs):
            if run.result.seconds > allowance and not self.stale:
                return self._skip(owner, "it would take too long")
            if not (difference := self._difference(run)):
                return run.result.seconds
            if not self._repeats(run):
                again = self._made[run.key]
                reason = (
                    f"it now fails with {again.cause.rstrip('.')}" if again.failed else _ERRATIC
                )
                self._skip(owner, reason)
                return run.result.seconds
            if not self._revalued(run):
                self.stale[self._culprit(run)] = self._not_repeated(run, difference)
        return self._skip(owner, "a timed run cannot repeat") if any(self._standing(runs)) else 0

    def _skip(self, owner: Owner, reason: str) -> float:
        # Of a problem that the harness evaluates, a stored solution is checked in any case.
        is_checked = owner[0] == "problems" and self._runs[owner][0].result.solutions
        if owner in self.users and not is_checked:
            self._skipped.setdefault(reason, []).append(owner[1])
        return 0

    def _difference(self, run: Stored) -> str:
        if run.key not in self._made:
            self._made[run.key] = self.make(run.spec)
        again, exactly = self._made[run.key], self._rounds_alike(run)
        if difference := run_difference(_bare(run.result), _bare(again), exactly=exactly):
            return difference
        # What a run records may be a time, which never repeats.
        difference = run_difference(run.result, again, exactly=exactly)
        return "" if not difference or run_difference(again, self.make(run.spec)) else difference

    def _rounds_alike(self, run: Stored) -> bool:
        """Whether it was surely made on a machine like the one that makes it again."""
        folder = self.versions.folder
        is_noted = not folder.store.is_before(run.key, folder.manifest["machines_from"])
        return is_noted and len(folder.manifest["machines"]) == 1

    def _repeats(self, run: Stored) -> bool:
        """A run that now fails is left to stand: the code may only be missing on this machine."""
        again = self._made[run.key]
        times = min(int(_QUICK_SECONDS / max(again.seconds, 1e-6)), _MOST_REPEATS)
        return not again.failed and not any(
            run_difference(_bare(again), _bare(self.make(run.spec)))
            for _ in range(max(times, _LEAST_REPEATS) - 1)
        )

    def _not_repeated(self, run: Stored, difference: str) -> HiddenChange:
        again, is_certain = self._made[run.key], self._rounds_alike(run)
        cause = ", so something that it reads or calls is not as it was" if is_certain else ""
        return HiddenChange(
            f"{_run_name(run.spec)} no longer repeats ({difference}){cause}",
            run.spec,
            lambda stored: not run_difference(stored, again),
            is_certain,
        )

    def _culprit(self, run: Stored) -> Owner:
        _, algorithm, problem, *_ = owners_of(run.spec)
        if problem not in self.users:
            return algorithm
        rivals = (
            x for x in self._standing(self._runs[problem]) if x.spec.algorithm != algorithm[1]
        )
        rival = next(rivals, None)
        is_shared = algorithm not in self.users or (rival and self._difference(rival))
        return problem if is_shared else algorithm

    def _revalue_one(self, owner: Owner, runs: list[Stored]) -> None:
        run = next((x for x in self._standing(runs) if x.result.solutions), None)
        # A library's problem has its version in its identity, and so needs one check for good.
        if run and (owner in self.users or not any(x.result.refereed for x in runs)):
            self._revalued(run)

    def _revalued(self, run: Stored) -> bool:
        """Whether its solution now has another value, which makes its problem stale."""
        if fault := self._fault(run):
            self.stale["problems", run.spec.problem] = HiddenChange(
                f"{_run_name(run.spec)} no longer holds ({fault})",
                run.spec,
                lambda stored: not self._fault(replace(run, result=stored)),
                is_certain=True,
            )
        return bool(fault)

    def _fault(self, run: Stored) -> str:
        return self.referee.rulings(run.spec.problem, [(run.spec, run.result)])[0].fault


def _bare(result: RunResult) -> RunResult:
    return replace(result, recorded=())


def _run_name(spec: RunSpec) -> str:
    return name_of(spec).replace("Run", "run", 1)
