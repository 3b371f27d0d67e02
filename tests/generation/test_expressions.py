from types import SimpleNamespace

import numpy as np
import pytest

import eet_bench as eet
from eet_bench.generation.interpreter import expression
from eet_bench.generation.notation import formula, python_file
from eet_bench.generation.primitives import PRIMITIVES
from eet_bench.generation.proposers import GeneticProgramming, RandomExpressions
from eet_bench.generation.simplifier import simplified
from eet_bench.generation.trees import name_of, size_of, subtrees

RAND_1 = ("move", "random", ("scale", 0.5, ("difference", "random", "random")))
POPULATION = np.random.default_rng(0).uniform(-1, 1, (12, 3))
X = POPULATION[::-1][:7]


def problem(shift=0.0):
    box = {"xl": np.array([-1.0, -2, -3]) + shift, "xu": np.full(3, 2.0) + shift}
    return SimpleNamespace(**box, n_var=3, evaluations=30, budget=100)


def value(tree, rng=None, shift=0.0):
    rng = rng or np.random.default_rng(1)
    return expression(X + shift, rng, problem(shift), POPULATION + shift, tree)


def evolved(grammar, amount=600):
    """Random trees, and what mutation and crossover make of them."""
    rng = np.random.default_rng(2)
    trees = [grammar.random(rng) for _ in range(amount // 6)]
    while len(trees) < amount:
        one, other = (trees[index] for index in rng.integers(len(trees), size=2))
        trees += [grammar.mutate(one, rng), grammar.cross(one, other, rng)]
    return trees


TREES = evolved(eet.Grammar(max_size=41))


def test_known_operators_have_their_textbook_values():
    rng = np.random.default_rng(1)
    a, b, c = (POPULATION[rng.integers(12, size=7)] for _ in range(3))
    assert value(RAND_1) == pytest.approx(a + 0.5 * (b - c))
    towards = (
        "move",
        "current",
        ("scale", ("over", "spent", "left"), ("difference", "best", "current")),
    )
    assert value(towards) == pytest.approx(X + 3 / 7 * (POPULATION[0] - X))
    assert {tuple(x) for x in value("top")} == {tuple(x) for x in POPULATION[:3]}
    assert formula(RAND_1) == "random1 + 0.5 * (random2 - random3)"


@pytest.mark.parametrize(
    ("primitives", "max_size"),
    [
        (PRIMITIVES, 25),
        (PRIMITIVES, 4),
        (("random", "move", "difference"), 13),
        (("best", "move", "scale"), 9),
    ],
)
def test_variation_keeps_to_the_grammar_and_reaches_all_of_it(primitives, max_size):
    trees = evolved(eet.Grammar(primitives, max_size))
    used = {name_of(part) for tree in trees for _, part in subtrees(tree)}
    assert used <= set(primitives)
    assert max_size < 10 or used == set(primitives)
    assert max(map(size_of, trees)) <= max_size
    assert all(value(tree).shape == X.shape for tree in trees)


def test_no_expression_can_tell_where_the_origin_is():
    for tree in TREES:
        if np.isfinite(plain := value(tree)).all():
            assert value(tree, shift=8.0) - 8 == pytest.approx(plain, rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("host", ["eet:de", "eet:ga"])
def test_the_written_function_equals_the_tree_bit_for_bit(host):
    signed = ("move", "best", ("scale", ("plus", -0.5, ("over", 1e-07, -2.0)), "gauss"))
    for tree in (signed, *TREES):
        scope, expected = {}, value(tree)
        exec(python_file(tree, host), scope)
        with np.errstate(all="ignore"):
            found = scope["mutate"](X, np.random.default_rng(1), problem(), POPULATION)
        expected = expected.clip(problem().xl, problem().xu) if host == "eet:ga" else expected
        assert np.array_equal(found, expected, equal_nan=True)


class SameDraws:
    """Each kind of draw always gives the same, so that dropping one does not move the others."""

    def __getattr__(self, name):
        return getattr(np.random.default_rng(3), name)


def test_simplifying_changes_no_value_and_adds_nothing():
    shortened = 0
    for tree in TREES:
        plain = simplified(tree)
        assert eet.Grammar().allows(plain)
        assert (simplified(plain), size_of(plain) <= size_of(tree)) == (plain, True)
        if np.isfinite(before := value(tree, SameDraws())).all():
            assert value(plain, SameDraws()) == pytest.approx(before)
        shortened += size_of(plain) < size_of(tree)
    assert shortened > 20


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        (("difference", "best", "best"), "current"),
        (("difference", "best", "current"), "best"),
        (("difference", "random", "random"), "current + (random1 - random2)"),
        (
            ("scale", 0.1, ("scale", ("times", "left", 3.0), "gauss")),
            "current + 0.3 * left * gauss",
        ),
        (
            ("sum", ("scale", 0.0, "gauss"), ("scale", ("plus", 0.5, 0.5), "cauchy")),
            "current + cauchy",
        ),
        (("scale", ("over", 1.0, 0.0), "gauss"), "current + 1.0 / 0.0 * gauss"),
    ],
)
def test_what_is_simplified(step, expected):
    assert formula(simplified(("move", "current", step))) == expected


def nested(depth):
    tree = "best"
    for _ in range(depth):
        tree = ["move", tree, "gauss"]
    return tree


@pytest.mark.parametrize(
    ("tree", "words"),
    [
        (["move", "best", "gaus"], "no primitive 'gaus'.\n  Did you mean 'gauss'"),
        ("__import__('os')", "there is no primitive"),
        (["move", "best", "best"], "gives a point where a step is needed"),
        (["move", "best"], "is not an expression"),
        (["move", "best", ["scale", float("nan"), "gauss"]], "is not an expression"),
        (["move", "best", ["scale", 10**400, "gauss"]], "is not an expression"),
        (["move", "best", ["scale", True, "gauss"]], "is not an expression"),
        (["move", "top", "gauss"], "'top' is not among the chosen"),
        (nested(5000), "more than 99"),
    ],
)
def test_a_bad_expression_is_refused_with_its_cause(tree, words):
    with pytest.raises(eet.InputError) as error:
        eet.Grammar(set(PRIMITIVES) - {"top"}).checked(tree, "here")
    assert words in str(error.value)


def test_evolution_gets_nearer_to_a_hidden_operator_than_random_expressions_do():
    hidden = (
        "move",
        "current",
        ("sum", ("scale", 0.6, ("difference", "best", "current")), ("scale", 0.3, "gauss")),
    )

    def distance_reached(make, seed):
        proposer, trees, errors = (
            make(eet.Grammar(max_size=25), np.random.default_rng(seed)),
            [],
            [],
        )
        for _ in range(20):
            trees += proposer.ask(20)
            errors += [np.abs(value(x) - value(hidden)).mean() for x in trees[-20:]]
            proposer.tell(trees, np.argsort(np.argsort(errors)) / len(errors))
        assert len({simplified(tree) for tree in trees}) == len(trees)
        return np.nanmin(errors)

    evolution, chance = (
        [distance_reached(x, n) for n in range(4)] for x in (GeneticProgramming, RandomExpressions)
    )
    assert np.median(evolution) < np.median(chance) / 2
