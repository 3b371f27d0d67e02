"""Every key that a config may hold. docs/config.md explains them."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from eet_bench.adapters.measures import MeasureName
from eet_bench.adapters.objective import Encoding
from eet_bench.core.samples import Kind
from eet_bench.experimental.stopping_plan import Correction
from eet_bench.generation.grammar import LARGEST
from eet_bench.generation.primitives import PRIMITIVES
from eet_bench.suite.grid import Average
from eet_bench.suite.means import Mean, ValueKind

StudyKind = Literal["run", "tune", "design"]

MOST_RUNS = 1_000_000

Runs = Annotated[int, Field(ge=2, le=MOST_RUNS)]
Positive = Annotated[float, Field(gt=0)]
Count = Annotated[int, Field(ge=1)]
Word = Annotated[str, Field(pattern=r"^[\w.,@+-]+$")]
Numbering = int | str | list[int]  # 3, "1-5, 8" or [1, 2]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, frozen=True)


class AnalysisTable(Table):
    """The keys that apply to existing results too."""

    alpha: Annotated[float, Field(ge=1e-6, lt=0.5)] = 0.05
    margin: Annotated[float, Field(gt=0, lt=1)] = 0.33
    negligible: Annotated[float, Field(ge=0, lt=1)] = 0.147
    maximize: bool | None = None
    paired: bool | None = None
    tolerance: Annotated[float, Field(ge=0)] | None = None
    correction: Correction = "holm"
    test: str | None = None
    effect: str | None = None
    kind: Kind | None = None
    missing: Literal["drop", "failure"] | None = None
    small_sample: Annotated[int, Field(ge=0)] = 20
    overrides: dict[str, Any] = {}
    plugins: list[Any] = []
    average: Average = "median"


class StoppingTable(AnalysisTable):
    max_runs: Runs = 100
    min_runs: Runs | None = None
    runs: Runs | None = None
    precision: Annotated[float, Field(gt=0, lt=1)] | None = None
    spending: Any = "pocock"
    schedule: Any = "growing"


class ExperimentTable(StoppingTable):
    timeout: Annotated[float, Field(gt=0, le=1e7)] | None = None
    memory: Annotated[float, Field(ge=0.1, le=1e6)] | None = None  # Gigabytes.
    measure: MeasureName | None = None
    target: float | None = None
    target_error: Annotated[float, Field(ge=0)] | None = None
    cutoff: Count | None = None


class ParameterTable(Table):
    float_range: Annotated[list[float], Field(min_length=2, max_length=2)] | None = Field(
        None, alias="float"
    )
    int_range: Annotated[list[float], Field(min_length=2, max_length=2)] | None = Field(
        None, alias="int"
    )
    choice: list[Any] | None = None
    log: bool = False
    when: dict[str, Any] | str | None = None


class AlgorithmTable(Table):
    use: Any = None
    extends: str | None = None
    params: dict[str, Any] = {}
    command: Annotated[list[str], Field(min_length=1)] | None = None
    target_runner: str | None = None
    pattern: str | None = None
    space: dict[str, Any] | str = {}
    forbidden: list[dict[str, Any] | str] = []


class ProblemTable(Table):
    use: Any = None
    params: dict[str, Any] = {}
    bounds: list[Any] | None = None
    n_var: Annotated[int, Field(ge=1, le=1_000_000)] | None = None
    n_obj: Count | None = None
    encoding: Encoding | None = None
    maximize: bool | None = None
    optimum: float | None = None
    target: float | None = None
    index: Numbering | None = None
    functions: Numbering | None = None
    dimensions: Numbering | None = None
    instances: Numbering | None = None
    instance: str | Annotated[list[str], Field(min_length=1)] | None = None
    shift: bool = False
    rotate: bool = False
    ideal: list[float] | None = None
    nadir: list[float] | None = None


class TuningTable(Table):
    trials: Annotated[int, Field(ge=1, le=100_000)] = 50
    repeats: Annotated[int, Field(ge=2, le=100)] = 10
    runs_per_trial: Annotated[int, Field(ge=1, le=1000)] = 5
    batch: Count = 5
    sampler: Any = "tpe"
    holdout: list[str] = []
    validation_runs: Annotated[int, Field(ge=1, le=100)] = 10
    samples: Annotated[int, Field(ge=8, le=1024)] = 64
    target: float | None = None


class DesignTable(Table):
    holdout: list[str] = []
    candidates: Annotated[int, Field(ge=1, le=10_000)] = 300
    runs_per_candidate: Annotated[int, Field(ge=1, le=1000)] = 4
    batch: Count = 20
    max_size: Annotated[int, Field(ge=1, le=LARGEST)] = 25
    primitives: list[str] = list(PRIMITIVES)
    proposer: Any = "gp"


class SummaryTable(Table):
    kind: ValueKind | None = None
    mean: Mean | None = None
    force: bool = False
    floor: Positive | None = None
    weights: dict[str, Positive] = {}
    work: dict[str, Positive] = {}


class SlurmTable(Table):
    time: Annotated[str, Field(pattern=r"^(\d+-)?\d+(:\d+){0,2}$")] | Count = "1:00:00"
    cpus: Count = 4
    memory: Annotated[str, Field(pattern=r"^\d+[KMGT]?B?$")] | None = None
    partition: Word | None = None
    account: Word | None = None
    warning: Annotated[int, Field(ge=1, le=65535)] = 120  # Seconds before the wall time.
    options: list[Annotated[str, Field(pattern=r"^--[\w-]+(=[^\n\r\"\\]*)?$")]] = []
    setup: list[str] = []  # Lines of shell, such as "module load gcc".


class DaskTable(Table):
    address: str | None = None
    cluster: Literal["local", "slurm", "pbs", "sge", "lsf"] = "local"
    workers: Count | None = None
    options: dict[str, Any] = {}


class Config(Table):
    seed: int = 1
    budget: Count | None = None
    baseline: str | None = None
    root: str | None = None
    algorithms: dict[str, AlgorithmTable] = {}
    problems: dict[str, ProblemTable] = {}
    experiment: ExperimentTable = ExperimentTable()
    tuning: TuningTable = TuningTable()
    design: DesignTable = DesignTable()
    summary: SummaryTable = SummaryTable()
    slurm: SlurmTable = SlurmTable()
    dask: DaskTable | None = None


HOMES: Mapping[str, type[Table]] = {
    "at the top, before any table": Config,
    "under [experiment]": ExperimentTable,
    "under [tuning]": TuningTable,
    "under [design]": DesignTable,
    "under [summary]": SummaryTable,
    "under [slurm]": SlurmTable,
    "under [algorithms.NAME]": AlgorithmTable,
    "under [problems.NAME]": ProblemTable,
}


def keys_of(table: type[Table]) -> list[str]:
    return [field.alias or name for name, field in table.model_fields.items()]
