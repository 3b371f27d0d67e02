"""The commands that take a results folder."""

import csv
import io
import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from eet_bench.cli import console
from eet_bench.cli.console import AsJson, Explain, Jobs
from eet_bench.model.errors import InputError, suggest

_FORMATS = ("csv", "designs", "cec", "cec2026")
FolderPath = Annotated[Path, typer.Argument(metavar="DIR", help="A study's results folder.")]
FolderOrArchive = Annotated[
    Path,
    typer.Argument(metavar="DIR", help="A study's results folder, or what `eet pack` made of it."),
]


def status(folder: FolderPath, as_json: AsJson = False) -> None:
    """Show what is settled, what is open, failures, and the time left."""
    with console.command():
        from eet_bench.cli.status import status_view
        from eet_bench.folders.status import status as read_status

        found = read_status(folder)
    if as_json:
        console.print_json(found)
    else:
        console.print_blocks(status_view(found))


def report(folder: FolderOrArchive, as_json: AsJson = False, explain: Explain = False) -> None:
    """Rebuild the reports from the stored result, as the config's [report] table now says."""
    with console.command():
        from eet_bench.folders.opening import rebuild_reports
        from eet_bench.model.jobs import job_count

        folder = _unpacked_beside(folder) if folder.is_file() else folder
        findings = rebuild_reports(folder, job_count(-1))
    console.show(findings, folder, as_json=as_json, explain=explain)


def _unpacked_beside(archive: Path) -> Path:
    from eet_bench.folders import archives

    if (target := archive.with_suffix("")).exists():
        fix = (
            f"Run `eet report {shlex.quote(str(target / archives.RESULTS))}`, or move that folder."
        )
        raise InputError(str(archive), f"it would be unpacked into {target}, which exists.", fix)
    results = archives.unpack(archive, target)
    for text in archives.damage(target):
        console.say(f"Warning: {text}")
    if archives.decides_by_own_code(results):
        console.say(f"This runs a plug-in from {archive}.")
    return results


def pack(
    folder: FolderPath,
    out: Annotated[Path, typer.Option(metavar="FILE.zip", help="The archive to write.")],
    anonymous: Annotated[
        bool, typer.Option("--anonymous", help="Remove paths, and the names of users and hosts.")
    ] = False,
    leave_out: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="A file, folder or pattern of yours. Its checksum stays."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Make one archive with all that a reviewer needs."""
    with console.command():
        from eet_bench.folders import packing
        from eet_bench.model.numbers import listing, shortened

        packed = packing.pack(folder, out, leave_out or (), anonymous=anonymous)
        for warning in packed.warnings:
            console.say(f"Warning: {warning}")
    if as_json:
        console.print_json(packed)
        return
    own = listing(shortened(packed.code, 30)) or "none"
    print(f"Wrote {out}, with the runs and the reports. Your files in it: {own}.")
    if packed.left_out:
        print(f"Left out, but for their checksums: {listing(shortened(packed.left_out, 10))}.")
    if packed.not_needed:
        print(f"Left out, as no reviewer needs them: {listing(shortened(packed.not_needed, 20))}.")


def export(
    folder: FolderPath,
    traces: Annotated[
        bool, typer.Option("--traces", help="A row for each improvement of each run.")
    ] = False,
    solutions: Annotated[
        bool, typer.Option("--solutions", help="Add each run's best solution, as JSON.")
    ] = False,
    form: Annotated[
        str,
        typer.Option(
            "--format",
            metavar="|".join(_FORMATS),
            help="designs has a row for each point of each front. cec and cec2026 write the "
            "competitions' files.",
        ),
    ] = "csv",
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="For cec and cec2026.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print the runs as CSV, a row for each."""
    with console.command():
        if form not in _FORMATS:
            raise InputError("--format", f"it cannot be '{form}'.", suggest(form, _FORMATS))
        if form.startswith("cec") != (out is not None):
            what = "--out goes with --format cec and cec2026, which need it."
            raise InputError("eet export", what, "Give both, or redirect the CSV.")
        if [traces, solutions, form != "csv"].count(True) > 1:
            what = "--traces, --solutions and --format are different exports."
            raise InputError("eet export", what, "Make them one at a time.")
    if out:
        _export_cec(folder, form, out, as_json=as_json)
        return
    with console.command():
        from eet_bench.folders.opening import tables_in
        from eet_bench.store.journal import damage_in_words

        tables, damaged = tables_in(folder)
        if form == "designs":
            name, table = form, tables.designs()
        elif traces:
            name, table = "traces", tables.traces()
        else:
            name, table = "runs", tables.runs(solutions=solutions)
        if damaged := [*damaged, *table.damaged]:
            console.say(f"Warning: {damage_in_words(damaged)}")
    if as_json:
        console.print_json({name: table.rows})
        return
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    from eet_bench.report.formats.csv_text import inert

    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(inert, table.columns))
    writer.writerows([inert(row[column]) for column in table.columns] for row in table.rows)


def _export_cec(folder: Path, form: str, out: Path, *, as_json: bool) -> None:
    with console.command():
        from eet_bench.folders.cec_files import write_cec_files

        files, cautions = write_cec_files(folder, out, for_2026=form == "cec2026")
        for caution in cautions:
            console.say(f"Warning: {caution}")
    if as_json:
        console.print_json({"files": files})
    else:
        print(f"Wrote {len(files):,} files to {out}.")


def verify(
    folder: FolderOrArchive,
    sample: Annotated[int, typer.Option(min=1, help="How many runs to repeat.")] = 20,
    everything: Annotated[bool, typer.Option("--all", help="Repeat every run.")] = False,
    statistics_only: Annotated[
        bool, typer.Option("--statistics-only", help="Repeat the decisions alone, and run no code.")
    ] = False,
    jobs: Jobs = -1,
    as_json: AsJson = False,
) -> None:
    """Repeat stored runs and every decision. Fails if anything has changed."""
    with console.command():
        from eet_bench.folders import verifying
        from eet_bench.model.jobs import job_count
        from eet_bench.report.blocks import Paragraph

        runs, workers = None if everything else sample, job_count(jobs)
        if folder.is_file():
            found = verifying.verify_archive(
                folder, runs, workers, console.say, statistics_only=statistics_only
            )
        elif statistics_only:
            found = verifying.verify_statistics(folder)
        else:
            found = verifying.verify(folder, runs, workers)
    if as_json:
        console.print_json(found)
    else:
        outcome = "Nothing has changed." if found.ok else "The study does NOT verify:"
        if found.runs_timed:
            outcome = (
                f"{found.runs_timed:,} runs had a budget of CPU time, and so cannot repeat. "
                f"{outcome}"
            )
        if found.runs_revalued:
            outcome = f"Evaluated the best solutions of {found.runs_revalued:,} again. {outcome}"
        decisions = ", and every decision" if found.decisions_repeated else ""
        headline = (
            f"Repeated {found.runs_repeated:,} of {found.runs_stored:,} runs{decisions}. {outcome}"
        )
        if found.statistics_only:
            headline = (
                f"Repeated only the decisions, from {found.runs_stored:,} stored runs. {outcome}"
            )
        console.print_blocks(map(Paragraph, (headline, *found.differences, *found.notes)))
    raise typer.Exit(0 if found.ok else 1)


def redo(
    folder: FolderPath,
    runs: Annotated[
        list[str],
        typer.Argument(
            metavar="RUN...", help="As for `eet replay`, or a pattern such as 'ga/*' or '*/f3/*'."
        ),
    ],
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why, for the reports.")] = "",
    as_json: AsJson = False,
) -> None:
    """Withdraw stored runs, so that resuming makes them again. The report says so."""
    with console.command():
        from eet_bench.folders import redoing
        from eet_bench.model.numbers import count

        names = redoing.redo(folder, runs, reason)
    if as_json:
        console.print_json({"runs": names})
    else:
        resume = shlex.join(["eet", "run", str(folder)])
        print(f"Withdrew {count(len(names), 'run')}. To resume the study: {resume}")


def replay(
    folder: FolderPath,
    run: Annotated[
        str, typer.Argument(help="algorithm/problem/run, or a key or row number of `eet export`.")
    ],
    as_json: AsJson = False,
) -> None:
    """Repeat one run in the foreground, where prints and debuggers work."""
    with console.command():
        from eet_bench.execution.precautions import Precautions
        from eet_bench.folders import verifying
        from eet_bench.model.runs import run_difference
        from eet_bench.report.blocks import Paragraph
        from eet_bench.studies.stored import StoredStudy

        stored = StoredStudy.open(folder, runs_only=True)
        before = verifying.find_runs(stored, [run])[0]
        precautions = Precautions.shown_by([(before.spec, before.result)])
        result = verifying.session_of(stored).code.execute(before.spec, precautions)
        difference = run_difference(before.result, result)
        if result.error:
            console.say(result.error)
    if as_json:
        console.print_json({"run": before.spec, "result": result, "same": not difference})
    else:
        value = "" if result.value is None else f", value {result.value!r}"
        outcome = (
            f"Against the stored run, {difference}."
            if difference
            else "It is the same as the stored run."
        )
        console.print_blocks(
            [
                Paragraph(
                    f"{verifying.name_of(before)}, seed {before.spec.seed}: {result.status}"
                    f"{value}. {outcome}"
                )
            ]
        )
