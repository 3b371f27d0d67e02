"""Numbers that are to stand beside those of other papers."""

import csv
import io
from itertools import combinations

import moocore
import numpy as np
import pandas as pd
import pytest
from pymoo.indicators.hv import HV
from pymoo.problems import get_problem
from scipy.spatial.distance import cdist

import eet_bench as eet
from eet_bench.folders.cec_files import write_cec_files
from eet_bench.measures.indicators import FrontScale
from eet_bench.problems.true_fronts import true_front
from eet_bench.report.sections.anytime import anytime_blocks
from eet_bench.report.sections.methods.setup import parameters
from tests.in_process import eet_here

pytestmark = pytest.mark.usefixtures("no_reports")
PAIR = {"nsga2": {"use": "eet:nsga2", "params": {"pop_size": 20}}, "random": "eet:random"}
TWO = {"de": {"use": "eet:de", "params": {"pop_size": 10}}, "random": "eet:random"}


@pytest.mark.parametrize(
    ("name", "ratio"), [("zdt6", 0.389 / 0.505), ("dtlz7", 0.281 / 0.427), ("mw11", 0.484 / 0.667)]
)
def test_platemos_hypervolume_is_the_known_share_of_ours(name, ratio):
    """Unlike either volume, their ratio hardly depends on how many points the front has."""
    points = true_front(get_problem(name)).points
    scale = FrontScale.spanning(points, maximize=False)
    platemo = FrontScale(scale.ideal, scale.nadir, points, is_platemo=True)
    ours = scale.hypervolume(points) / 1.1 ** len(scale.ideal)
    assert platemo.hypervolume(points) / ours == pytest.approx(ratio, rel=0.01)


def test_the_preset_scores_as_platemo_and_names_what_differs_there():
    problems = {
        "zdt3": {"use": "pymoo:zdt3", "params": {"n_var": 2}},
        "wfg": {"use": "pymoo:wfg", "functions": 4, "objectives": 2},
    }
    pair = {"one": PAIR["nsga2"], "other": PAIR["nsga2"]}
    keys = {"algorithms": pair, "problems": problems, "budget": 200, "runs": 2, "front": "final"}
    study = eet.run(**keys, measure=["hypervolume", "igd"], report={"preset": "platemo"})
    best = moocore.filter_dominated(true_front(get_problem("zdt3")).points)  # pymoo has a few.
    for run in study.runs().query("problem == 'zdt3'").itertuples():
        front = np.array(run.final_front)
        origin = np.minimum(front.min(axis=0), 0)
        shown = (front - origin) / (1.1 * (best.max(axis=0) - origin))
        assert run.hypervolume == pytest.approx(HV(ref_point=np.ones(2))(shown), rel=1e-5)
        assert run.igd == pytest.approx(cdist(best, front).min(axis=1).mean(), rel=1e-9)
    assert "PlatEMO has WFG4" in study.to_latex()
    assert "not PlatEMO" not in study.to_latex()
    assert "not PlatEMO" in eet.run(**keys).to_latex(preset="platemo")
    with pytest.raises(eet.InputError, match="takes no ideal"):
        eet.run(**keys, scale="platemo", reference_point=2)


def test_existing_fronts_take_platemos_scale_too():
    points = [("a", 1, 2), ("a", 2, 1), ("b", 2, 2)]
    rows = [(name, run, x, y) for name, x, y in points for run in (1, 2)]
    frame = pd.DataFrame(rows, columns=["algorithm", "run", "f1", "f2"])
    volumes = eet.compare(frame, fronts=True, scale="platemo").runs().value
    assert volumes.tolist() == pytest.approx(np.repeat([0.44, 0.04], 2) / 2.2**2)


def test_hypervolume_is_not_tried_where_it_would_hang():
    many = {"p": {"use": lambda x: x, "bounds": [0, 1], "n_var": 26, "n_obj": 26}}
    keys = {"algorithms": PAIR, "problems": many, "budget": 20, "runs": 2}
    assert set(eet.run(**keys).runs().measure) == {"igd_plus"}
    with pytest.raises(eet.InputError, match="at most 25"):
        eet.run(**keys, measure="hypervolume")


def test_a_cutoff_follows_each_instance(tmp_path):
    class Bowl:
        def __init__(self, instance):
            self.n_var = int(str(instance)[-1])
            self.xl, self.xu = np.full(self.n_var, -1.0), np.ones(self.n_var)

        def __call__(self, x):
            return float(x @ x)

    for size in "25":
        (tmp_path / size).write_text(size)
    keys = {"problems": {"p": {"use": Bowl, "instance": str(tmp_path / "*")}}, "runs": 4}
    cut = eet.run(algorithms=TWO, budget=300, cutoff="20 * n_var", **keys)
    short = eet.run(algorithms=TWO, budget="20 * n_var", **keys)
    assert set(short.runs().evaluations) == {40, 100}
    assert cut.runs().value.tolist() == short.runs().value.tolist()
    with pytest.raises(eet.InputError, match="beyond the budget"):
        eet.run(algorithms=TWO, budget=99, cutoff="20 * n_var", **keys)


def test_designs_are_exported_under_the_objectives_names(tmp_path):
    def spring(x):
        return x[0], 1 - x[0] + x[1]

    table = {"use": spring, "bounds": [0, 1], "n_var": 2, "n_obj": 2}
    keys = {"algorithms": PAIR, "budget": 60, "runs": 2}
    names = ["mass (kg)", "run"]
    study = eet.run(problems={"p": table | {"objective_names": names}}, out=tmp_path, **keys)
    assert study.plot("front").axes[0].get_xlabel() == "mass (kg)"
    text = eet_here("export", str(tmp_path), "--format", "designs", cwd=tmp_path).stdout
    rows = list(csv.DictReader(io.StringIO(text)))
    assert len(rows) == study.runs().query("stage != 'pilot'").front.map(len).sum()
    points = np.array([[float(x["mass (kg)"]), float(x["own_run"])] for x in rows])
    for row, point in zip(rows, points, strict=True):
        assert spring([float(row["x1"]), float(row["x2"])]) == pytest.approx(point)
        is_beaten = ((points <= point).all(axis=1) & (points < point).any(axis=1)).any()
        assert row["unbeaten"] == str(int(not is_beaten))
    with pytest.raises(eet.InputError, match="objective_names"):
        eet.run(problems={"p": table | {"objective_names": ["mass"]}}, **keys)


@pytest.mark.slow
def test_the_score_of_cec_2026_is_that_of_its_files(tmp_path):
    def creep(seed, problem):  # It improves so often that its trace is thinned.
        start = np.random.default_rng(seed).uniform(90, 100, 30)
        problem(np.linspace(1, 0, 3000)[:, None] * start)

    algorithms = {"creep": creep, "de": TWO["de"], "twin": TWO["de"]}
    problems = {"s": {"use": "cec:2017", "functions": [1, 4], "dimensions": 30}}
    study = eet.run(algorithms=algorithms, problems=problems, budget=3000, runs=3, out=tmp_path)
    assert len(write_cec_files(tmp_path, tmp_path / "cec", for_2026=True)[1]) == 3
    expected = {name: np.zeros(2) for name in algorithms}
    for number in (1, 3):
        files = {x: np.loadtxt(tmp_path / f"cec/{x}_CEC26_SOP_F{number}.txt") for x in algorithms}
        runs = [(name, column[1:]) for name, own in files.items() for column in own.T]
        for (a, x), (b, y) in combinations(runs, 2):
            first, second = (np.argmax(own <= max(x[-1], y[-1])) for own in (x, y))
            points = (1 + np.sign([second - first, y[-1] - x[-1]])) / 2
            expected[a] += points
            expected[b] += 1 - points
    assert study.suite.cec2026 == {name: tuple(x) for name, x in expected.items()}

    last = study.runs().query("algorithm == 'creep'").iloc[-1]
    function = eet.problem("cec:2017", functions=4, dimensions=30)
    path = np.linspace(1, 0, 3000)[:, None] * np.random.default_rng(last.seed).uniform(90, 100, 30)
    errors = np.minimum.accumulate(function(path)) - 400
    assert files["creep"][1:, -1].tolist() == errors[299::300].tolist()
    start = study.traces().query("algorithm == 'de' and run == 1 and evaluations <= 10")
    assert files["de"][0, 0] == start.value.iloc[-1] - 400
    scores = next(iter(anytime_blocks(study._findings, detailed=False)))
    own = [study._findings.runs["de", f"s_f{n}_d30"] for n in (1, 4)]
    t1, t2 = np.mean([[(x.objective_seconds, x.seconds) for x in runs] for runs in own], (0, 1))
    assert 0 < t1 < t2
    assert scores.rows[1][-1] == f"{(t2 - t1) / t1:.2f}"


def test_the_parameters_are_those_in_use_on_each_problem():
    problems = {f"d{n}": {"use": "pymoo:sphere", "params": {"n_var": n}} for n in (2, 3)}
    study = eet.run(algorithms=TWO | {"l": "eet:lshade"}, problems=problems, budget=60, runs=2)
    (table,) = parameters(study._findings)
    assert {"pop_size = 10", "CR = 0.9"} <= set(table.rows[0][2].split("; "))
    assert "pop_size = 36 on d2 / 54 on d3" in table.rows[2][2]
