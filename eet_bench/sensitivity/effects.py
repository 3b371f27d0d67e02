"""Which parameters of a grid matter, by the same analysis as a tuning's importance."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations, product

import numpy as np
from scipy import special

from eet_bench.model.samples import Floats, Sample
from eet_bench.sensitivity.importance import apportioned, influence, interactions
from eet_bench.sensitivity.parameters import Parameter
from eet_bench.suite.grid import Grid
from eet_bench.suite.ranks import shares_beaten


@dataclass(frozen=True)
class ParameterGrid:
    algorithm: str
    levels: Mapping[str, tuple[str, ...]]  # By parameter, the labels of its values.

    @cached_property
    def members(self) -> dict[str, dict[str, str]]:
        """By the name of each algorithm that it makes, in the order of `itertools.product`."""
        settings = (dict(zip(self.levels, x, strict=True)) for x in product(*self.levels.values()))
        return {f"{self.algorithm}[{','.join(map('='.join, x.items()))}]": x for x in settings}

    @property
    def short_names(self) -> dict[str, str]:
        bare = {x: re.sub(r"^[\w./-]+:", "", x) for own in self.levels.values() for x in own}
        bare = bare if len(set(bare.values())) == len(bare) else {x: x for x in bare}
        return {
            name: f"{self.algorithm}({', '.join(bare[x] for x in setting.values())})"
            for name, setting in self.members.items()
        }


@dataclass(frozen=True, slots=True, kw_only=True)
class Effect:
    algorithm: str
    parameters: tuple[str, ...]  # One, or two for an interaction.
    share: float  # Of the variance of the runs' ranks. 0 unless it is detected.
    detected: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class GridStudy:
    grid: ParameterGrid
    effects: Sequence[Effect]
    runs: int  # The most of one setting on one problem.
    # With an axis for each parameter: the mean share of the grid's runs that a setting's runs beat.
    means: Floats = field(repr=False)
    variances: Floats = field(repr=False)  # Of those means.

    def averaged(self, *parameters: str) -> Floats:
        """Return the means over the other parameters."""
        return np.asarray(self.means.mean(axis=self._other_axes(parameters)))

    def half_widths(self, parameter: str, alpha: float) -> Floats:
        summed = self.variances.sum(axis=self._other_axes([parameter]))
        settings = self.means.size / len(summed)
        return np.asarray(-special.ndtri(alpha / 2) * np.sqrt(summed) / settings)

    def _other_axes(self, parameters: Sequence[str]) -> tuple[int, ...]:
        return tuple(i for i, name in enumerate(self.grid.levels) if name not in parameters)


def study_of(grid: ParameterGrid, results: Grid, alpha: float) -> GridStudy:
    """`results` must hold only runs that were made whatever they showed.

    Half of alpha is shared by the parameters, and half by their pairs.
    """
    problems = [p for p in results.problems if all((x, p) in results.cells for x in grid.members)]
    by_problem = [
        shares_beaten([_in_blocks(results, name, p) for name in grid.members], results.rules[p])
        for p in problems
    ]
    ranks = np.concatenate([x for own in by_problem for x in own])
    settings = [
        setting
        for own in by_problem
        for setting, runs in zip(grid.members.values(), own, strict=True)
        for _ in runs
    ]
    parameters = [Parameter(name=k, kind="choice", choices=x) for k, x in grid.levels.items()]
    alone = {p.name: influence(p, settings, ranks, alpha / 2 / len(parameters)) for p in parameters}
    shares, pairs, _ = apportioned(
        alone, interactions(parameters, alone, settings, ranks, alpha / 2)
    )
    found: dict[tuple[str, ...], float] = {(k,): shares[k] for k, x in alone.items() if x.detected}
    found |= {x.parameters: x.share for x in pairs}
    shape = [len(x) for x in grid.levels.values()]
    means = np.mean([[x.mean() for x in own] for own in by_problem], axis=0)
    variances = np.mean([[x.var(ddof=1) / len(x) for x in own] for own in by_problem], axis=0)
    return GridStudy(
        grid=grid,
        effects=[
            Effect(
                algorithm=grid.algorithm, parameters=x, share=found.get(x, 0.0), detected=x in found
            )
            for size in (1, 2)
            for x in combinations(grid.levels, size)
        ],
        runs=max(len(own[0]) for own in by_problem),
        means=means.reshape(shape),
        variances=variances.reshape(shape) / len(problems),
    )


def _in_blocks(results: Grid, name: str, problem: str) -> Sample:
    """Runs of one number that share a seed or an instance are ranked among themselves."""
    own = results.cells[name, problem]
    return replace(own, instances=np.arange(len(own))) if problem in results.paired else own
