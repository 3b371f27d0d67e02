"""What the Python calls return: findings that can show themselves."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from eet_bench.core import comparison as core
from eet_bench.core.policy import Policy
from eet_bench.experimental.findings import Ablation, Best
from eet_bench.folders.opening import findings_in
from eet_bench.generation.findings import Designed
from eet_bench.measures.scoring import name_of_measure
from eet_bench.model.layout import PRESET_KEYS, Preset, Style
from eet_bench.model.samples import Average
from eet_bench.model.steps import Step
from eet_bench.report import blocks
from eet_bench.report.document import brief, main_tables
from eet_bench.report.findings import Findings, MoreRuns
from eet_bench.report.formats import html
from eet_bench.report.formats.latex_tables import floats
from eet_bench.report.formats.text import to_text, to_tree
from eet_bench.report.run_tables import TRACE_COLUMNS, RunTable
from eet_bench.report.sections import answer, decisions, measures
from eet_bench.report.sides import as_told
from eet_bench.report.wording.searches import tuning_conclusions
from eet_bench.report.wording.verdicts import worded_comparison
from eet_bench.sensitivity.effects import Effect
from eet_bench.sensitivity.findings import Tuned
from eet_bench.store.folder import PathLike
from eet_bench.store.journal import damage_in_words
from eet_bench.suite.across import Suite
from eet_bench.suite.grid import Grid

if TYPE_CHECKING:
    import matplotlib.axes
    import matplotlib.figure
    import pandas as pd

_PLAIN_FIELDS = (
    "problem",
    "a",
    "b",
    "verdict",
    "n_a",
    "n_b",
    "delta",
    "a12",
    "p_value",
    "significant",
)


class Study:
    """The outcome of `run`, `tune`, `design` or `load`, or of `compare` on a table.

    Printed, or as the last line of a notebook's cell, it shows the answer and the table.

    Attributes:
        comparisons: A `Comparison` for each pair of algorithms on each problem.
        suite: What holds across the problems, such as `overall`, `mean_ranks`, `anytime` and
            `u_score`. None if there is one problem.
        tuned_suite: From `tune`: the same of the tuned algorithms. `suite` is of the defaults.
        ablation: Under `ablate`, for each `algorithm` and `setting`: the `verdict`, `delta` and
            `delta_ci` of having that setting against not having it.
        best: Of a race or a grid: the `winner` (None if that is not settled), those `remaining`
            that could still be best, a `sentence`, and for all `entrants` to whom each lost.
        effects: Of a grid, for each parameter and each pair: its `parameters`, its `share` of the
            variation, and whether it is `detected`.
        tuning: From `tune`, by algorithm: `best_params`, `robustness`, `importance` and more.
        conclusions: From `tune`: whether each advantage survives tuning, in sentences. With
            several test problems, a headline for each pair comes first.
        design: From `design`: the operator, as `formula` and `expression`, and its `conclusion`.
        next_runs: From `compare(sequential=True)`: the runs to add. An empty list means stop.
        measures: If `measure` is a list: by name, the same runs as a `Study` of each one alone.
        standing: "planned"; "exploratory" once it has been changed with results in view; or
            "confirmed". None for results that were only read.
        warnings: Those about the whole study. Each comparison has its own.
        trace: The decisions about the whole study, each a `Step`.

    Example:
        >>> import eet_bench as eet
        >>> study = eet.compare({"new": range(6), "old": range(7, 13)})
        >>> [(x.a, x.verdict, x.b) for x in study.comparisons]
        [('new', 'better', 'old')]
    """

    def __init__(self, findings: Findings) -> None:
        self._findings = findings = findings.worded()
        self._runs, tuning = findings.tables, findings.tuning
        self.comparisons = [Comparison.of(found) for found in findings.comparisons]
        self.suite: Suite | None = findings.suite
        self.tuned_suite: Suite | None = findings.tuned.suite if findings.tuned else None
        self.ablation: list[Ablation] = list(findings.ablation)
        self.best: Best | None = findings.best
        self.effects: list[Effect] = findings.effects
        self.tuning: dict[str, Tuned] | None = tuning.algorithms if tuning else None
        self.conclusions: list[str] = tuning_conclusions(tuning) if tuning else []
        self.design: Designed | None = findings.design
        self.next_runs: list[MoreRuns] | None = (
            None if findings.next_runs is None else list(findings.next_runs)
        )
        self.measures: dict[str, Study] = {}
        if findings.lists_measures:
            every = (
                replace(x, others=(), lists_measures=False) for x in (findings, *findings.others)
            )
            self.measures = {
                name_of_measure(x.scorers): Study(
                    replace(
                        x,
                        tables=self._runs and replace(self._runs, scorings=[x.scorers]),
                        layout=findings.layout,
                        history=findings.history,
                    )
                )
                for x in every
            }
        self.standing: str | None = findings.standing.name if findings.standing else None
        self.warnings: list[str] = list(findings.warnings)
        self.trace: list[Step] = list(findings.steps)

    def to_dict(self) -> dict[str, Any]:
        """The contents of result.json.

        Example:
            >>> import eet_bench as eet
            >>> eet.compare({"new": range(6), "old": range(7, 13)}).to_dict()["schema"]
            1
        """
        return self._findings.to_dict()

    def to_frame(self) -> "pd.DataFrame":
        """A row for each comparison.

        Example:
            >>> import eet_bench as eet
            >>> frame = eet.compare({"new": range(6), "old": range(7, 13)}).to_frame()
            >>> frame["delta"].tolist()
            [1.0]
        """
        import pandas as pd

        return pd.DataFrame([_row(comparison) for comparison in self.comparisons])

    def runs(self) -> "pd.DataFrame":
        """A row for each run.

        The columns are those of `eet export`, which end with the instance, the dimension, the CPU
        time and the measures given to `problem.record`; and then `solution`. With several
        objectives, `solution` holds one for each point of `front`. Results that were only read
        have just the columns up to `value`.

        Example:
            >>> import eet_bench as eet
            >>> runs = eet.compare({"new": range(6), "old": range(7, 13)}).runs()
            >>> runs.groupby("algorithm")["value"].median().to_dict()
            {'new': 2.5, 'old': 9.5}
        """
        import pandas as pd

        if self._runs:
            return _frame(self._runs.runs(solutions=True))
        cells = self._findings.grid.cells if self._findings.grid else {}
        return pd.DataFrame(
            (
                (*cell, run, value)
                for cell, sample in cells.items()
                for run, value in enumerate(sample.values.tolist(), start=1)
            ),
            columns=["algorithm", "problem", "run", "value"],
        )

    def traces(self) -> "pd.DataFrame":
        """A row for each improvement in each run: its `evaluations` so far, and its `value`.

        Example:
            >>> import eet_bench as eet
            >>> algorithms = ["eet:de", "eet:random"]
            >>> study = eet.run(algorithms=algorithms, problems="pymoo:sphere", budget=50, runs=3)
            >>> bool(study.traces()["evaluations"].between(1, 50).all())
            True
        """
        return _frame(self._runs.traces() if self._runs else RunTable(TRACE_COLUMNS, [], []))

    def to_latex(
        self,
        *,
        style: Style | None = None,
        names: Mapping[str, str] | None = None,
        order: Sequence[str] | None = None,
        subject: str | None = None,
        cells: Average | None = None,
        digits: int | None = None,
        preset: Preset | None = None,
    ) -> str:
        """The tables of results and of comparisons. They need array, booktabs and graphicx.

        An argument that is left out is as in the table [report] of the config.

        Args:
            style: The page to fit: "ieee", "acm" or "springer".
            names: The printed names of algorithms and problems.
            order: The algorithms that come first.
            subject: The algorithm from whose side the signs are read.
            cells: "median" with the IQR, or "mean" with the standard deviation.
            digits: The significant digits of each number.
            preset: The table that a field expects: "platemo" or "cec".

        Example:
            >>> import eet_bench as eet
            >>> study = eet.compare({"new": range(6), "old": range(7, 13)})
            >>> "2.50" in study.to_latex(style="ieee", names={"new": "Ours"})
            True
        """
        given = {key: x for key, x in locals().items() if key != "self" and x is not None}
        found = self._findings
        layout = replace(found.layout, **(PRESET_KEYS.get(preset, {}) | given))
        algorithms = {name for x in found.comparisons for name in (x.a, x.b)} | set(found.settings)
        problems = {x.problem for x in found.comparisons} | set(found.scorers)
        if found.grid:
            algorithms, problems = (
                algorithms | {*found.grid.algorithms},
                problems | {*found.grid.problems},
            )
        layout = layout.fitted(algorithms, problems, "to_latex")
        printed = as_told(found.laid_out(layout))
        shown = [*main_tables(printed), decisions.comparisons_table(printed)]
        shown += measures.tables(printed.tuned or printed)
        tables = [x for x in shown if isinstance(x, blocks.Table)]
        return "\n".join(
            floats(table, layout.table_page, found.title) for table in tables if table.rows
        )

    def plot(
        self,
        name: str | None = None,
        *,
        problem: str | None = None,
        ax: "matplotlib.axes.Axes | None" = None,
    ) -> "matplotlib.figure.Figure":
        """Draw one figure, and return the figure that it is on.

        Args:
            name: Of one problem: "box", "convergence", "ert", "front", "attainment" or
                "looks" (delta at each interim analysis). Of all: "overall", "budget" (the overall
                delta over the budget), "ranks" or "profiles". Of either: "ecdf", and with instance
                files "scaling", "cactus" or "scatter". Of many algorithms: "race", and of a grid
                "effects" or "grid" (heat maps). Of a tuning: "effort", "landscape" or
                "robustness". Or the name of any file in `figures/`. Left out: the runs if there is
                one problem, and otherwise each delta with its interval.
            problem: Its name, or a part such as "F5" that only it has.
            ax: The axes to draw on. Left out, a new figure is as wide as a column.

        Example:
            >>> import eet_bench as eet
            >>> figure = eet.compare({"new": range(6), "old": range(7, 13)}).plot("box")
            >>> len(figure.axes)  # figure.savefig("runs.pdf") writes it.
            1
        """
        from eet_bench.api.parts import figure_of

        return figure_of(self._findings, name, problem, ax)

    def table(self, name: str = "results") -> "pd.DataFrame":
        """Any table of the report, with its numbers unrounded.

        The first column is the index. What stands beside a number gets a column of its own, such as
        `de spread`, or `interval low` and `interval high`. A percentage is a share, and a time is
        in seconds. Words in place of a number go to a column such as `de note`. `attrs` has the
        caption, and the rows of the footer as text. Signs are left out: "comparisons" has verdicts.

        Args:
            name: That of its file in `tables/`, such as "results", "comparisons" or "overall".
                One without a file goes by its heading, such as "provenance".

        Example:
            >>> import eet_bench as eet
            >>> study = eet.compare({"new": [1, 2, 3, 4, 5, 6], "old": [7, 8, 9, 10, 11, 12]})
            >>> study.table("results")["median"].to_dict()
            {'new': 3.5, 'old': 9.5}
        """
        from eet_bench.api.parts import table_of

        return table_of(self._findings, name)

    def __repr__(self) -> str:
        return to_text(brief(self._findings))

    def _repr_html_(self) -> str:
        return html.to_html(brief(self._findings), {})


class Comparison(core.ComparisonRecord):
    """A against B on one problem. Positive effects favour A, whichever way it is optimised.

    Attributes:
        a: The name of A, the candidate.
        b: The name of B, the baseline.
        problem: The name of the problem.
        stage: In a tuning: "default", "tuned" or "gain". It is also set in `design.training`.
        verdict: "better", "worse", "equivalent", "mixed" or "inconclusive".
        sentence: The verdict in words, with its figures.
        n_a: The runs of A on which the verdict rests.
        n_b: Those of B.
        more_runs: If inconclusive: how many more of each would settle it four times in five.
        covers: The instances that the verdict is about, as a phrase.
        estimate_only: True under `question = "overall"`. Then nothing was tested, so `verdict`
            is "inconclusive" and `p_value` is 1.
        delta: Cliff's delta, from -1 (B always wins) to 1 (A always wins).
        delta_ci: Its confidence interval, which agrees with the verdict.
        a12: The chance that a run of A beats one of B, with ties as half.
        p_value: Of the deciding test, allowing for interim analyses and other comparisons.
        significant: Whether `p_value` is at most alpha.
        margin: The margin of equivalence.
        test: The `name` and `p_value` of the decision tree's test, as a single test.
        effect: The `name`, `estimate` and `ci` of the tree's effect size.
        shift: The same of the Hodges-Lehmann shift in your units, if all values are finite.
        warnings: What a reader should know about this verdict.
        trace: Every decision, each a `Step`.

    Example:
        >>> import eet_bench as eet
        >>> found = eet.compare(range(6), range(7, 13))
        >>> found.verdict, found.delta
        ('better', 1.0)
    """

    __slots__ = ()

    @classmethod
    def of(cls, found: core.ComparisonRecord) -> Self:
        """For the package's own use: the public form of its record of a comparison.

        Args:
            found: The record.
        """
        return worded_comparison(cls(**{x.name: getattr(found, x.name) for x in fields(found)}))

    def explain(self) -> str:
        """Every decision, as a tree.

        Example:
            >>> import eet_bench as eet
            >>> eet.compare(range(6), range(7, 13)).explain().splitlines()[0]
            'A against B'
        """
        return to_tree(answer.title_of(self), self.trace)

    def to_frame(self) -> "pd.DataFrame":
        """One row, as in `Study.to_frame`.

        Example:
            >>> import eet_bench as eet
            >>> eet.compare(range(6), range(7, 13)).to_frame()["verdict"].tolist()
            ['better']
        """
        return self._as_study().to_frame()

    def to_latex(self, **options: Any) -> str:
        """The tables of this comparison.

        Args:
            **options: Those of `Study.to_latex`.

        Example:
            >>> import eet_bench as eet
            >>> "2.5 " in eet.compare(range(6), range(7, 13)).to_latex(digits=2)
            True
        """
        return self._as_study().to_latex(**options)

    def plot(self) -> "matplotlib.figure.Figure":
        """A figure of the runs of both.

        Example:
            >>> import eet_bench as eet
            >>> figure = eet.compare(range(6), range(7, 13)).plot()
            >>> type(figure).__name__  # figure.savefig("runs.pdf") writes it.
            'Figure'
        """
        return self._as_study().plot()

    def _repr_html_(self) -> str:
        return self._as_study()._repr_html_()

    def _as_study(self) -> Study:
        samples = core.samples_of(self)
        shown = replace(self, b="default") if self.a == self.b else self
        grid = Grid(
            algorithms=(shown.a, shown.b),
            problems=(self.problem,),
            cells={
                (shown.a, self.problem): samples.runs_a,
                (shown.b, self.problem): samples.runs_b,
            },
            rules={self.problem: samples.rules},
        )
        return Study(
            Findings(title="", policy=Policy(margin=self.margin), comparisons=[shown], grid=grid)
        )


def findings_of(comparison: Comparison) -> Findings:
    """For the package's own reports."""
    return comparison._as_study()._findings


def _frame(table: RunTable) -> "pd.DataFrame":
    import pandas as pd

    if table.damaged:
        logging.getLogger("eet_bench").warning(damage_in_words(table.damaged))
    return pd.DataFrame(table.rows, columns=list(table.columns))


def _row(x: core.ComparisonRecord) -> dict[str, Any]:
    return (
        ({"stage": x.stage} if x.stage else {})
        | {name: getattr(x, name) for name in _PLAIN_FIELDS}
        | {"delta_low": x.delta_ci[0], "delta_high": x.delta_ci[1]}
        | {
            "test": x.test.name,
            "test_p_value": x.test.p_value,
            "effect": x.effect.name,
            "effect_estimate": x.effect.estimate,
        }
    )


def load(folder: PathLike) -> Study:
    """Open the study in a results folder. Nothing is run, and nothing is written.

    Args:
        folder: What was given as `out`, or `results/NAME` after `eet run NAME.toml`.

    Returns:
        Study: The same as the call that made it returned.

    Example:
        >>> import eet_bench as eet
        >>> from tempfile import TemporaryDirectory
        >>> keys = {"problems": "pymoo:sphere", "budget": 500, "runs": 3}
        >>> with TemporaryDirectory() as out:
        ...     _ = eet.run(algorithms=["eet:de", "eet:random"], out=out, **keys)
        ...     len(eet.load(out).runs())
        6
    """
    return Study(findings_in(Path(folder)))
