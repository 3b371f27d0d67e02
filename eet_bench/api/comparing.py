"""Analyses results that exist already: `compare`, `summarize` and `read`."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from eet_bench.api.keywords import Keyword, keywords_of, takes_keys
from eet_bench.api.results import Comparison, Study, findings_of
from eet_bench.api.values import as_sample, two_names
from eet_bench.config.policy import (
    make_layout,
    make_policy,
    make_request,
    make_stopping,
    require_suite,
)
from eet_bench.config.schema import (
    AnalysisTable,
    FrontsTable,
    ReportTable,
    StoppingTable,
    SummaryTable,
)
from eet_bench.config.validation import Origin, validated
from eet_bench.core.analysis import Analysis
from eet_bench.core.recorder import Names
from eet_bench.existing.batches import so_far
from eet_bench.existing.preparation import prepared
from eet_bench.experimental.family import conclude_together
from eet_bench.model.errors import InputError
from eet_bench.model.numbers import count
from eet_bench.model.steps import Ask
from eet_bench.readers.names import direction_warning
from eet_bench.readers.options import (
    MEANINGS,
    Reading,
    ReadOptions,
)
from eet_bench.report.findings import Findings, History
from eet_bench.store.provenance import environment
from eet_bench.studies.output import write_reports
from eet_bench.suite.across import Suite
from eet_bench.suite.means import ValueKind
from eet_bench.suite.summary import Summary, summarize_grid

if TYPE_CHECKING:
    from eet_bench.readers.results import Results

_OF_READING = {x.name: Keyword(x.type, MEANINGS[x.name]) for x in fields(ReadOptions)}
_OF_VALUES = keywords_of(AnalysisTable, only="maximize alpha tolerance error_floor missing average")
_OF_COMPARE = {
    "names": Keyword(Sequence[str], "The names of two samples."),
    "baseline": Keyword(str | None, "The algorithm of a table that the others are set against."),
    "summary": Keyword(dict[str, Any], "The keywords of `summarize`, for a table's suite."),
    "report": Keyword(dict[str, Any], "The keys of a config's `[report]`."),
    "sequential": Keyword(
        bool,
        "Take a table's runs batch by batch, and say whether to stop or how many to add. The "
        "keywords from `max_runs` to `schedule` then apply.",
    ),
    "fronts": Keyword(bool, "The files, or the DataFrame, hold each run's front."),
    "out": Keyword(str | Path | None, "A folder for the reports."),
}


@overload
def compare(
    a: Any,
    b: None = None,
    maximize: bool | None = None,
    paired: bool | None = None,
    **keywords: Any,
) -> Study: ...
@overload
def compare(
    a: Any,
    b: Any,
    maximize: bool | None = None,
    paired: bool | None = None,
    **keywords: Any,
) -> Comparison: ...
@takes_keys(keywords_of(FrontsTable, StoppingTable) | _OF_COMPARE | _OF_READING)
def compare(
    a: Any,
    b: Any = None,
    maximize: bool | None = None,
    paired: bool | None = None,
    **keywords: Any,
) -> Comparison | Study:
    """Judge sample A against sample B, or every algorithm in a table.

    Args:
        a: One result for each run; NaN is a missing value. Or, without `b`, a table: a DataFrame, a
            dict of samples, one or several paths, or what `read` returned.
        b: The results that A is set against.

    Returns:
        Comparison or Study: The first for two samples, and the second for a table.

    Example:
        >>> compare([1, 2, 3, 4], [6, 7, 8, 9]).verdict
        'better'
    """
    keys = _given({"maximize": maximize, "paired": paired, **keywords})
    origin, out = Origin("eet.compare", Path.cwd()), keys.pop("out", None)
    if b is None:
        options = {key: keys.pop(key) for key in _OF_READING if key in keys}
        sources = a if isinstance(a, list | tuple) else [a]
        findings = compare_sources(sources, Reading(ReadOptions(**options)), keys, origin)
        if out is not None:
            write_reports(findings, Path(out))
        return Study(findings)
    measures = {str(getattr(sample, "name", "")) for sample in (a, b)}
    if "names" not in keys:
        own = [getattr(sample, "name", None) for sample in (a, b)]
        keys["names"] = (
            own if all(isinstance(x, str) and x for x in own) and own[0] != own[1] else ("A", "B")
        )
    both = Names(*two_names(keys.pop("names"), origin.name))
    table = validated(AnalysisTable, keys, origin)
    require_suite(table, 1, origin)
    policy = make_policy(table, origin)
    if (
        paired
        and all(hasattr(sample, "align") for sample in (a, b))
        and a.index.is_unique
        and set(a.index) == set(b.index)
    ):
        b = b.reindex(a.index)  # pandas pairs by label, not by position.
    analysis = Analysis(as_sample(a, both.a), as_sample(b, both.b), both, policy)
    comparison = Comparison.of(conclude_together([analysis], table.correction)[0])
    if maximize is None and not analysis.samples.maximize:
        for name in measures:
            if doubt := direction_warning(name):
                comparison = replace(comparison, warnings=(*comparison.warnings, doubt))
    if out is not None:
        write_reports(
            replace(
                findings_of(comparison),
                title="comparison",
                policy=policy,
                history=History(provenance=environment()),
            ),
            Path(out),
        )
    return comparison


def _given(keys: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if value is not None}


def compare_sources(
    sources: Sequence[Any],
    reading: Reading,
    keys: Mapping[str, Any],
    origin: Origin,
    *,
    interactive: bool = False,
) -> Findings:
    from eet_bench.existing.fronts import compare_fronts  # pandas is slow to import.
    from eet_bench.existing.sources import read_sources

    keys = dict(keys)
    analyze = partial(_compare_results, origin=origin, ask=reading.ask, interactive=interactive)
    if keys.pop("fronts", False):
        return compare_fronts(sources, reading, keys, origin, analyze)
    return analyze(read_sources(sources, reading), keys)


def _compare_results(
    results: "Results",
    keys: Mapping[str, Any],
    *,
    origin: Origin,
    ask: Ask | None,
    interactive: bool,
) -> Findings:
    keys = dict(keys)
    baseline, sequential = keys.pop("baseline", None), keys.pop("sequential", False)
    request = make_request(validated(SummaryTable, keys.pop("summary", {}), origin), baseline, None)
    report = validated(ReportTable, keys.pop("report", {}), origin, "report")
    layout = make_layout(report, results.algorithms, results.problems, origin)
    table = validated(StoppingTable if sequential else AnalysisTable, keys, origin)
    policy = replace(make_policy(table, origin), ask=ask, interactive=interactive)
    existing = prepared(results, table, policy, baseline, request.kind)
    if isinstance(table, StoppingTable):
        require_suite(table, len(results.problems), origin)
        stopping = make_stopping(table, origin, problems=len(results.problems))
        return replace(so_far(existing, stopping, request), layout=layout)
    return replace(existing.compared(request, origin), layout=layout)


@takes_keys(keywords_of(SummaryTable) | _OF_VALUES | _OF_READING)
def summarize(
    data: Any,
    kind: ValueKind | None = None,
    baseline: str | None = None,
    **keywords: Any,
) -> Summary:
    """Give one number for each algorithm over a suite, by the mean that suits the `kind` of value.

    Args:
        data: A DataFrame, a path, or a dict from algorithm to its values by problem.
        baseline: The algorithm to which the others are given relative.

    Returns:
        Summary: With the `mean` that was used, and its `values` by algorithm.

    Example:
        >>> summarize({"X": [20, 30], "Y": [10, 60]}, kind="time").values
        {'X': 50.0, 'Y': 70.0}
    """
    keys: dict[str, Any] = {"kind": kind, "baseline": baseline, **keywords}
    options = {key: keys.pop(key) for key in _OF_READING if key in keys}
    origin = Origin("eet.summarize", Path.cwd())
    suite = summarize_results(read(data, **options), keys, origin).suite
    assert suite is not None
    assert suite.summary is not None
    return suite.summary


def summarize_results(results: "Results", keys: Mapping[str, Any], origin: Origin) -> Findings:
    keys = _given(keys)
    baseline = keys.pop("baseline", None)
    analysis: dict[str, Any] = {key: keys.pop(key) for key in _OF_VALUES if key in keys}
    if keys.get("kind") == "rate" and analysis.get("maximize") is None:
        analysis["maximize"] = True
    table = validated(AnalysisTable, analysis, origin)
    existing = prepared(
        results, table, make_policy(table, origin), baseline, keys.get("kind"), least=1
    ).by_row_if_one_problem()
    for key in ("weights", "work"):
        amounts = keys.get(key, {})
        if hasattr(amounts, "items"):  # A Series goes by its labels, as a dict does.
            keys[key] = {str(name): amount for name, amount in amounts.items()}
        elif hasattr(amounts, "__len__"):
            if len(amounts) != len(existing.grid.problems):
                what = (
                    f"{key} has {len(amounts)} values, for {len(existing.grid.problems)} problems."
                )
                raise InputError(origin.name, what, "Give one for each, or give them by name.")
            keys[key] = dict(zip(existing.grid.problems, amounts, strict=True))
    request = make_request(validated(SummaryTable, keys, origin), baseline, None)
    summary = summarize_grid(existing.grid, request, table.alpha)
    if request.kind is None:
        note = (
            "Give the kind of value (time, rate, ratio, error or score) to get a mean, not just "
            "ranks."
        )
        summary = replace(summary, warnings=(*summary.warnings, note))
    missing = sum(int(x.missing.sum()) for x in existing.cells.values())
    if missing and "missing" not in analysis:
        note = (
            f"Left out: {count(missing, 'missing value')}. If they stand for failed runs, that "
            "flatters their algorithm: set missing = 'failure'."
        )
        summary = replace(summary, warnings=(*summary.warnings, note))
    return replace(existing.findings, grid=None, suite=Suite(summary=summary))


@takes_keys(_OF_READING)
def read(*sources: Any, **keywords: Any) -> "Results":
    """Read existing results. Print what it returns to see how they were understood.

    Args:
        sources: Files, folders, archives or results folders, or one DataFrame or dict.

    Returns:
        Results: For `compare` or `summarize`. `results[algorithm, problem]` has the values.

    Example:
        >>> read({"new": [1.5, 2.0], "old": [3.0, 4.5]}).algorithms
        ('new', 'old')
    """
    options = ReadOptions(**keywords)
    from eet_bench.existing.sources import read_sources  # pandas is slow to import.

    return read_sources(sources, Reading(options))
