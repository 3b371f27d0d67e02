"""What several files with the same names are: more runs, other problems or other algorithms."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from eet_bench.model.errors import InputError
from eet_bench.readers.doubts import DoubtError, answers_for
from eet_bench.readers.names import is_run_label
from eet_bench.readers.options import Reading
from eet_bench.readers.results import Piece, Runs

_MEANINGS = {
    "batches": "they hold more runs on one problem",
    "problems": "each is a problem",
    "algorithms": "each is an algorithm",
}


def with_distinct_names(pieces: Sequence[Piece]) -> list[Piece]:
    """Files of one name in several folders, such as ga/sphere.txt and de/sphere.txt."""
    named = [piece for piece in pieces if piece.named_by_file]
    titles, folders = {x.title for x in named}, {Path(x.source).parent for x in named}

    def renamed(piece: Piece) -> Piece:
        path = Path(piece.source).absolute()
        if len(folders) == 1:
            return piece.with_each(lambda x: replace(x, algorithm=path.name))
        problem = piece.title if len(titles) > 1 and not is_run_label(piece.title) else ""
        folder = path.parent.name
        runs = [replace(x, algorithm=folder, problem=x.problem or problem) for x in piece.runs]
        return replace(piece, runs=runs, layout=f"{piece.layout}, named by its folder")

    return [renamed(x) if x.named_by_file and len(titles) < len(named) else x for x in pieces]


def settle_overlap(pieces: list[Piece], reading: Reading) -> tuple[list[Piece], bool]:
    """Also says whether they are AdaStop's batches, which lose algorithms as they are decided."""
    pieces = _without_means(pieces, reading)
    clash = next(_clashes(pieces), None)
    choice: str | None = reading.options.files
    if not clash and choice != "algorithms":
        return pieces, False
    adastop = _are_adastops(pieces)
    if clash and choice is None:
        if any(piece.is_study for piece in pieces):
            return _by_origin(pieces, reading), False
        if not (adastop or _are_batches(pieces)):
            first, second, name = clash
            doubt = f"{name} is in {second.source} too."
            advice = "--paths can say what each file holds, and --value-column which column counts."
            raise DoubtError(first.source, doubt, answers_for("files", _MEANINGS), advice)
    if choice == "problems":
        reading.note("files", choice, "Each file is a problem.")
        return [*map(_as_one_problem, pieces)], False
    if choice == "algorithms":
        reading.note("files", choice, "Each file is an algorithm.")
        return _by_origin([*map(_as_one_algorithm, pieces)], reading), False
    _refuse_copies(pieces)
    reading.note("files", "batches", "The files are batches of runs, joined in the order given.")
    return pieces, adastop


def _without_means(pieces: list[Piece], reading: Reading) -> list[Piece]:
    """A file or a sheet may hold nothing but the means of the others' runs, perhaps rounded."""
    if len(singles := [p for p in pieces if all(len(x.sample) == 1 for x in p.runs)]) != 1:
        return pieces
    others, means = [x for x in pieces if x not in singles], defaultdict(list)
    for runs in (x for piece in others for x in piece.runs if len(x.sample) > 1):
        means[runs.algorithm].append(runs.sample.values.mean())
    for runs in singles[0].runs:
        if not np.isclose(runs.sample.values, means[runs.algorithm], 1e-3, 5e-3).any():
            return pieces
    reading.ignore(singles[0].source, "all values", "were means of other runs", "files")
    return others


def _clashes(pieces: Sequence[Piece]) -> Iterator[tuple[Piece, Piece, str]]:
    """Two pieces that have one algorithm on one problem, and its name."""
    owners: dict[tuple[str, str], tuple[Piece, Runs]] = {}
    for piece in pieces:
        for runs in (x for x in piece.runs if not x.published):
            first, earlier = owners.setdefault((runs.algorithm, runs.problem), (piece, runs))
            is_alike = first.is_study or piece.is_study or earlier.facts == runs.facts
            if first is not piece and is_alike:
                yield first, piece, runs.algorithm


def _are_adastops(pieces: Sequence[Piece]) -> bool:
    columns = [{runs.algorithm for runs in piece.runs} for piece in pieces]
    dwindling = all(b <= a for a, b in pairwise(columns)) and columns[-1] < columns[0]
    numbered = len({piece.title.rstrip("0123456789") for piece in pieces}) == 1
    return dwindling and numbered and not any(problem for _, problem in by_cell(pieces))


def by_cell(pieces: Sequence[Piece]) -> dict[tuple[str, str], list[Runs]]:
    found = defaultdict(list)
    for runs in (x for piece in pieces for x in piece.runs if not x.published):
        found[runs.algorithm, runs.problem].append(runs)
    return found


def _are_batches(pieces: Sequence[Piece]) -> bool:
    """They are if they name their problems, and are of one size or number their runs apart."""
    cells = by_cell(pieces)
    for parts in (x for x in cells.values() if len(x) > 1):
        keys = [key for x in parts if x.keys is not None for key in x.keys.tolist()]
        sizes = [len(x.sample) for x in parts]
        if len(set(sizes)) > 1 and len(set(keys)) < sum(sizes):
            return False
    return all(problem for _, problem in cells)


def _as_one_problem(piece: Piece) -> Piece:
    return piece.with_each(lambda x: replace(x, problem=f"{piece.title} {x.problem}".strip()))


def _as_one_algorithm(piece: Piece) -> Piece:
    """What were taken for its algorithms are its problems."""
    if piece.named_by_file or piece.has_algorithm_names:
        return piece
    runs = [
        replace(x, algorithm=piece.title, problem=f"{x.algorithm} {x.problem}".strip())
        for x in piece.runs
    ]
    layout = piece.layout.replace("for each algorithm", "for each problem")
    return replace(piece, runs=runs, layout=layout)


def _by_origin(pieces: list[Piece], reading: Reading) -> list[Piece]:
    """Namesakes become v1/ga and v2/ga. If their runs are the same, they stay one algorithm."""
    is_one_origin = len({piece.origin for piece in pieces}) == 1
    origins = [piece.title if is_one_origin else piece.origin for piece in pieces]
    versions: dict[str, dict[str, list[Runs]]] = defaultdict(lambda: defaultdict(list))
    for origin, piece in zip(origins, pieces, strict=True):
        for runs in (x for x in piece.runs if not x.published):
            versions[runs.algorithm][origin].append(runs)
    changed: dict[Runs, Runs | None] = {}
    for name, own in ((name, own) for name, own in versions.items() if len(own) > 1):
        every = sorted((x for runs in own.values() for x in runs), key=lambda x: -len(x.sample))
        longest: dict[str, Runs] = {}
        repeats = [x for x in every if longest.setdefault(x.problem, x) is not x]
        if repeats and len(versions) > 1 and all(_begins(longest[x.problem], x) for x in repeats):
            changed |= dict.fromkeys(repeats)
            reading.note("files", "same", f"{name} has the same runs in each, so they count once.")
        elif repeats:
            for origin, runs_there in own.items():
                changed |= {x: replace(x, algorithm=f"{origin}/{name}") for x in runs_there}
    return [
        replace(piece, runs=[new for x in piece.runs if (new := changed.get(x, x))])
        for piece in pieces
    ]


def _begins(whole: Runs, part: Runs) -> bool:
    start = whole.sample.values[: len(part.sample)]
    is_same = np.array_equal(start, part.sample.values, equal_nan=True)
    return is_same and whole.facts == part.facts


def _refuse_copies(pieces: Sequence[Piece]) -> None:
    seen: dict[tuple[str, str, bytes], str] = {}
    for piece, runs in ((one, runs) for one in pieces for runs in one.runs):
        values = runs.sample.values
        earlier = seen.setdefault((runs.algorithm, runs.problem, values.tobytes()), piece.source)
        if earlier != piece.source and len(np.unique(values)) > 2:
            what = f"its runs of {runs.algorithm} are the same as those in {earlier}."
            fix = "Leave the copy out: it would count as new evidence."
            raise InputError(piece.source, what, fix)
