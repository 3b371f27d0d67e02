"""The figures by the names that `Study.plot` takes. Each can be drawn on one pair of axes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eet_bench.model.errors import InputError, suggest
from eet_bench.report.figures import across, style
from eet_bench.report.figures import across as anytime
from eet_bench.report.figures import instances as by_instance
from eet_bench.report.figures import problem as on_one
from eet_bench.report.figures import race as of_many
from eet_bench.report.figures.fronts import Fronts
from eet_bench.report.findings import Findings
from eet_bench.report.instances import Instance, are_times, instances_of
from eet_bench.report.sections.answer import quantity_of
from eet_bench.report.sections.decisions import looks_of
from eet_bench.report.sections.signs import Signs
from eet_bench.report.sides import from_subject, of_subject
from eet_bench.sensitivity.effects import GridStudy
from eet_bench.suite.across import MOST_PAIRS, Suite
from eet_bench.suite.anytime import Anytime, anytime_of
from eet_bench.suite.grid import Grid
from eet_bench.suite.overall import Overall

T = TypeVar("T")
_CURVES = "runs with traces, and a known optimum"


@dataclass(frozen=True, slots=True)
class _Plot:
    """Each method that draws returns the names for a legend."""

    axes: Axes
    findings: Findings
    name: str
    asked: str | None  # The problem.

    def box(self) -> Sequence[str]:
        on_one.strip(self.axes, self._grid, self._problem)
        self.axes.set_xlabel(quantity_of(self.findings))
        return ()

    def convergence(self) -> Sequence[str]:
        runs = self._traced(self._problem)
        on_one.convergence(self.axes, runs, self.findings.scorers[self._problem])
        return self._grid.algorithms

    def ecdf(self) -> Sequence[str]:
        """Over all the problems, unless one is asked for."""
        anytime.ecdf(self.axes, self._anytime(whole=self.asked is None).ecdf, self._grid.algorithms)
        return self._grid.algorithms

    def ert(self) -> Sequence[str]:
        anytime.running_times(self.axes, self._anytime(whole=False).ert, self._grid.algorithms)
        return self._grid.algorithms

    def budget(self) -> Sequence[str]:
        followed = self._need(self._suite.anytime, _CURVES).over_budget
        pairs = of_subject(self.findings, followed)
        anytime.over_budget(self.axes, pairs)
        return [f"{style.short(x.a, 11)} v. {style.short(x.b, 11)}" for x in pairs]

    def front(self) -> Sequence[str]:
        self.fronts.draw_medians(self.axes, list(self.fronts.places))
        return self._grid.algorithms

    def attainment(self) -> Sequence[str]:
        self.fronts.draw_surfaces(self.axes)
        return self._grid.algorithms

    def scaling(self) -> Sequence[str]:
        found, of_times = self._instances, are_times(self.findings)
        self._need({x.size for x in found} - {None}, "instances whose sizes are known")
        by_instance.scaling(self.axes, found, self._grid.algorithms, of_times=of_times)
        assert self.findings.setup is not None
        sizes = {self.findings.setup.problems[x.problem].size_name for x in found}
        quantity = quantity_of(self.findings) if of_times else "gap in percent"
        self.axes.set(xlabel=sizes.pop() if len(sizes) == 1 else "size", ylabel=quantity)
        return self._grid.algorithms

    def cactus(self) -> Sequence[str]:
        by_instance.cactus(self.axes, self._timed_instances, self._grid.algorithms)
        return self._grid.algorithms

    def scatter(self) -> Sequence[str]:
        names = self._grid.algorithms
        subject = Signs.of(self.findings).speaker or names[0]
        by_instance.scatter(self.axes, self._timed_instances, names, subject)
        return names if len(names) > 2 else ()

    def race(self) -> Sequence[str]:
        of_many.course(self.axes, self._need(self.findings.best, 'question = "best", or a grid'))
        return ()

    def effects(self) -> Sequence[str]:
        """On one pair of axes: the parameter that matters most."""
        study = self.grid_studies[0]
        name = max(study.effects, key=lambda x: (len(x.parameters) == 1, x.share)).parameters[0]
        of_many.main_effect(self.axes, study, name, self.findings.policy.alpha, named=False)
        return ()

    def grid(self) -> Sequence[str]:
        """On one pair of axes: the first two parameters."""
        of_many.heat_map(self.axes, *self.pairs[0])
        return ()

    def looks(self) -> Sequence[str]:
        found = [x for x in self.findings.comparisons if x.problem == self._problem and looks_of(x)]
        self._need(found, "comparisons that were made with interim analyses")
        on_one.draw_looks(self.axes, found, range(len(found)))
        self.axes.set_ylabel("Cliff's delta")
        return [f"{style.short(x.a)} against {style.short(x.b)}" for x in found]

    def overall(self) -> Sequence[str]:
        verdicts = self._need(self._suite.overall, "runs on several problems")
        across.overall_deltas(self.axes, _drawn_pairs(self.findings, verdicts))
        if stages := {x.stage for x in self.findings.comparisons} & {"default", "tuned"}:
            self.axes.set_xlabel(
                f"Cliff's delta {'before' if 'default' in stages else 'after'} tuning"
            )
        return ()

    def ranks(self) -> Sequence[str]:
        ranks = self._need(self._suite.mean_ranks, "several problems")
        across.critical_differences(self.axes, ranks, self._suite.critical_difference or 0)
        return ()

    def profiles(self) -> Sequence[str]:
        profiles = self._need(self._suite.profiles, "several problems")
        across.performance_profiles(self.axes, profiles)
        return list(profiles.distances)

    def _need(self, found: T | None, what: str) -> T:
        if not found:
            raise InputError("plot", f"'{self.name}' needs {what}, which this study lacks.")
        return found

    @property
    def _instances(self) -> list[Instance]:
        """Of all the problems, unless one is asked for."""
        found = instances_of(self.findings, self.asked and self._problem)
        return self._need(found, "a set of instance files")

    @property
    def _timed_instances(self) -> list[Instance]:
        self._need(are_times(self.findings), "a measure of time, such as par2")
        return self._instances

    @property
    def grid_studies(self) -> Sequence[GridStudy]:
        return self._need(self.findings.grid_studies, "an algorithm with a grid")

    @property
    def pairs(self) -> list[tuple[GridStudy, str, str]]:
        return self._need(of_many.pairs_in(self.grid_studies), "a grid of two parameters")

    @property
    def fronts(self) -> Fronts:
        scaled = [
            x
            for x in (self.findings, *self.findings.others)
            if getattr(x.scorers.get(self._problem), "scale", None)
        ]
        found = Fronts(self._need(scaled, "several objectives and an indicator")[0], self._problem)
        self._need(self.name != "attainment" or found.objectives == 2, "two objectives")
        return found

    @property
    def _grid(self) -> Grid:
        return self._need(self.findings.grid, "the runs of `run`, `design` or `compare`")

    @property
    def _suite(self) -> Suite:
        if self.asked is not None:
            raise InputError("plot", f"'{self.name}' is about all the problems.", "Remove problem.")
        return self._need(self.findings.suite, "several problems")

    @property
    def _problem(self) -> str:
        problems, asked = self._grid.problems, self.asked
        if asked is None and len(problems) == 1:
            return problems[0]
        # "F5" finds cec_f5_d10, if that is the only one with such a part.
        forms = {x: f"{x}_{self.findings.printed(x)}".lower().split("_") for x in problems}
        alike = [x for x in problems if str(asked).lower() in forms[x]]
        if asked in problems or len(alike) == 1:
            return asked if asked in problems else alike[0]
        what = (
            f"'{self.name}' needs a problem." if asked is None else f"'{asked}' is not one problem."
        )
        raise InputError("plot", what, suggest(asked or "", alike or problems))

    def _traced(self, problem: str) -> on_one.Runs:
        runs = on_one.traced(self.findings, self._grid, problem)
        scorer = self.findings.scorers.get(problem)
        self._need(
            any(on_one.has_course(x, scorer) for own in runs for x in own), "runs with traces"
        )
        return runs

    def _anytime(self, *, whole: bool) -> Anytime:
        if whole and self.findings.suite:
            return self._need(self.findings.suite.anytime, _CURVES)
        grid = self._grid if whole else replace(self._grid, problems=(self._problem,))
        found = anytime_of(grid, self.findings.curves, (), self.findings.policy.alpha)
        return self._need(found, _CURVES)


_PLOTS: dict[str, Callable[[_Plot], Sequence[str]]] = {
    name: method for name, method in vars(_Plot).items() if callable(method) and name[0] != "_"
}

# Given the room, these have panels.
_IN_PANELS: dict[str, Callable[[_Plot], Figure]] = {
    "front": lambda x: x.fronts.medians(),
    "attainment": lambda x: x.fronts.attainment(),
    "effects": lambda x: of_many.main_effects(x.grid_studies, x.findings.policy.alpha),
    "grid": lambda x: of_many.heat_maps(x.pairs),
}


NAMES = tuple(_PLOTS)


def draw(findings: Findings, name: str, problem: str | None, axes: Axes | None) -> Figure:
    """On these axes, or else on a new figure."""
    own = axes or style.panels(1, _height(findings, name))[1][0]
    if axes is None and name in _IN_PANELS:
        return _IN_PANELS[name](_Plot(own, findings, name, problem))
    figure = own.figure
    while not isinstance(figure, Figure):  # A subfigure.
        figure = figure.figure
    if names := _PLOTS[name](_Plot(own, findings, name, problem)):
        style.legend(axes or figure, names)
    return figure


def _drawn_pairs(findings: Findings, verdicts: Sequence[Overall]) -> list[Overall]:
    chosen = of_subject if len(verdicts) > MOST_PAIRS else from_subject
    return chosen(findings, verdicts)[:MOST_PAIRS]


def _height(findings: Findings, name: str) -> float:
    algorithms = len(findings.grid.algorithms) if findings.grid else 2
    pairs = len(_drawn_pairs(findings, findings.overall))
    by_rows = {
        "overall": 0.6 + 0.42 * pairs,
        "box": 0.7 + 0.25 * algorithms,
        "race": 0.6 + 0.16 * min(algorithms, of_many.MOST_ENTRANTS),
        "ranks": 0.9 + 0.14 * algorithms,
    }
    return min(by_rows.get(name, 2.3), 8)
