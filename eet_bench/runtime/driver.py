"""The loop that feeds procedures from the store, and runs whatever is not there."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from eet_bench.experimental.audit import BrokenAlgorithmError
from eet_bench.model.procedures import Batch, Fork, Procedure, Wait
from eet_bench.model.runs import RunResult, RunSpec
from eet_bench.runtime.executors import Executor, Job
from eet_bench.runtime.folder import Folder

T = TypeVar("T")


@dataclass(slots=True, eq=False)
class _Task:
    """A procedure under way."""

    procedure: Procedure[Any]
    parent: "_Task | None" = None
    children: "list[_Task] | None" = None  # While it is forked.
    awaited: int = 0  # Batches or children.
    ahead: Callable[[], Iterable[Batch]] | None = None
    outcome: Any = None


@dataclass(slots=True, eq=False)
class _Order:
    """A batch that is not done yet."""

    batch: Batch
    task: _Task
    results: list[Any]
    missing: int
    awaited: bool = False  # If not, it was placed ahead.


@dataclass(slots=True, kw_only=True)
class Driver:
    executor: Executor
    folder: Folder | None = None
    retry_failed: bool = False
    on_asked: Callable[[Sequence[RunSpec], int], None] = lambda specs, stored: None
    on_result: Callable[[RunSpec, RunResult], None] = lambda spec, result: None
    _ready: deque[_Task] = field(default_factory=deque, init=False)
    _orders: dict[Batch, _Order] = field(default_factory=dict, init=False)
    _jobs: dict[Job, tuple[_Order, int]] = field(default_factory=dict, init=False)
    # Tasks that have had news since they last looked ahead. A dict, for its order.
    _informed: dict[_Task, None] = field(default_factory=dict, init=False)

    def drive(self, procedure: Procedure[T]) -> T:
        root = _Task(procedure)
        self._ready.append(root)
        try:
            while self._ready or self._jobs:
                self._step()
        except BaseException as error:
            self.executor.close()
            # The cure may be outside the source, such as a missing package.
            if isinstance(error, BrokenAlgorithmError) and self.folder and self.folder.writable:
                self.folder.store.forget(map(self.folder.key, error.specs))
            raise
        outcome: T = root.outcome
        return outcome

    def _step(self) -> None:
        if self._ready:
            self._advance(self._ready.popleft())
        elif self._informed and len(self._jobs) <= self.executor.capacity:
            task, _ = self._informed.popitem()
            for batch in list(task.ahead()) if task.ahead else ():
                self._place(batch, task)
        else:
            for job, result in self.executor.finished():
                self._receive(job, result)

    def _advance(self, task: _Task) -> None:
        answer = None if task.children is None else [child.outcome for child in task.children]
        task.children = task.ahead = None
        try:
            request: Wait | Fork = task.procedure.send(answer)
        except StopIteration as stop:
            task.outcome = stop.value
            if task.parent:
                self._release(task.parent)
            return
        if isinstance(request, Fork):
            task.children = [_Task(procedure, task) for procedure in request.procedures]
            task.awaited = len(task.children)
            self._ready += task.children
        else:
            task.ahead = request.ahead
            for order in filter(None, [self._place(batch, task) for batch in request.batches]):
                order.awaited = True
                task.awaited += 1
        if not task.awaited:
            self._ready.append(task)

    def _release(self, task: _Task) -> None:
        task.awaited -= 1
        if not task.awaited:
            self._ready.append(task)

    def _place(self, batch: Batch, task: _Task) -> _Order | None:
        """Start whatever is neither stored nor started. None if the batch is done."""
        if batch.done or batch in self._orders:
            return self._orders.get(batch)
        results = self._stored(batch.specs)
        missing = [index for index, result in enumerate(results) if result is None]
        self.on_asked(batch.specs, len(results) - len(missing))
        order = self._orders[batch] = _Order(batch, task, results, len(missing))
        if not missing:
            self._complete(order)
            return None
        jobs = {Job(batch.specs[index], self._keep): (order, index) for index in missing}
        self._jobs |= jobs
        self.executor.submit(jobs)
        return order

    def _stored(self, specs: Sequence[RunSpec]) -> list[RunResult | None]:
        folder = self.folder
        if folder is None or not len(folder.store):
            return [None] * len(specs)
        results = folder.store.get(map(folder.key, specs))
        if self.retry_failed and (failed := sum(bool(x and x.failed) for x in results)):
            folder.update(retried=folder.manifest["retried"] + failed)
            return [None if x and x.failed else x for x in results]
        return results

    def _keep(self, spec: RunSpec, result: RunResult) -> None:
        if folder := self.folder:
            folder.store.add(folder.key(spec), folder.source(spec), spec, result)

    def _receive(self, job: Job, result: RunResult) -> None:
        order, index = self._jobs.pop(job)
        order.results[index] = result
        order.missing -= 1
        self.on_result(job.spec, result)
        if not order.missing:
            self._complete(order)

    def _complete(self, order: _Order) -> None:
        del self._orders[order.batch]
        order.batch.results = order.results
        if order.task.ahead:
            self._informed[order.task] = None
        if order.awaited:
            self._release(order.task)
