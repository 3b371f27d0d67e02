"""The calls' keywords are the config's keys, typed and documented."""

import inspect
import re
from dataclasses import fields

import pytest

import eet_bench as eet
from eet_bench.config.schema import (
    Config,
    ExperimentTable,
    FrontsTable,
    StoppingTable,
    SummaryTable,
    keys_of,
)
from eet_bench.config.searches import DesignTable, TuningTable
from eet_bench.readers.options import ReadOptions
from eet_bench.studies.session import Session
from tests.support import TWO_FUNCTIONS, write

READING = {field.name for field in fields(ReadOptions)}
STUDY = {*keys_of(Config), *keys_of(ExperimentTable), "space"}
STUDY |= {"out", "n_jobs", "retry_failed", "keep_runs", "confirm"}
EXPECTED = {
    "run": {"config", *STUDY},
    "tune": {"config", *STUDY, *keys_of(TuningTable), "measure_target"},
    "design": {"config", *STUDY, *keys_of(DesignTable)},
    "experiment": {"f_a", "f_b", "names", *STUDY},
    "compare": {
        "a",
        "b",
        "names",
        "baseline",
        "summary",
        "report",
        "sequential",
        "fronts",
        "failed",
        *keys_of(FrontsTable),
        "out",
        *READING,
        *keys_of(StoppingTable),
    },
    "summarize": {"data", "baseline", *keys_of(SummaryTable), *READING}
    | {"maximize", "alpha", "tolerance", "error_floor", "missing", "average", "failed"},
    "read": {"sources", *READING},
}


@pytest.mark.parametrize("name", EXPECTED)
def test_the_keywords_agree_with_the_schema_and_each_has_a_type_and_a_meaning(name):
    call = getattr(eet, name)
    parameters = inspect.signature(call).parameters
    assert set(parameters) == EXPECTED[name]
    assert not [key for key, x in parameters.items() if x.annotation is x.empty]
    entries = re.findall(r"^    \*?(\w+): (?!None)\S", call.__doc__.split("\nReturns")[0], re.M)
    assert sorted(entries) == sorted(parameters)


def test_tune_has_a_name_for_each_target():
    algorithms = {"a": {"use": lambda seed, x=0: x, "space": {"x": {"float": [0, 1]}}}}
    keys = {"algorithms": algorithms, "target": 1.0, "measure_target": 2.0}
    config = Session.prepare("tune", None, keys).plan.config
    assert (config.tuning.target, config.experiment.target) == (1, 2)


def test_none_overrules_the_file_and_an_absent_keyword_does_not(tmp_path):
    config = write(tmp_path, TWO_FUNCTIONS)
    assert eet.run(config, runs=2).comparisons[0].a == "new"
    assert eet.run(config, runs=2, baseline=None).comparisons[0].a == "old"
