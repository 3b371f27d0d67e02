import random
from collections import Counter

import pytest

import eet_bench as eet
from tests.support import step


def study(shifts, problems, **keys):
    algorithms = {
        name: lambda seed, shift=shift: random.gauss(shift) for name, shift in shifts.items()
    }
    return eet.run(algorithms=algorithms, problems={f"p{i}": {} for i in range(problems)}, **keys)


@pytest.mark.slow
def test_alpha_holds_over_many_problems_unless_the_user_opts_out():
    def claims(correction):
        found = (
            study(
                {"a": 0, "b": 0},
                15,
                seed=seed,
                correction=correction,
                max_runs=20,
                spending="pocock",  # It spends all of alpha by then.
                overrides={"enough": "yes"},
            )
            for seed in range(40)
        )
        return sum(any(x.verdict in ("better", "worse") for x in one.comparisons) for one in found)

    assert claims("holm") <= 5
    assert claims("none") >= 10


def test_a_difference_frees_alpha_and_equivalence_does_not():
    found = study({"far": 50, "same": 0, "twin": 0.2, "base": 0}, 1, baseline="base", max_runs=200)
    far, *equal = found.comparisons
    assert [x.verdict for x in found.comparisons] == ["worse", "equivalent", "equivalent"]
    assert equal[0].n_a != equal[1].n_a
    assert [step(x, "multiplicity").evidence["sharing_alpha"] for x in (far, *equal)] == [3, 2, 2]


def test_runs_are_shared_and_stop_when_nothing_needs_them():
    made = Counter()

    def count(template):
        return template.on("run_finished", lambda spec, result: made.update([spec.algorithm]))

    found = study({"far": 50, "a": 0, "b": 0}, 1, plugins=[count])
    assert [(x.a, x.b) for x in found.comparisons] == [("far", "a"), ("far", "b"), ("a", "b")]
    assert made == {"far": 10, "a": found.comparisons[2].n_a, "b": found.comparisons[2].n_a}


@pytest.mark.parametrize(("correction", "family"), [("holm", 6), ("per_problem", 3), ("none", 1)])
def test_the_family_is_recorded(correction, family):
    found = step(
        study({"a": 0, "b": 0, "c": 0}, 2, runs=10, correction=correction).comparisons[0],
        "multiplicity",
    )
    assert (found.choice, found.evidence["family"]) == (correction, family)


def test_batches_made_elsewhere_follow_the_same_rule():
    runs = {"a": [], "b": []}

    def keep(template):
        return template.on(
            "run_finished", lambda spec, result: runs[spec.algorithm].append(result.value)
        )

    here = study({"a": 0, "b": 0.7}, 1, plugins=[keep]).comparisons[0]
    assert here.n_a > 12
    early = eet.compare({name: values[:11] for name, values in runs.items()}, sequential=True)
    assert [(x.algorithm, x.add) for x in early.next_runs] == [("a", 1), ("b", 1)]
    assert (early.comparisons[0].verdict, early.comparisons[0].n_a) == ("inconclusive", 10)
    done = eet.compare({name: [*values, 99] for name, values in runs.items()}, sequential=True)
    assert done.next_runs == []
    assert (done.comparisons[0].p_value, done.comparisons[0].n_a) == (here.p_value, here.n_a)
