"""Analyses results that exist already: `compare`, `summarize` and `read`."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any, overload

from eet_bench.api.keywords import Keyword, keywords_of, takes_keys
from eet_bench.api.results import Comparison, Study, findings_of
from eet_bench.api.values import two_samples
from eet_bench.config.policy import (
    make_policy,
    make_request,
    require_suite,
)
from eet_bench.config.schema import (
    AnalysisTable,
    FrontsTable,
    StoppingTable,
    SummaryTable,
)
from eet_bench.config.validation import Origin, validated
from eet_bench.core.analysis import Analysis
from eet_bench.core.policy import Policy
from eet_bench.core.recorder import Names
from eet_bench.existing.cases import Case, prepare_comparison, quiet, verdicts_of, with_answers
from eet_bench.existing.doubts import Answers, settled
from eet_bench.existing.examination import examined, query_pairs
from eet_bench.existing.preparation import prepared
from eet_bench.experimental.family import conclude_together
from eet_bench.model.errors import InputError
from eet_bench.model.samples import Sample
from eet_bench.model.steps import Ask
from eet_bench.readers.options import (
    MEANINGS,
    ReadOptions,
)
from eet_bench.readers.results import Results, by_row
from eet_bench.report.findings import Findings, History
from eet_bench.store.provenance import environment
from eet_bench.studies.output import write_reports
from eet_bench.suite.across import Suite
from eet_bench.suite.means import ValueKind
from eet_bench.suite.summary import Summary, summarize_grid

_OF_READING = {x.name: Keyword(x.type, MEANINGS[x.name]) for x in fields(ReadOptions)}
_OF_VALUES = keywords_of(AnalysisTable, only="maximize alpha tolerance error_floor missing average")
_FAILED = {
    "failed": Keyword(
        float | Sequence[float] | str | None,
        "The numbers that stand for a failed run, such as -1, or 'none'.",
    )
}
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
    **_FAILED,
    "out": Keyword(str | Path | None, "A folder for the reports."),
}


@overload
def compare(
    a: Any,
    b: None = None,
    maximize: bool | Sequence[bool] | None = None,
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
    maximize: bool | Sequence[bool] | None = None,
    paired: bool | None = None,
    **keywords: Any,
) -> Comparison | Study:
    """Judge sample A against sample B, or every algorithm in a table.

    If the verdict depends on what a NaN means, or on another doubt about the input, an `InputError`
    names the keyword for each reading.

    Args:
        a: One result for each run. Or, without `b`, a table: a DataFrame, a dict of samples, one or
            several paths, or what `read` returned.
        b: The results that A is set against.
        maximize: Whether higher is better. With `fronts`, it may be a list, by objective.

    Returns:
        Comparison or Study: The first for two samples, and the second for a table.

    Example:
        >>> compare(range(6), range(7, 13)).verdict
        'better'
    """
    keys = _given({"maximize": maximize, "paired": paired, **keywords})
    origin, out = Origin("eet.compare", Path.cwd()), keys.pop("out", None)
    if b is None:
        options = {key: keys.pop(key) for key in _OF_READING if key in keys}
        sources = a if isinstance(a, list | tuple) else [a]
        findings = compare_sources(sources, ReadOptions(**options), keys, origin)
        if out is not None:
            write_reports(findings, Path(out))
        return Study(findings)
    if (
        paired
        and all(hasattr(sample, "align") for sample in (a, b))
        and a.index.is_unique
        and set(a.index) == set(b.index)
    ):
        b = b.reindex(a.index)  # pandas pairs by label, not by position.
    results = two_samples(a, b, keys.pop("names", None), origin.name)
    both = Names(*results.algorithms)

    def prepare(answers: Answers) -> tuple[list[Sample], AnalysisTable, Policy]:
        stated = with_answers(keys, answers)
        failed = stated.pop("failed", None)
        table = validated(AnalysisTable, stated, origin)
        require_suite(table, 1, origin)
        policy = make_policy(table, origin)
        if table.paired is None:
            query_pairs(results)
        checked = examined(results, policy.overrides, failed=failed)
        if checked.maximize:
            way = "maximize" if checked.maximize[""] else "minimize"
            policy = replace(policy, overrides={"direction": way, **policy.overrides})
        return [x.sample for x in checked._runs.values()], table, policy

    def verdict_of(case: tuple[list[Sample], AnalysisTable, Policy]) -> str:
        (first, second), table, policy = case
        analysis = Analysis(first, second, both, quiet(policy))
        return conclude_together([analysis], table.correction)[0].verdict

    outcome = settled(prepare, verdict_of, in_python=True)
    (first, second), table, policy = outcome.case
    analysis = Analysis(first, second, both, policy)
    comparison = Comparison.of(
        conclude_together([analysis], table.correction, steps=outcome.steps)[0]
    )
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
    options: ReadOptions,
    keys: Mapping[str, Any],
    origin: Origin,
    *,
    ask: Ask | None = None,
    interactive: bool = False,
) -> Findings:
    from eet_bench.existing.fronts import prepare_fronts  # pandas is slow to import.
    from eet_bench.existing.sources import Input
    from eet_bench.existing.studies import refuse_stopped_study

    given = Input.of(sources, options)
    if given.lone_study and not (given.options.metric or given.options.value_column):
        refuse_stopped_study(given.lone_study)
    prepare_values = partial(prepare_comparison, origin=origin, ask=ask, interactive=interactive)

    def prepare(answers: Answers) -> Case:
        stated = with_answers(keys, answers)
        if stated.pop("fronts", False):
            return prepare_fronts(given, answers, stated, origin, prepare_values)
        results = given.results(answers)
        if isinstance(sources[0], Mapping) and not options.layout and "paired" not in stated:
            query_pairs(results)
        return prepare_values(results, stated)

    in_full: dict[Case, Findings] = {}

    def tried(case: Case) -> object:
        """The first reading is the cautious one, which is usually kept, so it is analysed once."""
        if in_full or interactive:
            return verdicts_of(case(quietly=True))
        in_full[case] = case(quietly=False)
        return verdicts_of(in_full[case])

    outcome = settled(prepare, tried, ask, in_python=origin.name.startswith("eet."))
    findings = in_full.get(outcome.case) or outcome.case(quietly=False)
    return replace(findings, steps=[*findings.steps, *outcome.steps])


@takes_keys(keywords_of(SummaryTable) | _OF_VALUES | _FAILED | _OF_READING)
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
    sources = data if isinstance(data, list | tuple) else [data]
    suite = summarize_sources(sources, ReadOptions(**options), keys, origin).suite
    assert suite is not None
    assert suite.summary is not None
    return suite.summary


def summarize_sources(
    sources: Sequence[Any],
    options: ReadOptions,
    keys: Mapping[str, Any],
    origin: Origin,
    ask: Ask | None = None,
) -> Findings:
    from eet_bench.existing.sources import Input  # pandas is slow to import.

    given = Input.of(sources, options)

    def prepare(answers: Answers) -> Findings:
        return _summary(by_row(given.results(answers)), with_answers(keys, answers), origin)

    outcome = settled(prepare, _order_of, ask, in_python=origin.name.startswith("eet."))
    return replace(outcome.case, steps=[*outcome.case.steps, *outcome.steps])


def _order_of(findings: Findings) -> object:
    """A summary has no verdict but which mean it is, and how it orders the algorithms."""
    assert findings.suite is not None
    assert findings.suite.summary is not None
    summary = findings.suite.summary
    return summary.mean, sorted(summary.values, key=summary.values.__getitem__)


def _summary(results: Results, keys: Mapping[str, Any], origin: Origin) -> Findings:
    keys = _given(keys)
    baseline, failed = keys.pop("baseline", None), keys.pop("failed", None)
    analysis: dict[str, Any] = {key: keys.pop(key) for key in _OF_VALUES if key in keys}
    if keys.get("kind") == "rate" and analysis.get("maximize") is None:
        analysis["maximize"] = True
    table = validated(AnalysisTable, analysis, origin)
    policy, kind = make_policy(table, origin), keys.get("kind")
    results = examined(results, policy.overrides, failed=failed, kind=kind)
    existing = prepared(results, table, policy, baseline, kind, least=1)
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
    return replace(existing.findings, grid=None, suite=Suite(summary=summary))


@takes_keys(_OF_READING)
def read(*sources: Any, **keywords: Any) -> Results:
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

    is_one_list = len(sources) == 1 and isinstance(sources[0], list | tuple)
    return read_sources(sources[0] if is_one_list else sources, options, in_python=True)
