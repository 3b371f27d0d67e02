"""The loop that feeds procedures from the store, and runs whatever is not there."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from eet_bench.execution.executors import Executor, Job
from eet_bench.execution.referee import Referee
from eet_bench.execution.source_watch import SourceWatch
from eet_bench.experimental.audit import BrokenAlgorithmError
from eet_bench.model.errors import StudyError
from eet_bench.model.events import Events
from eet_bench.model.procedures import Batch, Fork, Procedure, Propose
from eet_bench.model.runs import DamagedRunError, RunResult, RunSpec, Setting
from eet_bench.store.folder import Folder

T = TypeVar("T")


@dataclass(slots=True, eq=False)
class _Task:
    """A procedure under way."""

    procedure: Procedure[Any]
    parent: "_Task | None" = None
    children: "list[_Task] | None" = None  # While it is forked.
    awaited: int = 0  # Batches or children.
    ahead: Callable[[], Iterable[Batch]] | None = None
    done: bool = False
    outcome: Any = None


@dataclass(slots=True, eq=False)
class _Order:
    """A batch that is not done yet."""

    batch: Batch
    task: _Task
    results: list[Any]
    missing: int
    awaited: bool = False  # If not, it was placed ahead.


class UnfinishedError(StudyError):
    def __init__(self, missing: Sequence[RunSpec]) -> None:
        super().__init__("The study is not finished. The command that started it resumes it.")
        self.missing = missing


@dataclass(slots=True, kw_only=True)
class Driver:
    executor: Executor | None  # Without one it only replays, and makes no run or proposal.
    folder: Folder | None = None
    sources: SourceWatch | None = None
    referee: Referee | None = None
    events: Events = field(default_factory=Events)
    retry_before: int = 0  # Failed runs in the store's files below this number are made again.
    _ready: deque[_Task] = field(default_factory=deque, init=False)
    _orders: dict[Batch, _Order] = field(default_factory=dict, init=False)
    _jobs: dict[Job, tuple[_Order, int]] = field(default_factory=dict, init=False)
    # Tasks that have had news since they last looked ahead. A dict, for its order.
    _informed: dict[_Task, None] = field(default_factory=dict, init=False)

    def use(self, folder: Folder, *, retry_failed: bool, stored_before: int | None) -> None:
        self.folder = folder
        self.retry_before = (stored_before or folder.store.next_number) if retry_failed else 0

    def drive(self, procedure: Procedure[T]) -> T:
        root = _Task(procedure)
        self._ready.append(root)
        try:
            while self._ready or (self._jobs and self.executor):
                self._step()
        except BaseException as error:
            if self.referee:
                self.referee.close()
            if self.executor:
                self.executor.close()
            if self.executor and self.folder:
                self._withdraw_for(error, self.folder)
            raise
        if not root.done:
            raise UnfinishedError([job.spec for job in self._jobs])
        outcome: T = root.outcome
        return outcome

    def _withdraw_for(self, error: BaseException, folder: Folder) -> None:
        if isinstance(error, BrokenAlgorithmError):  # The cure may be a package, not an edit.
            folder.store.forget(map(folder.key, error.specs))
        elif isinstance(error, DamagedRunError):
            folder.store.forget(folder.store.with_damaged_details())

    def _step(self) -> None:
        if self._ready or self.executor is None:
            self._advance(self._ready.popleft())
        elif self._informed and len(self._jobs) <= self.executor.capacity:
            task, _ = self._informed.popitem()
            if task.ahead:
                for batch in list(task.ahead()):
                    self._place(batch, task)
        else:
            for job, result in self.executor.finished():
                self._receive(job, result)

    def _advance(self, task: _Task) -> None:
        answer: Any = None if task.children is None else [child.outcome for child in task.children]
        task.children = task.ahead = None
        try:
            request = task.procedure.send(answer)
            while isinstance(request, Propose):
                if (settings := self._proposals(request)) is None:
                    return
                request = task.procedure.send(settings)
        except StopIteration as stop:
            task.outcome, task.done = stop.value, True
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

    def _proposals(self, request: Propose) -> Sequence[Setting] | None:
        if self.folder is None:
            return request.make()
        return self.folder.proposals(request, make=self.executor is not None)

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
        self.events.emit("runs_asked", batch.specs, len(results) - len(missing))
        order = self._orders[batch] = _Order(batch, task, results, len(missing))
        if not missing:
            self._complete(order)
            return None
        jobs = {Job(batch.specs[index], self._keep): (order, index) for index in missing}
        self._jobs |= jobs
        if self.executor:
            self.executor.submit(jobs)
        return order

    def _stored(self, specs: Sequence[RunSpec]) -> list[RunResult | None]:
        folder = self.folder
        if folder is None or not len(folder.store):
            return [None] * len(specs)
        results = folder.store.get(map(folder.key, specs))
        failed = {
            key: index
            for index, result in enumerate(results if self.retry_before else ())
            if result
            and result.failed
            and folder.store.is_before(key := folder.key(specs[index]), self.retry_before)
        }
        if failed:
            folder.update([{"node": "retry", "count": len(failed)}])
            folder.store.forget(failed)  # So that an interruption does not count them twice.
        for index in failed.values():
            results[index] = None
        return results

    def _keep(self, spec: RunSpec, result: RunResult) -> None:
        if self.sources:
            self.sources.check(spec)
        if self.referee:
            self.referee.admit(spec, result)
        if folder := self.folder:
            folder.store.add(folder.key(spec), folder.source(spec), spec, result)

    def _receive(self, job: Job, result: RunResult) -> None:
        order, index = self._jobs.pop(job)
        order.results[index] = result
        order.missing -= 1
        self.events.emit("run_finished", job.spec, result)
        if not order.missing:
            self._complete(order)

    def _complete(self, order: _Order) -> None:
        del self._orders[order.batch]
        order.batch.results = order.results
        if order.task.ahead:
            self._informed[order.task] = None
        if order.awaited:
            self._release(order.task)
