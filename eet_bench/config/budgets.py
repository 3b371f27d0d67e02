"""The budget of a run on each problem, which may be a formula in the problem's attributes."""

from eet_bench.config.schema import BudgetKey, BudgetTable
from eet_bench.model.budget import Budget
from eet_bench.model.errors import InputError
from eet_bench.problems.facts import ProblemFacts
from eet_bench.sensitivity.conditions import parse_condition

_MOST_SECONDS, _MOST_EVALUATIONS = 1e7, 1e15


def attributes_in(given: BudgetKey | float | None, where: str) -> set[str]:
    """Return those that a budget, or a measure's `cutoff` or `seconds`, needs of each instance."""
    formula = (given.seconds or given.evaluations) if isinstance(given, BudgetTable) else given
    return parse_condition(formula, where).names if isinstance(formula, str) else set()


def budget_of(problem: str, given: BudgetKey | None, facts: ProblemFacts, where: str) -> Budget:
    if given is None:
        return Budget(facts.protocol.budget if facts.protocol else None)
    table = given if isinstance(given, BudgetTable) else BudgetTable(evaluations=given)
    amount = table.seconds or table.evaluations
    if table.per_variable and facts.dimension:
        amount = table.per_variable * facts.dimension
    elif table.per_variable and "n_var" in facts.attributes:
        amount = f"{table.per_variable} * n_var"
    if amount is None:
        what = f"the budget is per variable, but those of {problem or 'the problem'} are not known."
        raise InputError(where, what, "Give its table a budget of its own, as a number.")
    is_timed = table.seconds is not None
    if not isinstance(amount, str):
        return Budget(seconds=amount) if is_timed else Budget(int(amount))
    each = _amounts(amount, problem, facts, where, is_timed=is_timed)
    most, differing = max(each.values()), each if len(set(each.values())) > 1 else {}
    return Budget(None if is_timed else int(most), most if is_timed else None, amount, differing)


def _amounts(
    text: str, problem: str, facts: ProblemFacts, where: str, *, is_timed: bool
) -> dict[str, float]:
    formula, amounts = parse_condition(text, where), {}
    for instance in map(str, facts.instance_names or [""]):
        value = formula.number({k: x.get(instance) for k, x in facts.attributes.items()})
        amount = value and (round(value, 9) if is_timed else round(value))
        if not (amount and 0 < amount <= (_MOST_SECONDS if is_timed else _MOST_EVALUATIONS)):
            place = instance or problem or "a study without problems"
            what = f"'{text:.60}' gives {'no number' if value is None else value} on {place}."
            raise InputError(where, what, "It must give a positive time, or at least 1 evaluation.")
        amounts[instance] = amount
    return amounts
