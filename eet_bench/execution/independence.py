"""Does a run inherit from those before it? Some are made again in a fresh process, to see."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from eet_bench.execution.attribution import machine_fault, name_of
from eet_bench.execution.clean_room import CAN_FORK, CleanRoom, NoAnswerError
from eet_bench.execution.loaded_code import LoadedCode
from eet_bench.execution.precautions import Precautions, Run
from eet_bench.execution.repeats import Repeat, repeat
from eet_bench.experimental.audit import BrokenAlgorithmError
from eet_bench.measures.scoring import Scorer
from eet_bench.model.errors import StudyError
from eet_bench.model.numbers import listing, shortened
from eet_bench.model.runs import RunResult, RunSpec, run_difference
from eet_bench.model.seeds import derive_seed
from eet_bench.optimizers.program import Program
from eet_bench.store.folder import write_text

_PATIENCE = 60  # Seconds, and ten times what the runs took.
# Code that ignores its seed may give the same a few times by chance. Quick runs get the most.
_LEAST_REPEATS, _MOST_REPEATS, _QUICK_SECONDS = 2, 10, 5.0
_RUNS_FOR_A_REPEAT = 20  # If it changes its variables, one run in so many is tried.


class SharedFileError(BrokenAlgorithmError):
    """Runs inherit through something that a fresh process has too."""

    def __init__(self, message: str, specs: Sequence[RunSpec], files: Sequence[str]) -> None:
        super().__init__(message, specs)
        self.files = files


@contextmanager
def remembering_shared_files(folder: Path | None) -> Iterator[None]:
    """Let no study resume from the files that stopped it. All its runs would inherit alike."""
    note = folder and folder / ".shared-files"
    if note and note.exists():
        if left := [x for x in note.read_text("utf-8").splitlines() if Path(x).exists()]:
            raise StudyError(
                f"{listing(shortened(left, 5))} may hold what earlier runs found, so the study "
                "has not begun. Delete or move that, and give each run a file of its own."
            )
        note.unlink(missing_ok=True)
    try:
        yield
    except SharedFileError as error:
        if note:
            write_text(note, "\n".join(error.files))
        raise


@dataclass(frozen=True, slots=True)
class CarriedState:
    sign: str  # What showed it, as a phrase.
    is_in_variables: bool  # If not, it may be the hash seed, or a setting of the calling process.


@dataclass(frozen=True, slots=True, kw_only=True)
class IndependenceCheck:
    """It examines the finished runs of one algorithm."""

    code: LoadedCode
    scorers: Mapping[str, Scorer]
    runs: Sequence[Run]  # In the order in which they ended.
    are_local: bool  # They were made just now on this machine, so no other one's rounding differs.
    in_process: bool
    precautions: Precautions
    began: float  # When the study did.
    room: CleanRoom

    def carried_state(self) -> CarriedState | None:
        """Return what isolation would cure. Raise if it would not."""
        first, late = self.runs[0], self.runs[-1]
        problem = self.code.problems[late[0].problem]
        is_program = isinstance(self.code.algorithms[late[0].algorithm].optimizer, Program)
        if is_program and problem.budget.seconds:
            return None  # It has a new process each time, and no two of its runs are alike.
        # A late run shows what is kept in memory. The first shows what is kept on disk, even if
        # that has long ceased to change.
        tried = [first] if is_program or problem.budget.seconds else [late, first]
        again = self._repeat(*(spec for spec, _ in tried))
        if any(x.failed for x in again.results):
            return None  # Then this machine lacks something, and the repeat shows nothing.
        differing = [x for x, y in zip(tried, again.results, strict=True) if _differ(x[1], y)]
        if differing and self.are_local:
            self._require_nothing_on_disk(again)
        if again.changed_state and not late[1].isolated:
            if problem.is_clocked:
                return CarriedState(
                    "it changes its variables, which may save later runs time", True
                )
            differing = differing or self._others_that_differ()
            return CarriedState(self._sign(differing[0]), True) if differing else None
        if not (differing and self.are_local) or is_program or problem.budget.seconds:
            return None
        if not self._differs_for_good(*differing[0]):
            return None  # It draws from something other than its seed, afresh in each run.
        if late[1].isolated:
            raise self._stop(self._sign(differing[0]), again.shared_files)
        return CarriedState(self._sign(differing[0]), False)

    def require_no_randomness(self) -> None:
        spec, result = self.runs[-1]
        if self.scorers[spec.problem].budget.seconds or result.refereed == "averaged":
            return
        other = self._repeat(replace(spec, seed=derive_seed(spec.seed, "another"))).results[0]
        if not self.are_local:
            result = self._repeat(spec).results[0]
        if not (other.failed or result.failed) and (difference := _differ(result, other)):
            raise BrokenAlgorithmError(
                f"'{spec.algorithm}' is said to be deterministic, but another seed gave another "
                f"run: {difference}. Remove deterministic = true from its table.",
                [spec for spec, _ in self.runs],
            )

    def _others_that_differ(self) -> list[Run]:
        """State may matter only now and then. Return the first run in which it did."""
        most = min(max(len(self.runs) // _RUNS_FOR_A_REPEAT, self._repeats), _MOST_REPEATS)
        for spec, result in self.runs[-2 : 0 : -max(len(self.runs) // most, 1)][:most]:
            again = self._repeat(spec).results[0]
            if not again.failed and _differ(result, again):
                return [(spec, result)]
        return []

    def _differs_for_good(self, spec: RunSpec, result: RunResult) -> bool:
        again = self._repeat(spec).results[0]
        return bool(_differ(result, again)) and not any(
            _differ(again, self._repeat(spec).results[0]) for _ in range(self._repeats)
        )

    def _require_nothing_on_disk(self, again: Repeat) -> None:
        spec, result = self.runs[0]
        if again.updated_a_file:
            raise self._stop("they read what earlier ones wrote", again.shared_files)
        if again.started_a_program and self.scorers[spec.problem].budget.seconds:
            return  # An idle machine would explain a better run.
        repeats = (self._repeat(spec).results[0] for _ in range(self._repeats))
        may_have_read = again.shared_files or again.started_a_program
        if may_have_read and all(map(self._has_head_start, chain(again.results[-1:], repeats))):
            sign = f"the first gave {result.value:g}, and now always matches the best of all"
            raise self._stop(sign, again.shared_files)

    def _has_head_start(self, again: RunResult) -> bool:
        """Say whether the first run, made again, is now as good as the best on its instance."""
        first_spec, first = self.runs[0]
        if first.value is None or again.value is None:
            return False
        sign = -1 if self.scorers[first_spec.problem].objective_maximized else 1
        best = min(
            sign * x.value
            for spec, x in self.runs
            if (spec.problem, x.instance) == (first_spec.problem, first.instance)
            and x.value is not None
        )
        return sign * again.value <= best < sign * first.value

    @property
    def _repeats(self) -> int:
        affordable = int(_QUICK_SECONDS / max(self.runs[-1][1].seconds, 1e-6))
        return min(max(affordable, _LEAST_REPEATS), _MOST_REPEATS)

    def _sign(self, run: Run) -> str:
        return f"{name_of(run[0]).replace('Run', 'run', 1)} comes out otherwise in a fresh process"

    def _stop(self, sign: str, files: Sequence[str]) -> SharedFileError:
        names = listing(shortened([Path(x).name for x in files], 5))
        cause = (
            f"Look at {names}: delete what was left there, and give each run a file of its own."
            if files
            else "Look for a file, a database or a server that keeps something between runs."
        )
        return SharedFileError(
            f"The runs of '{self.runs[0][0].algorithm}' are not independent: {sign}. A fresh "
            f"process does not cure that, so the study has stopped, and they do not count. {cause}",
            [spec for spec, _ in self.runs],
            files,
        )

    def _repeat(self, *specs: RunSpec) -> Repeat:
        arguments = specs, self.precautions, self.began
        seconds = _PATIENCE + 10 * len(specs) * max(x.seconds for _, x in self.runs)
        if self.in_process:
            with suppress(Exception):
                return self._repeat_in_room(arguments, seconds)
            return repeat(self.code, *arguments)  # The code cannot travel.
        try:
            return self._repeat_in_room(arguments, seconds)
        except NoAnswerError as error:
            cause = machine_fault(error) or error
            raise StudyError(
                f"{name_of(specs[0])} could not be made again, as a check: {cause}. "
                "The runs stored so far are safe, and the same command resumes."
            ) from None

    def _repeat_in_room(self, arguments: tuple[object, ...], seconds: float) -> Repeat:
        made: Repeat = self.room.call(repeat, self.code.parcel, *arguments, seconds=seconds)
        if made.changed_state and not CAN_FORK:
            self.room.close()
        return made


def _differ(before: RunResult, after: RunResult) -> str:
    """What a run records is left out, since that may be a time."""
    return run_difference(replace(before, recorded=()), replace(after, recorded=()), exactly=False)
