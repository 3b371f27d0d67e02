"""A study's runs as the files that the CEC competitions ask for."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from eet_bench.model.curves import SOLVED
from eet_bench.model.errors import InputError
from eet_bench.model.runs import RunResult
from eet_bench.problems.suites.cec import COMPETITIONS, DIMENSION_2026, checkpoints
from eet_bench.store.folder import make_folder, write_text
from eet_bench.store.journal import damage_in_words
from eet_bench.studies.stored import StoredStudy

_RUNS = {"2014": 51, "2017": 51, "2022": 30, "2026": 25}


def write_cec_files(
    folder: Path, out: Path, *, for_2026: bool = False
) -> tuple[list[Path], list[str]]:
    """Write a matrix for each algorithm and problem. Also return how they depart from the rules."""
    stored = StoredStudy.open(folder, runs_only=True)
    plan, cells = stored.plan, defaultdict(list)
    for run in stored.runs():
        if plan.facts.problems[run.spec.problem].protocol and run.spec.stage in ("", "default"):
            cells[run.spec.algorithm, run.spec.problem].append(run.result)
    if not cells:
        fix = 'Add a problem with use = "cec:2017", or leave --format out.'
        raise InputError(str(folder), "it holds no run on a CEC suite.", fix)
    texts: dict[Path, str] = {}
    cautions = [damage_in_words(stored.folder.store.damaged)] if stored.folder.store.damaged else []
    for (algorithm, problem), results in cells.items():
        facts, budget = plan.facts.problems[problem], plan.scorers[problem].budget.evaluations
        assert facts.protocol is not None
        assert facts.dimension is not None
        year, where = facts.protocol.suite.removeprefix("cec:"), f"{algorithm} on {problem}"
        name = re.sub(r"[^\w.+-]", "-", algorithm)
        path = out / f"{name}_{facts.protocol.function}_{facts.dimension}.txt"
        if for_2026:
            _require_2026(where, facts.protocol.suite, facts.dimension, results)
            number = COMPETITIONS[year].functions.index(facts.protocol.function) + 1
            year, path = "2026", out / f"{name}_CEC26_SOP_F{number}.txt"
        if budget is None or not all(x.trace for x in results):
            what = (
                "the files need every run's errors by evaluations, but some failed, or were "
                "timed or not counted."
            )
            raise InputError(where, what, "Export it as CSV instead.")
        if path in texts:
            raise InputError(
                where,
                f"its file would be {path.name}, as another's is.",
                "Export one suite at a time, with distinct names.",
            )
        rows = zip(*(_column(x, year, facts.dimension, budget) for x in results), strict=True)
        texts[path] = "".join(" ".join(map(repr, row)) + "\n" for row in rows)
        if len(results) != _RUNS[year]:
            cautions.append(
                f"CEC {year} asks for exactly {_RUNS[year]} runs. Set runs = {_RUNS[year]}."
            )
        if budget != facts.protocol.budget:
            cautions.append(f"The budget is not that of CEC {year}. Leave budget out.")
    if for_2026 and len({problem for _, problem in cells}) < len(COMPETITIONS["2017"].functions):
        cautions.append("CEC 2026 asks for all 29 functions. Leave functions out.")
    make_folder(out)
    for path, text in texts.items():
        write_text(path, text)
    return list(texts), list(dict.fromkeys(cautions))


def _require_2026(where: str, suite: str, dimension: int, results: Sequence[RunResult]) -> None:
    if (suite, dimension) != ("cec:2017", DIMENSION_2026):
        what = f"CEC 2026 is on cec:2017 in {DIMENSION_2026} dimensions alone."
        raise InputError(where, what, "Change the problems, or give --format cec.")
    if any(x.trace and not x.first_batch for x in results):
        what = "its runs are from a release that did not keep the checkpoints of CEC 2026."
        raise InputError(where, what, "`eet redo` withdraws them.")


def _column(result: RunResult, year: str, dimension: int, budget: int) -> list[float]:
    assert result.optimum is not None
    at, values = zip(*result.trace, strict=True)
    errors = [0.0 if abs(error := x - result.optimum) <= SOLVED else error for x in values]
    marks = checkpoints(year, dimension, budget)
    if year == "2026":  # It begins with the first population, as far as that fits in before.
        marks.insert(0, min([result.first_batch, *marks[:1]]))
    column = [errors[max(bisect_right(at, n) - 1, 0)] for n in marks]
    if year == "2022":  # A solved run has 1e-8, and the evaluations at which it would have ended.
        column = [error or SOLVED for error in column]
        column.append(next((n for n, error in zip(at, errors, strict=True) if error <= 0), budget))
    return column
