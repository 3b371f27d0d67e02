"""The commands for clusters."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from eet_bench.cli import console
from eet_bench.cli.console import AsJson, Settings
from eet_bench.cli.studies import (
    MOST_SHARDS,
    AsTuning,
    ConfigPath,
    Confirm,
    KeepRuns,
    Out,
    Retry,
    ShardRuns,
    kind_of,
    located,
    shard_from,
)


def submit(
    config: ConfigPath,
    out: Out = None,
    array: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            max=MOST_SHARDS,
            help="Submit N shards as a job array, then a job that finishes the study.",
        ),
    ] = None,
    shard_runs: ShardRuns = None,
    tuning: AsTuning = False,
    settings: Settings = None,
    retry_failed: Retry = False,
    keep_runs: KeepRuns = False,
    confirm: Confirm = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only print the script.")] = False,
    as_json: AsJson = False,
) -> None:
    """Run as Slurm jobs that requeue themselves at wall time until the study is done."""
    with console.command():
        from eet_bench.studies.checking import seconds_per_run
        from eet_bench.studies.session import Session
        from eet_bench.studies.submitting import Submission

        last = shard_from(f"{array}/{array}" if array else None, shard_runs)
        config, folder, kind = located(config, out)
        keys = console.keys_from(settings, None, None)
        session = Session.prepare(kind or kind_of(config, tuning=tuning), config, keys)
        session.plan.events.on("notice", console.say)
        flags = [word for setting in settings or () for word in ("--set", setting)]
        flags += ["--keep-runs"] if keep_runs else []
        flags += ["--confirm"] if confirm else []
        submission = Submission(session, config, folder, flags, retry_failed, last)
        submission.check()
        scripts = submission.scripts()
        console.say(submission.cost(*seconds_per_run(session)))
        jobs = [] if dry_run else submission.submit(scripts)
    if as_json:
        numbers = [*jobs, None, None]
        finishing = {"finishing_job": numbers[1], "finishing_script": scripts[1]} if array else {}
        console.print_json({"job": numbers[0], "script": scripts[0]} | finishing)
    elif dry_run:
        then = "\n# Then, with sbatch --dependency=afterany:ARRAY_JOB_ID\n"
        print(then.join(scripts), end="")
    else:
        what = f"job {jobs[0]}"
        if array:
            what += f", an array of {array}, and job {jobs[1]} to finish the study"
        print(f"Submitted {what}. Follow it with: eet status {shlex.quote(str(folder))}")
        if array:  # Cancelling the array alone would start the other job.
            print(f"To stop it: scancel {jobs[1]} {jobs[0]}")


def merge(
    folders: Annotated[
        list[Path], typer.Argument(metavar="DIR...", help="Results folders of one study.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to join them in.")],
    as_json: AsJson = False,
) -> None:
    """Join the folders of a study's shards. They are left as they are."""
    with console.command("The same command goes on."):
        from eet_bench.cli.status import unfinished_shards
        from eet_bench.folders import merging
        from eet_bench.model.numbers import count

        merged = merging.merge(folders, out)
        for warning in (*merged.warnings, *unfinished_shards(merged.shards)):
            console.say(f"Warning: {warning}")
    if as_json:
        console.print_json(merged)
    else:
        finish = shlex.join(["eet", merged.kind, str(out)])
        print(f"{out} holds {count(merged.runs, 'run')}. To finish the study: {finish}")
