from itertools import combinations, product

import numpy as np
import pytest
from scipy import optimize

from eet_bench import InputError
from eet_bench.config.instances import best_known
from eet_bench.problems.suites.knapsack import parse_knapsacks
from eet_bench.problems.suites.qaplib import parse_qaplib
from eet_bench.problems.suites.tsplib import parse_tsplib
from tests.support import ROOT, public


def cost(source, solution):
    return source.build(1).evaluate(np.array([solution]))["F"][0]


def shortest_tour(tour):
    """Held and Karp's exact method."""
    n = len(tour.data) - 1
    distance = tour.distance(*np.indices((n + 1, n + 1)))
    best, before = np.full((2**n, n), np.inf), np.zeros((2**n, n), dtype=int)
    best[2 ** np.arange(n), np.arange(n)] = distance[n, :n]
    for size in range(2, n + 1):
        masks = np.array(
            [sum(1 << city for city in chosen) for chosen in combinations(range(n), size)]
        )
        for last in range(n):
            ending = masks[masks >> last & 1 == 1]
            lengths = best[ending ^ 1 << last] + distance[:n, last]
            best[ending, last], before[ending, last] = lengths.min(axis=1), lengths.argmin(axis=1)
    mask, order = 2**n - 1, [n, int((best[-1] + distance[:n, n]).argmin())]
    while len(order) <= n:
        order.append(before[mask, order[-1]])
        mask ^= 1 << order[-2]
    return order


@pytest.mark.parametrize(("name", "optimum"), [("burma14", 3323), ("gr17", 2085)])
def test_published_tour_lengths(name, optimum):
    tour = parse_tsplib(public(f"tsplib/{name}.tsp").read_text(), name)
    assert cost(tour, shortest_tour(tour)) == optimum


def test_nug12s_published_permutation():
    order = [
        int(word) - 1
        for word in public("qaplib/solution.txt").read_text().replace(",", " ").split()[-12:]
    ]
    assert cost(parse_qaplib(public("qaplib/nug12.txt").read_text(), "nug12"), order) == 578


def test_a_published_list_of_items_has_its_optimum():
    (problem,) = parse_knapsacks(public("knapsack/f1_l-d_kp_10_269").read_text(), "f1")
    every = problem.build(0).evaluate(np.array(list(product((0, 1), repeat=10))))
    assert every["F"][every["G"][:, 0] <= 0].max() == 295


def test_a_best_known_value_may_have_a_remark(tmp_path):
    (path := tmp_path / "solutions").write_text("a280 : 2579\ndsj1000 : 18660188 (CEIL_2D)\n")
    assert best_known(path, ["dsj1000.tsp"]) == {"dsj1000.tsp": 18660188}
    published = best_known(public("tsplib/solutions"), ["burma14", "gr17", "berlin52"])
    assert list(published.values()) == [3323, 2085, 7542]


def test_published_knapsack_optima():
    problems = parse_knapsacks(public("orlib/mknap1.txt").read_text(), "mknap1")
    assert [x.optimum for x in problems] == [3800, 8706.1, 4015, 6120, 12400, 10618, 16537]
    for x in problems[:5]:
        solved = optimize.milp(
            -x.profits, integrality=1, bounds=(0, 1), constraints=(x.weights, -np.inf, x.capacities)
        )
        assert cost(x, solved.x.round()) == x.optimum


@pytest.mark.parametrize(
    ("metric", "length"), [("EUC_2D", 10 + 10 + 14), ("CEIL_2D", 10 + 10 + 15), ("ATT", 4 + 4 + 5)]
)
def test_rounding_rules(metric, length):
    text = (
        f"DIMENSION : 3\nEDGE_WEIGHT_TYPE : {metric}\nNODE_COORD_SECTION\n1 0 0\n2 10 0\n3 0 10\n"
    )
    assert cost(parse_tsplib(text, "t"), [0, 1, 2]) == length


@pytest.mark.parametrize(
    ("layout", "numbers"),
    [
        ("FULL_MATRIX", "0 1 2 3 1 0 4 5 2 4 0 6 3 5 6 0"),
        ("UPPER_ROW", "1 2 3 4 5 6"),
        ("LOWER_COL", "1 2 3 4 5 6"),
        ("LOWER_ROW", "1 2 4 3 5 6"),
        ("UPPER_COL", "1 2 4 3 5 6"),
        ("UPPER_DIAG_ROW", "0 1 2 3 0 4 5 0 6 0"),
        ("LOWER_DIAG_ROW", "0 1 0 2 4 0 3 5 6 0"),
    ],
)
def test_matrix_layouts(layout, numbers):
    text = (
        f"DIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {layout}\n"
        f"EDGE_WEIGHT_SECTION\n{numbers}"
    )
    assert parse_tsplib(text, "t").data.tolist() == [
        [0, 1, 2, 3],
        [1, 0, 4, 5],
        [2, 4, 0, 6],
        [3, 5, 6, 0],
    ]


@pytest.mark.parametrize(
    ("parse", "name"),
    [
        (parse_tsplib, "towns20.tsp"),
        (parse_qaplib, "offices9.dat"),
        (parse_knapsacks, "cargo25.txt"),
    ],
)
def test_a_damaged_file_gets_its_line_and_the_cause(parse, name):
    lines = (ROOT / "problems/instances" / name).read_text().splitlines()
    at = len(lines) - 2
    with pytest.raises(InputError, match=rf"{name}, line {at + 1}: '\d+O' is not a number"):
        parse("\n".join([*lines[:at], lines[at] + "O", *lines[at + 1 :]]), name)
    with pytest.raises(InputError, match=rf"{name}, line {at}: .*end"):
        parse("\n".join(lines[:at]), name)
