"""The commands that take a config."""

import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from eet_bench.cli import console
from eet_bench.cli.console import AsJson, Explain, Jobs, Overrides, Plugins, Settings
from eet_bench.kinds import KINDS, kind_for
from eet_bench.model.errors import StudyError

if TYPE_CHECKING:
    from eet_bench.api.session import Session

ConfigPath = Annotated[Path, typer.Argument(metavar="CONFIG", help="The study's TOML file.")]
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
Requeue = Annotated[bool, typer.Option("--requeue", hidden=True)]
AsTuning = Annotated[
    bool, typer.Option("--tune", help="As for `eet tune`. A [tuning] table implies it.")
]


def study_command(kind: str) -> Callable[..., None]:
    def study(
        config: ConfigPath,
        out: Out = None,
        jobs: Jobs = -1,
        as_json: AsJson = False,
        explain: Explain = False,
        retry_failed: Retry = False,
        keep_runs: KeepRuns = False,
        settings: Settings = None,
        overrides: Overrides = None,
        plugins: Plugins = None,
        requeue: Requeue = False,
    ) -> None:
        folder = out or Path("results") / config.stem
        again = shlex.join(["eet", *(word for word in sys.argv[1:] if word != "--requeue")])
        with console.command(f"Every finished run is stored. To resume:\n  {again}"):
            from eet_bench.api.session import Session
            from eet_bench.cli.progress import Progress

            session = Session.prepare(
                kind, config, console.keys_from(settings, overrides, plugins), out=folder
            )
            if session.plan.announces_cost:
                _announce_cost(session, jobs, folder)
            progress = Progress(session)
            try:
                with progress:
                    findings = session.carry_out(
                        folder, jobs, retry_failed=retry_failed, keep_runs=keep_runs, isolate=True
                    )
            except console.Interrupted as signal:
                if requeue and signal.args == ("SIGUSR1",):
                    _requeue(progress.made)
                raise
        console.show(findings, folder, as_json=as_json, explain=explain)
        for name, meaning in session.plan.products.items():
            console.say(f"{meaning}: {folder / name}")

    study.__name__, study.__doc__ = kind, KINDS[kind]
    return study


def _announce_cost(session: "Session", jobs: int, folder: Path) -> None:
    from eet_bench.api.checking import cost, seconds_per_run
    from eet_bench.api.session import job_count

    if not (folder / "runs").exists():  # For a study under way, `eet status` knows better.
        estimate = cost(session, seconds_per_run(session), job_count(jobs))
        console.say(
            f"Estimated cost: {console.span(estimate.runs, estimate.seconds, estimate.jobs)}."
        )


def _requeue(runs_made: int) -> None:
    from eet_bench.runtime import slurm

    if not runs_made:
        raise StudyError(
            "No run finished within the wall time, so the job is not requeued. Raise time under "
            "[slurm]."
        )
    console.say("The wall time is near, so the job is requeued.")
    slurm.requeue()


def check(
    config: ConfigPath, jobs: Jobs = -1, tuning: AsTuning = False, as_json: AsJson = False
) -> None:
    """Before a long study: validity, fairness, repeatability, power and cost."""
    with console.command():
        from eet_bench.api import checking
        from eet_bench.api.session import Session, job_count
        from eet_bench.cli.views import check_view

        session = Session.prepare(_kind_of(config, tuning=tuning), config, {})
        checked = checking.check(session, job_count(jobs))
    if as_json:
        console.print_json(checked)
    else:
        console.print_blocks(check_view(checked, session))
    if not checked.ok:
        console.say(next(f"\n{x.algorithm} fails:\n{x.error}" for x in checked.trials if x.error))
        raise typer.Exit(1)


def _kind_of(config: Path, *, tuning: bool) -> str:
    from eet_bench.config.loading import read_toml

    return kind_for({"tuning"} if tuning else set(read_toml(config)))


def submit(
    config: ConfigPath,
    out: Out = None,
    tuning: AsTuning = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only print the script.")] = False,
    as_json: AsJson = False,
) -> None:
    """Run as a Slurm job that requeues itself at wall time until it is done."""
    with console.command():
        from eet_bench.api.session import Session
        from eet_bench.runtime import slurm
        from eet_bench.runtime.folder import make_folder

        session = Session.prepare(_kind_of(config, tuning=tuning), config, {})
        folder, table = (out or Path("results") / config.stem).absolute(), session.plan.config.slurm
        script = slurm.job_script(
            config.stem,
            [
                sys.executable,
                "-P",
                "-m",
                "eet_bench",
                session.plan.kind,
                str(config.absolute()),
                "--out",
                str(folder),
                "--requeue",
            ],
            folder / "slurm.log",
            {
                "cpus-per-task": table.cpus,
                "time": table.time,
                "mem": table.memory,
                "partition": table.partition,
                "account": table.account,
            },
            warning=table.warning,
            options=table.options,
            setup=table.setup,
        )
        job = None
        if not dry_run:
            make_folder(folder)
            job = slurm.submit(script)
    if as_json:
        console.print_json({"job": job, "script": script})
    elif job:
        print(f"Submitted job {job}. Follow it with: eet status {shlex.quote(str(out or folder))}")
    else:
        print(script, end="")
