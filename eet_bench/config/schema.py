"""Every key that a config may hold, with its meaning."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, PrivateAttr, Tag, model_validator

from eet_bench.config.searches import DesignTable, TuningTable
from eet_bench.config.table import Count, key
from eet_bench.config.table import Table as Table
from eet_bench.core.samples import Kind
from eet_bench.experimental.stopping_plan import Correction, Question
from eet_bench.measures.indicators import REFERENCE_POINT
from eet_bench.model.curves import SOLVED
from eet_bench.model.layout import Preset, Style
from eet_bench.model.points import FrontKind
from eet_bench.model.samples import Average
from eet_bench.problems.objective import Encoding
from eet_bench.sensitivity.effects import ParameterGrid
from eet_bench.suite.means import Mean, ValueKind

Word = Annotated[str, Field(pattern=r"^[\w.,@+-]+$")]


MOST_RUNS = 1_000_000

Runs = Annotated[int, Field(ge=2, le=MOST_RUNS)]
Positive = Annotated[float, Field(gt=0)]
Formula = Annotated[str, Field(min_length=1)]
Seconds = Annotated[float, Field(gt=0, le=1e7)] | Formula
ReferencePoint = Positive | Annotated[list[Positive], Field(min_length=2)]
Missing = Literal["drop", "failure"]
Range = Annotated[list[float | str], Field(min_length=2, max_length=2)]
Numbering = int | str | list[int]  # 3, "1-5, 8" or [1, 2]
Scale = Literal["unit", "platemo"]
_SCALE = (
    "Of fronts. `unit` puts the ideal at 0 and the nadir at 1. `platemo` gives hypervolume and IGD "
    "as PlatEMO does. Left out, it is `unit`, or `platemo` under that `preset`."
)


class SlurmTable(Table):
    time: Annotated[str, Field(pattern=r"^(\d+-)?\d+(:\d+){0,2}$")] | Count = key(
        "1:00:00", 'The wall time of one attempt of one job or task. `"2:00"` is two minutes.'
    )
    cpus: Count = key(4, "The cores of one job or task.")
    memory: Annotated[str, Field(pattern=r"^\d+[KMGT]?B?$")] | None = key(
        None, 'As for sbatch, such as `"8G"`.'
    )
    partition: Word | None = key(None, "As for sbatch.")
    account: Word | None = key(None, "As for sbatch.")
    warning: Annotated[int, Field(ge=1, le=65535)] = key(
        120,
        "The seconds before the wall time at which a job stops and requeues itself. It must be "
        "less than `time`, and Slurm may be a minute early.",
    )
    options: list[Annotated[str, Field(pattern=r"^--[\w-]+(=[^\n\r\"\\]*)?$")]] = key(
        [], 'More sbatch flags, such as `["--qos=long"]`.'
    )
    setup: list[str] = key([], 'Lines of shell to run first, such as `["module load gcc"]`.')


class DaskTable(Table):
    address: str | None = key(None, "An existing scheduler. Left out, one is started.")
    cluster: Literal["local", "slurm", "pbs", "sge", "lsf"] = key(
        "local",
        "The kind of cluster to start. Job queues go through dask-jobqueue, which replaces lost "
        "workers.",
    )
    workers: Count | None = key(
        None,
        "The most workers. All are asked for when there is work for them, and one that idles "
        "for a minute is given up.",
    )
    options: dict[str, Any] = key(
        {},
        'Passed to the cluster\'s class, such as `{ memory = "4GB", walltime = "02:00:00" }`; '
        "with `address`, to the client.",
    )


class AnalysisTable(Table):
    """The keys that apply to existing results too."""

    alpha: float = key(
        0.05, "The accepted chance of a false claim, in each family of claims.", ge=1e-6, lt=0.5
    )
    margin: float = key(
        0.33,
        "Algorithms are equivalent if Cliff's delta is shown to be smaller than this in size.",
        gt=0,
        lt=1,
    )
    negligible: float = key(
        0.147,
        "A delta that is smaller than this in size is never called better or worse.",
        ge=0,
        lt=1,
    )
    question: Question = key(
        "each",
        "`each` gives a verdict on every problem. `overall` gives one verdict on the whole "
        "suite, and stops as soon as that settles. `best` races the algorithms, and stops each "
        "once another is shown to be better.",
    )
    overall_margin: float = key(
        0.1, "As `margin`, for the mean delta over the problems.", gt=0, lt=1
    )
    error_floor: float = key(
        SOLVED,
        'Errors up to this count as 0: under `measure = "error"`, in areas and curves, and in '
        "files whose results are called errors or have `--kind error`.",
        ge=0,
    )
    same_units: bool = key(
        False,
        "Whether differences can be compared from problem to problem. If so, the signed-rank "
        "test decides across problems.",
    )
    maximize: bool | None = key(
        None,
        "Whether higher results are better. Problems from pymoo, ioh and instance files know "
        "their own direction.",
    )
    paired: bool | None = key(
        None, "Whether runs of the same number share a seed, and are compared only with each other."
    )
    tolerance: float | None = key(None, "Values closer than this tie.", ge=0)
    correction: Correction = key(
        "holm",
        "How comparisons share alpha: `holm` (probably no verdict is false), `fdr` (a few may "
        "be), `per_problem` or `none`.",
    )
    test: str | None = key(
        None,
        "The test that decides: `cliff` (the default), `tree` for the one that the decision "
        "tree selects, or the name of a test.",
    )
    effect: str | None = key(None, "The effect size to report beside Cliff's delta.")
    kind: Kind | None = key(None, "The kind of result, in place of the one that is detected.")
    missing: Missing | None = key(None, "Whether a missing value is dropped, or is a failed run.")
    small_sample: int = key(20, "A sample with fewer values gets a warning.", ge=0)
    overrides: dict[str, Any] = key({}, "Choices that overrule the decision tree, by node.")
    plugins: list[Any] = key(
        [], "Tests, effect sizes, checks, or functions that change the decision tree."
    )
    average: Average = key(
        "median", "What a table shows of an algorithm's runs, and what is ranked across problems."
    )


class StoppingTable(AnalysisTable):
    max_runs: Runs = key(100, "The most runs of each algorithm on a problem.")
    min_runs: Runs | None = key(
        None,
        "The runs of each algorithm on a problem before the first analysis: 8, or 3 if the "
        "question is about a suite.",
    )
    runs: Runs | None = key(
        None, "Exactly this many runs, analysed once. The study does not stop early."
    )
    precision: float | None = key(
        None, "Also wait until the half-width of delta's interval is at most this.", gt=0, lt=1
    )
    spending: Any = key(
        "open_ended",
        "How the interim analyses share alpha. Under `open_ended`, `max_runs` may be raised at any "
        "time. For a limit that will stay: `pocock` (the default beside a `schedule`), "
        "`obrien_fleming`, `linear`, `kim_demets_2`, `kim_demets_3`, or a function.",
    )
    schedule: Any = key(
        "growing",
        "When the results are analysed: `growing`, `even`, a list of run counts, or a function. "
        "At most 100 times. Left out under open-ended spending: at round numbers of runs.",
    )


class ExperimentTable(StoppingTable):
    runs_per_instance: Annotated[int, Field(ge=1, le=MOST_RUNS)] | None = key(
        None, "In place of `runs`: exactly this many on each instance of each problem."
    )
    timeout: float | None = key(
        None, "The seconds of wall time after which a run fails.", gt=0, le=1e7
    )
    memory: float | None = key(None, "The gigabytes that a run may use.", ge=0.1, le=1e6)
    measure: Any = key(
        None,
        "What is compared of each run: a name that `eet list` shows, a name that runs give to "
        "`problem.record`, `file.py:function`, a table, or a list of these. The first of a list "
        "decides when to stop. Left out, it follows the problem.",
    )
    target: float | None = key(
        None, "The value that a run must reach, for `success` and `time_to_target`."
    )
    target_error: float | None = key(
        None, "The target, as a distance from the optimum, or in percent of `best_known`.", ge=0
    )
    cutoff: Count | Formula | None = key(
        None, "Score runs as if this had been their budget. It may be a formula, as a budget may."
    )
    scale: Scale | None = key(None, _SCALE)
    front: FrontKind = key(
        "archive",
        "With several objectives, what is scored: the best of all that a run evaluated, thinned "
        "to 100 points (`archive`), or the population that it ends with (`final`).",
    )
    reference_point: ReferencePoint = key(
        REFERENCE_POINT,
        "Of hypervolume, where the ideal is 0 and the nadir 1: a number, or one per objective.",
    )


class FrontsTable(Table):
    """The keys that say how existing fronts become numbers."""

    measure: str | Annotated[list[str], Field(min_length=1)] = key(
        "hypervolume", "With `fronts`: `hypervolume`, `igd_plus`, `igd` or `epsilon`, or a list."
    )
    reference_front: str | Path | None = key(
        None,
        "With `fronts`: a file, or a folder with one named after each problem. Left out, it is "
        "the joint front of all the runs.",
    )
    reference_point: ReferencePoint = key(
        REFERENCE_POINT, "With `fronts`: that of hypervolume, where the ideal is 0 and the nadir 1."
    )
    scale: Scale = key("unit", "With `fronts`: `platemo` gives indicators as PlatEMO does.")
    maximize: bool = key(False, "Whether every objective is maximised.")


class MeasureTable(Table):
    use: Any = key(None, "The measure, as it would stand alone.")
    name: Annotated[str, Field(min_length=1)] | None = key(
        None, "Its name in tables, columns and files. Left out, it is as in `error_at_1000`."
    )
    cutoff: Count | Formula | None = key(None, "Its own cutoff. It wins over that of [experiment].")
    seconds: Seconds | None = key(
        None,
        "Score runs as they stood after so much CPU time. It may be a formula, as a budget may.",
    )
    target: float | None = key(None, "Its own target. It wins over every other.")
    target_error: float | None = key(None, "Its own target, as a distance from the optimum.", ge=0)
    scaled: bool = key(
        True, "For `igd`, `igd_plus` and `epsilon`. If false, objectives keep their own units."
    )
    maximize: bool | None = key(None, "For a measure of your own: whether higher is better.")
    tolerance: float | None = key(
        None, "Values of this measure that are closer than this tie.", ge=0
    )


class BudgetTable(Table):
    per_variable: Count | None = key(None, "Evaluations for each variable of the problem.")
    evaluations: Count | Formula | None = key(
        None, 'A number, or a formula in the problem\'s attributes such as `"1000 * n_var"`.'
    )
    seconds: Seconds | None = key(
        None, "CPU time, as a number or such a formula. Such runs cannot repeat exactly."
    )

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if [self.per_variable, self.evaluations, self.seconds].count(None) != 2:
            raise ValueError("a budget needs exactly one key")
        return self


def _budget_form(value: object) -> str:
    if isinstance(value, str) and not value.replace(",", "").strip().isdigit():
        return "formula"
    return "table" if isinstance(value, dict | BudgetTable) else "number"


BudgetKey = Annotated[
    Annotated[Count, Tag("number")]
    | Annotated[Formula, Tag("formula")]
    | Annotated[BudgetTable, Tag("table")],
    Discriminator(_budget_form),
]


class ParameterTable(Table):
    float_range: Range | None = key(
        None,
        'The lowest and the highest real value. An end may be a formula, such as `"pop_size / 2"`.',
        alias="float",
    )
    int_range: Range | None = key(
        None, "The lowest and the highest whole number. An end may be a formula.", alias="int"
    )
    choice: list[Any] | None = key(None, "The values, or the operators, to choose from.")
    log: bool = key(False, "Whether the range is sampled on a logarithmic scale.")
    step: float | None = key(
        None,
        "Only the lowest value, and whole steps above it, are tried.",
        gt=0,
        allow_inf_nan=False,
    )
    ordered: bool = key(False, "Whether the choices have an order.")
    when: dict[str, Any] | str | None = key(
        None,
        'The condition under which the parameter is active, as `{ mutation = ["ops.py:Cauchy"] '
        '}` or `"pop_size > 20"`.',
    )


class AlgorithmTable(Table):
    use: Any = key(
        None,
        "The optimiser: a name that `eet list` shows, such as `eet:lshade`, or `file.py:function`.",
    )
    results: str | Path | None = key(
        None,
        "Published runs, in place of `use`: a COCO or IOHprofiler archive, a CEC entrant's files, "
        "a table of runs, or a results folder. They are cut at the budget, and none is made.",
    )
    extends: str | None = key(
        None, "Another algorithm, whose `use`, `params` and `space` this one inherits."
    )
    params: dict[str, Any] = key(
        {}, "The optimiser's options and operators. In a tuning, they are the default setting."
    )
    bound_digits: int | None = key(
        None,
        "The program keeps to a limit of time itself, and is given that as `{bound}`: the seconds "
        "of `budget`, or a tuning's cap rounded up to so many decimals.",
        ge=0,
        le=9,
    )
    reports_time: bool = key(
        False, "The program prints its time after its result. That stands for its CPU time."
    )
    deterministic: bool = key(
        False, "It has no randomness, so one run on each instance is its result. It needs no seed."
    )
    grid: dict[str, Any] = key(
        {},
        "Lists of values, by parameter, as in `{ pop_size = [20, 50] }`. Each combination becomes "
        "an algorithm, and the report says which parameters matter.",
    )
    ablate: bool | str = key(
        False,
        "Also run it with each differing setting put back: to that of the algorithm that it "
        "extends, or else of the baseline, or of the one that is named here.",
    )
    command: Annotated[list[str], Field(min_length=1)] | None = key(
        None,
        "A program and its arguments, in place of `use`. Placeholders are `{seed}`, "
        "`{instance}`, `{instance_id}`, `{run}`, `{budget}`, any parameter by name, and "
        "`{params}` for all of them as `--name value`. `{python}` is the Python that runs "
        "eet-bench.",
    )
    target_runner: str | Annotated[list[str], Field(min_length=1)] | None = key(
        None, "A program that is called as irace would call it, in place of `use`."
    )
    exit_codes: Annotated[list[int], Field(min_length=1)] | None = key(
        None, "The program's exit statuses that mean success, such as `[10, 20]`. Left out, 0."
    )
    pattern: str | None = key(
        None,
        "A regular expression whose one group is the program's result. Left out, the result is "
        "the one number on its last line.",
    )
    space: dict[str, Any] | str = key(
        {}, "The parameters that `eet tune` may change, or the path of an irace parameter file."
    )
    forbidden: list[dict[str, Any] | str] = key(
        [],
        'Settings that are never tried, such as `["a == 0 & b == 0"]`. Conditions are written '
        "as in R. They are parsed, and never run.",
    )
    start: list[dict[str, Any]] = key(
        [], "Settings that every tuning tries first. What they leave out is as in the default."
    )
    digits: Annotated[int, Field(ge=1, le=15)] | None = key(
        None, "The decimals to which tuned real values are rounded."
    )
    depends_on: list[str] = key(
        [], "Files, folders or patterns. A change in one of them makes this algorithm's runs again."
    )


class ProblemTable(Table):
    use: Any = key(
        None,
        "The problem or suite: a name that `eet list` shows, such as `cec:2022`, or "
        "`file.py:function`.",
    )
    params: dict[str, Any] = key({}, "Options for what `use` names.")
    bounds: list[Any] | None = key(
        None, "For a function: `[low, high]`, or one such pair for each variable."
    )
    n_var: Annotated[int, Field(ge=1, le=1_000_000)] | None = key(
        None, "For a function: the number of variables."
    )
    n_obj: Count | None = key(None, "For a function: the number of objectives, if more than 1.")
    encoding: Encoding | None = key(
        None,
        "The kind of the variables. Left out, they are real. With `own`, any object.",
    )
    maximize: bool | None = key(None, "Whether higher values are better on this problem.")
    optimum: float | None = key(None, "The best possible value, from which errors are measured.")
    target: float | None = key(
        None, "The value that a run must reach here. It wins over that of [experiment]."
    )
    index: Numbering | None = key(None, "Which problems of an OR-Library knapsack file.")
    functions: Numbering | None = key(
        None, 'Which functions of a suite, as `5`, `[1, 2]` or `"1-15"`. Left out, all.'
    )
    dimensions: Numbering | None = key(None, "The dimensions in which a suite is run.")
    objectives: Numbering | None = key(
        None, "The numbers of objectives with which a suite such as `pymoo:wfg` is run."
    )
    instances: Numbering | None = key(
        None, "Which instances of an ioh suite, or the seeds of `shift` and `rotate`."
    )
    instance: str | Annotated[list[str], Field(min_length=1)] | None = key(
        None,
        "A file, a pattern, a folder, `@list.txt`, or a list. What `use` names is built for each, "
        "with its path as `instance`. Without `use`, a program gets "
        "`{instance}`, and a function `problem.instance`.",
    )
    group_by: Formula | Annotated[list[str], Field(min_length=1)] | None = key(
        None, "Attributes of the instances. Each of their values makes a problem of its own."
    )
    test: float | str | Annotated[list[str], Field(min_length=1)] | None = key(
        None,
        "The test set, on which nothing is tuned: a share or a number of the instances, or "
        "another set of files.",
    )
    best_known: str | None = key(
        None, "A file with each instance's best known value. Results are then gaps in percent."
    )
    shift: bool = key(False, "Move the optimum away from the centre of the bounds.")
    rotate: bool = key(False, "Rotate the problem, so that its variables interact.")
    family: Annotated[str, Field(min_length=1)] | None = key(
        None, "Problems of one family count once in whether a difference carries to new problems."
    )
    noisy: bool = key(
        False, "One solution may give different values. Needed only if that is not recognised."
    )
    reference_front: str | None = key(
        None, "With several objectives: a file with the best front that is known, a point a line."
    )
    ideal: list[float] | None = key(
        None, "With several objectives: the best value of each, for scaling fronts."
    )
    nadir: list[float] | None = key(
        None, "With several objectives: the worst value of each on the best front."
    )
    objective_names: list[Annotated[str, Field(min_length=1)]] | None = key(
        None, "With several objectives: what figures and exports call them."
    )
    budget: BudgetKey | None = key(None, "This problem's own budget. It wins over the study's.")
    depends_on: list[str] = key(
        [], "Files, folders or patterns. A change in one of them makes this problem's runs again."
    )


class SummaryTable(Table):
    kind: ValueKind | None = key(
        None, "The kind of value, which decides the mean. Left out, it follows the measure."
    )
    mean: Mean | None = key(None, "A mean to use in place of the one that the kind gives.")
    force: bool = key(False, "Give an unsound mean all the same, with a warning.")
    floor: Positive | None = key(None, "Smaller values are raised to this.")
    weights: dict[str, Positive] = key({}, "The weight of each problem; 1 if it is left out.")
    work: dict[str, Positive] = key({}, "The amount of work in each problem, for rates.")


class ReportTable(Table):
    style: Style | None = key(None, "The page that tables and figures are sized for.")
    names: dict[str, str] = key(
        {}, "How algorithms and problems are printed. A * stands for any text."
    )
    order: list[str] = key([], "The algorithms that come first.")
    subject: str | None = key(None, "The algorithm from whose side signs are read.")
    cells: Average | None = key(None, "What a cell shows: 'median' and IQR, or 'mean' and sd.")
    digits: int = key(3, "The significant digits of a cell.", ge=1, le=17)
    preset: Preset | None = key(
        None,
        "The table that a field expects. `platemo` has M, D, five digits and the subject last. "
        "`cec` has the best, worst, median, mean and sd.",
    )


class TunedTable(Table):
    trained_on: list[str] = key(
        [], "The problems that the search saw, which are therefore not run."
    )
    account: str = key("", "How the settings were found, for the methods text.")


class Config(Table):
    seed: int = key(1, "Every run's seed is derived from this one.")
    budget: BudgetKey | None = key(
        None,
        "Of each run: a number of evaluations or a formula for it, or a table with `per_variable` "
        "or `seconds`. A CEC suite brings its own.",
    )
    baseline: str | None = key(
        None, "The algorithm that the others are set against. Left out, all pairs are compared."
    )
    root: str | None = key(
        None, "The folder from which relative paths start. Left out, it is the config's own."
    )
    algorithms: dict[str, AlgorithmTable] = key(
        {},
        "A table for each algorithm, by name. In Python, an item may be just what it would `use`.",
    )
    problems: dict[str, ProblemTable] = key(
        {},
        "A table for each problem or suite, by name. In Python, an item may be just what it "
        "would `use`.",
    )
    experiment: ExperimentTable = key(
        ExperimentTable(), "The table of how runs are measured and compared, and when they stop."
    )
    summary: SummaryTable = key(
        SummaryTable(), "The table of how results are averaged over the problems."
    )
    report: ReportTable = key(ReportTable(), "The table of how tables and figures are printed.")
    tuned: TunedTable | None = key(
        None, "The table by which a config that a tuning or a search wrote says where it came from."
    )
    slurm: SlurmTable = key(SlurmTable(), "The table of what `eet submit` asks of Slurm.")
    dask: DaskTable | None = key(None, "The table that sends the runs to a Dask cluster.")
    tuning: TuningTable = key(
        TuningTable(), "The table of how much `eet tune` spends, and on what."
    )
    design: DesignTable = key(
        DesignTable(), "The table of how `eet design` searches for an operator."
    )

    _grids: dict[str, ParameterGrid] = PrivateAttr(default_factory=dict)
    _as_written: dict[str, AlgorithmTable] | None = PrivateAttr(default=None)

    @property
    def grids(self) -> dict[str, ParameterGrid]:
        return self._grids

    @property
    def scale(self) -> Scale:
        return self.experiment.scale or ("platemo" if self.report.preset == "platemo" else "unit")

    @property
    def written_algorithms(self) -> dict[str, AlgorithmTable]:
        """With each grid as one table."""
        return self._as_written or self.algorithms

    def with_grids(
        self, algorithms: dict[str, AlgorithmTable], grids: dict[str, ParameterGrid]
    ) -> Self:
        expanded = self.model_copy(update={"algorithms": algorithms})
        expanded._grids, expanded._as_written = grids, self.algorithms
        return expanded


def keys_of(table: type[Table]) -> list[str]:
    return [field.alias or name for name, field in table.model_fields.items()]
