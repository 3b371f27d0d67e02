"""Constraints, for optimisers that only see a cost."""

import numpy as np
import pytest
from pymoo.problems import get_problem

from tests.contracts.test_libraries import NEVERGRAD, SPEC, code_of, run_of
from tests.support import ROOT


class TestConstraints:
    """G6 is feasible on 0.007% of its box, and its optimum is -6961.81."""

    X = np.array([[15.05, 5], [14.095, 0.85], [15.2, 5], [13, 0], [90, 90], [101, 0]])

    @pytest.fixture
    def problem(self):
        return code_of("eet:de", "pymoo:g6").task(SPEC).problem

    def test_the_infeasible_rank_last_by_violation(self, problem):
        F, constraints = get_problem("g6").evaluate(self.X[:5])
        violations = np.maximum(constraints, 0).sum(axis=1)
        assert (violations > 0).tolist() == [False, True, True, True, True]
        assert problem.violation(self.X).tolist() == [*violations, np.inf]
        assert problem.cost(self.X).argsort().tolist() == [*violations.argsort(), 5]
        assert problem(self.X[:5]).tolist() == F[:, 0].tolist()
        assert problem.cost(self.X[0]) == F[0, 0]

    def test_both_numbers_cost_one_evaluation(self, problem):
        counts = []
        a, b = self.X[:2]
        asked = (problem, a), (problem.violation, a), (problem.violation, b), (problem.cost, b)
        for ask, x in (*asked, (problem.cost, b)):
            ask(x)
            counts.append(problem.evaluations)
        assert counts == [1, 1, 2, 2, 3]

    def test_without_constraints_only_the_illegal_violate(self):
        problem = code_of("eet:de").task(SPEC).problem
        assert problem.violation([[0, 1, 0, 0], [6, 1, 0, 0]]).tolist() == [0, np.inf]
        assert problem.evaluations == 0

    @pytest.mark.parametrize(
        "use",
        [
            "scipy:differential_evolution",
            f"{ROOT}/problems/optimisers.py:deap_ga",
            pytest.param("nevergrad:TwoPointsDE", marks=NEVERGRAD),
        ],
    )
    def test_a_wrapper_finds_the_feasible_region(self, use):
        assert -6962 < run_of(code_of(use, "pymoo:g6", budget=1500)).value < -2000
