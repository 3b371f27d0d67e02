"""The `eet` command."""

import io
import os
import signal
import sys
from collections.abc import Callable
from types import FrameType
from typing import Annotated

import typer

from eet_bench import __version__
from eet_bench.cli import catalog, clusters, existing, folders, starters, studies
from eet_bench.cli.console import Interrupted
from eet_bench.execution.processes import STOPPING
from eet_bench.studies.kinds import KINDS

app = typer.Typer(
    epilog="New here? `eet init` writes a small study, and says how to run it.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

_COMMANDS: tuple[Callable[..., None], ...] = (
    starters.init,
    studies.check,
    *map(studies.study_command, KINDS),
    clusters.submit,
    clusters.merge,
    existing.compare,
    existing.summarize,
    folders.status,
    folders.report,
    folders.export,
    folders.pack,
    folders.verify,
    folders.replay,
    folders.redo,
    catalog.list_,
    catalog.schema,
)
for _command in _COMMANDS:
    # Without a short help of its own, a long summary is cut off in `eet --help`.
    app.command(_command.__name__.rstrip("_"), short_help=_command.__doc__)(_command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"eet-bench {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Is my algorithm better? Benchmark and tune metaheuristics, with every decision recorded."""


def _interrupt(number: int, frame: FrameType | None) -> None:
    for other in STOPPING:  # A second signal must not break into the clean-up.
        signal.signal(other, lambda *_: None)
    raise Interrupted(signal.Signals(number).name)


def main() -> None:
    for number in STOPPING:
        if not (number.name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN):  # nohup
            signal.signal(number, _interrupt)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # The driver's arrays are small. Threads for them would only take cores from the workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    app(prog_name="eet")
