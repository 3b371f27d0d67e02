"""Every table and figure of a report can be had in Python."""

import math

import numpy as np
import pytest

import eet_bench as eet
from eet_bench.report.blocks import Figure, Table, walk
from eet_bench.report.document import full
from eet_bench.report.formats.frames import to_frame
from tests.support import normal

RUNS = {
    (name, problem): np.random.default_rng([shift, scale]).normal(shift, 1, 9) * scale
    for name, shift in (("a", 5), ("b", 6), ("c", 9))
    for problem, scale in (("p", 1), ("q", 1000), ("r", 7))
}


@pytest.fixture(scope="module")
def study():
    import pandas as pd

    rows = [(*cell, value) for cell, values in RUNS.items() for value in values]
    return eet.compare(pd.DataFrame(rows, columns=["algorithm", "problem", "error"]))


@pytest.fixture(scope="module")
def tuning():
    def bowl(seed, x=0.9):
        return normal(40 * (x - 0.3) ** 2)(seed)

    space = {"x": {"float": [0, 1]}}
    keys = {"sampler": "qmc", "repeats": 2, "samples": 8, "trials": 6, "max_runs": 10}
    return eet.tune(algorithms={"a": bowl, "b": bowl}, space={"a": space, "b": space}, **keys)


def test_the_results_are_the_unrounded_medians_and_quartiles(study):
    table = study.table("results")
    assert set(table.dtypes) == {np.dtype(float)}
    for (name, problem), values in RUNS.items():
        assert table.loc[problem, name] == np.median(values)
        low, high = np.quantile(values, [0.25, 0.75])
        assert table.loc[problem, f"{name} spread"] == pytest.approx(high - low, rel=1e-12)


def test_the_comparisons_are_those_of_the_record_and_the_text_stays_rounded(study):
    before = repr(study)
    table = study.table("comparisons")
    assert table[["interval low", "interval high", "p"]].to_numpy().tolist() == [
        [*x.delta_ci, x.p_value] for x in study.comparisons
    ]
    assert repr(study) == before


@pytest.mark.parametrize("kind", ["study", "tuning"])
def test_each_table_and_figure_of_the_report_has_its_name(kind, request):
    found = request.getfixturevalue(kind)
    document = list(walk(list(full(found._findings, detailed=True))))
    for table in (x for x in document if isinstance(x, Table) and x.name):
        assert len(found.table(table.name)) == len(table.rows)
    for figure in (x for x in document if isinstance(x, Figure)):
        assert found.plot(f"{figure.name}.pdf").axes


def test_a_tuning_has_its_tables_and_figures(tuning):
    assert tuning.table().equals(tuning.table("tuned-results"))
    assert (
        tuning.table("tunability").loc["a", "robustness low"] == tuning.tuning["a"].robustness_ci[0]
    )
    assert tuning.plot("effort")._repr_png_().startswith(b"\x89PNG")
    assert tuning.plot("landscape").axes
    assert tuning.plot("robustness").axes
    with pytest.raises(eet.InputError, match="schema-01, schema-02"):
        tuning.table("schema")


@pytest.mark.parametrize(
    ("cell", "row"),
    [
        ("1,040 (-2e-05) +", {"x": 1040, "x spread": -2e-05}),
        ("25% (0.1 to inf)", {"x": 0.25, "x low": 0.1, "x high": math.inf}),
        ("700.0 (240.0, 3600.0)", {"x": 700, "x low": 240, "x high": 3600}),
        ("12/25", {"x": 12, "x of": 25}),
        ("2.5 (3/10/12)", {"x": 2.5, "x 2": 3, "x 3": 10, "x 4": 12}),
        ("over 50", {"x note": "over 50"}),
        ("0.5 [2/9 inf.]", {"x": 0.5, "x note": "0.5 [2/9 inf.]"}),
    ],
)
def test_each_number_of_a_cell_gets_a_column(cell, row):
    frame = to_frame(Table(header=["name", "x"], rows=[["7", cell], ["8", "1"]], align="lr"))
    assert frame.loc["7"].dropna().to_dict() == row
