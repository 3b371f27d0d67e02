"""The loop that feeds procedures from the store, and runs whatever is not there."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from eet_bench.execution.checks import RunChecks
from eet_bench.execution.executors import Executor, Job
from eet_bench.execution.source_watch import SourceWatch
from eet_bench.experimental.audit import BrokenAlgorithmError
from eet_bench.model.errors import StudyError
from eet_bench.model.events import Events
from eet_bench.model.procedures import Batch, Fork, Procedure, Propose
from eet_bench.model.runs import DamagedRunError, RunResult, RunSpec, Setting
from eet_bench.model.seeds import digest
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
    checks: RunChecks | None = None
    events: Events = field(default_factory=Events)
    retry_before: int = 0  # Failed runs in the store's files below this number are made again.
    # Gives the run whose result is also this one's, as with a deterministic algorithm.
    representative: Callable[[RunSpec], RunSpec] = lambda spec: spec
    before_runs: Callable[[], None] = lambda: None  # It is called whenever some must be made.
    _ready: deque[_Task] = field(default_factory=deque, init=False)
    _orders: dict[Batch, _Order] = field(default_factory=dict, init=False)
    _jobs: dict[Job, list[tuple[_Order, int]]] = field(default_factory=dict, init=False)
    _shared: dict[str, Job] = field(default_factory=dict, init=False)  # Those of representatives.
    # Tasks that have had news since they last looked ahead. A dict, for its order.
    _informed: dict[_Task, None] = field(default_factory=dict, init=False)

    def drive(self, procedure: Procedure[T]) -> T:
        root = _Task(procedure)
        self._ready.append(root)
        try:
            while self._ready or (self._jobs and self.executor):
                self._step()
            if self.checks:
                self.checks.conclude()
        except BaseException as error:
            if self.checks:
                self.checks.close()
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
        specs = list(map(self.representative, batch.specs))
        order, new_jobs = _Order(batch, task, self._stored(specs), 0), []
        self._orders[batch] = order
        for index in [index for index, result in enumerate(order.results) if result is None]:
            job = Job(spec := specs[index], self._keep)
            if spec is not batch.specs[index]:
                key = digest(spec.algorithm, spec.problem, spec.stage, spec.run, spec.setting)
                job = self._shared.setdefault(key, job)
            order.results[index] = job.result
            if job.result is None:
                if job not in self._jobs:
                    new_jobs.append(job)
                self._jobs.setdefault(job, []).append((order, index))
                order.missing += 1
        self.events.emit("runs_asked", specs, len(specs) - len(new_jobs))
        if not order.missing:
            self._complete(order)
            return None
        self.before_runs()
        if self.executor:
            self.executor.submit(new_jobs)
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
        if checks := self.checks:
            results = [x and checks.reused(spec, x) for spec, x in zip(specs, results, strict=True)]
        return results

    def _keep(self, spec: RunSpec, result: RunResult) -> None:
        if self.sources:
            self.sources.check(spec)
        if self.checks:
            self.checks.admit(spec, result)
        if folder := self.folder:
            folder.store.add(folder.key(spec), folder.source(spec), spec, result)

    def _receive(self, job: Job, result: RunResult) -> None:
        job.result = result
        self.events.emit("run_finished", job.spec, result)
        if self.checks:
            self.checks.note(job.spec, result)
        for order, index in self._jobs.pop(job):
            order.results[index] = result
            order.missing -= 1
            if not order.missing:
                self._complete(order)

    def _complete(self, order: _Order) -> None:
        del self._orders[order.batch]
        order.batch.results = order.results
        if order.task.ahead:
            self._informed[order.task] = None
        if order.awaited:
            self._release(order.task)
