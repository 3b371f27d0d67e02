"""Each operator against pymoo's, which was written by others."""

from collections import Counter

import numpy as np
import pytest
from pymoo.core.population import Population
from pymoo.operators.crossover.ox import OrderCrossover
from pymoo.operators.crossover.pntx import TwoPointCrossover
from pymoo.operators.crossover.sbx import SBX
from pymoo.operators.crossover.ux import UniformCrossover
from pymoo.operators.mutation.bitflip import BitflipMutation
from pymoo.operators.mutation.inversion import InversionMutation
from pymoo.operators.mutation.pm import PM
from scipy import stats

from eet_bench.optimizers.builtin import crossovers, mutations
from eet_bench.optimizers.builtin.de import Variant
from tests.support import counted

ROWS = 4000
UNLIKELY = 1e-4
BOX = [[0, 1], [-5, 20], [0, 1], [0, 1]]
A, B = [0.5, -4.5, 0.0, 0.3], [0.6, 10.0, 0.99, 0.3]  # Central, near a bound, on one, and equal.


def rng():
    return np.random.default_rng(1)


def crossed(ours, theirs, problem, a, b, **options):
    """Both children side by side, by each implementation."""
    mates = Population.new(X=np.array([a, b]))
    other = theirs(**options).do(problem, mates, np.tile([0, 1], (ROWS, 1)), random_state=rng())
    own = ours(np.tile(a, (ROWS, 1)), np.tile(b, (ROWS, 1)), rng(), problem, **options)
    return np.hstack(list(own)), np.hstack(list(other.get("X").reshape(2, ROWS, -1)))


def mutated(ours, theirs, problem, x, **options):
    X = np.tile(x, (ROWS, 1))
    other = theirs(**options).do(problem, Population.new(X=X.copy()), random_state=rng())
    return ours(X, rng(), problem, **options), other.get("X")


def assert_same_outcomes(ours, theirs):
    counts = [Counter(map(tuple, X.tolist())) for X in (ours, theirs)]
    outcomes = list(counts[0] | counts[1])
    assert len(outcomes) > 1
    assert stats.chi2_contingency([[x[o] for o in outcomes] for x in counts]).pvalue > UNLIKELY


def assert_same_columns(ours, theirs):
    for own, other in zip(ours.T, theirs.T, strict=True):
        assert stats.ks_2samp(own.round(12), other.round(12), method="asymp").pvalue > UNLIKELY


@pytest.mark.parametrize("options", [{}, {"eta": 1, "prob": 1.0, "prob_var": 0.9}])
def test_sbx(options):
    ours, theirs = crossed(crossovers.sbx, SBX, counted(bounds=BOX), A, B, **options)
    assert_same_columns(ours, theirs)
    assert_same_outcomes(*(X[:, :3] == A[:3] for X in (ours, theirs)))


@pytest.mark.parametrize("options", [{}, {"eta": 2, "prob": 0.5, "prob_var": 0.9}])
def test_pm(options):
    ours, theirs = mutated(mutations.pm, PM, counted(bounds=BOX), B, **options)
    assert_same_columns(ours, theirs)
    assert_same_outcomes(ours == B, theirs == B)


@pytest.mark.parametrize("size", [2, 3, 5])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [(crossovers.two_point, TwoPointCrossover), (crossovers.uniform, UniformCrossover)],
)
def test_crossovers_of_bits(ours, theirs, size):
    problem = counted(encoding="binary", n_var=size)
    assert_same_outcomes(*crossed(ours, theirs, problem, [True] * size, [False] * size))


def test_order_crossover():
    problem = counted(encoding="permutation", n_var=5)
    parents = [0, 1, 2, 3, 4], [3, 0, 4, 2, 1]
    assert_same_outcomes(*crossed(crossovers.order, OrderCrossover, problem, *parents))


def test_discrete_mutations():
    bits, tours = (counted(encoding=x, n_var=4) for x in ("binary", "permutation"))
    assert_same_outcomes(*mutated(mutations.bitflip, BitflipMutation, bits, [True, False] * 2))
    assert_same_outcomes(*mutated(mutations.inversion, InversionMutation, tours, [0, 1, 2, 3]))


@pytest.mark.parametrize(
    ("name", "weights"),
    [
        ("DE/rand/1/bin", [-0.25, 0.25, 1]),
        ("DE/rand/2/bin", [-0.25, -0.25, 0.25, 0.25, 1]),
        ("DE/best/1/bin", [-0.25, 0.25]),
        ("DE/current-to-best/1/bin", [-0.25, 0.25]),
    ],
)
def test_a_donor_is_made_of_different_others_all_equally_likely(name, weights):
    X, source = np.eye(7), rng()  # So that a donor shows the weight of each individual.
    base = {"rand": 0, "best": X[0], "current-to-best": 0.75 * X + 0.25 * X[0]}[name.split("/")[1]]
    donors = np.array(
        [Variant.named(name).donors(X, source, None, F=0.25) - base for _ in range(300)]
    )
    assert all(sorted(row[row != 0]) == weights for row in donors.reshape(-1, 7))
    assert not donors[:, range(7), range(7)].any()
    assert stats.chisquare((donors == -0.25).sum(axis=0)[X == 0]).pvalue > UNLIKELY


@pytest.mark.parametrize(("kind", "mean"), [("bin", 1 + 7 * 0.6), ("exp", (1 - 0.6**8) / 0.4)])
def test_how_many_genes_come_from_the_donor(kind, mean):
    inherited = Variant.named(f"DE/rand/1/{kind}").inherited(ROWS, 8, rng(), CR=0.6)
    assert inherited.any(axis=1).all()
    assert inherited.mean(axis=0) == pytest.approx([mean / 8] * 8, abs=0.03)
    if kind == "exp":  # One stretch, which may wrap round.
        assert ((inherited != np.roll(inherited, 1, axis=1)).sum(axis=1) <= 2).all()
