"""How fronts became numbers: which front, on what scale, and against what."""

from collections import defaultdict
from collections.abc import Mapping

from eet_bench.measures.indicators import FrontScale
from eet_bench.measures.scoring import Need
from eet_bench.model.notes import on_problem
from eet_bench.model.numbers import from_to, listing, shortened
from eet_bench.problems.archive import FRONT_SIZE
from eet_bench.problems.base import FrontSource
from eet_bench.report.blocks import Cite, Parts
from eet_bench.report.findings import Findings
from eet_bench.report.references import ALIASES
from eet_bench.report.sections.unmeasured import Unmeasured

FRONT_SOURCES: Mapping[FrontSource, str] = {
    "true": "the true front",
    "curve": "the curve that is commonly taken for the true front",
    "given": "the set of points that was given",
    "pilots": "the joint front of pilot runs that did not count",
    "pooled": "the joint front of all the runs",
}
_MOST_NAMES = 4


def fronts(findings: Findings) -> Parts:
    scorers = [x for own in (findings, *findings.others) for x in own.scorers.items() if x[1].scale]
    scales = {problem: x.scale for problem, x in scorers if x.scale}
    if not scales:
        return
    yield _which_front(findings, scorers[0][1].front)
    yield from _scaling(findings, scales)
    if any(x.measure.name == "igd" and x.scale and x.scale.source == "pilots" for _, x in scorers):
        yield "For IGD, a point of the pilots' front that a run dominated counted as reached. "
    if turned := {findings.printed(k): None for k, x in scorers if x.objective_maximized}:
        yield f"The objectives were maximised{on_problem(listing(list(turned)))}. "
    is_platemo = any(x.is_platemo for x in scales.values())
    measures = {(x.measure.name, x.is_scaled or is_platemo): x for _, x in scorers}
    for (name, is_scaled), scorer in measures.items():
        yield scorer.measure.title[0].upper() + scorer.measure.title[1:]
        yield Cite(ALIASES.get(name, name))
        if scorer.needs(Need.REFERENCE_FRONT):
            sizes = sorted(len(x.reference_front) for x in scales.values())
            yield (
                f" was measured against {from_to(f'{sizes[0]:,}', f'{sizes[-1]:,}')} points of the "
                f"reference front{'' if is_scaled else ', without that scaling'}. "
            )
            continue
        point = 1.0 if is_platemo else next(iter(scales.values())).reference_point
        where = f"{point:g} in every objective" if isinstance(point, float) else f"{tuple(point)}"
        yield f" had its reference point at {where}. "
        yield from dict.fromkeys(f"{x.approximation} " for x in scales.values() if x.approximation)
    if any(Unmeasured(x).runs(*cell) for x in (findings, *findings.others) for cell in x.runs):
        yield (
            "Runs with no feasible solution, or no point inside the reference point, ranked last "
            "in the tests. Tables count them apart, and give the result of the others. "
        )


def _which_front(findings: Findings, kind: str) -> str:
    runs = [run for own in findings.runs.values() for run in own if run.front]
    if findings.setup is None:
        sizes = sorted(len(run.front) for run in runs)
        return f"A run's front was as given, with {from_to(sizes[0], sizes[-1])} points. "
    archive = f"all that it evaluated, thinned to {FRONT_SIZE} points by farthest-point selection"
    opening = "A run's front was the feasible non-dominated set of"
    held = {name: 0 for name, _ in findings.runs}
    for (name, _), own in findings.runs.items():
        held[name] = max(held[name], *(run.population or 0 for run in own))
    if kind == "archive" or not any(held.values()):
        return f"{opening} {archive}. "
    sizes = sorted(run.population for run in runs if run.population)
    others = listing([findings.printed(name) for name, size in held.items() if not size])
    return f"{opening} its final population, of {from_to(sizes[0], sizes[-1])} solutions" + (
        f"; for {others}, of {archive}. " if others else ". "
    )


def _scaling(findings: Findings, scales: Mapping[str, FrontScale]) -> Parts:
    def some(problems: list[str]) -> str:
        return listing(shortened([*map(findings.printed, problems)], _MOST_NAMES))

    by_source = defaultdict(list)
    for problem, scale in scales.items():
        by_source[FRONT_SOURCES[scale.source]].append(problem)
    usual, *others = sorted(by_source, key=lambda x: -len(by_source[x]))
    exceptions = "".join(f"; on {some(by_source[x])}, {x}" for x in others)
    yield f"The reference front was {usual}{exceptions}. "
    given = [problem for problem, x in scales.items() if x.has_own_corners]
    corners = "a given" if len(given) == len(scales) else "its"
    but = f" (on {some(given)}, given ones)" if 0 < len(given) < len(scales) else ""
    if any(x.is_platemo for x in scales.values()):
        yield from ("Indicators were computed as in PlatEMO", Cite("platemo"))
        yield (
            ": distances in the objectives' own units, and volumes with the origin at 0, or at a "
            "front's own least value if that was negative, and the nadir point at 1/1.1. "
        )
    else:
        yield f"Objectives were scaled to put {corners} ideal point at 0 and nadir at 1{but}. "
    if unknown := [problem for problem, x in scales.items() if x.source in ("pilots", "pooled")]:
        where = "" if len(unknown) == len(scales) else f" on {some(unknown)}"
        yield f"Values{where} therefore compare only within this study. "
