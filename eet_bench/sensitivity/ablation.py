"""Which changes bring the gain? A greedy path from the default to the tuned setting.

After Fawcett and Hoos (2016). Some runs choose each step, and fresh ones then value it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from eet_bench.core.strata import Strata
from eet_bench.model.procedures import Procedure, together
from eet_bench.model.runs import Setting
from eet_bench.sensitivity.candidates import Candidate, scored
from eet_bench.sensitivity.findings import AblationStep
from eet_bench.sensitivity.scoring import duels, gain_percent, mean_ranks
from eet_bench.sensitivity.tunable import UNTUNED, Tunable

MOST_STEPS = 8  # The last one takes all the changes that are left.


def most_runs(parameters: int, looks: Sequence[int]) -> int:
    """On each training problem."""
    steps = min(parameters, MOST_STEPS)
    return sum(parameters - n for n in range(steps - 1)) * looks[0] + (steps + 1) * looks[-1]


def ablation_path(
    tunable: Tunable, best: Candidate, looks: Sequence[int]
) -> Procedure[list[AblationStep]]:
    if not best.setting:
        return []
    path: list[Setting] = [UNTUNED]
    while len(path) < MOST_STEPS and (options := list(_next_settings(tunable, path, best.setting))):
        stream = f"ablation.{len(path)}"
        tried = [
            replace(best, setting=x, stage=f"{stream}.{n}", stream=stream, rounds=[])
            for n, x in enumerate(options, start=1)
        ]
        yield from together([x.extend(looks[0]) for x in tried])
        ranks = mean_ranks(scored(tried, slice(None)), len(tried), best.problems, by_seed=True)
        path.append(options[ranks.argmin()])
    path.append(best.setting)
    valued = [replace(best, setting=x, stage=f"path.{n}", rounds=[]) for n, x in enumerate(path)]
    runs = yield from together([x.reach(looks[-1]) for x in valued])
    steps = []
    for (old, before), (new, after) in pairwise(zip(path, runs, strict=True)):
        parts = [duels(after[x.name], before[x.name], x) for x in best.problems]
        root = Strata.joined([x.strata for x in parts]) if parts[1:] else parts[0].cliff
        steps.append(
            AblationStep(
                changes={k: x for k, x in new.items() if tunable.values_in(old).get(k) != x},
                delta=root.delta,
                delta_ci=root.interval(best.problems[0].policy.alpha),
                gain_percent=gain_percent(runs[0], after, best.problems),
            )
        )
    return steps


def _next_settings(tunable: Tunable, path: Sequence[Setting], goal: Setting) -> Iterator[Setting]:
    """With one more of the goal's values, short of the goal itself."""
    space, now = tunable.space, tunable.values_in(path[-1])
    unknown = {p.name for p in space.parameters if p.given(now)} - now.keys()
    for name in (x for x in goal if x in unknown or now.get(x, goal[x]) != goal[x]):
        switched_on = {k: x for k, x in goal.items() if k not in unknown}
        setting = space.active_part({**switched_on, **now, name: goal[name]})
        # Only a value that the default had may be outside its range.
        fits = all(
            p.holds(setting[p.name]) or not (p.ends or p.name == name)
            for p in space.active(setting)
        )
        if fits and name in setting and setting != goal and space.allows(setting):
            yield setting
