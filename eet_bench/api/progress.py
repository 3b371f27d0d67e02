"""Shows a study as it goes: a live display in a terminal or Jupyter, and plain lines in a log."""

import sys
import threading
import time
from collections.abc import Callable, Sequence
from importlib import import_module

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.padding import Padding
from rich.progress_bar import ProgressBar
from rich.text import Text

from eet_bench.core.comparison import ComparisonRecord
from eet_bench.core.recorder import Names
from eet_bench.model.numbers import count, delta_range, delta_text
from eet_bench.model.runs import RunResult, RunSpec
from eet_bench.model.steps import Step
from eet_bench.report.blocks import printable
from eet_bench.report.sections.answer import title_of
from eet_bench.report.sides import mirrored, mirrored_step
from eet_bench.studies.session import Session

_QUIET_SECONDS = 1  # A shorter study shows nothing.
_NOTEBOOK_SECONDS = 0.5
_LOG_SECONDS = 30
_LINES_SHOWN = 10


class _InNotebook:
    """Stands in for rich's `Live`, which would need ipywidgets."""

    def __init__(self, render: Callable[[], RenderableType]) -> None:
        self._render, self._ended = render, threading.Event()
        self._thread = threading.Thread(target=self._show, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._ended.set()
        self._thread.join()

    def _show(self) -> None:
        if self._ended.wait(_QUIET_SECONDS):
            return
        display = import_module("IPython.display").display
        output = display(Padding(self._render(), 0), display_id=True)  # A group has no HTML.
        while not self._ended.wait(_NOTEBOOK_SECONDS):
            output.update(Padding(self._render(), 0))
        output.update({"text/plain": "", "text/html": ""}, raw=True)


class Progress:
    """A command gives `say`, and so gets notices, totals and the lines for a log as well."""

    def __init__(self, session: Session, say: Callable[[str], None] = lambda _: None) -> None:
        self._say, self._started = say, time.monotonic()
        self.made = 0
        self.reused = self._failed = self._asked = 0
        self._begun: set[str] = set()
        self._activity, self._logged = "starting", time.monotonic()
        self._open: dict[Names, str] = {}
        self._settled: list[str] = []
        self._live: Live | _InNotebook | None = None
        console = Console(file=sys.stderr)  # Not the stream that stands in for it during a run.
        if console.is_jupyter:
            self._live = _InNotebook(self._render)
        elif sys.stderr and sys.stderr.isatty():
            self._live = Live(
                console=console,
                get_renderable=self._render,
                transient=True,
                redirect_stdout=sys.stdout.isatty(),
            )
        self._activities = {"pilot": "pilot runs", **session.plan.activities}
        events, self._whole = session.plan.events, session.plan.stopping.question == "overall"
        self._penalizes = any(x.measure.penalty for x in session.plan.scorers.values())
        self._races, self._layout = session.plan.stopping.races, session.plan.layout
        self._subject = self._layout.told_first(session.plan.pairs)
        events.on("notice", say)
        events.on("runs_asked", self._runs_asked)
        events.on("run_finished", self._run_finished)
        events.on("look_taken", self._look_taken)
        events.on("verdict", self._verdict)
        events.on("reporting", self._reporting)

    def __enter__(self) -> "Progress":
        if self._live:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            self._live.stop()
        self._say(f"{self._totals()}.\n")

    def _runs_asked(self, specs: Sequence[RunSpec], stored: int) -> None:
        self.reused += stored
        if stored < len(specs):
            self._asked += len(specs) - stored
            self._activity = self._activities.get(specs[0].stage.split(".")[0], "comparing")
            self._log(now=self._activity not in self._begun)
            self._begun.add(self._activity)

    def _run_finished(self, spec: RunSpec, result: RunResult) -> None:
        self.made += 1
        self._failed += result.failed and not (self._penalizes and result.status == "timeout")
        self._log()

    def _reporting(self) -> None:
        self._activity = "writing the reports"

    def _look_taken(self, names: Names, step: Step) -> None:
        if names.b == self._subject and not self._races:
            names, step = Names(names.b, names.a, names.problem), mirrored_step(step)
        names, seen = self._printed(names), step.evidence
        interval = delta_range((float(seen["low"]), float(seen["high"])))
        place = Names(names.a, "") if self._races else names
        if self._races and step.choice == "stop":
            self._settle(place, f"{names.a}: lost to {names.b} after {seen['runs']} runs")
            return
        if self._whole and step.choice == "stop":
            where = "overall" + (", before tuning" if "default" in self._activities else "")
            self._settle(names, f"{names}, {where}: {seen['verdict']} after {seen['runs']} runs")
            return
        self._open[place] = (
            f"{names}: {seen['runs']} runs, delta {delta_text(float(seen['delta']))} ({interval})"
        )

    def _verdict(self, found: ComparisonRecord) -> None:
        if not found.estimate_only:
            x = mirrored(found) if found.b == self._subject != found.a else found
            line = f"{title_of(x, self._layout.printed)}: {x.verdict} after {x.n_a} runs"
            self._settle(self._printed(Names(x.a, x.b, x.problem)), line)

    def _printed(self, names: Names) -> Names:
        return Names(*map(self._layout.printed, (names.a, names.b, names.problem)))

    def _settle(self, names: Names, line: str) -> None:
        self._open.pop(names, None)
        self._settled.append(line)
        if self.made and not self._live:
            self._say(self._settled[-1])

    def _totals(self) -> str:
        failed = f", {self._failed:,} of them failed" if self._failed else ""
        reused = f", {self.reused:,} reused" if self.reused else ""
        return f"{count(self.made, 'run')} made{failed}{reused}"

    def _log(self, *, now: bool = False) -> None:
        if not self._live and (now or time.monotonic() - self._logged > _LOG_SECONDS):
            self._logged = time.monotonic()
            self._say(f"{time.strftime('%H:%M:%S')} {self._activity}: {self._totals()}")

    def _render(self) -> RenderableType:
        if time.monotonic() - self._started < _QUIET_SECONDS:
            return Group()
        waiting = list(self._open.values())[:_LINES_SHOWN]
        settled = self._settled[max(len(self._settled) + len(waiting) - _LINES_SHOWN, 0) :]
        return Group(
            Text(f"{self._activity.capitalize()}: {self._totals()}", style="bold"),
            Group(
                ProgressBar(max(self._asked, 1), self.made, width=40),
                Text(f" {self.made:,} of the {self._asked:,} asked for so far"),
            ),
            *(
                Text(printable(line), style="dim", no_wrap=True, overflow="ellipsis")
                for line in settled
            ),
            *(Text(printable(line), no_wrap=True, overflow="ellipsis") for line in waiting),
        )
