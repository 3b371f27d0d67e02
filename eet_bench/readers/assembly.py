"""Joins what the files hold into one set of results, and says how they were understood."""

import html
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from eet_bench.model.errors import InputError, suggest
from eet_bench.model.numbers import listing
from eet_bench.model.samples import Precision, Sample
from eet_bench.readers import cells, names
from eet_bench.readers.cells import Cell
from eet_bench.readers.doubts import Answer, DoubtError
from eet_bench.readers.options import Reading
from eet_bench.readers.overlap import by_cell, settle_overlap, with_distinct_names
from eet_bench.readers.problems import (
    at_one_budget,
    matched_by_number,
    refuse_unlike_problems,
    told_apart,
)
from eet_bench.readers.results import Piece, Results, Runs, by_row, with_contents
from eet_bench.readers.table import SUMMARY_FIX

_MARKUP = re.compile(r"</?\w+>|\x1b\[[\d;]*m|\\(text\w\w|mathbf|bf|emph|underline)\b|[{}$]")


def assemble(pieces: Sequence[Piece], reading: Reading, *, cuts: bool = True) -> Results:
    """If it `cuts`, logged runs are brought to the budget that all the algorithms had."""
    # Names may be given as the files have them, or as they are once the files are told apart.
    renames = dict(reading.options.rename)
    pieces = matched_by_number(_renamed(with_distinct_names(pieces), renames), reading)
    pieces, adastop = settle_overlap(pieces, reading)
    pieces = matched_by_number(_renamed(pieces, renames), reading)
    pieces = told_apart(at_one_budget(pieces, reading) if cuts else pieces)
    if renames:
        old = next(iter(renames))
        raise InputError("rename", f"nothing is called '{old}'.", suggest(old, _names_in(pieces)))
    _query_names(pieces, reading)
    with_runs = [x for x in pieces if not any(runs.published for runs in x.runs)]
    refuse_unlike_problems(pieces)
    _note_layouts(pieces, reading)
    published = {
        (x.algorithm, x.problem): x.published for p in pieces for x in p.runs if x.published
    }
    precisions = _precisions(pieces)
    joined = {cell: _joined(x, precisions[cell[0]]) for cell, x in by_cell(pieces).items()}
    if not any(len(runs.sample) for runs in joined.values()):
        fix = SUMMARY_FIX if published else "Check that it is the right file."
        raise InputError(pieces[0].source, "it holds no runs.", fix)
    algorithms, problems = (tuple(dict.fromkeys(cell[i] for cell in joined)) for i in (0, 1))
    if unknown := list(dict.fromkeys(p for _, p in published if p not in problems)):
        means = f"the published means on {listing(unknown[:5])}"
        reading.ignore("the input", means, "were left out, since no runs are on such a problem")
    quantity = _quantity(with_runs)
    maximize, named_by = _directions(pieces, quantity, problems, reading)
    if adastop and not maximize:
        named_by = "AdaStop scores"
    unnumbered = {x.unnumbered for x in with_runs}
    results = Results(
        algorithms=algorithms,
        problems=problems,
        quantity=quantity,
        maximize=maximize,
        warnings=tuple(reading.warnings),
        trace=tuple(reading.steps),
        roles=tuple(reading.roles),
        _runs=joined,
        _direction_from=named_by,
        _titles=(*reading.titles, *(x.title for x in pieces)),
        _published={cell: x for cell, x in published.items() if cell[1] in problems},
        _unnumbered=None if reading.options.layout or None in unnumbered else unnumbered.pop(),
    )
    return with_contents(by_row(results) if reading.options.layout == "problems" else results)


def _quantity(pieces: Sequence[Piece]) -> str:
    """Return what was measured, which must be one thing. Plain values may be any but errors."""
    by_measure: dict[str, Piece] = {}
    are_alike = len({x.quantity for x in pieces}) == 1
    for piece in sorted(pieces, key=lambda x: not x.is_study):
        # One sample may be headed by its algorithm's name.
        title = names.words_in(piece.title) if piece.named_by_file and not are_alike else []
        measure = names.measure_in(piece.quantity).split()
        by_measure.setdefault(" ".join(x for x in measure if x not in title), piece)
    named = [x for x in by_measure if x]
    errors = [x for x in named if x in names.ERRORS]
    if any(x.optimum_is_zero for x in pieces):
        unlike = [x for x in named if x != "error"]
    else:
        unlike = list(by_measure) if errors else named
    if len(unlike) > 1:
        first, second = (by_measure[x] for x in sorted(unlike, key=lambda x: not x)[:2])
        old = second.quantity or "value"
        what = f"it holds '{old}', but {first.source} holds '{first.quantity}'."
        answer = Answer("rename", {old: first.quantity}, "both are that")
        raise DoubtError(second.source, what, [answer], "Otherwise they cannot be compared.")
    if named:
        return by_measure[named[0]].quantity
    return pieces[0].quantity if are_alike else ""


def _precisions(pieces: Sequence[Piece]) -> dict[str, Precision]:
    """Of each algorithm. One program is taken to have printed all of its results."""
    values, texts = defaultdict(list), defaultdict[str, dict[float, object]](dict)
    exact = set[str]()
    for piece in pieces:
        printed = _by_value(piece.printed()) if piece.printed else {}
        own = [runs for runs in piece.runs if not runs.published]
        for runs in own:
            values[runs.algorithm].append(runs.sample.values)
        for name in {runs.algorithm for runs in own}:
            texts[name] |= printed
            exact |= set() if piece.printed else {name}
    return {
        name: Precision() if name in exact else Precision.of_values(np.concatenate(x), texts[name])
        for name, x in values.items()
    }


def _by_value(printed: Iterable[Cell]) -> dict[float, object]:
    """Leaves out a number that is printed in two ways, since it is not known whose each is."""
    ways = defaultdict(set)
    for text in (cell for cell in printed if isinstance(cell, str)):
        ways[cells.number(text)].add(text.strip())
    return {value: own.pop() for value, own in ways.items() if len(own) == 1}


def _names_in(pieces: Sequence[Piece]) -> set[str]:
    of_runs = {name for piece in pieces for x in piece.runs for name in (x.algorithm, x.problem)}
    return of_runs | {piece.quantity or "value" for piece in pieces}


def _renamed(pieces: list[Piece], renames: dict[str, str]) -> list[Piece]:
    """Takes those that it applies out of `renames`."""
    new = {old: renames.pop(old) for old in renames.keys() & _names_in(pieces)}

    def rename(runs: Runs) -> Runs:
        algorithm, problem = (new.get(name, name) for name in (runs.algorithm, runs.problem))
        return replace(runs, algorithm=algorithm, problem=problem)

    for piece in pieces:
        piece.quantity = new.get(piece.quantity or "value", piece.quantity)
    return [piece.with_each(rename) for piece in pieces] if new else pieces


def _note_layouts(pieces: Sequence[Piece], reading: Reading) -> None:
    for layout, amount in Counter(piece.layout for piece in pieces if piece.layout).items():
        sources = [piece.source for piece in pieces if piece.layout == layout]
        who = listing(sources) if amount < 4 else f"{amount} files"
        reading.note("layout", "table", f"{who} {'has' if amount == 1 else 'each have'} {layout}.")


def _joined(parts: list[Runs], precision: Precision) -> Runs:
    def whole(arrays: list[Any]) -> Any:
        return None if any(x is None for x in arrays) else np.concatenate(arrays)

    return replace(
        parts[0],
        sample=replace(Sample.join(*(part.sample for part in parts)), precision=precision),
        keys=whole([part.keys for part in parts]),
        instances=whole([part.instances for part in parts]),
        curves=whole([part.curves for part in parts]),
        padding=sum(part.padding for part in parts),
    )


def _query_names(pieces: Sequence[Piece], reading: Reading) -> None:
    """Two spellings may be one name, and the last problem may be a summary of the others."""
    every = [runs for piece in pieces if not piece.is_study for runs in piece.runs]
    kept = {old for old, new in reading.options.rename.items() if old == new}
    problems = list(dict.fromkeys(x.problem for x in every))
    # Where one header names the algorithms, each is spelt once.
    are_repeated = pieces[1:] or pieces[0].has_algorithm_names
    algorithms = list(dict.fromkeys(x.algorithm for x in every)) if are_repeated else []
    for kind, spellings in (("algorithm", algorithms), ("problem", problems)):
        first: dict[str, str] = {}
        for name in sorted(spellings, key=len):
            other = first.setdefault(_plain(name), name)
            if other != name and name not in kept:
                same = Answer("rename", {name: other}, "they are")
                answers = same, Answer("rename", {name: name}, "not")
                raise DoubtError("the input", f"'{other}' and '{name}' may be one {kind}.", answers)
    if problems[2:] and names.is_statistic(last := problems[-1]) and last not in kept:
        answer = Answer("rename", {last: last}, "it is a problem")
        what = f"'{last}' may be a summary of the other problems."
        raise DoubtError(pieces[-1].source, what, [answer], "Otherwise remove it.")


def _plain(name: str) -> str:
    """Without case, spaces and emphasis. The star of A* is none."""
    name = _MARKUP.sub("", unicodedata.normalize("NFKC", html.unescape(name)))
    name = re.sub(r"^([*_`]+)(.+)\1$", r"\2", name.strip())
    return "".join(name.casefold().split()).rstrip(".")


def _directions(
    pieces: Sequence[Piece], quantity: str, problems: Sequence[str], reading: Reading
) -> tuple[dict[str, bool], str]:
    """Return whether higher is better on each problem, and the words, as `direction_of` does."""
    every = (runs for piece in pieces for runs in piece.runs if "direction" in runs.facts)
    if by_problem := {runs.problem: runs.facts["direction"] == "maximize" for runs in every}:
        return by_problem, quantity
    if quantity.lower() in reading.maximized:
        return dict.fromkeys(problems, reading.maximized[quantity.lower()]), quantity
    algorithms = [runs.algorithm for runs in pieces[0].runs]
    hints = [piece.title for piece in pieces]
    hints += algorithms if all(map(names.suggests_a_measure, algorithms)) else []
    way, words = names.direction_of(quantity, reading.titles, reading.remarks, hints)
    return {} if way is None else dict.fromkeys(problems, way), words
