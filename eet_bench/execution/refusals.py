"""Results that cannot count as they were given. One such run stops the study."""

import numpy as np

from eet_bench.measures.scoring import Scorer
from eet_bench.model.runs import RunResult
from eet_bench.model.samples import Precision

_SINGLE_PRECISION, _NEAR_ZERO = 1e-6, 1e-8
NO_POPULATION = (
    "held no final population, and all that it evaluated would flatter it. Return its final "
    'solutions, call problem.hold_population(X) in each generation, or set front = "archive".'
)
_BY_LAPSE = {
    "unevaluated": "takes `problem`, never evaluated it, and returned a number. Call problem(x) "
    "on each solution, or return the best solution.",
    "returned": "returned a number that beats all that it evaluated. Call problem(x) on each new "
    "best solution, or return that solution in place of the number.",
    "unclocked": "spent CPU time in other processes, which could not be counted as it ran. Wait "
    "for them to end before each evaluation, or use a budget of evaluations and a measure that is "
    "no CPU time.",
}


def refusal(result: RunResult, scorer: Scorer, optimum: float | None) -> str:
    """Return why the run is refused, to follow its name. `optimum` is proven, if given."""
    if reason := _BY_LAPSE.get(result.lapse):
        return reason
    if scorer.front == "final" and result.front and result.population == 0:
        return NO_POPULATION
    if optimum is None or result.evaluations or result.value is None or result.censored:
        return ""
    lead = result.value - optimum if scorer.objective_maximized else optimum - result.value
    if lead <= _SINGLE_PRECISION * abs(optimum) + _NEAR_ZERO:
        return ""
    # Either may have been rounded when it was written down.
    steps = (
        Precision.of([x]).steps(np.array([float(x)]))[0] for x in (optimum, result.printed or 0)
    )
    if lead <= sum(steps) / 2:
        return ""
    return (
        f"reported {result.value:.12g}, which is beyond the optimum of {optimum:.12g}. Check what "
        "it reports. If that value is only the best known, give it as best_known."
    )
