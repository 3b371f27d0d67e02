"""Which measures each problem gets, and whether it can have them."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from eet_bench.config.budgets import budget_of
from eet_bench.config.schema import BudgetTable, Config, MeasureTable, ProblemTable
from eet_bench.config.validation import Origin, validated
from eet_bench.measures.built_in import MEASURES, natural_measure
from eet_bench.measures.indicators import REFERENCE_POINT, require_hypervolume
from eet_bench.measures.own import OwnValues, recorded_measure
from eet_bench.measures.scoring import Measure, Need, Scorer
from eet_bench.model.budget import UNLIMITED
from eet_bench.model.curves import SOLVED
from eet_bench.model.errors import InputError
from eet_bench.model.json import to_json
from eet_bench.model.notes import on_problem
from eet_bench.model.numbers import count
from eet_bench.model.seeds import digest
from eet_bench.model.text import slug
from eet_bench.problems.facts import ProblemFacts
from eet_bench.usercode.identity import identify
from eet_bench.usercode.loading import find
from eet_bench.usercode.options import load


def measure_tables(config: Config, origin: Origin) -> list[MeasureTable]:
    """Return each item of `measure` as a table with a name, unless it follows the problem."""
    given, where = config.experiment.measure, origin.setting("experiment")
    if given is None:
        return [MeasureTable()]
    tables = [_as_table(x, origin) for x in (given if isinstance(given, list) else [given])]
    if not tables:
        raise InputError(where, "measure is an empty list.", "Name a measure, or remove the key.")
    # File systems and TeX's labels see fewer differences than Python does.
    names = Counter(slug(str(table.name)) for table in tables)
    if twins := [table.name for table in tables if names[slug(str(table.name))] > 1]:
        fix = 'Remove one, or write it as a table with a name: { use = ..., name = "other" }.'
        raise InputError(where, f"two measures would be called '{twins[0]}'.", fix)
    return tables


def _as_table(item: object, origin: Origin) -> MeasureTable:
    keys = item if isinstance(item, dict) else {"use": item}
    table = validated(MeasureTable, keys, origin, "experiment", "measure")
    if not ((isinstance(table.use, str) and table.use) or callable(table.use)):
        fix = 'Write a name such as "error", or a table with `use`: { use = "error", cutoff = 9 }.'
        raise InputError(origin.setting("experiment"), f"a measure cannot be {item!r:.60}.", fix)
    if table.target is not None and table.target_error is not None:
        what = "a measure has both target and target_error."
        raise InputError(origin.setting("experiment"), what, "Remove one.")
    if table.cutoff and table.seconds:
        what = "a measure has both cutoff and seconds."
        raise InputError(origin.setting("experiment"), what, "Remove one.")
    target = table.target_error if table.target is None else table.target
    parts = [str(to_json(table.use)).rpartition(":")[2]]
    parts += [] if target is None else [f"{target:g}"]
    parts += [] if table.scaled else ["unscaled"]
    parts += [f"at_{slug(str(table.cutoff))}"] if table.cutoff else []
    if table.seconds:
        parts += [
            f"at_{slug(table.seconds) if isinstance(table.seconds, str) else f'{table.seconds:g}'}s"
        ]
    return table.model_copy(update={"name": table.name or "_".join(parts)})


def own_functions(config: Config, origin: Origin) -> dict[str, str]:
    """Load each measure that is a function, and return a hash of its code, by name."""
    hashes, where = {}, origin.setting("experiment")
    for table in measure_tables(config, origin):
        is_named = isinstance(table.use, str) and ":" in table.use
        if is_named or callable(table.use):
            target = find(table.use, origin.folder, where) if is_named else table.use
            if not callable(load(target)):
                fix = "Write it as def measure(run), and return one number."
                raise InputError(where, f"the measure {table.name} is not a function.", fix)
            hashes[str(table.name)] = digest(identify({"use": target}).record())[:12]
    return hashes


@dataclass(frozen=True, slots=True, kw_only=True)
class Measuring:
    config: Config
    origin: Origin
    uncounted: Sequence[str]  # The algorithms that report their own result.
    functions: Mapping[str, str]  # As `own_functions` gives them.
    values: OwnValues = field(default_factory=OwnValues)
    floor: float = SOLVED

    def scorers(self, problems: Mapping[str, ProblemFacts]) -> list[dict[str, Scorer]]:
        """Return, for each measure, its scorer on each problem."""
        found = []
        for table in measure_tables(self.config, self.origin):
            measure = None if table.use is None else self._measure(table)
            found.append({k: self._scorer(table, measure, k, x) for k, x in problems.items()})
        return found

    @property
    def _where(self) -> str:
        return self.origin.setting("experiment")

    def _measure(self, table: MeasureTable) -> Measure:
        name = str(table.name)
        if name in self.functions:
            measure = self.values.measure(
                name, self.functions[name], partial(self._function, table), self._where
            )
        elif table.use not in MEASURES:
            measure = recorded_measure(table.use, MEASURES, self._where)
        elif table.maximize is None:
            return MEASURES[table.use]
        else:
            what = f"{table.use} has its own direction, so maximize does not apply."
            raise InputError(self._where, what, "Remove it from the measure's table.")
        if table.maximize is None:
            return measure
        return replace(measure, direction="maximize" if table.maximize else "minimize")

    def _function(self, table: MeasureTable) -> Any:
        if callable(table.use):
            return table.use
        if ":" not in table.use:
            what = f"the measure {table.name} was a Python object, and some runs lack its value."
            raise InputError(self._where, what, "Repeat the call that made this folder.")
        return find(table.use, self.origin.folder, self._where).load()

    def _scorer(
        self, table: MeasureTable, measure: Measure | None, problem: str, facts: ProblemFacts
    ) -> Scorer:
        config, experiment = self.config, self.config.experiment
        written = config.problems.get(facts.table, ProblemTable())
        has_optimum = written.optimum is not None or (facts.has_optimum and not self.uncounted)
        measure = measure or natural_measure(facts, has_optimum=has_optimum)
        target = experiment.target if written.target is None else written.target
        has_own_target = (table.target, table.target_error) != (None, None)
        if has_own_target and not (Need.TARGET in measure.needs or measure.penalty):
            what = f"a target would have no effect on {measure.name}."
            raise InputError(self._where, what, "Remove it from the measure's table.")
        if not table.scaled and Need.REFERENCE_FRONT not in measure.needs:
            what = f"scaled would have no effect on {measure.name}."
            raise InputError(self._where, what, "Remove it from the measure's table.")
        point = experiment.reference_point
        if isinstance(point, list) and facts.n_obj not in (1, len(point)):
            what = f"reference_point does not fit the {facts.n_obj} objectives of {problem}."
            raise InputError(self._where, what, "Give one number for all, such as 1.1.")
        if measure.name == "hypervolume":
            require_hypervolume(facts.n_obj)
        given = None if table.seconds else table.cutoff or experiment.cutoff
        cutoff = budget_of(problem, given, facts, self._where) if given else UNLIMITED
        scorer = Scorer(
            measure=measure,
            name=table.name or measure.name,
            budget=budget_of(problem, written.budget or config.budget, facts, self.origin.name),
            until=budget_of(problem, BudgetTable(seconds=table.seconds), facts, self._where)
            if table.seconds
            else UNLIMITED,
            timeout=experiment.timeout,
            objective_maximized=facts.maximize,
            instances=len(facts.instance_names) if facts.instances else 0,
            cutoff=cutoff.evaluations,
            cutoff_formula=cutoff if cutoff.formula else UNLIMITED,
            interval=facts.protocol.interval(facts.dimension) if facts.protocol else 0,
            optimum=written.optimum,
            best_known=facts.best_known,
            floor=self.floor,
            target=table.target if has_own_target else target,
            target_error=table.target_error if has_own_target else experiment.target_error,
            tolerance=table.tolerance,
            front=experiment.front,
            is_scaled=table.scaled,
        )
        if obstacle := _obstacle(scorer, facts, self.uncounted):
            what = f"{scorer.name} cannot be measured{on_problem(problem)}: {obstacle[0]}."
            raise InputError(self._where, what, obstacle[1])
        _check_objectives(written, facts, config, self.origin)
        return scorer


def _check_objectives(
    table: ProblemTable, facts: ProblemFacts, config: Config, origin: Origin
) -> None:
    where, names = origin.at("problems", facts.table), table.objective_names
    if names is not None and not 1 < len(set(names)) == len(names) == facts.n_obj:
        what = f"objective_names does not fit its {count(facts.n_obj, 'objective')}."
        raise InputError(where, what, "Where there are several, give each a name of its own.")
    has_own_scale = table.ideal or config.experiment.reference_point != REFERENCE_POINT
    if has_own_scale and config.scale == "platemo" and facts.n_obj > 1:
        what = "PlatEMO's scale takes no ideal, nadir or reference_point."
        raise InputError(where, what, 'Remove them, or set scale = "unit" under [experiment].')
    corners = [corner for corner in (table.ideal, table.nadir) if corner is not None]
    sign = -1 if facts.maximize else 1
    if corners and (
        [len(corner) for corner in corners] != [facts.n_obj] * 2
        or any(sign * low >= sign * high for low, high in zip(*corners, strict=True))
    ):
        fix = f"Give both, with {facts.n_obj} numbers each, and the ideal better in every one."
        raise InputError(where, "ideal and nadir do not fit.", fix)


def _obstacle(
    scorer: Scorer, facts: ProblemFacts, uncounted: Sequence[str]
) -> tuple[str, str] | None:
    """Return why the problem cannot have this measure, and the fix."""
    needs, cutoff, budget = scorer.needs, scorer.cutoff, scorer.budget
    if needs(Need.VALUE) and facts.n_obj > 1:
        names = [x.name for x in MEASURES.values() if Need.FRONT in x.needs]
        return "it has several objectives", f"Use one of: {', '.join(names)}."
    if needs(Need.FRONT) and facts.n_obj == 1:
        return "it has one objective", "Remove it from measure."
    instances = facts.instance_names or [""]
    if any((scorer.cutoff_on(x) or 0) > (budget.on(x).evaluations or math.inf) for x in instances):
        return f"its cutoff is beyond the budget of {budget}", "Lower cutoff, or raise budget."
    if budget.seconds and any(
        (scorer.until.on(x).seconds or 0) > (budget.on(x).seconds or 0) for x in instances
    ):
        return f"its seconds are beyond the budget of {budget}", "Lower them, or raise budget."
    if scorer.until and (
        needs(Need.WHOLE_RUN | Need.FRONT | Need.HORIZON) or scorer.measure.is_time_to_target
    ):
        return "it is not known at a time", "Remove seconds."
    if scorer.measure.penalty and not (scorer.timeout or budget.seconds):
        return "there is no limit on a run's time", "Set timeout under [experiment], in seconds."
    if cutoff and (needs(Need.WHOLE_RUN) or (facts.n_obj > 1 and not needs(Need.FRONT))):
        fix = "Remove cutoff, or give it only to the measures that it is for."
        return "it is known only for a whole run, and not at a cutoff", fix
    if (scorer.reads_traces or needs(Need.FRONT)) and (uncounted or not facts.counted):
        fix = "Let each function take `problem` and evaluate it, or return the measure itself."
        return "that needs every evaluation to pass through the harness", fix
    if needs(Need.TARGET) and scorer.target is None and scorer.target_error is None:
        return "there is no target", "Set target, or target_error for a distance from the optimum."
    if budget.seconds and (cutoff or needs(Need.HORIZON)):
        return (
            "timed runs make unequally many evaluations",
            "Use seconds in place of cutoff, or a budget of evaluations.",
        )
    if needs(Need.FEASIBLE_START) and facts.constrained:
        return "a run has no value until it is feasible", "Use aocc or time_to_target."
    if scorer.maximize is None and facts.maximize:
        fix = f'Write it as {{ use = "{scorer.measure.name}", maximize = true }}, or false.'
        return "the problem is maximised, and the measure need not be", fix
    return _lack_of_optimum(scorer, is_known=facts.has_optimum and not uncounted)


def _lack_of_optimum(scorer: Scorer, *, is_known: bool) -> tuple[str, str] | None:
    stated = [*scorer.best_known.values(), *([] if scorer.optimum is None else [scorer.optimum])]
    if scorer.best_known and scorer.optimum is not None:
        return "it has both optimum and best_known", "Remove one."
    if scorer.needs(Need.BEST_KNOWN) and not stated:
        return "its best known values are not given", 'Add best_known = "best.csv" to its table.'
    if scorer.needs(Need.BEST_KNOWN) and not all(stated):
        return "a best known value is 0", 'Set measure = "error".'
    aims = scorer.needs(Need.TARGET) or (scorer.measure.penalty and scorer.has_target)
    aims_at_error = aims and scorer.target is None
    if (scorer.needs(Need.OPTIMUM) or aims_at_error) and not (stated or is_known):
        return "its optimum is not known", "Give optimum in the problem's table."
    return None
