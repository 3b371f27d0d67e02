"""The commands that take results which exist already."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from eet_bench.cli import console
from eet_bench.cli.console import AsJson, Explain, Overrides, Plugins, Settings
from eet_bench.model.errors import InputError
from eet_bench.model.steps import Ask

if TYPE_CHECKING:
    from eet_bench.readers.options import ReadOptions


def _text(metavar: str, description: str) -> Any:
    return typer.Option(metavar=metavar, help=description)


Sources = Annotated[
    list[Path],
    typer.Argument(
        metavar="PATH...", help="Files, folders, archives or studies, or - for standard input."
    ),
]
Baseline = Annotated[str | None, _text("NAME", "The algorithm that the others are set against.")]
Maximize = Annotated[
    bool | None,
    typer.Option("--maximize/--minimize", help="Whether higher is better."),
]
Metric = Annotated[str | None, _text("NAME", "Which metric or column, if there are several.")]
Alpha = Annotated[
    float | None, typer.Option(help="The chance of a false claim, in each family. [default: 0.05]")
]
Tolerance = Annotated[float | None, typer.Option(help="Values closer than this tie.")]
Missing = Annotated[str | None, _text("drop|failure", "What an empty cell means.")]
Failed = Annotated[str | None, _text("-1,...|none", "The numbers that stand for a failed run.")]
Pattern = Annotated[
    str | None,
    typer.Option(
        "--paths",
        metavar="PATTERN",
        help='What each file\'s path says, as in "{problem}.{algorithm}.s{run}.txt".',
    ),
]
Kind = Annotated[
    str | None, _text("time|rate|ratio|error|score", "The kind of value, which decides the mean.")
]
Out = Annotated[Path | None, _text("DIR", "Write the reports here.")]
Layout = Annotated[
    str | None,
    _text(
        "NAME",
        "long: a row for each run. columns or rows: one for each algorithm. "
        "problems: a row for each problem. curves: take each run's last value.",
    ),
]
Files = Annotated[
    str | None, _text("batches|problems|algorithms", "What several files with the same names are.")
]
Decimal = Annotated[str | None, _text("point|comma", "The decimal mark.")]
Header = Annotated[
    bool | None, typer.Option("--header/--no-header", help="Whether there is a row of names.")
]
Sheet = Annotated[str | None, _text("NAME", "The sheet of a workbook.")]
ColumnName = Annotated[str | None, _text("NAME", "Its name or number, if the name is unusual.")]
ColumnNames = Annotated[
    list[str] | None, _text("NAME", "Its name or number. Repeat it for several.")
]
Status = Annotated[
    list[str] | None,
    _text(
        "COLUMN=OK,...",
        "The values in a column that mean success. Others rank last. Repeat it for several.",
    ),
]
Rows = Annotated[str | None, _text("10-69,...", "Rows that hold no runs.")]
Encoding = Annotated[
    str | None, _text("NAME", "Of text files, such as cp1251, if names look wrong.")
]
Renames = Annotated[
    list[str] | None, _text("OLD=NEW", "A new name for an algorithm, a problem or a measure.")
]


def _options(context: typer.Context) -> "ReadOptions":
    """The options of reading have the names of the flags."""
    from eet_bench.readers.options import MEANINGS, ReadOptions

    given = context.params
    options = {name: given[name] for name in MEANINGS}
    options["rename"] = _renames(given["rename"] or ())
    if given.get("sequential"):
        options["files"] = options["files"] or "batches"
    return ReadOptions(**options)


def _asker(sources: list[Path], *, interactive: bool = False) -> Ask | None:
    """Standard input cannot hold both the results and the answers."""
    return None if Path("-") in sources else console.asker(interactive=interactive)


def _directions(text: str) -> list[bool]:
    ways = [x.strip().lower()[:3] for x in text.split(",")]
    if not set(ways) <= {"min", "max"}:
        raise InputError("--directions", f"it cannot be '{text}'.", "Write it as min,max")
    return [x == "max" for x in ways]


def _renames(items: list[str] | tuple[()]) -> dict[str, str]:
    if malformed := [x for x in items if not x.rpartition("=")[2] or "=" not in x]:
        raise InputError(
            "--rename", f"'{malformed[0]}' is not two names.", "Write --rename OLD=NEW."
        )
    return {old: new for old, _, new in (item.rpartition("=") for item in items)}


def compare(
    context: typer.Context,
    sources: Sources,
    baseline: Baseline = None,
    maximize: Maximize = None,
    paired: Annotated[
        bool | None, typer.Option("--paired/--unpaired", help="Whether runs come in pairs.")
    ] = None,
    metric: Metric = None,
    tolerance: Tolerance = None,
    alpha: Alpha = None,
    test: Annotated[
        str | None, _text("NAME", "Let this test decide, or 'tree' for the one selected.")
    ] = None,
    question: Annotated[
        str | None,
        _text("each|overall|best", "A verdict on each problem, on the suite, or the best of all."),
    ] = None,
    correction: Annotated[
        str | None, _text("holm|fdr|per_problem|none", "How comparisons share alpha.")
    ] = None,
    missing: Missing = None,
    failed: Failed = None,
    kind: Kind = None,
    interactive: Annotated[
        bool, typer.Option("--interactive", help="Offer each decision.")
    ] = False,
    explain: Explain = False,
    settings: Settings = None,
    overrides: Overrides = None,
    plugins: Plugins = None,
    sequential: Annotated[
        bool, typer.Option("--sequential", help="For runs made in batches: stop, or add more?")
    ] = False,
    fronts: Annotated[
        bool, typer.Option("--fronts", help="The files hold fronts. --metric names the indicator.")
    ] = False,
    directions: Annotated[
        str | None, _text("min,max,...", "With --fronts: a direction for each objective.")
    ] = None,
    batch: Annotated[
        int | None, typer.Option(help="With --sequential: analyse after every so many runs.")
    ] = None,
    max_runs: Annotated[
        int | None, typer.Option(help="With --sequential: the most runs. [default: 100]")
    ] = None,
    paths: Pattern = None,
    layout: Layout = None,
    files: Files = None,
    decimal: Decimal = None,
    header: Header = None,
    sheet: Sheet = None,
    algorithm_column: ColumnName = None,
    problem_column: ColumnNames = None,
    run_column: ColumnName = None,
    value_column: ColumnName = None,
    status: Status = None,
    ignore_column: ColumnNames = None,
    ignore_rows: Rows = None,
    encoding: Encoding = None,
    rename: Renames = None,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Analyse results that already exist."""
    with console.command():
        from eet_bench.api.comparing import compare_sources
        from eet_bench.config.validation import Origin
        from eet_bench.model.jobs import job_count
        from eet_bench.studies.output import write_reports

        if (batch or max_runs) and not sequential:
            raise InputError("eet compare", "--batch and --max-runs need --sequential.", "Add it.")
        if directions and maximize is not None:
            raise InputError("eet compare", "the direction is given twice.", "Keep --directions.")
        keys = console.keys_from(
            settings,
            overrides,
            plugins,
            baseline=baseline,
            maximize=_directions(directions) if directions else maximize,
            paired=paired,
            tolerance=tolerance,
            alpha=alpha,
            test=test,
            question=question,
            correction=correction,
            missing=missing,
            failed=failed,
            sequential=sequential or None,
            fronts=fronts or None,
            max_runs=max_runs,
            min_runs=batch,
            schedule="even" if batch else None,
            summary={"kind": kind},
        )
        origin, ask = Origin("eet compare", Path.cwd()), _asker(sources, interactive=interactive)
        findings = compare_sources(
            sources, _options(context), keys, origin, ask=ask, interactive=interactive
        )
        if out:
            write_reports(findings, out, job_count(-1))
    console.show(findings, out, as_json=as_json, explain=explain)


def summarize(
    context: typer.Context,
    sources: Sources,
    kind: Kind = None,
    baseline: Baseline = None,
    maximize: Maximize = None,
    metric: Metric = None,
    mean: Annotated[
        str | None,
        _text("NAME", "geometric, arithmetic, harmonic, total or ranks, against the rule."),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Give an unsound mean all the same, flagged.")
    ] = False,
    floor: Annotated[float | None, typer.Option(help="Raise smaller values to this.")] = None,
    weight: Annotated[
        list[str] | None, _text("PROBLEM=X", "A problem's weight; 1 if left out.")
    ] = None,
    work: Annotated[
        list[str] | None, _text("PROBLEM=X", "A problem's amount of work, for rates.")
    ] = None,
    alpha: Alpha = None,
    missing: Missing = None,
    failed: Failed = None,
    paths: Pattern = None,
    layout: Layout = None,
    files: Files = None,
    decimal: Decimal = None,
    header: Header = None,
    sheet: Sheet = None,
    algorithm_column: ColumnName = None,
    problem_column: ColumnNames = None,
    run_column: ColumnName = None,
    value_column: ColumnName = None,
    status: Status = None,
    ignore_column: ColumnNames = None,
    ignore_rows: Rows = None,
    encoding: Encoding = None,
    rename: Renames = None,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Aggregate a suite with the right mean."""
    with console.command():
        from eet_bench.api.comparing import summarize_sources
        from eet_bench.config.validation import Origin
        from eet_bench.studies.output import write_reports

        keys = console.keys_from(
            None,
            None,
            None,
            kind=kind,
            baseline=baseline,
            maximize=maximize,
            mean=mean,
            force=force or None,
            floor=floor,
            alpha=alpha,
            missing=missing,
            failed=failed,
            weights=_amounts(weight, "--weight"),
            work=_amounts(work, "--work"),
        )
        origin = Origin("eet summarize", Path.cwd())
        findings = summarize_sources(sources, _options(context), keys, origin, _asker(sources))
        if out:
            write_reports(findings, out)
    console.show(findings, out, as_json=as_json, explain=False)


def _amounts(items: list[str] | None, flag: str) -> dict[str, float]:
    try:
        return {name: float(amount) for name, _, amount in (x.rpartition("=") for x in items or ())}
    except ValueError:
        raise InputError(
            flag, "it takes a problem and a number.", f"Write {flag} PROBLEM=2."
        ) from None
