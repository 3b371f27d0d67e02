"""Does the user's code give in the calling process what it would give in a worker?"""

import os
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from dataclasses import replace

from eet_bench.execution.attribution import name_of
from eet_bench.execution.clean_room import SHARED, CleanRoom, NoAnswerError
from eet_bench.execution.loaded_code import LoadedCode
from eet_bench.model.runs import RunResult, RunSpec, run_difference
from eet_bench.optimizers.program import Program
from eet_bench.store.versions import Owner, owners_of
from eet_bench.usercode.parcels import pack

_LONGEST_RUN = 10  # Seconds. A longer one is not worth making twice.
_PATIENCE = 60
_REPEATS = 5  # Code that ignores its seed may give the same twice by chance.
_OTHER_HASH_SEEDS = range(1, 7)


class RepeatCheck:
    """It makes the first run of each piece of the user's code again, in a clean room.

    Only a new process can fix Python's hash seed, on which the order of a set of strings depends.
    """

    def __init__(
        self, code: LoadedCode, users: Iterable[Owner], notice: Callable[[str], None]
    ) -> None:
        self._code, self._notice = code, notice
        self._unseen = set() if os.environ.get("PYTHONHASHSEED") == "0" else set(users)

    def before(self, spec: RunSpec) -> bytes:
        """If this run is due, return what it starts from."""
        if not self._unseen or self._unseen.isdisjoint(owners := owners_of(spec)):
            return b""
        self._unseen.difference_update(owners)
        algorithm, problem = (
            self._code.algorithms[spec.algorithm],
            self._code.problems[spec.problem],
        )
        if not (problem.budget.seconds or isinstance(algorithm.optimizer, Program)):
            with suppress(Exception):  # What cannot travel has no other n_jobs.
                return pack(
                    replace(
                        self._code,
                        algorithms={spec.algorithm: algorithm},
                        problems={spec.problem: problem},
                        _probed=set(),
                    )
                )
        return b""

    def finds_hash_order(self, parcel: bytes, spec: RunSpec, here: RunResult) -> bool:
        """Whether the run depends on the hash seed. Any other difference gets a notice."""

        def made_in(room: CleanRoom) -> RunResult:
            made: RunResult = room.call(LoadedCode.execute, parcel, spec, seconds=_PATIENCE)
            return made

        def differs_under(hash_seed: int) -> bool:
            with closing(CleanRoom(hash_seed)) as room:
                return bool(run_difference(there, made_in(room)))

        if here.failed or here.seconds > _LONGEST_RUN:
            return False
        with suppress(NoAnswerError):
            there = made_in(SHARED)
            if there.failed or not (difference := run_difference(here, there)):
                return False
            if any(run_difference(there, made_in(SHARED)) for _ in range(_REPEATS)):
                return False
            if any(map(differs_under, _OTHER_HASH_SEEDS)):
                self._notice(
                    f"{name_of(spec)} depends on Python's hash seed, as the order of a set of "
                    "strings does. So runs are made in a worker process, where that is fixed."
                )
                return True
            if run_difference(here, there, exactly=False):  # More threads round otherwise.
                self._notice(
                    f"{name_of(spec)} comes out otherwise in a new process: {difference}. It "
                    "depends on something that was set in this one, so another n_jobs would give "
                    "other results. Pass that as a parameter."
                )
        return False
