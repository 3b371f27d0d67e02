"""Which runs, from one file or many, were made on the same problem."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eet_bench.model.curves import SOLVED
from eet_bench.model.errors import InputError
from eet_bench.model.numbers import from_to, listing, shortened
from eet_bench.readers.options import Reading
from eet_bench.readers.results import Piece, Runs

_NUMBERED = re.compile(r"(?:.*[_ ])?f0*(\d+)(?:[_ ]d(\d+))?", re.IGNORECASE)
_ERRORS = ("error", None)  # IOHprofiler names no measure.
_MUST_AGREE = {
    "budget": "Compare runs of equal budgets. If a column only says what they used, remove it.",
    "dimension": "Compare runs in the same dimension.",
    "measure": "Set `measure` in the study's config to that of the other runs, and run it again.",
    "direction": "Compare runs that sought the same thing.",
}


def matched_by_number(pieces: list[Piece], reading: Reading) -> list[Piece]:
    """A study's cec_f5_d10 is a competition file's F5 d10, or a paper's F5."""
    ours: dict[str, dict[str, Runs]] = defaultdict(dict)
    for runs in (x for piece in pieces if piece.is_study for x in piece.runs):
        if number := _NUMBERED.fullmatch(runs.problem):
            ours[number[1]][runs.problem] = runs
    matches: dict[str, str] = {}

    def match(runs: Runs) -> Runs:
        if not (number := _NUMBERED.fullmatch(runs.problem)) or runs.problem[0] not in "fF":
            return runs
        stated = {"dimension": number[2]} if number[2] else {}
        stated |= {key: runs.facts[key] for key in ("suite", "dimension") if key in runs.facts}
        found = [
            name
            for name, own in ours[number[1]].items()
            if all(own.facts.get(key, value) == value for key, value in stated.items())
        ]
        if len(found) != 1 or runs.problem in ours[number[1]]:
            return runs
        matches[runs.problem] = found[0]
        return replace(runs, problem=found[0])

    pieces = [x if x.is_study else x.with_each(match) for x in pieces] if ours else pieces
    if matches:
        shown = listing([f"{old} is {new}" for old, new in list(matches.items())[:2]])
        reading.note("problems", "numbers", f"Problems were matched by their numbers: {shown}.")
    return pieces


def at_one_budget(pieces: list[Piece], reading: Reading) -> list[Piece]:
    """Cut the logged runs on each problem at the most evaluations that every algorithm had."""
    by_problem = defaultdict(list)
    for runs in (x for piece in pieces for x in piece.runs):
        by_problem[runs.problem].append(runs)
    cut, ends = dict[Runs, Runs](), set[int]()
    for every in by_problem.values():
        end = min(map(_end_of, every))
        logs = [x for x in every if x.curves is not None and x.facts.get("measure") in _ERRORS]
        is_compared = len({x.algorithm for x in every}) > 1
        if logs and is_compared and any(_goes_on(x, end) for x in every):
            cut |= {x: _until(x, int(end)) for x in logs}
            ends.add(int(end))
    if ends:
        amount = from_to(f"{min(ends):,}", f"{max(ends):,}")
        reading.warnings.append(f"Runs were cut at {amount} evaluations, which all of them had.")
    return [piece.with_each(lambda runs: cut.get(runs, runs)) for piece in pieces]


def _goes_on(runs: Runs, end: float) -> bool:
    """Say whether they improved after so many evaluations, or state a larger budget."""
    curves = () if runs.curves is None else runs.curves
    improved = (max(x.errors[-1], SOLVED) < x.errors_at(np.array([end]))[0] for x in curves)
    return any(improved) or ("budget" in runs.facts and _end_of(runs) > end)


def _until(runs: Runs, end: int) -> Runs:
    assert runs.curves is not None
    if not all(x.is_known_after(end) for x in runs.curves):
        what = f"the budgets differ, and {runs.algorithm} is not known after {end:,} evaluations."
        raise InputError(runs.problem, what, _MUST_AGREE["budget"])
    curves = [x.until(end) for x in runs.curves]
    return replace(
        runs,
        sample=replace(runs.sample, values=np.array([x.errors[-1] for x in curves])),
        curves=np.array(curves),
        facts={**runs.facts, "budget": str(end)},
    )


def _end_of(runs: Runs) -> float:
    """Return the evaluations up to which they are known. A solved run is known for ever."""
    if runs.facts.get("budget", "").isdecimal():
        return int(runs.facts["budget"])
    curves = () if runs.curves is None else runs.curves
    return min((x.spent for x in curves if x.errors[-1] > SOLVED), default=math.inf)


def told_apart(pieces: list[Piece]) -> list[Piece]:
    """Runs that differ in a stated fact, such as the budget, are on different problems."""
    stated: dict[tuple[str, str], dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for runs in (x for piece in pieces for x in piece.runs):
        for key, value in runs.facts.items():
            stated[runs.problem, key][runs.algorithm].add(value)
    varying = {x: own for x, own in stated.items() if len(set().union(*own.values())) > 1}
    for (problem, key), own in varying.items():
        is_split = (problem, "suite") in varying or (problem, "function") in varying
        if key in _MUST_AGREE and max(map(len, own.values())) == 1 and not is_split:
            firsts = {min(values): name for name, values in reversed(own.items())}
            shown = listing([f"{value} for {name}" for value, name in reversed(firsts.items())])
            what = f"the {key}{f' on {problem}' if problem else ''} differs: {shown}."
            raise InputError("the input", what, _MUST_AGREE[key])

    def named(runs: Runs) -> Runs:
        keys = [key for key in runs.facts if (runs.problem, key) in varying and key != "group"]
        keys = [key for key in keys if key in ("suite", "function")][:1] or sorted(keys)
        prefixes = {"dimension": "d", "suite": "", "function": ""}
        parts = [prefixes.get(key, f"{key}=") + runs.facts[key] for key in keys]
        return replace(runs, problem=" ".join([runs.problem, *parts]).strip())

    return [piece.with_each(named) for piece in pieces] if varying else pieces


def refuse_unlike_problems(pieces: Sequence[Piece]) -> None:
    _refuse_namesakes(pieces)
    _refuse_strays(pieces)
    _refuse_other_instances(pieces)


def _refuse_strays(pieces: Sequence[Piece]) -> None:
    """A file cannot be compared if none of its algorithms has a rival on any problem."""
    rivals = defaultdict(set)
    for runs in (x for piece in pieces for x in piece.runs):
        rivals[runs.problem].add(runs.algorithm)
    compared = {name for names in rivals.values() if len(names) > 1 for name in names}
    ours = {x.problem for piece in pieces if piece.is_study for x in piece.runs}
    by_origin = defaultdict[str, set[str]](set)
    for piece in pieces:
        by_origin[piece.origin].update(x.problem for x in piece.runs)
    for piece in (x for x in pieces if x.runs and len(set().union(*rivals.values())) > 1):
        own = by_origin[piece.origin]  # An archive may have more problems than a study.
        if compared.isdisjoint(x.algorithm for x in piece.runs) or (ours and not ours & own):
            first = piece.runs[0].problem
            other = next((x for x in rivals if x != first), first)
            what = "its runs share no problem or instance with those of another algorithm."
            fix = f"Leave it out. If two names are one problem, give --rename '{first}={other}'."
            raise InputError(piece.source, what, fix)


def _refuse_namesakes(pieces: Sequence[Piece]) -> None:
    """Two studies may give one name to two problems."""
    first: dict[str, tuple[str, str]] = {}
    for piece in pieces:
        for runs in (x for x in piece.runs if x.definition):
            definition, source = first.setdefault(runs.problem, (runs.definition, piece.source))
            if definition != runs.definition:
                what = f"{runs.problem} is not the problem that has this name in {source}."
                fix = "Run the algorithms on the same problem, or compare each study alone."
                raise InputError(piece.source, what, fix)


def _refuse_other_instances(pieces: Sequence[Piece]) -> None:
    """A verdict would show only that some instances are easier."""
    instances: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for runs in (x for piece in pieces for x in piece.runs):
        if runs.instances is not None:
            instances[runs.problem][runs.algorithm].update(runs.instances.tolist())
    for problem, by_name in instances.items():
        if not set.intersection(*by_name.values()):
            what = f"{listing(shortened(list(by_name), 4))} have no instance in common."
            raise InputError(problem or "the input", what, "Run them on the same instances.")
