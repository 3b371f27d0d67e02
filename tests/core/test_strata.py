"""Duels within instances, against plain loops and against simulations whose truth is known."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import eet_bench as eet
from eet_bench.core.duels import Rules
from eet_bench.core.strata import Strata
from eet_bench.model.samples import Sample
from tests.support import warned

RUN = st.tuples(
    st.sampled_from([-np.inf, 0, 0.5, 1, 3]),
    st.sampled_from([0, 0, 0, 2, np.inf]),
    st.booleans(),
    st.integers(0, 2),
)


def sample_of(runs):
    values, violations, censored, instances = map(np.array, zip(*runs, strict=True))
    values = np.where(np.isinf(violations), np.nan, values)
    return Sample(values, violations.astype(float), censored, instances=instances)


def on_instances(values):
    """A row for each instance."""
    instances = np.repeat(np.arange(len(values)), values.shape[1])
    return replace(Sample.of(values.ravel()), instances=instances)


@given(
    st.lists(RUN, min_size=1), st.lists(RUN, min_size=1), st.booleans(), st.sampled_from([0, 0.6])
)
def test_a_run_meets_just_the_rivals_on_its_instance(a, b, maximize, tolerance):
    a, b, rules = sample_of(a), sample_of(b), Rules(maximize=maximize, tolerance=tolerance)
    duels = rules.matrix(a, b) * (a.instances[:, None] == b.instances)
    wins, losses = rules.tally_by_instance(a, b)
    assert (wins.tolist(), losses.tolist()) == (
        (duels > 0).sum(1).tolist(),
        (duels < 0).sum(1).tolist(),
    )


def test_the_variance_is_unbiased():
    """Over every way in which 2 runs of each can fall on 3 values."""
    found = [
        Strata.of_instances(
            on_instances(np.array([x[:2]], float)), on_instances(np.array([x[2:]]) + 0.5), Rules()
        )
        for x in product(range(3), repeat=4)
    ]
    assert np.mean([x.variance for x in found]) == pytest.approx(np.var([x.delta for x in found]))


@pytest.mark.parametrize("seed", range(20))
def test_the_interval_inverts_the_tests(seed):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(2, 4, 5)).round(seed % 2)
    found = Strata.of_instances(on_instances(a), on_instances(b + seed / 8), Rules())
    low, high = found.interval(found.p_value)
    assert min(abs(low), abs(high)) == pytest.approx(0, abs=1e-6) or found.p_value > 0.99
    if abs(found.delta) < 0.8:
        assert max(map(abs, found.interval(2 * found.equivalence_p(0.8)))) == pytest.approx(0.8)


def test_a_file_with_instances_of_unlike_size_is_judged_within_them():
    rng = np.random.default_rng(0)
    runs = pd.DataFrame(
        {
            "algorithm": name,
            "problem": "tours",
            "instance": f"i{n}",
            "run": run,
            "value": 10.0**n * (factor + rng.normal(0, 0.1)),
        }
        for name, factor, amount in (("a", 1, 4), ("b", 1.1, 6))
        for n in range(8)
        for run in range(amount)
    )
    (found,) = eet.compare(runs).comparisons
    own = [
        [x.value.to_numpy() for _, x in one.groupby("algorithm")]
        for _, one in runs.groupby("instance")
    ]
    assert found.delta == pytest.approx(np.mean([np.sign(b - a[:, None]).mean() for a, b in own]))
    assert found.sentence.startswith("a is better than b on tours, on these 8 instances")


def mostly_worse(seed, problem, sign):
    """A wins the first 12 of 40 instances, and loses the others."""
    return np.random.default_rng([seed, sign + 1]).normal(
        3 * sign * (-1 if int(problem.instance) < 12 else 1)
    )


@pytest.mark.slow
def test_the_order_of_instances_decides_no_verdict():
    algorithms = {
        name: {"use": mostly_worse, "params": {"sign": x}} for name, x in (("a", 1), ("b", -1))
    }
    studies = [
        eet.run(
            algorithms=algorithms,
            problems={"p": {"instance": list(map(str, range(40)))}},
            seed=seed,
        )
        for seed in range(25)
    ]
    assert {study.comparisons[0].verdict for study in studies} == {"worse"}
    taken = [study.runs().query("algorithm == 'a'").instance.tolist() for study in studies]
    assert len({tuple(x[:8]) for x in taken}) == 25
    assert all(
        len(set(x[:40])) == len(x[:40]) and x[40:] == x[: max(len(x) - 40, 0)] for x in taken
    )
    assert all("on these 40 instances" in study.comparisons[0].sentence for study in studies)


def table(**instances):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {"algorithm": name, "problem": "p", "instance": n, "value": 100 * n + rng.normal()}
        for name, own in instances.items()
        for n in own
    )


def test_unequal_runs_on_the_instances_fool_no_test():
    runs = table(a=[0, 1] * 10 + [2, 3] * 2, b=[0, 1] * 2 + [2, 3] * 10)
    (found,) = eet.compare(runs, test="mann_whitney").comparisons
    assert (found.verdict, warned(found, "would confound")) == ("inconclusive", True)
