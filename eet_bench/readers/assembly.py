"""Joins what the files hold into one set of results, and says how they were understood."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from eet_bench.model.errors import InputError, suggest
from eet_bench.model.numbers import count, listing
from eet_bench.model.samples import Precision, Sample
from eet_bench.readers import cells, names
from eet_bench.readers.cells import Cell
from eet_bench.readers.curves import only_improves
from eet_bench.readers.options import Reading
from eet_bench.readers.overlap import settle_overlap, with_distinct_names
from eet_bench.readers.pieces import Piece, Runs
from eet_bench.readers.problems import (
    matched_by_number,
    refuse_if_nothing_is_shared,
    refuse_namesakes,
    refuse_strays,
    told_apart,
)
from eet_bench.readers.results import Results
from eet_bench.readers.table import SUMMARY_FIX

_WORDS_OF_A_NAME = 4  # A longer title may mention a measure without naming that of the results.
_SORTED_FROM = 10


def assemble(pieces: Sequence[Piece], reading: Reading) -> Results:
    # Names may be given as the files have them, or as they are once the files are told apart.
    renames = dict(reading.options.rename)
    pieces = matched_by_number(_renamed(with_distinct_names(pieces), renames), reading)
    _query_sorted(pieces, reading)
    pieces, adastop = settle_overlap(pieces, reading)
    pieces = told_apart(matched_by_number(_renamed(pieces, renames), reading))
    if renames:
        old = next(iter(renames))
        raise InputError("rename", f"nothing is called '{old}'.", suggest(old, _names_in(pieces)))
    refuse_namesakes(pieces)
    refuse_if_nothing_is_shared(pieces)
    refuse_strays([x for x in pieces if not any(runs.published for runs in x.runs)])
    _note_layouts(pieces, reading)
    parts: dict[tuple[str, str], list[Runs]] = defaultdict(list)
    published: dict[tuple[str, str], tuple[float, float]] = {}
    for runs in (runs for piece in pieces for runs in piece.runs):
        if runs.published:
            published[runs.algorithm, runs.problem] = runs.published
        else:
            parts[runs.algorithm, runs.problem].append(runs)
    precisions = _precisions(pieces)
    joined = {cell: _joined(found) for cell, found in parts.items()}
    joined = {
        cell: replace(x, sample=replace(x.sample, precision=precisions[x.algorithm]))
        for cell, x in joined.items()
    }
    if not any(len(runs.sample) for runs in joined.values()):
        fix = SUMMARY_FIX if published else "Check that it is the right file."
        raise InputError(pieces[0].source, "it holds no runs.", fix)
    algorithms, problems = (tuple(dict.fromkeys(cell[i] for cell in joined)) for i in (0, 1))
    if unknown := list(dict.fromkeys(p for _, p in published if p not in problems)):
        reading.warnings.append(
            f"The published means on {listing(unknown[:5])} were left out: no runs are on a "
            f"problem of that name. To match names, give --rename '{unknown[0]}={problems[0]}'."
        )
    if problems[2:] and names.is_statistic(problems[-1]):
        doubt = f"'{problems[-1]}' counted as a problem. If it summarises the others, remove it."
        reading.warn(pieces[-1].source, doubt)
    _warn_of_near_names(algorithms, "algorithms", reading)
    _warn_of_near_names(problems, "problems", reading)
    _warn_of_other_instances(list(joined.values()), reading)
    _note_contents(list(joined.values()), algorithms, problems, reading)
    quantity = _quantity(pieces, reading)
    maximize, doubt = _directions(pieces, quantity, problems, reading, adastop=adastop)
    return Results(
        algorithms=algorithms,
        problems=problems,
        quantity=quantity,
        maximize=maximize,
        warnings=tuple(reading.warnings),
        trace=tuple(reading.steps),
        roles=tuple(reading.roles),
        _runs=joined,
        _direction_from=reading.direction_from or quantity,
        _direction_doubt=doubt,
        _published={cell: x for cell, x in published.items() if cell[1] in problems},
    )


def _query_sorted(pieces: Sequence[Piece], reading: Reading) -> None:
    """Some protocols sort their runs, but one run's best values so far look the same."""
    every = [x for piece in pieces for x in piece.runs if not x.published]
    if (
        reading.options.layout
        or not every
        or not all(
            x.keys is None and len(x.sample) >= _SORTED_FROM and only_improves(x.sample.values)
            for x in every
        )
    ):
        return
    first = pieces[0]
    doubt = "every sample is sorted, as the best values of one run's generations are."
    fix = "Give each run's final value, or --layout curves if each column is a run."
    if first.is_one_run or any(
        names.has_word(x, names.PROGRESS) for x in (first.quantity, *reading.remarks)
    ):
        fix += " If they are separate runs, give --layout long."
        raise InputError(first.source, doubt, fix)
    reading.warn(first.source, f"{doubt} Those would be no evidence. {fix}")


def _note_contents(
    every: Sequence[Runs], algorithms: Sequence[str], problems: tuple[str, ...], reading: Reading
) -> None:
    sizes = [int((~runs.sample.missing).sum()) for runs in every]
    each = (
        count(sizes[0], "value")
        if min(sizes) == max(sizes)
        else f"{min(sizes):,} to {max(sizes):,} values"
    )
    shown = listing(algorithms) if len(algorithms) <= 12 else f"{', '.join(algorithms[:10])}, ..."
    where = "" if problems == ("",) else f" on {count(len(problems), 'problem')}"
    reading.note(
        "contents",
        "runs",
        f"{count(len(algorithms), 'algorithm')} ({shown}){where}, with {each} each.",
    )


def _quantity(pieces: Sequence[Piece], reading: Reading) -> str:
    quantities = {piece.quantity for piece in pieces if names.usual_direction(piece.quantity)}
    if len({names.usual_direction(quantity) for quantity in quantities}) > 1:
        what = f"the files hold different measures: {listing(sorted(quantities))}."
        raise InputError(pieces[0].source, what, "Compare one measure at a time.")
    if "error" in map(str.lower, quantities) and any(
        x.is_study and x.quantity == "value" for x in pieces
    ):
        reading.warnings.append(
            "The study measured raw values, but a file holds errors. Unless the optimum is 0, set "
            'measure = "error" in the study\'s config, and run it again.'
        )
    return min(quantities, default=pieces[0].quantity if not pieces[0].named_by_file else "")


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
    return {name for piece in pieces for x in piece.runs for name in (x.algorithm, x.problem)}


def _renamed(pieces: list[Piece], renames: dict[str, str]) -> list[Piece]:
    """Takes those that it applies out of `renames`."""
    new = {old: renames.pop(old) for old in renames.keys() & _names_in(pieces)}

    def rename(runs: Runs) -> Runs:
        algorithm, problem = (new.get(name, name) for name in (runs.algorithm, runs.problem))
        return replace(runs, algorithm=algorithm, problem=problem)

    return [piece.with_each(rename) for piece in pieces] if new else pieces


def _note_layouts(pieces: Sequence[Piece], reading: Reading) -> None:
    for layout, amount in Counter(piece.layout for piece in pieces if piece.layout).items():
        sources = [piece.source for piece in pieces if piece.layout == layout]
        who = listing(sources) if amount < 4 else f"{amount} files"
        reading.note("layout", "table", f"{who} {'has' if amount == 1 else 'each have'} {layout}.")


def _joined(parts: list[Runs]) -> Runs:
    if len(parts) == 1:
        return parts[0]

    def whole(arrays: list[Any]) -> Any:
        return None if any(x is None for x in arrays) else np.concatenate(arrays)

    return replace(
        parts[0],
        sample=Sample.join(*(part.sample for part in parts)),
        keys=whole([part.keys for part in parts]),
        instances=whole([part.instances for part in parts]),
        curves=whole([part.curves for part in parts]),
    )


def _warn_of_other_instances(every: Sequence[Runs], reading: Reading) -> None:
    named: dict[str, list[frozenset[str]]] = defaultdict(list)
    for runs in every:
        if runs.instances is not None:
            named[runs.problem].append(frozenset(runs.instances.tolist()))
    if apart := [
        p for p, own in named.items() if len(set(own)) > 1 and len(frozenset.intersection(*own)) < 2
    ]:
        where = (
            f" of {listing(apart[:5])}{' and others' if len(apart) > 5 else ''}"
            if apart != [""]
            else ""
        )
        reading.warnings.append(
            f"The algorithms were run on different instances{where}, so their runs were pooled. "
            "A verdict there may show only that some instances are easier."
        )


def _warn_of_near_names(found: Sequence[str], kind: str, reading: Reading) -> None:
    first: dict[str, str] = {}
    for name in found:
        plain = "".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")
        if (other := first.setdefault(plain, name)) != name:
            reading.warnings.append(f"'{other}' and '{name}' were taken as two {kind}.")


def _directions(
    pieces: Sequence[Piece],
    quantity: str,
    problems: Sequence[str],
    reading: Reading,
    *,
    adastop: bool,
) -> tuple[dict[str, bool], str]:
    """What is known, and a warning to give if the user says nothing either."""
    every = (runs for piece in pieces for runs in piece.runs if "direction" in runs.facts)
    if own := {runs.problem: runs.facts["direction"] == "maximize" for runs in every}:
        return own, ""
    if quantity.lower() in reading.maximized:
        return dict.fromkeys(problems, reading.maximized[quantity.lower()]), ""
    if adastop:
        return (
            dict.fromkeys(problems, True),
            "These look like AdaStop's batches, so higher was taken to be better. If not, give "
            "--minimize.",
        )
    named = [x for x in reading.titles if len(names.words_in(x)) <= _WORDS_OF_A_NAME]
    for stated_by, texts in (
        (names.stated_direction, [quantity, *reading.titles, *reading.remarks]),
        (names.usual_direction, [quantity]),
        (names.usual_direction, named),
    ):
        ways = {way: text.strip()[:60] for text in texts if (way := stated_by(text))}
        if ways.keys() in ({"maximize"}, {"minimize"}):
            reading.direction_from = next(iter(ways.values()))
            is_implied = stated_by is names.usual_direction
            doubt = names.compound_warning(reading.direction_from) if is_implied else ""
            return dict.fromkeys(problems, "maximize" in ways), doubt
        if ways and stated_by is names.stated_direction:
            both = listing([f"'{x}'" for x in ways.values()])
            return {}, f"The input says both {both}. Give --maximize or --minimize."
    hints = [
        quantity,
        *reading.titles,
        *(piece.title for piece in pieces),
        *(runs.algorithm for runs in pieces[0].runs[:50]),
    ]
    return {}, next(filter(None, map(names.direction_warning, hints)), "")
