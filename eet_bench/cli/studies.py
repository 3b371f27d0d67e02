"""The commands that take a config."""

import os
import re
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from eet_bench.cli import console
from eet_bench.cli.console import AsJson, Explain, Jobs, Overrides, Plugins, Settings
from eet_bench.model.errors import InputError, StudyError
from eet_bench.model.numbers import span
from eet_bench.model.procedures import Shard
from eet_bench.studies.kinds import KINDS, kind_for

if TYPE_CHECKING:
    from eet_bench.api.progress import Progress
    from eet_bench.studies.session import Session

MOST_SHARDS = 10_000

ConfigPath = Annotated[
    Path, typer.Argument(metavar="CONFIG", help="The study's TOML file, or its results folder.")
]
Out = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The results folder. [default: results/<config name>]"),
]
Retry = Annotated[
    bool, typer.Option("--retry-failed", help="Make failed runs again. The report says so.")
]
KeepRuns = Annotated[
    bool,
    typer.Option(
        "--keep-runs",
        help="Keep stored runs although code or libraries changed. The report says so.",
    ),
]
Confirm = Annotated[
    bool,
    typer.Option(
        "--confirm", help="Run the study as it now is on new seeds, and report only those runs."
    ),
]
Requeue = Annotated[bool, typer.Option("--requeue", hidden=True)]
StoredBefore = Annotated[int | None, typer.Option(hidden=True)]
AsSubmitted = Annotated[Path | None, typer.Option(hidden=True)]
Part = Annotated[
    str | None,
    typer.Option("--shard", metavar="I/N", help="Make only part I of the runs, counting from 1."),
]
ShardRuns = Annotated[
    int | None,
    typer.Option(
        metavar="RUNS",
        min=1,
        help="Share out this many runs of each algorithm on each problem, not whole problems.",
    ),
]
AsTuning = Annotated[
    bool, typer.Option("--tune", help="As for `eet tune`. A [tuning] table implies it.")
]


def study_command(own_kind: str) -> Callable[..., None]:
    def study(
        config: ConfigPath,
        out: Out = None,
        jobs: Jobs = -1,
        as_json: AsJson = False,
        explain: Explain = False,
        retry_failed: Retry = False,
        keep_runs: KeepRuns = False,
        confirm: Confirm = False,
        settings: Settings = None,
        overrides: Overrides = None,
        plugins: Plugins = None,
        part: Part = None,
        shard_runs: ShardRuns = None,
        requeue: Requeue = False,
        stored_before: StoredBefore = None,
        as_submitted: AsSubmitted = None,
    ) -> None:
        again = shlex.join(["eet", *(word for word in sys.argv[1:] if word != "--requeue")])
        with console.command(f"Every finished run is stored. To resume:\n  {again}"):
            from eet_bench.api.progress import Progress
            from eet_bench.studies.session import Session

            shard = shard_from(part, shard_runs)
            config, folder, kind = located(config, out)
            keys = console.keys_from(settings, overrides, plugins)
            session = Session.prepare(kind or own_kind, config, keys, copy=as_submitted)
            if session.plan.announces_cost and not shard:
                _announce_cost(session, jobs, folder)
            how: dict[str, Any] = {"retry_failed": retry_failed, "stored_before": stored_before}
            how |= {"keep_runs": keep_runs, "confirm": confirm, "isolate": True}
            progress = Progress(session, console.say)
            try:
                with progress:
                    if shard:
                        session.carry_out_shard(shard, folder, jobs, **how)
                    else:
                        findings = session.carry_out(folder, jobs, **how)
            except console.Interrupted as signal:
                if requeue and signal.args == ("SIGUSR1",):
                    _requeue(progress.made)
                raise
        if shard:
            _show_shard(shard, progress, session.plan.kind, folder, as_json=as_json)
            return
        console.show(findings, folder, as_json=as_json, explain=explain)
        for name, meaning in session.plan.products.items():
            console.say(f"{meaning}: {folder / name}")

    study.__name__, study.__doc__ = own_kind, KINDS[own_kind]
    return study


def located(config: Path, out: Path | None) -> tuple[Path, Path, str | None]:
    """The config and the results folder. A folder stands for both, and knows its kind of study."""
    from eet_bench.store.manifest import RESOLVED
    from eet_bench.studies.history import rerunnable_kind

    if os.path.isdir(config):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        return config / RESOLVED, out or config, rerunnable_kind(config)
    return config, out or Path("results") / config.stem, None


def shard_from(text: str | None, runs: int | None) -> Shard | None:
    if text is None:
        if runs is not None:
            raise InputError("--shard-runs", "there are no shards.", "Add --shard or --array.")
        return None
    found = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", text)
    if not (found and 1 <= int(found[1]) <= int(found[2]) <= MOST_SHARDS):
        fix = (
            f"Write I/N, such as 3/8, where I counts from 1 to N, and N is at most {MOST_SHARDS:,}."
        )
        raise InputError("--shard", f"it cannot be {text!r:.40}.", fix)
    return Shard(int(found[1]), int(found[2]), runs)


def _show_shard(
    shard: Shard, progress: "Progress", kind: str, folder: Path, *, as_json: bool
) -> None:
    if as_json:
        counts = {"runs_made": progress.made, "runs_reused": progress.reused}
        console.print_json({"shard": shard.index, "shards": shard.count} | counts)
        return
    outcome = "is finished" if progress.made or progress.reused else "has no part in this study"
    print(
        f"Shard {shard} {outcome}. If the shards share this folder, finish the study once all have "
        f"ended: {shlex.join(['eet', kind, str(folder)])}\nIf not, join theirs with `eet merge`."
    )


def _announce_cost(session: "Session", jobs: int, folder: Path) -> None:
    from eet_bench.model.jobs import job_count
    from eet_bench.studies.checking import cost, seconds_per_run

    if not (folder / "runs").exists():  # For a study under way, `eet status` knows better.
        pace, is_lower_bound = seconds_per_run(session)
        estimate = cost(session, pace, job_count(jobs))
        amount = span(estimate.runs, estimate.seconds, estimate.jobs)
        console.say(f"Estimated cost: {amount}{', or longer' if is_lower_bound else ''}.")


def _requeue(runs_made: int) -> None:
    from eet_bench.execution import slurm

    if not runs_made:
        raise StudyError(
            "No run finished within the wall time, so the job is not requeued. Raise time under "
            "[slurm]."
        )
    console.say("The wall time is near, so the job is requeued.")
    slurm.requeue()


def check(
    config: ConfigPath,
    jobs: Jobs = -1,
    tuning: AsTuning = False,
    seconds: Annotated[
        float, typer.Option(min=0.1, help="No trial starts after so long, or runs for longer.")
    ] = 20,
    as_json: AsJson = False,
) -> None:
    """Before a long study: errors, fairness, repeatability, centre bias, power and cost."""
    with console.command():
        from eet_bench.api.preview import check_view, failure_in
        from eet_bench.model.jobs import job_count
        from eet_bench.studies import checking
        from eet_bench.studies.session import Session
        from eet_bench.studies.submitting import require_time_to_work

        config, _, kind = located(config, None)
        session = Session.prepare(kind or kind_of(config, tuning=tuning), config, {})
        require_time_to_work(session)
        console.say(f"No error in the config. Trial runs follow, for about {seconds:g} s at most.")
        checked = checking.check(session, job_count(jobs), seconds)
    if as_json:
        console.print_json(checked)
    else:
        console.print_blocks(check_view(checked, session))
    if not checked.ok:
        console.say(f"\n{failure_in(checked)}")
        raise typer.Exit(1)


def kind_of(config: Path, *, tuning: bool) -> str:
    from eet_bench.config.loading import read_toml

    return kind_for({"tuning"} if tuning else set(read_toml(config)))
