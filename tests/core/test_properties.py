import json
import math
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import eet_bench as eet
from eet_bench.core import shift as selection
from eet_bench.core.cliff_paired import PairedCliff
from eet_bench.core.duels import Rules
from eet_bench.core.exact import split_p
from eet_bench.core.policy import choices_by_node
from eet_bench.core.template import standard_template
from eet_bench.model.samples import Sample

OPPOSITE = {"better": "worse", "worse": "better"}
NODES = choices_by_node(standard_template())


@st.composite
def studies(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    paired, m = draw(st.booleans()), draw(st.integers(2, 45))
    n = m if paired else draw(st.integers(2, 45))
    make = draw(
        st.sampled_from([rng.normal, rng.lognormal, lambda size: rng.poisson(3, size) + 2.0])
    )
    return make(size=m), make(size=n) + draw(st.sampled_from([0, 1, 9])), paired


def essentials(found, sign=1):
    low, high = sorted(sign * end for end in found.delta_ci)
    verdict = OPPOSITE.get(found.verdict, found.verdict) if sign < 0 else found.verdict
    numbers = sign * found.delta, low, high, found.p_value, found.test.p_value
    return verdict, found.test.name, *numbers


@given(studies())
def test_swapping_or_flipping_mirrors_the_result(study):
    a, b, paired = study
    found = pytest.approx(essentials(eet.compare(a, b, paired=paired)))
    assert essentials(eet.compare(b, a, paired=paired), -1) == found
    assert essentials(eet.compare(a, b, maximize=True, paired=paired), -1) == found
    assert essentials(eet.compare(-a, -b, maximize=True, paired=paired)) == found


@given(studies(), st.sampled_from([1e-300, 0.1, 3.0, 1e300]))
def test_order_and_scale_do_not_matter_and_inputs_are_kept(study, factor):
    a, b, paired = study
    before = a.copy(), b.copy()
    found = eet.compare(a, b, paired=paired)
    order_a, order_b = (np.random.default_rng(0).permutation(len(x)) for x in (a, b))
    assert essentials(eet.compare(a[order_a], b[order_b], paired=paired)) == pytest.approx(
        essentials(found)
    )
    scaled = eet.compare(a * factor, b * factor, paired=paired)
    assert essentials(scaled) == pytest.approx(essentials(found))
    assert scaled.shift.estimate / factor == pytest.approx(found.shift.estimate, abs=1e-9)
    assert (a == before[0]).all()
    assert (b == before[1]).all()


@given(studies(), st.sampled_from([0.001, 0.05, 0.2]))
def test_the_interval_excludes_zero_exactly_when_significant(study, alpha):
    found = eet.compare(study[0], study[1], paired=study[2], alpha=alpha)
    low, high = found.delta_ci
    assert -1 <= low <= found.delta <= high <= 1
    assert (low > 0 or high < 0) == found.significant


awkward = st.lists(
    st.one_of(
        st.sampled_from([0.0, 1.0, 1e-320, 1e308, -1e308, math.inf, -math.inf]),
        st.floats(allow_nan=False),
    ),
    min_size=2,
    max_size=12,
)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("test", [None, *NODES["test"]])
@given(awkward, awkward, st.booleans(), st.sampled_from([None, *NODES["effect"]]))
def test_no_input_gives_nan_or_a_library_warning(test, a, b, paired, effect):
    if paired:
        a, b = a[: len(b)], b[: len(a)]
    found = eet.compare(a, b, False, paired, test=test, effect=effect, failed="none")
    data = found.to_dict()
    del data["shift"], data["more_runs"]
    assert "null" not in json.dumps(data, allow_nan=False)
    assert 0 < found.p_value <= 1
    assert "nan" not in found.explain().replace("dominan", "")


def beats(x, y, tolerance):
    (value, violation, censored), (other, other_violation, other_censored) = x, y
    if violation or other_violation:
        return violation < other_violation
    gap = other - value
    return not censored and (gap >= tolerance if other_censored or tolerance else gap > 0)


run = st.tuples(st.integers(0, 5), st.sampled_from([0, 0, 0, 1, 2, math.inf]), st.booleans())


@given(st.lists(run, min_size=1), st.lists(run, min_size=1), st.sampled_from([0, 2]))
def test_duels_match_the_definition(a, b, tolerance):
    def sample(runs):
        values, violations, censored = np.array(runs, dtype=float).T
        return Sample(values, violations, censored > 0)

    expected = np.array(
        [[int(beats(x, y, tolerance)) - beats(y, x, tolerance) for y in b] for x in a]
    )
    rules = Rules(tolerance=tolerance)
    assert (rules.matrix(sample(a), sample(b)) == expected).all()
    assert (rules.net_wins(sample(a), sample(b)) == expected.sum(axis=1)).all()


@given(st.lists(st.integers(0, 4), min_size=4, max_size=11), st.integers(2, 3))
def test_exact_p_matches_listing_every_split(values, m):
    scores = np.sign(np.subtract.outer(values, values)).sum(axis=1)
    sums = [abs(sum(split)) for split in combinations(scores, m)]
    assert split_p(scores, m) == pytest.approx(np.mean(np.array(sums) >= sums[0]))


@pytest.mark.parametrize("decimals", [0, 1, 12])
@pytest.mark.parametrize("triangle", [False, True])
def test_order_statistics_without_listing_the_sums(monkeypatch, decimals, triangle):
    monkeypatch.setattr(selection, "_LIST_UP_TO", 50)
    monkeypatch.setattr(selection, "_PROBES", 400)
    x, y = np.sort(np.random.default_rng(decimals).normal(size=(2, 300)).round(decimals))
    first = np.arange(300) * triangle
    sums = np.sort(np.concatenate([x[i] + y[first[i] :] for i in range(300)]))
    ranks = [0, 900, len(sums) // 2 - 1, len(sums) // 2, len(sums) - 1]
    assert selection.smallest_sums(x, y, first, ranks) == pytest.approx(sums[ranks], abs=1e-12)


@pytest.mark.parametrize("pairs", [10, 20, 35, 60])
@pytest.mark.parametrize("loss", [0.0, 0.1, 0.335])
def test_paired_false_equivalence_summed_exactly(pairs, loss):
    win = loss + 0.33
    chance = sum(
        math.comb(pairs, w)
        * math.comb(pairs - w, k)
        * win**w
        * loss**k
        * max(1 - win - loss, 0) ** (pairs - w - k)
        for w in range(pairs + 1)
        for k in range(pairs + 1 - w)
        if PairedCliff(w, k, pairs).equivalence_p(0.33) <= 0.05
    )
    assert chance <= 0.05
