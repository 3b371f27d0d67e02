"""The loop that feeds a procedure from the store, and runs whatever is not there."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import TypeVar

from eet_bench.experimental.audit import BrokenAlgorithmError
from eet_bench.model.runs import Procedure, RunResult, RunSpec
from eet_bench.runtime.executors import Executor
from eet_bench.runtime.folder import Folder

T = TypeVar("T")


@dataclass(slots=True, kw_only=True)
class Driver:
    executor: Executor
    folder: Folder | None = None
    retry_failed: bool = False
    on_round: Callable[[Sequence[RunSpec], int], None] = lambda specs, stored: None
    on_result: Callable[[RunSpec, RunResult], None] = lambda spec, result: None

    def drive(self, procedure: Procedure[T]) -> T:
        try:
            specs = next(procedure)
            while True:
                specs = procedure.send(self._round(specs))
        except StopIteration as stop:
            outcome: T = stop.value
            return outcome
        except BrokenAlgorithmError as error:
            # The cure may be outside the source, such as a missing package.
            if self.folder and self.folder.writable:
                self.folder.store.forget(map(self.folder.key, error.specs))
            raise

    def _round(self, specs: list[RunSpec]) -> list[RunResult]:
        folder, results = self.folder, dict[int, RunResult]()
        keys = [folder.key(spec) for spec in specs] if folder else []
        if folder:
            results = {i: found for i, key in enumerate(keys) if (found := folder.store.get(key))}
            if self.retry_failed and (failed := [i for i in results if results[i].failed]):
                folder.update(retried=folder.manifest["retried"] + len(failed))
                results = {index: found for index, found in results.items() if not found.failed}
        missing = [index for index in range(len(specs)) if index not in results]
        self.on_round(specs, len(results))

        def keep(position: int, result: RunResult) -> None:
            index = missing[position]
            if folder:
                folder.store.add(keys[index], folder.source(specs[index]), specs[index], result)
            results[index] = result

        if missing:
            finished = self.executor.run([specs[index] for index in missing], keep)
            try:
                for position in finished:
                    self.on_result(specs[missing[position]], results[missing[position]])
            except BaseException:
                self.executor.close()
                with warnings.catch_warnings(action="ignore"), closing(finished):
                    raise  # joblib warns of the tasks that it cancels.
        return [results[index] for index in range(len(specs))]
